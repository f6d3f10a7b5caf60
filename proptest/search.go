package proptest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// search tries traces against one spec, and keeps count.
type search struct {
	*player
	total  tally
	traces int
	seed   uint64 // zero if nothing is generated from one
	origin string // how the failure was come by

	shrinkTime time.Duration
}

func newSearch(t *testing.T, spec Spec) (*search, error) {
	spec = spec.withDefaults()
	if err := spec.validate(); err != nil {
		return nil, err
	}
	return &search{player: newPlayer(t, &spec), total: newTally(), shrinkTime: rapidFlag("shrinktime", 30*time.Second)}, nil
}

func (s *search) run() Result {
	s.seed = cmp.Or(rapidFlag("seed", uint64(0)), s.spec.Seed, 1+rand.Uint64N(1<<32))
	seeds := rand.New(rand.NewPCG(s.seed, 0))

	o := s.probe()
	// A search with very few traces may be idle by bad luck, so it is given a few more.
	const fewest = 20
	for able := o.able; o.violation == nil && !o.costly && !s.outOfTime(); {
		if s.traces >= tracesToTry() && (s.traces >= fewest || s.idle() == "") {
			break
		}
		o = s.try(generateFromSeed(s.spec, able, int(seeds.Int32())))
		if o.started {
			able = o.able
		}
	}
	if o.violation != nil {
		return s.result(s.explain(o))
	}
	if why := s.idle(); why != "" && s.spec.accepts(Idle) {
		s.total.accepted[Idle] = s.traces
	} else if why != "" {
		o.violation = &violation{invariant: Idle, message: why}
	}
	result := s.result(o)
	if s.traces < tracesToTry() {
		result.caveats = append(result.caveats, fmt.Sprintf(
			"the search stopped after %d of %d traces, for the test's deadline or a busy loop", s.traces, tracesToTry()))
	}
	return result
}

// probe starts the controller, to learn what steps it can take. It is not counted as a trace unless it fails.
func (s *search) probe() *outcome {
	o := s.playFairly(Trace{group: layout{size: capacity.Size{Desired: 1, Max: 2}}})
	if o.violation != nil {
		s.count(o)
	}
	return o
}

func (s *search) try(trace Trace) *outcome {
	o := s.playFairly(trace)
	s.count(o)
	if rapidFlag("v", false) {
		s.t.Logf("trace %d:\n%s", s.traces, o.story())
	}
	return o
}

// playFairly gives a leak a second try: a goroutine that some package starts once for the whole process is not one.
func (s *search) playFairly(trace Trace) *outcome {
	o := s.play(trace)
	if o.violation != nil && o.violation.invariant == Leak {
		return s.play(trace)
	}
	return o
}

func (s *search) count(o *outcome) {
	s.traces++
	s.total.add(o.tally)
}

func (s *search) outOfTime() bool {
	return s.traces > 0 && time.Now().After(s.deadline(time.Hour))
}

// deadline returns the time d from now, or an earlier one that leaves time to report before the test times out.
func (s *search) deadline(d time.Duration) time.Time {
	wanted := time.Now().Add(d)
	if end, ok := testDeadline(s.t); ok && end.Add(-5*time.Second).Before(wanted) {
		return end.Add(-5 * time.Second)
	}
	return wanted
}

// testDeadline is t.Deadline, which panics in a bubble. That mistake gets a better message elsewhere.
func testDeadline(t *testing.T) (deadline time.Time, ok bool) {
	defer func() { _ = recover() }()
	return t.Deadline()
}

// idle says why the search has proved nothing so far, or returns "".
func (s *search) idle() string {
	switch t := s.total; {
	case t.worked == 0:
		return fmt.Sprintf("in %s the controller made no API call after New: "+
			"does the Controller have a method, and does it use env.Config?", plural(t.steps, "step"))
	case t.requests > 0 && t.applied == 0:
		return fmt.Sprintf("none of %s to grow or remove led to a write that took effect on a group named %s",
			plural(t.requests, "request"), s.spec.Groups.Name)
	case t.runs > 0 && t.failedRuns == t.runs && t.applied == 0:
		return "Run returned an error every time, and no write took effect"
	}
	return ""
}

// explain makes sure that a failure repeats, and shrinks it.
func (s *search) explain(found *outcome) *outcome {
	if found.violation == nil || found.violation.invariant == Misuse {
		return found
	}
	best := found
	if found.costly {
		best.trace = found.played()
	} else {
		if again := s.play(found.trace); !sameVerdict(found, again) {
			return s.unrepeatable(found, again)
		}
		s.hasty = found.violation.invariant == Hang
		best = shrink(found, s.play, s.deadline(s.shrinkTime))
		s.hasty = false
		if !best.costly {
			if again := s.play(best.trace); !sameVerdict(best, again) {
				return s.unrepeatable(best, again)
			}
		}
	}
	s.origin = fmt.Sprintf("Shrunk from %s to %d.", plural(found.trace.Len(), "step"), best.trace.Len())
	if s.seed != 0 {
		s.origin = fmt.Sprintf("Found in trace %d, and shrunk from %s to %d. To search the same way again:\n\n    %s\n",
			s.traces, plural(found.trace.Len(), "step"), best.trace.Len(), s.command())
	}
	return best
}

func (s *search) command() string {
	parts := strings.Split(s.t.Name(), "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	command := fmt.Sprintf("go test -run '%s' -rapid.seed=%d", strings.Join(parts, "/"), s.seed)
	if testing.Short() {
		command += " -short"
	}
	if steps := rapidFlag("steps", 30); steps != 30 {
		command += fmt.Sprintf(" -rapid.steps=%d", steps)
	}
	if checks := rapidFlag("checks", 100); checks > 100 {
		command += fmt.Sprintf(" -rapid.checks=%d", checks)
	}
	return command
}

func sameVerdict(a, b *outcome) bool {
	return b.violation != nil && a.violation.invariant == b.violation.invariant
}

// unrepeatable turns a failure that a replay did not confirm into one that says so, and where the two runs part.
func (s *search) unrepeatable(first, again *outcome) *outcome {
	if s.spec.accepts(Unrepeatable) {
		return first
	}
	evidence := "The two runs made the same calls.\n"
	one, other := strings.Split(first.story(), "\n"), strings.Split(again.story(), "\n")
	for i := range min(len(one), len(other)) {
		if a, b := strings.Fields(one[i]), strings.Fields(other[i]); strings.Join(a, " ") != strings.Join(b, " ") {
			evidence = fmt.Sprintf("The runs part here:\n  first:  %s\n  replay: %s\n", strings.Join(a, " "), strings.Join(b, " "))
			break
		}
	}
	first.violation = &violation{invariant: Unrepeatable, stacks: first.violation.stacks + evidence, message: fmt.Sprintf(
		"this trace broke %s (%s), but did not when it was replayed; "+
			"look for state that outlives New, map order, random numbers or racing goroutines",
		first.violation.invariant, first.violation.message)}
	return first
}
