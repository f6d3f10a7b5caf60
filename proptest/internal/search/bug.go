package search

import (
	"cmp"
	"slices"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Bug is a finding that is neither known nor the same as an earlier one, in the run that shows it best.
type Bug struct {
	history.Outcome
	Finding history.Finding
	// If it has been Shrunk, FoundIn is the number of the trace that led to it, and FoundAt the length that it had.
	Shrunk           bool
	FoundIn, FoundAt int
	// Replay, if set, is a run of the same trace in which it did not happen.
	Replay *history.History

	signature signature
}

// Known is a saved trace that stands for one bug.
type Known struct {
	Name  string
	Trace trace.Trace
	// Invariant, if set, is the one that it is meant to break.
	Invariant string

	// Fails is set if it still does, and Hits counts the runs that have met its bug since. If it fails without one of its
	// faults, Worse is set instead.
	Fails, Worse bool
	Hits         int

	signature signature
}

// Learn replays the known traces, to learn which bug each stands for. It returns the outcomes, by trace, so that the
// caller can look for misuse and then [Search.Sort] them: whatever else is in them is new.
func (s *Search) Learn(known []*Known) map[*Known]history.Outcome {
	outcomes := map[*Known]history.Outcome{}
	shorter := func(a, b *Known) int { return cmp.Compare(a.Trace.Len(), b.Trace.Len()) }
	for _, k := range slices.SortedStableFunc(slices.Values(known), shorter) {
		o := s.Play(k.Trace, Mode{})
		outcomes[k] = o
		s.Known = append(s.Known, k)

		candidates := savedFindings(k, o)
		if len(candidates) == 0 {
			continue
		}
		unclaimed := func(f history.Finding) bool { return s.knownAs(signatureOf(o.History, f)) == nil }
		k.signature = signatureOf(o.History, candidates[max(slices.IndexFunc(candidates, unclaimed), 0)])
		k.Worse = !o.Spinning && s.failsWithLess(k)
		k.Fails = !k.Worse
	}
	return outcomes
}

// savedFindings returns the findings of a known trace that it may have been saved for. A shrunk trace needs its last
// step, so a failure before that is a regression. Only waits and refreshes may follow, as in a trace written by hand.
func savedFindings(k *Known, o history.Outcome) []history.Finding {
	for needed := len(k.Trace.Steps); ; needed-- {
		found := slices.DeleteFunc(slices.Clone(o.Findings), func(f history.Finding) bool {
			return k.Invariant != "" && f.Invariant != k.Invariant || len(o.Played(f.At).Steps) < needed
		})
		if len(found) > 0 || needed == 0 {
			return found
		}
		if last := k.Trace.Steps[needed-1]; len(last.Injections) > 0 || !last.Verb.PassesTime() && last.Verb != trace.Refresh {
			return nil
		}
	}
}

// failsWithLess reports whether a known trace no longer needs one of its faults. A shrunk trace needed them all, so the
// code has changed for the worse, and what it shows is not the bug that was saved.
func (s *Search) failsWithLess(k *Known) bool {
	return slices.ContainsFunc(k.Trace.WithFewerInjections(), func(t trace.Trace) bool {
		o := s.Play(t, Mode{})
		return slices.ContainsFunc(o.Findings, func(f history.Finding) bool {
			sig := signatureOf(o.History, f)
			return sig.core == k.signature.core && s.knownAs(sig) == nil
		})
	})
}

func (s *Search) knownAs(sig signature) *Known {
	if i := slices.IndexFunc(s.Known, func(k *Known) bool { return k.Fails && k.signature.covers(sig) }); i >= 0 {
		return s.Known[i]
	}
	return nil
}

func (s *Search) isNew(sig signature) bool {
	return s.knownAs(sig) == nil && !slices.ContainsFunc(s.Bugs, func(b *Bug) bool { return b.signature.covers(sig) })
}

// Sort counts a run's findings against the known bugs, and adds those that are new, shrunk if that is asked for.
func (s *Search) Sort(o history.Outcome, shrink bool) {
	var hit []*Known
	for _, f := range o.Findings {
		if s.Done() {
			break
		}
		sig := signatureOf(o.History, f)
		if k := s.knownAs(sig); k != nil && !slices.Contains(hit, k) {
			hit, k.Hits = append(hit, k), k.Hits+1
		}
		if !s.isNew(sig) {
			continue
		}
		bug := &Bug{Outcome: o, Finding: f, signature: sig}
		if shrink && f.Invariant != history.Misuse {
			bug.Shrunk, bug.FoundIn, bug.FoundAt = true, s.Generated, o.Trace.Len()
			s.shrink(bug)
		}
		s.LastNew = s.Generated
		// An earlier bug may turn out to have been a special case of this one.
		s.Bugs = append(slices.DeleteFunc(s.Bugs, func(b *Bug) bool { return bug.signature.covers(b.signature) }), bug)
		if bug.History != o.History && bug.Replay == nil {
			s.Sort(bug.Outcome, shrink) // a shrunk trace may show another, which would fail once this one is known
		}
	}
	s.Stopped = s.Stopped || o.Spinning
}

// shrink makes sure that a bug repeats, and finds the smallest trace for it.
func (s *Search) shrink(bug *Bug) {
	if bug.Spinning { // each further run might cost a core for good
		bug.Trace = bug.Played(bug.Finding.At)
		return
	}
	if !s.repeats(bug) {
		return
	}
	deadline := time.Now().Add(s.ShrinkTime)
	if s.Deadline.Before(deadline) {
		deadline = s.Deadline
	}
	inTime := func() bool { return time.Now().Before(deadline) }
	fails := func(t trace.Trace) (trace.Trace, bool) {
		if s.Stopped || !inTime() {
			return t, false
		}
		o := s.Play(t, Mode{Hasty: bug.Finding.Invariant == history.Hang})
		s.Stopped = o.Spinning
		f, ok := s.sameBug(bug, o)
		if ok {
			bug.Outcome, bug.Finding, bug.signature = o, f, signatureOf(o.History, f)
		}
		return o.Played(f.At), ok
	}
	if s := bug.Finding.Step; s != nil && s.Settling && s.Verb.Resizes() {
		fails(stepsUpTo(bug.History, s)) // the harness's retry may fail as a step of its own, with no fault before it
	}
	if played := bug.Played(bug.Finding.At); played.String() != bug.Trace.String() {
		fails(played)
	}
	trace.Minimize(bug.Trace, fails)
	if s.KeepGoing && !inTime() { // a trace that may become a known bug must need each of its faults
		deadline = s.Deadline
		fails(bug.Played(bug.Finding.At))
		for dropped := true; dropped; {
			dropped = slices.ContainsFunc(bug.Trace.WithFewerInjections(), func(t trace.Trace) bool {
				_, ok := fails(t)
				return ok
			})
		}
	}
	if !bug.Spinning {
		s.repeats(bug)
	}
}

// sameBug returns a run's finding that may stand for a bug. A lone bug may turn into any simpler one under the same
// invariant; among many, it must keep to its kind, and must not turn into one that is known.
func (s *Search) sameBug(bug *Bug, o history.Outcome) (history.Finding, bool) {
	for _, f := range o.Findings {
		if !s.KeepGoing {
			return f, f.Invariant == bug.Finding.Invariant
		}
		if sig := signatureOf(o.History, f); sig.core == bug.signature.core && s.isNew(sig) {
			return f, true
		}
	}
	return history.Finding{}, false
}

// repeats replays a bug's trace. A controller may go by the order of a map or of its goroutines, so it gets a few tries.
func (s *Search) repeats(bug *Bug) bool {
	const tries = 3
	for range tries {
		o := s.Play(bug.Trace, Mode{})
		if _, ok := s.sameBug(bug, o); ok {
			bug.Replay = nil
			return true
		}
		bug.Replay = o.History
	}
	return false
}

func (s *Search) expectsDeadlock() bool {
	return slices.ContainsFunc(s.Bugs, func(b *Bug) bool { return b.signature.invariant == history.Hang }) ||
		slices.ContainsFunc(s.Known, func(k *Known) bool { return k.Fails && k.signature.invariant == history.Hang })
}
