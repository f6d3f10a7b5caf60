package capacity

import (
	"slices"
	"time"
)

// backoff slows launches down while they fail (FAIL-08) or are abandoned (HOOK-03).
type backoff struct {
	// failures counts the passes in a row that fell short, and since is when a launch last worked or the first failed.
	failures int
	since    instant
	// abandons counts the rounds of launches in a row that a hook abandoned, the latest at abandonedAt.
	abandons    int
	abandonedAt instant
}

func (g *Group) mayLaunch() bool {
	waiting := g.timers[timerRetry] != never && g.world.timing.Retry > 0
	return !waiting && !g.isSuspended(ProcessLaunch)
}

// reviewLaunches sets the time of the next try after a pass that fell short, or gives up (PROC-14).
func (d *draft) reviewLaunches(outcome launchOutcome) {
	if !outcome.fellShort {
		if d.gap() <= 0 && d.poolGap() <= 0 {
			// A rebalance that the wait held back gets its turn.
			d.changes += count(d.timers[timerRetry] != never)
			d.stopBackingOff()
		}
		return
	}
	if outcome.succeeded || d.backoff.failures == 0 {
		d.backoff.failures, d.backoff.since = 0, d.now
	}
	if giveUp := d.world.timing.GiveUp; giveUp > 0 && d.now >= d.backoff.since.plus(giveUp) {
		d.suspended = append(slices.Clip(d.suspended), Suspension{Process: ProcessLaunch, At: d.time(), Automatic: true})
		d.stopBackingOff()
		// What was waiting for a launch, such as the end of an unhealthy instance, waits no longer.
		d.changes++
		return
	}
	d.backoff.failures++
	d.timers[timerRetry] = d.after(d.retryDelay(d.backoff.failures))
}

// backOffAfterAbandon counts an abandoned launch. Those that began together count once, and the first round is free.
func (d *draft) backOffAfterAbandon(launched time.Time) {
	if d.backoff.abandons > 0 && d.instantOf(launched) < d.backoff.abandonedAt {
		return
	}
	if d.backoff.abandons > 0 {
		d.timers[timerRetry] = d.after(d.retryDelay(d.backoff.abandons))
	}
	d.backoff.abandons++
	d.backoff.abandonedAt = d.now
}

func (d *draft) stopBackingOff() {
	d.backoff.failures, d.timers[timerRetry] = 0, never
}

func (g *Group) retryDelay(failures int) time.Duration {
	delay, most := g.world.timing.Retry, g.world.timing.MaxRetry
	if delay == 0 {
		return time.Minute
	}
	for ; failures > 1 && delay < most; failures-- {
		delay += min(delay, most-delay)
	}
	return delay
}
