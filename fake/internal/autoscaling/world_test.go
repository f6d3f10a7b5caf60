package autoscaling_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func (a account) inService(name string) int {
	group, _ := a.Group(name)
	return group.Counts().InService
}

func (a account) inject(f fake.Fault) {
	a.t.Helper()
	_, err := a.Inject(f)
	a.must(err)
}

func TestAGroupFollowsItsTemplate(t *testing.T) {
	a := newAccount(t, fake.Options{})
	a.do(newGroup("api", 0))
	a.mustEC2("Action=CreateLaunchTemplateVersion&LaunchTemplateName=web&SourceVersion=1&LaunchTemplateData.InstanceType=c5.large")
	a.must(a.Apply("api", capacity.SetDesired{Desired: 1}))
	a.must(a.Advance(time.Minute))
	if got := a.groups("api")[0].Instances[0]; *got.InstanceType != "c5.large" || *got.LaunchTemplate.Version != "2" {
		t.Errorf("launched %s from version %s, want c5.large from 2", *got.InstanceType, *got.LaunchTemplate.Version)
	}

	a.mustEC2("Action=DeleteLaunchTemplate&LaunchTemplateName=web")
	a.do(&sdk.UpdateAutoScalingGroupInput{AutoScalingGroupName: aws.String("api"), DesiredCapacity: aws.Int32(2)})
	a.must(a.Advance(30 * time.Second))
	wantMatch(t, aws.ToString(a.activities("api")[0].StatusMessage), `launch template.* no longer exists`)
	if got := a.inService("api"); got != 1 {
		t.Errorf("%d in service after the template was deleted, want 1", got)
	}
}

func TestGroupsShareTheQuotaAndAFailureCount(t *testing.T) {
	a := newAccount(t, fake.Options{InstanceQuota: 8})
	a.inject(fake.Fault{Kind: fake.LaunchFailure, Times: 1})
	a.do(newGroup("one", 4), newGroup("two", 4))
	a.must(a.Advance(30 * time.Second))
	if one, two := a.inService("one"), a.inService("two"); one != 0 || two != 4 {
		t.Errorf("after one failure: %d and %d in service, want 0 and 4", one, two)
	}
	a.must(a.Advance(time.Minute))
	if got := a.inService("one"); got != 1 {
		t.Errorf("at the quota: %d in service, want 1", got)
	}
	wantMatch(t, aws.ToString(a.activities("one")[0].StatusMessage), `VcpuLimitExceeded`)
}

func TestAStaleReadShowsTheGroupThatHadTheNameThen(t *testing.T) {
	a := newAccount(t, fake.Options{Timing: &capacity.Timing{}})
	old := *a.groups("web")[0].AutoScalingGroupARN
	a.must(a.Advance(time.Minute))
	a.must(a.Apply("web", capacity.Delete{Force: true}))
	a.must(a.Advance(10 * time.Second))
	a.do(newGroup("web", 1))
	arns := func(staleness time.Duration) (arns []string) {
		a.inject(fake.Fault{Kind: fake.StaleRead, Delay: staleness, Times: 1})
		for _, group := range a.groups() {
			arns = append(arns, *group.AutoScalingGroupARN)
		}
		return arns
	}
	if got := arns(5 * time.Second); len(got) != 0 {
		t.Errorf("between the two groups: got %v, want none", got)
	}
	if got := arns(20 * time.Second); !slices.Equal(got, []string{old}) {
		t.Errorf("before the deletion: got %v, want %s", got, old)
	}
	if got := *a.groups()[0].AutoScalingGroupARN; got == old {
		t.Errorf("the new group has the old ARN, %s", got)
	}
}

