package check

import (
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

var _ = define(invariant{name: "NoCollateral", rank: 30, find: noCollateral})

// noCollateral finds the calls that cost a busy instance, or that change a neighbouring group. It goes by what became
// of the instances, and knows no operation.
func noCollateral(e *evidence) (findings []history.Finding) {
	c := collateral{e, map[*capacity.Cause]int{}, map[*history.Step]int{}}
	for at, entry := range e.Entries {
		var f *history.Finding
		if _, isReply := entry.Fact.(history.Reply); e.HasWorkload && !isReply {
			continue
		}
		switch fact := entry.Fact.(type) {
		case history.Reply:
			f = c.judgeWrite(at, fact.Call)
		case *history.Machine:
			f = c.judgeChange(at, fact.ID, fact.By, nil)
		case *history.Event:
			f = c.judgeEvent(at, fact)
		}
		if f != nil {
			findings = append(findings, *f)
		}
	}
	return append(findings, c.lostJobs()...)
}

type collateral struct {
	*evidence
	// victims counts the busy units that each scale-in has taken.
	victims map[*capacity.Cause]int
	// standIns counts the instances that a removal has ended in place of ids that the harness does not know.
	standIns map[*history.Step]int
}

func (c *collateral) judgeWrite(at int, call *history.Call) *history.Finding {
	for _, group := range call.Groups {
		if call.IsWrite() && (call.Applied || call.Met(trace.LateWrite)) && slices.Contains(c.Neighbours, group) {
			return blame(call, at, "neighbour", "%s changed the group %s, which is not the controller's to change", call.Operation, group)
		}
	}
	return nil
}

func (c *collateral) judgeEvent(at int, event *history.Event) *history.Finding {
	call := event.By
	switch e := event.Event.(type) {
	case capacity.InstanceChanged:
		return c.judgeChange(at, e.Instance.ID, call, e.Cause)
	case capacity.HookEnded:
		id := e.Action.InstanceID
		if call != nil && c.Able.Drains && e.Action.On == capacity.OnTerminate &&
			!c.drained(id, at) && c.wasServing(id, call.Position) {
			return blame(call, at, "hook", "%s let %s go from the hook %q before it had been drained", call.Operation, id, e.Action.Hook)
		}
	}
	return nil
}

// judgeChange takes in a change of an instance. The call behind it may be nil.
func (c *collateral) judgeChange(at int, id string, call *history.Call, cause *capacity.Cause) *history.Finding {
	before, after := c.InstanceAt(id, at-1), c.InstanceAt(id, at)
	leaves := after.State.IsTerminating() || after.State.IsWarm() || after.Machine != capacity.MachineRunning
	if !leaves || before.State.IsTerminating() || c.meant(id, c.lastChance(id, at)) {
		return nil
	}
	if cause != nil && cause.Reason == capacity.ReasonScaleIn {
		call, resize, othersShare := c.culprit(cause, c.intentKnown)
		if call == nil || !c.busy(id, call, at) {
			return nil
		}
		if c.victims[cause] += after.Weight; c.victims[cause] <= othersShare {
			return nil
		}
		return blame(call, at, "scale-in", "AWS picked %s, which was busy, because %s lowered desired%s from %d to %d",
			id, call.Operation, c.of(after.Group), resize.From.Desired, resize.To.Desired)
	}
	if call == nil || !c.intentKnown(call) || !c.busy(id, call, at) {
		return nil
	}
	// A member's id may be a name of the controller's own for a real instance.
	if s := call.Owner; s != nil && !c.Able.Drains && c.standIns[s] < c.placeholders(s) {
		c.standIns[s]++
		return nil
	}
	return blame(call, at, "ended", "%s ended %s, which was busy: it had been neither drained nor named for removal",
		call.Operation, id)
}

// lastChance returns the position by which an instance that begins to leave must have been drained. A controller that
// drains may do so while a termination hook holds the instance.
func (c *collateral) lastChance(id string, at int) int {
	changes := c.Changes(id)
	hook := slices.IndexFunc(changes, func(i history.Instance) bool { return i.State == capacity.TerminatingWait })
	if !c.Able.Drains || hook < 0 || c.InstanceAt(id, at).Machine != capacity.MachineRunning {
		return at
	}
	for _, state := range changes[hook:] {
		if state.State != capacity.TerminatingWait {
			return state.Since
		}
	}
	return c.Last()
}

// busy reports whether an instance was at work when the controller set about a call, and was still fit for it.
func (c *collateral) busy(id string, call *history.Call, lostAt int) bool {
	since := call.During.From
	if read, _ := c.LastRead(c.InstanceAt(id, lostAt).Group, call.Position); call.Owner == nil {
		since = max(since, read)
	}
	if call.Owner != nil { // a stale read can hide that someone has replaced the instance that it means to remove
		for _, read := range call.Owner.Calls {
			if shown, ok := read.Shows(c.InstanceAt(id, lostAt).Group); ok && read.Position < call.Position && shown.At.Before(read.At) {
				since = min(since, c.PositionAt(shown.At))
			}
		}
	}
	return c.wasServing(id, since) && c.wasServing(id, lostAt-1)
}

// wasServing reports whether an instance was serving at a position, or had stopped only by the controller's own doing
// or to wait on a hook. Standby, detachment and a mark of ill health stop no work.
func (e *evidence) wasServing(id string, at int) bool {
	for _, state := range slices.Backward(e.Changes(id)) {
		switch {
		case state.Since > at:
		case state.Serving():
			return true
		case state.Machine != capacity.MachineRunning, state.By() == nil && !state.State.IsTerminating():
			return false
		}
	}
	return false
}

func blame(call *history.Call, at int, kind, format string, args ...any) *history.Finding {
	f := finding(at, kind, format, args...).ByCall(call)
	return &f
}
