package proptest

import (
	"context"
	"sync/atomic"
	"testing/synctest"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// clockMode is how time passes in a run.
type clockMode int

const (
	// virtual is a synctest bubble, whose clock the cloud shares.
	virtual clockMode = iota
	// borrowed is virtual, but a pause in the middle of an API call moves only the cloud's clock. It serves a controller
	// that holds a mutex across its calls while another goroutine wants it, which stops a bubble's clock.
	borrowed
	// manual is no bubble at all: only the cloud's clock moves.
	manual
)

// clock moves a run's time, and shows the watchdog that it is getting somewhere.
type clock struct {
	mode  clockMode
	cloud *fake.Cloud
	alarm chan struct{} // made in the bubble, so that waiting on it lets time pass

	progress atomic.Int64
	pausing  atomic.Int32
	mark     atomic.Pointer[string] // picks the run's goroutines out of a stack dump
}

func (c *clock) newCloud(options fake.Options, l layout) *fake.Cloud {
	options.Seed = uint64(l.seed)
	if c.mode == manual {
		options.Now = func() time.Time { return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC) }
	}
	if l.slow {
		timing := capacity.DefaultTiming()
		if options.Timing != nil {
			timing = *options.Timing
		}
		timing.Shutdown += slowShutdown
		timing.ProtectedShutdown += slowShutdown
		options.Timing = &timing
	}
	c.cloud = fake.New(options)
	return c.cloud
}

// wake has the director look again at what it is waiting for, and at when the cloud next changes.
func (c *clock) wake() {
	select {
	case c.alarm <- struct{}{}:
	default:
	}
}

// yield lets the controller's goroutines get as far as they can, so that ties in time always break the same way.
func (c *clock) yield() {
	c.progress.Add(1)
	if c.mode != manual {
		synctest.Wait()
	}
}

// doze is the director letting up to d pass.
func (c *clock) doze(d time.Duration) error {
	if c.mode == manual {
		return c.cloud.Advance(d)
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-c.alarm:
	}
	return nil
}

// pause holds up one of the controller's API calls for d, or until its caller gives up.
func (c *clock) pause(ctx context.Context, d time.Duration) error {
	if c.mode != virtual {
		return c.cloud.Advance(d)
	}
	c.pausing.Add(1)
	defer c.pausing.Add(-1)
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// await lets time pass until done, which is called with the lock held and may be nil, or for limit. It reports which.
// It stops at each change in the cloud, so that those who follow events hear of them on time.
func (r *run) await(limit time.Duration, done func() bool) (finished bool) {
	deadline := r.cloud.Now().Add(limit)
	for {
		r.clock.yield()
		next, due := r.cloud.Next()
		r.clock.yield()
		r.locked(func() { finished = done != nil && done() })
		now := r.cloud.Now()
		if finished || !now.Before(deadline) {
			return finished
		}
		if !due || next.After(deadline) {
			next = deadline
		}
		if err := r.clock.doze(max(next.Sub(now), 0)); err != nil {
			r.fail(Misuse, "%v", err)
			return false
		}
	}
}

// longestChange bounds the wait for an instance to change. It outlasts the longest back-off after a failed launch.
const longestChange = 15 * time.Minute

// passTime is a wait or a next-change as a step.
func (r *run) passTime(s step) {
	limit, changes := s.d, -1
	if s.verb == verbNextChange {
		r.clock.yield()
		if _, due := r.cloud.Next(); !due {
			return
		}
		limit = longestChange
		r.locked(func() { changes = r.changes })
	}
	runEndsIt := !r.long.over && r.able.onlyRuns()
	r.await(limit, func() bool {
		return r.violation != nil || r.halted || r.scene.crashed ||
			changes >= 0 && r.changes > changes || runEndsIt && r.long.job.done
	})
}

// holdCall is a wait or a next-change in the middle of an API call.
func (r *run) holdCall(ctx context.Context, s step) {
	if s.verb == verbWait {
		_ = r.clock.pause(ctx, s.d) // if the caller has given up, the call goes ahead now
		return
	}
	changes := func() (n int) {
		r.locked(func() { n = r.changes })
		return n
	}
	for before, deadline := changes(), r.cloud.Now().Add(longestChange); ; {
		next, due := r.cloud.Next()
		if !due || changes() > before || next.After(deadline) || r.clock.pause(ctx, max(next.Sub(r.cloud.Now()), 0)) != nil {
			return
		}
	}
}
