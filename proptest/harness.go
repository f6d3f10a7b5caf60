package proptest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/check"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/report"
	"github.com/asgkit/asgkit/proptest/internal/runner"
	"github.com/asgkit/asgkit/proptest/internal/search"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// harness joins the parts for one spec: the search gives traces to the runner, and its histories to the checkers.
type harness struct {
	t      *testing.T
	spec   *Spec
	player *runner.Player
	search *search.Search
}

func newHarness(t *testing.T, spec Spec) (*harness, error) {
	spec = spec.withDefaults()
	if err := spec.validate(); err != nil {
		return nil, err
	}
	h := &harness{t: t, spec: &spec, player: &runner.Player{T: t, Config: spec.runnerConfig()}}
	h.search = &search.Search{
		Play:  func(t trace.Trace, mode search.Mode) history.Outcome { return h.play(h.player, t, mode) },
		Space: spec.space(), Steps: averageSteps(), Tally: history.NewTally(),
		KeepGoing: spec.KeepGoing, ComparesEnds: spec.Invariants.Recovers,
		ShrinkTime: rapidFlag("shrinktime", 30*time.Second), Deadline: deadline(t),
	}
	if spec.Parallel {
		h.search.Workers = runtime.GOMAXPROCS(0)
	}
	if rapidFlag("v", false) {
		h.search.Observe = func(o history.Outcome) {
			t.Logf("run %d:\n%s", h.search.Generated+h.search.Variations, report.New(o.History, nil))
		}
	}
	return h, nil
}

// play runs a trace and judges it, less what the spec accepts.
func (h *harness) play(player *runner.Player, t trace.Trace, mode search.Mode) history.Outcome {
	rules, run := h.spec.rules(), player.Play(t, runner.Options{Hasty: mode.Hasty, Stacks: mode.Sites})
	// What was tied to a call that this run never made must not happen in the other either.
	playFaultless := func(options runner.Options) {
		run.Faultless = append(run.Faultless, player.Play(run.Played(run.Last()).WithoutFaults(), options).End)
	}
	if check.NeedsFaultless(run, rules) {
		playFaultless(runner.Options{})
	}
	o := check.Judge(run, rules)
	if slices.ContainsFunc(o.Findings, breaks(Recovers)) {
		// The difference may be one that two runs without faults show too, if they start at different times.
		const later = 25*time.Hour + 7*time.Minute + 13*time.Second
		playFaultless(runner.Options{Delay: later})
		o = check.Judge(run, rules)
	}
	o.Findings = slices.DeleteFunc(o.Findings, func(f history.Finding) bool {
		if h.accepts(Invariant(f.Invariant)) {
			o.Tally.Accepted[f.Invariant] = 1
		}
		return h.accepts(Invariant(f.Invariant))
	})
	if slices.ContainsFunc(o.Findings, breaks(Converges)) { // an end that misses its goal differs too
		o.Findings = slices.DeleteFunc(o.Findings, breaks(Recovers))
	}
	return o
}

func breaks(name Invariant) func(history.Finding) bool {
	return func(f history.Finding) bool { return f.Invariant == string(name) }
}

func (h *harness) accepts(name Invariant) bool {
	return name != Misuse && slices.Contains(h.spec.Accept, name)
}

// begin learns what the controller can be asked, and which of its bugs are known.
func (h *harness) begin() error {
	s := h.search
	probe := s.Probe()
	if !slices.ContainsFunc(probe.Findings, breaks(Misuse)) {
		if err := h.learnKnown(probe.OwnRules, true); err != nil {
			return err
		}
	}
	if len(probe.Findings) > 0 && !s.KeepGoing {
		s.Count(probe)
	}
	s.Sort(probe, true)
	return nil
}

// searchFor tries so many traces, and then begins afresh until so many searches' worth of them have shown nothing new.
func (h *harness) searchFor(traces, quietSearches int) Result {
	h.t.Helper()
	s := h.search
	s.Traces, s.Seed = traces, cmp.Or(rapidFlag("seed", uint64(0)), h.spec.Seed, 1+rand.Uint64N(1<<32))
	if err := h.spec.validateSearch(&s.Space); err != nil {
		return misuse(err)
	}
	if err := h.begin(); err != nil {
		return misuse(err)
	}
	// A search with very few traces may be idle by bad luck, so it is given more.
	const fewest = 40
	idle := func() string { return check.Idle(s.Tally, s.Space.Able, h.spec.Groups.Name) }
	more := func() bool { return s.Generated < fewest && idle() != "" }
	wanted := func() int { return max(traces, s.LastNew+quietSearches*traces) }
	for s.Run(more); !s.Done() && s.Generated < wanted(); s.Run(more) {
		h.t.Logf("%d of at least %d traces tried, with %s so far", s.Generated, wanted(), history.Plural(len(s.Bugs), "new finding"))
		s.Forget()
	}

	result := h.result()
	if why := idle(); why != "" && h.accepts(Idle) {
		result.Accepted[Idle] = s.Generated
	} else if why != "" && (!s.Done() || len(s.Bugs) == 0) {
		result.add(&Failure{Invariant: Idle, Message: why, Trace: Trace{s.Last.Trace}, Story: report.New(s.Last.History, nil).String()})
	}
	if s.Stopped && s.Generated < wanted() {
		result.notes = append(result.notes, fmt.Sprintf(
			"the search stopped after %d of %d traces, for the test's deadline or a busy loop", s.Generated, wanted()))
	}
	return result
}

func (h *harness) replay(t trace.Trace) Result {
	s := h.search
	o := s.Try(t)
	if err := h.learnKnown(o.OwnRules, false); err != nil {
		return misuse(err)
	}
	if s.Sort(o, false); len(s.Bugs) == 0 {
		if err := checkFit(o.History); err != nil {
			return misuse(err)
		}
	}
	result := h.result()
	if played := o.Played(o.Last()); len(played.Steps) < len(t.Steps) || injections(played) < injections(t) {
		result.notes = append(result.notes, "some lines of the trace were never reached, so it may no longer test what it did")
	}
	return result
}

func injections(t trace.Trace) (n int) {
	for _, s := range t.Steps {
		n += len(s.Injections)
	}
	return n
}

func checkFit(h *history.History) error {
	if i := slices.IndexFunc(h.Steps, func(s *history.Step) bool { return s.Unfit }); i >= 0 {
		return fmt.Errorf("the controller has no method for %q", h.Steps[i].Step)
	}
	return nil
}

// fuzz spends a byte or two of the input on each choice, so that a small mutation is a small change.
func (h *harness) fuzz(input []byte) Result {
	const bytesPerStep, maxSteps = 8, 200
	s := h.search
	s.ShrinkTime = min(s.ShrinkTime, 4*time.Second) // the fuzzer gives an input ten seconds
	if err := h.begin(); err != nil {
		return misuse(err)
	}
	dice := func(n int) (value int) {
		for span := 1; span < n && len(input) > 0; span <<= 8 {
			value, input = value<<8|int(input[0]), input[1:]
		}
		return value % n
	}
	if length := min(len(input)/bytesPerStep, maxSteps); !s.Done() {
		s.Sort(s.Try(s.Space.InjectBlindly(dice, s.Space.Generate(dice, length))), true)
	}
	return h.result()
}
