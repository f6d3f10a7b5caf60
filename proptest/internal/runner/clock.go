package runner

import (
	"context"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// await lets time pass until done, which is called with the lock held and may be nil, or for limit. It reports which.
// It stops at each change in the cloud, so that those who follow events hear of them on time.
func (r *run) await(limit time.Duration, done func() bool) (finished bool) {
	deadline := r.cloud.Now().Add(limit)
	for {
		r.yield()
		next, quiet := r.catchUp()
		if !quiet {
			continue // a follower may have set something going
		}
		r.locked(func() { finished = done != nil && done() })
		if finished || !r.sleepUntil(next, deadline) {
			return finished
		}
	}
}

// catchUp has the cloud do what is due. It returns when the world next changes, or zero, and whether nothing happened.
func (r *run) catchUp() (next time.Time, quiet bool) {
	var before int
	var shortageEnds time.Time
	r.locked(func() { before, shortageEnds = r.world.events, r.world.shortageEnds })
	if !shortageEnds.IsZero() && !r.cloud.Now().Before(shortageEnds) {
		r.allowLaunches()
		r.record(history.Remark{Text: "the shortage ends"})
		return next, false
	}
	if r.tendWorld() {
		return next, false
	}
	next, due := r.cloud.Next()
	if !due || !shortageEnds.IsZero() && shortageEnds.Before(next) {
		next = shortageEnds
	}
	r.locked(func() { next, quiet = r.sooner(next), r.world.events == before })
	return next, quiet
}

// sleepUntil lets time pass until next, the deadline or a wake. It returns false if there is no time left.
func (r *run) sleepUntil(next, deadline time.Time) bool {
	now := r.cloud.Now()
	if !now.Before(deadline) {
		return false
	}
	if next.IsZero() || next.After(deadline) {
		next = deadline
	}
	d := max(next.Sub(now), 0)
	if !r.config.ManualClock {
		r.bubble.Sleep(min(d, 15*time.Minute)) // the watchdog wants to hear from the driver now and then
	} else if err := r.cloud.Advance(d); err != nil {
		r.misuse(err)
		return false
	}
	return true
}

// pause holds up one of the controller's API calls for d, or until its caller gives up.
//
// Some controllers hold a mutex across their calls while another goroutine wants it, which stops a bubble's clock. For
// those, and with a manual clock, a pause moves only the cloud's.
func (r *run) pause(ctx context.Context, d time.Duration) error {
	if r.pausesCloudOnly {
		return r.cloud.Advance(d)
	}
	r.bubble.Pause(ctx, d)
	return ctx.Err()
}

// longestChange bounds the wait for an instance to change. It outlasts the longest back-off after a failed launch.
const longestChange = 15 * time.Minute

// passTime is a wait or a next-change as a step.
func (r *run) passTime(s *history.Step) {
	limit, moves := s.D, -1
	if s.Verb == trace.NextChange {
		r.yield()
		if _, due := r.cloud.Next(); !due {
			return
		}
		limit, moves = longestChange, r.moves()
	}
	endsWithRun := !r.daemon.over && r.history.Able.OnlyRuns() && r.daemon.job != nil
	r.await(limit, func() bool {
		return r.halted || r.isDead() || moves >= 0 && r.world.moves > moves || endsWithRun && r.daemon.job.done
	})
}

// holdCall is a wait or a next-change in the middle of an API call.
func (r *run) holdCall(ctx context.Context, s trace.Step) {
	if s.Verb == trace.Wait {
		_ = r.pause(ctx, s.D) // if the caller has given up, the call goes ahead now
		return
	}
	for before, deadline := r.moves(), r.cloud.Now().Add(longestChange); ; {
		next, due := r.cloud.Next()
		if !due || r.moves() > before || next.After(deadline) || r.pause(ctx, max(next.Sub(r.cloud.Now()), 0)) != nil {
			return
		}
	}
}

func (r *run) moves() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.world.moves
}
