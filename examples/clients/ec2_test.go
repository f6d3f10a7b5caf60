package clients

import (
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/asgkit/asgkit/fake"
)

// The fake's EC2 structs are its own, so only the real client can say that their names are right.
func TestEveryEC2Operation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cloud := fake.New(fake.Options{})
		client := ec2.NewFromConfig(cloud.Config())
		useInstanceTypes(t, client)
		subnet := useNetworks(t, client)
		template := useTemplates(t, client)
		id := launch(t, client, subnet, template)
		useTags(t, client, id)
		useLifecycle(t, client, id)
		useImages(t, client)
		useSecurityGroups(t, client, subnet)
		useRoutes(t, client, subnet)
		useFleets(t, client, subnet, template)
		deleteNetwork(t, client, subnet)
		must(client.DeleteLaunchTemplate(t.Context(), &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: template}))(t)
		check(t, cloud.Unmodelled())

		var called []string
		for _, call := range cloud.Calls() {
			called = append(called, call.Operation)
		}
		equal(t, "operations called", slices.Compact(slices.Sorted(slices.Values(called))), ownedEC2Operations())
	})
}

// ownedEC2Operations asks the cloud, which refuses a fault aimed at an operation that it lacks.
func ownedEC2Operations() (owned []string) {
	cloud := fake.New(fake.Options{})
	for _, op := range operationsOf[*ec2.Client]() {
		if _, err := cloud.Inject(fake.Fault{Kind: fake.Refusal, Service: "ec2", Operation: op.Name}); err == nil {
			owned = append(owned, op.Name)
		}
	}
	return owned
}

func TestTheManualListsTheEC2Operations(t *testing.T) {
	_, section, _ := strings.Cut(string(must(os.ReadFile("../../docs/ec2.md"))(t)), "## Operations")
	section, _, _ = strings.Cut(section, "|\n\n") // the end of its table
	var listed []string
	for _, match := range regexp.MustCompile("`([A-Z][a-z]+[A-Z]\\w+)`").FindAllStringSubmatch(section, -1) {
		listed = append(listed, match[1])
	}
	equal(t, "operations in docs/ec2.md", slices.Sorted(slices.Values(listed)), ownedEC2Operations())
}

func filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

func tagged(kind types.ResourceType) []types.Tag {
	return []types.Tag{{Key: aws.String("is"), Value: aws.String(string(kind))}}
}

func tagOnCreate(kind types.ResourceType) []types.TagSpecification {
	return []types.TagSpecification{{ResourceType: kind, Tags: tagged(kind)}}
}

// has checks the members that want, in JSON, names.
func has(t *testing.T, got any, want string) {
	t.Helper()
	var wanted any
	check(t, json.Unmarshal([]byte(want), &wanted))
	equal(t, reflect.TypeOf(got).String(), only(asJSON(t, got), wanted), wanted)
}

func asJSON(t *testing.T, value any) (tree any) {
	t.Helper()
	check(t, json.Unmarshal(must(json.Marshal(value))(t), &tree))
	return tree
}

// only drops from a JSON tree the members that pattern lacks.
func only(tree, pattern any) any {
	switch tree := tree.(type) {
	case map[string]any:
		members, _ := pattern.(map[string]any)
		kept := map[string]any{}
		for name, inner := range members {
			kept[name] = only(tree[name], inner)
		}
		return kept
	case []any:
		items, _ := pattern.([]any)
		for i := range min(len(tree), len(items)) {
			tree[i] = only(tree[i], items[i])
		}
	}
	return tree
}

func useInstanceTypes(t *testing.T, client *ec2.Client) {
	has(t, must(client.DescribeInstanceTypes(t.Context(), &ec2.DescribeInstanceTypesInput{
		InstanceTypes: []types.InstanceType{"g4dn.xlarge"},
	}))(t).InstanceTypes, `[{
		"InstanceType": "g4dn.xlarge", "VCpuInfo": {"DefaultVCpus": 4}, "MemoryInfo": {"SizeInMiB": 16384},
		"GpuInfo": {"Gpus": [{"Count": 1, "Manufacturer": "NVIDIA"}]}, "BurstablePerformanceSupported": false,
		"ProcessorInfo": {"SupportedArchitectures": ["x86_64"]}, "SupportedUsageClasses": ["on-demand", "spot"],
		"NetworkInfo": {"MaximumNetworkInterfaces": 3, "Ipv4AddressesPerInterface": 10}}]`)
	has(t, must(client.DescribeInstanceTypeOfferings(t.Context(), &ec2.DescribeInstanceTypeOfferingsInput{
		Filters: filter("instance-type", "g4dn.xlarge"),
	}))(t).InstanceTypeOfferings, `[{"InstanceType": "g4dn.xlarge", "LocationType": "region", "Location": "us-east-1"}]`)
}

