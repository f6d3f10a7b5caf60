package search

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// What the recorded traces are to cover, the most important first.
const (
	coversLines = iota // each hazard at each line
	coversPairs        // and at each site
	coversStates
	coversPairsInStates
	coversWholeTraces
	kindsOfCover
)

// candidate is a run that showed nothing new, and what it covers.
type candidate struct {
	Recorded
	covers [kindsOfCover][]uint64
	struck []site
	calls  int
	worth  float64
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
		cover(&c.covers[coversLines], [2]any{p.condition, p.tries % eachCondition})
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
	type lineAbout struct {
		line     line
		instance string
	}
	repeats := map[lineAbout]uint{}
	var finder siteFinder
	struck := struckCalls(h)
	for _, call := range h.Calls {
		at := finder.siteOf(call)
		if at.round = min(at.round, 2); !call.ReadOnly {
			cover(&c.covers[coversStates], stateOf(at, h, call.During, call.Position))
		}
		// A line that writes to one instance again and again, as a heartbeat does, may come to matter only after a while. And a
		// fault at the first call about an instance may cost more than at a later one.
		about := lineAbout{at.line(), strings.Join(call.Instances, " ")}
		if repeats[about]++; !call.ReadOnly && about.instance != "" {
			cover(&c.covers[coversLines], [2]any{about.line, bits.Len(repeats[about])})
		}
		if cover(&c.covers[coversPairs], at); !slices.Contains(struck, call) {
			continue
		}
		c.struck = append(c.struck, at)
		for _, in := range call.During.Played().Injections {
			if in.Verb.IsWorld() || call.Met(in.Verb) {
				strike := strikeAt{at, in.Verb, in.N > 1}
				cover(&c.covers[coversLines], [4]any{about.line, strike.verb, strike.outlasts, repeats[about] == 1})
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
		cover(&c.covers[coversLines], taken)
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
