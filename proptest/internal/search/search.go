// Package search decides which trace to run next, and sorts what the runs find into distinct bugs.
package search

import (
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Search tries traces against one controller. Set the exported fields of the first group, and call its methods in order.
type Search struct {
	// Play runs and judges a trace.
	Play func(trace.Trace, Mode) history.Outcome
	// Observe, if set, is shown each run that is counted.
	Observe func(history.Outcome)
	// Space is what to generate. Probe fills in its abilities.
	Space trace.Space
	// Traces is how many to generate, and Steps their average length.
	Traces, Steps int
	Seed          uint64
	// Workers is how many runs may go at once. It has no effect on what is found.
	Workers int
	// KeepGoing goes on after a bug. ComparesEnds favours traces that end soon after their fault.
	KeepGoing, ComparesEnds bool
	ShrinkTime              time.Duration
	Deadline                time.Time

	// Tally counts every run but those for shrinking. Generated counts the traces, and Variations the runs made of them.
	Tally                 history.Tally
	Generated, Variations int
	// Bugs are in the order in which they were found.
	Bugs  []*Bug
	Known []*Known
	// LastNew is the number of the trace that led to the latest bug.
	LastNew int
	// Last is the latest run that was counted.
	Last history.Outcome
	// Stopped is set if the search ended early for lack of time, or for a run that may still be burning CPU.
	Stopped bool

	dice      trace.Dice
	queue     []plan
	planned   int
	sites     siteTable
	states    [2]stateTable // reached with no fault, and with one
	waits     waitBudget
	shortages shortageTable
	// acceptedIn holds the number of the last trace that broke each accepted invariant.
	acceptedIn map[string]int
}

// Mode varies one run.
type Mode struct {
	// Hasty is set if a deadlock is expected, and Sites if the search will learn call sites from the run.
	Hasty, Sites bool
}

// plan is a trace to run, and why.
type plan struct {
	trace trace.Trace
	// generated is set if it is one of the search's Traces, and not a variation.
	generated bool
	// faults counts the faults that were aimed into it, or is [blind].
	faults int
	// step is the index of the first step that is new. aim, if set, is the pair that it is meant to try there.
	step int
	aim  *pair
	// detours counts the steps that were dropped from it to get round a bug that ends the run.
	detours int
}

const blind = 1 << 10

// Probe starts the controller, to learn what it can be asked. The run is counted only if it fails.
func (s *Search) Probe() history.Outcome {
	o := s.Play(trace.Trace{Layout: trace.Layout{Size: capacity.Size{Desired: 1, Max: 2}, Queue: s.Space.Options.Queue}}, Mode{})
	s.Space.Able, s.Last = o.Able, o
	return o
}

// lookahead is how many runs are planned before the first of them is taken in. It is fixed, so that a search is the same
// however many workers it has.
const lookahead = 16

// Run generates traces until it has tried enough, and for as long after that as more says.
func (s *Search) Run(more func() bool) {
	if s.dice == nil {
		s.dice, s.shortages = rand.New(rand.NewPCG(s.Seed, 0)).IntN, shortageTable{}
	}
	pool := s.startWorkers()
	defer pool.stop()
	var pending []*job
	for !s.Done() {
		for len(pending) < min(lookahead, 1+s.Generated) {
			next, ok := s.next(more)
			if !ok {
				break
			}
			pending = append(pending, pool.submit(next, Mode{s.expectsDeadlock(), next.faults <= 1 && len(s.Space.AtCalls()) > 0}))
		}
		if len(pending) == 0 {
			return
		}
		s.takeIn(pending[0].plan, pending[0].outcome())
		pending = pending[1:]
		s.Stopped = s.Stopped || time.Now().After(s.Deadline)
	}
}

// Forget drops the sites, states and waits that the runs have taught, so that the next Run finds its own ways to them.
// While some pairs have yet to be tried it keeps the sites, since the same ones would be left out each time.
func (s *Search) Forget() {
	s.planned, s.sites.extra, s.states, s.waits = 0, 0, [2]stateTable{}, waitBudget{}
	if len(s.sites.ready()) == 0 {
		s.sites = siteTable{}
	}
}

// Done reports whether there is no point in running more.
func (s *Search) Done() bool {
	const maxBugs = 100
	return s.Stopped || len(s.Bugs) > 0 && !s.KeepGoing || len(s.Bugs) >= maxBugs ||
		slices.ContainsFunc(s.Bugs, func(b *Bug) bool { return b.Finding.Invariant == history.Misuse })
}

// next returns a variation if one is waiting, and otherwise a new trace.
func (s *Search) next(more func() bool) (p plan, ok bool) {
	if len(s.queue) > 0 {
		p, s.queue = s.queue[0], s.queue[1:]
		return p, true
	}
	if p, ok = s.sites.untried(s); ok || s.planned >= s.Traces && !more() {
		return p, ok
	}
	s.planned++
	p = plan{trace: s.Space.Generate(s.dice, 1+s.dice(2*s.Steps-1)), generated: true}
	switch s.planned % 8 {
	case 2, 6:
		if len(s.Space.AtCalls()) > 0 {
			p.trace, p.faults = s.Space.InjectBlindly(s.dice, p.trace), blind
		}
	case 4:
		p.trace = s.Space.WithWait(s.dice, p.trace, s.waits.next())
	}
	return p, true
}

// takeIn counts a run, learns from it, and looks for new bugs in it.
func (s *Search) takeIn(p plan, o history.Outcome) {
	if p.generated {
		s.Generated++
	} else {
		s.Variations++
	}
	s.count(o)
	if o.Started {
		s.Space.Able = o.Able
	}
	s.waits.learn(o.History)
	s.sites.learn(s, p, o.History)
	if p.faults < len(s.states) {
		s.states[p.faults].learn(s.dice, o.History, p.step)
	}
	// Each trace pays for runs from rare states, and for one run of each hazard, however many others are on.
	if p.generated {
		for faults := range s.states {
			s.queue = append(s.queue, s.states[faults].extendRare(s, faults)...)
		}
		s.queue = slices.Concat(s.queue, s.sites.retry(s), s.sites.overtakeLateWrite(s))
		if p.faults == 0 && s.Generated%4 == 1 { // an hour of a controller's polling is costly
			s.queue = append(s.queue, s.shortages.outlastWrite(s, o.History)...)
		}
	}
	s.Sort(o, true)
	s.stepRound(p, o)
}

func (s *Search) count(o history.Outcome) {
	if s.acceptedIn == nil {
		s.acceptedIn = map[string]int{}
	}
	// The variations that follow a trace count as that trace.
	maps.DeleteFunc(o.Tally.Accepted, func(name string, _ int) bool { return s.acceptedIn[name] == s.Generated })
	for name := range o.Tally.Accepted {
		s.acceptedIn[name] = s.Generated
	}
	s.Tally.Add(o.Tally)
	if s.Last = o; s.Observe != nil {
		s.Observe(o)
	}
}

// Try runs one trace that was not generated here, and counts it.
func (s *Search) Try(t trace.Trace) history.Outcome {
	o := s.Play(t, Mode{})
	s.Count(o)
	return o
}

// Count counts a run as a trace.
func (s *Search) Count(o history.Outcome) {
	s.Generated++
	s.count(o)
}

// stepRound tries a trace again without the step at which a bug ended it, so that the steps after it get their turn.
func (s *Search) stepRound(p plan, o history.Outcome) {
	const maxDetours = 4
	i := slices.IndexFunc(o.Findings, func(f history.Finding) bool { return f.Fatal })
	if i < 0 || p.aim != nil || p.detours == maxDetours {
		return
	}
	if reached := len(o.Played(o.Findings[i].At).Steps); reached > 0 && reached < len(p.trace.Steps) {
		s.queue = append(s.queue, plan{trace: p.trace.Without(reached-1, 1), faults: p.faults, detours: p.detours + 1})
	}
}
