package fake_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// element returns the text of the first element with that name.
func element(body, name string) string {
	return regexp.MustCompile("<" + name + ">([^<]*)|$").FindStringSubmatch(body)[1]
}

// networkRig has a VPC with two subnets in one zone and a third in another, a security group, an image, a parameter
// that names the image, and the template "app", which uses the parameter and the security group.
type networkRig struct {
	*rig
	vpc, first, second, elsewhere, securityGroup, image string
}

func newNetworkRig(t *testing.T) *networkRig {
	r := &networkRig{rig: manualRig(t)}
	r.vpc = element(r.ec2("CreateVpc&CidrBlock=10.0.0.0/16"), "vpcId")
	for i, id := range []*string{&r.first, &r.second, &r.elsewhere} {
		*id = element(r.ec2("CreateSubnet&VpcId=%s&CidrBlock=10.0.%d.0/24&AvailabilityZone=us-east-1%c", r.vpc, i, "aab"[i]), "subnetId")
	}
	r.securityGroup = element(r.ec2("CreateSecurityGroup&GroupName=app&GroupDescription=d&VpcId=%s", r.vpc), "groupId")
	r.image = element(r.ec2("RegisterImage&Name=app&Architecture=x86_64"), "imageId")
	r.putImageParameter(r.image)
	r.ec2("CreateLaunchTemplate&LaunchTemplateName=app&LaunchTemplateData.ImageId=resolve:ssm:/app&"+
		"LaunchTemplateData.InstanceType=t3.nano&LaunchTemplateData.SecurityGroupId.1=%s", r.securityGroup)
	return r
}

func (r *networkRig) ec2(format string, args ...any) string {
	return r.call(ec2API + fmt.Sprintf(format, args...))
}

func (r *networkRig) ssm(action, body string) {
	request := formRequest(body)
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "AmazonSSM."+action)
	status, reply := serve(r, signed(request, "ssm"))
	require.Equal(r.t, http.StatusOK, status, reply)
}

func (r *networkRig) putImageParameter(image string) {
	r.ssm("PutParameter", `{"Name":"/app","Type":"String","DataType":"aws:ec2:image","Overwrite":true,"Value":"`+image+`"}`)
}

const createApp = asgAPI + "CreateAutoScalingGroup&AutoScalingGroupName=app&MinSize=0&MaxSize=9&"

func createAppIn(subnets ...string) string {
	return createApp + "LaunchTemplate.LaunchTemplateName=app&VPCZoneIdentifier=" + strings.Join(subnets, ",")
}

// refusal returns the message of a call that must be refused.
func (r *rig) refusal(form string) string {
	status, body := post(r, form)
	require.Equal(r.t, http.StatusBadRequest, status, body)
	return element(body, "Message")
}

// scaleTo returns the group's instances once it has had time to get there.
func (r *networkRig) scaleTo(desired int) (instances []fake.Instance) {
	require.NoError(r.t, setDesired(r.t.Context(), r.client, "app", desired))
	r.advance(30 * time.Minute)
	for _, instance := range r.Instances() {
		if instance.Group == "app" && instance.Machine == capacity.MachineRunning {
			instances = append(instances, instance)
		}
	}
	return instances
}

func TestNET09OnlyAGroupsInstancesHoldItsSubnets(t *testing.T) {
	r := newNetworkRig(t)
	r.call(createAppIn(r.first))
	r.scaleTo(1)
	deleteSubnet := ec2API + "DeleteSubnet&SubnetId=" + r.first
	require.NoError(t, setDesired(t.Context(), r.client, "app", 0))
	require.Contains(t, r.refusal(deleteSubnet), "has dependencies")
	r.advance(10 * time.Minute)
	r.call(deleteSubnet)
	r.call(asgAPI + "UpdateAutoScalingGroup&AutoScalingGroupName=app&MaxSize=5")
	require.Equal(t, r.first, *r.describe("app").VPCZoneIdentifier)
	require.Contains(t, r.refusal(deleteSubnet), "does not exist")
}

func TestWhatHasBeenDeletedFailsAGroupsLaunchesAndRefusesANewGroup(t *testing.T) {
	const prefix = "You must use a valid fully-formed launch template. "
	for rule, remove := range map[string]func(*networkRig) (reason, refusalPrefix string){
		"NET-10": func(r *networkRig) (string, string) {
			r.ec2("DeleteSecurityGroup&GroupId=%s", r.securityGroup)
			return "The security group '" + r.securityGroup + "' does not exist in VPC '" + r.vpc + "'", prefix
		},
		"NET-11 NET-12": func(r *networkRig) (string, string) {
			r.ec2("DeleteSubnet&SubnetId=%s", r.first)
			return "The subnet ID '" + r.first + "' does not exist", ""
		},
		"IMG-06": func(r *networkRig) (string, string) {
			r.ssm("DeleteParameter", `{"Name":"/app"}`)
			return "The following aliases are invalid: /app", prefix
		},
		"IMG-10": func(r *networkRig) (string, string) {
			r.ec2("DeregisterImage&ImageId=%s", r.image)
			return "The image id '[" + r.image + "]' does not exist", prefix
		},
	} {
		t.Run(rule, func(t *testing.T) {
			r := newNetworkRig(t)
			r.call(createAppIn(r.first))
			reason, refusalPrefix := remove(r)
			require.Empty(t, r.scaleTo(1))
			activities := r.call(asgAPI + "DescribeScalingActivities&AutoScalingGroupName=app")
			require.Equal(t, reason+". Launching EC2 instance failed.", element(activities, "StatusMessage"))
			require.Equal(t, refusalPrefix+reason, r.refusal(strings.Replace(createAppIn(r.first), "GroupName=app", "GroupName=new", 1)))
		})
	}
}

