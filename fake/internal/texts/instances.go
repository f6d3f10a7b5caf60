package texts

// Terminating, moving and protecting a group's instances.
var (
	InstanceUnmanaged = fromAWS("TERM-04", validation,
		"Instance Id not found - No managed instance found for instance ID: %s")
	TerminateAtMin = fromAWS("TERM-03", validation, "Currently, desiredSize equals minSize (%d). Terminating instance "+
		"without replacement will violate group's min size constraint. Either set shouldDecrementDesiredCapacity flag to "+
		"false or lower group's min size.")
	InstanceRetained = fromAWS("TERM-18", validation, "The instance %s is in a Retained state and can't be terminated while "+
		"decreasing desired capacity. To terminate these instances, retry without decreasing the Auto Scaling group's "+
		"desired capacity.")
	InstanceIDOrIDs = ours(validation, "The request must give either InstanceId or InstanceIds.")
	BatchNeedsGroup = ours(validation, "AutoScalingGroupName is required with InstanceIds.")

	// The plural, and the words for leaving standby, are patterned on the others.
	MoveOutOfBounds = fromAWS("MOVE-02, MOVE-08, MOVE-09", validation, "AutoScalingGroup %s has min-size=%d, max-size=%d, "+
		"and desired-size=%d. To %s %s, please update the AutoScalingGroup sizes appropriately.")
	InstanceInvalid     = fromAWS("MOVE-03", validation, "Instance [%s] is invalid.")
	InstanceInOtherZone = fromAWS("MOVE-04", validation,
		"The list of availability zones [%s] for the group %s does not contain the zone occupied by the instance %s [%s]")
	InstanceImageGone    = ours(validation, "The image %s of the instance %s no longer exists.")
	InstanceHasGroup     = fromAWS("MOVE-05", validation, "The Instance: %s is already part of AutoScalingGroup:%s")
	InstanceNotInGroup   = fromAWS("MOVE-11", validation, "The instance %s is not part of Auto Scaling group %s.")
	InstanceNotInState   = fromAWS("MOVE-10, MOVE-13, MOVE-15, MOVE-21", validation, "The instance %s is not in %s.")
	AttachWhileSuspended = fromAWS("PROC-05", validation,
		"Cannot attach instances to AutoScalingGroup %s while the Launch process is suspended")
	ExitStandbyWhileSuspended = fromAWS("PROC-05", validation,
		"Cannot move instances out of Standby for AutoScalingGroup %s while the Launch process is suspended")
	TooManyToDetach = fromAWS("reproio/ecs_deploy#39", validation,
		"List exceeds the maximum number of instances to detach. Please retry your request with fewer instances.")
	TooManyToProtect = fromAWS("MOVE-19", validation,
		"Exceeded maximum allowed instances to protect simultaneously; can provide at most 50 instances.")

	HealthStatusUnknown = fromAWS("HLTH-08", validation, "Valid instance health states are: [Healthy, Unhealthy].")
	InstanceNotFound    = fromAWS("HLTH-04", validation, "Instance Id not found - Instance %s not found")
	InstanceTooYoung    = fromAWS("HLTH-03", validation,
		"The age of the instance (%d seconds) is less than the configured grace period of %d seconds")
)

// Lifecycle actions.
var (
	NoActionWithToken  = fromAWS("HOOK-06", validation, "No active Lifecycle Action found with token %s")
	NoActionOnInstance = fromAWS("HOOK-06", validation, "No active Lifecycle Action found with instance ID %s")
	NoActionOnHook     = fromAWS("HOOK-06", validation,
		"No active Lifecycle Action found with instance ID %s and HookName %s")
	NoHookWithName = fromAWS("HOOK-11", validation, "No Lifecycle Hook found with name '%s' for group '%s'")
	TooManyHooks   = fromAWS("WIRE-21", limitExceeded, "You cannot have more than 50 hooks per Auto Scaling group")
)

// LaunchInstances.
var (
	LaunchTokenReused = fromAWS("SYNC-03", "IdempotentParameterMismatch",
		"Different request parameters found in the last request used with the provided token name")
	LaunchWithPool      = ours("UnsupportedOperation", "A group with a warm pool cannot launch on request.")
	LaunchInOtherSubnet = ours(validation, "Subnet %s is not one of the subnets of group %s.")
)
