package ec2

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
)

func TestAnInstancePassesThroughItsStatesAndIsForgotten(t *testing.T) {
	w := newWorld(t, Options{})
	id := w.run("")
	w.wantState(id, Pending)
	w.want(w.call("DescribeInstanceStatus").all("instanceStatusSet.instanceId"))
	w.want(w.call("DescribeInstanceStatus IncludeAllInstances=true").all("instanceStatusSet.systemStatus.status"),
		"not-applicable")
	w.refused("IncorrectInstanceState", "StopInstances InstanceId.1=%s", id)
	w.wait(5 * time.Second)
	w.want(w.call("DescribeInstanceStatus").all("instanceStatusSet.instanceStatus.status"), "ok")

	for _, step := range []struct {
		action, previous, current string
		takes                     time.Duration
		through, to               State
	}{
		{"StopInstances", "16", "64", 30 * time.Second, Stopping, Stopped},
		{"StartInstances", "80", "0", 5 * time.Second, Pending, Running},
		{"TerminateInstances", "16", "32", 30 * time.Second, ShuttingDown, Terminated},
	} {
		reply := w.call("%s InstanceId.1=%s InstanceId.2=%[2]s", step.action, id)
		w.want(reply.all("instancesSet.previousState.code"), step.previous)
		w.want(reply.all("instancesSet.currentState.code"), step.current)
		w.wait(step.takes - time.Millisecond)
		w.call("%s InstanceId.1=%s", step.action, id) // a repeat does not start the wait again
		w.wantState(id, step.through)
		w.wait(time.Millisecond)
		w.wantState(id, step.to)
	}
	w.want(w.call("DescribeInstances").all(instances + "vpcId"))
	w.wait(time.Hour - time.Second)
	w.wantState(id, Terminated)
	w.wait(time.Second)
	w.refused("InvalidInstanceID.NotFound", "DescribeInstances InstanceId.1=%s", id)
	w.want(w.heard)
}

func TestRunInstancesGivesWhatTheQuotaAllows(t *testing.T) {
	w := newWorld(t, Options{Quota: 3})
	reply := w.call("RunInstances ImageId=ami-1 MinCount=2 MaxCount=2000000000")
	w.want(reply.all("instancesSet.amiLaunchIndex"), "0", "1", "2")
	w.want(w.call("DescribeInstances").all("reservationSet.reservationId"), reply.text("reservationId"))
	w.refused("InstanceLimitExceeded", "RunInstances ImageId=ami-1 MinCount=1 MaxCount=1")
	w.call("TerminateInstances InstanceId.1=%s", reply.all("instancesSet.instanceId")[1])
	w.run("")
	require.Equal(t, 3, w.Alive())
}

func TestRunInstancesOverridesItsTemplate(t *testing.T) {
	w := newWorld(t, Options{})
	w.call(`CreateLaunchTemplate LaunchTemplateName=web LaunchTemplateData.ImageId=ami-0 LaunchTemplateData.KeyName=key
		LaunchTemplateData.InstanceType=m6g.large LaunchTemplateData.IamInstanceProfile.Name=node
		LaunchTemplateData.NetworkInterface.1.SecurityGroupId.1=sg-1
		LaunchTemplateData.TagSpecification.1.ResourceType=instance LaunchTemplateData.TagSpecification.1.Tag.1.Key=a`)
	w.run(`LaunchTemplate.LaunchTemplateName=web Placement.AvailabilityZone=us-east-1c
		TagSpecification.1.ResourceType=instance TagSpecification.1.Tag.1.Key=b`)
	reply := w.call("DescribeInstances")
	for path, want := range map[string]string{
		"imageId": "ami-1", "keyName": "key", "architecture": "arm64", "groupSet.groupId": "sg-1",
		"iamInstanceProfile.arn":     "arn:aws:iam::123456789012:instance-profile/node",
		"placement.availabilityZone": "us-east-1c", "subnetId": w.DefaultSubnet("us-east-1c"),
		"privateDnsName": "ip-10-0-0-4.ec2.internal",
		"tagSet.key":     "a,aws:ec2launchtemplate:id,aws:ec2launchtemplate:version,b",
	} {
		require.Equal(t, want, reply.text(instances+path), path)
	}
}

func TestAClientTokenMakesARetryHarmless(t *testing.T) {
	w := newWorld(t, Options{})
	w.refused("DryRunOperation", "RunInstances ImageId=ami-2 MinCount=1 MaxCount=1 ClientToken=a DryRun=true")
	first := w.run("ClientToken=a")
	w.want([]string{w.run("ClientToken=a")}, first)
	w.refused("IdempotentParameterMismatch", "RunInstances ImageId=ami-2 MinCount=1 MaxCount=1 ClientToken=a")
	second := w.run("ClientToken=b")
	w.want(w.call("DescribeInstances").all(instances+"instanceId"), first, second)
}

