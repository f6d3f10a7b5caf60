package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Bug is one cause, in the run that shows it best.
type Bug struct {
	history.Outcome
	Finding history.Finding
	// Hazards holds each smallest set of hazards that has been seen to reach it.
	Hazards [][]trace.Hazard
	// Hits counts the runs that have met it.
	Hits int

	// If it has been Shrunk, FoundIn is the number of the trace that led to it, and FoundAt the length that it had.
	Shrunk           bool
	FoundIn, FoundAt int
	// Regressed is set if it was found by a trace that passed when it was recorded.
	Regressed bool
	// Flaky is set if its trace fails only now and then. Replay, if set, is a run of one that never failed again.
	Flaky  bool
	Replay *history.History

	known bool
}

// Known is a saved trace that stands for one bug.
type Known struct {
	Name  string
	Trace trace.Trace
	// Invariant, if set, is the one that it is meant to break.
	Invariant string

	// Bug is what it shows, or nil if it no longer fails. Last is its latest run.
	Bug  *Bug
	Last history.Outcome
}

// Learn replays the known traces, to learn which bug each stands for. A controller may go by the order of a map, so one
// run proves neither that a trace fails in one way alone, nor that it no longer does.
func (s *Search) Learn(known []*Known) {
	const fewestRuns, mostRuns, mostCalls = 3, 64, 30_000
	s.Known = known
	shorter := func(a, b *Known) int { return cmp.Compare(a.Trace.Len(), b.Trace.Len()) }
	for _, k := range slices.SortedStableFunc(slices.Values(known), shorter) {
		for run, calls := 1, 0; !s.Stopped && (run <= fewestRuns || k.Bug == nil && run <= mostRuns && calls < mostCalls); run++ {
			k.Last = s.play(k.Trace, Mode{ExpectsDeadlock: k.Invariant == history.Hang && run > 1})
			calls += len(k.Last.Calls)
			if s.claim(k); k.Last.Spinning || slices.ContainsFunc(k.Last.Findings, isMisuse) {
				break
			}
		}
	}
}

// claim takes one finding of a known trace's latest run for its bug: the last that no other file has taken, since a
// shrunk trace needs all its steps.
func (s *Search) claim(k *Known) {
	var chosen *history.Finding
	for i, f := range k.Last.Findings {
		switch bug := s.causeOf(f); {
		case isMisuse(f) || k.Invariant != "" && !f.Breaks(k.Invariant):
		case bug != nil && bug == k.Bug:
			return
		case bug == nil || chosen == nil || s.causeOf(*chosen) != nil:
			chosen = &k.Last.Findings[i]
		}
	}
	if chosen != nil {
		k.Bug = cmp.Or(k.Bug, s.causeOf(*chosen), &Bug{Outcome: k.Last, Finding: *chosen, known: true})
		s.registerSaved(*chosen, k.Bug)
	}
}

func isMisuse(f history.Finding) bool {
	return f.Invariant == history.Misuse
}

// causeOf returns the bug that has one of a finding's keys, or nil.
func (s *Search) causeOf(f history.Finding) *Bug {
	for _, key := range f.Keys() {
		if bug := s.causes[key]; bug != nil {
			return bug
		}
	}
	return nil
}

func (s *Search) register(f history.Finding, bug *Bug) {
	if s.causes == nil {
		s.causes, s.guessedBefore, s.saved = map[history.Key]*Bug{}, map[history.Key]bool{}, map[history.Key]bool{}
	}
	for _, key := range f.Keys() {
		s.causes[key] = cmp.Or(s.causes[key], bug)
	}
	s.expectsDeadlock = s.expectsDeadlock || f.Invariant == history.Hang
}

// registerSaved is register for a finding that the bug's own trace shows, so that a later check will know it too.
func (s *Search) registerSaved(f history.Finding, bug *Bug) {
	s.register(f, bug)
	for _, key := range f.Keys() {
		s.saved[key] = true
	}
}

// Collect counts a run's findings against the bugs in hand, and adds those that are new, shrunk if that is asked for.
func (s *Search) Collect(o history.Outcome, shrink bool) {
	for _, f := range o.Findings {
		if s.isFull() {
			return
		}
		if bug := s.causeOf(f); bug != nil {
			bug.meet(o, f)
		} else if bug := s.plainerCause(f); bug != nil {
			bug.meet(o, f)
		} else {
			s.add(&Bug{Outcome: o, Finding: f}, shrink)
		}
	}
}

func (s *Search) add(bug *Bug, shrink bool) {
	first := bug.Finding
	if shrink && !isMisuse(first) && !s.shrink(bug) {
		return
	}
	// Where the place was a guess, the shrunk trace may show that it is a bug that is in hand. Another run may be another
	// bug, so the guess is taken to mean this one only once it has twice.
	if same := cmp.Or(s.causeOf(bug.Finding), s.plainerCause(bug.Finding)); same != nil {
		if s.guessedBefore[first.Key] {
			s.register(first, same)
		}
		s.guessedBefore[first.Key] = true
		same.meet(bug.Outcome, bug.Finding)
		return
	}
	s.register(first, bug)
	s.registerSaved(bug.Finding, bug)
	s.report(bug)
	if shrink && bug.Replay == nil { // a shrunk trace may show another, which would fail once this one is known
		for _, f := range bug.Findings {
			if s.causeOf(f) == nil && !s.isFull() {
				s.add(&Bug{Outcome: bug.Outcome, Finding: f}, shrink)
			}
		}
	}
}

// plainerCause returns a bug in hand that has the symptom of a finding whose place is a guess, and takes no failed call, or
// nil. A controller that can't get out of some state is likely to be in it again, whatever call has led there.
func (s *Search) plainerCause(f history.Finding) *Bug {
	symptom := func(f history.Finding) []string {
		words := strings.Fields(f.Invariant + " " + f.Message)
		return slices.DeleteFunc(words, func(word string) bool { return strings.ContainsAny(word, "0123456789") })
	}
	inHand := slices.Clone(s.Bugs)
	for _, k := range s.Known {
		inHand = append(inHand, k.Bug)
	}
	for _, other := range inHand {
		if other != nil && f.Guessed && other.Finding.Guessed && !slices.ContainsFunc(other.Calls, (*history.Call).Faulted) &&
			slices.Equal(symptom(f), symptom(other.Finding)) {
			return other
		}
	}
	return nil
}

func (s *Search) report(bug *Bug) {
	bug.meet(bug.Outcome, bug.Finding)
	if s.Bugs = append(s.Bugs, bug); s.Found != nil {
		s.Found(bug)
	}
}

// meet counts a run that shows the bug, and notes its hazards if they are another way there.
func (b *Bug) meet(o history.Outcome, f history.Finding) {
	if b.Hits++; b.known || isUnproven(o, f) {
		return
	}
	// A trace that has not been shrunk has hazards that play no part, unless it has no more than the shrunk one.
	used := o.Played(f.At).Hazards()
	if len(b.Hazards) == 0 || len(used) <= len(b.Hazards[0]) && !slices.ContainsFunc(b.Hazards, func(set []trace.Hazard) bool {
		return !slices.ContainsFunc(set, func(h trace.Hazard) bool { return !slices.Contains(used, h) })
	}) {
		b.Hazards = append(b.Hazards, used)
	}
}
