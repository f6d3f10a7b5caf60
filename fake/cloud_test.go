package fake_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func TestOptionsReachTheServices(t *testing.T) {
	r := newRig(t, fake.Options{
		Region: "eu-west-1", Account: "000011112222", Timing: &capacity.Timing{}, InstanceQuota: 5,
		InstanceTypes: []fake.InstanceType{{Name: "x9.tiny", VCPUs: 3, MemoryMiB: 700}},
	})
	contains(t, *r.describe("web").AutoScalingGroupARN, "arn:aws:autoscaling:eu-west-1:000011112222:")
	equal(t, "region", r.Config().Region, "eu-west-1")

	_, identity := post(r, "Version=2011-06-15&Action=GetCallerIdentity")
	contains(t, identity, "<Account>000011112222</Account>")
	_, types := post(r, ec2API+"DescribeInstanceTypes&InstanceType.1=x9.tiny")
	contains(t, types, ">700<", "x86_64")

	must(t, r.set(9))
	equal(t, "in service at once, up to the quota", r.web().Counts().InService, 5)
}

func TestBadOptionsAreReportedEverywhere(t *testing.T) {
	for want, options := range map[string]fake.Options{
		"Options.Region":           {Region: "US East"},
		"Options.Account":          {Account: "12345"},
		"Options.InstanceQuota":    {InstanceQuota: -1},
		"Options.InstanceTypes[0]": {InstanceTypes: []fake.InstanceType{{Name: "empty"}}},
		"Options.Timing":           {Timing: &capacity.Timing{Boot: -time.Second}},
		"Options.Now":              {Now: func() time.Time { return time.Time{} }},
	} {
		t.Run(want, func(t *testing.T) {
			cloud := fake.New(options)
			_, injectErr := cloud.Inject(fake.Fault{Kind: fake.LostReply})
			for _, err := range []error{
				setDesired(t.Context(), autoscaling.NewFromConfig(cloud.Config()), "web", 1),
				cloud.Seed(fake.Group{Name: "web"}), cloud.Advance(1), cloud.Load("x", strings.NewReader("[]")),
				cloud.Apply("web", nil), cloud.Unmodelled(), injectErr,
			} {
				failsWith(t, err, want)
			}
			equal(t, "attempts", len(cloud.Calls()), 1)
		})
	}
}

func TestSeedGivesASettledGroup(t *testing.T) {
	r := manualRig(t)
	must(t, r.Seed(fake.Group{
		Name: "db", Size: capacity.Size{Min: 1, Desired: 2, Max: 4}, Zones: []string{"us-east-1b"},
		Tags: map[string]string{"team": "data"}, InstanceType: "m5.xlarge", Spot: true, Protected: true,
	}))
	equal(t, "groups", r.Groups(), []string{"db", "web"})
	equal(t, "calls", len(r.Calls()), 0)
	equal(t, "time", r.Now(), epoch())

	var seen []string
	for _, i := range r.Instances() {
		if i.Group == "db" {
			seen = append(seen, fmt.Sprint(i.Machine, " ", i.Type, " ", i.Zone, " ", i.Tags["team"], " ", i.Spot))
		}
	}
	const each = "running m5.xlarge us-east-1b data true"
	equal(t, "instances", seen, []string{each, each})
	equal(t, "protection", *r.describe("db").Instances[0].ProtectedFromScaleIn, true)
}

func TestSeedRefusesABadGroup(t *testing.T) {
	r := manualRig(t)
	failsAs(t, r.Seed(fake.Group{Name: "big", Size: capacity.Size{Desired: 2, Max: 1}}), capacity.ErrAboveMax)
	failsWith(t, r.Seed(fake.Group{Name: "web"}), `"web"`)
	failsWith(t, r.Seed(fake.Group{}), "name")
	equal(t, "groups", r.Groups(), []string{"web"})
	equal(t, "instances", len(r.Instances()), 3)
}

func TestApplyBypassesTheAPI(t *testing.T) {
	r := manualRig(t)
	r.inject(fake.Fault{Kind: fake.Refusal})
	must(t, r.Apply("web", capacity.SetDesired{Desired: 7}))
	equal(t, "desired", r.desired(), 7)
	equal(t, "calls", len(r.Calls()), 0)

	failsAs(t, r.Apply("web", capacity.SetDesired{Desired: 11}), capacity.ErrAboveMax)
	failsAs(t, r.Apply("nobody", capacity.SetDesired{}), capacity.ErrNotFound)
	failsAs(t, r.Apply("web", nil), capacity.ErrInvalid)
}

