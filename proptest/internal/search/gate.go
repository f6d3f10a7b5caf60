package search

import (
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Recorded is a trace that has passed.
type Recorded struct {
	Trace trace.Trace
	// Known lists the invariants that known bugs broke in it. A trace with any is recorded only if none does without.
	Known []string
	// Aim sums up the calls that led to each fault that is aimed by counting reads, or is zero.
	Aim uint32
}

// Baseline is what a check is held to.
type Baseline struct {
	Traces []Recorded
	// Lines holds a sum for each line of the controller's that the search reached.
	Lines []uint32
}

// Gate replays the traces that have passed, and then tries the hazards at each line of the controller's code that is new,
// and where none of them struck. Nothing in it is random.
func (s *Search) Gate(baseline Baseline) {
	s.begin(1)
	recorded := baseline.Traces
	s.sites.old = baseline.Lines
	for _, k := range s.Known {
		if k.Last.History != nil {
			s.sites.noteStruck(k.Last.History)
		}
	}
	for i, r := range recorded {
		// The spec may no longer have one of its hazards.
		if !slices.ContainsFunc(r.Trace.Hazards(), func(h trace.Hazard) bool { return !s.Space.Has(h) }) {
			s.queue = append(s.queue, plan{trace: r.Trace, recorded: &recorded[i], faults: len(r.Trace.WithFewerInjections())})
		}
	}
	const runsAtNewLines = 200
	if s.runPlans() && (s.Recording || len(s.Bugs) == 0) {
		s.sites.allowance = runsAtNewLines
		s.runPlans()
	}
	s.sites = siteTable{} // its pairs are not those of a search
}

// judgeRecorded takes in a run of a trace that has passed. Whatever it now breaks is a regression, even at the place of a
// known bug, if that is not down to chance.
func (s *Search) judgeRecorded(r Recorded, o history.Outcome) {
	sameAim, passes := aimOf(o.History) == r.Aim, true
	if sameAim { // otherwise a fault may have strayed to a new call
		s.sites.noteStruck(o.History)
	}
	for _, f := range o.Findings {
		bug := s.causeOf(f)
		known := bug != nil && bug.known || bug == nil && f.Guessed && s.knowsOf(f.Invariant)
		if known && slices.Contains(r.Known, f.Invariant) {
			continue
		}
		if i := slices.IndexFunc(s.Bugs, func(b *Bug) bool { return b.Finding.Breaks(f.Invariant) }); i >= 0 && bug == nil &&
			f.Guessed && !known && !s.Recording {
			bug = s.Bugs[i] // one change is the likelier cause of both
		}
		switch passes = false; {
		case s.isFull():
		case bug != nil && !bug.known:
			// A run that fails is costly, and the verdict is in.
			const enough = 20
			if bug.meet(o, f); bug.Hits >= enough && !s.Recording {
				s.queue = nil
			}
		case isMisuse(f) || s.Recording && !known:
			s.add(&Bug{Outcome: o, Finding: f}, true)
		case s.Recording:
		case !known:
			if s.failsAgain(r.Trace, f, 3, 8) {
				s.add(&Bug{Outcome: o, Finding: f, Regressed: true}, true)
			}
		// A read that has been added moves a fault to another call, and a map's order may lead to a known bug now and then.
		case sameAim && s.failsAgain(r.Trace, f, 20, 20):
			// Shrinking would only lead to the known bug's own trace.
			regression := &Bug{Outcome: o, Finding: f, Regressed: true}
			regression.Trace = o.Played(f.At)
			for _, key := range f.Keys() {
				delete(s.causes, key)
			}
			s.register(f, regression)
			s.report(regression)
		}
	}
	if passes && s.Recording {
		c := candidateOf(o, false)
		c.Trace = r.Trace // a line that strikes no more may be what keeps a fixed bug from coming back
		s.stillPassing = append(s.stillPassing, c)
	}
}

func (s *Search) knowsOf(invariant string) bool {
	return slices.ContainsFunc(s.Known, func(k *Known) bool { return k.Bug != nil && k.Bug.Finding.Breaks(invariant) })
}

// failsAgain reports whether a trace shows a finding in so many of so many further runs.
func (s *Search) failsAgain(t trace.Trace, f history.Finding, times, runs int) bool {
	for ; times > 0 && runs >= times && !s.Stopped; runs-- {
		if _, ok := sameBug(f, s.play(t, modeFor(f, nil)), true); ok {
			times--
		}
	}
	return times == 0 || s.Stopped
}

// struckCalls returns the calls that met a fault, or before which the world moved.
func struckCalls(h *history.History) (calls []*history.Call) {
	for _, entry := range h.Entries {
		if call := struckCall(entry.Fact); call != nil && call.During != nil && call.Repeats == nil {
			calls = append(calls, call)
		}
	}
	return calls
}

func struckCall(fact history.Fact) *history.Call {
	switch f := fact.(type) {
	case history.Reply:
		if len(f.Faults) > 0 {
			return f.Call
		}
	case history.Remark:
		return f.Before
	}
	return nil
}

// aimOf returns a run's [Recorded.Aim]. It holds only the names and times of calls, so that code may move or be renamed.
func aimOf(h *history.History) uint32 {
	sum := crc32.NewIEEE()
	for _, struck := range struckCalls(h) {
		countsAll := slices.ContainsFunc(struck.During.Injections, func(in trace.Injection) bool { return in.At == trace.AnyCall })
		if !struck.ReadOnly && !struck.Fallback && !countsAll {
			continue
		}
		for _, call := range h.CallsBefore(struck.Position + 1)[len(h.CallsBefore(struck.During.From)):] {
			fmt.Fprint(sum, call.Operation, call.At.Sub(h.Began))
		}
	}
	return sum.Sum32()
}
