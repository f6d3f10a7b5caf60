package autoscaling_test

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/google/go-cmp/cmp"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
)

// pages follows a listing to its end, and returns its records.
func (a account) pages(input any, size int32) (records []any) {
	a.t.Helper()
	in := reflect.ValueOf(input).Elem()
	in.FieldByName("MaxRecords").Set(reflect.ValueOf(&size))
	for {
		result, err := a.call(input)
		a.must(err)
		out := reflect.ValueOf(result).Elem()
		for i := range out.NumField() {
			if list := out.Field(i); list.Kind() == reflect.Slice {
				if list.Len() > int(size) {
					a.t.Fatalf("%T: a page has %d records, want at most %d", input, list.Len(), size)
				}
				for j := range list.Len() {
					records = append(records, list.Index(j).Interface())
				}
			}
		}
		if in.FieldByName("NextToken").Set(out.FieldByName("NextToken")); in.FieldByName("NextToken").IsNil() {
			return records
		}
	}
}

func TestSmallPagesAddUpToTheWholeListing(t *testing.T) {
	a, web := newAccount(t, fake.Options{}), aws.String("web")
	a.do(newGroup("api", 2), newGroup("api-2", 2), &sdk.PutWarmPoolInput{AutoScalingGroupName: web, MaxGroupPreparedCapacity: aws.Int32(6)})
	for i, group := range []string{"web", "api", "web", "api-2", "web"} {
		name := aws.String(fmt.Sprint("n", i))
		a.do(
			&sdk.CreateOrUpdateTagsInput{Tags: []types.Tag{{ResourceId: &group, Key: name}}},
			&sdk.CreateLaunchConfigurationInput{LaunchConfigurationName: name, ImageId: name, InstanceType: name},
			&sdk.PutScalingPolicyInput{AutoScalingGroupName: &group, PolicyName: name, AdjustmentType: aws.String("ExactCapacity"), ScalingAdjustment: aws.Int32(1)},
			&sdk.PutScheduledUpdateGroupActionInput{AutoScalingGroupName: &group, ScheduledActionName: name, MinSize: aws.Int32(0), StartTime: aws.Time(start.AddDate(0, 1, i))},
			&sdk.AttachLoadBalancersInput{AutoScalingGroupName: web, LoadBalancerNames: []string{*name}},
			&sdk.StartInstanceRefreshInput{AutoScalingGroupName: web, Preferences: &types.RefreshPreferences{SkipMatching: aws.Bool(true)}},
		)
		a.must(a.Advance(time.Minute))
	}
	// An old activity that is still open, behind newer ones that have ended.
	a.must(a.Apply("api", capacity.PutHook{Hook: capacity.Hook{Name: "hold", On: capacity.OnTerminate}}))
	a.must(a.Apply("api", capacity.SetDesired{Desired: 0}))
	a.must(a.Advance(time.Minute))
	a.must(a.Apply("api", capacity.SetDesired{Desired: 2}))
	a.must(a.Advance(time.Minute))

	for want, inputs := range map[int][]any{
		3:  {&sdk.DescribeAutoScalingGroupsInput{}, &sdk.DescribeWarmPoolInput{AutoScalingGroupName: web}},
		6:  {&sdk.DescribeScalingActivitiesInput{AutoScalingGroupName: aws.String("api")}},
		11: {&sdk.DescribeScalingActivitiesInput{}},
		12: {&sdk.DescribeAutoScalingInstancesInput{}},
		5: {
			&sdk.DescribeTagsInput{}, &sdk.DescribeLaunchConfigurationsInput{}, &sdk.DescribePoliciesInput{},
			&sdk.DescribeScheduledActionsInput{}, &sdk.DescribeLoadBalancersInput{AutoScalingGroupName: web},
			&sdk.DescribeInstanceRefreshesInput{AutoScalingGroupName: web},
		},
	} {
		for _, input := range inputs {
			whole := a.pages(input, 50)
			if len(whole) != want {
				t.Errorf("%T lists %d records, want %d", input, len(whole), want)
			}
			for size := int32(1); size <= 3; size++ {
				if diff := cmp.Diff(whole, a.pages(input, size), everyField); diff != "" {
					t.Errorf("%T in pages of %d (-whole +paged):\n%s", input, size, diff)
				}
			}
		}
	}
}

func TestASmallGroupKeepsOnlyItsLatestActivities(t *testing.T) {
	a := newAccount(t, fake.Options{Timing: &capacity.Timing{}})
	for range autoscaling.LeastKept / 10 {
		a.must(a.Apply("web", capacity.SetDesired{Desired: 10}))
		a.must(a.Apply("web", capacity.SetDesired{Desired: 2}))
	}
	a.must(a.Apply("web", capacity.SetDesired{Desired: 3}))
	kept := a.pages(&sdk.DescribeScalingActivitiesInput{}, 100)
	if len(kept) != autoscaling.LeastKept {
		t.Errorf("%d activities are kept, want %d", len(kept), autoscaling.LeastKept)
	}
	wantMatch(t, *kept[0].(types.Activity).Cause, `increasing the capacity from 2 to 3\.$`)
}
