package autoscaling_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/google/go-cmp/cmp"

	"github.com/asgkit/asgkit/fake"
)

// wantReadBack checks that each member which was sent, and which the description also has, has the value sent.
func wantReadBack(t *testing.T, sent, described any, atLeast int) {
	t.Helper()
	from, to, compared := reflect.ValueOf(sent).Elem(), reflect.ValueOf(described), 0
	for i := range from.NumField() {
		name := from.Type().Field(i).Name
		if got := to.FieldByName(name); !from.Field(i).IsZero() && got.IsValid() && got.Type() == from.Field(i).Type() {
			compared++
			if diff := cmp.Diff(from.Field(i).Interface(), got.Interface(), everyField); diff != "" {
				t.Errorf("%s (-sent +read):\n%s", name, diff)
			}
		}
	}
	if compared < atLeast {
		t.Errorf("compared %d members, want at least %d", compared, atLeast)
	}
}

var everyField = cmp.Exporter(func(reflect.Type) bool { return true })

func TestEverySettingOfAGroupReadsBack(t *testing.T) {
	a := newAccount(t, fake.Options{})
	template := a.groups("web")[0].LaunchTemplate
	in := &sdk.CreateAutoScalingGroupInput{
		AutoScalingGroupName: aws.String("api"), MinSize: aws.Int32(1), DesiredCapacity: aws.Int32(2), MaxSize: aws.Int32(3),
		AvailabilityZones: []string{"us-east-1c", "us-east-1d"}, VPCZoneIdentifier: aws.String("subnet-1,subnet-2"),
		AvailabilityZoneDistribution: &types.AvailabilityZoneDistribution{CapacityDistributionStrategy: "balanced-only"},
		AvailabilityZoneImpairmentPolicy: &types.AvailabilityZoneImpairmentPolicy{
			ZonalShiftEnabled: aws.Bool(true), ImpairedZoneHealthCheckBehavior: "IgnoreUnhealthy",
		},
		CapacityReservationSpecification: &types.CapacityReservationSpecification{CapacityReservationPreference: "none"},
		InstanceLifecyclePolicy:          &types.InstanceLifecyclePolicy{RetentionTriggers: &types.RetentionTriggers{TerminateHookAbandon: "retain"}},
		InstanceMaintenancePolicy:        &types.InstanceMaintenancePolicy{MinHealthyPercentage: aws.Int32(90), MaxHealthyPercentage: aws.Int32(120)},
		CapacityRebalance:                aws.Bool(false), Context: aws.String("c"), DefaultCooldown: aws.Int32(0),
		DefaultInstanceWarmup: aws.Int32(0), DeletionProtection: "none", DesiredCapacityType: aws.String("units"),
		HealthCheckGracePeriod: aws.Int32(45), HealthCheckType: aws.String("ELB,EBS"), MaxInstanceLifetime: aws.Int32(86400),
		LoadBalancerNames: []string{"classic"}, TargetGroupARNs: []string{"arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/t/1"},
		NewInstancesProtectedFromScaleIn: aws.Bool(true), PlacementGroup: aws.String("spread"),
		ServiceLinkedRoleARN: aws.String("arn:aws:iam::1:role/r"), TerminationPolicies: []string{"OldestInstance", "Default"},
		MixedInstancesPolicy: &types.MixedInstancesPolicy{
			LaunchTemplate: &types.LaunchTemplate{LaunchTemplateSpecification: template, Overrides: []types.LaunchTemplateOverrides{
				{InstanceType: aws.String("m5.large"), WeightedCapacity: aws.String("2")},
				{InstanceType: aws.String("c5.large"), WeightedCapacity: aws.String("1")},
			}},
			InstancesDistribution: &types.InstancesDistribution{
				OnDemandAllocationStrategy: aws.String("prioritized"), SpotAllocationStrategy: aws.String("capacity-optimized"),
				OnDemandBaseCapacity: aws.Int32(1), OnDemandPercentageAboveBaseCapacity: aws.Int32(25), SpotMaxPrice: aws.String("0.5"),
			},
		},
	}
	name := template.LaunchTemplateName
	template.LaunchTemplateName = nil // a request gives the id or the name, and a description both
	a.do(in)
	template.LaunchTemplateName = name
	wantReadBack(t, in, a.groups("api")[0], 26)

	// An update of one part of a mixed policy keeps the others, and the "none" values clear their members.
	a.do(&sdk.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: in.AutoScalingGroupName, VPCZoneIdentifier: aws.String("subnet-1, subnet-2"),
		MixedInstancesPolicy:      &types.MixedInstancesPolicy{InstancesDistribution: &types.InstancesDistribution{OnDemandBaseCapacity: aws.Int32(0)}},
		InstanceMaintenancePolicy: &types.InstanceMaintenancePolicy{MinHealthyPercentage: aws.Int32(-1), MaxHealthyPercentage: aws.Int32(-1)},
		DefaultInstanceWarmup:     aws.Int32(-1), MaxInstanceLifetime: aws.Int32(0), PlacementGroup: aws.String(""),
	})
	in.MixedInstancesPolicy.InstancesDistribution.OnDemandBaseCapacity = aws.Int32(0)
	in.InstanceMaintenancePolicy, in.DefaultInstanceWarmup, in.MaxInstanceLifetime, in.PlacementGroup = nil, nil, nil, nil
	got := a.groups("api")[0]
	wantReadBack(t, in, got, 22)
	if got.InstanceMaintenancePolicy != nil || got.DefaultInstanceWarmup != nil || got.MaxInstanceLifetime != nil || got.PlacementGroup != nil {
		t.Errorf("a cleared member is still there: %+v", got)
	}
}

