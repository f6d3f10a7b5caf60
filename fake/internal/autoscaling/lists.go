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

func terminationPolicyTypes() []string {
	return strings.Fields(`AllocationStrategy ClosestToNextInstanceHour Default Lambda NewestInstance OldestInstance
		OldestLaunchConfiguration OldestLaunchTemplate`)
}

func metricTypes() []string {
	return strings.Fields(`GroupMinSize GroupMaxSize GroupDesiredCapacity GroupInServiceInstances GroupInServiceCapacity
		GroupPendingInstances GroupPendingCapacity GroupTerminatingInstances GroupTerminatingCapacity
		GroupTerminatingRetainedInstances GroupTerminatingRetainedCapacity GroupStandbyInstances GroupStandbyCapacity
		GroupTotalInstances GroupTotalCapacity WarmPoolMinSize WarmPoolDesiredCapacity WarmPoolPendingCapacity
		WarmPoolPendingRetainedCapacity WarmPoolTerminatingCapacity WarmPoolTerminatingRetainedCapacity
		WarmPoolWarmedCapacity WarmPoolTotalCapacity GroupAndWarmPoolDesiredCapacity GroupAndWarmPoolTotalCapacity`)
}

func notificationTypes() []string {
	return strings.Fields(`autoscaling:EC2_INSTANCE_LAUNCH autoscaling:EC2_INSTANCE_LAUNCH_ERROR
		autoscaling:EC2_INSTANCE_TERMINATE autoscaling:EC2_INSTANCE_TERMINATE_ERROR autoscaling:TEST_NOTIFICATION`)
}

func describeAccountLimits(c *call, _ *sdk.DescribeAccountLimitsInput) (*sdk.DescribeAccountLimitsOutput, error) {
	return &sdk.DescribeAccountLimitsOutput{
		MaxNumberOfAutoScalingGroups: number(maxGroups), NumberOfAutoScalingGroups: number(len(c.groups)),
		MaxNumberOfLaunchConfigurations: number(maxConfigurations), NumberOfLaunchConfigurations: number(len(c.configurations)),
	}, nil
}

func describeAdjustmentTypes(*call, *sdk.DescribeAdjustmentTypesInput) (*sdk.DescribeAdjustmentTypesOutput, error) {
	all := api.Each(adjustments, func(a capacity.Adjustment) types.AdjustmentType {
		return types.AdjustmentType{AdjustmentType: aws.String(string(a))}
	})
	return &sdk.DescribeAdjustmentTypesOutput{AdjustmentTypes: all}, nil
}

func describeNotificationTypes(
	*call, *sdk.DescribeAutoScalingNotificationTypesInput,
) (*sdk.DescribeAutoScalingNotificationTypesOutput, error) {
	return &sdk.DescribeAutoScalingNotificationTypesOutput{AutoScalingNotificationTypes: notificationTypes()}, nil
}

func describeHookTypes(*call, *sdk.DescribeLifecycleHookTypesInput) (*sdk.DescribeLifecycleHookTypesOutput, error) {
	return &sdk.DescribeLifecycleHookTypesOutput{
		LifecycleHookTypes: []string{string(capacity.OnLaunch), string(capacity.OnTerminate)},
	}, nil
}

func describeMetricTypes(*call, *sdk.DescribeMetricCollectionTypesInput) (*sdk.DescribeMetricCollectionTypesOutput, error) {
	return &sdk.DescribeMetricCollectionTypesOutput{
		Granularities: []types.MetricGranularityType{{Granularity: aws.String(granularity)}},
		Metrics: api.Each(metricTypes(), func(name string) types.MetricCollectionType {
			return types.MetricCollectionType{Metric: &name}
		}),
	}, nil
}

func describeProcessTypes(*call, *sdk.DescribeScalingProcessTypesInput) (*sdk.DescribeScalingProcessTypesOutput, error) {
	all := api.Each(capacity.Processes(), func(p capacity.Process) types.ProcessType {
		return types.ProcessType{ProcessName: aws.String(string(p))}
	})
	return &sdk.DescribeScalingProcessTypesOutput{Processes: all}, nil
}

func describeTerminationPolicyTypes(
	*call, *sdk.DescribeTerminationPolicyTypesInput,
) (*sdk.DescribeTerminationPolicyTypesOutput, error) {
	return &sdk.DescribeTerminationPolicyTypesOutput{TerminationPolicyTypes: terminationPolicyTypes()}, nil
}
