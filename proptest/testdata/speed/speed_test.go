//go:build unix

// Package speed measures the CPU time of a default search. It uses only what every release has, so that `make bench` can
// run it on the last release too.
package speed

import (
	"context"
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/proptest"
)

// loop keeps a group at a size that changes every five minutes for a quarter of an hour, and ends one drained instance at
// a time to shrink it.
type loop struct {
	env    proptest.Env
	client *autoscaling.Client
	began  time.Time
	period time.Duration
	buggy  bool
}

func (l *loop) wanted(lowest, highest int) int {
	demand := []int{3, 5, 4, 2}[min(int(time.Since(l.began)/(5*time.Minute)), 3)]
	return min(max(demand, lowest), highest)
}

func (l *loop) run(ctx context.Context) error {
	for {
		pause := l.period
		if wrote := l.pass(ctx); wrote {
			pause = max(pause, 3*l.env.Lag)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}

func (l *loop) pass(ctx context.Context) (wrote bool) {
	out, err := l.client.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{
		AutoScalingGroupNames: []string{l.env.Group},
	})
	if err != nil {
		return false
	}
	group := out.AutoScalingGroups[0]
	have, want := int(*group.DesiredCapacity), l.wanted(int(*group.MinSize), int(*group.MaxSize))
	if have < want || l.buggy && have > want+2 { // the bug lets AWS pick the victims
		_, _ = l.client.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{
			AutoScalingGroupName: &l.env.Group, DesiredCapacity: aws.Int32(int32(want)),
		})
		return true
	}
	for _, instance := range group.Instances {
		if have > want && instance.LifecycleState == "InService" && (!l.buggy || have > 3) { // and this one stops short
			l.env.Drain(*instance.InstanceId)
			_, _ = l.client.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
				InstanceId: instance.InstanceId, ShouldDecrementDesiredCapacity: aws.Bool(true),
			})
			return true
		}
	}
	return false
}

func spec(period time.Duration, buggy bool) proptest.Spec {
	return proptest.Spec{
		KeepGoing: true,
		Hazards: proptest.Hazards{
			Throttling: true, LostReplies: true, LateWrites: true, StaleReads: true, ShortPages: true, ReorderedListings: true,
			LaunchFailures: true, PartialFleets: true, SlowBoots: true, SlowTerminations: true, Interruptions: true,
			SecondWriter: true, DuplicateMessages: true, LateMessages: true, ReorderedMessages: true, Restarts: true, Races: true,
		},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			l := &loop{env: env, client: autoscaling.NewFromConfig(env.Config), began: time.Now(), period: period, buggy: buggy}
			return proptest.Controller{Run: l.run, Drains: true, Goal: func(s proptest.State) error {
				if size := s.Group.Size(); size.Desired != l.wanted(size.Min, size.Max) {
					return fmt.Errorf("the group is %v", size)
				}
				return nil
			}}, nil
		},
	}
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// One operation is a whole default search, on a new seed.
func BenchmarkSearch(b *testing.B) {
	for _, c := range []struct {
		name   string
		period time.Duration
		buggy  bool
	}{{"sound", 20 * time.Second, false}, {"buggy", 20 * time.Second, true}, {"sound-every-2s", 2 * time.Second, false}} {
		b.Run(c.name, func(b *testing.B) {
			spec, began := spec(c.period, c.buggy), cpuSeconds()
			var runs, calls, pairs, findings int
			for spec.Seed = 1; b.Loop(); spec.Seed++ {
				result := proptest.Search(new(testing.T), spec) // synctest needs a T, and an empty one serves
				if (result.Failure != nil) != c.buggy {
					b.Errorf("seed %d: %v\n%v", spec.Seed, result, result.Failure)
				}
				runs, calls = runs+result.Traces+result.Variations, calls+result.Calls
				pairs, findings = pairs+result.Pairs-len(result.Untried), findings+len(result.Findings)
			}
			b.ReportMetric((cpuSeconds()-began)/float64(b.N), "cpu-s/op")
			for unit, n := range map[string]int{"runs/op": runs, "calls/op": calls, "pairs/op": pairs, "findings/op": findings} {
				b.ReportMetric(float64(n)/float64(b.N), unit)
			}
		})
	}
}
