package proptest_test

import (
	"context"
	"testing"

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
	strict.Invariants.StrictSize = true
	otherReading := strict
	otherReading.Cloud.Assume = capacity.Assumptions{RepeatDecrements: true, LateDecrements: true, TerminatePending: true}
	instant := strict
	instant.Cloud.Timing = &capacity.Timing{}
	manual := plainSpec(true)
	manual.ManualClock = true
	stateless := specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{Remove: a.terminate, Grow: func(ctx context.Context, n int) error { return a.shift(ctx, n) }}
	})

	for name, c := range map[string]struct {
		spec    proptest.Spec
		groups  proptest.Groups
		hazards proptest.Hazards
	}{
		"asgclient":                 {strict, everyGroup, proptest.AllHazards()},
		"asgclient, other readings": {otherReading, everyGroup, proptest.AllHazards()},
		"asgclient, instant cloud":  {instant, everyGroup, proptest.AllHazards()},
		"plain number":              {plainSpec(true), unweighted, timely},
		"manual clock":              {manual, unweighted, timely},
		"no cache":                  {stateless, everyGroup, timely},
		"provider":                  {providerSpec(false), unweighted, timely},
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

// Each hazard must matter: a controller that passes without it is caught with it.
func TestHazardsCatchWhatTheyShould(t *testing.T) {
	for name, c := range map[string]struct {
		spec    proptest.Spec
		hazards proptest.Hazards
		want    proptest.Invariant
		most    int
	}{
		"lost replies": {plainSpec(false), proptest.Hazards{LostReplies: true}, proptest.SizeAgrees, 2},
		"stale reads":  {plainSpec(true), proptest.Hazards{StaleReads: true}, proptest.SizeAgrees, 2},
		"late writes":  {plainSpec(true), proptest.Hazards{LateWrites: true}, proptest.NoCollateral, 4},
		"races":        {providerSpec(true), proptest.Hazards{Races: true, LaunchFailures: true}, proptest.NoCollateral, 6},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantVerdict(t, proptest.Search(t, c.spec), "")
			c.spec.Hazards = c.hazards
			if testing.Short() {
				t.Skip("a fifth of the traces may not find it")
			}
			result := proptest.Search(t, c.spec)
			wantVerdict(t, result, c.want)
			if result.Failure.Trace.Len() > c.most {
				t.Errorf("want at most %d steps: %v", c.most, result.Failure)
			}
			t.Log(result.Failure)
		})
	}
}
