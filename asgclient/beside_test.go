package asgclient_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// job is what each caller does, and what that should add to desired capacity.
type job struct {
	name          string
	units         int
	plain, client func(ctx context.Context, w world, id string) error
}

var jobs = []job{{
	name: "Terminate", units: -1,
	plain: func(ctx context.Context, w world, id string) error {
		_, err := w.api.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
			InstanceId: &id, ShouldDecrementDesiredCapacity: aws.Bool(true),
		})
		return err
	},
	client: func(ctx context.Context, w world, id string) error {
		return w.client.TerminateAndDecrement(ctx, groupName, id)
	},
}, {
	name: "Grow", units: 1,
	plain: func(ctx context.Context, w world, _ string) error {
		out, err := w.api.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{IncludeInstances: aws.Bool(false)})
		if err == nil {
			_, err = w.api.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{
				AutoScalingGroupName: aws.String(groupName), DesiredCapacity: aws.Int32(*out.AutoScalingGroups[0].DesiredCapacity + 1),
			})
		}
		return err
	},
	client: func(ctx context.Context, w world, _ string) error { return w.client.Grow(ctx, groupName, 1) },
}}

// This is the benchmark of docs/client.md. Its time is virtual, which package testing offers only to tests.
func TestCallsAndLatencyBesideThePlainSDK(t *testing.T) {
	for _, j := range jobs {
		for _, callers := range []int{1, 10, 100} {
			row := fmt.Sprintf("| %s | %d |", j.name, callers)
			for _, contended := range []bool{false, true} {
				for _, plain := range []bool{true, false} {
					synctest.Test(t, func(t *testing.T) { row += measure(t, j, callers, plain, contended) })
				}
			}
			t.Log(row)
		}
	}
}

func measure(t *testing.T, j job, callers int, plain, contended bool) (cell string) {
	t.Helper()
	const size = 120
	w := newDistantWorld(t, capacity.Size{Desired: size, Max: 500})
	if writes := 0; contended {
		w.inject(fake.Fault{Kind: fake.Refusal, Code: "ResourceContention", Match: func(c fake.Call) bool {
			if !c.ReadOnly {
				writes++
			}
			return !c.ReadOnly && writes%10 == 1 && writes <= callers
		}})
	}
	call := j.client
	if plain {
		call = j.plain
	}
	ids, before := w.ids(groupName), len(w.Calls())
	errs, took := together(callers, func(i int) error { return call(t.Context(), w, ids[i]) })
	require.NoError(t, errors.Join(errs...))
	lost := size + j.units*callers - w.desired()
	if !plain {
		want(t, "changes lost", lost, 0)
		want(t, "within three round trips", took <= 3*roundTrip, !contended)
	}
	cell = fmt.Sprintf(" %d, %.1f s", len(w.Calls())-before, took.Seconds())
	if lost > 0 {
		cell += fmt.Sprintf(", %d lost", lost)
	}
	return cell + " |"
}
