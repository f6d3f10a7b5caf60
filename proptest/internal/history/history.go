// Package history is the record of one run of a trace: plain data, which the runner writes and all else only reads.
package history

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// History is what happened, in order. An entry's index is its position, by which the other packages say when.
type History struct {
	Trace trace.Trace
	// Driven are the groups that steps are about, the group under test first. Neighbours are there to be listed.
	Driven, Neighbours []string
	// Untagged, if set, is the neighbour that the controller should not find.
	Untagged string
	Lag      time.Duration
	Began    time.Time
	// HasWorkload is set if the instances run jobs.
	HasWorkload bool

	// Started is set once New has succeeded, so that Able and OwnRules are known.
	Started  bool
	Able     trace.Abilities
	OwnRules []string
	// Place is the controller's main function, for a finding that no call or step accounts for.
	Place Place

	Entries []Entry
	Steps   []*Step
	Calls   []*Call

	// End is nil if the run was cut short.
	End *End
	// Faultless are the ends of runs of the same trace without its faults, if a checker has asked for them.
	Faultless []*End
	// Spinning is set if the run may have left a goroutine burning CPU, so that it should not be repeated.
	Spinning bool
	// OutOfTime is set if the run was given up at the test's deadline, and so shows nothing.
	OutOfTime bool

	index
}

// Entry is a fact, with its time and the step that was under way.
type Entry struct {
	At     time.Time
	During *Step
	Fact   Fact
}

// Fact is a [Begin], [Finish], [Send], [Reply], [*Event], [*Machine], [*Work], [Drain], [RunChange], [Remark] or [Problem].
type Fact interface{ fact() }

type (
	// Begin is the start of a step.
	Begin struct{ *Step }
	// Finish is the end of a step.
	Finish struct{ *Step }
	// Send is the arrival of an API call.
	Send struct{ *Call }
	// Reply is the answer to a call. The events that the call brings about at once come before it.
	Reply struct{ *Call }
)

// Event is something that happened in a group.
type Event struct {
	Group string
	capacity.Event
	// By is the controller's call that brought it about, at once or later, or nil.
	By *Call
}

// Machine is the launch, or a change of state, of an instance that is in no group.
type Machine struct {
	ID    string
	State capacity.Machine
	By    *Call
}

// Drain is the controller's word that it has emptied an instance or, with Undo, put it back to work.
type Drain struct {
	ID    string
	Undo  bool
	Place Place
	// By is set if it is not the controller's word, but what a call to the cluster did.
	By *Call
}

// RunChange is the start of Run, or its return.
type RunChange struct {
	Returned bool
	Err      error
}

// Final reports whether Run will not be started again.
func (c RunChange) Final() bool {
	return c.Returned && c.Err == nil
}

// Remark is something that the harness did in the middle of a step.
type Remark struct {
	// Step is what was injected, with the instances that it chose. If it is zero, Text says what happened.
	Step    trace.Step
	Targets []string
	// Before is the call that it held up, and Took how long.
	Before *Call
	Took   time.Duration
	Text   string
}

// Problem is a failure that only the runner can see: a panic, a hang, or the answer of one of the user's own rules.
type Problem struct {
	Invariant, Message, Stacks string
	// Place is where it happened, if the runner can tell. By is the change after which a rule failed, if any.
	Place Place
	By    *Event
	// Fatal is set if the run could not go on.
	Fatal bool
}

// The problems that the runner names.
const (
	Panic   = "Panic"
	Hang    = "Hang"
	Leak    = "Leak"
	NoStart = "NoStart"
	Misuse  = "Misuse"
)

func (Begin) fact()     {}
func (Finish) fact()    {}
func (Send) fact()      {}
func (Reply) fact()     {}
func (*Event) fact()    {}
func (*Machine) fact()  {}
func (Drain) fact()     {}
func (RunChange) fact() {}
func (Remark) fact()    {}
func (Problem) fact()   {}

// Add appends a fact.
func (h *History) Add(at time.Time, fact Fact) {
	position := len(h.Entries)
	switch f := fact.(type) {
	case Begin:
		f.From, f.Began = position, at
		h.Steps = append(h.Steps, f.Step)
	case Finish:
		f.To, f.Ended = position, at
	case Send:
		f.Position, f.At, f.During = position, at, h.Current()
		h.Calls = append(h.Calls, f.Call)
		if f.Owner != nil {
			f.Owner.Calls = append(f.Owner.Calls, f.Call)
		}
	case *Event:
		h.indexEvent(position, f)
	case *Machine:
		h.indexMachine(position, f)
	case *Work:
		h.indexWork(position, f)
	}
	h.Entries = append(h.Entries, Entry{at, h.Current(), fact})
}

