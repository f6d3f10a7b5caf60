package ec2

import (
	"testing"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
)

func TestTheDefaultNetwork(t *testing.T) {
	w := newWorld(t, Options{Account: query.Account{Region: "ap-southeast-2"}})
	w.want(w.call("DescribeVpcs Filter.1.Name=isDefault Filter.1.Value.1=true").all("vpcSet.cidrBlock"), "172.31.0.0/16")
	zones := w.call("DescribeAvailabilityZones").all("availabilityZoneInfo.zoneName")
	w.want(w.call("DescribeSubnets").all("subnetSet.availabilityZone"), zones...)
	w.want(w.call("DescribeAvailabilityZones ZoneName.1=ap-southeast-2b").all("availabilityZoneInfo.zoneId"), "apse2-az2")
}

func TestInstancesBelongToTheirSubnetsVPC(t *testing.T) {
	w := newWorld(t, Options{})
	vpc := w.call("CreateVpc CidrBlock=10.0.0.0/16").text("vpc.vpcId")
	subnet := w.call("CreateSubnet VpcId=%s CidrBlock=10.0.1.0/24 AvailabilityZoneId=use1-az2", vpc).text("subnet.subnetId")
	w.refused("InvalidSubnet.Conflict", "CreateSubnet VpcId=%s CidrBlock=10.0.0.0/20", vpc)
	w.refused("InvalidSubnet.Range", "CreateSubnet VpcId=%s CidrBlock=10.1.0.0/24", vpc)
	w.run("")
	inside := w.run("SubnetId=" + subnet)
	reply := w.call("DescribeInstances Filter.1.Name=vpc-id Filter.1.Value.1=%s", vpc)
	w.want(reply.all(instances+"instanceId"), inside)
	w.want(reply.all(instances+"placement.availabilityZone"), "us-east-1b")
}

func TestUnknownSubnetsAreAdoptedIntoEachZoneInTurn(t *testing.T) {
	w := newWorld(t, Options{})
	if _, known := w.KnownSubnet("subnet-a"); known {
		t.Error("subnet-a is known before its first use")
	}
	var zones []string
	for _, id := range []string{"subnet-a", "subnet-b", "subnet-a"} {
		w.EnsureSubnet(id, "")
		zone, _ := w.KnownSubnet(id)
		zones = append(zones, zone.Name)
	}
	w.want(zones, "us-east-1a", "us-east-1b", "us-east-1a")
	w.EnsureSubnet("subnet-c", "eu-west-1c")
	w.want(w.call("DescribeSubnets SubnetId.1=subnet-c").all("subnetSet.availabilityZoneId"), "euw1-az1")
}

func TestALoadedZoneKeepsItsID(t *testing.T) {
	w := newWorld(t, Options{})
	w.EnsureZone("us-east-1a", "use1-az6")
	zones := api.Each(w.Zones(), func(z Zone) string { return z.Name + " " + z.ID })
	if zones[0] != "us-east-1a use1-az6" || zones[5] != "us-east-1f use1-az1" {
		t.Errorf("got %v, want the first and last ids exchanged", zones)
	}
}

func TestTheTableOfTypesCanBeExtended(t *testing.T) {
	w := newWorld(t, Options{InstanceTypes: []InstanceType{{Name: "x9.huge", VCPUs: 9, GPUs: 2}, {Name: "t3.nano", VCPUs: 7}}})
	reply := w.call("DescribeInstanceTypes InstanceType.1=x9.huge InstanceType.2=t3.nano InstanceType.3=r6g.xlarge " +
		"InstanceType.4=t3.2xlarge")
	w.want(reply.all("instanceTypeSet.vCpuInfo.defaultVCpus"), "9", "7", "4", "8")
	w.want(reply.all("instanceTypeSet.memoryInfo.sizeInMiB"), "0", "0", "32768", "32768")
	w.want(reply.all("instanceTypeSet.processorInfo.supportedArchitectures"), x86, x86, arm, x86)
	w.want(reply.all("instanceTypeSet.gpuInfo.gpus.count"), "2")
	if nano, _ := New(Options{}).InstanceType("t3.nano"); nano != (InstanceType{"t3.nano", 2, 512, x86, 0}) {
		t.Errorf("another service has %v", nano)
	}
}

func TestInstancesTakeTheirSubnetsAddresses(t *testing.T) {
	w := newWorld(t, Options{})
	vpc := w.call("CreateVpc CidrBlock=192.168.0.0/16").text("vpc.vpcId")
	subnet := w.call("CreateSubnet VpcId=%s CidrBlock=192.168.7.16/28", vpc).text("subnet.subnetId")
	free := func() []string {
		return w.call("DescribeSubnets SubnetId.1=%s", subnet).all("subnetSet.availableIpAddressCount")
	}
	at := func(address string) []string {
		return w.call("DescribeInstances Filter.1.Name=private-ip-address Filter.1.Value.1=%s", address).all(instances + "instanceId")
	}
	ids := w.call("RunInstances ImageId=ami-1 MinCount=12 MaxCount=12 SubnetId=%s", subnet).all("instancesSet.instanceId")
	w.want(at("192.168.7.20"), ids[0])
	w.want(at("192.168.7.30"), ids[10])
	w.want(at("100.64.0.15"), ids[11])
	w.want(free(), "0")
	w.Mirror(w.env.Now, ids[3], Terminated)
	w.want(free(), "1")
	id := w.run("SubnetId=" + subnet)
	w.want(at("192.168.7.23"), id)
}
