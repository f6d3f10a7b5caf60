package search

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// route is how an earlier run came to a call. A search keeps thousands, so one holds on to nothing of the run's history.
type route struct {
	// trace ends with the step that made the call, which was the nth of its operation there.
	trace trace.Trace
	nth   int
	// position is the call's in its run, and faults counts those that were aimed into the run.
	position, faults int
	// untilChange is how long after the step AWS next changed the group, or zero if it never did.
	untilChange time.Duration
}

func routeTo(h *history.History, call *history.Call, faults int) *route {
	step := call.During
	r := &route{trace: stepsUpTo(h, step), nth: call.Nth, position: call.Position, faults: faults}
	r.trace.Steps = slices.Clip(r.trace.Steps)
	for _, entry := range h.Entries[step.To:] {
		if event, ok := entry.Fact.(*history.Event); ok && event.Group == step.GroupName && entry.At.After(step.Ended) {
			r.untilChange = entry.At.Sub(step.Ended)
			break
		}
	}
	return r
}

// stepsUpTo returns the trace that leads to a step. One that the harness took once faults had stopped becomes part of
// the trace, so that a fault can reach the end of a long task.
func stepsUpTo(h *history.History, last *history.Step) trace.Trace {
	t, settling := h.Played(last.From), false
	for _, s := range h.Steps {
		if !s.Settling || s.From > last.From || s.Verb == trace.Restart {
			continue
		}
		if !settling && slices.ContainsFunc(h.Steps, func(s *history.Step) bool { return s.Shortage }) {
			t.Steps = append(t.Steps, trace.Step{Verb: trace.AllowLaunches})
		}
		settling, t.Steps = true, append(t.Steps, s.Step)
	}
	return t
}

// repeatedBeforeChange returns the trace with its last step taken again, a second before AWS's next change.
func (r *route) repeatedBeforeChange() trace.Trace {
	const soon = 5 * time.Minute
	t := r.trace
	if wait := (r.untilChange - time.Second).Truncate(time.Second); wait > 0 && wait < soon {
		t.Steps = append(t.Steps, trace.Step{Verb: trace.Wait, D: wait}, t.Steps[len(t.Steps)-1])
	}
	return t
}
