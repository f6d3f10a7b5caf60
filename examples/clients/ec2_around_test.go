package clients

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake"
)

const amazonLinux = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64"

func TestAnImageIsLookedUpThroughSSM(t *testing.T) {
	cloud, ctx := fake.New(fake.Options{Now: manualClock}), t.Context()
	parameters := ssm.NewFromConfig(cloud.Config())
	public := must(parameters.GetParameter(ctx, &ssm.GetParameterInput{Name: aws.String(amazonLinux)}))(t).Parameter
	has(t, public, `{"Name": "`+amazonLinux+`", "Type": "String", "DataType": "text", "Version": 1,
		"ARN": "arn:aws:ssm:us-east-1::parameter`+amazonLinux+`", "LastModifiedDate": "2026-09-18T04:42:40Z"}`)
	has(t, must(ec2.NewFromConfig(cloud.Config()).DescribeImages(ctx, &ec2.DescribeImagesInput{
		ImageIds: []string{*public.Value},
	}))(t).Images, `[{"Name": "al2023-ami-2023.12.20260918.0-kernel-6.18-x86_64", "OwnerId": "137112412989",
		"ImageOwnerAlias": "amazon", "Public": true, "State": "available", "Architecture": "x86_64", "EnaSupport": true,
		"CreationDate": "2026-09-18T04:42:40.000Z", "RootDeviceName": "/dev/xvda", "RootDeviceType": "ebs",
		"PublicSsmParameterName": "`+amazonLinux[1:]+`",
		"BlockDeviceMappings": [{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 8, "VolumeType": "gp3"}}]}]`)

	name := aws.String("/web/image")
	must(parameters.PutParameter(ctx, &ssm.PutParameterInput{Name: name, Value: public.Value, Type: "String"}))(t)
	has(t, must(parameters.GetParameters(ctx, &ssm.GetParametersInput{Names: []string{*name, "none"}}))(t),
		`{"Parameters": [{"Value": "`+*public.Value+`"}], "InvalidParameters": ["none"]}`)
	must(parameters.DeleteParameter(ctx, &ssm.DeleteParameterInput{Name: name}))(t)
	for _, name := range []string{*name, "/aws/service/eks/optimized-ami/1.33/amazon-linux-2/recommended/image_id"} {
		_, err := parameters.GetParameter(ctx, &ssm.GetParameterInput{Name: &name})
		require.ErrorAs(t, err, new(*ssmtypes.ParameterNotFound))
	}
	check(t, cloud.Unmodelled())
}

// The functions below are steps of TestEveryEC2Operation.

func useImages(t *testing.T, client *ec2.Client) {
	ctx := t.Context()
	id := must(client.RegisterImage(ctx, &ec2.RegisterImageInput{
		Name: aws.String("web"), Architecture: "arm64", RootDeviceName: aws.String("/dev/sda1"),
		BlockDeviceMappings: []types.BlockDeviceMapping{{
			DeviceName: aws.String("/dev/sda1"),
			Ebs:        &types.EbsBlockDevice{SnapshotId: aws.String("snap-12345678"), VolumeSize: aws.Int32(30)},
		}},
		TagSpecifications: tagOnCreate(types.ResourceTypeImage),
	}))(t).ImageId
	has(t, must(client.DescribeImages(ctx, &ec2.DescribeImagesInput{Owners: []string{"self"}}))(t).Images,
		`[{"ImageId": "`+*id+`", "Name": "web", "Public": false, "Architecture": "arm64", "Tags": [{"Value": "image"}],
			"ImageLocation": "123456789012/web", "BlockDeviceMappings": [{"Ebs": {"VolumeSize": 30}}]}]`)
	must(client.DeregisterImage(ctx, &ec2.DeregisterImageInput{ImageId: id}))(t)
}

