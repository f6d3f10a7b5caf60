package asgclient_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func (w world) inService() (n int) {
	group, _ := w.Group(groupName)
	for in := range group.Instances() {
		if in.State == capacity.InService {
			n++
		}
	}
	return n
}

func TestWaitInService(t *testing.T) {
	const reason = "No room at the inn."
	failing := func(t *testing.T) (w world, fix func()) {
		t.Helper()
		w = newWorld(t, workers(1))
		fix = w.inject(fake.Fault{Kind: fake.LaunchFailure, Message: reason})
		require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
		return w, fix
	}
	wantReason := func(t *testing.T, err error) {
		t.Helper()
		var launch *asgclient.LaunchError
		if !errors.As(err, &launch) || !strings.Contains(launch.Reason, reason) {
			t.Fatalf("the error is %v, want a launch error that says %q", err, reason)
		}
	}

	bubble(t, "reports progress", func(t *testing.T) {
		w := newWorld(t, workers(1))
		require.NoError(t, w.client.Grow(t.Context(), groupName, 2))
		var seen []string
		require.NoError(t, w.client.WaitInService(within(t, time.Hour), groupName, asgclient.WaitOptions{
			Interval: time.Second,
			Progress: func(p asgclient.Progress) { seen = append(seen, fmt.Sprint(p.View.InService(), p.View.Capacity())) },
		}))
		want(t, "in service and capacity", fmt.Sprintf("%q", slices.Compact(seen)), `["1 1" "1 3" "3 3"]`)
	})
	bubble(t, "is not satisfied by a read from before the write", func(t *testing.T) {
		w := newWorld(t, workers(2))
		require.NoError(t, w.client.SetDesired(t.Context(), groupName, 0))
		time.Sleep(7 * time.Second)
		require.NoError(t, w.client.SetDesired(t.Context(), groupName, 2))
		w.inject(fake.Fault{Kind: fake.StaleRead, Delay: window})
		require.NoError(t, w.client.WaitInService(within(t, time.Hour), groupName, asgclient.WaitOptions{}))
		want(t, "in service", w.inService(), 2)
	})
	bubble(t, "gives AWS's reason, and forgets it once fixed", func(t *testing.T) {
		w, fix := failing(t)
		ctx := within(t, time.Hour)
		wantReason(t, w.client.WaitInService(ctx, groupName, asgclient.WaitOptions{}))
		require.NoError(t, ctx.Err())
		fix()
		require.NoError(t, w.client.WaitInService(ctx, groupName, asgclient.WaitOptions{}))
		want(t, "in service", w.inService(), 2)
	})
	bubble(t, "gives the reason with a timeout", func(t *testing.T) {
		w, _ := failing(t)
		var last asgclient.Progress
		err := w.client.WaitInService(within(t, 5*time.Minute), groupName, asgclient.WaitOptions{
			OutlastLaunchFailures: true, Progress: func(p asgclient.Progress) { last = p },
		})
		require.ErrorIs(t, err, context.DeadlineExceeded)
		wantReason(t, err)
		wantReason(t, last.LaunchError)
	})
	bubble(t, "gives the reason when a launch that was under way is abandoned", func(t *testing.T) {
		group := workers(0)
		group.Hooks = []capacity.Hook{{Name: "join", On: capacity.OnLaunch, Timeout: 10 * time.Minute}}
		w := newWorld(t, group)
		require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
		time.Sleep(time.Minute)
		var launch *asgclient.LaunchError
		err := w.client.WaitInService(within(t, 11*time.Minute), groupName, asgclient.WaitOptions{Interval: time.Second})
		if !errors.As(err, &launch) || errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the error is %v, want a launch error before the deadline", err)
		}
	})
	bubble(t, "finds the reason behind pages of open activities, as FailedLaunch does", func(t *testing.T) {
		group := workers(250)
		group.Hooks = []capacity.Hook{{Name: "drain", On: capacity.OnTerminate}}
		w := newWorld(t, group)
		fix := w.inject(fake.Fault{Kind: fake.LaunchFailure, Message: reason})
		require.NoError(t, w.client.TerminateAndReplace(t.Context(), groupName, w.ids(groupName)[:210]...))
		wantReason(t, w.client.WaitInService(within(t, time.Minute), groupName, asgclient.WaitOptions{}))
		failure, err := w.client.FailedLaunch(t.Context(), groupName)
		require.NoError(t, err)
		wantReason(t, failure)

		fix()
		time.Sleep(20 * time.Minute)
		failure, err = w.client.FailedLaunch(t.Context(), groupName)
		require.NoError(t, err)
		require.Nil(t, failure)
	})
	bubble(t, "says how far it got", func(t *testing.T) {
		group := workers(1)
		group.Suspended = []capacity.Process{capacity.ProcessLaunch}
		w := newWorld(t, group)
		require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
		err := w.client.WaitInService(within(t, 65*time.Second), groupName, asgclient.WaitOptions{})
		want(t, "error", fmt.Sprint(err), `asgclient: wait for capacity in "workers": `+
			"context deadline exceeded with workers 0/2/1000, 1 in service, 1 listed")
	})
	bubble(t, "outlasts throttling, but not for ever", func(t *testing.T) {
		w := newWorld(t, workers(1))
		w.inject(fake.Fault{Kind: fake.Refusal, Times: 20})
		require.NoError(t, w.client.WaitInService(t.Context(), groupName, asgclient.WaitOptions{}))
		w.inject(fake.Fault{Kind: fake.Refusal})
		require.ErrorIs(t, w.client.WaitInService(t.Context(), groupName, asgclient.WaitOptions{}), asgclient.ErrThrottled)
	})
	bubble(t, "stops at a refusal that will not pass", func(t *testing.T) {
		w := newWorld(t, workers(1))
		w.inject(fake.Fault{Kind: fake.Refusal, Code: "AccessDenied"})
		var answer smithy.APIError
		err := w.client.WaitInService(t.Context(), groupName, asgclient.WaitOptions{})
		want(t, "the error is AWS's", errors.As(err, &answer), true)
		want(t, "calls", len(w.Calls()), 1)
	})
	bubble(t, "stops when there is no group to wait for", func(t *testing.T) {
		w := newWorld(t, workers(1))
		require.ErrorIs(t, w.client.WaitInService(t.Context(), "typo", asgclient.WaitOptions{}), asgclient.ErrNotFound)
		require.NoError(t, w.client.Delete(t.Context(), groupName, asgclient.DeleteOptions{Force: true}))
		require.ErrorIs(t, w.client.WaitInService(t.Context(), groupName, asgclient.WaitOptions{}), asgclient.ErrDeleting)
		require.ErrorIs(t, w.client.Grow(t.Context(), groupName, 1), asgclient.ErrDeleting)
	})
}

