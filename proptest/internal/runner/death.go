package runner

import "runtime"

// deadCall is what becomes of a call from a process that has been killed. Zero leaves its goroutine there until the
// run is over, so that not even its deferred functions run. But that goroutine may hold a mutex, and virtual time stands
// still while another waits for it. A controller that does so gets the next of these.
type deadCall int32

const (
	// unwinds ends the goroutine, so that a deferred Unlock runs.
	unwinds deadCall = iota + 1
	// fails returns an error, which is all that can be done across a socket too.
	fails
)

// processOf returns the process that makes a call.
func (r *run) processOf(c passage) *process {
	r.mu.Lock()
	defer r.mu.Unlock()
	byContext, _ := c.ctx.Value(processKey{}).(*process)
	switch byJob := c.job.process; {
	case byJob == r.process: // an adapter may keep a client across restarts
	case byContext != nil:
		return byContext
	case byJob != nil && (c.job.as == runCaller || !r.calls.isSecondActor(c.actor)):
		return byJob
	}
	return r.process
}

// crash kills a process in the middle of one of its calls.
func (r *run) crash(p *process, c passage) (survives bool) {
	p.kill()
	r.bubble.Wake()
	return r.survives(p, c)
}

// survives returns true if a process is alive. If not, it stops the calling goroutine where it can, and else returns false.
func (r *run) survives(p *process, c passage) bool {
	if !p.dead.Load() {
		return true
	}
	const maxRefusals = 100
	// The cloud would wait for ever for a follower that does not return.
	refuses := r.deadCalls == fails || c.from.calledBack && c.actor != ""
	r.locked(func() {
		p.refused++
		refuses = refuses && (p.refused <= maxRefusals || r.config.ManualClock || c.isDrivers()) // some never take no for an answer
		p.stopped = p.stopped || !refuses
	})
	if refuses {
		return false
	}
	r.bubble.AllowLeaks() // other goroutines may be waiting for this one
	if r.bubble.Wake(); r.deadCalls < unwinds {
		r.bubble.Park(r.ended)
	}
	runtime.Goexit()
	return false
}
