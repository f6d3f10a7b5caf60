package check

import (
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
)

// sizeAgrees finds the steps that put the cached size wrong. One that only leaves it as wrong as it was is no news.
func sizeAgrees(e *evidence) (findings []history.Finding) {
	for _, group := range e.Driven {
		wrongBy, judged := 0, true
		for s := range finished(e.History) {
			belief, ok := s.Desired[group]
			if !ok {
				continue
			}
			truth := e.GroupAt(group, s.To)
			by, was, wasJudged := history.OffBy(belief, truth.Size.Desired), wrongBy, judged
			judged = e.forBelief[stepAndGroup{s, group}] == "" && truth.Exists && !truth.Deleting
			if judged || by == 0 {
				wrongBy = by
			}
			if !judged || by == 0 || by == was || was != 0 && !wasJudged {
				continue
			}
			kind := "too low"
			if by > was {
				kind = "too high"
			}
			if s.Verb.Resizes() && s.GroupName != group && s.Overlaps == nil {
				kind += " in another group"
			}
			findings = append(findings, stepFinding(s, kind, "the controller believes that desired capacity%s is %v, but it is %d",
				e.of(group), belief, truth.Size.Desired))
		}
	}
	return findings
}

// wentAheadOnWrongSize reports whether a request, which may be nil, began with a belief that was wrong but excused, and
// did not read first.
func (e *evidence) wentAheadOnWrongSize(s *history.Step) bool {
	if s == nil || !s.Verb.Resizes() || len(s.Calls) > 0 && s.Calls[0].Lists(s.GroupName) {
		return false
	}
	for _, earlier := range slices.Backward(e.Steps) {
		if belief, ok := earlier.Desired[s.GroupName]; ok && earlier.To < s.From {
			return !belief.Contains(e.GroupAt(s.GroupName, earlier.To).Size.Desired) &&
				e.forBelief[stepAndGroup{earlier, s.GroupName}] != ""
		}
	}
	return false
}

// of names a group in a message, unless it is the only one that is driven.
func (e *evidence) of(group string) string {
	if len(e.Driven) == 1 && group == e.Group() {
		return ""
	}
	return " of " + group
}