func useNetworks(t *testing.T, client *ec2.Client) types.Subnet {
	ctx := t.Context()
	has(t, must(client.DescribeAvailabilityZones(ctx, &ec2.DescribeAvailabilityZonesInput{
		Filters: filter("zone-name", "*c"),
	}))(t).AvailabilityZones, `[{"ZoneName": "us-east-1c", "ZoneId": "use1-az3", "State": "available",
		"RegionName": "us-east-1", "ZoneType": "availability-zone", "OptInStatus": "opt-in-not-required"}]`)

	vpc := must(client.CreateVpc(ctx, &ec2.CreateVpcInput{
		CidrBlock: aws.String("10.0.0.0/16"), TagSpecifications: tagOnCreate(types.ResourceTypeVpc),
	}))(t).Vpc
	has(t, must(ec2.NewVpcAvailableWaiter(client).WaitForOutput(ctx, &ec2.DescribeVpcsInput{
		Filters: filter("tag:is", "vpc"),
	}, time.Minute))(t).Vpcs, `[{"VpcId": "`+*vpc.VpcId+`", "CidrBlock": "10.0.0.0/16", "IsDefault": false,
		"CidrBlockAssociationSet": [{"CidrBlock": "10.0.0.0/16", "CidrBlockState": {"State": "associated"}}]}]`)

	subnet := must(client.CreateSubnet(ctx, &ec2.CreateSubnetInput{
		VpcId: vpc.VpcId, CidrBlock: aws.String("10.0.0.0/24"), AvailabilityZone: aws.String("us-east-1c"),
		TagSpecifications: tagOnCreate(types.ResourceTypeSubnet),
	}))(t).Subnet
	has(t, must(ec2.NewSubnetAvailableWaiter(client).WaitForOutput(ctx, &ec2.DescribeSubnetsInput{
		Filters: filter("vpc-id", *vpc.VpcId),
	}, time.Minute))(t).Subnets, `[{"SubnetId": "`+*subnet.SubnetId+`", "AvailabilityZoneId": "use1-az3",
		"AvailableIpAddressCount": 251, "DefaultForAz": false, "MapPublicIpOnLaunch": false,
		"Tags": [{"Key": "is", "Value": "subnet"}]}]`)
	return *subnet
}

func useTemplates(t *testing.T, client *ec2.Client) (id *string) {
	ctx := t.Context()
	id = must(client.CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: aws.String("web"),
		TagSpecifications:  tagOnCreate(types.ResourceTypeLaunchTemplate),
		LaunchTemplateData: &types.RequestLaunchTemplateData{
			ImageId: aws.String("ami-1"), KeyName: aws.String("key"), SecurityGroupIds: []string{"sg-1"},
			IamInstanceProfile: &types.LaunchTemplateIamInstanceProfileSpecificationRequest{Arn: aws.String("arn:web")},
		},
	}))(t).LaunchTemplate.LaunchTemplateId
	has(t, must(client.CreateLaunchTemplateVersion(ctx, &ec2.CreateLaunchTemplateVersionInput{
		LaunchTemplateId: id, SourceVersion: aws.String("1"), VersionDescription: aws.String("bigger"),
		LaunchTemplateData: &types.RequestLaunchTemplateData{InstanceType: "m6g.large"},
	}))(t).LaunchTemplateVersion, `{"VersionNumber": 2, "VersionDescription": "bigger", "DefaultVersion": false}`)
	must(client.ModifyLaunchTemplate(ctx, &ec2.ModifyLaunchTemplateInput{
		LaunchTemplateId: id, DefaultVersion: aws.String("2"),
	}))(t)
	has(t, must(client.DeleteLaunchTemplateVersions(ctx, &ec2.DeleteLaunchTemplateVersionsInput{
		LaunchTemplateId: id, Versions: []string{"1", "3"},
	}))(t), `{"SuccessfullyDeletedLaunchTemplateVersions": [{"VersionNumber": 1, "LaunchTemplateName": "web"}],
		"UnsuccessfullyDeletedLaunchTemplateVersions": [{"ResponseError": {"Code": "launchTemplateVersionDoesNotExist"}}]}`)

	has(t, must(client.DescribeLaunchTemplates(ctx, &ec2.DescribeLaunchTemplatesInput{
		Filters: filter("tag:is", "launch-template"),
	}))(t).LaunchTemplates, `[{"LaunchTemplateName": "web", "DefaultVersionNumber": 2, "LatestVersionNumber": 2,
		"CreateTime": "2000-01-01T00:00:00Z", "CreatedBy": "arn:aws:iam::123456789012:user/default"}]`)
	has(t, must(client.DescribeLaunchTemplateVersions(ctx, &ec2.DescribeLaunchTemplateVersionsInput{
		LaunchTemplateName: aws.String("web"), Versions: []string{"$Default"},
	}))(t).LaunchTemplateVersions, `[{"DefaultVersion": true,
		"LaunchTemplateData": {"ImageId": "ami-1", "InstanceType": "m6g.large"}}]`)
	return id
}

