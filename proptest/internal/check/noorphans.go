package check

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

var _ = define(invariant{
	name: "NoOrphans", rank: 140, on: func(r Rules) bool { return r.NoOrphans }, find: noOrphans, owed: leftovers,
})

// noOrphans finds what the controller has started, suspended or been handed, and then abandoned.
func noOrphans(e *evidence) []history.Finding {
	return append(e.unansweredHooks(), leftovers(e)...)
}

func leftovers(e *evidence) (findings []history.Finding) {
	if e.End == nil {
		return nil
	}
	for _, id := range e.IDs {
		if f, found := e.leftInstance(id); found {
			findings = append(findings, f)
		}
	}
	return slices.Concat(findings, e.leftSuspended(), e.leftVolumes())
}

// leftInstance finds what is amiss in the end with an instance or, failing that, with its node.
func (e *evidence) leftInstance(id string) (f history.Finding, found bool) {
	now := e.InstanceAt(id, e.Last())
	how, call := e.setAside(id)
	node, nodeIsLeft := e.End.Nodes[id]
	switch {
	case now.State.IsTerminating():
		return f, false
	case now.Up() && call != nil:
		return e.abandoned(id, how, e.lastMoveOf(id, e.Last())).ByCall(call), true
	case nodeIsLeft:
		f = finding(e.atEnd(), "node", "the node of %s %s", id, node.What)
		if f.Place = e.lastMoveOfNode(id); node.By != nil {
			f.Place = node.By.Place
		}
		return f, true
	case now.Up() && e.drained(id, e.Last()):
		f = e.abandoned(id, "drained", e.lastMoveOfNode(id)) // a crash may come before any of the writes that follow
		f.Step = e.Entries[e.drainOf(id)].During
		return f, !e.isCallersToFinish(f.Step)
	}
	return f, false
}

// drainOf returns the position at which a drained instance was last drained.
func (e *evidence) drainOf(id string) int {
	for _, m := range slices.Backward(e.marks[id]) {
		if !m.named {
			return m.at
		}
	}
	return 0
}

// setAside says how an instance came to be out of service in the end, and by which call. That is nil if it is in service,
// or was not the controller's doing.
func (e *evidence) setAside(id string) (how string, call *history.Call) {
	for _, state := range e.Changes(id) {
		switch change := state.State; {
		case change.IsCapacity() || change.IsWarm():
			call = nil
		case call != nil && how != "put in standby":
		case change == capacity.Detaching:
			how, call = "detached", state.By()
		case change == capacity.EnteringStandby:
			how, call = "put in standby", state.By()
		case state.Group == "":
			how, call = "launched but never attached", state.By()
		}
	}
	return how, call
}

// isCallersToFinish reports whether a fault made a method fail, with nothing of the controller's to come back to it.
func (e *evidence) isCallersToFinish(s *history.Step) bool {
	cutShort := func(s *history.Step) bool { return s != nil && s.Faulted() && !s.Succeeded() }
	return s != nil && (cutShort(s) || cutShort(s.Overlaps)) && !e.Able.Reconcile && !e.Able.Run
}

// leftSuspended tells a suspension that was abandoned from one that is meant to last. After a fault, the run without
// it shows which. Otherwise it counts if it stops the group from working or the controller resumes it at other times,
// but not if it is all that was asked for.
func (e *evidence) leftSuspended() (findings []history.Finding) {
	for _, group := range e.Driven {
		for _, process := range e.End.Suspended[group] {
			call := e.lastCall("SuspendProcesses", group, process)
			if call == nil {
				continue
			}
			s := call.Owner
			unasked := s != nil && (s.Verb.Resizes() || s.Err != nil && !s.Faulted()) || call.FromRun && e.hasReturned(call)
			meant := firstFault(e.History) == nil || slices.ContainsFunc(e.Faultless, func(end *history.End) bool {
				return end == nil || slices.Contains(end.Suspended[group], process)
			})
			temporary := process == capacity.ProcessLaunch || process == capacity.ProcessTerminate ||
				e.lastCall("ResumeProcesses", group, process) != nil
			if !meant || unasked && temporary {
				findings = append(findings, finding(e.atEnd(), "suspended", "the process %s%s was suspended, and never resumed",
					process, e.of(group)).ByCall(call))
			}
		}
	}
	return findings
}

