package check

import "github.com/asgkit/asgkit/proptest/internal/history"

var _ = define(invariant{name: "SizeAgrees", rank: 50, find: sizeAgrees})

// sizeAgrees finds the steps that put the cached size wrong.
func sizeAgrees(e *evidence) (findings []history.Finding) {
	for s := range finished(e.History) {
		for _, group := range e.Driven {
			if !e.known.Wrong(s, group) {
				continue
			}
			belief, truth, kind := s.Desired[group], e.GroupAt(group, s.To).Size.Desired, "too low"
			if belief.Lo > truth {
				kind = "too high"
			}
			f := e.stepFinding(s, kind, "the controller believes that desired capacity%s is %v, but it is %d", e.of(group), belief, truth)
			if first := s.Overlaps; first != nil && len(f.Calls) == 0 { // the second of two callers holds the belief
				f = e.stepFinding(first, kind, "%s", f.Message)
			}
			findings = append(findings, f)
		}
	}
	return findings
}