func TestAGroupHearsOnceOfAMemberThatEC2Ends(t *testing.T) {
	w := newWorld(t, Options{})
	terminated, stopped, leaving, detached := w.member(1, nil), w.member(2, nil), w.member(3, nil), w.member(4, nil)
	w.Mirror(w.env.Now, leaving, ShuttingDown)
	w.Leave(detached)
	for range 2 {
		w.call("TerminateInstances InstanceId.1=%s InstanceId.2=%s InstanceId.3=%s", terminated, leaving, detached)
		w.call("StopInstances InstanceId.1=%s", stopped)
	}
	w.want(w.heard, "nodes "+terminated+" stopped=false", "nodes "+stopped+" stopped=true")

	w.wait(time.Second)
	w.Mirror(w.env.Now, terminated, Running)
	w.wantState(terminated, ShuttingDown)
	w.wantState(stopped, Stopping)
	w.wait(time.Minute)
	w.Mirror(w.env.Now, terminated, ShuttingDown)
	w.wantState(terminated, Terminated)
	w.Mirror(w.env.Now, stopped, ShuttingDown)
	w.wantState(stopped, ShuttingDown)
	require.Zero(t, w.Alive())
}

func TestAMemberCanBeStartedUnlessItsGroupStoppedIt(t *testing.T) {
	w := newWorld(t, Options{})
	stopped, warm := w.member(1, nil), w.member(2, nil)
	w.call("StopInstances InstanceId.1=%s", stopped)
	w.Mirror(w.env.Now, warm, Stopped)
	w.pooled = warm
	w.wait(time.Minute)
	w.refused("UnsupportedOperation", "StartInstances InstanceId.1=%s", warm)
	w.call("StartInstances InstanceId.1=%s", stopped)
	w.want(w.heard, "nodes "+stopped+" stopped=true", stopped+" started")
}

func TestTagsPropagateAtLaunchAndStayApart(t *testing.T) {
	w := newWorld(t, Options{})
	template := &Template{instanceTags: api.Tags{{Key: "role", Value: "template"}, {Key: "team", Value: "a"}}}
	given := api.Tags{{Key: "role", Value: "group"}}
	first, second := w.member(1, template, given...), w.member(2, template, given...)
	third := w.member(3, template, api.Tag{Key: "role", Value: "changed"})
	w.call("CreateTags ResourceId.1=%s Tag.1.Key=role Tag.1.Value=<own>", first)
	w.Leave(second)
	w.Join(third, "other", api.Tags{{Key: "team", Value: "b"}})
	for id, want := range map[string]api.Tags{
		first:  {{Key: groupTagKey, Value: "nodes"}, {Key: "role", Value: "<own>"}, {Key: "team", Value: "a"}},
		second: {{Key: "role", Value: "group"}, {Key: "team", Value: "a"}},
		third:  {{Key: groupTagKey, Value: "other"}, {Key: "role", Value: "changed"}, {Key: "team", Value: "b"}},
	} {
		if in, _ := w.Instance(w.env.Now, id); !slices.Equal(in.Tags, want) {
			t.Errorf("%s has %v, want %v", id, in.Tags, want)
		}
	}

	keys := func() []string {
		return w.call("DescribeInstances InstanceId.1=%s", first).all(instances + "tagSet.key")
	}
	w.call("DeleteTags ResourceId.1=%s Tag.1.Key=role Tag.1.Value= Tag.2.Key=team", first)
	w.want(keys(), groupTagKey, "role")
	w.call("DeleteTags ResourceId.1=%s", first)
	w.want(keys(), groupTagKey)
}

func TestAStaleReadSeesThePast(t *testing.T) {
	w := newWorld(t, Options{})
	old := w.member(1, nil)
	w.wait(time.Minute)
	w.call("TerminateInstances InstanceId.1=%s", old)
	young := w.run("")
	w.env.Stale = time.Second
	w.wantState(old, Running)
	w.refused("InvalidInstanceID.NotFound", "DescribeInstances InstanceId.1=%s", young)
	w.want(w.call("DescribeVolumes").all("volumeSet.attachmentSet.instanceId"), old)
}

func TestALaunchReplacesAnInstanceWithItsID(t *testing.T) {
	w := newWorld(t, Options{})
	w.member(1, nil)
	id := w.member(1, nil)
	w.wait(2 * time.Hour)
	w.wantState(id, Running)
	if n := len(w.Instances(w.env.Now)); n != 1 || w.Alive() != 1 || len(w.Volumes(w.env.Now)) != 1 {
		t.Errorf("%d listed, %d alive, volumes %v; want one of each", n, w.Alive(), w.Volumes(w.env.Now))
	}
}

func TestIDsFollowTheSeed(t *testing.T) {
	first := func(seed uint64) string { return newWorld(t, Options{Account: query.Account{Seed: seed}}).run("") }
	if a, again, b := first(1), first(1), first(2); a != again || a == b || !instanceKind.wellFormed(a) {
		t.Errorf("seed 1 gave %s and %s, seed 2 %s", a, again, b)
	}
}

