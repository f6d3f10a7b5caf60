package asgclient_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
)

// workload is a minute in which a client never pauses, and another writer changes its group.
type workload struct {
	Workers   []worker
	Others    []time.Duration // the pause before each of the other writer's changes
	Refreshes bool            // without this, only the writes keep the cache current
	Staleness time.Duration
	Interval  time.Duration // of a wait
}

// worker makes one call again and again. Every third call meets the fault.
type worker struct {
	Op     string
	Period time.Duration
	Fault  string
}

const (
	refreshPeriod = 2 * time.Second
	// maxSizeAge is the guarantee's bound on the age of a view's size: two windows, one more after an unknown outcome,
	// and a period on either side.
	maxSizeAge = 3*window + 2*refreshPeriod
	maxCall    = 45 * time.Second
)

func drawWorkload(t *rapid.T) workload {
	pauses := rapid.Map(rapid.IntRange(1, 12), func(n int) time.Duration { return time.Duration(n) * time.Second })
	return workload{
		Workers: rapid.SliceOfN(rapid.Custom(func(t *rapid.T) worker {
			return worker{
				Op:     evenly(t, []string{"grow", "grow", "set", "update", "remove", "remove-unseen", "replace"}, "op"),
				Period: time.Duration(evenly(t, []int{3, 4, 5, 10, 25}, "period")) * time.Second,
				Fault:  evenly(t, []string{"", "", "lost", "late", "throttled"}, "fault"),
			}
		}), 1, 3).Draw(t, "workers"),
		Others:    rapid.SliceOfN(pauses, 1, 2).Draw(t, "other writes"),
		Refreshes: rapid.Bool().Draw(t, "refreshes"),
		Staleness: evenly(t, []time.Duration{0, time.Second, window}, "staleness"),
		Interval:  evenly(t, []time.Duration{3 * time.Second, window, 2 * window}, "interval"),
	}
}

func TestABusyClientKeepsUpWithASecondWriter(t *testing.T) {
	onEachServer(t, func(t *testing.T, start newServer) {
		var growsChecked atomic.Int64
		rapid.Check(t, func(rt *rapid.T) {
			s, load := setup{Desired: 6, Max: 100, Dialect: drawSetup(rt).Dialect}, drawWorkload(rt)
			r := &busyRun{load: load, growsChecked: &growsChecked}
			synctest.Test(t, func(*testing.T) { r.run(start(s)) })
			if r.violation != nil {
				rt.Fatal(r.violation)
			}
		})
		require.Positive(t, growsChecked.Load())
	})
}

// busyRun is one workload under way. It is also the client's transport, so it can check each grow as it is sent.
type busyRun struct {
	load         workload
	server       server
	client       *asgclient.Client
	growsChecked *atomic.Int64
	growing      atomic.Int64 // calls of Grow by 1 that could share a request

	mu        sync.Mutex
	otherAt   time.Time // when the other writer last wrote
	violation error
}

type growKey struct{}

func (r *busyRun) fail(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.violation = cmp.Or(r.violation, fmt.Errorf(format, args...))
}

func (r *busyRun) sinceOtherWrote() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Since(r.otherAt)
}

func (r *busyRun) arm(writeFault string) {
	r.server.arm(faults{Write: writeFault, Delay: window, Read: "stale", Staleness: max(r.load.Staleness, 1)})
}

func (r *busyRun) run(remote server) {
	r.server, r.client = remote, asgclient.New(sdkFor(r), asgclient.Options{})
	refresh := func(ctx context.Context) error { return r.client.Refresh(ctx, groupName) }
	r.arm("")
	r.call("refresh", refresh)
	if r.load.Refreshes {
		defer every(refreshPeriod, func() { r.call("refresh", refresh) })()
	}
	for _, w := range r.load.Workers {
		calls := 0
		defer every(w.Period, func() {
			if calls++; calls%3 == 0 {
				r.arm(w.Fault)
			}
			r.call(w.Op, func(ctx context.Context) error { return r.work(ctx, w.Op, calls) })
		})()
	}
	var others sync.WaitGroup
	defer others.Wait()
	others.Go(r.interfere)
	others.Go(r.wait)
	for range 60 {
		time.Sleep(time.Second)
		synctest.Wait()
		r.checkView()
	}
}

