// Package search decides which trace to run next, and groups what the runs find by cause.
package search

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Search tries traces against one controller. Set the exported fields of the first group, and call Probe before the rest.
type Search struct {
	// Play runs and judges a trace.
	Play func(trace.Trace, Mode) history.Outcome
	// Observe, if set, is shown each run that is counted, and Found each new bug.
	Observe func(history.Outcome)
	Found   func(*Bug)
	// Space is what to generate. Probe fills in its abilities.
	Space trace.Space
	// Steps is the length of a long trace. Most are shorter.
	Steps int
	// Workers is how many runs may go at once. It has no effect on what is found.
	Workers int
	// KeepGoing goes on after a bug. ComparesEnds favours traces that end soon after their fault.
	KeepGoing, ComparesEnds bool
	// Recording keeps what [Search.Record] chooses from.
	Recording  bool
	ShrinkTime time.Duration

	// Tally counts every run but those for shrinking. Generated counts the traces, Variations the runs made of them, and
	// Replayed the recorded traces.
	Tally                           history.Tally
	Generated, Variations, Replayed int
	// Bugs are the new ones, in the order in which they were found.
	Bugs  []*Bug
	Known []*Known
	// Last is the latest run that was counted.
	Last history.Outcome
	// Stopped is set if the search cannot go on: a run has met the test's deadline, or may still be burning CPU.
	Stopped bool

	exploration
	causes          map[history.Key]*Bug
	saved           map[history.Key]bool
	guessedBefore   map[history.Key]bool
	expectsDeadlock bool
	candidates      []candidate
	stillPassing    []candidate
	reached         map[line]bool
}

// exploration is what one pass over the space has learnt, and has yet to do.
type exploration struct {
	seed    uint64
	dice    trace.Dice
	strikes []*trace.Strike
	queue   []plan
	// planned counts the traces that have been generated, of so many wanted, and runs counts all that have been planned.
	planned, wanted, runs int
	calls                 int // that its runs have made
	sites                 siteTable
	states                [2]stateTable // reached with no fault, and with one
	waits                 waitBudget
	paces                 paceTable
	conditions            conditionTable
}

// Mode varies one run.
type Mode struct {
	ExpectsDeadlock bool
	// Pace, if set, cuts short the time that the controller gets to finish in.
	Pace *history.Pace
	// Striker, if set, makes the source of further faults.
	Striker func() history.Striker
}

// plan is a trace to run, and why.
type plan struct {
	trace trace.Trace
	// generated is set if it is a new trace, and not a variation. recorded is set if it has passed before.
	generated bool
	recorded  *Recorded
	// faults counts the faults that were aimed into it, or is [blind].
	faults int
	// step is the index of the first step that is new. aim, if set, is the pair that it is meant to try there.
	step int
	aim  *pair
	// followUps, if set, strikes again after that.
	followUps func() history.Striker
	// condition, if set, is the lasting hazard that it tries, which has had so many tries before.
	condition condition
	tries     int
	// isRetry is set if its pair has been tried before.
	isRetry bool
	// detours counts the steps that were dropped from it to get round a bug that ends the run.
	detours int
}

const blind = 1 << 10

// Probe starts the controller, to learn what it can be asked. The run is not counted.
func (s *Search) Probe() history.Outcome {
	o := s.play(trace.Trace{Layout: s.Space.Plainest(capacity.Size{Desired: 1, Max: 2})}, Mode{})
	s.Space.Able, s.Last = o.Able, o
	return o
}

// play is for a run that the search waits for.
func (s *Search) play(t trace.Trace, mode Mode) history.Outcome {
	o := s.Play(t, mode)
	s.noteRun(o)
	return o
}

func (s *Search) noteRun(o history.Outcome) {
	if s.paces.learn(o.History); s.Recording {
		s.noteReached(o.History)
	}
	s.Stopped = s.Stopped || o.OutOfTime || o.Spinning
}

// Explore generates so many traces afresh, and runs each with its variations. It goes on for as long as more says.
func (s *Search) Explore(seed uint64, traces int, more func() bool) {
	s.begin(seed)
	for s.wanted = traces; s.runPlans() && more(); {
		s.wanted++
	}
}

func (s *Search) begin(seed uint64) {
	s.exploration = exploration{
		seed: seed, dice: rand.New(rand.NewPCG(seed, 0)).IntN, strikes: s.Space.Strikes(), conditions: conditionTable{},
	}
}

// lookahead is how many runs are planned before the first of them is taken in. It is fixed, so that a search is the same
// however many workers it has.
const lookahead = 16

// runPlans runs what is planned until nothing is, and reports whether there is any point in planning more.
func (s *Search) runPlans() bool {
	pool := s.startWorkers()
	defer pool.stop()
	var pending []*job
	for !s.Done() {
		for len(pending) < min(lookahead, 1+s.runs/8) {
			next, ok := s.next()
			if !ok {
				break
			}
			mode := Mode{ExpectsDeadlock: s.expectsDeadlock, Striker: next.followUps}
			if s.runs++; next.followUps != nil || next.recorded == nil && s.runs%fullRuns != 0 {
				mode.Pace = s.paces.usual()
			}
			pending = append(pending, pool.submit(next, mode))
		}
		if len(pending) == 0 {
			return true
		}
		s.takeIn(pending[0])
		pending = pending[1:]
	}
	return false
}