func TestDelete(t *testing.T) {
	force := asgclient.DeleteOptions{Force: true}

	bubble(t, "the instances go after the call, and before the wait ends", func(t *testing.T) {
		w := newWorld(t, workers(3))
		w.inject(fake.Fault{Kind: fake.SlowDrain, Delay: time.Minute})
		w.inject(fake.Fault{Kind: fake.StaleRead, Delay: window, Every: 2})
		require.ErrorIs(t, w.client.Delete(t.Context(), groupName, asgclient.DeleteOptions{}), asgclient.ErrConflict)
		require.NoError(t, w.client.Delete(t.Context(), groupName, force))
		want(t, "in service", w.inService(), 3)

		var left []int
		require.NoError(t, w.client.WaitDeleted(within(t, time.Hour), groupName, asgclient.WaitOptions{
			Progress: func(p asgclient.Progress) { left = append(left, max(len(p.View.Instances()), 1)) },
		}))
		want(t, "instances left", fmt.Sprint(slices.Compact(left)), "[3 2 1]")
		for _, in := range w.Instances() {
			want(t, in.ID, in.Machine, "terminated")
		}
		want(t, "groups and views", len(w.Groups())+len(w.client.Views()), 0)
		require.NoError(t, w.client.Delete(t.Context(), groupName, force))
	})
	bubble(t, "a stale read from before the group existed does not end the wait", func(t *testing.T) {
		w := newWorld(t)
		time.Sleep(time.Minute)
		require.NoError(t, w.Seed(workers(1)))
		w.inject(fake.Fault{Kind: fake.StaleRead, Delay: window})
		require.NoError(t, w.client.Delete(t.Context(), groupName, force))
		require.NoError(t, w.client.WaitDeleted(within(t, time.Hour), groupName, asgclient.WaitOptions{}))
		want(t, "groups", len(w.Groups()), 0)
	})
	bubble(t, "the wait finds out whether a delete of unknown outcome landed", func(t *testing.T) {
		w := newWorld(t, workers(1))
		require.NoError(t, w.client.Refresh(t.Context(), groupName))
		w.inject(fake.Fault{Kind: fake.Refusal, Code: "InternalFailure", Status: 500, Times: 1})
		require.ErrorIs(t, w.client.Delete(within(t, time.Second), groupName, force), asgclient.ErrOutcomeUnknown)
		require.ErrorIs(t, w.client.WaitDeleted(t.Context(), groupName, asgclient.WaitOptions{}), asgclient.ErrConflict)

		w.inject(fake.Fault{Kind: fake.LateWrite, Delay: window})
		require.ErrorIs(t, w.client.Delete(within(t, time.Second), groupName, force), asgclient.ErrOutcomeUnknown)
		require.NoError(t, w.client.WaitDeleted(t.Context(), groupName, asgclient.WaitOptions{Interval: time.Second}))
		want(t, "groups", len(w.Groups()), 0)
	})
}

func TestSplit(t *testing.T) {
	bubble(t, "by owner", func(t *testing.T) {
		pooled := fake.Group{Name: "pooled", Size: capacity.Size{Max: 1}, WarmPool: &capacity.WarmPool{}}
		w := newWorld(t, workers(120), pooled)
		ids, warm := w.ids(groupName), w.ids("pooled")
		require.NoError(t, w.client.Refresh(t.Context(), groupName))
		time.Sleep(time.Minute)
		_, err := w.api.DetachInstances(t.Context(), &autoscaling.DetachInstancesInput{
			AutoScalingGroupName: aws.String(groupName), InstanceIds: ids[:1], ShouldDecrementDesiredCapacity: aws.Bool(true),
		})
		require.NoError(t, err)

		for _, calls := range []int{3, 4} { // with the old view ignored, then with a new one
			byGroup, rest, err := w.client.Split(t.Context(), slices.Concat(ids, warm, []string{"i-nat"}, warm)...)
			require.NoError(t, err)
			want(t, "by group", fmt.Sprint(byGroup), fmt.Sprint(map[string][]string{groupName: ids[1:], "pooled": warm}))
			want(t, "rest", fmt.Sprint(rest), fmt.Sprint([]string{ids[0], "i-nat"}))
			want(t, "calls", w.count("DescribeAutoScalingInstances"), calls)
			require.NoError(t, w.client.Refresh(t.Context()))
		}
	})
}