func useSecurityGroups(t *testing.T, client *ec2.Client, subnet types.Subnet) {
	ctx := t.Context()
	created := must(client.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{
		GroupName: aws.String("web"), Description: aws.String("Web"), VpcId: subnet.VpcId,
		TagSpecifications: tagOnCreate(types.ResourceTypeSecurityGroup),
	}))(t)
	id := created.GroupId
	equal(t, "ARN", *created.SecurityGroupArn, "arn:aws:ec2:us-east-1:123456789012:security-group/"+*id)
	http := []types.IpPermission{{
		IpProtocol: aws.String("tcp"), FromPort: aws.Int32(80), ToPort: aws.Int32(81),
		IpRanges:         []types.IpRange{{CidrIp: aws.String("10.0.0.0/8"), Description: aws.String("inside")}},
		Ipv6Ranges:       []types.Ipv6Range{{CidrIpv6: aws.String("::/0")}},
		PrefixListIds:    []types.PrefixListId{{PrefixListId: aws.String("pl-12345678")}},
		UserIdGroupPairs: []types.UserIdGroupPair{{GroupId: id}},
	}}
	must(client.AuthorizeSecurityGroupIngress(ctx, &ec2.AuthorizeSecurityGroupIngressInput{GroupId: id, IpPermissions: http}))(t)
	must(client.AuthorizeSecurityGroupEgress(ctx, &ec2.AuthorizeSecurityGroupEgressInput{GroupId: id, IpPermissions: http}))(t)
	must(client.RevokeSecurityGroupEgress(ctx, &ec2.RevokeSecurityGroupEgressInput{GroupId: id, IpPermissions: http}))(t)
	has(t, must(client.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{
		Filters: filter("tag:is", "security-group"),
	}))(t).SecurityGroups, `[{"GroupId": "`+*id+`", "GroupName": "web", "Description": "Web", "VpcId": "`+*subnet.VpcId+`",
		"IpPermissionsEgress": [{"IpProtocol": "-1", "FromPort": null, "IpRanges": [{"CidrIp": "0.0.0.0/0"}]}],
		"IpPermissions": [{"IpProtocol": "tcp", "FromPort": 80, "ToPort": 81,
			"IpRanges": [{"CidrIp": "10.0.0.0/8", "Description": "inside"}], "Ipv6Ranges": [{"CidrIpv6": "::/0"}],
			"PrefixListIds": [{"PrefixListId": "pl-12345678"}], "UserIdGroupPairs": [{"GroupId": "`+*id+`"}]}]}]`)

	rules := must(client.DescribeSecurityGroupRules(ctx, &ec2.DescribeSecurityGroupRulesInput{
		Filters: filter("group-id", *id),
	}))(t).SecurityGroupRules
	has(t, rules, `[{"IsEgress": true, "IpProtocol": "-1", "FromPort": -1}, {"IsEgress": false, "CidrIpv4": "10.0.0.0/8"},
		{"CidrIpv6": "::/0"}, {"PrefixListId": "pl-12345678"}, {"ReferencedGroupInfo": {"GroupId": "`+*id+`"}}]`)
	has(t, must(client.RevokeSecurityGroupIngress(ctx, &ec2.RevokeSecurityGroupIngressInput{
		GroupId: id, SecurityGroupRuleIds: []string{*rules[1].SecurityGroupRuleId},
	}))(t), `{"Return": true, "RevokedSecurityGroupRules": [{"CidrIpv4": "10.0.0.0/8"}]}`)
	has(t, must(client.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: id}))(t),
		`{"Return": true, "GroupId": "`+*id+`"}`)
}

func useRoutes(t *testing.T, client *ec2.Client, subnet types.Subnet) {
	ctx, anywhere := t.Context(), aws.String("0.0.0.0/0")
	gateway := must(client.CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{
		TagSpecifications: tagOnCreate(types.ResourceTypeInternetGateway),
	}))(t).InternetGateway.InternetGatewayId
	must(client.AttachInternetGateway(ctx, &ec2.AttachInternetGatewayInput{InternetGatewayId: gateway, VpcId: subnet.VpcId}))(t)
	has(t, must(client.DescribeInternetGateways(ctx, &ec2.DescribeInternetGatewaysInput{
		Filters: filter("attachment.vpc-id", *subnet.VpcId),
	}))(t).InternetGateways, `[{"Attachments": [{"State": "available"}], "Tags": [{"Value": "internet-gateway"}]}]`)

	table := must(client.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: subnet.VpcId}))(t).RouteTable.RouteTableId
	must(client.CreateRoute(ctx, &ec2.CreateRouteInput{
		RouteTableId: table, DestinationCidrBlock: anywhere, NatGatewayId: aws.String("nat-1"),
	}))(t)
	must(client.ReplaceRoute(ctx, &ec2.ReplaceRouteInput{RouteTableId: table, DestinationCidrBlock: anywhere, GatewayId: gateway}))(t)
	link := must(client.AssociateRouteTable(ctx, &ec2.AssociateRouteTableInput{
		RouteTableId: table, SubnetId: subnet.SubnetId,
	}))(t).AssociationId
	link = must(client.ReplaceRouteTableAssociation(ctx, &ec2.ReplaceRouteTableAssociationInput{
		RouteTableId: table, AssociationId: link,
	}))(t).NewAssociationId
	has(t, must(client.DescribeRouteTables(ctx, &ec2.DescribeRouteTablesInput{
		Filters: filter("association.subnet-id", *subnet.SubnetId),
	}))(t).RouteTables, `[{
		"Associations": [{"RouteTableAssociationId": "`+*link+`", "Main": false, "AssociationState": {"State": "associated"}}],
		"Routes": [{"GatewayId": "local", "DestinationCidrBlock": "10.0.0.0/16", "Origin": "CreateRouteTable"},
			{"GatewayId": "`+*gateway+`", "NatGatewayId": null, "DestinationCidrBlock": "0.0.0.0/0", "State": "active"}]}]`)

	must(client.DisassociateRouteTable(ctx, &ec2.DisassociateRouteTableInput{AssociationId: link}))(t)
	must(client.DeleteRoute(ctx, &ec2.DeleteRouteInput{RouteTableId: table, DestinationCidrBlock: anywhere}))(t)
	must(client.DeleteRouteTable(ctx, &ec2.DeleteRouteTableInput{RouteTableId: table}))(t)
	must(client.DetachInternetGateway(ctx, &ec2.DetachInternetGatewayInput{InternetGatewayId: gateway, VpcId: subnet.VpcId}))(t)
	must(client.DeleteInternetGateway(ctx, &ec2.DeleteInternetGatewayInput{InternetGatewayId: gateway}))(t)
}

