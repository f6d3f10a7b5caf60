package ec2

import (
	"encoding/xml"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/internal/apitable"
)

// newFullWorld returns a world with something of everything, and a replacer for the names of its parts.
func newFullWorld(t testing.TB) (*world, *strings.Replacer) {
	w := newWorld(t, Options{Quota: 100})
	w.call("CreateLaunchTemplate LaunchTemplateName=web LaunchTemplateData.InstanceType=t3.nano")
	w.call("CreateLaunchTemplateVersion LaunchTemplateName=web LaunchTemplateData.ImageId=ami-1")
	gone := w.run("BlockDeviceMapping.1.DeviceName=/dev/xvda BlockDeviceMapping.1.Ebs.DeleteOnTermination=false")
	w.Mirror(w.env.Now, gone, Terminated)
	vpc := w.call("CreateVpc CidrBlock=10.0.0.0/16").text("vpc.vpcId")
	gateway := func() string { return w.call("CreateInternetGateway").text("internetGateway.internetGatewayId") }
	table := func(vpc string) string {
		return w.call("CreateRouteTable VpcId=%s", vpc).text("routeTable.routeTableId")
	}
	main := w.defaultVPC.routeTables[0]
	names := strings.NewReplacer(
		"{attached}", w.defaultVPC.gateway.id, "{detached}", gateway(), "{own table}", table(vpc), "{table}", table(w.defaultVPC.id),
		"{main}", main.id, "{main association}", main.associations()[0].ID, "{anywhere}", "DestinationCidrBlock=0.0.0.0/0",
		"{association}", w.call("AssociateRouteTable RouteTableId=%s SubnetId=%s", main.id, w.DefaultSubnet("us-east-1c")).text("associationId"),
		"{associated}", w.DefaultSubnet("us-east-1c"),
		"{own vpc}", vpc, "{group}", w.call("CreateSecurityGroup GroupName=web GroupDescription=d VpcId=%s", vpc).text("groupId"),
		"{empty vpc}", w.call("CreateVpc CidrBlock=10.0.0.0/16").text("vpc.vpcId"), "{empty subnet}", w.DefaultSubnet("us-east-1b"),
		"{image}", w.call("RegisterImage Name=mine Architecture=x86_64").text("imageId"), "{public}", publicImages().at(1).id,
		"{unstoppable}", w.run("DisableApiStop=true"),
		"{requirements}", "LaunchTemplateData.InstanceRequirements.VCpuCount.Min=1 LaunchTemplateData.InstanceRequirements.MemoryMiB.Min=1",
		"{member}", w.member(1, nil, api.Tag{Key: "role", Value: "web"}), "{gone}", gone, "{volume}", w.Volumes(w.env.Now)[0].ID,
		"{locked}", w.run("DisableApiTermination=true DisableApiStop=true"),
		"{spot}", w.run("InstanceMarketOptions.MarketType=spot"),
		"{vpc}", w.defaultVPC.id, "{subnet}", w.DefaultSubnet("us-east-1a"),
		"{run}", "RunInstances ImageId=ami-1 MinCount=1 MaxCount=1",
		"{create}", "CreateLaunchTemplate LaunchTemplateName=new", "{data}", "LaunchTemplateData",
		"{web}", "LaunchTemplateName=web",
	)
	w.call("%s", names.Replace("CreateLaunchTemplate LaunchTemplateName=untyped {requirements}"))
	w.wait(w.opts.Boot)
	return w, names
}

// everything is all that can be seen of a world.
func (w *world) everything() string {
	seen := strings.Join(w.heard, " ")
	for _, call := range []string{
		"DescribeInstances", "DescribeInstanceStatus", "DescribeVolumes", "DescribeTags", "DescribeLaunchTemplates",
		"DescribeLaunchTemplateVersions LaunchTemplateVersion.1=$Latest LaunchTemplateVersion.2=$Default",
		"DescribeAvailabilityZones", "DescribeVpcs", "DescribeSubnets", "DescribeSecurityGroups", "DescribeImages Owner.1=self",
		"DescribeInternetGateways", "DescribeRouteTables",
	} {
		body, err := w.send(call)
		require.NoError(w.t, err)
		seen += string(body)
	}
	return seen
}

func TestARefusalNamesItsCauseAndChangesNothing(t *testing.T) {
	w, names := newFullWorld(t)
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
	"DeleteVpc VpcId={empty vpc}",
	"DeleteSubnet SubnetId={empty subnet}",
	"CreateSecurityGroup GroupName=db GroupDescription=d",
	"DeleteSecurityGroup GroupId={group}",
	"AuthorizeSecurityGroupIngress GroupId={group} IpProtocol=-1 CidrIp=0.0.0.0/0",
	"RevokeSecurityGroupEgress GroupId={group} IpProtocol=-1 CidrIp=0.0.0.0/0",
	"CreateInternetGateway",
	"AttachInternetGateway InternetGatewayId={detached} VpcId={own vpc}",
	"DetachInternetGateway InternetGatewayId={attached} VpcId={vpc}",
	"DeleteInternetGateway InternetGatewayId={detached}",
	"CreateRouteTable VpcId={vpc}",
	"DeleteRouteTable RouteTableId={table}",
	"AssociateRouteTable RouteTableId={table} SubnetId={subnet}",
	"ReplaceRouteTableAssociation RouteTableId={table} AssociationId={main association}",
	"DisassociateRouteTable AssociationId={association}",
	"CreateRoute RouteTableId={table} {anywhere} GatewayId={attached}",
	"ReplaceRoute RouteTableId={main} {anywhere} NatGatewayId=nat-1",
	"DeleteRoute RouteTableId={main} {anywhere}",
	"CreateTags ResourceId.1={table} ResourceId.2={attached} Tag.1.Key=a",
	"RegisterImage Name=other",
	"DeregisterImage ImageId={image}",
	fleetCall("{fleet} {total}=1 {spot}"),
	"CreateSubnet VpcId={vpc} CidrBlock=172.31.200.0/24",
}

func TestADryRunChangesNothing(t *testing.T) {
	for _, call := range writes {
		w, names := newFullWorld(t)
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
		w, names := newFullWorld(t)
		before := w.everything()
		body, err := w.send(names.Replace(call))
		after := w.everything()
		if err != nil {
			var e *query.Error
			if !errors.As(err, &e) || e.Status/100 != 4 || after != before && !errors.Is(err, ErrPartlyApplied) {
				t.Fatalf("got %#v; changed: %t", err, after != before)
			}
			body = AppendError(nil, e, "id")
		}
		if err := xml.Unmarshal([]byte("<all>"+string(body)+after+"</all>"), &struct{}{}); err != nil {
			t.Fatal(err)
		}
	})
}

func TestEveryOperationIsCheckedAgainstTheAPIModel(t *testing.T) {
	for _, name := range Operations() {
		require.NotNil(t, apitable.EC2().Input(name), "%s: run go generate in internal/apitable", name)
	}
}
