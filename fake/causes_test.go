package fake_test

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// terminationCalls returns the call behind the start of each termination.
func terminationCalls(cloud *fake.Cloud) (calls []int) {
	for _, event := range cloud.Events() {
		e, ok := event.Event.(capacity.InstanceChanged)
		if ok && e.Instance.State.IsTerminating() && !e.From.IsTerminating() {
			calls = append(calls, event.Call)
		}
	}
	return calls
}

func TestEventNamesTheCallThatCausedIt(t *testing.T) {
	const group = "&AutoScalingGroupName=web"
	for form, ended := range map[string]int{
		asgAPI + "SetDesiredCapacity&DesiredCapacity=1" + group:                                           2,
		asgAPI + "UpdateAutoScalingGroup&MaxSize=2" + group:                                               1,
		asgAPI + "TerminateInstanceInAutoScalingGroup&ShouldDecrementDesiredCapacity=false&InstanceId=ID": 1,
		asgAPI + "SetInstanceHealth&HealthStatus=Unhealthy&InstanceId=ID":                                 1,
		asgAPI + "DeleteAutoScalingGroup&ForceDelete=true" + group:                                        3,
		asgAPI + "StartInstanceRefresh" + group:                                                           3,
		ec2API + "TerminateInstances&InstanceId.1=ID":                                                     1,
		ec2API + "StopInstances&InstanceId.1=ID":                                                          1,
	} {
		r := manualRig(t)
		r.describe("web")
		r.call(regexp.MustCompile(`=ID$`).ReplaceAllString(form, "="+r.member("web")))
		r.describe("web")
		r.advance(time.Hour)
		require.Equal(t, slices.Repeat([]int{2}, ended), terminationCalls(r.Cloud), form)
	}
}

func TestAGroupsFirstWriteTakesNoBlameForAnInstanceThatWasLost(t *testing.T) {
	r := manualRig(t)
	lost := r.member("web")
	require.NoError(t, r.Apply("web", capacity.Disturb{InstanceID: lost, Kind: capacity.DisturbTerminate}))
	r.call(asgAPI + "SetInstanceProtection&AutoScalingGroupName=web&ProtectedFromScaleIn=true&InstanceIds.member.1=" + lost)
	r.advance(10 * time.Minute)
	require.Equal(t, []int{0}, terminationCalls(r.Cloud))
}

func TestEventNamesALateWriteAndNoCallForOthers(t *testing.T) {
	r := manualRig(t)
	r.inject(fake.Fault{Kind: fake.LateWrite, Delay: time.Minute, Times: 1})
	require.Error(t, r.set(2))
	r.describe("web")
	r.advance(10 * time.Minute)
	require.NoError(t, r.Apply("web", capacity.SetDesired{Desired: 1}))
	r.advance(10 * time.Minute)

	last := slices.Collect(r.web().Instances())[0].ID
	require.NoError(t, r.Apply("web", capacity.Disturb{InstanceID: last, Kind: capacity.DisturbTerminate}))
	r.call(asgAPI + "SetInstanceProtection&AutoScalingGroupName=web&ProtectedFromScaleIn=true&InstanceIds.member.1=" + last)
	r.advance(10 * time.Minute)
	require.Equal(t, []int{1, 0, 0}, terminationCalls(r.Cloud))
}

func TestInjectIntoHitsOneCall(t *testing.T) {
	handled := 0
	r := newRig(t, fake.Options{Now: epoch, Fallback: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { handled++ })})
	r.Intercept(func(ctx context.Context, call fake.Call, proceed func() fake.Call) {
		if call.Params.Get("DesiredCapacity") == "5" || call.Fallback {
			require.ErrorContains(t, r.InjectInto(ctx, fake.Fault{Kind: fake.StaleRead, Delay: time.Second}), "cannot hit")
			require.ErrorContains(t, r.InjectInto(ctx, fake.Fault{Kind: fake.Refusal, Times: 2}), "more than one call")
			require.NoError(t, r.InjectInto(ctx, fake.Fault{Kind: fake.Refusal}))
			require.NoError(t, r.set(4), "a call made meanwhile is spared")
		}
		proceed()
		require.ErrorContains(t, r.InjectInto(ctx, fake.Fault{Kind: fake.Refusal}), "yet to proceed")
	})
	require.ErrorContains(t, r.set(5), "Throttling")
	require.Equal(t, 4, r.desired())

	status, _ := post(r, "Version=1999-01-01&Action=Frobnicate")
	require.Equal(t, http.StatusBadRequest, status)
	require.Zero(t, handled)
	require.Error(t, r.InjectInto(t.Context(), fake.Fault{Kind: fake.Refusal}))
}

func TestReverseOrder(t *testing.T) {
	r := manualRig(t)
	ids := regexp.MustCompile(`(?i)<InstanceId>(i-\w+)`)
	for _, form := range []string{
		asgAPI + "DescribeAutoScalingGroups", asgAPI + "DescribeAutoScalingInstances", ec2API + "DescribeInstances",
	} {
		want := slices.Compact(ids.FindAllString(r.call(form), -1))
		require.Len(t, want, 3)
		slices.Reverse(want)
		r.inject(fake.Fault{Kind: fake.ReverseOrder, Times: 1})
		require.Equal(t, want, slices.Compact(ids.FindAllString(r.call(form), -1)), form)
	}
}
