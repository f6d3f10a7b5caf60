package kube

import (
	"context"
	"sync"

	"github.com/go-logr/logr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/asgkit/asgkit/proptest/internal/runner"
	_ "github.com/asgkit/asgkit/proptest/kube/internal/queues" // no tickers for metrics
)

// Kubernetes' libraries keep these in variables. Setting them any later would race with a run.
func init() {
	// Thousands of traces would fill the screen with the faults that they are meant to meet.
	klog.SetLogger(logr.Discard())
	// One of these sleeps by the time since the last error, which may have been years ahead of a bubble's clock.
	utilruntime.ErrorHandlers = nil
	// A manager recovers from a reconciler's panic and tries again, and an informer's would end the test binary.
	utilruntime.PanicHandlers = append(utilruntime.PanicHandlers, func(_ context.Context, value any) { runner.Recovered(value) })
}

// silenceLog also stops a leak: until it is set, controller-runtime's log keeps every logger that is made from it.
var silenceLog = sync.OnceFunc(func() { log.SetLogger(logr.New(log.NullLogSink{})) })
