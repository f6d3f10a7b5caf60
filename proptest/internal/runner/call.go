package runner

import (
	"context"
	"maps"
	"net/url"
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// callLog is what the runner keeps of the controller's calls. The run's lock guards it.
type callLog struct {
	// callers holds the step whose method each is in, and running is set while Run is going.
	callers [callerCount]*history.Step
	running bool
	// actors are the credentials that the controller's methods and its Run have used.
	actors map[string]bool

	// Counts within the step.
	all, writes int
	byOperation map[string]int

	// hold is open while the world moves in the middle of a method. Every call waits for it.
	hold  chan struct{}
	queue callQueue
	// failed are the calls that met a fault, and have not been sent again.
	failed    []*history.Call
	lateToEC2 []*history.Call

	bySeq map[int]*history.Call
	// early holds the events that came before the call behind them had its number.
	early    map[int][]*history.Event
	setupSeq int // of the last call before the history opened

	// removals holds the ids that each Remove was given, and retried those that one is to be given again.
	removals, retried map[*history.Step][]string

	polling pollGuard
	burst   burst
}

func (l *callLog) beginStep() {
	l.all, l.writes, l.polling = 0, 0, pollGuard{}
	clear(l.byOperation)
}

func (l *callLog) noteRemoval(s *history.Step, ids []string) {
	l.removals = with(l.removals, s, ids)
}

// passage is a call, to AWS or elsewhere, on its way through the run.
type passage struct {
	*history.Call
	ctx   context.Context
	actor string // empty unless it is to AWS
	from  origin
	job   *job
	// serve carries it out under the given faults, and fills in its reply.
	serve func(faults []trace.Step)
}

// pass is the path of every call. It plays the injections that are due, and records the call. In a process that has been
// killed it does not return or, where it must, returns false.
func (r *run) pass(c passage) bool {
	if c.job = currentJob(); c.job == nil || c.job.run != r {
		c.job = jobless
	}
	c.Place, c.Stack, c.Root = c.from.place, c.from.stack, c.from.root
	p := r.processOf(c)
	if !r.survives(p, c) {
		return false
	}
	if c.actor == "" && !c.isDrivers() {
		_ = r.pause(c.ctx, r.latencyOf(c.Call)) // a caller that has given up hears so from its own code
	}
	if r.awaitOrder(c); r.slowPolling(c) {
		r.awaitOrder(c)
	}
	as, judged := r.identify(c)
	if r.takeTurn(as); judged && !p.dead.Load() {
		r.moveWorld(c.ctx, c.Call)
	}
	if !r.survives(p, c) {
		return false
	}
	if !judged {
		c.serve(nil)
		return true
	}
	faults := r.send(c.Call)
	crashes := func(v trace.Verb) bool {
		return slices.ContainsFunc(faults, func(s trace.Step) bool { return s.Verb == v })
	}
	if crashes(trace.Crash) {
		r.noteReply(c.Call, faults)
		return r.crash(p, c)
	}
	c.serve(faults)
	if r.noteReply(c.Call, faults); crashes(trace.CrashAfter) {
		return r.crash(p, c)
	}
	r.takeTurn(as)
	return r.survives(p, c)
}

// isDrivers reports whether the driver makes the call, by way of a function that follows the cloud.
func (c passage) isDrivers() bool {
	return c.job.as == driver && c.from.calledBack
}

// identify fills in whose the call is. It returns false if it is none of the trace's business.
func (r *run) identify(c passage) (as caller, judged bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.history.Current() == nil || r.over || c.job.as == asker && !c.job.done {
		return noCaller, false
	}
	l := &r.calls
	as = l.callerOf(c.ctx, c.job)
	c.Owner, c.FromRun, c.Process = l.callers[as], as == runCaller, r.process.number
	if c.SecondActor = as == noCaller && l.isSecondActor(c.actor); !c.SecondActor && c.actor != "" {
		l.actors = with(l.actors, c.actor, true)
	}
	c.BySDK = c.ctx.Value(sdkRetryKey{}) != nil
	if i := slices.IndexFunc(l.failed, func(earlier *history.Call) bool {
		return earlier.Stack == c.Stack && earlier.Owner == c.Owner && earlier.Process == c.Process &&
			earlier.Operation == c.Operation && sameParams(earlier.Params, c.Params)
	}); i >= 0 {
		c.Repeats = l.failed[i]
		l.failed = slices.Delete(l.failed, i, i+1)
	}
	return as, true
}

func (l *callLog) isSecondActor(actor string) bool {
	return actor != "" && len(l.actors) > 0 && !l.actors[actor]
}

// send records a call, ahead of the events that it leads to, and returns the faults that are due at it.
func (r *run) send(call *history.Call) (faults []trace.Step) {
	if call.IsWrite() {
		call.Serving = slices.DeleteFunc(slices.Clone(call.Instances), func(id string) bool { return !r.cloud.TakesTraffic(id) })
	}
	now := r.cloud.Now()
	r.locked(func() {
		faults = r.faultsFor(call)
		r.add(now, history.Send{Call: call})
	})
	return faults
}

func (r *run) noteReply(call *history.Call, faults []trace.Step) {
	now := r.cloud.Now()
	r.locked(func() {
		if r.over {
			return
		}
		for _, s := range faults { // the fake has reported the others, if they struck
			if s.Verb == trace.Crash || s.Verb == trace.CrashAfter || s.Verb == trace.PartialFleet {
				call.Faults = append(call.Faults, s.Verb)
			}
		}
		if call.Faulted() && !call.Succeeded() {
			r.calls.failed = append(r.calls.failed, call)
		}
		if call.Service == "ec2" && call.Met(trace.LateWrite) {
			r.calls.lateToEC2 = append(r.calls.lateToEC2, call)
		}
		r.add(now, history.Reply{Call: call})
	})
	if call.Service == "ec2" && call.Applied {
		r.noteMachines(call)
	}
	if !call.ReadOnly {
		r.bubble.Wake() // the cloud may next change at another time
	}
}

func sameParams(a, b url.Values) bool {
	return maps.EqualFunc(a, b, slices.Equal)
}
