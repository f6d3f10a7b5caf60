package asgclient_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

const roundTrip = 200 * time.Millisecond

// newDistantWorld is a world whose calls take time, with a client that is past its start and has an old view.
func newDistantWorld(t *testing.T, size capacity.Size) world {
	t.Helper()
	w := newWorld(t, fake.Group{Name: groupName, Size: size})
	w.Intercept(func(_ context.Context, _ fake.Call, proceed func() fake.Call) {
		time.Sleep(roundTrip / 2)
		proceed()
		time.Sleep(roundTrip / 2)
	})
	require.NoError(t, w.client.Refresh(t.Context(), groupName))
	time.Sleep(time.Minute)
	return w
}

// together calls f from n goroutines at once.
func together(n int, f func(i int) error) (errs []error, took time.Duration) {
	errs, began := make([]error, n), time.Now()
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() { errs[i] = f(i) })
	}
	running.Wait()
	return errs, time.Since(began)
}

func countOf(errs []error, kind error) (n int) {
	for _, err := range errs {
		if errors.Is(err, kind) {
			n++
		}
	}
	return n
}

func TestCallersShareOneReadAndOneWrite(t *testing.T) {
	for name, tc := range map[string]struct {
		call            func(ctx context.Context, c *asgclient.Client, id string) error
		writes, desired int
	}{
		"grow": {func(ctx context.Context, c *asgclient.Client, _ string) error { return c.Grow(ctx, groupName, 2) }, 1, 320},
		"decrement": {func(ctx context.Context, c *asgclient.Client, id string) error {
			return c.TerminateAndDecrement(ctx, groupName, id)
		}, 1, 20},
		"replace": {func(ctx context.Context, c *asgclient.Client, id string) error {
			return c.TerminateAndReplace(ctx, groupName, id)
		}, 1, 120},
		"protect": {func(ctx context.Context, c *asgclient.Client, id string) error { return c.Protect(ctx, groupName, id) }, 2, 120},
	} {
		bubble(t, name, func(t *testing.T) {
			w := newDistantWorld(t, capacity.Size{Desired: 120, Max: 500})
			ids, before := w.ids(groupName), len(w.Calls())
			errs, took := together(100, func(i int) error { return tc.call(t.Context(), w.client, ids[i]) })
			require.NoError(t, errors.Join(errs...))
			want(t, "calls", len(w.Calls())-before, 1+tc.writes)
			want(t, "time taken", took, time.Duration(1+tc.writes)*roundTrip)
			want(t, "desired", w.desired(), tc.desired)
			wantSize(t, w.client, fmt.Sprintf("0/%d/500", tc.desired))
		})
	}
}

func TestAGrowBehindManyTerminatesIsNotHeldUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newDistantWorld(t, capacity.Size{Desired: 120, Max: 500})
		ids := w.ids(groupName)
		errs, took := together(101, func(i int) error {
			if i < 100 {
				return w.client.TerminateAndDecrement(t.Context(), groupName, ids[i])
			}
			time.Sleep(time.Millisecond)
			return w.client.Grow(t.Context(), groupName, 1)
		})
		require.NoError(t, errors.Join(errs...))
		want(t, "time taken", took, 4*roundTrip)
		want(t, "desired", w.desired(), 21)
	})
}

