package proptest_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// The files in testdata/v1 stand for those in people's repositories. They are as release 3e23552 prints them, and are
// never to be edited or regenerated.

// Between them the traces have every step, option and fault of version 1.
func TestReleasedTracesOpenWholeAndRun(t *testing.T) {
	spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{
			Grow: a.shift, Refresh: a.look, Concurrent: true,
			Shrink:      func(ctx context.Context, n int) error { return a.shift(ctx, -n) },
			RemoveBatch: func(ctx context.Context, ids []string) error { return a.terminate(ctx, ids[0]) },
			Reconcile:   func(ctx context.Context, target proptest.Target) error { return a.set(ctx, target.Size.Desired) },
			Actions:     map[string]func(context.Context, int) error{"set-to": a.set},
			ForGroup:    func(name string) proptest.Controller { return proptest.Controller{Grow: api{a.Client, name}.shift} },
		}
	})
	for text := range strings.SplitSeq(read(t, "testdata/v1/every-word.traces"), "\n\n") {
		trace, err := proptest.ParseTrace(text)
		require.NoError(t, err)
		require.Equal(t, strings.TrimSpace(text), strings.TrimSpace(trace.String()))

		result := proptest.Play(t, spec, trace)
		require.Equal(t, trace.Len(), result.Steps, result.Failure)
	}
}

// releasedSpec is the controller for which the release wrote testdata/v1/known. It counts a repeated terminate twice, counts
// a throttled grow, and panics when asked for three.
func releasedSpec(known string, subtract int) proptest.Spec {
	return proptest.Spec{
		Seed: 1, Known: known, Groups: proptest.Groups{Largest: 4}, Hazards: proptest.Hazards{Throttling: true, Restarts: true},
		New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
			client := autoscaling.NewFromConfig(env.Config)
			out, err := client.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{})
			if err != nil {
				return proptest.Controller{}, err
			}
			size := int(*out.AutoScalingGroups[0].DesiredCapacity)
			return proptest.Controller{
				Desired: func() capacity.Range { return capacity.Exactly(size) },
				Grow: func(ctx context.Context, n int) error {
					if n == 3 {
						panic("three")
					}
					_, err := client.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{
						AutoScalingGroupName: &env.Group, DesiredCapacity: aws.Int32(int32(size + n)),
					})
					if err == nil || strings.Contains(err.Error(), "Throttling") {
						size += n
					}
					return err
				},
				Remove: func(ctx context.Context, id string) error {
					_, err := client.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
						InstanceId: &id, ShouldDecrementDesiredCapacity: aws.Bool(true),
					})
					if err == nil {
						size -= subtract
					}
					return err
				},
			}, nil
		},
	}
}

func TestAReleasedBaselineWorksAndCanBeUpdated(t *testing.T) {
	setFlag(t, "rapid.checks", "10")
	setFlag(t, "test.short", "false")
	released, folder := os.DirFS("testdata/v1/known"), t.TempDir()
	require.NoError(t, os.CopyFS(folder, released))
	files, err := filepath.Glob(filepath.Join(folder, "*.trace"))
	require.NoError(t, err)
	require.NotEmpty(t, files)

	passesWithEveryFile := func() proptest.Result {
		t.Helper()
		result := proptest.Search(t, releasedSpec(folder, 1))
		wantVerdict(t, result, "")
		for _, file := range files {
			require.Contains(t, result.Known, file)
			require.Equal(t, read(t, "testdata/v1/known/"+filepath.Base(file)), read(t, file))
		}
		return result
	}
	require.Positive(t, passesWithEveryFile().Traces, "with no passing traces, it searches")

	t.Setenv("ASGKIT_UPDATE_KNOWN", "1")
	proptest.Check(t, releasedSpec(folder, 1))
	t.Setenv("ASGKIT_UPDATE_KNOWN", "")

	require.Positive(t, passesWithEveryFile().Replayed)
	wantVerdict(t, proptest.Search(t, releasedSpec(folder, 2)), proptest.SizeAgrees)
}
