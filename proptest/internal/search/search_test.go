package search_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/search"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// stub stands for the runner and the checkers. Each grow makes one write, and judge names the line that a step breaks.
type stub struct {
	judge func(s trace.Step, mode search.Mode) (line int)
	runs  int
	// writes is what else a grow calls, and reads how many calls each run makes besides.
	writes []string
	reads  int
}

func (p *stub) play(t trace.Trace, mode search.Mode) history.Outcome {
	p.runs++
	h := &history.History{Trace: t, Driven: []string{"workers"}, Started: true, Able: trace.Abilities{Grow: true}}
	o := history.Outcome{History: h, Tally: history.NewTally()}
	for i, s := range append(slices.Clip(t.Steps), trace.Step{Verb: trace.Wait}) {
		step := &history.Step{Step: s, Number: (i + 1) % (len(t.Steps) + 1), Hits: make([]int, len(s.Injections))}
		h.Add(time.Time{}, history.Begin{Step: step})
		if s.Verb == trace.Grow {
			for _, operation := range append([]string{"SetDesiredCapacity"}, p.writes...) {
				call := &history.Call{Call: trace.Call{Operation: operation}, Owner: step, Nth: 1, Status: http.StatusOK}
				for j, in := range s.Injections {
					if in.At == operation {
						step.Hits[j], call.Faults = 1, append(call.Faults, in.Verb)
					}
				}
				h.Add(time.Time{}, history.Send{Call: call})
				h.Add(time.Time{}, history.Reply{Call: call})
			}
		}
		h.Add(time.Time{}, history.Finish{Step: step})
		if line := p.judge(step.Played(), mode); line > 0 {
			key := history.Key{Invariant: "Rule", Place: history.Place{File: "x.go", Line: line}}
			o.Findings = append(o.Findings, history.Finding{Key: key, At: step.To})
		}
	}
	for range p.reads {
		h.Add(time.Time{}, history.Send{Call: &history.Call{Call: trace.Call{Operation: "DescribeTags", ReadOnly: true}, Owner: h.Steps[0]}})
	}
	h.End = &history.End{Early: mode.Pace != nil, Pace: history.Pace{Rounds: 1}}
	return o
}

func newSearch(p *stub) *search.Search {
	s := &search.Search{
		Play: p.play, Space: trace.Space{Hazards: []trace.Hazard{"Throttling", "LostReplies"}, Largest: 3}, Steps: 10,
		KeepGoing: true, Recording: true, ShrinkTime: time.Minute, Tally: history.NewTally(),
	}
	s.Probe()
	return s
}

func never() bool { return false }

// twoBugs breaks line 1 by growing by three, and line 2 by any fault.
func twoBugs(s trace.Step, _ search.Mode) int {
	switch {
	case len(s.Injections) > 0:
		return 2
	case s.Verb == trace.Grow && s.N == 3:
		return 1
	}
	return 0
}

func TestEachKeyIsShrunkOnceAndSaysWhichHazardsReachIt(t *testing.T) {
	p := &stub{judge: twoBugs}
	s := newSearch(p)
	s.Explore(1, 30, never)
	require.Len(t, s.Bugs, 2)
	for _, bug := range s.Bugs {
		require.Equal(t, 1, bug.Trace.Len())
		require.Greater(t, bug.Hits, 3)
		if bug.Finding.Place.Line == 2 {
			require.ElementsMatch(t, [][]trace.Hazard{{"Throttling"}, {"LostReplies"}}, bug.Hazards)
		}
	}
	require.Less(t, p.runs-s.Generated-s.Variations, 100, "runs spent on shrinking")
	pairs, untried := s.Coverage()
	require.Positive(t, pairs)
	require.Empty(t, untried)
}

func TestWhatOnlyARunThatWasCutShortShowsIsNoBug(t *testing.T) {
	cutShort := 0
	s := newSearch(&stub{judge: func(s trace.Step, mode search.Mode) int {
		if s.Verb == trace.Wait && s.D == 0 && mode.Pace != nil { // the last step
			cutShort++
			return 1
		}
		return 0
	}})
	s.Explore(1, 30, never)
	require.Greater(t, cutShort, (s.Generated+s.Variations)/2)
	require.Empty(t, s.Bugs)
}

