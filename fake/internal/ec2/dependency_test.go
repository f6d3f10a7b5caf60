package ec2

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// network is a VPC with a subnet and a security group.
type network struct{ vpc, subnet, group string }

func (w *world) network() (n network) {
	n.vpc = w.call("CreateVpc CidrBlock=10.0.0.0/16").text("vpc.vpcId")
	n.subnet = w.call("CreateSubnet VpcId=%s CidrBlock=10.0.1.0/24", n.vpc).text("subnet.subnetId")
	n.group = w.call("CreateSecurityGroup GroupName=web GroupDescription=d VpcId=%s", n.vpc).text("groupId")
	return n
}

func (w *world) wantHeld(n network) {
	w.t.Helper()
	for call, message := range map[string]string{
		"DeleteSubnet SubnetId=" + n.subnet:      "The subnet '" + n.subnet + "' has dependencies and cannot be deleted.",
		"DeleteSecurityGroup GroupId=" + n.group: "resource " + n.group + " has a dependent object",
		"DeleteVpc VpcId=" + n.vpc:               "The vpc '" + n.vpc + "' has dependencies and cannot be deleted.",
	} {
		require.Equal(w.t, message, w.refused("DependencyViolation", "%s", call).Message)
	}
}

func (w *world) delete(n network) {
	w.t.Helper()
	w.call("DeleteSubnet SubnetId=%s", n.subnet)
	w.refused("DependencyViolation", "DeleteVpc VpcId=%s", n.vpc) // NET-02: the security group is still there
	w.call("DeleteSecurityGroup GroupId=%s", n.group)
	w.call("DeleteVpc VpcId=%s", n.vpc)
}

func TestNET01To04AnInstanceHoldsItsNetworkUntilItHasTerminated(t *testing.T) {
	for _, placement := range []string{
		"SubnetId=%s SecurityGroupId.1=%s",
		"NetworkInterface.1.SubnetId=%s NetworkInterface.1.SecurityGroupId.1=%s",
		"NetworkInterface.1.DeviceIndex=0 NetworkInterface.2.DeviceIndex=1 NetworkInterface.2.SubnetId=%s NetworkInterface.2.SecurityGroupId.1=%s",
	} {
		w := newWorld(t, Options{})
		n := w.network()
		id := w.run(fmt.Sprintf(placement, n.subnet, n.group))
		for _, action := range []string{"StopInstances", "TerminateInstances"} {
			w.wantHeld(n)
			w.wait(time.Minute)
			w.wantHeld(n)
			w.call("%s InstanceId.1=%s", action, id)
		}
		w.wait(w.opts.Shutdown - time.Second)
		w.wantHeld(n)
		w.want(w.call("DescribeNetworkInterfaces").all("networkInterfaceSet.attachment.instanceId"), id)
		w.wait(time.Second)
		w.want(w.call("DescribeNetworkInterfaces").all("networkInterfaceSet.attachment.instanceId"))
		w.delete(n)
		w.wantState(id, Terminated)
	}
}

func TestAnotherServiceHoldsANetworkUntilItsLastUseEnds(t *testing.T) {
	w := newWorld(t, Options{})
	n := w.network()
	first, second := w.Use(n.subnet, n.group, "sg-unknown"), w.Use(n.subnet, n.group)
	first()
	first()
	w.wantHeld(n)
	second()
	w.delete(n)
}

func TestNET03ARuleHoldsAnotherGroupButNotItsOwn(t *testing.T) {
	w := newWorld(t, Options{})
	n := w.network()
	db := w.call("CreateSecurityGroup GroupName=db GroupDescription=d VpcId=%s", n.vpc).text("groupId")
	const allow = "AuthorizeSecurityGroupIngress GroupId=%s IpPermissions.1.IpProtocol=-1 IpPermissions.1.Groups.1.GroupId=%s"
	w.call(allow, n.group, n.group)
	rule := w.call(allow, db, n.group).text("securityGroupRuleSet.securityGroupRuleId")
	w.refused("DependencyViolation", "DeleteSecurityGroup GroupId=%s", n.group)
	w.call("RevokeSecurityGroupIngress GroupId=%s SecurityGroupRuleId.1=%s", db, rule)
	w.call("DeleteSecurityGroup GroupId=%s", n.group)
	w.refused("InvalidGroup.NotFound", allow, db, n.group)
	w.call(allow, db, "sg-12345678") // never known, so accepted as given
}

