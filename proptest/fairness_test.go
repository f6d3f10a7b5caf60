package proptest_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// For a longer soak: go test -run NeverAccused -rapid.checks=5000 -rapid.seed=N.
func TestCorrectControllersAreNeverAccused(t *testing.T) {
	everyGroup := proptest.Groups{
		Zones: 3, LaunchHooks: true, TerminationHooks: true, Protection: true, Weights: true, WarmPools: true, Neighbours: 2,
	}
	unweighted := everyGroup
	unweighted.Weights = false
	// No plain number survives a stale read of its own write, nor an absolute write a late copy of itself.
	timely := proptest.AllHazards()
	timely.StaleReads, timely.LateWrites = false, false

	strict := clientSpec()
	strict.Invariants = proptest.Invariants{StrictSize: true, AsAsked: true}
	otherReading := strict
	otherReading.Cloud.Assume = capacity.Assumptions{RepeatDecrements: true, LateDecrements: true, TerminatePending: true}
	instant := strict
	instant.Cloud.Timing = &capacity.Timing{}
	manual := plainSpec(true)
	manual.ManualClock = true
	stateless := specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{Remove: a.terminate, Grow: a.shift}
	})

	concurrent := edited(stateless, func(c *proptest.Controller, a api) {
		c.RemoveBatch = func(ctx context.Context, ids []string) error {
			errs := make([]error, len(ids))
			var calls sync.WaitGroup
			for i, id := range ids {
				calls.Go(func() { errs[i] = a.terminate(ctx, id) })
			}
			calls.Wait()
			return errors.Join(errs...)
		}
	})

	for name, c := range map[string]struct {
		spec    proptest.Spec
		groups  proptest.Groups
		hazards proptest.Hazards
	}{
		"asgclient":                  {strict, everyGroup, proptest.AllHazards()},
		"asgclient, other readings":  {otherReading, everyGroup, proptest.AllHazards()},
		"asgclient, instant cloud":   {instant, everyGroup, proptest.AllHazards()},
		"plain number":               {plainSpec(true), unweighted, timely},
		"manual clock":               {manual, unweighted, timely},
		"no cache, concurrent calls": {concurrent, everyGroup, timely},
		"provider":                   {providerSpec(false), unweighted, timely},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.spec.Groups, c.spec.Hazards = c.groups, c.hazards
			result := proptest.Search(t, c.spec)
			wantVerdict(t, result, "")
			for hazard, times := range result.Fired {
				if times == 0 && !testing.Short() {
					t.Errorf("%s never fired", hazard)
				}
			}
			t.Log(result)
		})
	}
}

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