// hasReturned reports whether Run has returned since a call, with no fault to blame.
func (e *evidence) hasReturned(call *history.Call) bool {
	for _, entry := range e.Entries[call.Position:] {
		if sent, ok := entry.Fact.(history.Send); ok && sent.Faulted() {
			return false
		} else if change, ok := entry.Fact.(history.RunChange); ok {
			return change.Returned
		}
	}
	return false
}

// lastCall returns the controller's latest call that suspended or resumed a process, or nil.
func (e *evidence) lastCall(operation, group string, process capacity.Process) *history.Call {
	for _, call := range slices.Backward(e.Calls) {
		if call.Operation != operation || !slices.Contains(call.Groups, group) || !movesOn(call) {
			continue
		}
		named := !call.Sent("ScalingProcesses.member") // which means all
		for _, values := range call.Params {
			named = named || slices.Contains(values, string(process))
		}
		if named {
			return call
		}
	}
	return nil
}

func (e *evidence) leftVolumes() []history.Finding {
	if len(e.End.LooseVolumes) == 0 {
		return nil
	}
	for _, event := range facts[*history.Event](e.History) {
		if _, deleted := event.Event.(asg.Deleted); deleted && event.By != nil && !e.GroupAt(event.Group, e.Last()).Exists {
			return []history.Finding{finding(e.atEnd(), "volume", "the group has been deleted, and has left the volume %s behind",
				e.End.LooseVolumes[0]).ByCall(event.By)}
		}
	}
	return nil
}

// fairChance is how long a controller must have been at work, with no fault, to be expected to answer a hook.
const fairChance = 2 * time.Minute

func (e *evidence) unansweredHooks() (findings []history.Finding) {
	if e.rules.IgnoreHooks {
		return nil
	}
	// Until faults stop, a controller with no Run may simply not have been called.
	var calmSince, freeSince time.Time
	for at, entry := range e.Entries {
		switch f := entry.Fact.(type) {
		case history.Begin:
			if f.Settling && calmSince.IsZero() {
				calmSince = entry.At
			}
			if f.Verb == trace.Restart {
				freeSince = time.Time{}
			}
		case history.RunChange:
			if freeSince = entry.At; f.Returned {
				freeSince = time.Time{}
			}
		case history.Reply:
			if f.Faulted() && !freeSince.IsZero() {
				freeSince = entry.At
			}
		case history.Remark:
			if !freeSince.IsZero() {
				freeSince = entry.At
			}
		case *history.Event:
			hook, _ := f.Event.(capacity.HookEnded)
			had := func(since time.Time) bool { return !since.IsZero() && entry.At.Sub(since) >= fairChance }
			if hook.TimedOut && slices.Contains(e.Driven, f.Group) && !e.exited(at) && !e.awaitsLostNode(hook.Action, at) &&
				(had(calmSince) || had(freeSince) && !e.heldUp(at)) {
				findings = append(findings, e.timedOut(hook.Action, at))
			}
		}
	}
	return findings
}

// timedOut is the finding for a hook. A handler often has other code for an instance that it finds to be of no use.
func (e *evidence) timedOut(action capacity.LifecycleAction, at int) history.Finding {
	id, state := action.InstanceID, ""
	if !e.InstanceAt(id, at).Up() {
		state = ", with its machine gone"
	} else if !e.NodeAt(id, at).Listed {
		state = ", with no node"
	}
	f := finding(at, "hook "+string(action.On)+state, "%s waited on the hook %q until it timed out%s", id, action.Hook, state)
	f.Place, f.Guessed = e.lastWordOnHook(id, at)
	f.Branch = state
	return f
}

// awaitsLostNode reports whether a launch hook's node was not ready of late. A handler that waits for the node is then
// right to let the hook time out.
func (e *evidence) awaitsLostNode(action capacity.LifecycleAction, at int) bool {
	now, before := e.NodeAt(action.InstanceID, at), e.NodeAt(action.InstanceID, e.PositionAt(e.Entries[at].At.Add(-fairChance)))
	return action.On == capacity.OnLaunch && (!now.Ready() || !before.Ready())
}

// heldUp reports whether the harness was holding the controller's calls at a position.
func (e *evidence) heldUp(at int) bool {
	for later, remark := range facts[history.Remark](e.History) {
		if later > at && !e.Entries[later].At.Add(-remark.Took).After(e.Entries[at].At) {
			return true
		}
	}
	return false
}
