package check

import (
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/workload"
)

// lostJobs is NoCollateral where there is a workload. It traces each job that is lost back to what ended its machine.
func (c *collateral) lostJobs() (findings []history.Finding) {
	judged := map[string]bool{}
	for at, work := range facts[*history.Work](c.History) {
		id := work.Node.InstanceID
		if work.Kind != workload.JobLost || judged[id] || work.By == nil && !work.Node.Stopped {
			continue
		}
		judged[id] = true
		call, kind, how := work.By, "node", "deleted its node"
		if call == nil {
			call, kind, how = c.whatEnded(id, at)
		}
		if call != nil && !c.joinedUnseen(work.Node, call) {
			if len(call.Instances) > 0 && !slices.Contains(call.Instances, id) {
				how = "for " + history.InWords(call.Instances) + " " + how
			}
			findings = append(findings, *blame(call, at, kind, "job %d was lost on %s, because %s %s",
				work.Job.ID, id, call.Operation, how))
		}
	}
	return findings
}

// whatEnded returns the controller's call that answers for the end of a machine, or nil, with the kind of route and words for it.
func (c *collateral) whatEnded(id string, at int) (call *history.Call, kind, how string) {
	var first history.Instance // the change with which it began to leave
	for _, i := range c.Changes(id) {
		leaves := i.State.IsTerminating() || i.State.IsWarm() || i.Machine != capacity.MachineRunning
		switch reason := causeOf(i).Reason; {
		case i.Since > at:
		case !leaves:
			first = history.Instance{}
		case !i.Up() && i.By() == nil && (reason == capacity.ReasonMachineLost || reason == capacity.ReasonSpotInterruption):
			return nil, "", "" // EC2 got there first
		case first.ID == "":
			first = i
		}
	}
	for position, event := range facts[*history.Event](c.History) {
		hook, _ := event.Event.(capacity.HookEnded)
		if position > first.Since && position < at && hook.Action.InstanceID == id && event.By != nil {
			return event.By, "hook", "let it go from the hook " + hook.Action.Hook
		}
	}
	switch cause := causeOf(first); cause.Reason {
	case capacity.ReasonScaleIn:
		call, _, othersShare := c.culprit(cause, func(*history.Call) bool { return true })
		if c.victims[cause] += first.Weight; c.victims[cause] <= othersShare {
			call = nil
		}
		return call, "scale-in", "lowered desired" + c.of(first.Group) + " and left AWS to pick the instance"
	case capacity.ReasonRebalance:
		return c.unbalancedBy(first.Group, first.Since), "rebalance", "left the zones uneven and AWS rebalanced them"
	case capacity.ReasonRefresh:
		return first.By(), "refresh", "began a refresh that replaced the instance"
	default:
		return first.By(), "ended", "ended the instance"
	}
}

func causeOf(i history.Instance) *capacity.Cause {
	if i.Change != nil {
		if change, _ := i.Change.Event.(capacity.InstanceChanged); change.Cause != nil {
			return change.Cause
		}
	}
	return &capacity.Cause{}
}

// unbalancedBy returns the call that last took an instance from a balanced group and left it unbalanced, or nil if what
// anyone else did has a share in that.
func (e *evidence) unbalancedBy(group string, until int) (call *history.Call) {
	counts := map[string]int{}
	for i := range e.EverIn(group, until) {
		if counts[i.Zone] += 0; e.InstanceAt(i.ID, history.BeforeStart).State.IsCapacity() {
			counts[i.Zone]++
		}
	}
	balanced := func() bool {
		least, most := len(e.IDs), 0
		for _, n := range counts {
			least, most = min(least, n), max(most, n)
		}
		return most-least <= 1
	}
	byOthers := history.BeforeStart
	for at, event := range facts[*history.Event](e.History) {
		change, _ := event.Event.(capacity.InstanceChanged)
		if at >= until || event.Group != group || change.From.IsCapacity() == change.Instance.State.IsCapacity() {
			continue
		}
		was, i := balanced(), e.InstanceAt(change.Instance.ID, at)
		if counts[i.Zone]++; !i.State.IsCapacity() {
			counts[i.Zone] -= 2
		}
		switch own := e.soleCause(i); {
		case causeOf(i).Reason == capacity.ReasonRebalance, i.State.IsCapacity() && !was:
		case i.State.IsCapacity(), balanced(), own == nil:
			call = nil
		case was:
			if read, _ := e.LastRead(group, own.Position); read >= byOthers {
				call = own
			}
		}
		if !i.State.IsCapacity() && e.soleCause(i) == nil {
			byOthers = at
		}
	}
	return call
}

// joinedUnseen reports whether a node joined after the controller's last word with the cluster before a call. It could then
// not have been cordoned.
func (e *evidence) joinedUnseen(n workload.Node, call *history.Call) bool {
	last := e.lastOutside(call.Position, func(*history.Call) bool { return true })
	return last != nil && n.Joins.After(last.At)
}

// lastOutside returns the latest of some calls beyond AWS before a position, or nil. The cluster's are among them.
func (e *evidence) lastOutside(before int, counts func(*history.Call) bool) *history.Call {
	for _, call := range slices.Backward(e.CallsBefore(before)) {
		if call.Service == history.Outside && counts(call) {
			return call
		}
	}
	return nil
}
