package search

import (
	"cmp"
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Limits on the recorded traces, which keep their file small and a check quick. Pairs may go further than the rest.
const (
	maxBytes, maxBytesForPairs = 140_000, 190_000
	maxCalls, maxCallsForPairs = 15_000, 25_000
)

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
			c.Trace = t // a fix may have done away with the call that its fault struck
			r.take(c)
		}
	}
	for kind := range kindsOfCover {
		if kind > coversPairs && len(s.stillPassing) > 0 && len(s.stillPassing) >= s.Replayed*9/10 && !grown {
			break // the rest were covered last time, by other traces
		}
		r.takeBest(kind, true)
		r.takeBest(kind, false)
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

// takeBest takes candidates in order of what each adds for its cost, since there is seldom room for all that add something.
// What one adds can only fall, so it is counted again only when it comes first. With clean it takes those that meet no known
// bug, and otherwise the rest.
func (r *recorder) takeBest(kind int, clean bool) {
	candidates := slices.DeleteFunc(slices.Clone(r.candidates), func(c candidate) bool { return (len(c.Known) == 0) != clean })
	const callsToStart = 20 // what a run costs before its first call
	rate := func(c *candidate) {
		added := 0
		for _, feature := range c.covers[kind] {
			if !r.covered[feature] {
				added++
			}
		}
		c.worth = float64(added) / float64(callsToStart+c.calls)
	}
	byWorth := func(a, b candidate) int { return cmp.Compare(b.worth, a.worth) }
	for i := range candidates {
		rate(&candidates[i])
	}
	slices.SortStableFunc(candidates, byWorth)
	for len(candidates) > 0 && candidates[0].worth > 0 && !r.Done() {
		c := candidates[0]
		candidates = candidates[1:]
		if !r.hasRoom(c, kind) {
			continue
		}
		rate(&c)
		if i, _ := slices.BinarySearchFunc(candidates, c, byWorth); i == 0 && c.worth > 0 {
			r.tryToTake(c)
		} else if c.worth > 0 {
			candidates = slices.Insert(candidates, i, c)
		}
	}
}

func (r *recorder) hasRoom(c candidate, kind int) bool {
	hasRoom := r.bytes < maxBytes && r.calls < maxCalls && c.calls < maxCalls/20
	// A baseline that has all its calls must still take in the code that is added.
	atNewSite := len(r.stillPassing) > 0 && slices.ContainsFunc(c.struck, func(at site) bool { return !r.struckBefore[at] })
	hasRoomForPairs := r.bytes < maxBytesForPairs && (r.calls < maxCallsForPairs || atNewSite)
	return hasRoom || kind <= coversPairs && hasRoomForPairs
}

func (r *recorder) tryToTake(c candidate) {
	if verified, ok := r.verify(c.Trace); ok && slices.Equal(verified.Known, c.Known) {
		verified.covers[coversLines] = append(verified.covers[coversLines], c.covers[coversLines]...)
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
		if r.Collect(o, true); o.End == nil || slices.ContainsFunc(o.Findings, r.wouldSeemNew) {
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

// wouldSeemNew reports whether a check would not know a finding. This search may have taken it for a bug only because it
// shrank to that one.
func (r *recorder) wouldSeemNew(f history.Finding) bool {
	for key := range r.saved {
		if slices.Contains(f.Keys(), key) || f.Guessed && key.Invariant == f.Invariant {
			return false
		}
	}
	return true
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
