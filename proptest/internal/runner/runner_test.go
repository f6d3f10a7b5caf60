package runner_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/runner"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// poller reads every 20 seconds, and grows the group by one after each of its first few pauses of five minutes. It drops
// its context, and calls from goroutines of its own.
func poller(t *testing.T, grows int) *runner.Player {
	run := func(ctx context.Context, env runner.Env) error {
		client := autoscaling.NewFromConfig(env.Config)
		for poll := 1; ctx.Err() == nil; poll++ {
			go func() {
				out, err := client.DescribeAutoScalingGroups(context.Background(), nil)
				if err == nil && poll%15 == 0 && poll/15 <= grows {
					_, _ = client.SetDesiredCapacity(context.Background(), &autoscaling.SetDesiredCapacityInput{
						AutoScalingGroupName: &env.Group, DesiredCapacity: aws.Int32(*out.AutoScalingGroups[0].DesiredCapacity + 1),
					})
				}
			}()
			time.Sleep(20 * time.Second)
		}
		return nil
	}
	return &runner.Player{T: t, Config: runner.Config{
		Group: "workers", Lag: 5 * time.Second, Patience: time.Hour, Watchdog: time.Minute,
		New: func(_ context.Context, env runner.Env) (runner.Controller, error) {
			return runner.Controller{
				Run:      func(ctx context.Context) error { return run(ctx, env) },
				ForGroup: func(string) runner.GroupMethods { return runner.GroupMethods{} },
			}, nil
		},
	}}
}

func parse(t *testing.T, lines string) trace.Trace {
	parsed, err := trace.Parse("asgkit trace v1\ngroup " + strings.ReplaceAll(lines, ";", "\n"))
	require.NoError(t, err)
	return parsed
}

func TestACallHasItsCallerItsPlaceAndWhatItsReplyShowed(t *testing.T) {
	h := poller(t, 0).Play(parse(t, "0/1/5; wait 19s; other-grow 2; wait 30s; call 1: stale-read 5s"), runner.Options{})
	var sizes []capacity.Size
	for _, call := range h.Calls[:3] {
		shown, ok := call.Shows("workers")
		require.True(t, ok && call.FromRun)
		require.Equal(t, "runner_test.go:26", call.Place.String())
		sizes = append(sizes, shown.Size)
	}
	require.Equal(t, []capacity.Size{{Desired: 1, Max: 5}, {Desired: 1, Max: 5}, {Desired: 3, Max: 5}}, sizes)
}

func TestARunEndsAtThePaceThatItIsGiven(t *testing.T) {
	player, empty := poller(t, 2), parse(t, "0/1/5")
	whole := player.Play(empty, runner.Options{})
	require.False(t, whole.End.Early)
	require.Equal(t, 4, whole.End.Pace.Lull)

	short := player.Play(empty, runner.Options{Pace: &history.Pace{Lull: 4, Stall: 4, Rounds: 60}})
	require.True(t, short.End.Early)
	require.Equal(t, 3, short.GroupAt("workers", short.Last()).Size.Desired, "it has done all its work")
	require.Less(t, len(short.Calls), len(whole.Calls))
}

func TestAStrikersFaultsBecomePartOfTheTrace(t *testing.T) {
	player := poller(t, 2)
	struck := player.Play(parse(t, "0/1/5; wait 1s"), runner.Options{
		Pace: &history.Pace{Lull: 6, Stall: 6, Rounds: 60},
		Striker: func() history.Striker {
			return func(_ *history.History, call *history.Call) []trace.Step {
				if call.IsWrite() && call.Repeats == nil {
					return []trace.Step{{Verb: trace.LostReply, N: 1}}
				}
				return nil
			}
		},
	})
	require.Equal(t, 2, strings.Count(struck.Trace.String(), "SetDesiredCapacity 1: lost-reply 1"), struck.Trace)

	again := player.Play(struck.Trace, runner.Options{})
	for i, call := range struck.Calls {
		require.Equal(t, []any{call.Operation, call.At, call.Faults}, []any{again.Calls[i].Operation, again.Calls[i].At, again.Calls[i].Faults})
	}
}

func TestARunIsGivenUpAtTheDeadline(t *testing.T) {
	player := poller(t, 0)
	player.Deadline = time.Now()
	require.True(t, player.Play(parse(t, "0/1/5"), runner.Options{}).OutOfTime)
}