func TestVolumesFollowTheirInstance(t *testing.T) {
	cloud := fake.New(fake.Options{Timing: &capacity.Timing{}})
	_, body := post(cloud, ec2API+"RunInstances&ImageId=ami-1&MinCount=1&MaxCount=1&"+
		"BlockDeviceMapping.1.DeviceName=/dev/sdf&BlockDeviceMapping.1.Ebs.VolumeSize=8&"+
		"BlockDeviceMapping.1.Ebs.DeleteOnTermination=false")
	contains(t, body, "<instanceId>")
	id := cloud.Instances()[0].ID
	equal(t, "attached to", cloud.Volumes()[0].InstanceID, id)

	post(cloud, ec2API+"TerminateInstances&InstanceId.1="+id)
	left := cloud.Volumes()
	if len(left) != 1 || left[0].InstanceID != "" || left[0].DeleteOnTermination {
		t.Errorf("the volumes left are %+v; want only the data volume, detached", left)
	}
}

func TestEqualSeedsGiveEqualRuns(t *testing.T) {
	run := func(seed uint64) string {
		r := newRig(t, fake.Options{Seed: seed, Now: epoch})
		must(t, r.set(8))
		r.advance(time.Minute)
		must(t, r.set(2))
		r.advance(time.Hour)
		_, groups := post(r, asgAPI+"DescribeAutoScalingGroups")
		_, activities := post(r, asgAPI+"DescribeScalingActivities")
		return groups + activities
	}
	equal(t, "a second run", run(1), run(1))
	if run(1) == run(2) {
		t.Error("the seed changes nothing")
	}
}

func TestResetEmptiesAllButTheClock(t *testing.T) {
	r := manualRig(t)
	r.advance(time.Hour)
	post(r, asgAPI+"NoSuchThing")
	r.inject(fake.Fault{Kind: fake.LateWrite, Delay: time.Minute})
	failsWith(t, r.set(9), "EOF")
	removeOld := r.inject(fake.Fault{Kind: fake.SlowDrain, Delay: time.Minute})

	r.Reset()
	equal(t, "groups, instances, calls, events and faults",
		len(r.Groups())+len(r.Instances())+len(r.Calls())+len(r.Events())+len(r.Faults()), 0)
	must(t, r.Unmodelled())
	equal(t, "time", r.Now(), epoch().Add(time.Hour))

	r.seed("web", 3)
	removeOld()
	r.advance(time.Hour)
	equal(t, "desired after the late write was due", r.desired(), 3)
	must(t, r.set(4))
	equal(t, "Seq", r.lastCall().Seq, 1)
}

func TestACallInFlightDuringResetMeetsTheNewWorld(t *testing.T) {
	r := manualRig(t)
	r.Intercept(func(context.Context, fake.Call, func() fake.Call) {
		r.Reset()
		r.seed("web", 1)
	})
	must(t, r.set(6))
	equal(t, "desired", r.desired(), 6)
}

func TestConcurrentUse(t *testing.T) {
	const clients, each = 8, 25
	r := newRig(t, fake.Options{})
	r.seed("big", clients*each)
	members := r.describe("big").Instances
	var followed []int
	r.Follow(func(e fake.Event) { followed = append(followed, e.Seq) })

	var wg sync.WaitGroup
	for i := range clients {
		wg.Go(func() {
			client := r.as(fmt.Sprint("client", i))
			for _, member := range members[i*each:][:each] {
				remove := r.Intercept(func(context.Context, fake.Call, func() fake.Call) { r.Groups() })
				_, err := client.TerminateInstanceInAutoScalingGroup(t.Context(),
					&autoscaling.TerminateInstanceInAutoScalingGroupInput{
						InstanceId: member.InstanceId, ShouldDecrementDesiredCapacity: aws.Bool(true),
					})
				remove()
				if err == nil {
					err = r.Advance(time.Second)
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()

	big, _ := r.Group("big")
	equal(t, "desired", big.Size().Desired, 0)
	calls := r.Calls()
	equal(t, "calls", len(calls), 1+clients*each)
	for i, call := range calls[1:] {
		if call.Seq != i+2 || call.At.Before(calls[i].At) {
			t.Fatalf("call %d at %v follows call %d at %v", call.Seq, call.At, calls[i].Seq, calls[i].At)
		}
	}
	for i, seq := range followed {
		equal(t, "the event followed", seq, followed[0]+i)
	}
}

func TestTheSDKsWaiterRunsInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, fake.Options{})
		_, err := r.client.DeleteAutoScalingGroup(t.Context(), &autoscaling.DeleteAutoScalingGroupInput{
			AutoScalingGroupName: aws.String("web"), ForceDelete: aws.Bool(true),
		})
		must(t, err)
		equal(t, "groups when the delete returns", r.Groups(), []string{"web"})
		must(t, autoscaling.NewGroupNotExistsWaiter(r.client).Wait(t.Context(),
			&autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{"web"}}, time.Hour))
		equal(t, "groups after the wait", len(r.Groups()), 0)
	})
}
