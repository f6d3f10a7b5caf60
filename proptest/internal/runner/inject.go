package runner

import (
	"context"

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
	if r.striker != nil && !r.over && !r.settling {
		lines := r.striker(r.history, call)
		s.Step, s.Hits = s.Injected(call.Operation, call.Nth, lines), append(s.Hits, make([]int, len(lines))...)
	}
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
	}
	return faults
}
