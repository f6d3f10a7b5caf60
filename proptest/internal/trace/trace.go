// Package trace is a test case as data: its text, how it is generated, and how it is made smaller.
package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// Limits on what a spec or a trace may ask for, so that a typing slip is an error and not an endless run.
const (
	MaxZones      = 3
	MaxDriven     = 5
	MaxNeighbours = 1000
	MaxUnits      = 10_000
	MaxLag        = 5 * time.Minute
	MaxWait       = 7 * 24 * time.Hour
)

const (
	headerPrefix  = "asgkit trace v"
	formatVersion = 1
)

// Trace is a group and the steps that happen to it. Traces share their slices, so edit only a copy.
type Trace struct {
	Layout Layout
	Steps  []Step
}

// Len counts the steps, those that overlap another included.
func (t Trace) Len() int {
	n := len(t.Steps)
	for _, s := range t.Steps {
		if s.Meanwhile != nil {
			n++
		}
	}
	return n
}

// Injections counts the lines that go inside steps.
func (t Trace) Injections() (n int) {
	for _, s := range t.Steps {
		n += len(s.Injections)
	}
	return n
}

// String returns the text that [Parse] reads.
func (t Trace) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s%d\n%s\n", headerPrefix, formatVersion, t.Layout)
	for _, s := range t.Steps {
		fmt.Fprintln(&b, s)
		if s.Meanwhile != nil {
			fmt.Fprintln(&b, "  meanwhile", s.Meanwhile)
		}
		if len(s.Order) > 0 {
			fmt.Fprintln(&b, "  order", strings.Join(numerals(s.Order), " "))
		}
		for _, in := range s.Injections {
			fmt.Fprintln(&b, " ", in)
		}
	}
	return b.String()
}

// Lag returns the longest lag of a read or a write in the trace.
func (t Trace) Lag() time.Duration {
	var longest time.Duration
	for _, s := range t.Steps {
		for _, in := range s.Injections {
			if in.Verb == LateWrite || in.Verb == StaleRead {
				longest = max(longest, in.D)
			}
		}
	}
	return longest
}

// Without returns the trace less so many steps from the ith on.
func (t Trace) Without(i, n int) Trace {
	t.Steps = slices.Delete(slices.Clone(t.Steps), i, i+n)
	return t
}

// With returns the trace with another ith step.
func (t Trace) With(i int, s Step) Trace {
	t.Steps = slices.Clone(t.Steps)
	t.Steps[i] = s
	return t
}

// WithoutFaults returns the trace less the faults that a controller can make up for: those on its calls, and restarts.
func (t Trace) WithoutFaults() Trace {
	steps := make([]Step, 0, len(t.Steps))
	for _, s := range t.Steps {
		s.Injections = slices.DeleteFunc(slices.Clone(s.Injections), func(in Injection) bool { return in.Verb.IsFault() })
		if s.Verb != Restart {
			steps = append(steps, s)
		}
	}
	t.Steps = steps
	return t
}

// Layout is the world as a trace begins. Zero is the plainest value of every field.
type Layout struct {
	Size                       capacity.Size
	Zones, Weight, Driven      int // zero means one
	Neighbours, WarmPool, Seed int

	LaunchHook, TerminationHook, Protected bool
	SlowTerminations, SlowBoots            bool
	Queue, TargetGroup, Tracking, Untagged bool
	Spot                                   bool
}

// layoutNumber and layoutFlag list a layout's options for the printer, the parser and the shrinker.
type layoutNumber struct {
	name  string
	value *int
	max   int
}

type layoutFlag struct {
	name  string
	value *bool
}

func (l *Layout) numbers() []layoutNumber {
	return []layoutNumber{
		{"zones", &l.Zones, MaxZones}, {"weight", &l.Weight, 999}, {"neighbours", &l.Neighbours, MaxNeighbours},
		{"driven", &l.Driven, MaxDriven}, {"warm-pool", &l.WarmPool, MaxUnits}, {"seed", &l.Seed, 1<<31 - 1},
	}
}

func (l *Layout) flags() []layoutFlag {
	return []layoutFlag{
		{"launch-hook", &l.LaunchHook}, {"termination-hook", &l.TerminationHook}, {"protected", &l.Protected},
		{"slow-terminations", &l.SlowTerminations}, {"slow-boots", &l.SlowBoots},
		{"queue", &l.Queue}, {"target-group", &l.TargetGroup}, {"tracking", &l.Tracking}, {"untagged", &l.Untagged},
		{"spot", &l.Spot},
	}
}

func (l Layout) String() string {
	return strings.Join(append([]string{"group", l.Size.String()}, l.Options()...), " ")
}

// Options returns the words for what is set besides the size.
func (l Layout) Options() []string {
	var words []string
	for _, n := range l.numbers() {
		if *n.value != 0 {
			words = append(words, fmt.Sprintf("%s=%d", n.name, *n.value))
		}
	}
	for _, f := range l.flags() {
		if *f.value {
			words = append(words, f.name)
		}
	}
	return words
}

// Step is one line of a trace. Its verb says which of the other fields it uses.
type Step struct {
	Verb Verb
	N    int
	// Picks name instances by position, oldest first, from 1 or back from -1. They wrap round, so that they stay valid
	// however the trace is shrunk.
	Picks []int
	D     time.Duration
	Size  capacity.Size
	Name  string
	// Group counts the driven groups from 0, and wraps round too.
	Group int

	// Meanwhile is a request by a second caller. Order says which of the two, 1 or 2, goes on at each turn.
	Meanwhile *Step
	Order     []int

	Injections []Injection
}

// String gives the step's own line, without those that go under it.
func (s Step) String() string {
	words := []string{string(s.Verb)}
	switch s.Verb.form().takes {
	case takesCount:
		words = append(words, strconv.Itoa(s.N))
	case takesPick, takesPicks:
		words = append(words, numerals(s.Picks)...)
	case takesDuration, takesLag:
		words = append(words, Brief(s.D))
	case takesSpan:
		words = append(words, strconv.Itoa(s.N), Brief(s.D))
	case takesSize:
		words = append(words, s.Size.String())
	case takesAction:
		words = append(words, s.Name, strconv.Itoa(s.N))
	case takesNothing:
	}
	if s.Group > 0 {
		words = append(words, "in", strconv.Itoa(s.Group+1))
	}
	return strings.Join(words, " ")
}

// What an [Injection] counts, if not the calls of one operation.
const (
	AnyCall  = "call"
	AnyWrite = "write"
)

// Injection is a fault, or a step of the world, that happens inside a step when the controller comes to a call.
type Injection struct {
	// At is [AnyCall], [AnyWrite] or the name of an operation or outside call, and Nth counts such calls within the step.
	At  string
	Nth int
	Step
}

func (in Injection) String() string {
	at := in.At
	if at != AnyCall && at != AnyWrite && !operationName.MatchString(at) {
		at = strconv.Quote(at)
	}
	return fmt.Sprintf("%s %d: %s", at, in.Nth, in.Step)
}

// Choose returns the items at the given positions, each once.
func Choose(list []string, picks []int) []string {
	if len(list) == 0 {
		return nil
	}
	var chosen []string
	for _, pick := range picks {
		i := (pick - 1) % len(list)
		if pick < 0 {
			i = len(list) - 1 - (-pick-1)%len(list)
		}
		if !slices.Contains(chosen, list[i]) {
			chosen = append(chosen, list[i])
		}
	}
	return chosen
}

// Brief is d.String without the zero parts at its end: 5m, not 5m0s.
func Brief(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func numerals(numbers []int) []string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = strconv.Itoa(n)
	}
	return words
}
