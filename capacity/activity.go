package capacity

import (
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

// Activity is a scaling activity: one instance's move from one state to another, or a note that the group writes. It is
// also the [Event] for its start, and for each change of its status.
type Activity struct {
	// At is when it last changed.
	At time.Time
	// ID numbers the group's activities from 1, in order of starting.
	ID int
	// Kind is such as "launch" or "terminate". Status is the API's StatusCode, such as "Successful".
	Kind   asg.ActivityKind
	Status asg.ActivityStatus
	// End is zero while the activity is open.
	Start, End time.Time
	// InstanceID is empty for a failed launch and for a note.
	InstanceID string
	Zone       string
	Cause      *Cause
	// Failure is what stopped a launch, with its Zone, InstanceType and SpotOnly set to those of the attempt.
	Failure *LaunchFailure
	// Problem is any other reason why the activity failed or was cancelled, or nil.
	Problem *asg.Problem
}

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

func (d *draft) setStatus(m *member, status asg.ActivityStatus) {
	if a := *m.activity; a.Status != status {
		a.Status = status
		m.activity = d.report(a)
	}
}

func (d *draft) endActivity(m *member, status asg.ActivityStatus, problem *asg.Problem) {
	a := *m.activity
	a.At, a.End, a.Status, a.Problem = d.time(), d.time(), status, problem
	d.emit(a)
	if launchesOrEnds := routes[a.Kind].hooks != ""; launchesOrEnds && !m.State.IsWarm() { // POL-12
		d.startCooldown(a.ID)
	}
	d.dropActions(m)
	m.activity, m.phase, m.stepAt = nil, noActivity, never
}

func (d *draft) report(a Activity) *Activity {
	a.At = d.time()
	d.emit(a)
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
