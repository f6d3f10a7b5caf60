package capacity

import "strings"

// State is an instance's lifecycle state in its group. The values are those of the API's LifecycleState, so a string
// from a reply converts directly.
type State string

// The lifecycle states.
const (
	// Gone is the state of an instance before it joins the group and after it leaves.
	Gone State = ""

	Pending        State = "Pending"
	PendingWait    State = "Pending:Wait"
	PendingProceed State = "Pending:Proceed"
	InService      State = "InService"

	Terminating         State = "Terminating"
	TerminatingWait     State = "Terminating:Wait"
	TerminatingProceed  State = "Terminating:Proceed"
	TerminatingRetained State = "Terminating:Retained"

	Detaching       State = "Detaching"
	EnteringStandby State = "EnteringStandby"
	Standby         State = "Standby"

	WarmedPending             State = "Warmed:Pending"
	WarmedPendingWait         State = "Warmed:Pending:Wait"
	WarmedPendingProceed      State = "Warmed:Pending:Proceed"
	WarmedPendingRetained     State = "Warmed:Pending:Retained"
	WarmedStopped             State = "Warmed:Stopped"
	WarmedRunning             State = "Warmed:Running"
	WarmedHibernated          State = "Warmed:Hibernated"
	WarmedTerminating         State = "Warmed:Terminating"
	WarmedTerminatingWait     State = "Warmed:Terminating:Wait"
	WarmedTerminatingProceed  State = "Warmed:Terminating:Proceed"
	WarmedTerminatingRetained State = "Warmed:Terminating:Retained"
)

// The other states that the API lists. A [Group] never enters them; see [Options.Instances].
const (
	Terminated       State = "Terminated"
	WarmedTerminated State = "Warmed:Terminated"
	Detached         State = "Detached"

	ReplacingRootVolume        State = "ReplacingRootVolume"
	ReplacingRootVolumeWait    State = "ReplacingRootVolume:Wait"
	ReplacingRootVolumeProceed State = "ReplacingRootVolume:Proceed"
	RootVolumeReplaced         State = "RootVolumeReplaced"

	// Quarantined is not used, says AWS, and has no stated meaning.
	Quarantined State = "Quarantined"
)

// IsKnown reports whether this package knows what the state means. It is false for [Gone], for [Quarantined] and for a
// state that AWS adds later. Only of a known state does a false [State.IsCapacity] mean that it is not capacity.
func (s State) IsKnown() bool {
	switch s {
	case Pending, PendingWait, PendingProceed, InService,
		Terminating, TerminatingWait, TerminatingProceed, TerminatingRetained, Terminated,
		Detaching, Detached, EnteringStandby, Standby,
		ReplacingRootVolume, ReplacingRootVolumeWait, ReplacingRootVolumeProceed, RootVolumeReplaced,
		WarmedPending, WarmedPendingWait, WarmedPendingProceed, WarmedPendingRetained,
		WarmedStopped, WarmedRunning, WarmedHibernated,
		WarmedTerminating, WarmedTerminatingWait, WarmedTerminatingProceed, WarmedTerminatingRetained, WarmedTerminated:
		return true
	}
	return false
}

// IsCapacity reports whether an instance in this state counts toward desired capacity. Pending instances do, and so,
// it is assumed, do those whose root volume is being replaced. Standby, warm, detaching and terminating ones do not.
func (s State) IsCapacity() bool {
	return s == InService || s.IsPending() || s.isReplacingRootVolume()
}

func (s State) isReplacingRootVolume() bool {
	return strings.HasPrefix(string(s), string(ReplacingRootVolume)) || s == RootVolumeReplaced
}

// IsPending reports whether the instance is on its way into service.
func (s State) IsPending() bool {
	return strings.HasPrefix(string(s), string(Pending))
}

// IsTerminating reports whether the instance's termination has begun, in the group or in its warm pool.
func (s State) IsTerminating() bool {
	return strings.HasPrefix(strings.TrimPrefix(string(s), warmedPrefix), "Terminat")
}

// IsRetained reports whether the instance was kept after an abandoned hook, and stays until someone terminates it.
func (s State) IsRetained() bool {
	return s == TerminatingRetained || s == WarmedPendingRetained || s == WarmedTerminatingRetained
}

// isEnding reports whether the instance is terminating, and will go with no further request.
func (s State) isEnding() bool {
	return s.IsTerminating() && !s.IsRetained()
}

// IsWarm reports whether the instance belongs to the warm pool.
func (s State) IsWarm() bool {
	return strings.HasPrefix(string(s), warmedPrefix)
}

const warmedPrefix = "Warmed:"