func TestInstanceRequirementsChooseTheSmallestTypeThatFits(t *testing.T) {
	a := newAccount(t, fake.Options{})
	in := newGroup("api", 8)
	in.DesiredCapacityType, in.LaunchTemplate = aws.String("vcpu"), nil
	in.MixedInstancesPolicy = &types.MixedInstancesPolicy{LaunchTemplate: &types.LaunchTemplate{
		LaunchTemplateSpecification: webTemplate("1"),
		Overrides: []types.LaunchTemplateOverrides{{InstanceRequirements: &types.InstanceRequirements{
			VCpuCount: &types.VCpuCountRequest{Min: aws.Int32(3)}, MemoryMiB: &types.MemoryMiBRequest{Min: aws.Int32(10_000)},
			ExcludedInstanceTypes: []string{"m5.*"},
		}}},
	}}
	a.do(in)
	a.must(a.Advance(time.Minute))
	var got []string
	for _, instance := range a.groups("api")[0].Instances {
		got = append(got, *instance.InstanceType+"="+*instance.WeightedCapacity)
	}
	if want := []string{"m5a.xlarge=4", "m5a.xlarge=4"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAGroupCanBeMadeFromAnInstance(t *testing.T) {
	a := newAccount(t, fake.Options{})
	model := a.Instances()[0]
	a.do(&sdk.CreateAutoScalingGroupInput{AutoScalingGroupName: aws.String("copy"), InstanceId: &model.ID, MinSize: aws.Int32(1), MaxSize: aws.Int32(1)})
	a.must(a.Advance(time.Minute))
	got := a.groups("copy")[0].Instances[0]
	if *got.LaunchConfigurationName != "copy" || *got.InstanceType != model.Type || *got.AvailabilityZone != model.Zone {
		t.Errorf("got %s, %s in %s; want copy, %s in %s", *got.LaunchConfigurationName, *got.InstanceType, *got.AvailabilityZone, model.Type, model.Zone)
	}
	_, err := a.call(&sdk.DeleteLaunchConfigurationInput{LaunchConfigurationName: aws.String("copy")})
	wantMatch(t, refusal(err), `^ResourceInUse: .* attached to AutoScalingGroup copy$`)
}

func TestWhatBearsOnCapacityAndIsNotModelledIsRefusedByName(t *testing.T) {
	a, web := newAccount(t, fake.Options{}), aws.String("web")
	for name, input := range map[string]any{
		"needs Lambda": &sdk.UpdateAutoScalingGroupInput{AutoScalingGroupName: web, TerminationPolicies: []string{"arn:aws:lambda:r:1:function:f"}},
		"ReplaceRootVolume": &sdk.StartInstanceRefreshInput{
			AutoScalingGroupName: web, Strategy: "ReplaceRootVolume", DesiredConfiguration: &types.DesiredConfiguration{LaunchTemplate: webTemplate("1")},
		},
		"GetPredictiveScalingForecast": &sdk.GetPredictiveScalingForecastInput{AutoScalingGroupName: web, PolicyName: web, StartTime: &start, EndTime: &start},
	} {
		_, err := a.call(input)
		wantMatch(t, refusal(err), "asgkit does not model .*"+name)
	}
}

func TestABypassCannotPutAGroupAtOddsWithEC2(t *testing.T) {
	a := newAccount(t, fake.Options{})
	for _, command := range []capacity.Command{
		capacity.Update{Settings: &capacity.Settings{}},
		capacity.By{Actor: "x", Command: &capacity.Attach{}},
		capacity.StartRefresh{Launch: &capacity.LaunchSpec{}},
	} {
		if err := a.Apply("web", command); !errors.Is(err, capacity.ErrInvalid) || !strings.Contains(err.Error(), "through the API") {
			t.Errorf("%T: got %v, want to be sent to the API", command, err)
		}
	}
}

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

func TestAGroupsFirstLaunchesNameItsCreator(t *testing.T) {
	a := newAccount(t, fake.Options{})
	a.client = sdk.NewFromConfig(a.ConfigFor("operator"))
	a.do(newGroup("api", 1))
	a.must(a.Advance(time.Minute))
	events := a.Events()
	if last := events[len(events)-1].Event.(capacity.InstanceChanged); last.Cause.Actor != "operator" {
		t.Errorf("the launch was caused by %q, want operator", last.Cause.Actor)
	}
}