func TestStoredThingsReadBack(t *testing.T) {
	a, web := newAccount(t, fake.Options{}), aws.String("web")
	configuration := &sdk.CreateLaunchConfigurationInput{
		LaunchConfigurationName: aws.String("old"), ImageId: aws.String("ami-1"), InstanceType: aws.String("t3.small"),
		SecurityGroups: []string{"sg-1"}, UserData: aws.String("aGk="), SpotPrice: aws.String("0.1"), KeyName: aws.String("k"),
		BlockDeviceMappings: []types.BlockDeviceMapping{{DeviceName: aws.String("/dev/xvda"), Ebs: &types.Ebs{VolumeSize: aws.Int32(20)}}},
	}
	hook := &sdk.PutLifecycleHookInput{
		AutoScalingGroupName: web, LifecycleHookName: aws.String("drain"), HeartbeatTimeout: aws.Int32(60),
		LifecycleTransition: aws.String("autoscaling:EC2_INSTANCE_TERMINATING"), DefaultResult: aws.String("CONTINUE"),
		NotificationMetadata: aws.String("m"), NotificationTargetARN: aws.String("arn:aws:sqs:us-east-1:123456789012:queue"), RoleARN: aws.String("arn:role"),
	}
	policy := &sdk.PutScalingPolicyInput{
		AutoScalingGroupName: web, PolicyName: aws.String("cpu"), PolicyType: aws.String("TargetTrackingScaling"),
		EstimatedInstanceWarmup: aws.Int32(30), Enabled: aws.Bool(false),
		TargetTrackingConfiguration: &types.TargetTrackingConfiguration{
			TargetValue:                   aws.Float64(62.5),
			DisableScaleIn:                aws.Bool(false),
			PredefinedMetricSpecification: &types.PredefinedMetricSpecification{PredefinedMetricType: "ASGAverageCPUUtilization"},
		},
	}
	schedule := &sdk.PutScheduledUpdateGroupActionInput{
		AutoScalingGroupName: web, ScheduledActionName: aws.String("night"), MinSize: aws.Int32(0), DesiredCapacity: aws.Int32(0),
		Recurrence: aws.String("0 22 * * 1-7"), TimeZone: aws.String("Asia/Tokyo"),
		StartTime: aws.Time(start.Add(time.Hour)), EndTime: aws.Time(start.Add(72 * time.Hour)),
	}
	a.do(configuration, hook, policy, schedule, &sdk.PutLifecycleHookInput{AutoScalingGroupName: web, LifecycleHookName: hook.LifecycleHookName})

	wantReadBack(t, configuration, read[sdk.DescribeLaunchConfigurationsOutput](a, &sdk.DescribeLaunchConfigurationsInput{}).LaunchConfigurations[0], 8)
	wantReadBack(t, hook, read[sdk.DescribeLifecycleHooksOutput](a, &sdk.DescribeLifecycleHooksInput{AutoScalingGroupName: web}).LifecycleHooks[0], 8)
	wantReadBack(t, policy, read[sdk.DescribePoliciesOutput](a, &sdk.DescribePoliciesInput{}).ScalingPolicies[0], 6)
	wantReadBack(t, schedule, read[sdk.DescribeScheduledActionsOutput](a, &sdk.DescribeScheduledActionsInput{}).ScheduledUpdateGroupActions[0], 8)
}