func TestCallersThatShareKeepTheirOwnOutcomes(t *testing.T) {
	size := capacity.Size{Min: 30, Desired: 40, Max: 45}
	bubble(t, "only some terminates have room", func(t *testing.T) {
		w := newDistantWorld(t, size)
		ids := w.ids(groupName)
		errs, took := together(40, func(i int) error { return w.client.TerminateAndDecrement(t.Context(), groupName, ids[i]) })
		want(t, "ended, and refused", [2]int{countOf(errs, nil), countOf(errs, asgclient.ErrBelowMin)}, [2]int{10, 30})
		want(t, "time taken", took, 3*roundTrip)
		for i, id := range ids {
			in, _ := w.client.Views()[0].Instance(id)
			want(t, "terminating", in.State.IsTerminating(), errs[i] == nil)
		}
	})
	bubble(t, "only some grows have room", func(t *testing.T) {
		w := newDistantWorld(t, size)
		errs, took := together(40, func(int) error { return w.client.Grow(t.Context(), groupName, 2) })
		want(t, "grown, and refused", [2]int{countOf(errs, nil), countOf(errs, asgclient.ErrAboveMax)}, [2]int{2, 38})
		want(t, "time taken", took, 4*roundTrip)
		want(t, "desired", w.desired(), 44)
	})
	bubble(t, "a grow that is too large does not fail a small one", func(t *testing.T) {
		w := newDistantWorld(t, size)
		errs, _ := together(2, func(i int) error {
			time.Sleep(time.Duration(i))
			return w.client.Grow(t.Context(), groupName, []int{9, 1}[i])
		})
		require.ErrorIs(t, errs[0], asgclient.ErrAboveMax)
		require.NoError(t, errs[1])
	})
	bubble(t, "a stale read hides that max has fallen", func(t *testing.T) {
		w := newDistantWorld(t, size)
		_, err := w.api.UpdateAutoScalingGroup(t.Context(), &autoscaling.UpdateAutoScalingGroupInput{
			AutoScalingGroupName: aws.String(groupName), MaxSize: aws.Int32(42),
		})
		require.NoError(t, err)
		w.inject(fake.Fault{Kind: fake.StaleRead, Delay: window})
		errs, _ := together(4, func(int) error { return w.client.Grow(t.Context(), groupName, 1) })
		want(t, "grown, and refused", [2]int{countOf(errs, nil), countOf(errs, asgclient.ErrAboveMax)}, [2]int{2, 2})
	})
	bubble(t, "two callers name one instance", func(t *testing.T) {
		w := newDistantWorld(t, size)
		ids, results := w.ids(groupName)[:1], make([]string, 2)
		together(2, func(i int) error {
			r, err := w.client.Terminate(t.Context(), groupName, ids, withDecrement)
			results[i] = summary(r)
			return err
		})
		require.ElementsMatch(t, []string{ids[0] + " ended", ids[0] + " done"}, results)
		want(t, "desired", w.desired(), 39)
	})
	bubble(t, "one names an instance of another group", func(t *testing.T) {
		w := newDistantWorld(t, size)
		require.NoError(t, w.Seed(fake.Group{Name: "masters", Size: capacity.Size{Desired: 1, Max: 1}}))
		ids := append(w.ids("masters"), w.ids(groupName)...)
		errs, _ := together(3, func(i int) error { return w.client.TerminateAndDecrement(t.Context(), groupName, ids[2*i:2*i+2]...) })
		require.ErrorIs(t, errs[0], asgclient.ErrNotMember)
		require.NoError(t, errors.Join(errs[1:]...))
		want(t, "desired", w.desired(), 36)
	})
}

func TestCallersThatShareKeepTheirOwnContexts(t *testing.T) {
	for name, tc := range map[string]struct {
		patience time.Duration // of the first caller
		unknown  bool
		desired  int
	}{
		"the first leaves during the read":  {roundTrip / 2, false, 13},
		"the first leaves during the write": {roundTrip * 3 / 2, true, 14},
	} {
		bubble(t, name, func(t *testing.T) {
			w := newDistantWorld(t, capacity.Size{Desired: 10, Max: 20})
			errs, took := together(4, func(i int) error {
				if time.Sleep(time.Duration(i)); i > 0 {
					return w.client.Grow(t.Context(), groupName, 1)
				}
				began := time.Now()
				defer func() { want(t, "the first caller's time", time.Since(began), tc.patience) }()
				return w.client.Grow(within(t, tc.patience), groupName, 1)
			})
			require.ErrorIs(t, errs[0], context.DeadlineExceeded)
			want(t, "outcome unknown", errors.Is(errs[0], asgclient.ErrOutcomeUnknown), tc.unknown)
			require.NoError(t, errors.Join(errs[1:]...))
			want(t, "time taken", took, 2*roundTrip)
			want(t, "desired", w.desired(), tc.desired)
		})
	}
}

func TestNoCallerFailsWhenEveryOtherCallIsContended(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newDistantWorld(t, capacity.Size{Desired: 120, Max: 500})
		w.inject(fake.Fault{Kind: fake.Refusal, Operation: terminateAction, Code: "ResourceContention", Every: 2})
		ids := w.ids(groupName)
		errs, _ := together(100, func(i int) error {
			time.Sleep(time.Duration(i) * roundTrip)
			return w.client.TerminateAndDecrement(t.Context(), groupName, ids[i])
		})
		require.NoError(t, errors.Join(errs...))
		want(t, "desired", w.desired(), 20)
	})
}

