package texts

const hookChecks = "aws/aws-emulator-evaluation-suite"

// The refusals of PutLifecycleHook, and of the hooks given to CreateAutoScalingGroup.
var (
	HookTransition = fromAWS(hookChecks, validation, "'LifecycleTransition' must be one of: "+
		"autoscaling:EC2_INSTANCE_LAUNCHING, autoscaling:EC2_INSTANCE_TERMINATING")
	HookDefaultResult = fromAWS(hookChecks, validation, "'DefaultResult' must be one of: CONTINUE, ABANDON")
	HookTimeout       = fromAWS(preflight, validation, "HeartbeatTimeout must be between 30 and 7200 seconds")
	HookTargetNotARN  = fromAWS(preflight, validation, "'NotificationTargetARN' must be a valid ARN.")
	HookNeedsTarget   = fromAWS(preflight, validation,
		"'NotificationTargetARN' parameter required when 'RoleARN' parameter is specified")
	HookFunctionWithRole = fromAWS(preflight, validation, "'RoleARN' parameter should not be specified when "+
		"'NotificationTargetARN' is a Lambda function. Remove 'RoleARN' from your request and try again.")
	HookNeedsRole = fromAWS("NOTE-03", validation,
		"'RoleARN' parameter required when 'NotificationTargetARN' parameter is specified")
	HookTestFailed = fromAWS("NOTE-02", validation, "Unable to publish test message to notification target %s using "+
		"IAM role %s. Please check your target and role configuration and try to put lifecycle hook again.")
	HookGroupNotFound = fromAWS("NF-10", validation, "Group %s not found")
)
