package proptest

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// outcome is the record of one run of a trace.
type outcome struct {
	trace     Trace
	group     string
	started   bool // New succeeded, so able is known
	able      abilities
	violation *violation
	costly    bool   // the watchdog ran out, and may have left a goroutine burning CPU
	unfit     string // the first step that the controller has no method for
	tally

	began  time.Time
	scenes []*scene
	// instances is every instance that the group has had, oldest first.
	instances []capacity.Instance
	names     *strings.Replacer // of those ids with letters; set in a snapshot
}

type violation struct {
	invariant Invariant
	message   string // one sentence, with no full stop
	stacks    string
}

// tally counts what one run, or many, exercised.
type tally struct {
	steps, calls     int
	requests         int // steps that asked the controller to grow or remove
	worked           int // API calls made after New
	applied          int // writes that took effect
	beliefs          int // steps after which Desired was asked
	pinned           int // of those, the ones in which it was held to one value
	runs, failedRuns int // that returned for good
	fired            map[hazard]int
	accepted         map[Invariant]int
	unmodelled       map[string]bool
}

func newTally() tally {
	return tally{fired: map[hazard]int{}, accepted: map[Invariant]int{}, unmodelled: map[string]bool{}}
}

func (t *tally) add(other tally) {
	t.steps += other.steps
	t.calls += other.calls
	t.requests += other.requests
	t.worked += other.worked
	t.applied += other.applied
	t.beliefs += other.beliefs
	t.pinned += other.pinned
	t.runs += other.runs
	t.failedRuns += other.failedRuns
	for h, n := range other.fired {
		t.fired[h] += n
	}
	for name, n := range other.accepted {
		t.accepted[name] += n
	}
	maps.Copy(t.unmodelled, other.unmodelled)
}

// scene is a step as it played out, or something that the harness did of its own accord.
type scene struct {
	step
	number   int    // of the step in the trace, from 1; zero for the harness's own
	label    string // if the step does not say it
	settling bool

	began, ended  time.Time
	before, after capacity.Group
	targets       []string // the ids behind the step's picks
	drained       []string
	notes         []note
	err           error
	belief        *capacity.Range

	hits          []int // how many calls each twist has hit
	calls, writes int
	troubled      bool // a fault failed a call, or made a read stale
	paged         bool // a fault cut a page short
	listed        bool // groups were described
	crashed       bool
	news
}

// note is an API call, an event of the group, or a remark.
type note struct {
	at    time.Time
	call  *fake.Call
	event capacity.Event
	text  string
}

// snapshot returns a copy that an abandoned run cannot touch, should it wake up.
func (o *outcome) snapshot() *outcome {
	copied := *o
	copied.names, copied.tally = aliases(o.instances), newTally()
	copied.add(o.tally)
	copied.scenes = make([]*scene, len(o.scenes))
	for i, s := range o.scenes {
		value := *s
		value.hits = slices.Clone(s.hits)
		copied.scenes[i] = &value
	}
	return &copied
}

// played returns the trace without the steps that were never reached and the twists that never struck.
func (o *outcome) played() Trace {
	t := Trace{group: o.trace.group}
	for _, s := range o.scenes {
		if s.number == 0 {
			continue
		}
		kept := s.step
		kept.twists = nil
		for i, w := range s.twists {
			if s.hits[i] > 0 {
				kept.twists = append(kept.twists, w)
			}
		}
		t.steps = append(t.steps, kept)
	}
	return t
}