func TestAttachmentsMetricsAndNotificationsComeAndGo(t *testing.T) {
	a, web := newAccount(t, fake.Options{}), aws.String("web")
	const targets, service = "arn:aws:elasticloadbalancing:r:1:targetgroup/a", "arn:aws:vpc-lattice:r:1:targetgroup/b"
	const topic = "arn:aws:sns:r:1:news"
	stored := func() string {
		var parts []string
		for _, s := range read[sdk.DescribeTrafficSourcesOutput](a, &sdk.DescribeTrafficSourcesInput{AutoScalingGroupName: web}).TrafficSources {
			parts = append(parts, *s.Type)
		}
		for _, b := range read[sdk.DescribeLoadBalancersOutput](a, &sdk.DescribeLoadBalancersInput{AutoScalingGroupName: web}).LoadBalancers {
			parts = append(parts, *b.LoadBalancerName)
		}
		for _, n := range read[sdk.DescribeNotificationConfigurationsOutput](a, &sdk.DescribeNotificationConfigurationsInput{}).NotificationConfigurations {
			parts = append(parts, *n.TopicARN)
		}
		group := a.groups("web")[0]
		for _, m := range group.EnabledMetrics {
			parts = append(parts, *m.Metric)
		}
		return strings.Join(append(parts, group.TargetGroupARNs...), " ")
	}
	a.do(
		&sdk.AttachLoadBalancersInput{AutoScalingGroupName: web, LoadBalancerNames: []string{"front", "front"}},
		&sdk.AttachLoadBalancerTargetGroupsInput{AutoScalingGroupName: web, TargetGroupARNs: []string{targets}},
		&sdk.AttachTrafficSourcesInput{AutoScalingGroupName: web, TrafficSources: []types.TrafficSourceIdentifier{{Identifier: aws.String(service)}}},
		&sdk.EnableMetricsCollectionInput{AutoScalingGroupName: web, Granularity: aws.String("1Minute"), Metrics: []string{"GroupMinSize", "GroupMaxSize"}},
		&sdk.PutNotificationConfigurationInput{AutoScalingGroupName: web, TopicARN: aws.String(topic), NotificationTypes: []string{"autoscaling:EC2_INSTANCE_LAUNCH"}},
	)
	if got, want := stored(), "elbv2 vpc-lattice elb front "+topic+" GroupMinSize GroupMaxSize "+targets; got != want {
		t.Errorf("after attaching: got %q, want %q", got, want)
	}
	a.do(
		&sdk.DetachLoadBalancersInput{AutoScalingGroupName: web, LoadBalancerNames: []string{"front"}},
		&sdk.DetachTrafficSourcesInput{AutoScalingGroupName: web, TrafficSources: []types.TrafficSourceIdentifier{{Identifier: aws.String(targets)}}},
		&sdk.DisableMetricsCollectionInput{AutoScalingGroupName: web, Metrics: []string{"GroupMinSize"}},
		&sdk.DeleteNotificationConfigurationInput{AutoScalingGroupName: web, TopicARN: aws.String(topic)},
	)
	if got, want := stored(), "vpc-lattice GroupMaxSize"; got != want {
		t.Errorf("after detaching: got %q, want %q", got, want)
	}
}

func TestAScheduledActionKeepsItsARNUntilItIsDeleted(t *testing.T) {
	a := newAccount(t, fake.Options{})
	group, name := aws.String("web"), aws.String("nightly")
	put := func() string {
		a.do(&sdk.PutScheduledUpdateGroupActionInput{
			AutoScalingGroupName: group, ScheduledActionName: name, Recurrence: aws.String("0 0 * * *"), MinSize: aws.Int32(0),
		})
		out := read[sdk.DescribeScheduledActionsOutput](a, &sdk.DescribeScheduledActionsInput{})
		return *out.ScheduledUpdateGroupActions[0].ScheduledActionARN
	}
	first := put()
	if updated := put(); updated != first {
		t.Errorf("an update changed the ARN from %s to %s", first, updated)
	}
	a.do(&sdk.DeleteScheduledActionInput{AutoScalingGroupName: group, ScheduledActionName: name})
	if put() == first {
		t.Errorf("a new action has the ARN of a deleted one, %s", first)
	}
}
