package rules_test

import (
	"strconv"
	"strings"
)

// shorthands are the calls that many transcripts make. $1 and $2 are the words that follow, and the rest of the line
// adds or replaces parameters.
var shorthands = map[string]string{
	"update":   "UpdateAutoScalingGroup web",
	"desired":  "SetDesiredCapacity web DesiredCapacity=$1",
	"delete":   "DeleteAutoScalingGroup web",
	"suspend":  "SuspendProcesses web ScalingProcesses=[$1]",
	"resume":   "ResumeProcesses web ScalingProcesses=[$1]",
	"schedule": "PutScheduledUpdateGroupAction web ScheduledActionName=$1",
	"policy":   "PutScalingPolicy web PolicyName=$1",
	"execute":  "ExecutePolicy web PolicyName=$1",

	"configuration": "CreateLaunchConfiguration LaunchConfigurationName=$1 ImageId={ami} InstanceType=t3.nano",

	"terminate":         "TerminateInstanceInAutoScalingGroup InstanceId={$1} ShouldDecrementDesiredCapacity=false",
	"terminate-shrink":  "TerminateInstanceInAutoScalingGroup InstanceId={$1} ShouldDecrementDesiredCapacity=true",
	"detach":            "DetachInstances web InstanceIds=[{$1}] ShouldDecrementDesiredCapacity=false",
	"detach-shrink":     "DetachInstances web InstanceIds=[{$1}] ShouldDecrementDesiredCapacity=true",
	"standby":           "EnterStandby web InstanceIds=[{$1}] ShouldDecrementDesiredCapacity=false",
	"standby-shrink":    "EnterStandby web InstanceIds=[{$1}] ShouldDecrementDesiredCapacity=true",
	"exit-standby":      "ExitStandby web InstanceIds=[{$1}]",
	"attach":            "AttachInstances web InstanceIds=[{$1}]",
	"protect":           "SetInstanceProtection web InstanceIds=[{$1}] ProtectedFromScaleIn=true",
	"unprotect":         "SetInstanceProtection web InstanceIds=[{$1}] ProtectedFromScaleIn=false",
	"mark-unhealthy":    "SetInstanceHealth InstanceId={$1} HealthStatus=Unhealthy",
	"terminate-via-ec2": "ec2 TerminateInstances InstanceId=[{$1}]",

	"launch-hook":    "PutLifecycleHook web LifecycleHookName=$1 LifecycleTransition=autoscaling:EC2_INSTANCE_LAUNCHING",
	"terminate-hook": "PutLifecycleHook web LifecycleHookName=$1 LifecycleTransition=autoscaling:EC2_INSTANCE_TERMINATING",
	"continue":       "CompleteLifecycleAction web LifecycleHookName=$1 InstanceId={$2} LifecycleActionResult=CONTINUE",
	"abandon":        "CompleteLifecycleAction web LifecycleHookName=$1 InstanceId={$2} LifecycleActionResult=ABANDON",
	"heartbeat":      "RecordLifecycleActionHeartbeat web LifecycleHookName=$1 InstanceId={$2}",
}

func expandShorthand(call, rest string) string {
	for n := 1; strings.Contains(call, "$"+strconv.Itoa(n)); n++ {
		var word string
		word, rest = firstWord(rest)
		call = strings.ReplaceAll(call, "$"+strconv.Itoa(n), word)
	}
	return call + " " + rest
}

func predefinedNames() names {
	return names{
		"ami":     "ami-0123456789abcdef0",
		"unknown": "i-0123456789abcdef0",
		"space":   " ",
		"topic":   "arn:aws:sns:us-east-1:123456789012:news",

		"v1":     "LaunchTemplate=(LaunchTemplateName=app Version=1)",
		"v2":     "LaunchTemplate=(LaunchTemplateName=app Version=2)",
		"retain": "InstanceLifecyclePolicy.RetentionTriggers.TerminateHookAbandon=retain",

		"mixed": "LaunchTemplate=- " +
			"MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification=(LaunchTemplateName=app Version=1)",
		"overrides":    "MixedInstancesPolicy.LaunchTemplate.Overrides",
		"on-demand":    "MixedInstancesPolicy.InstancesDistribution.OnDemandPercentageAboveBaseCapacity",
		"distribution": "MixedInstancesPolicy.InstancesDistribution",
		"requirements": "InstanceRequirements.VCpuCount.Min=2 InstanceRequirements.MemoryMiB.Min=0",
	}
}
