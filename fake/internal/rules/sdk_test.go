package rules_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/require"
)

// sdkTests are for what a transcript cannot say: concurrent calls, the SDK's retries and errors, and loops. A rule may
// have transcripts too.
var sdkTests = map[string]func(*testing.T){
	"SET-10":  racingSetsLeaveOneValue,
	"MOVE-23": attachAndDetachTogether,
	"DEL-09":  racingForceDeletesSucceed,
	"PICK-02": tiesAreBrokenAtRandom,
	"HOOK-02": heartbeatsRunOut,
	"WIRE-01": refreshesArePaged,
	"WIRE-16": contentionIsRetried,
	"WIRE-17": retriesAfterALostReply,
	"WIRE-20": errorsBecomeTheSDKsTypes,
}

var web = aws.String("web")

// script is a session that a Go test drives, with the real SDK or with steps of a transcript.
type script struct {
	*session
	t      *testing.T
	client *autoscaling.Client
}

func newScript(t *testing.T, seed uint64, steps ...string) script {
	t.Helper()
	session, err := newSession(t.Context(), seed, "")
	require.NoError(t, err)
	s := script{session, t, autoscaling.NewFromConfig(session.cloud.Config())}
	s.do(steps...)
	return s
}

func (s script) do(steps ...string) {
	s.t.Helper()
	for _, text := range steps {
		if err := s.take(step{line: line{"step", text}}); err != nil {
			s.t.Fatalf("%v\n%s", err, s.situation())
		}
	}
}

func (s script) describe() types.AutoScalingGroup {
	s.t.Helper()
	out, err := s.client.DescribeAutoScalingGroups(s.ctx, &autoscaling.DescribeAutoScalingGroupsInput{})
	require.NoError(s.t, err)
	require.Len(s.t, out.AutoScalingGroups, 1)
	return out.AutoScalingGroups[0]
}

// race makes n calls at once, all of which must succeed.
func (s script) race(n int, call func(i int) error) {
	s.t.Helper()
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { errs[i] = call(i) })
	}
	wg.Wait()
	require.NoError(s.t, errors.Join(errs...))
}

func racingSetsLeaveOneValue(t *testing.T) {
	s := newScript(t, 0, "given 0/1/6")
	s.race(8, func(i int) error {
		_, err := s.client.SetDesiredCapacity(s.ctx, &autoscaling.SetDesiredCapacityInput{
			AutoScalingGroupName: web, DesiredCapacity: aws.Int32(int32(2 + i%3*2)),
		})
		return err
	})
	desired := *s.describe().DesiredCapacity
	require.Contains(t, []int32{2, 4, 6}, desired)
	s.do(fmt.Sprintf("over 1h live=1..%d", desired))
}

func attachAndDetachTogether(t *testing.T) {
	s := newScript(t, 0, "given 0/1/4", "standalone x", "standalone y")
	member, outsiders := []string{s.names["i1"]}, []string{s.names["x"], s.names["y"]}
	s.race(2, func(i int) (err error) {
		if i == 0 {
			_, err = s.client.AttachInstances(s.ctx, &autoscaling.AttachInstancesInput{
				AutoScalingGroupName: web, InstanceIds: outsiders,
			})
			return err
		}
		_, err = s.client.DetachInstances(s.ctx, &autoscaling.DetachInstancesInput{
			AutoScalingGroupName: web, InstanceIds: member, ShouldDecrementDesiredCapacity: aws.Bool(true),
		})
		return err
	})
	s.do("settle", "is 0/2/4 x=InService y=InService")
}

func racingForceDeletesSucceed(t *testing.T) {
	s := newScript(t, 0, "given 0/1/2")
	s.race(8, func(int) error {
		_, err := s.client.DeleteAutoScalingGroup(s.ctx, &autoscaling.DeleteAutoScalingGroupInput{
			AutoScalingGroupName: web, ForceDelete: aws.Bool(true),
		}, func(o *autoscaling.Options) { o.Retryer = aws.NopRetryer{} })
		return err
	})
	s.do("settle", "is gone", "activities 1 Terminating {*}")
}

func tiesAreBrokenAtRandom(t *testing.T) {
	survivors := map[string]bool{}
	for seed := range uint64(24) {
		s := newScript(t, seed, "given 0/3/3", "desired 1", "settle", "is 0/1/3 ?last=InService")
		survivors[s.nameOf(s.names["last"])] = true
	}
	require.Len(t, survivors, 3, "instances that ever survived a scale-in")
}

