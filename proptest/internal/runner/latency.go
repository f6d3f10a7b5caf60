package runner

import (
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

const (
	// outsideLatency is the time that a call beyond AWS takes. With none, a loop that requeues at once would be a busy one.
	outsideLatency = 10 * time.Millisecond
	// loopLatency is the time that any call takes in a loop with no pause.
	loopLatency = 10 * time.Second
)

// burst counts the calls beyond AWS since the controller last paused, or the world last changed.
type burst struct {
	until         time.Time
	calls, events int
}

// latencyOf returns the time that a call beyond AWS is to take. A reconciler that is woken by its own writes would
// otherwise make a hundred calls for each second of a trace.
func (r *run) latencyOf(call *history.Call) time.Duration {
	const rest, freeCalls, perInstance = 100 * time.Millisecond, 100, 20
	r.mu.Lock()
	defer r.mu.Unlock()
	b, latency := &r.calls.burst, outsideLatency
	if call.Issued.Sub(b.until) >= rest || b.events != r.world.events {
		*b = burst{events: r.world.events}
	}
	if b.calls++; b.calls > freeCalls+perInstance*len(r.history.IDs) {
		call.InHotLoop, latency = true, loopLatency
	}
	if ends := call.Issued.Add(latency); ends.After(b.until) {
		b.until = ends
	}
	return latency
}

// pollGuard counts the calls that are made with no time between them.
type pollGuard struct {
	at              time.Time
	last            *history.Call
	calls, repeated int
}

// slowPolling makes calls take time once a controller polls without a pause. That works on AWS, and the SDK's waiters
// count on it to reach their timeouts. It reports whether this call took any.
func (r *run) slowPolling(c passage) (slowed bool) {
	const freeRepeats, freeReads, freeCalls, hopeless = 50, 1000, 2 * trace.MaxUnits, 5 * trace.MaxUnits
	var p pollGuard
	var over bool
	r.locked(func() {
		p, over = r.calls.polling, r.over
		if !c.Issued.Equal(p.at) {
			p = pollGuard{}
		}
		if p.repeated++; p.last == nil || c.Operation != p.last.Operation || !sameParams(c.Params, p.last.Params) {
			p.repeated = 0
		}
		p.at, p.last, p.calls = c.Issued, c.Call, p.calls+1
		r.calls.polling = p
	})
	if !r.config.ManualClock && p.calls < hopeless {
		r.bubble.Progress()
	}
	if over && p.calls > freeReads {
		select {} // it has been told to stop, and must not go on burning CPU
	}
	if slowed = p.repeated > freeRepeats || p.calls > freeReads && c.ReadOnly || p.calls > freeCalls; slowed {
		_ = r.pause(c.ctx, loopLatency)
		now := r.cloud.Now()
		r.locked(func() { r.calls.polling.at = now })
	}
	return slowed
}
