package autoscaling_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func TestAGroupFollowsItsTemplate(t *testing.T) {
	a := newAccount(t, fake.Options{})
	a.do(newGroup("api", 0))
	a.mustEC2("Action=CreateLaunchTemplateVersion&LaunchTemplateName=web&SourceVersion=1&LaunchTemplateData.InstanceType=c5.large")
	a.must(a.Apply("api", capacity.SetDesired{Desired: 1}))
	a.must(a.Advance(time.Minute))
	got := a.groups("api")[0].Instances[0]
	require.Equal(t, []string{"c5.large", "2"}, []string{*got.InstanceType, *got.LaunchTemplate.Version})

	a.mustEC2("Action=DeleteLaunchTemplate&LaunchTemplateName=web")
	a.do(&sdk.UpdateAutoScalingGroupInput{AutoScalingGroupName: aws.String("api"), DesiredCapacity: aws.Int32(2)})
	a.must(a.Advance(30 * time.Second))
	wantMatch(t, aws.ToString(a.activities("api")[0].StatusMessage), `launch template cannot be used.* does not exist`)
	require.Equal(t, 1, a.inService("api"))
}

func TestInstanceRequirementsChooseTheSmallestTypeThatFits(t *testing.T) {
	a := newAccount(t, fake.Options{})
	in := newGroup("api", 8)
	in.DesiredCapacityType, in.LaunchTemplate = aws.String("vcpu"), nil
	in.MixedInstancesPolicy = &types.MixedInstancesPolicy{LaunchTemplate: &types.LaunchTemplate{
		LaunchTemplateSpecification: webTemplate("1"),
		Overrides: []types.LaunchTemplateOverrides{{InstanceRequirements: &types.InstanceRequirements{
			VCpuCount: &types.VCpuCountRequest{Min: aws.Int32(3)}, MemoryMiB: &types.MemoryMiBRequest{Min: aws.Int32(10_000)},
			ExcludedInstanceTypes: []string{"m5.*"},
		}}},
	}}
	a.do(in)
	a.must(a.Advance(time.Minute))
	var got []string
	for _, instance := range a.groups("api")[0].Instances {
		got = append(got, *instance.InstanceType+"="+*instance.WeightedCapacity)
	}
	require.Equal(t, []string{"m5a.xlarge=4", "m5a.xlarge=4"}, got)
}

func TestAGroupCanBeMadeFromAnInstance(t *testing.T) {
	a := newAccount(t, fake.Options{})
	model := a.Instances()[0]
	a.do(&sdk.CreateAutoScalingGroupInput{AutoScalingGroupName: aws.String("copy"), InstanceId: &model.ID, MinSize: aws.Int32(1), MaxSize: aws.Int32(1)})
	a.must(a.Advance(time.Minute))
	got := a.groups("copy")[0].Instances[0]
	require.Equal(t, []string{"copy", model.Type, model.Zone}, []string{*got.LaunchConfigurationName, *got.InstanceType, *got.AvailabilityZone})
	_, err := a.call(&sdk.DeleteLaunchConfigurationInput{LaunchConfigurationName: aws.String("copy")})
	wantMatch(t, refusal(err), `^ResourceInUse: .* attached to AutoScalingGroup copy$`)
}

func TestARefreshsTemplateIsFollowedLikeTheGroupsOwn(t *testing.T) {
	refreshing := func() account {
		a := newAccount(t, fake.Options{})
		a.mustEC2("Action=CreateLaunchTemplate&LaunchTemplateName=next&LaunchTemplateData.ImageId=ami-12345678")
		a.do(&sdk.StartInstanceRefreshInput{AutoScalingGroupName: aws.String("web"), DesiredConfiguration: &types.DesiredConfiguration{
			LaunchTemplate: &types.LaunchTemplateSpecification{LaunchTemplateName: aws.String("next"), Version: aws.String("$Latest")},
		}})
		a.must(a.Advance(30 * time.Second))
		return a
	}
	a := refreshing()
	a.mustEC2("Action=CreateLaunchTemplateVersion&LaunchTemplateName=next&SourceVersion=1&LaunchTemplateData.InstanceType=c5.large")
	a.must(a.Advance(time.Hour))
	if group, _ := a.Group("web"); group.Settings().Launch.Source.Version != 2 {
		t.Errorf("after the refresh the group launches %+v, want version 2", group.Settings().Launch.Source)
	}

	a = refreshing()
	a.mustEC2("Action=DeleteLaunchTemplate&LaunchTemplateName=next")
	a.must(a.Advance(5 * time.Minute))
	wantMatch(t, aws.ToString(a.activities("web")[0].StatusMessage), `no longer exists`)
}

func TestAVersionThatDoesNotSuitTheGroupFailsItsLaunches(t *testing.T) {
	for data, reason := range map[string]string{
		"InstanceType=c5.large": "must contain the parameter ImageId",
		"ImageId=ami-1&LaunchTemplateData.InstanceMarketOptions.MarketType=spot":                                                        "cannot have a warm pool",
		"ImageId=ami-1&LaunchTemplateData.InstanceRequirements.VCpuCount.Min=8&LaunchTemplateData.InstanceRequirements.MemoryMiB.Min=1": "does not model InstanceRequirements",
	} {
		a := newAccount(t, fake.Options{})
		a.do(newGroup("api", 1), &sdk.PutWarmPoolInput{AutoScalingGroupName: aws.String("api")})
		a.mustEC2("Action=CreateLaunchTemplateVersion&LaunchTemplateName=web&LaunchTemplateData." + data)
		a.must(a.Advance(30 * time.Second))
		wantMatch(t, aws.ToString(a.activities("api")[0].StatusMessage), reason)
	}
}

func TestAnInstanceHasTheSettingsOfItsLaunchConfiguration(t *testing.T) {
	a := newAccount(t, fake.Options{})
	group := newGroup("legacy", 1)
	group.LaunchTemplate, group.LaunchConfigurationName = nil, aws.String("legacy")
	a.do(&sdk.CreateLaunchConfigurationInput{
		LaunchConfigurationName: aws.String("legacy"), ImageId: aws.String("ami-1"), InstanceType: aws.String("t3.nano"),
		KeyName: aws.String("ops"), SecurityGroups: []string{"sg-1"}, IamInstanceProfile: aws.String("nodes"),
	}, group)
	a.must(a.Advance(time.Minute))
	described := a.ec2("Action=DescribeInstances&InstanceId.1=" + *a.groups("legacy")[0].Instances[0].InstanceId).Body.String()
	for _, want := range []string{
		`<keyName>ops<`, `<groupId>sg-1<`, `<arn>arn:aws:iam::123456789012:instance-profile/nodes<`, `<monitoring><state>enabled<`,
	} {
		wantMatch(t, described, want)
	}
}
