package proptest

import (
	"cmp"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/baseline"
	"github.com/asgkit/asgkit/proptest/internal/check"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/runner"
	"github.com/asgkit/asgkit/proptest/internal/search"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// harness joins the parts for one spec: the search gives traces to the runner, and its histories to the checkers.
type harness struct {
	t      *testing.T
	spec   *Spec
	rules  check.Rules
	player *runner.Player
	search *search.Search
	log    *progressLog

	// seed is zero unless traces are generated. passing is empty unless the baseline has such a file.
	seed    uint64
	passing baseline.Passing
	notes   []string
}

func withHarness(t *testing.T, spec Spec, use func(*harness) Result) Result {
	t.Helper()
	spec = spec.withDefaults()
	if err := spec.validate(); err != nil {
		return misuse(err)
	}
	h := &harness{t: t, spec: &spec, rules: spec.rules(), log: newProgressLog(t)}
	h.player = &runner.Player{T: t, Config: spec.runnerConfig(), Deadline: deadline(t)}
	h.search = &search.Search{
		Play: func(t trace.Trace, mode search.Mode) history.Outcome {
			return h.play(t, runner.Options{ExpectsDeadlock: mode.ExpectsDeadlock, Pace: mode.Pace, Striker: mode.Striker})
		},
		Observe: func(o history.Outcome) { h.log.ran(h.search, o) }, Found: h.log.found,
		Space: spec.space(), Steps: longTrace(), Tally: history.NewTally(),
		KeepGoing: spec.KeepGoing, ComparesEnds: spec.Invariants.Recovers, ShrinkTime: rapidFlag("shrinktime", 30*time.Second),
	}
	if spec.Parallel {
		h.search.Workers = runtime.GOMAXPROCS(0)
	}
	defer h.player.Fence()()
	// A search keeps little and makes much garbage, so the collector would run all the time. This is never touched.
	defer runtime.KeepAlive(make([]byte, 64<<20))
	return use(h)
}

// play runs a trace and judges it. A run that the deadline cuts short shows nothing.
func (h *harness) play(t trace.Trace, options runner.Options) history.Outcome {
	defer h.log.tick()
	run := h.player.Play(t, options)
	// What was tied to a call that this run never made must not happen in the other either.
	playFaultless := func() {
		options.Striker = nil
		faultless := h.player.Play(run.Played(run.Last()).WithoutFaults(), options)
		run.Faultless, run.OutOfTime = append(run.Faultless, faultless.End), faultless.OutOfTime
		run.End.Early = run.End.Early || faultless.End != nil && faultless.End.Early
	}
	if !run.OutOfTime && check.NeedsFaultless(run, h.rules) {
		playFaultless()
	}
	o := check.Judge(run, h.rules)
	if !run.OutOfTime && slices.ContainsFunc(o.Findings, breaks(Recovers)) {
		// The difference may be one that two runs without faults show too, if they start at different times.
		options.Delay = 25*time.Hour + 7*time.Minute + 13*time.Second
		playFaultless()
		o = check.Judge(run, h.rules)
	}
	if run.OutOfTime {
		o.Findings = nil
	}
	return o
}

func breaks(name Invariant) func(history.Finding) bool {
	return func(f history.Finding) bool { return f.Breaks(string(name)) }
}

// check replays the baseline's passing traces if it has any, and otherwise searches.
func (h *harness) check() Result {
	h.t.Helper()
	probe, err := h.prepare(0)
	if err != nil {
		return misuse(err)
	}
	return h.checkFrom(probe)
}

func (h *harness) checkFrom(probe history.Outcome) Result {
	s := h.search
	if len(probe.Findings) > 0 && !s.KeepGoing {
		s.Count(probe)
	}
	if len(h.passing.Traces) > 0 && !slices.ContainsFunc(probe.Findings, breaks(Misuse)) {
		s.Gate(h.passing.Baseline)
	}
	if h.seed != 0 || slices.ContainsFunc(probe.Findings, breaks(Misuse)) {
		s.Collect(probe, true)
	}
	if h.seed != 0 {
		h.collectKnownRuns()
		h.explore(h.seed)
	}
	return h.verdict()
}

// prepare reads the baseline, chooses the seed and says it, and learns what the controller can be asked. If a seed is
// given, traces are to be generated whatever the baseline holds.
func (h *harness) prepare(seed uint64) (probe history.Outcome, err error) {
	h.t.Helper()
	if err := h.spec.validateSearch(&h.search.Space); err != nil {
		return probe, err
	}
	if err := h.readPassing(); err != nil {
		return probe, err
	}
	given := cmp.Or(rapidFlag("seed", uint64(0)), h.spec.Seed, seed)
	if seed != 0 || len(h.passing.Traces) == 0 || switchedOn(exploreSwitch) {
		h.seed = cmp.Or(given, 1+rand.Uint64N(1<<32))
		h.log.seed(h.seed, given == 0)
	}
	if probe = h.search.Probe(); slices.ContainsFunc(probe.Findings, breaks(Misuse)) {
		return probe, nil
	}
	if h.seed == 0 && h.outgrewBaseline() {
		h.seed = cmp.Or(given, 1) // a check against a baseline is the same each time
	}
	return probe, h.learnKnown(probe.OwnRules)
}

// explore is one search. With very few traces it may be idle by bad luck, and so is given more.
func (h *harness) explore(seed uint64) {
	const fewest = 40
	h.search.Explore(seed, tracesToTry(), func() bool { return h.search.Generated < fewest && h.whyIdle() != "" })
}

func (h *harness) whyIdle() string {
	return check.Idle(h.search.Tally, h.search.Space.Able, h.spec.Groups.Name)
}

func (h *harness) replay(t trace.Trace) Result {
	s := h.search
	o := s.Try(t)
	if err := h.learnKnown(o.OwnRules); err != nil {
		return misuse(err)
	}
	if s.Collect(o, false); len(o.Findings) == 0 && !s.Stopped {
		if err := cmp.Or(checkFit(o.History), checkAims(o.History)); err != nil {
			return misuse(err)
		}
	}
	if missed := o.Missed(); len(missed) > 0 {
		h.notes = append(h.notes, "the trace may no longer test what it did, since these lines had no effect: "+history.InWords(missed))
	}
	result := h.result()
	h.addIfUnproven(&result)
	return result
}