// call checks that a call returns in time. Faults and the other writer may make it fail.
func (r *busyRun) call(name string, f func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), maxCall)
	defer cancel()
	if err := f(ctx); errors.Is(err, context.DeadlineExceeded) {
		r.fail("returns: %s: %w", name, err)
	}
}

func (r *busyRun) work(ctx context.Context, op string, n int) error {
	members := r.server.truth().members
	var ids []string
	if i := slices.IndexFunc(members, func(m member) bool { return m.state == "InService" }); i >= 0 {
		ids = append(ids, members[i].id)
	}
	switch op {
	case "grow":
		r.growing.Add(1)
		defer r.growing.Add(-1)
		return r.client.Grow(context.WithValue(ctx, growKey{}, true), groupName, 1)
	case "set":
		return r.client.SetDesired(ctx, groupName, 5+n%2)
	case "update":
		return r.client.Update(ctx, groupName, capacity.SizeUpdate{Min: aws.Int(n % 2)})
	case "remove":
		return r.client.TerminateAndDecrement(ctx, groupName, ids...)
	case "remove-unseen":
		return r.client.TerminateAndDecrement(ctx, groupName, fmt.Sprintf("i-%017x", n))
	}
	return r.client.TerminateAndReplace(ctx, groupName, ids...)
}

// interfere changes desired capacity, and max too, which the client never overwrites and so must learn by reading.
func (r *busyRun) interfere() {
	other := sdkFor(r.server)
	for i, pause := range r.load.Others {
		time.Sleep(pause + time.Millisecond) // off the workers' beat, so that no fault is armed meanwhile
		r.arm("")
		r.mu.Lock()
		r.otherAt = time.Now()
		r.mu.Unlock()
		if _, err := other.UpdateAutoScalingGroup(context.Background(), &autoscaling.UpdateAutoScalingGroupInput{
			AutoScalingGroupName: aws.String(groupName),
			DesiredCapacity:      aws.Int32(int32(20 - 8*i)), MaxSize: aws.Int32(int32(101 + i)),
		}); err != nil {
			r.fail("the other writer: %w", err)
		}
	}
}

// wait checks that a wait ends, if the group is always at its desired capacity and shows it.
func (r *busyRun) wait() {
	_, launchesAtOnce := r.server.(*scriptedServer)
	if launchesAtOnce && !slices.ContainsFunc(r.load.Workers, func(w worker) bool { return w.Op == "replace" }) {
		time.Sleep(time.Second)
		r.call("wait", func(ctx context.Context) error {
			return r.client.WaitInService(ctx, groupName, asgclient.WaitOptions{Interval: r.load.Interval})
		})
	}
}

func (r *busyRun) RoundTrip(request *http.Request) (*http.Response, error) {
	if asked := formOf(request).Get("DesiredCapacity"); asked != "" && request.Context().Value(growKey{}) != nil {
		if g := r.server.truth(); r.sinceOtherWrote() > window {
			r.growsChecked.Add(1)
			if n, _ := strconv.Atoi(asked); n <= g.desired || n > g.desired+int(r.growing.Load()) {
				r.fail("grow: asked for %s to grow %v, %v after the other writer", asked, g, r.sinceOtherWrote())
			}
		}
	}
	return r.server.RoundTrip(request)
}

func (r *busyRun) checkView() {
	v, _ := r.client.View(groupName)
	g, age := r.server.truth(), time.Since(v.SizeReadAt)
	if r.load.Refreshes && age > maxSizeAge {
		r.fail("age: the size is %v old", age)
	}
	if r.sinceOtherWrote() > age+window && !v.Size.Contains(capacity.Size{Min: g.min, Desired: g.desired, Max: g.max}) {
		r.fail("within: the remote size is %v, but the cache says %v as of %v ago", g, v.Size, age)
	}
}
