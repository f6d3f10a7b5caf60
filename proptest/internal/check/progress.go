package check

import (
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

var _ = define(invariant{name: "Progress", rank: 70, on: func(r Rules) bool { return r.Progress }, find: progress})

// progress finds the valid requests that failed, or came to nothing.
func progress(e *evidence) (findings []history.Finding) {
	for _, r := range e.requests() {
		if !e.isValid(r) {
			continue
		}
		if r.Err != nil {
			findings = append(findings, e.stepFinding(r.Step, "refused", "%s was valid at %v and met no fault, but failed: %v",
				r.Title(), r.before, r.Err))
		} else if what := e.undone(r); what != "" && e.End != nil && !e.mayHaveBeenPutOff(r) {
			findings = append(findings, e.stepFinding(r.Step, what, "%s returned nil at %v, and %s", r.Title(), r.before, what))
		}
	}
	for s := range finished(e.History) {
		if s.Verb == trace.Refresh && s.Err != nil && !s.Skipped && !s.Faulted() && e.GroupAt(e.Group(), s.To).Exists {
			findings = append(findings, e.stepFinding(s, "refused", "refresh met no fault, but failed: %v", s.Err))
		}
	}
	return findings
}

// mayHaveBeenPutOff reports whether a later step may have got in the way of work that a request left for later. A
// shorter trace will show whether it did.
func (e *evidence) mayHaveBeenPutOff(r request) bool {
	worksLater := e.Able.ChoosesForItself() || slices.ContainsFunc(e.Calls, func(call *history.Call) bool {
		return call.IsWrite() && (call.Owner == nil || !call.Owner.Verb.Resizes())
	})
	return slices.ContainsFunc(e.Steps, func(s *history.Step) bool {
		disturbs := s.Verb.Hazard() != "" || len(s.Injections) > 0 || s.Verb == trace.Load
		return s.Number > r.Number && (disturbs || worksLater && s.Verb.Resizes())
	})
}