func useFleets(t *testing.T, client *ec2.Client, subnet types.Subnet, template *string) {
	ctx := t.Context()
	fleet := must(client.CreateFleet(ctx, &ec2.CreateFleetInput{
		Type: types.FleetTypeInstant, TagSpecifications: tagOnCreate(types.ResourceTypeFleet),
		TargetCapacitySpecification: &types.TargetCapacitySpecificationRequest{
			TotalTargetCapacity: aws.Int32(2), DefaultTargetCapacityType: "spot",
		},
		LaunchTemplateConfigs: []types.FleetLaunchTemplateConfigRequest{{
			LaunchTemplateSpecification: &types.FleetLaunchTemplateSpecificationRequest{
				LaunchTemplateId: template, Version: aws.String("$Latest"),
			},
			Overrides: []types.FleetLaunchTemplateOverridesRequest{
				{InstanceType: "m5.larg", SubnetId: subnet.SubnetId},
				{InstanceType: "m5.xlarge", SubnetId: subnet.SubnetId, WeightedCapacity: aws.Float64(2)},
			},
		}},
	}))(t)
	has(t, fleet, `{
		"Errors": [{"ErrorCode": "InvalidFleetConfiguration", "Lifecycle": "spot",
			"LaunchTemplateAndOverrides": {"Overrides": {"InstanceType": "m5.larg"}}}],
		"Instances": [{"InstanceType": "m5.xlarge", "Lifecycle": "spot", "LaunchTemplateAndOverrides": {
			"LaunchTemplateSpecification": {"LaunchTemplateId": "`+*template+`", "Version": "2"},
			"Overrides": {"SubnetId": "`+*subnet.SubnetId+`", "WeightedCapacity": 2}}}]}`)
	id, ids := fleet.Instances[0].InstanceIds[0], []string{*fleet.FleetId}
	has(t, must(client.DescribeFleets(ctx, &ec2.DescribeFleetsInput{FleetIds: ids}))(t).Fleets,
		`[{"Type": "instant", "FleetState": "active", "ActivityStatus": "fulfilled", "FulfilledCapacity": 2,
			"Tags": [{"Value": "fleet"}], "Instances": [{"InstanceIds": ["`+id+`"]}]}]`)
	has(t, must(client.DeleteFleets(ctx, &ec2.DeleteFleetsInput{FleetIds: ids, TerminateInstances: aws.Bool(true)}))(t),
		`{"SuccessfulFleetDeletions": [{"PreviousFleetState": "active", "CurrentFleetState": "deleted_terminating"}]}`)
}

// deleteNetwork begins while the fleet's instance is shutting down.
func deleteNetwork(t *testing.T, client *ec2.Client, subnet types.Subnet) {
	ctx, on := t.Context(), &types.AttributeBooleanValue{Value: aws.Bool(true)}
	must(client.ModifyVpcAttribute(ctx, &ec2.ModifyVpcAttributeInput{VpcId: subnet.VpcId, EnableDnsHostnames: on}))(t)
	has(t, must(client.DescribeVpcAttribute(ctx, &ec2.DescribeVpcAttributeInput{
		VpcId: subnet.VpcId, Attribute: types.VpcAttributeNameEnableDnsHostnames,
	}))(t), `{"EnableDnsHostnames": {"Value": true}, "EnableDnsSupport": null}`)
	must(client.ModifySubnetAttribute(ctx, &ec2.ModifySubnetAttributeInput{SubnetId: subnet.SubnetId, MapPublicIpOnLaunch: on}))(t)
	has(t, must(client.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{SubnetIds: []string{*subnet.SubnetId}}))(t).Subnets,
		`[{"MapPublicIpOnLaunch": true}]`)

	remove := &ec2.DeleteSubnetInput{SubnetId: subnet.SubnetId}
	equal(t, "deleting a subnet in use", codeOf(client.DeleteSubnet(ctx, remove)), "DependencyViolation")
	holders := must(client.DescribeNetworkInterfaces(ctx, &ec2.DescribeNetworkInterfacesInput{
		Filters: filter("subnet-id", *subnet.SubnetId),
	}))(t).NetworkInterfaces
	has(t, holders, `[{"Status": "in-use", "VpcId": "`+*subnet.VpcId+`", "Groups": [{"GroupId": "sg-1"}]}]`)
	check(t, ec2.NewInstanceTerminatedWaiter(client).Wait(ctx, &ec2.DescribeInstancesInput{
		InstanceIds: []string{*holders[0].Attachment.InstanceId},
	}, time.Hour))
	must(client.DeleteSubnet(ctx, remove))(t)
	must(client.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: subnet.VpcId}))(t)
}