func launch(t *testing.T, client *ec2.Client, subnet types.Subnet, template *string) (id string) {
	ctx := t.Context()
	run := &ec2.RunInstancesInput{
		MinCount: aws.Int32(1), MaxCount: aws.Int32(1), SubnetId: subnet.SubnetId, DryRun: aws.Bool(true),
		LaunchTemplate:    &types.LaunchTemplateSpecification{LaunchTemplateId: template},
		TagSpecifications: tagOnCreate(types.ResourceTypeVolume),
		BlockDeviceMappings: []types.BlockDeviceMapping{{
			DeviceName: aws.String("/dev/sdb"),
			Ebs:        &types.EbsBlockDevice{VolumeSize: aws.Int32(50), VolumeType: "gp3", DeleteOnTermination: aws.Bool(false)},
		}},
	}
	equal(t, "a dry run", codeOf(client.RunInstances(ctx, run)), "DryRunOperation")
	run.DryRun = nil
	id = *must(client.RunInstances(ctx, run))(t).Instances[0].InstanceId

	running := must(ec2.NewInstanceRunningWaiter(client).WaitForOutput(ctx, &ec2.DescribeInstancesInput{}, time.Hour))(t)
	has(t, running.Reservations,
		`[{"OwnerId": "123456789012", "Instances": [{
			"InstanceId": "`+id+`", "ImageId": "ami-1", "InstanceType": "m6g.large", "Architecture": "arm64",
			"State": {"Code": 16, "Name": "running"}, "LaunchTime": "2000-01-01T00:00:00Z", "AmiLaunchIndex": 0,
			"Placement": {"AvailabilityZone": "us-east-1c", "AvailabilityZoneId": "use1-az3", "Tenancy": "default"},
			"SubnetId": "`+*subnet.SubnetId+`", "VpcId": "`+*subnet.VpcId+`", "KeyName": "key",
			"PrivateIpAddress": "10.0.0.4", "PrivateDnsName": "ip-10-0-0-4.ec2.internal", "Monitoring": {"State": "disabled"},
			"IamInstanceProfile": {"Arn": "arn:web"}, "SecurityGroups": [{"GroupId": "sg-1"}], "RootDeviceName": "/dev/xvda",
			"BlockDeviceMappings": [
				{"DeviceName": "/dev/xvda", "Ebs": {"DeleteOnTermination": true, "Status": "attached"}},
				{"DeviceName": "/dev/sdb", "Ebs": {"DeleteOnTermination": false, "Status": "attached"}}]}]}]`)
	ok := must(ec2.NewInstanceStatusOkWaiter(client).WaitForOutput(ctx, &ec2.DescribeInstanceStatusInput{}, time.Hour))(t)
	has(t, ok.InstanceStatuses,
		`[{"InstanceId": "`+id+`", "InstanceState": {"Name": "running"},
			"SystemStatus": {"Status": "ok", "Details": [{"Name": "reachability", "Status": "passed"}]}}]`)
	return id
}

func useTags(t *testing.T, client *ec2.Client, id string) {
	ctx, ids := t.Context(), []string{id}
	must(client.CreateTags(ctx, &ec2.CreateTagsInput{Resources: ids, Tags: []types.Tag{
		{Key: aws.String("x/<empty>")}, {Key: aws.String("x/gone"), Value: aws.String("soon")},
	}}))(t)
	must(client.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: ids, Tags: []types.Tag{{Key: aws.String("x/gone")}}}))(t)
	has(t, must(client.DescribeTags(ctx, &ec2.DescribeTagsInput{Filters: filter("key", "x/*")}))(t).Tags,
		`[{"ResourceId": "`+id+`", "ResourceType": "instance", "Key": "x/<empty>", "Value": ""}]`)
}

