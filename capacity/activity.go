package capacity

import "time"

// Activity is a scaling activity: one instance's move from one state to another, or a note that the group writes.
type Activity struct {
	// ID numbers the group's activities from 1, in order of starting.
	ID     int
	Kind   ActivityKind
	Status ActivityStatus
	// End is zero while the activity is open.
	Start, End time.Time
	// InstanceID is empty for a failed launch and for a note.
	InstanceID string
	Zone       string
	Cause      *Cause
	// Problem says why the activity failed or was cancelled. It is nil if there is nothing to say.
	Problem *Problem

	_ struct{}
}

// Problem is what went wrong in an [Activity]. One of Launch, Token and Refusal is set.
type Problem struct {
	// Launch is the failure that stopped a launch, with its Zone, InstanceType and SpotOnly set to those of the attempt.
	Launch *LaunchFailure
	// Token is that of the lifecycle action that was abandoned, by an answer or because it TimedOut.
	Token    string
	TimedOut bool
	// Refusal is why a scheduled action changed nothing.
	Refusal error

	_ struct{}
}

// ActivityKind says what an [Activity] does. More kinds may be added.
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

// ActivityStatus is how far an [Activity] has got. The values are those of the API's StatusCode.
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

// OpenActivity returns the activity that the given instance is in the middle of. Its Cause is that of its events, and
// must not be written to.
func (g Group) OpenActivity(instanceID string) (Activity, bool) {
	if m := g.member(instanceID); m != nil && m.activity != nil {
		return *m.activity, true
	}
	return Activity{}, false
}

// startActivity numbers and reports a new activity.
func (d *draft) startActivity(a Activity) *Activity {
	d.activitiesMade++
	a.ID, a.Start = d.activitiesMade, d.time()
	return d.report(a)
}

// note reports an activity that ends as it starts.
func (d *draft) note(a Activity) {
	a.End = d.time()
	d.startActivity(a)
}

func (d *draft) setStatus(m *member, status ActivityStatus) {
	if a := *m.activity; a.Status != status {
		a.Status = status
		m.activity = d.report(a)
	}
}

func (d *draft) endActivity(m *member, status ActivityStatus, problem *Problem) {
	a := *m.activity
	a.Status, a.End, a.Problem = status, d.time(), problem
	d.emit(ActivityChanged{At: a.End, Activity: a})
	if launchesOrEnds := routes[a.Kind].hooks != ""; launchesOrEnds && !m.State.IsWarm() { // POL-12
		d.startCooldown(a.ID)
	}
	d.dropActions(m)
	m.activity, m.phase, m.stepAt = nil, noActivity, never
}

func (d *draft) report(a Activity) *Activity {
	d.emit(ActivityChanged{At: d.time(), Activity: a})
	return &a
}

// anOpenActivity returns the id of some open activity.
func (g *Group) anOpenActivity() (int, bool) {
	if m := g.index.busy.Min(); m != nil {
		return m.activity.ID, true
	}
	return 0, false
}

func blockedBy(activityID int, rule, format string, args ...any) *Refusal {
	r := refuse(ErrBusy, rule, format, args...)
	r.Activity = activityID
	return r
}
