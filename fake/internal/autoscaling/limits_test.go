package autoscaling_test

import (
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

func TestWhatEveryInstanceWouldRepeatIsLimited(t *testing.T) {
	a, name := newAccount(t, fake.Options{}), aws.String("c")
	devices := slices.Repeat([]types.BlockDeviceMapping{{DeviceName: name}}, 129)
	for member, input := range map[string]any{
		"instanceType":        &sdk.CreateLaunchConfigurationInput{LaunchConfigurationName: name, ImageId: name, InstanceType: aws.String(strings.Repeat("x", 5000))},
		"blockDeviceMappings": &sdk.CreateLaunchConfigurationInput{LaunchConfigurationName: name, ImageId: name, InstanceType: name, BlockDeviceMappings: devices},
		"filters":             &sdk.DescribeTagsInput{Filters: slices.Repeat([]types.Filter{{Name: aws.String("key")}}, 1001)},
	} {
		_, err := a.call(input)
		wantMatch(t, refusal(err), "^ValidationError: .* at '"+member+"' .* less than or equal to")
	}
}

func TestAnHourOfEndlessWorkIsRefused(t *testing.T) {
	a, web := newAccount(t, fake.Options{Timing: &capacity.Timing{}}), aws.String("web")
	for recurrence, desired := range map[string]int32{"*/2 * * * *": 10_000, "1-59/2 * * * *": 1} {
		a.do(&sdk.PutScheduledUpdateGroupActionInput{
			AutoScalingGroupName: web, ScheduledActionName: &recurrence, Recurrence: &recurrence, DesiredCapacity: &desired, MaxSize: &desired,
		})
	}
	if err := a.Advance(time.Hour); err == nil || !a.Now().Equal(start) {
		t.Errorf("got %v at %v, want a refusal at the start", err, a.Now())
	}
}
