package search

import (
	"cmp"
	"slices"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// shrink makes sure that a bug repeats, and finds the smallest trace for it. It returns false if there is no bug, but only
// a controller that was given too little time.
func (s *Search) shrink(bug *Bug) bool {
	bug.Shrunk, bug.FoundIn, bug.FoundAt = true, s.Generated, bug.Trace.Len()
	if bug.Spinning { // each further run might cost a core for good
		bug.Trace = bug.Played(bug.Finding.At)
		return true
	}
	if unproven := isUnproven(bug.Outcome, bug.Finding); !s.repeats(bug, unproven) {
		return !unproven
	}
	whole, pace := *bug, cmp.Or(s.paces.usual(), generousPace)
	if _, ok := sameBug(bug.Finding, s.play(bug.Trace, modeFor(bug.Finding, pace)), true); !ok {
		pace = nil // it takes the controller longer than usual to go wrong
	}
	if s.minimize(bug, pace); !s.Stopped && s.repeats(bug, false) {
		return true
	}
	if isUnproven(bug.Outcome, bug.Finding) || bug.Replay != nil { // it has shrunk to something that only seemed to fail
		*bug = whole
		s.minimize(bug, nil)
	}
	return true
}

// modeFor is for running again what has shown a finding.
func modeFor(f history.Finding, pace *history.Pace) Mode {
	return Mode{ExpectsDeadlock: f.Invariant == history.Hang, Pace: pace}
}

// isUnproven reports whether a finding is about the end of a run that was cut short.
func isUnproven(o history.Outcome, f history.Finding) bool {
	return o.End != nil && o.End.Early && f.At >= o.Current().To
}

// repeats replays a bug's trace with all its time. A controller may go by the order of a map or of its goroutines, so it
// gets many tries, unless there is a likelier reason for it to pass.
func (s *Search) repeats(bug *Bug, once bool) bool {
	const tries = 20
	var other *history.History
	for try := 0; try < tries && !s.Stopped && (!once || try == 0); try++ {
		o := s.play(bug.Trace, Mode{ExpectsDeadlock: try > 0 && bug.Finding.Invariant == history.Hang})
		if f, ok := sameBug(bug.Finding, o, true); ok {
			bug.Outcome, bug.Finding, bug.Flaky = o, f, bug.Flaky || try > 0
			return true
		}
		other = o.History
	}
	if !s.Stopped {
		bug.Replay = other
	}
	return false
}

func (s *Search) minimize(bug *Bug, pace *history.Pace) {
	deadline := time.Now().Add(s.ShrinkTime)
	fails := func(t trace.Trace) (trace.Trace, bool) {
		// A larger group may stand in for a step, but the spec's limits are made for the groups that it allows.
		if s.Stopped || time.Now().After(deadline) || t.Layout.Size.Desired > max(s.Space.Largest, bug.Trace.Layout.Size.Desired) {
			return t, false
		}
		o := s.play(t, modeFor(bug.Finding, pace))
		// A line that is dropped may take with it the call at which the place was guessed.
		f, ok := sameBug(bug.Finding, o, t.Len()+t.Injections() < bug.Trace.Len()+bug.Trace.Injections())
		if !ok && !s.KeepGoing { // a lone bug may turn into any simpler one under the same invariant
			if ok = len(o.Findings) > 0 && o.Findings[0].Invariant == bug.Finding.Invariant; ok {
				f = o.Findings[0]
			}
		}
		if ok = ok && !slices.ContainsFunc(o.Steps, func(s *history.Step) bool { return s.Unfit }); ok {
			bug.Outcome, bug.Finding = o, f
		}
		return o.Played(f.At), ok
	}
	if step := bug.Finding.Step; step != nil && step.Settling && step.Verb.Resizes() {
		fails(stepsUpTo(bug.History, step)) // the harness's retry may fail as a step of its own, with no fault before it
	}
	if played := bug.Played(bug.Finding.At); played.String() != bug.Trace.String() {
		fails(played)
	}
	trace.Minimize(bug.Trace, fails)
}

// sameBug returns a run's finding that has a bug's key. With mayMove, a place that was guessed need not be the same.
func sameBug(bug history.Finding, o history.Outcome, mayMove bool) (history.Finding, bool) {
	i := slices.IndexFunc(o.Findings, func(f history.Finding) bool { return f.Key == bug.Key })
	if i < 0 && mayMove && bug.Guessed {
		i = slices.IndexFunc(o.Findings, func(f history.Finding) bool { return f.Invariant == bug.Invariant && f.Kind == bug.Kind })
	}
	if i < 0 {
		return history.Finding{}, false
	}
	return o.Findings[i], true
}
