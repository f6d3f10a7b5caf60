package proptest_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/proptest"
)

func TestAStoryOfHoursOfOneRefusalIsShort(t *testing.T) {
	spec := byRun.spec(proptest.Invariants{NoOrphans: true}, func(ctx context.Context, a api, env proptest.Env) error {
		id := inService(env)[0]
		env.Drain(id)
		for a.look(ctx) != nil || a.terminate(ctx, id) != nil {
			if err := pauseFor(ctx, 25*time.Second); err != nil {
				return err
			}
		}
		return nil
	})
	result := play(t, spec, "2/2/2")
	wantVerdict(t, result, proptest.NoOrphans, "the controller drains A", "A decrement=true -> ValidationError")
	require.Less(t, strings.Count(result.Failure.Story, "\n"), 50, result.Failure.Story)
}

func TestAStorySaysWhyAWSLaunchesIfNotForSize(t *testing.T) {
	spec := byRun.spec(proptest.Invariants{}, func(ctx context.Context, a api, env proptest.Env) error {
		var inFirstZone []string
		for _, instance := range env.Cloud.Instances() {
			if instance.Zone == env.Cloud.Instances()[0].Zone {
				inFirstZone = append(inFirstZone, instance.ID)
			}
		}
		for _, id := range inFirstZone {
			env.Drain(id)
			_ = a.terminate(ctx, id)
		}
		_ = pauseFor(ctx, 20*time.Second)
		panic("to end the story")
	})
	wantVerdict(t, play(t, spec, "0/4/5 zones=2; wait 1m"), proptest.Panic, "AWS launches E (zone rebalance)")
}

func TestAStoryNamesTheGroupOfAStep(t *testing.T) {
	spec := edited(sharedCache(true), func(c *proptest.Controller, _ api) {
		c.Shrink = func(context.Context, int) error { panic("to end the story") }
	})
	result := play(t, spec, "0/2/9 driven=3; grow 2 in 3; remove 1 in 2; call 1: other-grow 1 in 3; shrink 1")
	wantVerdict(t, result, proptest.Panic,
		"1. grow 2 in workers-c ", " in workers-b ", "other-grow 1 in workers-c\n", "3. shrink 1  ")
}
