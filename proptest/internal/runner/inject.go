package runner

import (
	"context"
	"slices"
	"time"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// due reports whether the turn of a step's ith injection has come, and it has hits left to make. The lock is held.
func (r *run) due(s *history.Step, i int, call *history.Call) bool {
	in, hits := s.Injections[i], s.Hits[i]
	var reached bool
	switch in.At {
	case trace.AnyCall:
		reached = r.calls.all >= in.Nth && !call.Fallback
	case trace.AnyWrite:
		reached = r.calls.writes >= in.Nth && !call.Fallback
	case call.Operation:
		reached = call.Nth >= in.Nth && (hits == 0 || call.Repeats != nil || in.Verb.OnlyRearranges())
	}
	return reached && in.Verb.CanHit(call.Call) &&
		(hits == 0 || in.Verb.OnlyRearranges() || hits < in.N && (in.Verb == trace.Throttle || in.Verb == trace.LostReply))
}

// moveWorld counts a call, and plays the steps of the world that are due just before it. Meanwhile the controller's
// other calls wait too, as they would if its whole process were held up.
func (r *run) moveWorld(ctx context.Context, call *history.Call) {
	r.mu.Lock()
	l := &r.calls
	for l.hold != nil {
		hold := l.hold
		r.mu.Unlock()
		<-hold
		r.mu.Lock()
	}
	l.byOperation = with(l.byOperation, call.Operation, l.byOperation[call.Operation]+1)
	if l.all, call.Nth = l.all+1, l.byOperation[call.Operation]; call.IsWrite() {
		l.writes++
	}
	var moves []trace.Step
	s := r.history.Current()
	for i, in := range s.Injections {
		if in.Verb.IsWorld() && !r.over && r.due(s, i, call) {
			s.Hits[i]++
			moves = append(moves, in.Step)
		}
	}
	if len(moves) == 0 {
		r.mu.Unlock()
		return
	}
	hold := make(chan struct{})
	l.hold = hold
	r.mu.Unlock()

	defer r.bubble.Wake()
	defer close(hold)
	defer r.locked(func() { l.hold = nil })
	for _, move := range moves {
		remark, began := history.Remark{Step: move, Before: call}, r.cloud.Now()
		if move.Verb.PassesTime() {
			r.holdCall(ctx, move)
		} else {
			remark.Targets, _ = r.disturb(move)
		}
		remark.Took = r.cloud.Now().Sub(began)
		r.record(remark)
	}
}

// faultsFor returns the faults that the step has for a call: any that rearrange a listing, and at most one other. The
// lock is held.
func (r *run) faultsFor(call *history.Call) (faults []trace.Step) {
	s, struck := r.history.Current(), false
	for i, in := range s.Injections {
		if r.over || !in.Verb.IsFault() || !r.due(s, i, call) || struck && !in.Verb.OnlyRearranges() {
			continue
		}
		s.Hits[i]++
		struck = struck || !in.Verb.OnlyRearranges()
		faults = append(faults, in.Step)
		if in.Verb == trace.Crash {
			r.process.kill()
			r.bubble.Wake()
		}
	}
	return faults
}

// serve lets a call go ahead, with faults.
func (r *run) serve(ctx context.Context, faults []trace.Step, proceed func() fake.Call) fake.Call {
	for _, s := range faults {
		switch fault := faultOf(s); s.Verb {
		case trace.PartialFleet:
			defer r.inject(fault)()
		case trace.DuplicateMessage, trace.LateMessage: // most polls are empty, so it waits for the next message
			remove := r.inject(fault)
			r.locked(func() { r.world.messages = append(r.world.messages, remove) })
		default:
			if err := r.cloud.InjectInto(ctx, fault); err != nil {
				r.misuse(err)
			}
		}
	}
	return proceed()
}

func faultOf(s trace.Step) fake.Fault {
	switch s.Verb {
	case trace.Throttle:
		return fake.Fault{Kind: fake.Refusal}
	case trace.LostReply:
		return fake.Fault{Kind: fake.LostReply}
	case trace.LateWrite:
		// Just short of it, so that the write is there for whoever waits the lag out.
		return fake.Fault{Kind: fake.LateWrite, Delay: max(s.D-time.Millisecond, min(s.D, time.Millisecond))}
	case trace.StaleRead:
		return fake.Fault{Kind: fake.StaleRead, Delay: s.D}
	case trace.ShortPage:
		return fake.Fault{Kind: fake.ShortPages, PageSize: s.N}
	case trace.ReverseOrder, trace.ReorderMessages:
		return fake.Fault{Kind: fake.ReverseOrder}
	case trace.DuplicateMessage:
		return fake.Fault{Kind: fake.DuplicateMessage, Times: 1}
	case trace.LateMessage:
		return fake.Fault{Kind: fake.LateMessage, Delay: s.D, Times: 1}
	case trace.PartialFleet:
		return fake.Fault{Kind: fake.LaunchFailure, Operation: "CreateFleet", Skip: s.N}
	default:
		return refusalOfTheDead
	}
}

var faultVerbs = map[fake.FaultKind]trace.Verb{
	fake.Refusal: trace.Throttle, fake.Throttle: trace.Throttle, fake.LostReply: trace.LostReply,
	fake.LateWrite: trace.LateWrite, fake.StaleRead: trace.StaleRead, fake.ShortPages: trace.ShortPage,
	fake.ReverseOrder: trace.ReverseOrder, fake.DuplicateMessage: trace.DuplicateMessage,
	fake.LateMessage: trace.LateMessage, fake.Latency: trace.Wait,
}

// faultsMet returns the faults that hit a call, those that the user's own code injected included.
func faultsMet(served fake.Call, injected []trace.Step) (met []trace.Verb) {
	for _, s := range injected {
		if s.Verb == trace.Crash || s.Verb == trace.PartialFleet {
			return []trace.Verb{s.Verb}
		}
	}
	for _, kind := range served.Faults {
		verb := faultVerbs[kind]
		if verb == trace.ReverseOrder && served.Service == "sqs" {
			verb = trace.ReorderMessages
		}
		if verb != "" && !slices.Contains(met, verb) {
			met = append(met, verb)
		}
	}
	return met
}
