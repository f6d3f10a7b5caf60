package world

import (
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/internal/asg"
)

// causes ties each event to the call that brought it about. It goes by the reasons that package capacity gives, and
// knows nothing of operations. The zero value is ready.
type causes struct {
	current int // the Seq of the call that is being applied, or 0
	groups  map[string]*groupCauses
}

type groupCauses struct {
	// byReason holds the call that last gave the group a reason to act.
	byReason  map[capacity.Reason]int
	instances map[string]instanceCause
}

// instanceCause is the call behind what is happening to an instance.
type instanceCause struct {
	call  int
	cause *capacity.Cause
	// failing is set once the instance is bound to be replaced, so that a later call does not take the blame.
	failing bool
}

// OnBehalfOf runs f, and puts what it brings about down to the call with the given Seq.
func (w *World) OnBehalfOf(call int, f func()) {
	w.causes.current = call
	f()
	if len(w.detached) > 0 {
		w.Machines.Feed.CatchUp(w.now)
	}
	w.causes.current = 0
}

// callBehind takes in an event, and returns the Seq of the call that brought it about, or 0.
func (c *causes) callBehind(group string, event capacity.Event) int {
	g := c.groups[group]
	if g == nil {
		g = &groupCauses{byReason: map[capacity.Reason]int{}, instances: map[string]instanceCause{}}
		api.Put(&c.groups, group, g)
	}
	call := c.current
	switch e := event.(type) {
	case capacity.Resized:
		g.resized(e, call)
	case capacity.InstanceChanged:
		call = g.instanceChanged(e, call)
	case capacity.Activity:
		if call == 0 {
			call = g.earlierCall(g.instances[e.InstanceID], e.Cause)
		}
	case capacity.HookCalled:
		call = g.instances[e.Action.InstanceID].call
	case capacity.HookEnded:
		if e.Result == capacity.Abandon {
			g.instances[e.Action.InstanceID] = instanceCause{call: call, failing: true}
		}
	case capacity.Refresh:
		if call != 0 || e.Status == capacity.RefreshPending { // one that no call began is not the last caller's
			g.byReason[capacity.ReasonRefresh] = call
		}
		call = g.byReason[capacity.ReasonRefresh]
	case asg.Deleted:
		call = g.byReason[capacity.ReasonDelete]
		delete(c.groups, group)
	}
	return call
}

func (g *groupCauses) resized(e capacity.Resized, call int) {
	switch {
	case e.To.Desired < e.From.Desired:
		g.byReason[capacity.ReasonScaleIn] = call
	case e.To.Desired > e.From.Desired:
		g.byReason[capacity.ReasonScaleOut] = call
	}
	if e.Reason == capacity.ReasonDelete {
		g.byReason[e.Reason] = call
	}
}

func (g *groupCauses) instanceChanged(e capacity.InstanceChanged, call int) int {
	i := &e.Instance
	last, known := g.instances[i.ID]
	if call == 0 {
		call = g.earlierCall(last, e.Cause)
	} else if e.Cause != nil && e.Cause.Reason == capacity.ReasonDelete {
		g.byReason[capacity.ReasonDelete] = call
	}
	failing := i.Unhealthy || i.State.IsCapacity() && i.Machine != capacity.MachineRunning && i.Machine != capacity.MachinePending
	switch {
	case i.State == capacity.Gone || call == 0 && !failing:
		if known {
			delete(g.instances, i.ID)
		}
	case !last.failing || !failing:
		g.instances[i.ID] = instanceCause{call, e.Cause, failing}
	}
	return call
}

// earlierCall returns the call that led to something that the group does in the background.
func (g *groupCauses) earlierCall(last instanceCause, cause *capacity.Cause) int {
	if cause == nil {
		return 0
	}
	switch cause.Reason {
	case capacity.ReasonMarkedUnhealthy, capacity.ReasonMachineLost, capacity.ReasonAbandoned:
		if last.failing {
			return last.call
		}
	case capacity.ReasonScaleOut:
		if len(cause.Resizes) == 0 && cause != last.cause {
			return 0 // it makes up for an instance that has gone, not for a change of size
		}
	default:
	}
	if cause == last.cause {
		return last.call
	}
	return g.byReason[cause.Reason]
}
