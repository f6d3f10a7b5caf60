package autoscaling

import (
	"sync"
)

// Support says how much of an operation the fake has.
type Support string

// The levels of support. An operation that has neither is refused.
const (
	// Modelled operations change or report capacity by the rules.
	Modelled Support = "modelled"
	// StoredOnly operations keep or list things that have no effect here.
	StoredOnly Support = "stored only"
)

var operations = sync.OnceValue(func() map[string]operation {
	return map[string]operation{
		"CreateAutoScalingGroup":       noResult(Modelled, createGroup),
		"UpdateAutoScalingGroup":       noResult(Modelled, updateGroup),
		"DeleteAutoScalingGroup":       noResult(Modelled, deleteGroup),
		"SetDesiredCapacity":           noResult(Modelled, setDesiredCapacity),
		"SuspendProcesses":             noResult(Modelled, suspendProcesses),
		"ResumeProcesses":              noResult(Modelled, resumeProcesses),
		"DescribeAutoScalingGroups":    withResult(Modelled, describeGroups),
		"DescribeAutoScalingInstances": withResult(Modelled, describeInstances),
		"DescribeScalingActivities":    withResult(Modelled, describeActivities),

		"TerminateInstanceInAutoScalingGroup": withResult(Modelled, terminateInstances),
		"AttachInstances":                     noResult(Modelled, attachInstances),
		"DetachInstances":                     withResult(Modelled, detachInstances),
		"EnterStandby":                        withResult(Modelled, enterStandby),
		"ExitStandby":                         withResult(Modelled, exitStandby),
		"SetInstanceProtection":               noResult(Modelled, setInstanceProtection),
		"SetInstanceHealth":                   noResult(Modelled, setInstanceHealth),
		"LaunchInstances":                     withResult(Modelled, launchInstances),

		"CreateLaunchConfiguration":    noResult(Modelled, createConfiguration),
		"DeleteLaunchConfiguration":    noResult(Modelled, deleteConfiguration),
		"DescribeLaunchConfigurations": withResult(Modelled, describeConfigurations),

		"CreateOrUpdateTags": noResult(Modelled, putTags),
		"DeleteTags":         noResult(Modelled, deleteTags),
		"DescribeTags":       withResult(Modelled, describeTags),

		"PutLifecycleHook":               noResult(Modelled, putHook),
		"DeleteLifecycleHook":            noResult(Modelled, deleteHook),
		"DescribeLifecycleHooks":         withResult(Modelled, describeHooks),
		"CompleteLifecycleAction":        noResult(Modelled, completeAction),
		"RecordLifecycleActionHeartbeat": noResult(Modelled, recordHeartbeat),

		"PutWarmPool":      noResult(Modelled, putWarmPool),
		"DeleteWarmPool":   noResult(Modelled, deleteWarmPool),
		"DescribeWarmPool": withResult(Modelled, describeWarmPool),

		"StartInstanceRefresh":      withResult(Modelled, startRefresh),
		"CancelInstanceRefresh":     withResult(Modelled, cancelRefresh),
		"RollbackInstanceRefresh":   withResult(Modelled, rollbackRefresh),
		"DescribeInstanceRefreshes": withResult(Modelled, describeRefreshes),

		"PutScheduledUpdateGroupAction":      noResult(Modelled, putSchedule),
		"BatchPutScheduledUpdateGroupAction": withResult(Modelled, putSchedules),
		"DeleteScheduledAction":              noResult(Modelled, deleteSchedule),
		"BatchDeleteScheduledAction":         withResult(Modelled, deleteSchedules),
		"DescribeScheduledActions":           withResult(Modelled, describeSchedules),

		"PutScalingPolicy": withResult(Modelled, putPolicy),
		"DeletePolicy":     noResult(Modelled, deletePolicy),
		"ExecutePolicy":    noResult(Modelled, executePolicy),
		"DescribePolicies": withResult(Modelled, describePolicies),

		"AttachLoadBalancers":              noResult(Modelled, attachLoadBalancers),
		"DetachLoadBalancers":              noResult(Modelled, detachLoadBalancers),
		"DescribeLoadBalancers":            withResult(Modelled, describeLoadBalancers),
		"AttachLoadBalancerTargetGroups":   noResult(Modelled, attachTargetGroups),
		"DetachLoadBalancerTargetGroups":   noResult(Modelled, detachTargetGroups),
		"DescribeLoadBalancerTargetGroups": withResult(Modelled, describeTargetGroups),
		"AttachTrafficSources":             noResult(Modelled, attachTrafficSources),
		"DetachTrafficSources":             noResult(Modelled, detachTrafficSources),
		"DescribeTrafficSources":           withResult(Modelled, describeTrafficSources),

		"EnableMetricsCollection":            noResult(StoredOnly, enableMetrics),
		"DisableMetricsCollection":           noResult(StoredOnly, disableMetrics),
		"PutNotificationConfiguration":       noResult(StoredOnly, putNotifications),
		"DeleteNotificationConfiguration":    noResult(StoredOnly, deleteNotifications),
		"DescribeNotificationConfigurations": withResult(StoredOnly, describeNotifications),

		"DescribeAccountLimits":                withResult(StoredOnly, describeAccountLimits),
		"DescribeAdjustmentTypes":              withResult(StoredOnly, describeAdjustmentTypes),
		"DescribeAutoScalingNotificationTypes": withResult(StoredOnly, describeNotificationTypes),
		"DescribeLifecycleHookTypes":           withResult(StoredOnly, describeHookTypes),
		"DescribeMetricCollectionTypes":        withResult(StoredOnly, describeMetricTypes),
		"DescribeScalingProcessTypes":          withResult(StoredOnly, describeProcessTypes),
		"DescribeTerminationPolicyTypes":       withResult(StoredOnly, describeTerminationPolicyTypes),
	}
})