func useLifecycle(t *testing.T, client *ec2.Client, id string) {
	ctx, ids := t.Context(), []string{id}
	instance := &ec2.DescribeInstancesInput{InstanceIds: ids}
	has(t, must(client.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: ids}))(t).StoppingInstances,
		`[{"InstanceId": "`+id+`", "PreviousState": {"Name": "running"}, "CurrentState": {"Name": "stopping"}}]`)
	check(t, ec2.NewInstanceStoppedWaiter(client).Wait(ctx, instance, time.Hour))
	has(t, must(client.StartInstances(ctx, &ec2.StartInstancesInput{InstanceIds: ids}))(t).StartingInstances,
		`[{"CurrentState": {"Name": "pending"}}]`)

	volumes := must(client.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{Filters: filter("size", "50")}))(t).Volumes
	has(t, volumes, `[{"State": "in-use", "VolumeType": "gp3", "Size": 50, "AvailabilityZone": "us-east-1c",
		"Tags": [{"Key": "is", "Value": "volume"}],
		"Attachments": [{"InstanceId": "`+id+`", "Device": "/dev/sdb", "State": "attached", "DeleteOnTermination": false}]}]`)
	remove := &ec2.DeleteVolumeInput{VolumeId: volumes[0].VolumeId}
	data := &ec2.DescribeVolumesInput{VolumeIds: []string{*volumes[0].VolumeId}}
	equal(t, "deleting an attached volume", codeOf(client.DeleteVolume(ctx, remove)), "VolumeInUse")

	has(t, must(client.TerminateInstances(ctx, &ec2.TerminateInstancesInput{
		InstanceIds: ids, SkipOsShutdown: aws.Bool(true),
	}))(t).TerminatingInstances, `[{"CurrentState": {"Code": 32, "Name": "shutting-down"}}]`)
	check(t, ec2.NewInstanceTerminatedWaiter(client).Wait(ctx, instance, time.Hour))
	check(t, ec2.NewVolumeAvailableWaiter(client).Wait(ctx, data, time.Hour))
	must(client.DeleteVolume(ctx, remove))(t)
	check(t, ec2.NewVolumeDeletedWaiter(client).Wait(ctx, data, time.Hour))
}

func TestLaunchTemplateDataReadsBackWhole(t *testing.T) {
	// EC2 refuses some members together, so each variant leaves some out.
	for _, variant := range []func(*types.RequestLaunchTemplateData){
		func(data *types.RequestLaunchTemplateData) { data.InstanceRequirements = nil },
		func(data *types.RequestLaunchTemplateData) {
			r := data.InstanceRequirements
			data.InstanceType, r.AllowedInstanceTypes, r.SpotMaxPricePercentageOverLowestPrice = "", nil, nil
		},
		func(data *types.RequestLaunchTemplateData) {
			r := data.InstanceRequirements
			data.InstanceType, r.ExcludedInstanceTypes, r.MaxSpotPriceAsPercentageOfOptimalOnDemandPrice = "", nil, nil
		},
	} {
		client := ec2.NewFromConfig(fake.New(fake.Options{}).Config())
		var data types.RequestLaunchTemplateData
		fill(reflect.ValueOf(&data).Elem(), func(member) bool { return true })
		data.UserData, data.MetadataOptions.HttpPutResponseHopLimit = aws.String("IyE="), aws.Int32(2)
		data.InstanceRequirements.AllowedInstanceTypes = []string{"m5.*"}
		data.InstanceRequirements.ExcludedInstanceTypes = []string{"t2.*"}
		useEnumValues(reflect.ValueOf(&data))
		variant(&data)
		name := aws.String("everything")
		must(client.CreateLaunchTemplate(t.Context(), &ec2.CreateLaunchTemplateInput{
			LaunchTemplateName: name, LaunchTemplateData: &data,
		}))(t)
		out := must(client.DescribeLaunchTemplateVersions(t.Context(), &ec2.DescribeLaunchTemplateVersionsInput{
			LaunchTemplateName: name,
		}))(t)
		has(t, out.LaunchTemplateVersions[0].LaunchTemplateData, string(must(json.Marshal(data))(t)))
	}
}

// useEnumValues gives each enum within v the first of the values that the SDK lists for it.
func useEnumValues(v reflect.Value) {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			useEnumValues(v.Field(i))
		}
	case reflect.Slice:
		for i := range v.Len() {
			useEnumValues(v.Index(i))
		}
	case reflect.String:
		if values := v.MethodByName("Values"); values.IsValid() {
			v.Set(values.Call(nil)[0].Index(0))
		}
	default:
	}
}

func TestARetriedRunInstancesLaunchesOnce(t *testing.T) {
	cloud := fake.New(fake.Options{Now: manualClock})
	must(cloud.Inject(fake.Fault{Kind: fake.LostReply, Times: 1}))(t)
	must(ec2.NewFromConfig(cloud.Config()).RunInstances(t.Context(), &ec2.RunInstancesInput{
		ImageId: aws.String("ami-1"), MinCount: aws.Int32(2), MaxCount: aws.Int32(2),
	}))(t)
	equal(t, "calls", len(cloud.Calls()), 2)
	equal(t, "instances", len(cloud.Instances()), 2)
}