// Current returns the latest step, or the first of two that overlap, or nil.
func (h *History) Current() *Step {
	if len(h.Steps) == 0 {
		return nil
	}
	if s := h.Steps[len(h.Steps)-1]; !s.Second {
		return s
	}
	return h.Steps[len(h.Steps)-2]
}

// Last returns the position of the latest entry.
func (h *History) Last() int {
	return len(h.Entries) - 1
}

// Group returns the name of the group under test.
func (h *History) Group() string {
	return h.Driven[0]
}

// GroupOf returns the name of the group that a step is in.
func (h *History) GroupOf(s trace.Step) string {
	return h.Driven[s.Group%len(h.Driven)]
}

// LastRead returns the position of the latest reply before a position that showed a group as it then was, or false.
func (h *History) LastRead(group string, before int) (int, bool) {
	for _, call := range slices.Backward(h.CallsBefore(before)) {
		if shown, ok := call.Shows(group); ok && !shown.At.Before(call.At) {
			return call.Position, true
		}
	}
	return BeforeStart, false
}

// PositionAt returns the position of the last entry that is no later than a time.
func (h *History) PositionAt(t time.Time) int {
	return sort.Search(len(h.Entries), func(i int) bool { return h.Entries[i].At.After(t) }) - 1
}

// CallsBefore returns the calls that were sent before a position.
func (h *History) CallsBefore(position int) []*Call {
	n, _ := slices.BinarySearchFunc(h.Calls, position, func(c *Call, at int) int { return cmp.Compare(c.Position, at) })
	return h.Calls[:n]
}

// Played returns the trace up to a position, without the steps that were not reached and the injections that missed.
func (h *History) Played(until int) trace.Trace {
	t := trace.Trace{Layout: h.Trace.Layout}
	for _, s := range h.Steps {
		if s.Number > 0 && s.From <= until && !s.Second {
			t.Steps = append(t.Steps, s.Played())
		}
	}
	return t
}

// Missed returns, in quotes, the lines of the trace that were not reached, or that struck no call.
func (h *History) Missed() (lines []string) {
	taken := 0
	for _, s := range h.Steps {
		if s.Number == 0 || s.Second {
			continue
		}
		taken++
		for i, in := range s.Injections {
			if s.Hits[i] == 0 {
				lines = append(lines, strconv.Quote(in.String()))
			}
		}
	}
	for _, s := range h.Trace.Steps[taken:] {
		lines = append(lines, strconv.Quote(s.String()))
	}
	return lines
}

// End is what was left once the controller had had its chance to finish.
type End struct {
	// Calm is how long ago faults stopped, and AtRest is set if nothing was still under way in the cloud.
	Calm   time.Duration
	AtRest bool
	// Early is set if the run did not give the controller all its time, so that what it left undone is no proof.
	// Otherwise Pace says how much of that time it needed.
	Early bool
	Pace  Pace
	// LastWrites are those of the last round.
	LastWrites []*Call

	HasGoal bool
	// Unmet is what the goal found amiss.
	Unmet error
	// Groups are those that the controller knows, or nil if it does not say.
	Groups []string

	// Suspended lists the suspended processes, by group.
	Suspended map[string][]capacity.Process
	// LooseVolumes are those that have come to be on no instance.
	LooseVolumes []string
	// Nodes says, by instance id, what is amiss with a node.
	Nodes map[string]Leftover
	// Outdated holds the launch times of the members that do not have their group's launch template version.
	Outdated []time.Time
	// ResizedByOthers is the last time that anything but the controller changed the size of a driven group.
	ResizedByOthers time.Time
	// Facts describes the rest, for comparison with another run.
	Facts map[string]string
}

// Leftover is what is yet to be cleaned up on a node, such as "is left cordoned". By, if set, is the call that put it there.
type Leftover struct {
	What string
	By   *Call
}

// Pace is how long a controller takes to finish once faults have stopped, in rounds of a minute.
type Pace struct {
	// Lull is the most rounds in which nothing happened before it wrote again with nothing owed, and Stall the same with
	// something owed: an unmet goal, or something to clean up.
	Lull, Stall int
	// Rounds is how many it took to finish, or zero if it never did.
	Rounds int
}

// Striker decides, as a call is about to be sent, which lines to inject at it. They become part of the trace.
type Striker func(*History, *Call) []trace.Step
