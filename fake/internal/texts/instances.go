package texts

const unmanaged = "Instance Id not found - No managed instance found for instance ID: "

// Terminating, moving and protecting a group's instances.
var (
	InstanceUnmanaged = fromAWS("TERM-04", validation, unmanaged+"%s")
	InstanceIDOrIDs   = ours(validation, "The request must give either InstanceId or InstanceIds.")
	BatchNeedsGroup   = ours(validation, "AutoScalingGroupName is required with InstanceIds.")

	InstanceInvalid   = fromAWS("MOVE-03", validation, "Instance [%s] is invalid.")
	InstanceImageGone = ours(validation, "The image %s of the instance %s no longer exists.")
	InstanceHasGroup  = fromAWS("MOVE-05", validation, "The Instance: %s is already part of AutoScalingGroup:%s")

	HealthStatusUnknown = fromAWS("HLTH-08", validation, "Valid instance health states are: [Healthy, Unhealthy].")
	InstanceNotFound    = fromAWS("HLTH-04", validation, "Instance Id not found - Instance %s not found")
)

// LaunchInstances.
var (
	LaunchTokenReused = fromAWS("SYNC-03", "IdempotentParameterMismatch",
		"Different request parameters found in the last request used with the provided token name")
	LaunchInOtherSubnet = ours(validation, "Subnet %s is not one of the subnets of group %s.")
)
