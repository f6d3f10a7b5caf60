package roller_test

import (
	"context"
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/asgkit/asgkit/proptest"
	"github.com/asgkit/asgkit/proptest/kube/examples/roller"
)

// TestMain keeps the search of the sound operator short, unless -rapid.checks says otherwise.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.checks", "12"); err != nil {
		panic(err)
	}
	m.Run()
}

// Each twin is the operator with one mistake, which is made by wrapping one of its clients.
var twins = []struct {
	name    string
	change  func(*roller.Reconciler)
	hazards proptest.Hazards
	// largest is the largest group. The operator mends a lost terminate by itself, unless it was the last.
	largest int
	want    proptest.Invariant
}{
	{
		"a terminating Pod counts as gone",
		func(r *roller.Reconciler) {
			r.Live = hidesPods{r.Live, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil }}
		},
		proptest.NoHazards(), 3, proptest.NoCollateral,
	}, {
		"a drain is given up after four tries",
		func(r *roller.Reconciler) {
			seen := map[string]int{}
			r.Live = hidesPods{r.Live, func(pod corev1.Pod) bool { seen[pod.Name]++; return seen[pod.Name] > 4 }}
		},
		proptest.Hazards{StuckDrains: true}, 3, proptest.NoCollateral,
	}, {
		"the replacement is not waited for",
		func(r *roller.Reconciler) { r.AWS = alwaysFull{r.AWS} },
		proptest.NoHazards(), 3, proptest.MaxUnavailable,
	}, {
		"a failed terminate counts as done",
		func(r *roller.Reconciler) { r.AWS = terminatesBy{r.AWS, func(send func()) { send() }} },
		proptest.Hazards{Throttling: true}, 1, proptest.NoOrphans,
	}, {
		"the status is saved before the terminate",
		func(r *roller.Reconciler) {
			r.AWS = terminatesBy{r.AWS, func(send func()) { go func() { time.Sleep(time.Second); send() }() }}
		},
		proptest.Hazards{Restarts: true}, 1, proptest.NoOrphans,
	},
}

func TestBrokenTwinsAreCaught(t *testing.T) {
	checks := flag.Lookup("rapid.checks").Value
	defer func(was string) { require.NoError(t, checks.Set(was)) }(checks.String())
	require.NoError(t, checks.Set("100")) // the usual number, though each search stops at its twin's bug
	for _, twin := range twins {
		t.Run(twin.name, func(t *testing.T) {
			spec := newSpec(twin.change)
			spec.Hazards, spec.Groups.Largest, spec.Seed = twin.hazards, twin.largest, 1
			result := proptest.Search(t, spec)
			require.NotNil(t, result.Failure, result)
			t.Log(result.Failure)
			require.Equal(t, twin.want, result.Failure.Invariant)
			proptest.Replay(t, newSpec(func(*roller.Reconciler) {}), result.Failure.Trace.String())
		})
	}
}

type hidesPods struct {
	client.Reader
	hidden func(corev1.Pod) bool
}

func (h hidesPods) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	err := h.Reader.List(ctx, list, options...)
	if pods, ok := list.(*corev1.PodList); ok {
		pods.Items = slices.DeleteFunc(pods.Items, h.hidden)
	}
	return err
}

type alwaysFull struct{ roller.AutoScaling }

func (a alwaysFull) DescribeAutoScalingGroups(
	ctx context.Context, in *autoscaling.DescribeAutoScalingGroupsInput, _ ...func(*autoscaling.Options),
) (*autoscaling.DescribeAutoScalingGroupsOutput, error) {
	out, err := a.AutoScaling.DescribeAutoScalingGroups(ctx, in)
	if err == nil {
		out.AutoScalingGroups[0].DesiredCapacity = aws.Int32(0)
	}
	return out, err
}

// terminatesBy leaves the sending of a terminate to a function, and reports success.
type terminatesBy struct {
	roller.AutoScaling
	do func(send func())
}

func (a terminatesBy) TerminateInstanceInAutoScalingGroup(
	ctx context.Context, in *autoscaling.TerminateInstanceInAutoScalingGroupInput, _ ...func(*autoscaling.Options),
) (*autoscaling.TerminateInstanceInAutoScalingGroupOutput, error) {
	a.do(func() { _, _ = a.AutoScaling.TerminateInstanceInAutoScalingGroup(ctx, in) })
	return nil, nil
}
