// Package queues makes client-go's work queues cheap in virtual time, as a side effect of being imported.
//
// A queue that has metrics updates them twice a second, which costs more in a long trace than its controller does. The
// first provider of metrics to be set is the one that stays. This package imports nothing else, and its path sorts before
// controller-runtime's, so it is initialized first.
package queues

import (
	_ "unsafe" // for linkname

	"k8s.io/client-go/util/workqueue"
)

// noMetrics is client-go's own default, the only provider for which a queue starts no ticker.
//
//go:linkname noMetrics k8s.io/client-go/util/workqueue.globalMetricsProvider
var noMetrics workqueue.MetricsProvider

func init() {
	if noMetrics != nil { // in a client-go without that variable, this is one of our own
		workqueue.SetProvider(noMetrics)
	}
}
