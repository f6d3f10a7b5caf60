package proptest_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/smithy-go/waiter"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

// fanOut has eight goroutines make two calls each, and returns the order in which the cloud got them.
func fanOut(t *testing.T, lines string, holdMutex bool) (order []string) {
	t.Helper()
	var mu sync.Mutex
	spec := specOf(func(a api, env proptest.Env) proptest.Controller {
		env.Cloud.Intercept(func(_ context.Context, call fake.Call, proceed func() fake.Call) {
			mu.Lock()
			order = append(order, call.Params.Get("AutoScalingGroupNames.member.1"))
			mu.Unlock()
			proceed()
		})
		return proptest.Controller{Actions: map[string]func(context.Context, int) error{"look": func(ctx context.Context, _ int) error {
			var workers sync.WaitGroup
			var turn sync.Mutex
			for worker := range 8 {
				workers.Go(func() {
					if holdMutex {
						turn.Lock()
						defer turn.Unlock()
					}
					for _, round := range "ab" {
						names := []string{fmt.Sprintf("%c%d", round, worker)}
						_, _ = a.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: names})
					}
				})
			}
			workers.Wait()
			return nil
		}}}
	})
	wantVerdict(t, play(t, spec, lines), "")
	require.Len(t, order, 16)
	return order
}

func TestTheTraceDecidesTheOrderOfCallsAtOneInstant(t *testing.T) {
	for _, steps := range []string{"do look 1", "do look 1; call 3: wait 20s"} {
		first := fanOut(t, "0/1/1 seed=1; "+steps, false)
		for range 20 {
			require.Equal(t, first, fanOut(t, "0/1/1 seed=1; "+steps, false), steps)
		}
		require.NotEqual(t, first, fanOut(t, "0/1/1 seed=2; "+steps, false), "another seed should try another order")
		require.Equal(t, 8, slices.IndexFunc(first, func(name string) bool { return strings.HasPrefix(name, "b") }),
			"each goroutine should have a turn before any has two: %v", first)
	}
}

func TestTheOrderOfAListInACallDoesNotDecideItsTurn(t *testing.T) {
	orders := map[string]bool{}
	for _, names := range [][]string{{"a", "b", "c"}, {"c", "a", "b"}, {"b", "c", "a"}, {"c", "b", "a"}} {
		var order []string
		spec := specOf(func(a api, env proptest.Env) proptest.Controller {
			env.Cloud.Intercept(func(_ context.Context, call fake.Call, proceed func() fake.Call) {
				order = append(order, call.Params.Get("MaxRecords"))
				proceed()
			})
			return proptest.Controller{Refresh: func(ctx context.Context) error {
				var workers sync.WaitGroup
				for worker := range int32(8) {
					workers.Go(func() {
						_, _ = a.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{
							AutoScalingGroupNames: names, MaxRecords: aws.Int32(1 + worker),
						})
					})
				}
				workers.Wait()
				return nil
			}}
		})
		wantVerdict(t, play(t, spec, "0/1/1; refresh"), "")
		require.GreaterOrEqual(t, len(order), 8)
		orders[fmt.Sprint(order)] = true
	}
	require.Len(t, orders, 1)
}

// waiterDelays returns when an SDK waiter polls for a group that never comes.
func waiterDelays(t *testing.T, lines string) (polls []time.Time) {
	t.Helper()
	spec := specOf(func(a api, env proptest.Env) proptest.Controller {
		env.Cloud.Intercept(func(_ context.Context, _ fake.Call, proceed func() fake.Call) {
			polls = append(polls, time.Now())
			proceed()
		})
		return proptest.Controller{Actions: map[string]func(context.Context, int) error{"await": func(ctx context.Context, _ int) error {
			input := &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{"absent"}}
			return autoscaling.NewGroupExistsWaiter(a.Client).Wait(ctx, input, 10*time.Minute)
		}}}
	})
	wantVerdict(t, play(t, spec, lines), "")
	require.Greater(t, len(polls), 5)
	return polls
}

func TestTheTraceDecidesTheJitterOfSDKWaiters(t *testing.T) {
	first := waiterDelays(t, "0/1/1 seed=1; do await 1")
	require.Equal(t, first, waiterDelays(t, "0/1/1 seed=1; do await 1"))
	require.NotEqual(t, first, waiterDelays(t, "0/1/1 seed=2; do await 1"), "another seed should try other delays")

	outside := func() time.Duration {
		delay, err := waiter.ComputeDelay(9, time.Second, time.Hour, 24*time.Hour)
		require.NoError(t, err)
		return delay
	}
	require.NotEqual(t, outside(), outside(), "outside a run, jitter should be random")
}

func TestAMutexHeldAcrossCallsDecidesTheirOrder(t *testing.T) {
	order := fanOut(t, "0/1/1; do look 1", true)
	for pair := range slices.Chunk(order, 2) {
		require.Equal(t, pair[0][1:], pair[1][1:], "%v", order)
	}
}

func TestAFollowerOfTheCloudMayMakeCalls(t *testing.T) {
	var answered int
	spec := specOf(func(a api, env proptest.Env) proptest.Controller {
		env.Cloud.Follow(func(fake.Event) {
			if a.look(context.Background()) == nil {
				answered++
			}
		})
		return proptest.Controller{Refresh: a.look}
	})
	wantVerdict(t, play(t, spec, "0/1/3; other-grow 1; wait 5m"), "")
	require.Positive(t, answered)
}
