package autoscaling

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
)

var adjustments = []capacity.Adjustment{capacity.AdjustBy, capacity.AdjustTo, capacity.AdjustByPercent}

var processes = api.Each(capacity.Process("").Values(), func(p capacity.Process) string { return string(p) })

var terminationPolicyTypes = strings.Fields(`AllocationStrategy ClosestToNextInstanceHour Default Lambda NewestInstance
	OldestInstance OldestLaunchConfiguration OldestLaunchTemplate`)

var metricTypes = strings.Fields(`GroupMinSize GroupMaxSize GroupDesiredCapacity GroupInServiceInstances GroupInServiceCapacity
	GroupPendingInstances GroupPendingCapacity GroupTerminatingInstances GroupTerminatingCapacity
	GroupTerminatingRetainedInstances GroupTerminatingRetainedCapacity GroupStandbyInstances GroupStandbyCapacity
	GroupTotalInstances GroupTotalCapacity WarmPoolMinSize WarmPoolDesiredCapacity WarmPoolPendingCapacity
	WarmPoolPendingRetainedCapacity WarmPoolTerminatingCapacity WarmPoolTerminatingRetainedCapacity
	WarmPoolWarmedCapacity WarmPoolTotalCapacity GroupAndWarmPoolDesiredCapacity GroupAndWarmPoolTotalCapacity`)

var notificationTypes = strings.Fields(`autoscaling:EC2_INSTANCE_LAUNCH autoscaling:EC2_INSTANCE_LAUNCH_ERROR
	autoscaling:EC2_INSTANCE_TERMINATE autoscaling:EC2_INSTANCE_TERMINATE_ERROR autoscaling:TEST_NOTIFICATION`)

// fixed makes the handler of an operation whose reply never changes.
func fixed(output any) api.Handler[*call] {
	return api.Handle(func(*call, *api.None) (any, error) { return output, nil })
}

var (
	describeAdjustmentTypes = fixed(&sdk.DescribeAdjustmentTypesOutput{
		AdjustmentTypes: api.Each(adjustments, func(a capacity.Adjustment) types.AdjustmentType {
			return types.AdjustmentType{AdjustmentType: aws.String(string(a))}
		}),
	})
	describeNotificationTypes = fixed(&sdk.DescribeAutoScalingNotificationTypesOutput{
		AutoScalingNotificationTypes: notificationTypes,
	})
	describeHookTypes = fixed(&sdk.DescribeLifecycleHookTypesOutput{
		LifecycleHookTypes: []string{string(capacity.OnLaunch), string(capacity.OnTerminate)},
	})
	describeMetricTypes = fixed(&sdk.DescribeMetricCollectionTypesOutput{
		Granularities: []types.MetricGranularityType{{Granularity: aws.String(granularity)}},
		Metrics: api.Each(metricTypes, func(name string) types.MetricCollectionType {
			return types.MetricCollectionType{Metric: &name}
		}),
	})
	describeProcessTypes = fixed(&sdk.DescribeScalingProcessTypesOutput{
		Processes: api.Each(processes, func(name string) types.ProcessType { return types.ProcessType{ProcessName: &name} }),
	})
	describeTerminationPolicyTypes = fixed(&sdk.DescribeTerminationPolicyTypesOutput{TerminationPolicyTypes: terminationPolicyTypes})
)
