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

	WarmedPending            State = "Warmed:Pending"
	WarmedPendingWait        State = "Warmed:Pending:Wait"
	WarmedPendingProceed     State = "Warmed:Pending:Proceed"
	WarmedStopped            State = "Warmed:Stopped"
	WarmedRunning            State = "Warmed:Running"
	WarmedHibernated         State = "Warmed:Hibernated"
	WarmedTerminating        State = "Warmed:Terminating"
	WarmedTerminatingWait    State = "Warmed:Terminating:Wait"
	WarmedTerminatingProceed State = "Warmed:Terminating:Proceed"
)

// IsCapacity reports whether an instance in this state counts toward desired capacity. Pending instances do. Standby,
// warm, detaching and terminating ones do not.
func (s State) IsCapacity() bool {
	return s == InService || s.IsPending()
}

// IsPending reports whether the instance is on its way into service.
func (s State) IsPending() bool {
	return strings.HasPrefix(string(s), string(Pending))
}

// IsTerminating reports whether the instance's termination has begun, in the group or in its warm pool.
func (s State) IsTerminating() bool {
	return strings.HasPrefix(strings.TrimPrefix(string(s), warmedPrefix), "Terminat")
}

// IsWarm reports whether the instance belongs to the warm pool.
func (s State) IsWarm() bool {
	return strings.HasPrefix(string(s), warmedPrefix)
}

const warmedPrefix = "Warmed:"
