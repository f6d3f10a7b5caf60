package texts

// ByRule holds the words for the refusals of package capacity. A key is a refusal's case, or its rule and the operation, or
// its rule alone, and they are tried in that order. The parts in braces are for [Text.Fill].
var ByRule = map[string]Text{
	// A group's size and settings.
	"GRP-02": fromAWS("GRP-02", validation,
		"Desired capacity:{value} must be between the specified min size:{min} and max size:{max}"),
	"GRP-03": fromAWS("GRP-03", validation, "Max bound, {max}, must be greater than or equal to min bound, {min}"),
	"GRP-04": fromAWS("GRP-04", validation, "Min bound, {min}, must be non-negative"),
	"SET-02": fromAWS("SET-02", validation,
		"New SetDesiredCapacity value {value} is above max value {max} for the AutoScalingGroup."),
	"SET-03": fromAWS("SET-03", validation,
		"New SetDesiredCapacity value {value} is below min value {min} for the AutoScalingGroup."),
	"SET-04": fromAWS("SET-04", validation, "New SetDesiredCapacity value {value} is negative."),
	"SET-06": fromAWS("SET-06", activityInProgress, "Scaling activity {activity} is in progress and blocks this action"),
	"HLTH-09": fromAWS("HLTH-09", validation,
		"The difference between MaxHealthyPercentage and MinHealthyPercentage must be less than or equal to 100."),
	"LIFE-01 CreateAutoScalingGroup": fromAWS(preflight, validation,
		"maxInstanceLifetime must be between 86400 and 31536000 seconds (inclusive)."),
	"LIFE-01": fromAWS("hashicorp/terraform-provider-aws#20844", validation, "maxInstanceLifetime must be either equal to 0 "+
		"or between 86400 and 31536000 seconds (inclusive). A value of 0 is used to remove a previously set value."),
	"PICK-12": fromAWS("PICK-12", validation,
		"[{name}] is not a valid termination policy. Valid termination policies are: [{policies}]."),
	"PROC-02": fromAWS("PROC-02", validation,
		"Request contained illegal suspendable process names: [{name}].Valid names are :[{processes}]."),
	"WT-05": fromAWS("WT-05", validation,
		"Cannot add same instance type override more than once. Remove these duplicates from the request and try again: [{name}]"),

	// Deleting a group, and its warm pool.
	"DEL-01": fromAWS("DEL-01", "ResourceInUse", notEmpty),
	"DEL-02": fromAWS("DEL-02", "ResourceInUse",
		notEmpty+" Also, you can’t delete it while there are instances that are part of a warm pool."),
	"DEL-03": fromAWS("DEL-03", activityInProgress,
		"You cannot delete an AutoScalingGroup while there are scaling activities in progress for that group."),
	"DEL-07": fromAWS("DEL-07", validation, "The AutoScaling group may not be modified while it is pending delete"),
	"DEL-08": fromAWS("DEL-08", validation, "Processes may not be suspended while the AutoScaling group is pending delete"),
	"DEL-12": fromAWS("DEL-12", validation, "You cannot delete this group because its deletion protection is set to {name}. "+
		"If you are sure that you want to delete this group, remove deletion protection for the group and try again."),
	"DEL-13": fromAWS("DEL-13", validation, "You can't force delete this Auto Scaling group because the TerminateHookAbandon "+
		"retention trigger is set to retain. Change the retention trigger to terminate and try again."),
	"WARM-04": fromAWS("WARM-04", validation, "No warm pool found for Auto Scaling group '{group}'."),
	"WARM-05": fromAWS("WARM-05", "ResourceInUse",
		"You cannot delete a warm pool while there are instances still in it unless you use the force delete option."),
	// Only the words up to "Spot Instances" are known to be AWS's, from badmintoncryer/cdk-preflight.
	"WARM-03": ours(validation,
		"You can't add a warm pool to an Auto Scaling group that requests Spot Instances or has instance weights."),

	// Instances.
	"TERM-03": fromAWS("TERM-03", validation, "Currently, desiredSize equals minSize ({min}). Terminating instance without "+
		"replacement will violate group's min size constraint. Either set shouldDecrementDesiredCapacity flag to false or lower "+
		"group's min size."),
	"TERM-04": fromAWS("TERM-04", validation, unmanaged+"{instance}"),
	"TERM-09": fromAWS("TERM-09", activityInProgress, "Activity {activity} is in progress."),
	"TERM-18": fromAWS("TERM-18", validation, "The instance {instance} is in a Retained state and can't be terminated while "+
		"decreasing desired capacity. To terminate these instances, retry without decreasing the Auto Scaling group's desired "+
		"capacity."),
	"MOVE-04": fromAWS("MOVE-04", validation, "The list of availability zones [{zones}] for the group {group} does not "+
		"contain the zone occupied by the instance {instance} [{name}]"),
	"MOVE-11": fromAWS("MOVE-11", validation, "The instance {instance} is not part of Auto Scaling group {group}."),
	"MOVE-19 DetachInstances": fromAWS("reproio/ecs_deploy#39", validation,
		"List exceeds the maximum number of instances to detach. Please retry your request with fewer instances."),
	"MOVE-19 SetInstanceProtection": fromAWS("MOVE-19", validation,
		"Exceeded maximum allowed instances to protect simultaneously; can provide at most 50 instances."),
	"PROC-05 AttachInstances": fromAWS("PROC-05", validation,
		"Cannot attach instances to AutoScalingGroup {group} while the Launch process is suspended"),
	"PROC-05 ExitStandby": fromAWS("PROC-05", validation,
		"Cannot move instances out of Standby for AutoScalingGroup {group} while the Launch process is suspended"),
	"HLTH-03": fromAWS("HLTH-03", validation,
		"The age of the instance ({value} seconds) is less than the configured grace period of {grace} seconds"),
	"wrong state":      fromAWS("MOVE-10, MOVE-13, MOVE-15, MOVE-21", validation, "The instance {instance} is not in {name}."),
	"launch with pool": ours("UnsupportedOperation", "A group with a warm pool cannot launch on request."),
	// The plural, and the words for leaving standby, are patterned on the others.
	"MOVE-02": outOfBounds("MOVE-02", "attach"),
	"MOVE-08": outOfBounds("MOVE-08", "detach"),
	"MOVE-09": outOfBounds("MOVE-09", "place into standby"),
	"MOVE-16": outOfBounds("MOVE-09", "move out of standby"),

	// Hooks.
	"HOOK-06":       fromAWS("HOOK-06", validation, "No active Lifecycle Action found with instance ID {instance}"),
	"unknown token": fromAWS("HOOK-06", validation, "No active Lifecycle Action found with token {name}"),
	"other hook": fromAWS("HOOK-06", validation,
		"No active Lifecycle Action found with instance ID {instance} and HookName {name}"),
	"HOOK-11": fromAWS("HOOK-11", validation, "No Lifecycle Hook found with name '{name}' for group '{group}'"),
	"WIRE-21": fromAWS("WIRE-21", limitExceeded, "You cannot have more than 50 hooks per Auto Scaling group"),

	// Instance refreshes.
	"REFR-01": fromAWS("REFR-01", "InstanceRefreshInProgress",
		"An Instance Refresh is already in progress and blocks the execution of this Instance Refresh."),
	"REFR-06": fromAWS("REFR-06", noRefresh,
		"No in progress, baking, pending, or cancelling Instance Refresh found for Auto Scaling group {group}."),
	"REFR-08": fromAWS("REFR-08", validation, "MinHealthyPercentage is required to use MaxHealthyPercentage. Specify "+
		"MinHealthyPercentage, or remove MaxHealthyPercentage, and try again."),
	"REFR-10": fromAWS("REFR-10", validation, "Checkpoint percentages must be sorted in ascending order with no duplicates."),
	"REFR-12": fromAWS("REFR-12", noRefresh,
		"No in progress or baking Instance Refresh found for Auto Scaling group {group}."),
	"REFR-13": ours(irreversible, "A refresh without a desired configuration cannot be rolled back."),
	"REFR-55": fromAWS("REFR-55", validation, "The request isn’t valid. The AutoRollback parameter cannot be set to true "+
		"when the DesiredConfiguration parameter is empty. Set AutoRollback to false or specify a desired configuration and try "+
		"again."),
	"floating version": fromAWS("REFR-13", irreversible, "This Auto Scaling group's launch template version isn't compatible "+
		"with a rollback. Rollbacks are not supported when the Auto Scaling group uses the launch template's '$Latest' or "+
		"'$Default' version."),

	// Scheduled actions.
	"SCHD-02": ScheduleStartTaken,
	"SCHD-04": fromAWS("SCHD-04", validation, "Given end time must be after start time"),
	"SCHD-05": fromAWS("SCHD-05", validation, "Scheduled action name not found"),
	"no start": fromAWS(preflight, validation,
		"Scheduled start time must be specified for non-recurrent future group action"),
	"past start":     fromAWS("SCHD-04", validation, "Given start time is in the past"),
	"past end":       fromAWS(preflight, validation, "Given end time is in the past"),
	"many schedules": fromAWS("WIRE-21", limitExceeded, "The maximum limit of 125 scheduled actions has been reached."),

	// Scaling policies.
	"POL-03": fromAWS("POL-03", validation, "Your policies can have at most 20 StepAdjustments."),
	"POL-08": fromAWS("POL-08", activityInProgress,
		"Scaling activity is in progress and blocks the execution of this policy"),
	"POL-10":        fromAWS("POL-10", validation, "MinAdjustmentMagnitude is not supported by the specified adjustment type."),
	"backward step": fromAWS(preflight, validation, "LowerBound must be less than the UpperBound for StepAdjustment"),
	"steps overlap": fromAWS(preflight, validation, "StepAdjustment intervals cannot overlap"),
	"steps apart":   fromAWS(preflight, validation, "StepAdjustment intervals cannot have gaps between them"),
	"step amount": fromAWS(preflight, validation,
		"The lowest value for ScalingAdjustment parameter is 0 with the specified adjustment type"),
	"amount": fromAWS(preflight, validation, "The lower range for adjustment is 0 with the specified adjustment type"),
	"target": fromAWS(preflight, validation, "Target value must be between 8.51592E-12 and 1.174271E17"),
}

const (
	activityInProgress = "ScalingActivityInProgress"
	noRefresh          = "ActiveInstanceRefreshNotFound"
	irreversible       = "IrreversibleInstanceRefresh"
	notEmpty           = "You cannot delete an AutoScalingGroup while there are instances or pending Spot instance request(s) " +
		"still in the group."
)

func outOfBounds(source, verb string) Text {
	return fromAWS(source, validation, "AutoScalingGroup {group} has min-size={min}, max-size={max}, and desired-size={desired}. "+
		"To "+verb+" {count}, please update the AutoScalingGroup sizes appropriately.")
}