func heartbeatsRunOut(t *testing.T) {
	for timeout, limit := range map[time.Duration]time.Duration{30 * time.Second: 50 * time.Minute, 2 * time.Hour: 48 * time.Hour} {
		s := newScript(t, 0, "create 0/1/1",
			fmt.Sprintf("launch-hook boot DefaultResult=CONTINUE HeartbeatTimeout=%v", timeout.Seconds()),
			"within 1m is 0/1/1 Pending:Wait")
		beat := timeout / 2
		for range limit/beat - 1 {
			s.do("wait "+beat.String(), "heartbeat boot i1")
		}
		s.do(fmt.Sprintf("within %v..%v is 0/1/1 InService", beat, beat+2*time.Second))
	}
}

func refreshesArePaged(t *testing.T) {
	s := newScript(t, 0, "given 0/0/0")
	for range 60 {
		s.do("StartInstanceRefresh web", "settle")
	}
	for size, want := range map[*int32]int{nil: 50, aws.Int32(100): 60} {
		out, err := s.client.DescribeInstanceRefreshes(s.ctx, &autoscaling.DescribeInstanceRefreshesInput{
			AutoScalingGroupName: web, MaxRecords: size,
		})
		require.NoError(t, err)
		require.Len(t, out.InstanceRefreshes, want)
	}
}

func contentionIsRetried(t *testing.T) {
	s := newScript(t, 0, "given 0/0/2", "inject refusal Code=ResourceContention Times=2")
	update := func(maxSize int32) error {
		_, err := s.client.UpdateAutoScalingGroup(s.ctx, &autoscaling.UpdateAutoScalingGroupInput{
			AutoScalingGroupName: web, MaxSize: &maxSize,
		})
		return err
	}
	require.NoError(t, update(3), "the third attempt")

	s.do("inject refusal Code=ResourceContention Times=3")
	var contention *types.ResourceContentionFault
	var response *smithyhttp.ResponseError
	err := update(4)
	require.ErrorAs(t, err, &contention)
	require.ErrorAs(t, err, &response)
	require.Equal(t, 500, response.HTTPStatusCode())
	s.do("is 0/0/3")
	s.race(8, func(int) error { return update(5) })
}

func retriesAfterALostReply(t *testing.T) {
	s := newScript(t, 0, "given 0/3/9")
	for _, retried := range []struct {
		call func() error
		then string
	}{
		{func() error {
			_, err := s.client.TerminateInstanceInAutoScalingGroup(s.ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
				InstanceId: aws.String(s.names["i1"]), ShouldDecrementDesiredCapacity: aws.Bool(true),
			})
			return err
		}, "is 0/2/9 InService*2"},
		{func() error {
			_, err := s.client.LaunchInstances(s.ctx, &autoscaling.LaunchInstancesInput{
				AutoScalingGroupName: web, RequestedCapacity: aws.Int32(1), ClientToken: aws.String("once"),
			})
			return err
		}, "is 0/3/9 InService*3"},
		{func() error {
			_, err := s.client.SetDesiredCapacity(s.ctx, &autoscaling.SetDesiredCapacityInput{
				AutoScalingGroupName: web, DesiredCapacity: aws.Int32(4),
			})
			return err
		}, "is 0/4/9 InService*4"},
		// With no token and a relative effect, a policy is applied once for each attempt.
		{func() error {
			_, err := s.client.ExecutePolicy(s.ctx, &autoscaling.ExecutePolicyInput{
				AutoScalingGroupName: web, PolicyName: aws.String("up"),
			})
			return err
		}, "is 0/6/9 InService*6"},
	} {
		s.do("policy up AdjustmentType=ChangeInCapacity ScalingAdjustment=1", "inject lost-reply Times=1")
		require.NoError(t, retried.call())
		s.do("settle", retried.then)
	}
}

func errorsBecomeTheSDKsTypes(t *testing.T) {
	s := newScript(t, 0, "given 0/1/2")
	_, err := s.client.DeleteAutoScalingGroup(s.ctx, &autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: web})
	var inUse *types.ResourceInUseFault
	require.ErrorAs(t, err, &inUse)
}