func TestNET05And10WhatWasDeletedFailsAndWhatWasNeverKnownDoesNot(t *testing.T) {
	w := newFleetWorld(t)
	n := w.network()
	w.delete(n)
	w.EnsureSubnet(n.subnet, "")
	const run = "RunInstances ImageId=ami-1 MinCount=1 MaxCount=1 "
	for call, code := range map[string]string{
		"DeleteSubnet SubnetId=" + n.subnet:                 "InvalidSubnetID.NotFound",
		"DescribeSubnets SubnetId.1=" + n.subnet:            "InvalidSubnetID.NotFound",
		run + "SubnetId=" + n.subnet:                        "InvalidSubnetID.NotFound",
		"DeleteVpc VpcId=" + n.vpc:                          "InvalidVpcID.NotFound",
		"CreateSubnet CidrBlock=10.0.1.0/24 VpcId=" + n.vpc: "InvalidVpcID.NotFound",
		"DeleteSecurityGroup GroupId=" + n.group:            "InvalidGroup.NotFound",
		run + "SecurityGroupId.1=" + n.group:                "InvalidGroup.NotFound",
	} {
		w.refused(code, "%s", call)
	}
	w.want(w.call("DescribeSecurityGroups").all("securityGroupInfo.vpcId"), w.defaultVPC.id)
	fleet := w.call("%s", fleetCall("{fleet} {total}=1 {spot} {1}.SubnetId="+n.subnet+" {2}.SubnetId=subnet-12345678"))
	w.want(fleet.all("errorSet.errorCode"), "InvalidSubnetID.NotFound")
	w.want(fleet.all("fleetInstanceSet.subnetId"), "subnet-12345678")
	w.run("SubnetId=subnet-87654321 SecurityGroupId.1=sg-12345678 SecurityGroupId.2=" + w.network().group)
}

func TestADeletedSubnetFreesItsBlock(t *testing.T) {
	w := newWorld(t, Options{})
	n := w.network()
	w.call("DeleteSubnet SubnetId=%s", n.subnet)
	w.call("CreateSubnet VpcId=%s CidrBlock=10.0.1.0/24", n.vpc)
}

func TestLaunchesWithoutDefaultSubnets(t *testing.T) {
	w := newWorld(t, Options{})
	const run = "RunInstances ImageId=ami-1 MinCount=1 MaxCount=1"
	w.call("DeleteSubnet SubnetId=%s", w.DefaultSubnet("us-east-1a"))
	w.refused("InvalidInput", run+" Placement.AvailabilityZone=us-east-1a")
	id := w.run("")
	w.want(w.call("DescribeInstances").all(instances+"placement.availabilityZone"), "us-east-1b")
	w.Mirror(w.env.Now, id, Terminated)
	for _, subnet := range w.call("DescribeSubnets").all("subnetSet.subnetId") {
		w.call("DeleteSubnet SubnetId=%s", subnet)
	}
	w.refused("MissingInput", run)
	w.call("DetachInternetGateway InternetGatewayId=%s VpcId=%s", w.defaultVPC.gateway.id, w.defaultVPC.id)
	w.refused("UnsupportedOperation", "DeleteVpc VpcId=%s", w.defaultVPC.id)
}

func TestNET06And08TheRulesThatAGroupBeginsWith(t *testing.T) {
	w := newWorld(t, Options{})
	n := w.network()
	rules := func(group string) element {
		return w.call("DescribeSecurityGroupRules Filter.1.Name=group-id Filter.1.Value.1=%s", group)
	}
	w.want(rules(n.group).all("securityGroupRuleSet.isEgress"), "true")
	w.want(rules(n.group).all("securityGroupRuleSet.cidrIpv4"), "0.0.0.0/0")
	w.want(rules("sg-00000000").all("securityGroupRuleSet.groupId"))
	byDefault := w.DefaultSecurityGroup(n.vpc)
	w.want(rules(byDefault).all("securityGroupRuleSet.referencedGroupInfo.groupId"), byDefault)
	w.run("SubnetId=" + n.subnet)
	w.want(w.call("DescribeInstances").all(instances+"groupSet.groupId"), byDefault)
}

