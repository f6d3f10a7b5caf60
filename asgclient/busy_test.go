package asgclient_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// every calls f at once and then after each period, until stop is called.
func every(period time.Duration, f func()) (stop func()) {
	var running sync.WaitGroup
	stopped := make(chan struct{})
	running.Go(func() {
		for {
			f()
			select {
			case <-time.After(period):
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		running.Wait()
	}
}

func TestABusyClientGrowsFromAnotherWritersValue(t *testing.T) {
	for name, tc := range map[string]struct {
		work    func(ctx context.Context, client *asgclient.Client, id string) error
		refresh bool
	}{
		"replacing": {func(ctx context.Context, client *asgclient.Client, id string) error {
			return client.TerminateAndReplace(ctx, groupName, id)
		}, true},
		"updating min": {func(ctx context.Context, client *asgclient.Client, _ string) error {
			return client.Update(ctx, groupName, capacity.SizeUpdate{Min: aws.Int(1)})
		}, true},
		"updating min, and never refreshing": {func(ctx context.Context, client *asgclient.Client, _ string) error {
			return client.Update(ctx, groupName, capacity.SizeUpdate{Min: aws.Int(1)})
		}, false},
	} {
		bubble(t, name, func(t *testing.T) {
			w := newWorld(t, workers(50))
			for i, id := range w.ids(groupName)[:25] {
				require.NoError(t, tc.work(t.Context(), w.client, id))
				if i == 0 {
					w.otherSets(120)
				}
				if tc.refresh {
					require.NoError(t, w.client.Refresh(t.Context()))
				}
				time.Sleep(4 * time.Second)
			}
			v := w.client.Views()[0]
			want(t, "the view has caught up", v.Size.Desired == capacity.Exactly(120), tc.refresh)
			want(t, "the view calls its size recent", time.Since(v.SizeReadAt) < 3*window, tc.refresh)
			require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
			want(t, "desired", w.desired(), 121)
		})
	}
}

func TestAnUnacceptedReadThatShowsAnotherWriterHoldsGrowBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, workers(5))
		require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
		w.otherSets(20)
		require.NoError(t, w.client.Refresh(t.Context()))
		wantSize(t, w.client, "0/6/1000")
		require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
		want(t, "desired", w.desired(), 21)
	})
}

func TestReplacingInstancesNeverWaitsForARead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, workers(10))
		require.NoError(t, w.client.Refresh(t.Context(), groupName))
		began := time.Now()
		for _, id := range w.ids(groupName) {
			require.NoError(t, w.client.TerminateAndReplace(t.Context(), groupName, id))
			time.Sleep(2 * time.Second)
			require.NoError(t, w.client.Refresh(t.Context()))
			want(t, "age of the size", time.Since(w.client.Views()[0].SizeReadAt), 0)
		}
		want(t, "time taken", time.Since(began), 20*time.Second)
	})
}

func TestWaitsEndOnABusyClient(t *testing.T) {
	for _, period := range []time.Duration{100 * time.Millisecond, 4 * time.Second, 10 * time.Second} {
		bubble(t, fmt.Sprint("a write every ", period), func(t *testing.T) {
			w := newWorld(t, workers(2))
			require.NoError(t, w.client.Refresh(t.Context(), groupName))
			var fullAt time.Time
			w.Follow(func(e fake.Event) {
				if changed, ok := e.Event.(capacity.InstanceChanged); ok && changed.Instance.State == capacity.InService {
					fullAt = changed.At
				}
			})
			defer every(period, func() { want(t, "error", w.client.SetDesired(t.Context(), groupName, 5), nil) })()
			time.Sleep(time.Second)
			require.NoError(t, w.client.WaitInService(within(t, 5*time.Minute), groupName, asgclient.WaitOptions{}))
			want(t, "in service", w.inService(), 5)
			require.LessOrEqual(t, time.Since(fullAt), 10*time.Second+window+time.Millisecond)
		})
	}
}

func TestASlowCallHoldsUpNoOtherCaller(t *testing.T) {
	bubble(t, "sixty IDs that are in no group", func(t *testing.T) {
		w := newWorld(t, workers(3))
		require.NoError(t, w.client.Refresh(t.Context(), groupName))
		began := time.Now()
		var running sync.WaitGroup
		for i := range 60 {
			running.Go(func() {
				want(t, "error", w.client.TerminateAndDecrement(t.Context(), groupName, fmt.Sprintf("i-%017x", i)), nil)
			})
		}
		synctest.Wait()
		require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
		want(t, "time that Grow took", time.Since(began), 0)
		running.Wait()
		want(t, "time that the terminates took", time.Since(began).Round(time.Millisecond), window)
		want(t, "desired", w.desired(), 4)
	})
}