func TestVolumesFollowDeleteOnTermination(t *testing.T) {
	w := newWorld(t, Options{})
	id := w.run(`BlockDeviceMapping.1.DeviceName=/dev/sdb BlockDeviceMapping.1.Ebs.VolumeSize=20
		BlockDeviceMapping.2.DeviceName=/dev/sdc BlockDeviceMapping.2.Ebs.DeleteOnTermination=false
		BlockDeviceMapping.3.DeviceName=/dev/sdd BlockDeviceMapping.3.VirtualName=ephemeral0
		TagSpecification.1.ResourceType=volume TagSpecification.1.Tag.1.Key=cluster`)
	reply := w.call("DescribeVolumes Filter.1.Name=tag-key Filter.1.Value.1=cluster")
	w.want(reply.all("volumeSet.attachmentSet.device"), "/dev/xvda", "/dev/sdb", "/dev/sdc")
	w.want(reply.all("volumeSet.size"), "8", "20", "8")
	volumes := reply.all("volumeSet.volumeId")
	w.want(w.call("DescribeInstances").all(instances+"blockDeviceMapping.ebs.volumeId"), volumes...)
	root, kept := volumes[0], volumes[2]
	w.call("CreateTags ResourceId.1=%s Tag.1.Key=data", kept)
	w.want(w.call("DescribeVolumes").all("volumeSet.tagSet.key"), "cluster", "cluster", "cluster", "data")

	w.call("TerminateInstances InstanceId.1=%s", id)
	w.refused("VolumeInUse", "DeleteVolume VolumeId=%s", kept)
	for _, wait := range []time.Duration{30 * time.Second, 2 * time.Hour} { // the volume outlives the record
		w.wait(wait)
		w.refused("InvalidVolume.NotFound", "DeleteVolume VolumeId=%s", root)
		w.want(w.call("DescribeVolumes").all("volumeSet.status"), "available")
		require.Equal(t, []Volume{{ID: kept}}, w.Volumes(w.env.Now))
	}
	w.call("DeleteVolume VolumeId=%s", kept)
	w.refused("InvalidVolume.NotFound", "DescribeVolumes VolumeId.1=%s", kept)
	require.Zero(t, w.diskOwners.len(), "instances still held for their volumes")
}

// The example is that of TerminateInstances in the API reference.
func TestAProtectedInstanceSavesOnlyItsOwnZone(t *testing.T) {
	w := newWorld(t, Options{})
	const inA, inB = "Placement.AvailabilityZone=us-east-1a", "Placement.AvailabilityZone=us-east-1b"
	a, b, c, d := w.run(inA), w.run(inA), w.run(inB+" DisableApiTermination=true"), w.run(inB)
	const call = "TerminateInstances InstanceId.1=%s InstanceId.2=%s InstanceId.3=%s InstanceId.4=%s"
	states := func() []string { return w.call("DescribeInstances").all(instances + "instanceState.name") }
	w.refused("OperationNotPermitted", call+" DryRun=true", a, b, c, d)
	w.want(states(), "pending", "pending", "pending", "pending")
	_, err := w.send(fmt.Sprintf(call, a, b, c, d))
	require.ErrorIs(t, err, ErrPartlyApplied)
	require.Equal(t, "OperationNotPermitted", api.RefusalIn(err).Code)
	w.want(states(), "shutting-down", "shutting-down", "pending", "pending")
}

func TestAPersistentSpotInstanceCanBeStopped(t *testing.T) {
	w := newWorld(t, Options{})
	id := w.run(`InstanceMarketOptions.MarketType=spot InstanceMarketOptions.SpotOptions.SpotInstanceType=persistent
		InstanceMarketOptions.SpotOptions.InstanceInterruptionBehavior=stop`)
	w.wait(time.Minute)
	w.call("StopInstances InstanceId.1=%s", id)
	w.wantState(id, Stopping)
}

func TestTheTagsOfARunAreMergedWithThoseOfItsTemplate(t *testing.T) { // INST-15
	const spec = "TagSpecification.1."
	w := newWorld(t, Options{})
	w.call("CreateLaunchTemplate LaunchTemplateName=web %[1]sResourceType=instance %[1]sTag.1.Key=a %[1]sTag.2.Key=b", "LaunchTemplateData."+spec)
	id := w.run(fmt.Sprintf("LaunchTemplate.LaunchTemplateName=web %[1]sResourceType=instance %[1]sTag.1.Key=b %[1]sTag.1.Value=mine", spec))
	tags := w.call("DescribeTags Filter.1.Name=resource-id Filter.1.Value.1=%s Filter.2.Name=key Filter.2.Value.1=?", id)
	w.want(tags.all("tagSet.key"), "a", "b")
	w.want(tags.all("tagSet.value"), "", "mine")
}