func TestRulesAreMatchedInTheirCanonicalForm(t *testing.T) {
	w := newWorld(t, Options{})
	const ssh = "SecurityGroupIngress GroupName=default FromPort=22 ToPort=22 "
	w.call("Authorize" + ssh + "IpProtocol=6 CidrIp=100.68.0.18/18")
	duplicate := w.refused("InvalidPermission.Duplicate", "Authorize"+ssh+"IpProtocol=TCP CidrIp=100.68.0.0/18")
	require.Equal(t, `the specified rule "peer: 100.68.0.0/18, TCP, from port: 22, to port: 22, ALLOW" already exists`, duplicate.Message)
	const revoke = "Revoke" + ssh + "IpProtocol=tcp CidrIp=100.68.0.0/18"
	w.want(w.call(revoke).all("revokedSecurityGroupRuleSet.fromPort"), "22")
	w.want(w.call(revoke).all("unknownIpPermissionSet.fromPort"), "22") // no error in the default VPC
}

func TestNET14AGatewayHoldsItsVPC(t *testing.T) {
	w := newWorld(t, Options{})
	vpc := "VpcId=" + w.call("CreateVpc CidrBlock=10.0.0.0/16").text("vpc.vpcId")
	gateway := "InternetGatewayId=" + w.call("CreateInternetGateway").text("internetGateway.internetGatewayId")
	w.call("AttachInternetGateway %s %s", gateway, vpc)
	w.refused("DependencyViolation", "DeleteVpc %s", vpc)
	w.refused("DependencyViolation", "DeleteInternetGateway %s", gateway)
	w.call("DetachInternetGateway %s %s", gateway, vpc)
	w.call("DeleteVpc %s", vpc)
	w.call("DeleteInternetGateway %s", gateway)
	w.refused("InvalidInternetGatewayID.NotFound", "DeleteInternetGateway %s", gateway)
	w.want(w.call("DescribeRouteTables").all("routeTableSet.vpcId"), w.defaultVPC.id)
}

func TestNET15ARouteTableHoldsItsVPCAndASubnetItsTable(t *testing.T) {
	w := newWorld(t, Options{})
	vpc := "VpcId=" + w.call("CreateVpc CidrBlock=10.0.0.0/16").text("vpc.vpcId")
	subnet := "SubnetId=" + w.call("CreateSubnet %s CidrBlock=10.0.0.0/24", vpc).text("subnet.subnetId")
	table := "RouteTableId=" + w.call("CreateRouteTable %s", vpc).text("routeTable.routeTableId")
	association := w.call("AssociateRouteTable %s %s", table, subnet).text("associationId")
	w.want(w.call("AssociateRouteTable %s %s", table, subnet).all("associationId"), association)
	w.refused("DependencyViolation", "DeleteRouteTable %s", table)
	w.call("DeleteSubnet %s", subnet)
	w.refused("DependencyViolation", "DeleteVpc %s", vpc)
	w.call("DeleteRouteTable %s", table)
	w.call("DeleteVpc %s", vpc)
}

func TestNET16ARouteOutlivesItsGateway(t *testing.T) {
	w := newWorld(t, Options{})
	const routes = "routeTableSet.routeSet."
	w.want(w.call("DescribeRouteTables").all(routes+"destinationCidrBlock"), "172.31.0.0/16", "0.0.0.0/0")
	w.want(w.call("DescribeRouteTables").all(routes+"state"), "active", "active")
	w.call("DetachInternetGateway InternetGatewayId=%s VpcId=%s", w.defaultVPC.gateway.id, w.defaultVPC.id)
	w.want(w.call("DescribeRouteTables").all(routes+"state"), "active", "blackhole")
}
