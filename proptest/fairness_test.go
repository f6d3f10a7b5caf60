package proptest_test

import (
	"context"
	"testing"
	"time"

	"github.com/asgkit/asgkit/proptest"
)

func TestHazardsCatchWhatTheyShould(t *testing.T) {
	if testing.Short() {
		t.Skip("a fifth of the traces may not find them")
	}
	strict := plainSpec(true)
	strict.Invariants.StrictSize = true
	onlyGrows := edited(plainSpec(false), func(c *proptest.Controller, _ api) { c.Remove = nil })
	for needs, c := range map[string]struct {
		spec    proptest.Spec
		hazards proptest.Hazards
		want    proptest.Invariant
		most    int
	}{
		": lost-reply 3":       {plainSpec(false), proptest.Hazards{LostReplies: true}, proptest.SizeAgrees, 2},
		"lowered desired":      {onlyGrows, proptest.Hazards{LostReplies: true}, proptest.NoCollateral, 3},
		": stale-read":         {plainSpec(true), proptest.Hazards{StaleReads: true}, proptest.SizeAgrees, 2},
		": late-write":         {strict, proptest.Hazards{LateWrites: true}, proptest.SizeAgrees, 2},
		"before the next call": {providerSpec(true), proptest.Hazards{Races: true, LaunchFailures: true}, proptest.NoCollateral, 6},
	} {
		t.Run(needs, func(t *testing.T) {
			t.Parallel()
			c.spec.Hazards = c.hazards
			result := proptest.Search(t, c.spec)
			if wantVerdict(t, result, c.want, needs); result.Failure.Trace.Len() > c.most {
				t.Errorf("want at most %d steps: %v", c.most, result.Failure)
			}
		})
	}
}

// Grow and Remove are all that NoCollateral and OncePerRemoval need.
func TestTheFixedNamesAreEnough(t *testing.T) {
	for want, remove := range map[proptest.Invariant]func(context.Context, api, string) error{
		proptest.NoCollateral: func(ctx context.Context, a api, _ string) error {
			group, err := a.describe(ctx)
			if err != nil || len(group.Instances) < 2 || len(group.Instances) != int(*group.DesiredCapacity) {
				return err
			}
			defer time.Sleep(time.Minute)
			return a.shift(ctx, -1)
		},
		proptest.OncePerRemoval: func(ctx context.Context, a api, id string) error {
			if err := a.terminate(ctx, id); err != nil {
				return err
			}
			return a.shift(ctx, -1)
		},
	} {
		result := proptest.Search(t, removing(remove))
		if wantVerdict(t, result, want); result.Failure.Trace.Len() != 1 {
			t.Errorf("want one step: %v", result.Failure)
		}
	}
}
