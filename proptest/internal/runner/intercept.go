package runner

import (
	"context"
	"maps"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// callLog is what the runner keeps of the controller's API calls. The run's lock guards it.
type callLog struct {
	// callers holds the step whose method each is in, and running is set while Run is going.
	callers [callerCount]*history.Step
	running bool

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
}

func (l *callLog) beginStep() {
	l.all, l.writes, l.polling = 0, 0, pollGuard{}
	clear(l.byOperation)
}

func (l *callLog) noteRemoval(s *history.Step, ids []string) {
	l.removals = with(l.removals, s, ids)
}

// attribute ties an event to the call with a Seq, and reports whether that is one of the controller's.
func (l *callLog) attribute(event *history.Event, seq int) bool {
	if seq <= l.setupSeq {
		return false
	}
	if event.By = l.bySeq[seq]; event.By == nil {
		l.early = with(l.early, seq, append(l.early[seq], event))
	}
	return true
}

// intercept is on the path of every API call. It plays the injections that are due, and records the call.
func (r *run) intercept(ctx context.Context, sent fake.Call, proceed func() fake.Call) {
	from := r.originOfCall(ctx)
	if r.awaitOrder(sent, from); r.slowPolling(ctx, sent) {
		r.awaitOrder(sent, from)
	}
	call, as := r.identify(ctx, sent, from)
	r.takeTurn(as)
	switch {
	case r.refuseDead(ctx):
		return
	case call == nil:
		seq := proceed().Seq
		r.locked(func() {
			if !r.open {
				r.calls.setupSeq = max(r.calls.setupSeq, seq)
			}
		})
		return
	}
	if r.moveWorld(ctx, call); r.refuseDead(ctx) {
		return
	}
	if call.IsWrite() {
		call.Serving = slices.DeleteFunc(slices.Clone(call.Instances), func(id string) bool { return !r.cloud.TakesTraffic(id) })
	}
	var faults []trace.Step
	now := r.cloud.Now()
	r.locked(func() {
		faults = r.faultsFor(call)
		r.add(now, history.Send{Call: call}) // ahead of the events that it leads to
	})
	served := r.serve(ctx, faults, proceed)
	r.noteServed(call, served, faults)
	r.takeTurn(as)
}

// identify returns the call as the history will have it, or nil if it is none of the trace's business.
func (r *run) identify(ctx context.Context, sent fake.Call, from origin) (*history.Call, caller) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.history.Current() == nil || r.over {
		return nil, noCaller
	}
	call := &history.Call{
		Call:  trace.Call{Service: sent.Service, Operation: sent.Operation, ReadOnly: sent.ReadOnly, Fallback: sent.Fallback},
		Actor: sent.Actor, Groups: sent.Groups, Instances: instancesIn(sent.Params), Params: sent.Params, Stack: from.stack,
	}
	l := &r.calls
	as := l.callerOf(ctx, from.caller)
	call.Owner, call.FromRun, call.Process = l.callers[as], as == runCaller, r.process.number
	if i := slices.IndexFunc(l.failed, func(earlier *history.Call) bool {
		return earlier.Stack == call.Stack && earlier.Owner == call.Owner && earlier.Process == call.Process &&
			earlier.Operation == call.Operation && sameParams(earlier.Params, call.Params)
	}); i >= 0 {
		call.Repeats, call.BySDK = l.failed[i], ctx.Value(sdkRetryKey{}) != nil
		l.failed = slices.Delete(l.failed, i, i+1)
	}
	return call, as
}

func (r *run) noteServed(call *history.Call, served fake.Call, faults []trace.Step) {
	now := r.cloud.Now()
	r.locked(func() {
		if r.over {
			return
		}
		l := &r.calls
		call.Status, call.Code, call.Message = served.Status, served.Code, served.Message
		call.Applied, call.Unmodelled, call.Faults = served.Applied, served.Unmodelled, faultsMet(served, faults)
		if !call.ReadOnly {
			l.bySeq = with(l.bySeq, served.Seq, call)
		}
		for _, event := range l.early[served.Seq] {
			event.By = call
		}
		delete(l.early, served.Seq)
		if call.Faulted() {
			r.process.faulted = true
			if !call.Succeeded() {
				l.failed = append(l.failed, call)
			}
		}
		if call.Service == "ec2" && call.Met(trace.LateWrite) {
			l.lateToEC2 = append(l.lateToEC2, call)
		}
		r.add(now, history.Reply{Call: call})
	})
	if served.Service == "ec2" && served.Applied {
		r.noteMachines([]*history.Call{call})
	}
	if !call.ReadOnly {
		r.bubble.Wake() // the cloud may next change at another time
	}
}

var refusalOfTheDead = fake.Fault{Kind: fake.Refusal, Code: "AccessDenied", Message: "the controller has been killed"}

// refuseDead refuses the call, and reports true, if it comes from a process that has died.
func (r *run) refuseDead(ctx context.Context) bool {
	const maxRefusals = 100
	var refusals int
	r.locked(func() {
		p := r.process
		if own, ok := ctx.Value(processKey{}).(*process); ok {
			p = own
		}
		if p.dead.Load() {
			p.refused++
			refusals = p.refused
		}
	})
	if refusals > maxRefusals && !r.config.ManualClock {
		runtime.Goexit() // it will never take no for an answer
	}
	if refusals > 0 {
		_ = r.cloud.InjectInto(ctx, refusalOfTheDead) // a refusal can hit any call
	}
	return refusals > 0
}

// pollGuard counts the calls that are made with no time between them.
type pollGuard struct {
	at              time.Time
	last            fake.Call
	calls, repeated int
}

// slowPolling makes calls take time once a controller polls without a pause. That works on AWS, and the SDK's waiters
// count on it to reach their timeouts. It reports whether this call took any.
func (r *run) slowPolling(ctx context.Context, call fake.Call) (slowed bool) {
	const freeRepeats, freeReads, freeCalls, hopeless = 50, 1000, 2 * trace.MaxUnits, 5 * trace.MaxUnits
	var p pollGuard
	var over bool
	r.locked(func() {
		p, over = r.calls.polling, r.over
		if !call.At.Equal(p.at) {
			p = pollGuard{}
		}
		if p.repeated++; call.Operation != p.last.Operation || !sameParams(call.Params, p.last.Params) {
			p.repeated = 0
		}
		p.at, p.last, p.calls = call.At, call, p.calls+1
		r.calls.polling = p
	})
	if !r.config.ManualClock && p.calls < hopeless {
		r.bubble.Progress()
	}
	if over && p.calls > freeReads {
		select {} // it has been told to stop, and must not go on burning CPU
	}
	if slowed = p.repeated > freeRepeats || p.calls > freeReads && call.ReadOnly || p.calls > freeCalls; slowed {
		_ = r.pause(ctx, 10*time.Second)
		now := r.cloud.Now()
		r.locked(func() { r.calls.polling.at = now })
	}
	return slowed
}

func sameParams(a, b url.Values) bool {
	return maps.EqualFunc(a, b, slices.Equal)
}

// instancesIn returns the instance ids that a call names, in either service's form.
func instancesIn(params url.Values) (ids []string) {
	for key, values := range params {
		if strings.HasPrefix(key, "InstanceId") {
			ids = append(ids, values...)
		}
	}
	slices.Sort(ids)
	return ids
}