func TestNET12AGroupMovesOnToItsOtherSubnets(t *testing.T) {
	r := newNetworkRig(t)
	r.call(createAppIn(r.first, r.second, r.elsewhere))
	r.ec2("DeleteSubnet&SubnetId=%s", r.first)
	r.ec2("DeleteSubnet&SubnetId=%s", r.elsewhere)
	instances := r.scaleTo(8)
	require.Len(t, instances, 8)
	for _, instance := range instances {
		require.Equal(t, r.second, instance.Subnet)
	}
}

func TestIMG05AParameterIsResolvedAtEachLaunch(t *testing.T) {
	r := newNetworkRig(t)
	r.call(createAppIn(r.first))
	r.scaleTo(1)
	r.ssm("DeleteParameter", `{"Name":"/app"}`)
	require.Len(t, r.scaleTo(2), 1)
	require.Contains(t, r.refusal(ec2API+"CreateLaunchTemplateVersion&LaunchTemplateName=app&SourceVersion=1"), "aliases are invalid")
	r.putImageParameter("ami-12345678")
	instances := r.scaleTo(2)
	require.Len(t, instances, 2)
	require.Equal(t, []string{r.image, "ami-12345678"}, []string{instances[0].ImageID, instances[1].ImageID})

	const describe = "DescribeLaunchTemplateVersions&LaunchTemplateName=app&ResolveAlias=%t"
	require.Equal(t, "resolve:ssm:/app", element(r.ec2(describe, false), "imageId"))
	require.Equal(t, "ami-12345678", element(r.ec2(describe, true), "imageId"))
}

func TestAGroupIsRefusedWhatEC2WouldNotLaunch(t *testing.T) {
	r := newNetworkRig(t)
	r.ec2("CreateLaunchTemplateVersion&LaunchTemplateName=app&SourceVersion=1&LaunchTemplateData.NetworkInterface.1.DeviceIndex=0")
	const (
		mixed    = "MixedInstancesPolicy.LaunchTemplate."
		override = "&" + mixed + "Overrides.member.1."
		refresh  = asgAPI + "StartInstanceRefresh&AutoScalingGroupName=app&"
	)
	createMixed := createApp + "VPCZoneIdentifier=" + r.first + "&" + mixed + "LaunchTemplateSpecification.LaunchTemplateName=app"
	byRequirements := override + "InstanceRequirements.VCpuCount.Min=1" + override + "InstanceRequirements.MemoryMiB.Min=1"
	for form, want := range map[string]string{
		createApp + "LaunchTemplate.LaunchTemplateName=app&AvailabilityZones.member.1=us-east-1a": "not linked to the VPCs",
		createAppIn(r.first) + "&LaunchTemplate.Version=2":                                        "the security groups must be a part of it",
		createMixed + override + "InstanceType=m6g.large":                                         "The architecture 'arm64'",
		createMixed + byRequirements:                                                              "cannot be used with InstanceRequirements",
	} {
		require.Contains(t, r.refusal(form), want)
	}
	r.call(createAppIn("subnet-12345678")) // never known, so in any VPC
	for _, form := range []string{
		asgAPI + "PutWarmPool&AutoScalingGroupName=app",
		refresh + "Preferences.SkipMatching=true",
		refresh + "DesiredConfiguration.LaunchTemplate.LaunchTemplateName=app",
	} {
		require.Contains(t, r.refusal(form), "Systems Manager parameter") // IMG-07
	}
}

