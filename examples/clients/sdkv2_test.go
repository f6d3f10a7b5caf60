package clients

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func TestSDKv2Waiters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cloud := t.Context(), fake.New(fake.Options{})
		groups, machines := autoscaling.NewFromConfig(cloud.Config()), ec2.NewFromConfig(cloud.Config())

		must(machines.CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
			LaunchTemplateName: aws.String("web"),
			LaunchTemplateData: &ec2types.RequestLaunchTemplateData{ImageId: aws.String("ami-12345678")},
		}))(t)
		create := &autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName: aws.String("web"),
			MinSize:              aws.Int32(3),
			MaxSize:              aws.Int32(5),
			AvailabilityZones:    []string{"us-east-1a", "us-east-1b"},
			LaunchTemplate:       &types.LaunchTemplateSpecification{LaunchTemplateName: aws.String("web")},
		}
		must(groups.CreateAutoScalingGroup(ctx, create))(t)
		var exists *types.AlreadyExistsFault
		_, err := groups.CreateAutoScalingGroup(ctx, create)
		require.ErrorAs(t, err, &exists)

		web := &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{"web"}}
		check(t, autoscaling.NewGroupExistsWaiter(groups).Wait(ctx, web, time.Hour))
		check(t, autoscaling.NewGroupInServiceWaiter(groups).Wait(ctx, web, time.Hour))
		equal(t, "instances running", countInState(cloud, "running"), 3)

		must(groups.DeleteAutoScalingGroup(ctx, &autoscaling.DeleteAutoScalingGroupInput{
			AutoScalingGroupName: aws.String("web"), ForceDelete: aws.Bool(true),
		}))(t)
		equal(t, "instances running when the delete returns", countInState(cloud, "running"), 3)
		check(t, autoscaling.NewGroupNotExistsWaiter(groups).Wait(ctx, web, time.Hour))
		equal(t, "instances terminated", countInState(cloud, "terminated"), 3)
		check(t, cloud.Unmodelled())
	})
}

func TestSDKv2Paginators(t *testing.T) {
	ctx, cloud := t.Context(), fake.New(fake.Options{})
	var names []string
	for i := range 120 {
		names = append(names, fmt.Sprintf("pool-%03d", i))
		check(t, cloud.Seed(fake.Group{Name: names[i], Size: capacity.Size{Desired: 2, Max: 2}}))
	}
	groups, machines := autoscaling.NewFromConfig(cloud.Config()), ec2.NewFromConfig(cloud.Config())

	var listed, inGroups, inEC2 []string
	for pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(groups, nil); pages.HasMorePages(); {
		for _, group := range must(pages.NextPage(ctx))(t).AutoScalingGroups {
			listed = append(listed, *group.AutoScalingGroupName)
		}
	}
	for pages := autoscaling.NewDescribeAutoScalingInstancesPaginator(groups, nil); pages.HasMorePages(); {
		for _, instance := range must(pages.NextPage(ctx))(t).AutoScalingInstances {
			inGroups = append(inGroups, *instance.InstanceId+" "+*instance.AvailabilityZone)
		}
	}
	byHundreds := &ec2.DescribeInstancesInput{MaxResults: aws.Int32(100)}
	for pages := ec2.NewDescribeInstancesPaginator(machines, byHundreds); pages.HasMorePages(); {
		for _, reservation := range must(pages.NextPage(ctx))(t).Reservations {
			instance := reservation.Instances[0]
			inEC2 = append(inEC2, *instance.InstanceId+" "+*instance.Placement.AvailabilityZone)
		}
	}
	slices.Sort(inGroups)
	slices.Sort(inEC2)
	equal(t, "groups", listed, names)
	equal(t, "instances", len(inGroups), 240)
	equal(t, "instances in EC2", inEC2, inGroups)
	equal(t, "calls", len(cloud.Calls()), 3+5+3)
}

func TestAMemberEndedThroughEC2IsReplaced(t *testing.T) {
	ctx, cloud := t.Context(), fake.New(fake.Options{Now: manualClock})
	check(t, cloud.Seed(fake.Group{Name: "web", Size: capacity.Size{Min: 0, Desired: 2, Max: 5}}))
	machines := ec2.NewFromConfig(cloud.Config())
	running := func() (ids []string) {
		out := must(machines.DescribeInstances(ctx, &ec2.DescribeInstancesInput{Filters: []ec2types.Filter{
			{Name: aws.String("tag:aws:autoscaling:groupName"), Values: []string{"web"}},
			{Name: aws.String("instance-state-name"), Values: []string{"running"}},
		}}))(t)
		for _, reservation := range out.Reservations {
			ids = append(ids, *reservation.Instances[0].InstanceId)
		}
		return ids
	}

	before := running()
	must(machines.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: before[:1]}))(t)
	must(machines.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: before[1:]}))(t)
	equal(t, "running at once", len(running()), 0)
	check(t, cloud.Advance(5*time.Minute))
	equal(t, "running later", len(running()), 2)
	equal(t, "terminated", countInState(cloud, "terminated"), 2)
}

func TestCallerIdentity(t *testing.T) {
	cloud := fake.New(fake.Options{Account: "111122223333"})
	identity := must(sts.NewFromConfig(cloud.ConfigFor("kops")).GetCallerIdentity(t.Context(), nil))(t)
	equal(t, "account", *identity.Account, "111122223333")
	equal(t, "ARN", *identity.Arn, "arn:aws:iam::111122223333:user/kops")
}