func TestTheGateBlamesAKnownKeyInATraceThatPassed(t *testing.T) {
	first := newSearch(&stub{judge: twoBugs})
	first.Explore(1, 30, never)
	recorded := first.Record(nil, false)
	gate := func(judge func(trace.Step, search.Mode) int) []*search.Bug {
		s := newSearch(&stub{judge: judge})
		s.Recording = false
		s.Learn([]*search.Known{{Trace: first.Bugs[0].Trace}, {Trace: first.Bugs[1].Trace}})
		s.Gate(recorded)
		require.True(t, s.Replayed == len(recorded.Traces) || len(s.Bugs) > 0)
		return s.Bugs
	}
	require.Empty(t, gate(twoBugs))

	bugs := gate(func(s trace.Step, mode search.Mode) int {
		if s.N == 2 {
			s.N = 3
		}
		return twoBugs(s, mode)
	})
	require.Len(t, bugs, 1)
	require.True(t, bugs[0].Regressed)
}

func TestATraceIsNotRecordedIfACheckWouldNotKnowItsBug(t *testing.T) {
	// The first bug breaks line 2 as well until it has been shrunk. With any other seed, a fault breaks only that line.
	p := &stub{judge: func(s trace.Step, _ search.Mode) int { return min(len(s.Injections), 1) }}
	s, firstSeed := newSearch(p), -1
	s.Play = func(t trace.Trace, mode search.Mode) history.Outcome {
		o := p.play(t, mode)
		second := history.Key{Invariant: "Rule", Place: history.Place{File: "x.go", Line: 2}}
		for i := range o.Findings {
			if firstSeed < 0 {
				firstSeed = t.Layout.Seed
			}
			if t.Layout.Seed != firstSeed {
				o.Findings[i].Key = second
			} else if t.Len() > 1 {
				o.Findings[i].Also = []history.Key{second}
			}
		}
		return o
	}
	s.Explore(1, 30, never)
	recorded := s.Record(nil, false)

	check := newSearch(p)
	check.Play, check.Recording = s.Play, false
	var known []*search.Known
	for _, bug := range s.Bugs {
		known = append(known, &search.Known{Trace: bug.Trace})
	}
	check.Learn(known)
	check.Gate(recorded)
	require.Empty(t, check.Bugs)
}

func TestACostlyKnownTraceThatPassesIsNotTriedForLong(t *testing.T) {
	for reads, runs := range map[int]int{0: 64, 20_000: 3} {
		p := &stub{judge: func(trace.Step, search.Mode) int { return 0 }, reads: reads}
		s := newSearch(p)
		p.runs = 0
		s.Learn([]*search.Known{{}})
		require.Equal(t, runs, p.runs)
	}
}

func TestTheRecordedTracesStayUnder200KB(t *testing.T) {
	s := newSearch(&stub{judge: func(trace.Step, search.Mode) int { return 0 }})
	s.Steps = 100
	s.Explore(1, 1000, never)
	bytes := 0
	for _, r := range s.Record(nil, false).Traces {
		bytes += len(r.Trace.String()) + len("# aim: 00000000\n\n")
	}
	require.Greater(t, bytes, 100_000)
	require.Less(t, bytes, 200_000)
}

func TestAFullBaselineTakesInANewCall(t *testing.T) {
	p := &stub{judge: func(trace.Step, search.Mode) int { return 0 }, reads: 5000}
	record := func(old search.Baseline) search.Baseline {
		s := newSearch(p)
		s.Gate(old)
		s.Explore(1, 5, never)
		return s.Record(nil, false)
	}
	full := record(search.Baseline{})
	require.Len(t, full.Traces, 5)
	p.writes = []string{"CreateOrUpdateTags"}
	require.Greater(t, len(record(full).Traces), len(full.Traces))
}
