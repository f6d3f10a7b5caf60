package proptest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// Trace is one test case: a group, and the steps that happen to it. It is an immutable value, and the zero Trace is a
// group of size 0/0/0 with no steps.
//
// Its text, from [Trace.String], begins with a format version. Every later version of [ParseTrace] will read it.
type Trace struct {
	group layout
	steps []step
}

// Len returns the number of steps.
func (t Trace) Len() int {
	return len(t.steps)
}

// String returns the text that [ParseTrace] and [Replay] read.
func (t Trace) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s%d\n%s\n", headerPrefix, formatVersion, t.group)
	for _, s := range t.steps {
		fmt.Fprintln(&b, s)
		for _, w := range s.twists {
			fmt.Fprintln(&b, " ", w)
		}
	}
	return b.String()
}

const (
	headerPrefix  = "asgkit trace v"
	formatVersion = 1
)

// layout is the world as a trace begins. Zero is the plainest value of every field.
type layout struct {
	size                       capacity.Size
	zones, weight              int // zero means one
	neighbours, warmPool, seed int

	launchHook, terminationHook, protected, slow bool
}

// layoutNumber and layoutFlag list a layout's options for the printer, the parser and the shrinker.
type layoutNumber struct {
	name  string
	value *int
	most  int
}

type layoutFlag struct {
	name  string
	value *bool
}

func (l *layout) numbers() []layoutNumber {
	return []layoutNumber{
		{"zones", &l.zones, mostZones}, {"weight", &l.weight, 999}, {"neighbours", &l.neighbours, mostNeighbours},
		{"warm-pool", &l.warmPool, mostUnits}, {"seed", &l.seed, 1<<31 - 1},
	}
}

func (l *layout) flags() []layoutFlag {
	return []layoutFlag{
		{"launch-hook", &l.launchHook}, {"termination-hook", &l.terminationHook}, {"protected", &l.protected},
		{"slow-terminations", &l.slow},
	}
}

func (l layout) String() string {
	return strings.Join(append([]string{"group", l.size.String()}, l.options()...), " ")
}

func (l layout) options() []string {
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

// step is one line of a trace. Its verb's form says which of the other fields it uses.
type step struct {
	verb verb
	n    int
	// picks name instances by position, oldest first, from 1 or back from -1. They wrap round, so that they stay valid
	// however the trace is shrunk.
	picks  []int
	d      time.Duration
	size   capacity.Size
	name   string
	twists []twist
}

// twist is something that happens inside a step, when the controller comes to its nth API call, or nth write.
type twist struct {
	write bool
	nth   int
	step
}

// verb is the first word of a step. Verbs are stored in people's tests: add more, but never change one.
type verb string

const (
	verbGrow      verb = "grow"
	verbRemove    verb = "remove"
	verbRefresh   verb = "refresh"
	verbDo        verb = "do"
	verbReconcile verb = "reconcile"
	verbTarget    verb = "target"
	verbRevise    verb = "revise"
	verbRestart   verb = "restart"

	verbWait          verb = "wait"
	verbNextChange    verb = "next-change"
	verbFailLaunches  verb = "fail-launches"
	verbAllowLaunches verb = "allow-launches"
	verbInterrupt     verb = "interrupt"
	verbOtherGrow     verb = "other-grow"
	verbOtherShrink   verb = "other-shrink"
	verbOtherRemove   verb = "other-remove"

	verbThrottle   verb = "throttle"
	verbLostReply  verb = "lost-reply"
	verbLateWrite  verb = "late-write"
	verbStaleRead  verb = "stale-read"
	verbShortPages verb = "short-pages"
	verbCrash      verb = "crash"
)

// arguments is what follows a verb. The value describes it for an error message.
type arguments string

const (
	takesNothing  arguments = "no arguments"
	takesCount    arguments = "a count, such as 2"
	takesPick     arguments = "a position, such as 1 or -1"
	takesPicks    arguments = "one or more positions, such as 1 or -1"
	takesDuration arguments = "a duration, such as 30s"
	takesLag      arguments = "a duration, such as 5s"
	takesSize     arguments = "a size, such as 0/2/5"
	takesAction   arguments = "a name and a number, such as upgrade 0"
)

// role says where a verb may stand.
type role int

const (
	roleController role = iota // only as a step
	roleWorld                  // as a step or as a twist
	roleFault                  // only as a twist
)

var forms = map[verb]struct {
	takes arguments
	role  role
}{
	verbGrow: {takesCount, roleController}, verbRemove: {takesPicks, roleController},
	verbRefresh: {takesNothing, roleController}, verbDo: {takesAction, roleController},
	verbReconcile: {takesNothing, roleController}, verbTarget: {takesSize, roleController},
	verbRevise: {takesNothing, roleController}, verbRestart: {takesNothing, roleController},

	verbWait: {takesDuration, roleWorld}, verbNextChange: {takesNothing, roleWorld},
	verbFailLaunches: {takesNothing, roleWorld}, verbAllowLaunches: {takesNothing, roleWorld},
	verbInterrupt: {takesPick, roleWorld}, verbOtherRemove: {takesPick, roleWorld},
	verbOtherGrow: {takesCount, roleWorld}, verbOtherShrink: {takesCount, roleWorld},

	verbThrottle: {takesCount, roleFault}, verbLostReply: {takesCount, roleFault},
	verbLateWrite: {takesLag, roleFault}, verbStaleRead: {takesLag, roleFault},
	verbShortPages: {takesCount, roleFault}, verbCrash: {takesNothing, roleFault},
}

func (v verb) passesTime() bool {
	return v == verbWait || v == verbNextChange
}

// String leaves out the twists, which have lines of their own.
func (s step) String() string {
	words := []string{string(s.verb)}
	switch forms[s.verb].takes {
	case takesCount:
		words = append(words, strconv.Itoa(s.n))
	case takesPick, takesPicks:
		for _, pick := range s.picks {
			words = append(words, strconv.Itoa(pick))
		}
	case takesDuration, takesLag:
		words = append(words, brief(s.d))
	case takesSize:
		words = append(words, s.size.String())
	case takesAction:
		words = append(words, s.name, strconv.Itoa(s.n))
	case takesNothing:
	}
	return strings.Join(words, " ")
}

func (w twist) String() string {
	counted := "call"
	if w.write {
		counted = "write"
	}
	return fmt.Sprintf("%s %d: %s", counted, w.nth, w.step)
}

// lag returns the longest lag of a read or a write in the trace.
func (t Trace) lag() time.Duration {
	var longest time.Duration
	for _, s := range t.steps {
		for _, w := range s.twists {
			if forms[w.verb].takes == takesLag {
				longest = max(longest, w.d)
			}
		}
	}
	return longest
}

// choose returns the items at the given positions, each once.
func choose(list []string, picks []int) []string {
	var chosen []string
	for _, pick := range picks {
		if len(list) == 0 {
			break
		}
		if item := list[indexOf(pick, len(list))]; !slices.Contains(chosen, item) {
			chosen = append(chosen, item)
		}
	}
	return chosen
}

func indexOf(pick, length int) int {
	if pick > 0 {
		return (pick - 1) % length
	}
	return length - 1 - (-pick-1)%length
}

// brief is d.String without the zero parts at its end: 5m, not 5m0s.
func brief(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
