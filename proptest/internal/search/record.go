package search

import (
	"hash/maphash"
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// What the recorded traces are to cover, the most important first.
const (
	coversPairs = iota
	coversStates
	coversPairsInStates
	coversWholeTraces
	kindsOfCover
)

// Limits on the recorded traces, which keep their file small and a check quick. Pairs may go further than the rest.
const (
	maxBytes, maxBytesForPairs = 140_000, 190_000
	maxCalls, maxCallsForPairs = 15_000, 25_000
)

// candidate is a run that showed nothing new, and what it covers.
type candidate struct {
	Recorded
	covers [kindsOfCover][]uint64
	struck []site
	calls  int
}

var coverSeed = maphash.MakeSeed()

func cover[T comparable](list *[]uint64, feature T) {
	if hash := maphash.Comparable(coverSeed, feature); !slices.Contains(*list, hash) {
		*list = append(*list, hash)
	}
}

// consider keeps a run for [Search.Record] to choose from.
func (s *Search) consider(p plan, o history.Outcome) {
	if !s.Recording || o.End == nil {
		return
	}
	// A controller that heeds a condition makes no write under it, so the run itself does not show what it covers.
	const eachCondition = 4
	c := candidateOf(o, p.generated)
	if p.condition != (condition{}) {
		cover(&c.covers[coversPairs], [2]any{p.condition, p.tries % eachCondition})
	}
	s.candidates = append(s.candidates, c)
}

func candidateOf(o history.Outcome, whole bool) candidate {
	c := candidate{Recorded: Recorded{Trace: o.Played(o.Last()), Aim: aimOf(o.History)}, calls: len(o.Calls)}
	for _, f := range o.Findings {
		for _, key := range f.Keys() {
			if key.Invariant != "" {
				c.Known = append(c.Known, key.Invariant)
			}
		}
	}
	slices.Sort(c.Known)
	c.Known = slices.Compact(c.Known)
	c.coverCalls(o.History)
	c.coverSteps(o.History)
	if whole {
		cover(&c.covers[coversWholeTraces], c.Trace.String())
	}
	return c
}

// inState is something that happened, with the state of the group at the time.
type inState[T comparable] struct {
	what T
	situation
	atMin, atMax, empty bool
}

func stateOf[T comparable](what T, h *history.History, s *history.Step, at int) inState[T] {
	size := h.GroupAt(s.GroupName, at).Size
	return inState[T]{what, situationAt(h, s, at), size.Desired == size.Min, size.Desired == size.Max, size.Desired == 0}
}

func (c *candidate) coverCalls(h *history.History) {
	type strikeAt struct {
		site     site
		verb     trace.Verb
		outlasts bool // the retries
	}
	var finder siteFinder
	struck := struckCalls(h)
	for _, call := range h.Calls {
		at := finder.siteOf(call)
		if at.round = min(at.round, 2); !call.ReadOnly {
			cover(&c.covers[coversStates], stateOf(at, h, call.During, call.Position))
		}
		if cover(&c.covers[coversPairs], at); !slices.Contains(struck, call) {
			continue
		}
		c.struck = append(c.struck, at)
		for _, in := range call.During.Played().Injections {
			if in.Verb.IsWorld() || call.Met(in.Verb) {
				strike := strikeAt{at, in.Verb, in.N > 1}
				cover(&c.covers[coversPairs], strike)
				cover(&c.covers[coversPairsInStates], stateOf(strike, h, call.During, call.Position))
			}
		}
	}
}

func (c *candidate) coverSteps(h *history.History) {
	type step struct {
		verb, previous trace.Verb
		name           string
		failed         bool
		target         capacity.State
		targets        int
	}
	var previous trace.Verb
	for _, s := range h.Steps {
		if s.Number == 0 || s.To == 0 {
			continue
		}
		taken := step{verb: s.Verb, name: s.Name, failed: s.Err != nil, targets: min(len(s.Targets), 3)}
		if len(s.Targets) > 0 {
			taken.target = h.InstanceAt(s.Targets[0], s.From).State
		}
		cover(&c.covers[coversPairs], taken)
		if len(s.Calls) > 0 || s.Err != nil {
			cover(&c.covers[coversStates], stateOf(taken, h, s, s.From))
		}
		if taken.previous, previous = previous, s.Verb; s.Verb.IsRequest() {
			cover(&c.covers[coversPairsInStates], stateOf(taken, h, s, s.From))
		}
		if s.D >= trace.LongWaits[0] {
			cover(&c.covers[coversStates], [2]any{s.Verb, s.D})
		}
	}
	for _, option := range h.Trace.Layout.Options() {
		if option[:4] != "seed" {
			cover(&c.covers[coversStates], option)
		}
	}
}

// Record chooses the traces for [Search.Gate] to replay: those that it replayed last and that still pass, so that the
// choice changes little; those of extra that pass; and a small set that covers what the runs since have reached.
// Grown says that the space has more than it had last time.
func (s *Search) Record(extra []trace.Trace, grown bool) Baseline {
	r := recorder{Search: s, covered: map[uint64]bool{}, taken: map[string]bool{}, struckBefore: map[site]bool{}}
	for _, c := range s.stillPassing {
		r.take(c)
		for _, at := range c.struck {
			r.struckBefore[at] = true
		}
	}
	for _, c := range s.candidates { // a trace that is there already may have been chosen for how it was planned
		if r.taken[c.Trace.String()] {
			r.mark(c)
		}
	}
	for _, t := range extra {
		if c, ok := r.verify(t); ok && len(c.Known) == 0 {
			r.take(c)
		}
	}
	for kind := range kindsOfCover {
		if kind > coversPairs && len(s.stillPassing) > 0 && len(s.stillPassing) >= s.Replayed*9/10 && !grown {
			break // the rest were covered last time, by other traces
		}
		for _, clean := range []bool{true, false} {
			for _, c := range s.candidates {
				if (len(c.Known) == 0) == clean && r.wants(c, kind) {
					r.tryToTake(c)
				}
			}
		}
	}
	return Baseline{Traces: r.chosen, Lines: s.reachedLines()}
}

type recorder struct {
	*Search
	chosen       []Recorded
	covered      map[uint64]bool
	taken        map[string]bool
	struckBefore map[site]bool
	bytes, calls int
}

func (r *recorder) wants(c candidate, kind int) bool {
	hasRoom := r.bytes < maxBytes && r.calls < maxCalls && c.calls < maxCalls/20
	// A baseline that has all its calls must still take in the code that is added.
	atNewSite := len(r.stillPassing) > 0 && slices.ContainsFunc(c.struck, func(at site) bool { return !r.struckBefore[at] })
	hasRoomForPairs := r.bytes < maxBytesForPairs && (r.calls < maxCallsForPairs || atNewSite)
	return (hasRoom || kind == coversPairs && hasRoomForPairs) && !r.Done() &&
		slices.ContainsFunc(c.covers[kind], func(feature uint64) bool { return !r.covered[feature] })
}

func (r *recorder) tryToTake(c candidate) {
	if verified, ok := r.verify(c.Trace); ok && slices.Equal(verified.Known, c.Known) {
		verified.covers[coversPairs] = append(verified.covers[coversPairs], c.covers[coversPairs]...)
		r.take(verified)
	}
}

// verify runs a trace a few times with all its time, and returns false unless the verdict is the same. One whose calls vary,
// as they do in a controller that ranges over a map, gets more runs.
func (r *recorder) verify(t trace.Trace) (c candidate, ok bool) {
	if r.taken[t.String()] {
		return c, false
	}
	const steadyRuns, varyingRuns = 3, 8
	var calls []*history.Call
	for run, runs := 0, steadyRuns; run < runs; run++ {
		if r.Done() {
			return c, false
		}
		o := r.play(t, Mode{})
		if r.Collect(o, true); o.End == nil {
			return c, false
		}
		again := candidateOf(o, true)
		if run > 0 && !slices.Equal(again.Known, c.Known) {
			return c, false
		}
		if run > 0 && !slices.EqualFunc(calls, o.Calls, isSameCall) {
			runs = varyingRuns
		}
		c, calls = again, o.Calls
	}
	return c, true
}

func isSameCall(a, b *history.Call) bool {
	return a.Operation == b.Operation && slices.Equal(a.Instances, b.Instances)
}

func (r *recorder) take(c candidate) {
	const notes = 40 // the blank line and the comments that go with a trace
	text := c.Trace.String()
	if r.taken[text] || r.bytes+len(text) > maxBytesForPairs {
		return
	}
	r.chosen, r.taken[text] = append(r.chosen, c.Recorded), true
	r.bytes, r.calls = r.bytes+len(text)+notes, r.calls+c.calls
	r.mark(c)
}

func (r *recorder) mark(c candidate) {
	for _, features := range c.covers {
		for _, feature := range features {
			r.covered[feature] = true
		}
	}
}
