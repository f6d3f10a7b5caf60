package autoscaling_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func TestABadSeedLeavesNoTemplateBehind(t *testing.T) {
	a := newAccount(t, fake.Options{InstanceQuota: 10})
	for cause, group := range map[string]fake.Group{
		"above max":    {Name: "bad", Size: capacity.Size{Desired: 2, Max: 1}},
		"quota leaves": {Name: "bad", Size: capacity.Size{Desired: 8, Max: 8}},
		"weight":       {Name: "bad", Weights: map[string]int{"m5.large": 0}},
		"warm pool":    {Name: "bad", Spot: true, WarmPool: &capacity.WarmPool{}},
		"such process": {Name: "bad", Suspended: []capacity.Process{"Nap"}},
	} {
		if err := a.Seed(group); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error about %q", err, cause)
		}
	}
	if templates := a.ec2("Action=DescribeLaunchTemplates").Body.String(); strings.Contains(templates, ">bad<") {
		t.Errorf("a template was left: %s", templates)
	}
}

func TestALoadedGroupKeepsALambdaPolicyButNotAMisspeltProcess(t *testing.T) {
	a := newAccount(t, fake.Options{})
	load := func(process string) error {
		return a.Load("listing", strings.NewReader(`[{"AutoScalingGroupName": "old", "MinSize": 0, "MaxSize": 2,
			"DesiredCapacity": 0, "AvailabilityZones": ["eu-west-1a"], "TerminationPolicies": ["arn:aws:lambda:f", "Default"],
			"SuspendedProcesses": [{"ProcessName": "`+process+`"}]}]`))
	}
	if err := load("launch"); err == nil || !strings.Contains(err.Error(), `group "old": no such process: launch`) {
		t.Errorf("got %v, want the process to be named", err)
	}
	a.must(load("RemoveFromLoadBalancerLowPriority"))
	a.do(&sdk.UpdateAutoScalingGroupInput{AutoScalingGroupName: aws.String("old"), MinSize: aws.Int32(1)})
	if got := a.groups("old")[0]; got.TerminationPolicies[0] != "arn:aws:lambda:f" || len(got.SuspendedProcesses) != 1 {
		t.Errorf("got policies %v and %d suspended processes", got.TerminationPolicies, len(got.SuspendedProcesses))
	}
}

func TestLoadedGroupsAgreeOnWhereASubnetIs(t *testing.T) {
	a := newAccount(t, fake.Options{})
	const size = `"MinSize": 0, "MaxSize": 2, "DesiredCapacity": 1`
	a.must(a.Load("listing", strings.NewReader(`[
		{"AutoScalingGroupName": "both", `+size+`, "AvailabilityZones": ["eu-west-1a", "eu-west-1b"], "VPCZoneIdentifier": "subnet-b,subnet-a"},
		{"AutoScalingGroupName": "only", `+size+`, "AvailabilityZones": ["eu-west-1a"], "VPCZoneIdentifier": "subnet-a"}]`)))
	a.do(
		&sdk.UpdateAutoScalingGroupInput{AutoScalingGroupName: aws.String("only"), AvailabilityZones: []string{"eu-west-1a"}},
		&sdk.UpdateAutoScalingGroupInput{AutoScalingGroupName: aws.String("only"), VPCZoneIdentifier: aws.String("subnet-a")},
	)
	a.must(a.Advance(time.Minute))
	machines := a.Instances()
	if got := machines[slices.IndexFunc(machines, func(m fake.Instance) bool { return m.Group == "only" })]; got.Subnet != "subnet-a" || got.Zone != "eu-west-1a" {
		t.Errorf("launched in %s of %s, want subnet-a of eu-west-1a", got.Subnet, got.Zone)
	}
}

func TestALoadedGroupTakesUnknownWeightsFromItsInstances(t *testing.T) {
	a := newAccount(t, fake.Options{})
	a.must(a.Load("listing", strings.NewReader(`[{"AutoScalingGroupName": "big", "MinSize": 0, "MaxSize": 16, "DesiredCapacity": 16,
		"AvailabilityZones": ["us-east-1a"], "DesiredCapacityType": "vcpu", "Instances": [{"InstanceId": "i-1", "InstanceType": "z9.2xlarge",
		"WeightedCapacity": "8", "AvailabilityZone": "us-east-1a", "LifecycleState": "InService"}]}]`)))
	a.must(a.Advance(time.Minute))
	if got := len(a.groups("big")[0].Instances); got != 2 {
		t.Errorf("%d instances meet 16 vCPUs, want 2", got)
	}
}
