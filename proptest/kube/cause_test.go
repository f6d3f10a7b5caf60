package kube_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/asgkit/asgkit/proptest"
	"github.com/asgkit/asgkit/proptest/kube"
)

// nextLine returns the place of the line after its caller's.
func nextLine() string {
	_, _, line, _ := runtime.Caller(1)
	return fmt.Sprint("cause_test.go:", line+1)
}

func (p process) readGroup() {
	_, err := autoscaling.NewFromConfig(p.env.Config).DescribeAutoScalingGroups(p.ctx, nil)
	must(err)
}

const (
	cordon       = `{"spec":{"unschedulable":true}}`
	label        = `{"metadata":{"labels":{"seen":"yes"}}}`
	finalizer    = `{"metadata":{"finalizers":["example.com/keep"]}}`
	noFinalizers = `{"metadata":{"finalizers":null}}`
)

func TestALeftoverIsPlacedAtTheCallThatMadeIt(t *testing.T) {
	var place string
	for message, run := range map[string]func(process, *corev1.Node){
		"is left cordoned": func(p process, node *corev1.Node) {
			place = nextLine()
			must(p.Patch(p.ctx, node, mergePatch(cordon)))
			must(p.Patch(p.ctx, node, mergePatch(label)))
			must(p.evict("job-1-0"))
		},
		"keeps its Node": func(p process, node *corev1.Node) {
			time.Sleep(time.Second)
			place = nextLine()
			must(p.Patch(p.ctx, node, mergePatch(finalizer)))
			must(p.Patch(p.ctx, node, mergePatch(cordon)))
			p.terminate(node)
		},
		"was deleted": func(p process, node *corev1.Node) {
			time.Sleep(time.Second)
			must(p.Patch(p.ctx, node, mergePatch(finalizer)))
			place = nextLine()
			must(p.Delete(p.ctx, node))
			must(p.Patch(p.ctx, node, mergePatch(noFinalizers)))
		},
	} {
		failure := play(t, script(kube.Options{}, func(p process) { run(p, &p.nodes()[0]) }), "group 0/1/1\njobs 1 1s\nwait 1m")
		require.ErrorContains(t, failure, message)
		require.Equal(t, place, failure.Place, message)
	}
}

func TestANodeIsOutOfWorkFromWhenItsDeletionIsAskedFor(t *testing.T) {
	spec := script(kube.Options{}, func(p process) {
		time.Sleep(5 * time.Second)
		p.readGroup()
		node := &p.nodes()[0]
		must(p.Patch(p.ctx, node, mergePatch(finalizer)))
		must(p.Delete(p.ctx, node))
		time.Sleep(time.Minute)
		p.readGroup()
		must(p.Patch(p.ctx, &p.nodes()[0], mergePatch(noFinalizers)))
		p.terminate(node)
	})
	one := 1
	spec.Invariants.MaxUnavailable = &one
	passes(t, spec, "group 0/2/2\nwait 10s\nkill-node 2\nwait 5m")
	fails(t, spec, "group 0/2/2\nkill-node 2\nwait 5m", proptest.MaxUnavailable, "2 of the group's 2")
}

func TestANodeThatCameAndWentDuringALookMayHaveBeenSeen(t *testing.T) {
	spec := script(kube.Options{}, func(p process) {
		time.Sleep(5 * time.Second)
		p.readGroup()
		time.Sleep(5 * time.Minute)
		node := &p.nodes()[0]
		must(p.Get(p.ctx, client.ObjectKeyFromObject(node), node))
		p.terminate(node)
	})
	one := 1
	spec.Invariants.MaxUnavailable = &one
	passes(t, spec, "group 0/2/2\ninterrupt 2\nwait 10m\n GetNode 1: kill-node -1")
	fails(t, spec, "group 0/2/2\ninterrupt 2\nkill-next-node\nwait 10m", proptest.MaxUnavailable, "2 of the group's 2")
}

func TestAReconcilerThatWakesItselfIsSlowedAndIsNotQuiet(t *testing.T) {
	spec := onNodes(kube.Options{}, func(p process, node *corev1.Node) {
		node.Labels["phase"] = "starting"
		_ = p.Update(p.ctx, node)
		node.Labels["phase"] = "failed"
		_ = p.Update(p.ctx, node)
	})
	spec.Invariants.Quiet, spec.KeepGoing = true, true
	trace, err := proptest.ParseTrace("asgkit trace v1\ngroup 0/1/1\nwait 1m")
	require.NoError(t, err)
	result := proptest.Play(t, spec, trace)
	require.Len(t, result.Findings, 1, result)
	require.ErrorContains(t, result.Failure, "Quiet: the controller is still sending UpdateNode")
	require.Less(t, result.Calls, 300)
}
