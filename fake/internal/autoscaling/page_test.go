package autoscaling_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/internal/asg"
)

// pages follows a listing to its end, and returns its records.
func (a account) pages(input any, size int32) []any {
	a.t.Helper()
	return a.pagesWhile(input, size, func() {})
}

// pagesWhile is pages, and calls between after each page but the last.
func (a account) pagesWhile(input any, size int32, between func()) (records []any) {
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
		between()
	}
}

func tag(group, key string) types.Tag {
	return types.Tag{ResourceId: &group, ResourceType: aws.String("auto-scaling-group"), Key: &key, PropagateAtLaunch: aws.Bool(false)}
}

// Between pages, open activities end and others begin: after some time, or at the very instant of the first page.
func TestEachActivityOfTheFirstPagesMomentComesOnce(t *testing.T) {
	for _, pause := range []time.Duration{0, time.Minute} {
		for size := int32(1); size <= 4; size++ {
			a := newAccount(t, fake.Options{Timing: &capacity.Timing{}})
			a.must(a.Apply("web", capacity.SetDesired{Desired: 5}))
			a.must(a.Apply("web", asg.Put[capacity.Hook]{Value: capacity.Hook{Name: "hold", On: capacity.OnLaunch}}))
			a.must(a.Apply("web", capacity.SetDesired{Desired: 9}))
			var want, got []string
			for _, activity := range a.activities("web") {
				want = append(want, *activity.ActivityId)
			}
			require.Len(t, want, 6)

			for _, record := range a.pagesWhile(&sdk.DescribeScalingActivitiesInput{}, size, func() {
				a.must(a.Advance(pause))
				group, _ := a.Group("web")
				for instance := range group.Instances() {
					if instance.State == capacity.PendingWait {
						a.must(a.Apply("web", capacity.CompleteAction{Hook: "hold", InstanceID: instance.ID, Result: capacity.Continue}))
					}
				}
				a.must(a.Apply("web", capacity.SetDesired{Desired: 19 - group.Size().Desired})) // 10 and 9 by turns
			}) {
				got = append(got, *record.(types.Activity).ActivityId)
			}
			require.Equal(t, want, got, "pages of %d, %v apart", size, pause)
		}
	}
}

// Each round adds a record to every listing, by turns before and after all that it has.
func TestAListingThatGrowsRepeatsAndSkipsNothing(t *testing.T) {
	web := aws.String("web")
	for _, listing := range []struct {
		input any
		key   string
	}{
		{&sdk.DescribeAutoScalingGroupsInput{}, "AutoScalingGroupName"}, {&sdk.DescribeAutoScalingInstancesInput{}, "InstanceId"},
		{&sdk.DescribeTagsInput{}, "Key"}, {&sdk.DescribeLaunchConfigurationsInput{}, "LaunchConfigurationName"},
		{&sdk.DescribePoliciesInput{}, "PolicyName"}, {&sdk.DescribeScheduledActionsInput{}, "ScheduledActionName"},
		{&sdk.DescribeNotificationConfigurationsInput{}, "TopicARN"},
		{&sdk.DescribeInstanceRefreshesInput{AutoScalingGroupName: web}, "InstanceRefreshId"},
	} {
		a, round := newAccount(t, fake.Options{}), 0
		grow := func() {
			round++
			name := fmt.Sprint("n", 500+round*(round%2*2-1))
			a.do(
				newGroup(name, 1), &sdk.CreateOrUpdateTagsInput{Tags: []types.Tag{tag("web", name)}},
				&sdk.CreateLaunchConfigurationInput{LaunchConfigurationName: &name, ImageId: &name, InstanceType: &name},
				&sdk.PutScalingPolicyInput{AutoScalingGroupName: web, PolicyName: &name, AdjustmentType: aws.String("ExactCapacity"), ScalingAdjustment: aws.Int32(1)},
				&sdk.PutScheduledUpdateGroupActionInput{AutoScalingGroupName: web, ScheduledActionName: &name, MinSize: aws.Int32(0), StartTime: aws.Time(start.AddDate(0, 1, round))},
				&sdk.PutNotificationConfigurationInput{AutoScalingGroupName: &name, TopicARN: aws.String("arn:aws:sns:r:1:" + name), NotificationTypes: []string{"autoscaling:TEST_NOTIFICATION"}},
				&sdk.StartInstanceRefreshInput{AutoScalingGroupName: web, Preferences: &types.RefreshPreferences{SkipMatching: aws.Bool(true)}},
			)
			a.must(a.Advance(time.Minute))
		}
		keys := func(records []any) (keys []string) {
			for _, record := range records {
				keys = append(keys, reflect.ValueOf(record).FieldByName(listing.key).Elem().String())
			}
			return keys
		}
		for range 5 {
			grow()
		}
		before, paged := keys(a.pages(listing.input, 50)), keys(a.pagesWhile(listing.input, 2, grow))
		require.Subset(t, paged, before, "%T", listing.input)
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(paged))), len(paged), "%T repeats a record", listing.input)
	}
}

func TestSmallPagesAddUpToTheWholeListing(t *testing.T) {
	a, web := newAccount(t, fake.Options{}), aws.String("web")
	a.do(newGroup("api", 2), newGroup("api-2", 2), &sdk.PutWarmPoolInput{AutoScalingGroupName: web, MaxGroupPreparedCapacity: aws.Int32(6)})
	for i, group := range []string{"web", "api", "web", "api-2", "web"} {
		name := aws.String(fmt.Sprint("n", i))
		a.do(
			&sdk.CreateOrUpdateTagsInput{Tags: []types.Tag{tag(group, *name)}},
			&sdk.CreateLaunchConfigurationInput{LaunchConfigurationName: name, ImageId: name, InstanceType: name},
			&sdk.PutScalingPolicyInput{AutoScalingGroupName: &group, PolicyName: name, AdjustmentType: aws.String("ExactCapacity"), ScalingAdjustment: aws.Int32(1)},
			&sdk.PutScheduledUpdateGroupActionInput{AutoScalingGroupName: &group, ScheduledActionName: name, MinSize: aws.Int32(0), StartTime: aws.Time(start.AddDate(0, 1, i))},
			&sdk.AttachLoadBalancersInput{AutoScalingGroupName: web, LoadBalancerNames: []string{*name}},
			&sdk.StartInstanceRefreshInput{AutoScalingGroupName: web, Preferences: &types.RefreshPreferences{SkipMatching: aws.Bool(true)}},
		)
		a.must(a.Advance(time.Minute))
	}
	// An old activity that is still open, behind newer ones that have ended.
	a.must(a.Apply("api", asg.Put[capacity.Hook]{Value: capacity.Hook{Name: "hold", On: capacity.OnTerminate}}))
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
	for range autoscaling.MinKept / 10 {
		a.must(a.Apply("web", capacity.SetDesired{Desired: 10}))
		a.must(a.Apply("web", capacity.SetDesired{Desired: 2}))
	}
	a.must(a.Apply("web", capacity.SetDesired{Desired: 3}))
	kept := a.pages(&sdk.DescribeScalingActivitiesInput{}, 100)
	if len(kept) != autoscaling.MinKept {
		t.Errorf("%d activities are kept, want %d", len(kept), autoscaling.MinKept)
	}
	wantMatch(t, *kept[0].(types.Activity).Cause, `increasing the capacity from 2 to 3\.$`)
}
