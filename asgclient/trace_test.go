package asgclient_test

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/asgclient"
)

const window = asgclient.DefaultWindow

// setup is the group that a trace starts with.
type setup struct {
	Min, Desired, Max int
	Weighted          bool
	Hooked            bool    // launches and terminations wait on hooks; the fake only
	Spread            bool    // over two zones, so that AWS rebalances; the fake only
	Pooled            bool    // scale-in returns instances to a warm pool; the fake only
	Dialect           dialect // the fake follows RepeatDecrements only
}

// step is one thing done to the client or the group, and what goes wrong meanwhile.
type step struct {
	Op       string
	N        int           // units, or the desired capacity
	Min, Max int           // for the update steps
	Nth      []int         // instances, counted from the newest, gone ones included
	For      time.Duration // the length of a sleep, or the timeout of a call
	Overlap  bool          // another goroutine uses the client while a request is on the wire
	faults
}

// faults are those of one step. The lags go up to the window itself.
type faults struct {
	Write     string        // one of writeFaults; it hits the step's first write
	Delay     time.Duration // of a late or slow write
	Read      string        // one of readFaults
	Staleness time.Duration
	Group     string // one of groupFaults
}

var (
	writeFaults = []string{"lost", "late", "slow", "throttled", "drained", "denied", "contended", "garbled"}
	readFaults  = []string{"stale", "stale", "stale", "lost", "short"}
	groupFaults = []string{"no-capacity", "slow-drain"}

	// soleWriterOps change the group's size only through the client. Repeats set the odds.
	soleWriterOps = strings.Fields(`refresh refresh refresh grow grow grow remove remove remove remove set set sleep sleep
		replace update-min update-max update-both update-all quiet restart unhealthy standby protect unprotect cancel`)
	secondWriterOps = append([]string{"other-set", "other-set", "other-bounds", "other-remove"}, soleWriterOps...)
)

// String writes s as the Go literal of a regression test.
func (s step) String() string {
	return literal(reflect.ValueOf(s))
}

func literal(v reflect.Value) string {
	var fields []string
	for i := range v.NumField() {
		switch name, field := v.Type().Field(i).Name, v.Field(i); {
		case field.IsZero():
		case field.Kind() == reflect.Struct:
			fields = append(fields, name+": "+field.Type().Name()+literal(field))
		default:
			fields = append(fields, fmt.Sprintf("%s: %#v", name, field))
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func drawSetup(t *rapid.T) setup {
	s := setup{Min: rapid.IntRange(0, 2).Draw(t, "min")}
	s.Desired = s.Min + rapid.IntRange(0, 6).Draw(t, "desired above min")
	s.Max = s.Desired + rapid.IntRange(0, 8).Draw(t, "max above desired")
	s.Weighted, s.Hooked = oneIn(t, 4, "weighted"), oneIn(t, 4, "hooked")
	s.Pooled = !s.Weighted && oneIn(t, 4, "pooled")
	s.Spread = oneIn(t, 2, "spread")
	s.Dialect = dialect{
		RepeatDecrements: rapid.Bool().Draw(t, "a repeat decrements"),
		PartialBatches:   rapid.Bool().Draw(t, "batches are partial"),
		IgnoresWeight:    oneIn(t, 4, "weight is ignored"),
		Causes:           rapid.SampledFrom(causeStyles).Draw(t, "causes"),
	}
	return s
}

// oneIn is true about once in n draws, and shrinks to false. Rapid's integers favour small values, so it uses bits.
func oneIn(t *rapid.T, n int, label string) bool {
	for ; n > 1; n /= 2 {
		if !rapid.Bool().Draw(t, label) {
			return false
		}
	}
	return true
}

// evenly picks from choices without rapid's bias toward the first.
func evenly[T any](t *rapid.T, choices []T, label string) T {
	n := 0
	for _, bit := range rapid.SliceOfN(rapid.Bool(), 8, 8).Draw(t, label) {
		if n *= 2; bit {
			n++
		}
	}
	return choices[n%len(choices)]
}

func drawSteps(t *rapid.T, ops []string, faulty bool) []step {
	var steps []step
	t.Repeat(map[string]func(*rapid.T){"step": func(t *rapid.T) {
		s := drawStep(t, ops)
		if faulty {
			drawFaults(t, &s)
		}
		steps = append(steps, s)
	}})
	if oneIn(t, 4, "delete") { // late in the trace, since little can happen afterwards
		s := step{Op: "delete"}
		if faulty {
			drawFaults(t, &s)
		}
		at := len(steps) - min(len(steps), rapid.IntRange(0, 4).Draw(t, "steps after delete"))
		steps = append(steps[:at:at], append([]step{s}, steps[at:]...)...)
	}
	return steps
}

func drawStep(t *rapid.T, ops []string) step {
	s := step{Op: evenly(t, ops, "op")}
	nth := rapid.IntRange(0, 11)
	switch s.Op {
	case "grow", "cancel":
		s.N = rapid.IntRange(1, 3).Draw(t, "units")
	case "set", "other-set":
		s.N = rapid.IntRange(0, 10).Draw(t, "desired")
	case "update-min", "update-max", "update-both", "update-all", "other-bounds":
		s.Min = rapid.IntRange(0, 4).Draw(t, "min")
		s.N = s.Min + rapid.IntRange(0, 4).Draw(t, "desired above min")
		s.Max = s.N + 9 - rapid.IntRange(0, 9).Draw(t, "max, counted down")
	case "remove", "replace", "protect", "unprotect":
		s.Nth = []int{nth.Draw(t, "instance")}
		if oneIn(t, 4, "batch") {
			s.Nth = append(s.Nth, rapid.SliceOfN(nth, 1, 3).Draw(t, "more")...)
		}
	case "unhealthy", "standby", "other-remove":
		s.Nth = []int{nth.Draw(t, "instance")}
	case "sleep":
		s.For = evenly(t, []time.Duration{time.Second, window, window + 1, 2 * window, 20 * time.Second, time.Minute}, "for")
	}
	return s
}

func drawFaults(t *rapid.T, s *step) {
	lags := []time.Duration{window, time.Second, window - 1, 3 * time.Second}
	if oneIn(t, 4, "write fault") {
		if s.Write = evenly(t, writeFaults, "kind"); s.Write == "late" || s.Write == "slow" {
			s.Delay = evenly(t, lags, "delay")
		}
	}
	if oneIn(t, 2, "read fault") {
		if s.Read = evenly(t, readFaults, "kind"); s.Read == "stale" {
			s.Staleness = evenly(t, lags, "staleness")
		}
	}
	if oneIn(t, 8, "group fault") {
		s.Group = evenly(t, groupFaults, "kind")
	}
	if s.Op != "sleep" && s.Op != "quiet" && (oneIn(t, 16, "timeout") || s.Write == "slow") {
		// Off the beat of every other timer: a tie would be broken at random, and the trace would not replay.
		s.For = evenly(t, []time.Duration{0, 2 * time.Second, 7 * time.Second}, "timeout") + 333*time.Microsecond
	}
	s.Overlap = oneIn(t, 8, "overlap")
}
