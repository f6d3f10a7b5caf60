package autoscaling

import (
	"sync"

	"github.com/asgkit/asgkit/fake/internal/api"
)

var operations = sync.OnceValue(func() map[string]api.Handler[*call] {
	return map[string]api.Handler[*call]{
		"CreateAutoScalingGroup":       noResult(createGroup),
		"UpdateAutoScalingGroup":       changeGroup(updateGroup),
		"DeleteAutoScalingGroup":       changeGroup(deleteGroup),
		"SetDesiredCapacity":           changeGroup(setDesiredCapacity),
		"SuspendProcesses":             changeGroup(suspendProcesses),
		"ResumeProcesses":              changeGroup(resumeProcesses),
		"DescribeAutoScalingGroups":    api.Handle(describeGroups),
		"DescribeAutoScalingInstances": api.Handle(describeInstances),
		"DescribeScalingActivities":    api.Handle(describeActivities),

		"TerminateInstanceInAutoScalingGroup": api.Handle(terminateInstances),
		"AttachInstances":                     changeGroup(attachInstances),
		"DetachInstances":                     onGroup(detachInstances),
		"EnterStandby":                        onGroup(enterStandby),
		"ExitStandby":                         onGroup(exitStandby),
		"SetInstanceProtection":               changeGroup(setInstanceProtection),
		"SetInstanceHealth":                   noResult(setInstanceHealth),
		"LaunchInstances":                     onGroup(launchInstances),

		"CreateLaunchConfiguration":    noResult(createConfiguration),
		"DeleteLaunchConfiguration":    noResult(deleteConfiguration),
		"DescribeLaunchConfigurations": api.Handle(describeConfigurations),

		"CreateOrUpdateTags": noResult(putTags),
		"DeleteTags":         noResult(deleteTags),
		"DescribeTags":       api.Handle(describeTags),

		"PutLifecycleHook":               changeGroup(putHook),
		"DeleteLifecycleHook":            changeGroup(deleteHook),
		"DescribeLifecycleHooks":         api.Handle(describeHooks),
		"CompleteLifecycleAction":        changeGroup(completeAction),
		"RecordLifecycleActionHeartbeat": changeGroup(recordHeartbeat),

		"PutWarmPool":      changeGroup(putWarmPool),
		"DeleteWarmPool":   changeGroup(deleteWarmPool),
		"DescribeWarmPool": api.Handle(describeWarmPool),

		"StartInstanceRefresh":      onGroup(startRefresh),
		"CancelInstanceRefresh":     onGroup(cancelRefresh),
		"RollbackInstanceRefresh":   onGroup(rollbackRefresh),
		"DescribeInstanceRefreshes": api.Handle(describeRefreshes),

		"PutScheduledUpdateGroupAction":      changeGroup(putSchedule),
		"BatchPutScheduledUpdateGroupAction": onGroup(putSchedules),
		"DeleteScheduledAction":              changeGroup(deleteSchedule),
		"BatchDeleteScheduledAction":         onGroup(deleteSchedules),
		"DescribeScheduledActions":           api.Handle(describeSchedules),

		"PutScalingPolicy": onGroup(putPolicy),
		"DeletePolicy":     noResult(deletePolicy),
		"ExecutePolicy":    noResult(executePolicy),
		"DescribePolicies": api.Handle(describePolicies),

		"AttachLoadBalancers":              changeGroup(attachSources),
		"DetachLoadBalancers":              changeGroup(detachSources),
		"DescribeLoadBalancers":            api.Handle(describeLoadBalancers),
		"AttachLoadBalancerTargetGroups":   changeGroup(attachSources),
		"DetachLoadBalancerTargetGroups":   changeGroup(detachSources),
		"DescribeLoadBalancerTargetGroups": api.Handle(describeTargetGroups),
		"AttachTrafficSources":             changeGroup(attachSources),
		"DetachTrafficSources":             changeGroup(detachSources),
		"DescribeTrafficSources":           api.Handle(describeTrafficSources),

		"PutAccountSetting":       noResult(putAccountSetting),
		"DescribeAccountSettings": api.Handle(describeAccountSettings),

		// The rest keep or list things that have no effect here.
		"EnableMetricsCollection":            changeGroup(enableMetrics),
		"DisableMetricsCollection":           changeGroup(disableMetrics),
		"PutNotificationConfiguration":       changeGroup(putNotifications),
		"DeleteNotificationConfiguration":    changeGroup(deleteNotifications),
		"DescribeNotificationConfigurations": api.Handle(describeNotifications),

		"DescribeAccountLimits":                api.Handle(describeAccountLimits),
		"DescribeAdjustmentTypes":              describeAdjustmentTypes,
		"DescribeAutoScalingNotificationTypes": describeNotificationTypes,
		"DescribeLifecycleHookTypes":           describeHookTypes,
		"DescribeMetricCollectionTypes":        describeMetricTypes,
		"DescribeScalingProcessTypes":          describeProcessTypes,
		"DescribeTerminationPolicyTypes":       describeTerminationPolicyTypes,
	}
})