func TestAStopAndAStartAgreeWhicheverWayTheyCome(t *testing.T) {
	viaEC2 := func(r *rig, action, id string) { r.call(ec2API + action + "Instances&InstanceId.1=" + id) }
	viaDisturb := func(r *rig, action, id string) {
		kind := map[string]capacity.Disturbance{"Stop": capacity.DisturbStop, "Start": capacity.DisturbStart}[action]
		require.NoError(r.t, r.Apply("web", capacity.Disturb{InstanceID: id, Kind: kind}))
	}
	ways := map[string]func(r *rig, action, id string){"EC2": viaEC2, "Disturb": viaDisturb}
	for stopName, stop := range ways {
		for startName, start := range ways {
			t.Run(stopName+" then "+startName, func(t *testing.T) {
				r := newRig(t, fake.Options{Now: epoch, Timing: &capacity.Timing{Shutdown: time.Second, Notice: time.Hour}})
				id := r.member("web")
				requireState := func(want capacity.Machine) {
					r.advance(time.Minute)
					member, _ := r.web().Instance(id)
					require.Equal(t, want, member.Machine)
					require.Equal(t, string(want), element(r.call(ec2API+"DescribeInstances&InstanceId.1="+id), "name"))
				}
				stop(r, "Stop", id)
				requireState(capacity.MachineStopped)
				start(r, "Start", id)
				r.advance(2 * time.Hour)
				requireState(capacity.MachineRunning)
			})
		}
	}
}

func TestWhichLaunchFailuresReachAFleet(t *testing.T) {
	const config = "&LaunchTemplateConfigs.1."
	for name, tt := range map[string]struct {
		aim              fake.Fault
		inFleet, inGroup int
	}{
		"unaimed":    {fake.Fault{}, 1, 1},
		"at fleets":  {fake.Fault{Operation: "CreateFleet"}, 1, 3},
		"at a group": {fake.Fault{Group: "app"}, 3, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newNetworkRig(t)
			r.call(createAppIn(r.first))
			launched := func() int {
				return strings.Count(r.ec2("CreateFleet&Type=instant&TargetCapacitySpecification.TotalTargetCapacity=3&"+
					"TargetCapacitySpecification.DefaultTargetCapacityType=spot"+config+"Overrides.1.SubnetId=%s"+
					config+"LaunchTemplateSpecification.LaunchTemplateName=app"+config+"LaunchTemplateSpecification.Version=1",
					r.first), "<item>i-")
			}
			tt.aim.Kind, tt.aim.Skip = fake.LaunchFailure, 1
			remove := r.inject(tt.aim)
			require.Equal(t, tt.inFleet, launched())
			require.Len(t, r.scaleTo(3), tt.inGroup)
			remove()
			require.Equal(t, 3, launched())
		})
	}
}

func TestWIRE15EachOperationOfEC2HasItsOwnBuckets(t *testing.T) {
	var hundred string
	for i := range 100 {
		hundred += fmt.Sprintf("&InstanceId.%d=i-%08d", i+1, i)
	}
	const one, tag = "&InstanceId.1=i-00000000", "&ResourceId.1=i-00000000&Tag.1.Key=a"
	for form, want := range map[string][2]int{ // the burst, and a second's refill
		"DescribeSubnets":                           {100, 20},
		"DescribeVolumes":                           {50, 10},
		"DescribeInstanceStatus":                    {50, 10},
		"StartInstances" + one:                      {5, 2},
		"StopInstances" + one:                       {50, 5},
		"StopInstances" + hundred:                   {10, 0},
		"CreateTags" + tag:                          {100, 10},
		"DeleteTags" + tag:                          {100, 10},
		"DeleteVolume&VolumeId=vol-00000000":        {100, 5},
		"ModifyLaunchTemplate&LaunchTemplateName=a": {100, 5},
		"DeleteLaunchTemplate&LaunchTemplateName=a": {50, 5},
	} {
		r := newRig(t, fake.Options{Now: epoch, Fallback: http.NotFoundHandler()}) // they can be injected beside a fallback
		for _, f := range fake.EC2Throttles() {
			r.inject(f)
		}
		var got [2]int
		for i := range got {
			for ; got[i] < 200; got[i]++ {
				if status, _ := post(r, ec2API+form); status == http.StatusServiceUnavailable {
					break
				}
			}
			r.advance(time.Second)
		}
		require.Equal(t, want, got, "%.40s", form)
	}
}

func TestIMG13ATemplateNeedsAParameterOfTheImageType(t *testing.T) {
	r := newNetworkRig(t)
	r.ssm("PutParameter", `{"Name":"/text","Type":"String","Value":"`+r.image+`"}`)
	require.Contains(t, r.refusal(ec2API+"CreateLaunchTemplateVersion&LaunchTemplateName=app&LaunchTemplateData.ImageId=resolve:ssm:/text"),
		"Unsupported data type. The following parameter data types are supported: aws:ec2:image")
}

func TestInstancesGetAnOverridesImage(t *testing.T) {
	r := newNetworkRig(t)
	const mixed = "&MixedInstancesPolicy.LaunchTemplate."
	r.call(createApp + "VPCZoneIdentifier=" + r.first + mixed + "LaunchTemplateSpecification.LaunchTemplateName=app" +
		mixed + "Overrides.member.1.InstanceType=m6g.large" + mixed + "Overrides.member.1.ImageId=ami-12345678")
	require.Equal(t, "ami-12345678", r.scaleTo(1)[0].ImageID)
}
