package texts

// The refusals of PutLifecycleHook, and of the hooks given to CreateAutoScalingGroup.
var (
	HookTransition = fromAWS("HOOK-51", validation, "'LifecycleTransition' must be one of: "+
		"autoscaling:EC2_INSTANCE_LAUNCHING, autoscaling:EC2_INSTANCE_TERMINATING")
	HookDefaultResult = fromAWS("HOOK-51", validation, "'DefaultResult' must be one of: CONTINUE, ABANDON")
	HookZeroTimeout   = ours(validation, "The heartbeat timeout of hook %s must be from 30 to 7200 seconds, not 0.")
	HookNeedsRole     = fromAWS("NOTE-03", validation,
		"'RoleARN' parameter required when 'NotificationTargetARN' parameter is specified")
	HookTestFailed = fromAWS("NOTE-02", validation, "Unable to publish test message to notification target %s using "+
		"IAM role %s. Please check your target and role configuration and try to put lifecycle hook again.")
	HookGroupNotFound = fromAWS("NF-10", validation, "Group %s not found")
)
