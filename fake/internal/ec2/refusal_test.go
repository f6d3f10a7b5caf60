package ec2

import (
	"encoding/xml"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// furnished returns a world with something of everything, and a replacer for the names of its parts.
func furnished(t testing.TB) (*world, *strings.Replacer) {
	w := newWorld(t, Options{Quota: 100})
	w.call("CreateLaunchTemplate LaunchTemplateName=web LaunchTemplateData.InstanceType=t3.nano")
	w.call("CreateLaunchTemplateVersion LaunchTemplateName=web LaunchTemplateData.ImageId=ami-1")
	gone := w.run("BlockDeviceMapping.1.DeviceName=/dev/xvda BlockDeviceMapping.1.Ebs.DeleteOnTermination=false")
	w.Mirror(w.env.Now, gone, Terminated)
	names := strings.NewReplacer(
		"{member}", w.member(1, nil, Tag{"role", "web"}), "{gone}", gone, "{volume}", w.Volumes(w.env.Now)[0].ID,
		"{locked}", w.run("DisableApiTermination=true DisableApiStop=true"),
		"{spot}", w.run("InstanceMarketOptions.MarketType=spot"),
		"{vpc}", w.defaultVPC.id, "{subnet}", w.DefaultSubnet("us-east-1a"),
		"{run}", "RunInstances ImageId=ami-1 MinCount=1 MaxCount=1",
		"{create}", "CreateLaunchTemplate LaunchTemplateName=new", "{data}", "LaunchTemplateData",
		"{web}", "LaunchTemplateName=web",
	)
	w.wait(w.opts.Boot)
	return w, names
}

// everything is all that can be seen of a world.
func (w *world) everything() string {
	seen := strings.Join(w.heard, " ")
	for _, action := range slices.Sorted(maps.Keys(operations)) {
		if strings.HasPrefix(action, "Describe") && action != "DescribeInstanceTypes" {
			body, _ := w.send(action)
			seen += string(body)
		}
	}
	return seen
}

var refusals = []struct{ call, code, mention string }{
	{"DescribeImages", "UnsupportedOperation", `the EC2 operation "DescribeImages"`},
	{"DescribeInstances Colour=red", "UnsupportedOperation", "Colour"},
	{"DescribeInstances Filter.1.Name=colour Filter.1.Value.1=red", "UnsupportedOperation", `filter "colour"`},
	{"DescribeInstanceTypes Filter.1.Name=tag:a", "UnsupportedOperation", `filter "tag:a"`},
	{"DescribeInstances Filter.1.Value.1=red", "MissingParameter", "Filter.Name"},
	{"DescribeInstances Filter.1.Name=tag:a" + numbered("Filter.1.Value.%d=v", 201), "FilterLimitExceeded", "200"},
	{"DescribeInstances Filter.1.Name=tag:a Filter.1.Value.1=" + strings.Repeat("*", 256), "FilterLimitExceeded", "255"},
	{"DescribeInstances MaxResults=4", "InvalidParameterValue", "maxResults"},
	{"DescribeInstances MaxResults=4294967301", "InvalidParameterValue", "32 bits"},
	{"DescribeInstanceTypes MaxResults=101", "InvalidParameterValue", "maxResults"},
	{"DescribeInstances MaxResults=5 InstanceId.1={member}", "InvalidParameterCombination", "maxResults"},
	{"DescribeInstances NextToken=nonsense", "InvalidPaginationToken", "nonsense"},
	{"DescribeInstances InstanceId.1=web", "InvalidInstanceID.Malformed", `"web"`},
	{"DescribeInstances DryRun=true", "DryRunOperation", "would have succeeded"},
	{"DescribeInstanceTypes InstanceType.1=z1.none", "InvalidInstanceType", "z1.none"},
	{"DescribeAvailabilityZones ZoneName.1=us-east-1z", "InvalidParameterValue", "us-east-1z"},
	{"DescribeSubnets SubnetId.1=subnet-00000000", "InvalidSubnetID.NotFound", "subnet-00000000"},

	{"RunInstances MinCount=1 MaxCount=1", "MissingParameter", "ImageId"},
	{"RunInstances ImageId=ami-1 MaxCount=1", "MissingParameter", "MinCount"},
	{"RunInstances ImageId=ami-1 MinCount=2 MaxCount=1", "InvalidParameterValue", "MinCount"},
	{"RunInstances ImageId=ami-1 MinCount=99 MaxCount=99 SubnetId=subnet-new", "InstanceLimitExceeded", "97 more"},
	{"{run} PrivateIpAddress=10.0.0.9", "UnsupportedOperation", "PrivateIpAddress"},
	{"{run} Placement.AvailabilityZone=us-east-1z", "InvalidParameterValue", "us-east-1z"},
	{"{run} Placement.AvailabilityZone=us-east-1b SubnetId={subnet}", "InvalidParameterValue", "us-east-1a"},
	{"{run} LaunchTemplate.LaunchTemplateName=web LaunchTemplate.Version=new", "InvalidParameterValue", `"new"`},
	{"{run} BlockDeviceMapping.1.Ebs.VolumeSize=-1", "InvalidBlockDeviceMapping", "negative"},
	{"{run} ClientToken=" + strings.Repeat("x", 129), "InvalidParameterValue", "ClientToken"},
	{"TerminateInstances", "MissingParameter", "InstanceId"},
	{"TerminateInstances" + numbered("InstanceId.%d={member}", 1001), "InvalidParameterValue", "1000"},
	{"TerminateInstances InstanceId.1={member} InstanceId.2=i-00000000", "InvalidInstanceID.NotFound", "'i-00000000'"},
	{"TerminateInstances InstanceId.1={member} InstanceId.2={locked}", "OperationNotPermitted", "disableApiTermination"},
	{"StopInstances InstanceId.1={member} InstanceId.2={locked}", "OperationNotPermitted", "disableApiStop"},
	{"StopInstances InstanceId.1={spot}", "UnsupportedOperation", "Spot"},
	{"StartInstances InstanceId.1={gone}", "IncorrectInstanceState", "started"},
	{"DeleteVolume", "MissingParameter", "VolumeId"},
	{"DeleteVolume VolumeId=vol-x", "InvalidVolumeID.Malformed", "vol-x"},

	{"CreateTags ResourceId.1={member}", "MissingParameter", "Tag"},
	{"CreateTags ResourceId.1=sg-1 Tag.1.Key=a", "UnsupportedOperation", "sg-1"},
	{"CreateTags ResourceId.1={member} ResourceId.2=vpc-00000000 Tag.1.Key=a", "InvalidVpcID.NotFound", "vpc-00000000"},
	{"CreateTags ResourceId.1={member} Tag.1.Key=aws:x", "InvalidParameterValue", "reserved"},
	{"CreateTags ResourceId.1={member} Tag.1.Key=" + strings.Repeat("k", 129), "InvalidParameterValue", "128"},
	{"CreateTags ResourceId.1={member} Tag.1.Key=a Tag.1.Value=" + strings.Repeat("v", 257), "InvalidParameterValue", "256"},
	{"CreateTags ResourceId.1={spot} ResourceId.2={member}" + numbered("Tag.%[1]d.Key=%[1]d", 50), "TagLimitExceeded", "50"},
	{"DeleteTags ResourceId.1={member} Tag.1.Key=aws:autoscaling:groupName", "InvalidParameterValue", "reserved"},

	{"{create}", "MissingParameter", "LaunchTemplateData"},
	{"{create} {data}=text", "InvalidParameterValue", "a structure"},
	{"{create} {data}.EbsOptimized=perhaps", "InvalidParameterValue", "LaunchTemplateData.EbsOptimized"},
	{"{create} {data}.CpuOptions.CoreCount=2147483648", "InvalidParameterValue", "32 bits"},
	{"{create} {data}.CpuOptions.Colour=red", "UnsupportedOperation", "LaunchTemplateData.CpuOptions.Colour"},
	{"{create} {data}.SecurityGroup=one", "InvalidParameterValue", "a list"},
	{"{create} {data}.UserData=" + strings.Repeat("x", maxLaunchDataBytes), "InvalidParameterValue", "larger"},
	{"{create} {data}.ImageId=ami-1 TagSpecification.1.ResourceType=vpc", "InvalidParameterValue", `"vpc"`},
	{"CreateLaunchTemplate LaunchTemplateName=<b>", "InvalidLaunchTemplateName.MalformedException", "<b>"},
	{"CreateLaunchTemplate LaunchTemplateName=web", "InvalidLaunchTemplateName.AlreadyExistsException", "web"},
	{"CreateLaunchTemplateVersion LaunchTemplateName=web SourceVersion=3", "InvalidLaunchTemplateId.VersionNotFound", "3"},
	{"CreateLaunchTemplateVersion {web} ResolveAlias=true {data}.ImageId=resolve:ssm:/a", "UnsupportedOperation", "ssm"},
	{"DeleteLaunchTemplate LaunchTemplateName=none", "InvalidLaunchTemplateName.NotFoundException", "none"},
	{"DeleteLaunchTemplate LaunchTemplateId=lt-00000000", "InvalidLaunchTemplateId.NotFound", "lt-00000000"},
	{"DeleteLaunchTemplate LaunchTemplateId=lt-00000000 LaunchTemplateName=web", "InvalidParameterCombination", "both"},
	{"DeleteLaunchTemplateVersions {web} LaunchTemplateVersion.2=x", "InvalidParameterValue", `"x"`},
	{"DescribeLaunchTemplates LaunchTemplateName.1=none", "InvalidLaunchTemplateName.NotFoundException", "none"},
	{"DescribeLaunchTemplateVersions LaunchTemplateVersion.1=1", "MissingParameter", "LaunchTemplateId"},

	{"CreateVpc", "MissingParameter", "CidrBlock"},
	{"CreateVpc CidrBlock=::/16", "InvalidParameterValue", "::/16"},
	{"CreateVpc CidrBlock=10.0.0.0/8", "InvalidVpc.Range", "10.0.0.0/8"},
	{"CreateVpc CidrBlock=10.0.0.0/16 AmazonProvidedIpv6CidrBlock=true", "UnsupportedOperation", "IPv6"},
	{"CreateVpc CidrBlock=10.0.0.0/16 TagSpecification.1.ResourceType=subnet", "InvalidParameterValue", "subnet"},
	{"CreateSubnet VpcId=vpc-00000000 CidrBlock=10.0.0.0/24", "InvalidVpcID.NotFound", "vpc-00000000"},
	{"CreateSubnet VpcId={vpc} CidrBlock=172.31.200.0/24 AvailabilityZone=mars", "InvalidParameterValue", "mars"},
}

func TestARefusalNamesItsCauseAndChangesNothing(t *testing.T) {
	w, names := furnished(t)
	before := w.everything()
	for _, tt := range refusals {
		e := w.refused(tt.code, "%s", names.Replace(tt.call))
		if !strings.Contains(e.Message, tt.mention) || e.Status/100 != 4 {
			t.Errorf("%.100s: got %d %v, want a 4xx that mentions %s", tt.call, e.Status, e, tt.mention)
		}
		if w.everything() != before {
			t.Fatalf("%.100s was refused, but changed something", tt.call)
		}
	}
}

var writes = []string{
	"{run}",
	"StopInstances InstanceId.1={member}",
	"TerminateInstances InstanceId.1={member}",
	"CreateTags ResourceId.1={volume} Tag.1.Key=a",
	"DeleteTags ResourceId.1={member}",
	"DeleteVolume VolumeId={volume}",
	"{create} {data}.ImageId=ami-1",
	"CreateLaunchTemplateVersion LaunchTemplateName=web SourceVersion=1",
	"ModifyLaunchTemplate LaunchTemplateName=web SetDefaultVersion=2",
	"DeleteLaunchTemplateVersions LaunchTemplateName=web LaunchTemplateVersion.1=2",
	"DeleteLaunchTemplate LaunchTemplateName=web",
	"CreateVpc CidrBlock=10.0.0.0/16",
	"CreateSubnet VpcId={vpc} CidrBlock=172.31.200.0/24",
}

func TestADryRunChangesNothing(t *testing.T) {
	for _, call := range writes {
		w, names := furnished(t)
		before := w.everything()
		w.refused("DryRunOperation", "%s DryRun=true", names.Replace(call))
		if w.everything() != before {
			t.Errorf("a dry run of %s changed something", call)
		}
		if w.call("%s", names.Replace(call)); w.everything() == before {
			t.Errorf("%s changed nothing", call)
		}
	}
}

// Any call either succeeds or is refused with a 4xx and no change, and every reply is well-formed XML.
func FuzzCall(f *testing.F) {
	for _, call := range writes {
		f.Add(call)
	}
	for _, tt := range refusals {
		if len(tt.call) < 200 {
			f.Add(tt.call)
		}
	}
	f.Fuzz(func(t *testing.T, call string) {
		if strings.TrimSpace(call) == "" {
			return
		}
		w, names := furnished(t)
		before := w.everything()
		body, err := w.send(names.Replace(call))
		after := w.everything()
		if err != nil {
			var e *query.Error
			if !errors.As(err, &e) || e.Status/100 != 4 || after != before {
				t.Fatalf("got %#v; changed: %t", err, after != before)
			}
			body = AppendError(nil, e, "id")
		}
		if err := xml.Unmarshal([]byte("<all>"+string(body)+after+"</all>"), &struct{}{}); err != nil {
			t.Fatal(err)
		}
	})
}