func TestASteadyStreamOfWritesNeverPauses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newDistantWorld(t, capacity.Size{Desired: 60, Max: 500})
		for _, id := range w.ids(groupName)[:40] {
			began := time.Now()
			require.NoError(t, errors.Join(w.client.TerminateAndDecrement(t.Context(), groupName, id), w.client.Grow(t.Context(), groupName, 1)))
			require.LessOrEqual(t, time.Since(began), 4*roundTrip)
		}
	})
}

func TestTheClientFinishesAWriteOfUnknownOutcome(t *testing.T) {
	writes := map[string]struct {
		call func(ctx context.Context, c *asgclient.Client) error
		size string
	}{
		"grow": {func(ctx context.Context, c *asgclient.Client) error { return c.Grow(ctx, groupName, 2) }, "0/5/9"},
		"set":  {func(ctx context.Context, c *asgclient.Client) error { return c.SetDesired(ctx, groupName, 7) }, "0/7/9"},
		"update": {func(ctx context.Context, c *asgclient.Client) error {
			return c.Update(ctx, groupName, capacity.SizeUpdate{Min: aws.Int(4)})
		}, "4/4/9"},
		"terminate": {func(ctx context.Context, c *asgclient.Client) error {
			results, err := c.Terminate(ctx, groupName, []string{"i-00000000", "i-00000001"}, withDecrement)
			if got := summary(results); got != "i-00000000 ended; i-00000001 ended" {
				return errors.New(got)
			}
			return err
		}, "0/1/9"},
		"protect": {func(ctx context.Context, c *asgclient.Client) error { return c.Protect(ctx, groupName, "i-00000000") }, "0/3/9"},
		"delete": {func(ctx context.Context, c *asgclient.Client) error {
			return c.Delete(ctx, groupName, asgclient.DeleteOptions{Force: true})
		}, "0/0/0"},
	}
	for name, write := range writes {
		for fault, sends := range map[string]int{"lost": 1, "late": 1, "garbled": 1, "contended": 2} {
			bubble(t, name+" "+fault, func(t *testing.T) {
				remote, sent := newScriptedServer(setup{Desired: 3, Max: 9, Dialect: dialect{RepeatDecrements: true}}), 0
				client := asgclient.New(sdkFor(remote), asgclient.Options{Observe: func(_ context.Context, e asgclient.Event) {
					if e.Kind == asgclient.EventCall && e.Name != describeAction {
						sent++
					}
				}})
				require.NoError(t, client.Refresh(t.Context(), groupName))
				remote.arm(faults{Write: fault, Delay: window, Read: "stale", Staleness: window})
				require.NoError(t, write.call(t.Context(), client))
				want(t, "requests", sent, sends)
				want(t, "remote size", remote.truth().String(), write.size)
				want(t, "protected", remote.isProtected("i-00000000"), name == "protect")
				wantSize(t, client, write.size)
			})
		}
	}
}

func TestAnOutcomeIsUnknownOnlyIfTheClientCannotFindItOut(t *testing.T) {
	start := func(t *testing.T) world {
		t.Helper()
		w := newWorld(t, workers(3))
		require.NoError(t, w.client.Refresh(t.Context(), groupName))
		w.inject(fake.Fault{Kind: fake.LostReply, Operation: "SetDesiredCapacity", Times: 1})
		return w
	}
	bubble(t, "another writer hides it", func(t *testing.T) {
		w := start(t)
		time.AfterFunc(time.Second, func() { w.otherSets(8) })
		require.ErrorIs(t, w.client.Grow(t.Context(), groupName, 1), asgclient.ErrOutcomeUnknown)
		want(t, "desired", w.desired(), 8)
	})
	bubble(t, "reads fail for a while", func(t *testing.T) {
		w := start(t)
		w.inject(fake.Fault{Kind: fake.Refusal, Operation: describeAction, Skip: 1, Times: 10})
		require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
		want(t, "desired", w.desired(), 4)
	})
	bubble(t, "reads fail for good", func(t *testing.T) {
		w := start(t)
		w.inject(fake.Fault{Kind: fake.Refusal, Operation: describeAction, Skip: 1})
		require.ErrorIs(t, w.client.Grow(t.Context(), groupName, 1), asgclient.ErrOutcomeUnknown)
		wantSize(t, w.client, "0/3..4/1000")
	})
}
