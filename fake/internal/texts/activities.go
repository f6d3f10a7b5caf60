package texts

import (
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

// An activity's description, besides [Descriptions].
var (
	ExecutingSchedule = fromAWS("ACT-01", inReply, "Executing scheduled action %s")
	SkippingSchedule  = fromAWS("PROC-11", inReply,
		"Skipping scheduled action %s since scheduled actions are suspended for the group.")
	WithStatusReason = fromAWS("FAIL-01", inReply, "%s.  Status Reason: %s")
)

// An activity's status message.
var (
	ScheduleChangedNothing = ours(inReply, "The action changed nothing: %v.")
	ActionAbandoned        = fromAWS("HOOK-03", inReply, abandoned+"Lifecycle Action Completed with ABANDON Result")
	ActionTimedOut         = fromAWS("HOOK-03", inReply, abandoned+"Heartbeat Timeout")
)

const abandoned = "Instance failed to complete user's Lifecycle Action: Lifecycle Action with token %s was abandoned: "

// CauseSentence is one sentence of an activity's cause: a time, and one of the texts below.
var CauseSentence = fromAWS("ACT-02", inReply, "At %s %s")

// What changed the size of a group or of its warm pool.
var (
	DesiredChanged = fromAWS("ACT-02", inReply, "%s changing the desired capacity from %d to %d.")
	ByCreate       = fromAWS("ACT-02", inReply, "a user request created an AutoScalingGroup")
	ByUpdate       = fromAWS("ACT-02", inReply, "a user request "+newConstraints)
	BySetDesired   = fromAWS("ACT-02", inReply, "a user request explicitly set group desired capacity")
	ByDelete       = fromAWS("ACT-09", inReply, "a user request force deleted AutoScaling group")
	ByAlarm        = fromAWS("ACT-02", inReply, "a monitor alarm %s in state ALARM triggered policy %s")
	ByPolicy       = fromAWS(publicReport, inReply, "a user request executed policy %s")
	BySchedule     = fromAWS("SCHD-01", inReply, "a scheduled action "+newConstraints)

	PoolChanged    = fromAWS("WARM-57", inReply, "a user request %s changing the capacity of WarmPool from %d to %d.")
	ByNewPool      = fromAWS("WARM-57", inReply, "put a new WarmPool with MinSize: %d and MaxGroupPreparedCapacity: %s")
	ByGroupMax     = fromAWS("WARM-57", inReply, "update of AutoScalingGroup max capacity from max: %d to max: %d")
	ByPoolMin      = fromAWS("WARM-57", inReply, "update of WarmPool MinSize from min: %d to min: %d")
	ByPoolPrepared = fromAWS("WARM-57", inReply,
		"update of WarmPool MinSize and MaxGroupPreparedCapacity from min: %d to min: %d, max: %s to max: %s")
)

const (
	newConstraints = "update of AutoScalingGroup constraints to min: %d, max: %d, desired: %d"
	difference     = "in response to a difference between desired and actual capacity"
)

// What the group decided. A text that ends in %s takes the end of its sentence: a full stop, Shrinking or Increasing.
var (
	Shrinking  = fromAWS("ACT-04", inReply, ", shrinking the capacity from %d to %d.")
	Increasing = fromAWS("ACT-03", inReply, ", increasing the capacity from %d to %d.")

	ScaledOut  = fromAWS("ACT-03", inReply, "an instance was started "+difference+"%s")
	ScaledIn   = fromAWS("ACT-04", inReply, "an instance was taken out of service "+difference+"%s")
	PoolShrunk = fromAWS("WARM-58", inReply,
		"an instance was taken out of service "+difference+", shrinking the capacity.")
	Selected        = fromAWS("ACT-04", inReply, "instance %s was selected for termination.")
	SelectedForPool = fromAWS("WARM-58", inReply, "instance %s was selected for scale in to warm pool.")
	Equilibrium     = fromAWS("PICK-06", inReply, "group reached equilibrium.")

	LaunchedToRebalance = fromAWS("PICK-09", inReply, "availability zones %s had %s instances respectively. An instance was "+
		"launched to aid in balancing the group's zones.")
	Rebalanced = fromAWS("PICK-10", inReply, "instances were launched to balance instances in zones %s with other zones "+
		"resulting in more than desired number of instances in the group.")

	ScheduleExecuted = ours(inReply, "the scheduled action %s executed.")
	ScheduleWasDue   = ours(inReply, "the scheduled action %s was due.")
	LoadedMidway     = ours(inReply, "instance %s was loaded in the middle of this activity.")
)

// A replacement, and what it answers.
var (
	LaunchedFor = fromAWS("ACT-06", inReply, "an instance was launched in response to %s.")
	RemovedFor  = fromAWS("ACT-05", inReply, "an instance was taken out of service in response to %s.")

	ForUnhealthy = fromAWS("ACT-06", inReply, "an unhealthy instance needing to be replaced")
)

// Descriptions begin the description of each kind of activity.
var Descriptions = map[asg.ActivityKind]Text{
	asg.ActivityLaunch:        fromAWS("ACT-01", inReply, "Launching a new EC2 instance"),
	asg.ActivityTerminate:     fromAWS("ACT-01", inReply, "Terminating EC2 instance"),
	asg.ActivityAttach:        fromAWS("MOVE-50", inReply, "Attaching an existing EC2 instance"),
	asg.ActivityDetach:        fromAWS("MOVE-07", inReply, "Detaching EC2 instance"),
	asg.ActivityEnterStandby:  fromAWS("MOVE-12", inReply, "Moving EC2 instance to Standby"),
	asg.ActivityExitStandby:   fromAWS("MOVE-14", inReply, "Moving EC2 instance out of Standby"),
	asg.ActivityPoolLaunch:    fromAWS("WARM-56", inReply, "Launching a new EC2 instance into warm pool"),
	asg.ActivityPoolLeave:     fromAWS("WARM-56", inReply, "Launching a new EC2 instance from warm pool"),
	asg.ActivityPoolReturn:    fromAWS("WARM-56", inReply, "Scaling in EC2 instance into warm pool"),
	asg.ActivityPoolTerminate: fromAWS("WARM-56", inReply, "Terminating EC2 instance from warm pool"),
	asg.ActivityAllProtected: fromAWS("PICK-06", inReply,
		"Could not scale to desired capacity because all remaining instances are protected from scale-in."),
}

// Triggers name what a replacement answers, for [LaunchedFor] and [RemovedFor].
var Triggers = map[capacity.Reason]Text{
	capacity.ReasonMarkedUnhealthy: fromAWS("ACT-05", inReply, "a user health-check"),
	capacity.ReasonMachineLost: fromAWS("ACT-05", inReply,
		"an EC2 health check indicating it has been terminated or stopped"),
	capacity.ReasonImpaired:         fromAWS(publicReport, inReply, "an EC2 instance status checks failure"),
	capacity.ReasonLoadBalancer:     fromAWS("ACT-05", inReply, "an ELB system health check failure"),
	capacity.ReasonAbandoned:        fromAWS("ACT-05", inReply, "a launch failure"),
	capacity.ReasonRefresh:          fromAWS("ACT-52", inReply, "an instance refresh"),
	capacity.ReasonLifetime:         ours(inReply, "the maximum instance lifetime"),
	capacity.ReasonNewShares:        ours(inReply, "a change of the group's purchase options"),
	capacity.ReasonSpotWarning:      fromAWS("SPOT-02", inReply, "an EC2 instance rebalance recommendation"),
	capacity.ReasonSpotInterruption: fromAWS("SPOT-02", inReply, "an EC2 Spot Instance interruption notice"),
}

// Requested say that a user asked for an activity. Their parts are the instance, the end of the sentence and the capacity.
var Requested = map[asg.ActivityKind]Text{
	asg.ActivityTerminate: fromAWS("TERM-02", inReply,
		"instance %[1]s was taken out of service in response to a user request%[2]s"),
	asg.ActivityDetach:       fromAWS("MOVE-07", inReply, "instance %[1]s was detached in response to a user request%[2]s"),
	asg.ActivityEnterStandby: fromAWS("MOVE-12", inReply, "instance %[1]s was moved to standby in response to a user request%[2]s"),
	asg.ActivityExitStandby: fromAWS("MOVE-14", inReply,
		"instance %[1]s was moved out of standby in response to a user request%[2]s"),
	asg.ActivityLaunch: ours(inReply, "an instance was launched in response to a user request%[2]s"),
	asg.ActivityAttach: fromAWS("MOVE-50", inReply,
		"an instance was added in response to user request. Keeping the capacity at the new %[3]d."),
}
