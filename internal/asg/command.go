// Package asg is the part of package capacity's vocabulary that only the fake and the harness need: the commands that a
// user sends through the SDK instead, and the details from which the fake words AWS's replies. The rules are all in
// capacity, which imports this package. So where a command carries one of capacity's types, that is a type parameter.
package asg

import "time"

// Command is any type that embeds [Mark].
type Command interface{ isCommand() }

// Mark makes a type a [Command], here or in package capacity.
type Mark struct{}

func (Mark) isCommand() {}

// Put is PutLifecycleHook, PutWarmPool or PutScheduledUpdateGroupAction, for a capacity.Hook, a capacity.WarmPool or a
// [Schedule]. It replaces the pool, or whatever has the same name. Waits that have begun keep their terms, and warm
// instances at rest stay as they are.
type Put[T any] struct {
	Value T
	Mark
}

// Remove is DeleteLifecycleHook, DeleteScheduledAction or DeletePolicy, for a capacity.Hook, a [Schedule] or a
// capacity.TrackingPolicy. Launches that wait on a removed hook are abandoned, and terminations continue.
type Remove[T any] struct {
	Name string
	Mark
}

// Attach is AttachInstances, for values of capacity.Instance. It always raises desired.
type Attach[Instance any] struct {
	// Instances each need an ID and a Zone. Their Type, Spot and Launched are kept too. If a Machine is given, it must
	// be running.
	Instances []Instance
	Mark
}

// Delete is DeleteAutoScalingGroup. The group outlasts the command: it ends its instances as it advances, and is gone
// a little after the last of them. Without Force, only an empty group with no open activity is accepted.
type Delete struct {
	Force bool
	Mark
}

// DeletionProtection says which deletions a group refuses. The values are the API's; empty means none.
type DeletionProtection string

// The levels of deletion protection.
const (
	PreventNoDeletion    DeletionProtection = "none"
	PreventForceDeletion DeletionProtection = "prevent-force-deletion"
	PreventAllDeletion   DeletionProtection = "prevent-all-deletion"
)

// Heartbeat is RecordLifecycleActionHeartbeat: it starts the timeout again, up to the hook's MaxWait.
// It needs the hook's name, and the instance's id or the token.
type Heartbeat struct {
	Hook, InstanceID, Token string
	Mark
}

// DeleteWarmPool is the operation of that name. Without Force, only an empty pool is accepted. With it, the pool stays
// until its instances have gone, which retained ones do only on request.
type DeleteWarmPool struct {
	Force bool
	Mark
}

// LaunchNow is LaunchInstances: the instances are Pending when the command returns, and desired has risen by what was
// launched. A shortfall is no refusal; it shows as a failed activity.
type LaunchNow struct {
	Units int
	// Zone may be empty if the group has only one.
	Zone string
	// Retry raises desired by all of Units, so that the group makes up a shortfall later.
	Retry bool
	Mark
}

// SetHealth is SetInstanceHealth.
type SetHealth struct {
	InstanceID string
	Healthy    bool
	// IgnoreGracePeriod lets an instance be marked unhealthy within its grace period, which is otherwise refused.
	IgnoreGracePeriod bool
	Mark
}

// SetProtection is SetInstanceProtection: protection from scale-in.
type SetProtection struct {
	InstanceIDs []string
	Protected   bool
	Mark
}

// SetDrainTime says how much longer the load balancers need to drain an instance, where that differs from
// the group's DeregistrationDelay: it may never have been registered, or have been deregistered earlier (LB-03).
// The instance's activity must be at [StatusDraining].
type SetDrainTime struct {
	InstanceID string
	Remaining  time.Duration
	Mark
}

// CancelRefresh is CancelInstanceRefresh. It undoes nothing, and replacements that have been ordered go through.
type CancelRefresh struct {
	// AtOnce ends the refresh without waiting for open activities.
	AtOnce bool
	Mark
}

// RollbackRefresh is RollbackInstanceRefresh: it replaces the instances that don't match the group's own configuration.
type RollbackRefresh struct{ Mark }
