package asg

import "time"

// ActivityKind says what an activity does. More kinds may be added.
type ActivityKind string

// The kinds of activity.
const (
	ActivityLaunch       ActivityKind = "launch"
	ActivityTerminate    ActivityKind = "terminate"
	ActivityAttach       ActivityKind = "attach"
	ActivityDetach       ActivityKind = "detach"
	ActivityEnterStandby ActivityKind = "enter standby"
	ActivityExitStandby  ActivityKind = "exit standby"

	ActivityPoolLaunch    ActivityKind = "launch into warm pool"
	ActivityPoolLeave     ActivityKind = "launch from warm pool"
	ActivityPoolReturn    ActivityKind = "return to warm pool"
	ActivityPoolTerminate ActivityKind = "terminate from warm pool"

	// ActivityAllProtected notes that a scale-in found only protected instances.
	ActivityAllProtected ActivityKind = "all protected"
	// ActivitySchedule notes that a scheduled action ran, failed or, if cancelled, was skipped.
	ActivitySchedule ActivityKind = "scheduled action"
)

// ActivityStatus is how far an activity has got. The values are those of the API's StatusCode.
type ActivityStatus string

// The statuses of an activity. The last three are final.
const (
	StatusInProgress      ActivityStatus = "InProgress"
	StatusPreInService    ActivityStatus = "PreInService"
	StatusLaunchHook      ActivityStatus = "MidLifecycleAction"
	StatusTerminationHook ActivityStatus = "MidTerminatingLifecycleAction"
	StatusDraining        ActivityStatus = "WaitingForELBConnectionDraining"
	StatusSuccessful      ActivityStatus = "Successful"
	StatusFailed          ActivityStatus = "Failed"
	StatusCancelled       ActivityStatus = "Cancelled"
)

// ZoneCount is the number of instances that count as capacity in a zone.
type ZoneCount struct {
	Zone      string
	Instances int
}

// RefreshWait is what an instance refresh waits for. More may be added.
type RefreshWait string

// What a refresh can wait for.
const (
	WaitForWarmup      RefreshWait = "warm-up"
	WaitForLaunch      RefreshWait = "launch"
	WaitForTermination RefreshWait = "termination"
	WaitForCheckpoint  RefreshWait = "checkpoint"
	WaitForProtected   RefreshWait = "protected"
	WaitForStandby     RefreshWait = "standby"
	WaitForResume      RefreshWait = "suspended"
)

// Rollback records the state of an instance refresh when its rollback began.
type Rollback struct {
	Start              time.Time
	Percent, Remaining int
	// Automatic is set if a failure, not a request, began it.
	Automatic bool
}

// Problem is why an activity failed or was cancelled, if no failure to launch is. Either Token or Refusal is set.
type Problem struct {
	// Token is that of the lifecycle action that was abandoned, by an answer or because it TimedOut.
	Token    string
	TimedOut bool
	// Refusal is why a scheduled action changed nothing.
	Refusal error
}

// Deleted is the last event of a group.
type Deleted struct {
	At time.Time
}

// When returns the time of the event.
func (e Deleted) When() time.Time { return e.At }
