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
		"CreateAutoScalingGroup":       obey(Modelled, createGroup),
		"UpdateAutoScalingGroup":       obey(Modelled, updateGroup),
		"DeleteAutoScalingGroup":       obey(Modelled, deleteGroup),
		"SetDesiredCapacity":           obey(Modelled, setDesiredCapacity),
		"SuspendProcesses":             obey(Modelled, suspendProcesses),
		"ResumeProcesses":              obey(Modelled, resumeProcesses),
		"DescribeAutoScalingGroups":    answer(Modelled, describeGroups),
		"DescribeAutoScalingInstances": answer(Modelled, describeInstances),
		"DescribeScalingActivities":    answer(Modelled, describeActivities),

		"TerminateInstanceInAutoScalingGroup": answer(Modelled, terminateInstances),
		"AttachInstances":                     obey(Modelled, attachInstances),
		"DetachInstances":                     answer(Modelled, detachInstances),
		"EnterStandby":                        answer(Modelled, enterStandby),
		"ExitStandby":                         answer(Modelled, exitStandby),
		"SetInstanceProtection":               obey(Modelled, setInstanceProtection),
		"SetInstanceHealth":                   obey(Modelled, setInstanceHealth),
		"LaunchInstances":                     answer(Modelled, launchInstances),

		"CreateLaunchConfiguration":    obey(Modelled, createConfiguration),
		"DeleteLaunchConfiguration":    obey(Modelled, deleteConfiguration),
		"DescribeLaunchConfigurations": answer(Modelled, describeConfigurations),

		"CreateOrUpdateTags": obey(Modelled, putTags),
		"DeleteTags":         obey(Modelled, deleteTags),
		"DescribeTags":       answer(Modelled, describeTags),

		"PutLifecycleHook":               obey(Modelled, putHook),
		"DeleteLifecycleHook":            obey(Modelled, deleteHook),
		"DescribeLifecycleHooks":         answer(Modelled, describeHooks),
		"CompleteLifecycleAction":        obey(Modelled, completeAction),
		"RecordLifecycleActionHeartbeat": obey(Modelled, recordHeartbeat),

		"PutWarmPool":      obey(Modelled, putWarmPool),
		"DeleteWarmPool":   obey(Modelled, deleteWarmPool),
		"DescribeWarmPool": answer(Modelled, describeWarmPool),

		"StartInstanceRefresh":      answer(Modelled, startRefresh),
		"CancelInstanceRefresh":     answer(Modelled, cancelRefresh),
		"RollbackInstanceRefresh":   answer(Modelled, rollbackRefresh),
		"DescribeInstanceRefreshes": answer(Modelled, describeRefreshes),

		"PutScheduledUpdateGroupAction":      obey(Modelled, putSchedule),
		"BatchPutScheduledUpdateGroupAction": answer(Modelled, putSchedules),
		"DeleteScheduledAction":              obey(Modelled, deleteSchedule),
		"BatchDeleteScheduledAction":         answer(Modelled, deleteSchedules),
		"DescribeScheduledActions":           answer(Modelled, describeSchedules),

		"PutScalingPolicy": answer(Modelled, putPolicy),
		"DeletePolicy":     obey(Modelled, deletePolicy),
		"ExecutePolicy":    obey(Modelled, executePolicy),
		"DescribePolicies": answer(Modelled, describePolicies),

		"AttachLoadBalancers":              obey(StoredOnly, attachLoadBalancers),
		"DetachLoadBalancers":              obey(StoredOnly, detachLoadBalancers),
		"DescribeLoadBalancers":            answer(StoredOnly, describeLoadBalancers),
		"AttachLoadBalancerTargetGroups":   obey(StoredOnly, attachTargetGroups),
		"DetachLoadBalancerTargetGroups":   obey(StoredOnly, detachTargetGroups),
		"DescribeLoadBalancerTargetGroups": answer(StoredOnly, describeTargetGroups),
		"AttachTrafficSources":             obey(StoredOnly, attachTrafficSources),
		"DetachTrafficSources":             obey(StoredOnly, detachTrafficSources),
		"DescribeTrafficSources":           answer(StoredOnly, describeTrafficSources),

		"EnableMetricsCollection":            obey(StoredOnly, enableMetrics),
		"DisableMetricsCollection":           obey(StoredOnly, disableMetrics),
		"PutNotificationConfiguration":       obey(StoredOnly, putNotifications),
		"DeleteNotificationConfiguration":    obey(StoredOnly, deleteNotifications),
		"DescribeNotificationConfigurations": answer(StoredOnly, describeNotifications),

		"DescribeAccountLimits":                answer(StoredOnly, describeAccountLimits),
		"DescribeAdjustmentTypes":              answer(StoredOnly, describeAdjustmentTypes),
		"DescribeAutoScalingNotificationTypes": answer(StoredOnly, describeNotificationTypes),
		"DescribeLifecycleHookTypes":           answer(StoredOnly, describeHookTypes),
		"DescribeMetricCollectionTypes":        answer(StoredOnly, describeMetricTypes),
		"DescribeScalingProcessTypes":          answer(StoredOnly, describeProcessTypes),
		"DescribeTerminationPolicyTypes":       answer(StoredOnly, describeTerminationPolicyTypes),
	}
})