// Done reports whether there is no point in running more.
func (s *Search) Done() bool {
	return s.Stopped || s.isFull()
}

func (s *Search) isFull() bool {
	const maxBugs = 100
	return len(s.Bugs) > 0 && !s.KeepGoing || len(s.Bugs) >= maxBugs ||
		slices.ContainsFunc(s.Bugs, func(b *Bug) bool { return isMisuse(b.Finding) })
}

// next returns a variation if one is waiting, and otherwise a new trace.
func (s *Search) next() (p plan, ok bool) {
	if len(s.queue) > 0 {
		p, s.queue = s.queue[0], s.queue[1:]
		return p, true
	}
	if p, ok = s.sites.untried(s); ok || s.planned >= s.wanted {
		return p, ok
	}
	const untriedPerTrace = 20
	s.planned, s.sites.allowance = s.planned+1, s.sites.allowance+untriedPerTrace
	if s.Space.Slots > 0 { // two controllers are to meet the same jobs, whatever their variations have drawn
		s.dice = rand.New(rand.NewPCG(s.seed, uint64(s.planned))).IntN
	}
	p = plan{trace: s.Space.Generate(s.dice, s.length()), generated: true}
	switch s.planned % 8 {
	case 2, 6:
		if len(s.strikes) > 0 {
			p.trace, p.faults = s.Space.InjectBlindly(s.dice, p.trace, s.strikes), blind
		}
	case 4:
		// What the wait does shows only in the steps after it.
		p.trace = s.Space.Extend(s.dice, s.Space.WithWait(s.dice, p.trace, s.waits.next()), s.Steps/4)
	}
	return p, true
}

// length draws a number of steps. Nearly every bug takes only a few, and each variation runs them again.
func (s *Search) length() int {
	switch {
	case s.planned == 1: // it shows most of the call sites at once
		return s.Steps
	case s.dice.OneIn(8), s.isCheap() && !s.dice.OneIn(3):
		return 1 + s.dice(2*s.Steps)
	case s.dice.OneIn(3):
		return 1 + s.dice(1+2*s.Steps/3)
	}
	return 1 + s.dice(1+s.Steps/3)
}

// isCheap reports whether the runs so far have made so few calls that there is nothing to gain by saving any.
// The traces of a workload must not depend on the controller.
func (s *Search) isCheap() bool {
	const callsPerTrace = 80
	return s.Space.Slots == 0 && s.calls < callsPerTrace*s.planned
}

// takeIn counts a run, learns from it, and looks for new bugs in it.
func (s *Search) takeIn(j *job) {
	p, o := j.plan, j.outcome()
	if s.noteRun(o); o.OutOfTime {
		return
	}
	switch {
	case p.recorded != nil:
		s.Replayed++
	case p.generated:
		s.Generated++
	default:
		s.Variations++
	}
	if p.generated || p.recorded != nil {
		s.Tally.Service.Add(o.Tally.Service)
	}
	if s.count(o); o.Started {
		s.Space.Able = o.Able
	}
	s.sites.learn(s, p, o.History)
	if p.recorded != nil {
		s.judgeRecorded(*p.recorded, o)
		return
	}
	s.calls += len(o.Calls)
	s.waits.learn(o.History, j.took)
	if p.faults < len(s.states) {
		s.states[p.faults].learn(s.dice, o.History, p.step)
	}
	// Each trace pays for runs from rare states, and for one more fault of each hazard, however many others are on.
	if p.generated {
		for faults := range s.states {
			s.queue = append(s.queue, s.states[faults].extendRare(s, faults)...)
		}
		s.queue = slices.Concat(s.queue, s.sites.retry(s), s.sites.overtakeLateWrite(s))
		if p.faults == 0 {
			s.queue = append(s.queue, s.conditions.lasting(s, o.History)...)
		}
		if p.faults == 0 && s.dice.OneIn(4) { // an hour of a controller's polling is costly
			s.queue = append(s.queue, s.conditions.outlastWrite(s, o.History)...)
		}
	}
	s.Collect(o, true)
	s.consider(p, o)
	s.stepRound(p, o)
}

func (s *Search) count(o history.Outcome) {
	s.Tally.Add(o.Tally)
	if s.Last = o; s.Observe != nil {
		s.Observe(o)
	}
}

// Try runs one trace that was not generated here, and counts it.
func (s *Search) Try(t trace.Trace) history.Outcome {
	o := s.play(t, Mode{})
	s.Count(o)
	return o
}

// Count counts a run as a trace.
func (s *Search) Count(o history.Outcome) {
	s.Generated++
	s.Tally.Service.Add(o.Tally.Service)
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
