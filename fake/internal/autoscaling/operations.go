package autoscaling

import (
	"sync"

	"github.com/asgkit/asgkit/fake/internal/api"
)

var operations = sync.OnceValue(func() map[string]api.Handler[*call] {
	return map[string]api.Handler[*call]{
		"CreateAutoScalingGroup":       noResult(createGroup),
		"UpdateAutoScalingGroup":       noResult(updateGroup),
		"DeleteAutoScalingGroup":       noResult(deleteGroup),
		"SetDesiredCapacity":           noResult(setDesiredCapacity),
		"SuspendProcesses":             noResult(suspendProcesses),
		"ResumeProcesses":              noResult(resumeProcesses),
		"DescribeAutoScalingGroups":    api.Handle(describeGroups),
		"DescribeAutoScalingInstances": api.Handle(describeInstances),
		"DescribeScalingActivities":    api.Handle(describeActivities),

		"TerminateInstanceInAutoScalingGroup": api.Handle(terminateInstances),
		"AttachInstances":                     noResult(attachInstances),
		"DetachInstances":                     api.Handle(detachInstances),
		"EnterStandby":                        api.Handle(enterStandby),
		"ExitStandby":                         api.Handle(exitStandby),
		"SetInstanceProtection":               noResult(setInstanceProtection),
		"SetInstanceHealth":                   noResult(setInstanceHealth),
		"LaunchInstances":                     api.Handle(launchInstances),

		"CreateLaunchConfiguration":    noResult(createConfiguration),
		"DeleteLaunchConfiguration":    noResult(deleteConfiguration),
		"DescribeLaunchConfigurations": api.Handle(describeConfigurations),

		"CreateOrUpdateTags": noResult(putTags),
		"DeleteTags":         noResult(deleteTags),
		"DescribeTags":       api.Handle(describeTags),

		"PutLifecycleHook":               noResult(putHook),
		"DeleteLifecycleHook":            noResult(deleteHook),
		"DescribeLifecycleHooks":         api.Handle(describeHooks),
		"CompleteLifecycleAction":        noResult(completeAction),
		"RecordLifecycleActionHeartbeat": noResult(recordHeartbeat),

		"PutWarmPool":      noResult(putWarmPool),
		"DeleteWarmPool":   noResult(deleteWarmPool),
		"DescribeWarmPool": api.Handle(describeWarmPool),

		"StartInstanceRefresh":      api.Handle(startRefresh),
		"CancelInstanceRefresh":     api.Handle(cancelRefresh),
		"RollbackInstanceRefresh":   api.Handle(rollbackRefresh),
		"DescribeInstanceRefreshes": api.Handle(describeRefreshes),

		"PutScheduledUpdateGroupAction":      noResult(putSchedule),
		"BatchPutScheduledUpdateGroupAction": api.Handle(putSchedules),
		"DeleteScheduledAction":              noResult(deleteSchedule),
		"BatchDeleteScheduledAction":         api.Handle(deleteSchedules),
		"DescribeScheduledActions":           api.Handle(describeSchedules),

		"PutScalingPolicy": api.Handle(putPolicy),
		"DeletePolicy":     noResult(deletePolicy),
		"ExecutePolicy":    noResult(executePolicy),
		"DescribePolicies": api.Handle(describePolicies),

		"AttachLoadBalancers":              noResult(attachLoadBalancers),
		"DetachLoadBalancers":              noResult(detachLoadBalancers),
		"DescribeLoadBalancers":            api.Handle(describeLoadBalancers),
		"AttachLoadBalancerTargetGroups":   noResult(attachTargetGroups),
		"DetachLoadBalancerTargetGroups":   noResult(detachTargetGroups),
		"DescribeLoadBalancerTargetGroups": api.Handle(describeTargetGroups),
		"AttachTrafficSources":             noResult(attachTrafficSources),
		"DetachTrafficSources":             noResult(detachTrafficSources),
		"DescribeTrafficSources":           api.Handle(describeTrafficSources),

		"PutAccountSetting":       noResult(putAccountSetting),
		"DescribeAccountSettings": api.Handle(describeAccountSettings),

		// The rest keep or list things that have no effect here.
		"EnableMetricsCollection":            noResult(enableMetrics),
		"DisableMetricsCollection":           noResult(disableMetrics),
		"PutNotificationConfiguration":       noResult(putNotifications),
		"DeleteNotificationConfiguration":    noResult(deleteNotifications),
		"DescribeNotificationConfigurations": api.Handle(describeNotifications),

		"DescribeAccountLimits":                api.Handle(describeAccountLimits),
		"DescribeAdjustmentTypes":              api.Handle(describeAdjustmentTypes),
		"DescribeAutoScalingNotificationTypes": api.Handle(describeNotificationTypes),
		"DescribeLifecycleHookTypes":           api.Handle(describeHookTypes),
		"DescribeMetricCollectionTypes":        api.Handle(describeMetricTypes),
		"DescribeScalingProcessTypes":          api.Handle(describeProcessTypes),
		"DescribeTerminationPolicyTypes":       api.Handle(describeTerminationPolicyTypes),
	}
})
