package clients

//nolint:staticcheck // SDK v1 is deprecated, but much of what the fake is for still uses it.
import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go/aws"
	"github.com/aws/aws-sdk-go/service/autoscaling"
	"github.com/aws/aws-sdk-go/service/ec2"
	"github.com/aws/aws-sdk-go/service/ssm"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// A fleet is filled in part, its reply is lost, and what it launched joins a group and holds the network.
func TestAFleetAndItsNetworkWithSDKv1(t *testing.T) {
	clearAWSEnvironment(t)
	synctest.Test(t, func(t *testing.T) {
		cloud := fake.New(fake.Options{})
		check(t, cloud.Seed(fake.Group{Name: "web", Size: capacity.Size{Max: 9}, Zones: []string{"us-east-1a"}}))
		sess := must(newSession(cloud))(t)
		machines, groups, name := ec2.New(sess), autoscaling.New(sess), aws.String("web")

		image := must(ssm.New(sess).GetParameter(&ssm.GetParameterInput{Name: aws.String(amazonLinux)}))(t).Parameter.Value
		has(t, must(machines.DescribeImages(&ec2.DescribeImagesInput{ImageIds: []*string{image}}))(t).Images,
			`[{"OwnerId": "137112412989", "State": "available"}]`)
		require.NotEmpty(t, must(machines.DescribeInstanceTypeOfferings(nil))(t).InstanceTypeOfferings)
		securityGroup := must(machines.CreateSecurityGroup(&ec2.CreateSecurityGroupInput{GroupName: name, Description: name}))(t).GroupId
		template := must(machines.CreateLaunchTemplate(&ec2.CreateLaunchTemplateInput{
			LaunchTemplateName: aws.String("fleet"),
			LaunchTemplateData: &ec2.RequestLaunchTemplateData{ImageId: image, SecurityGroupIds: []*string{securityGroup}},
		}))(t).LaunchTemplate.LaunchTemplateId

		must(cloud.Inject(fake.Fault{Kind: fake.LaunchFailure, Operation: "CreateFleet", Skip: 2}))(t)
		must(cloud.Inject(fake.Fault{Kind: fake.LostReply, Operation: "CreateFleet", Times: 1}))(t)
		fleet := must(machines.CreateFleet(&ec2.CreateFleetInput{
			Type: aws.String("instant"), ClientToken: name, TerminateInstancesWithExpiration: aws.Bool(false),
			TargetCapacitySpecification: &ec2.TargetCapacitySpecificationRequest{
				TotalTargetCapacity: aws.Int64(5), DefaultTargetCapacityType: aws.String("on-demand"),
			},
			LaunchTemplateConfigs: []*ec2.FleetLaunchTemplateConfigRequest{{
				LaunchTemplateSpecification: &ec2.FleetLaunchTemplateSpecificationRequest{
					LaunchTemplateId: template, Version: aws.String("$Default"),
				},
			}},
		}))(t)
		has(t, fleet.Errors, `[{"ErrorCode": "InsufficientInstanceCapacity", "Lifecycle": "on-demand"}]`)
		ids := fleet.Instances[0].InstanceIds
		require.Len(t, ids, 2)
		require.Len(t, cloud.Instances(), 2)

		attach := &autoscaling.AttachInstancesInput{AutoScalingGroupName: name, InstanceIds: ids}
		equal(t, "attaching pending instances", v1CodeOf(groups.AttachInstances(attach)), "ValidationError") // FLEET-10
		check(t, machines.WaitUntilInstanceRunning(&ec2.DescribeInstancesInput{InstanceIds: ids}))
		must(groups.AttachInstances(attach))(t)
		must(groups.DeleteAutoScalingGroup(&autoscaling.DeleteAutoScalingGroupInput{
			AutoScalingGroupName: name, ForceDelete: aws.Bool(true),
		}))(t)
		remove := &ec2.DeleteSecurityGroupInput{GroupId: securityGroup}
		equal(t, "deleting a security group in use", v1CodeOf(machines.DeleteSecurityGroup(remove)), "DependencyViolation")
		check(t, machines.WaitUntilInstanceTerminated(&ec2.DescribeInstancesInput{InstanceIds: ids}))
		must(machines.DeleteSecurityGroup(remove))(t)
		check(t, cloud.Unmodelled())
	})
}

func TestAFleetAndItsNetworkWithTheCLI(t *testing.T) {
	t.Parallel()
	cloud := fake.New(fake.Options{Now: manualClock})
	cli := newCLI(t, cloud)

	image := cli.run(t, "ssm get-parameter --query Parameter.Value --name "+amazonLinux)
	equal(t, "the newest image", cli.run(t, `ec2 describe-images --owners amazon
		--filters Name=name,Values=al2023-ami-2023*-kernel-6.18-x86_64 --query sort_by(Images,&CreationDate)[-1].ImageId`), image)
	zone := cli.run(t, `ec2 describe-instance-type-offerings --location-type availability-zone
		--filters Name=instance-type,Values=t3.nano --query InstanceTypeOfferings[1].Location`)
	cli.run(t, "ec2 create-security-group --group-name web --description web")
	cli.run(t, `ec2 create-launch-template --launch-template-name web
		--launch-template-data {"ImageId":"resolve:ssm:`+amazonLinux+`","SecurityGroups":["web"]}`)
	fleet := cli.run(t, `ec2 create-fleet --type instant --query FleetId
		--target-capacity-specification TotalTargetCapacity=1,DefaultTargetCapacityType=spot --launch-template-configs
		LaunchTemplateSpecification={LaunchTemplateName=web,Version=1},Overrides=[{AvailabilityZone=`+zone+`}]`)
	subnet := cli.run(t, "ec2 describe-instances --query Reservations[0].Instances[0].SubnetId")
	equal(t, "the instance's image", cloud.Instances()[0].ImageID, image)

	cli.run(t, "ec2 delete-fleets --terminate-instances --fleet-ids "+fleet)
	_, err := cli.try(t, "ec2", "delete-security-group", "--group-name=web")
	require.ErrorContains(t, err, "(DependencyViolation)")
	check(t, cloud.Advance(5*time.Minute))
	cli.run(t, "ec2 delete-subnet --subnet-id "+subnet)
	check(t, cloud.Unmodelled())
}
