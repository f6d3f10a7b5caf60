package sound_test

import (
	"errors"
	"flag"
	"log"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// TestMain makes the search small, unless it is told how many traces to try.
func TestMain(m *testing.M) {
	flag.Parse()
	sized := os.Getenv("RAPID_CHECKS") != ""
	flag.Visit(func(f *flag.Flag) { sized = sized || f.Name == "rapid.checks" })
	if !sized {
		if err := errors.Join(flag.Set("rapid.checks", "4"), flag.Set("rapid.steps", "15")); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

func TestSoundControllersPass(t *testing.T) {
	// A controller survives only the hazards that strike it. A short search can't bring each to each, but must to some.
	var mu sync.Mutex
	fired := map[string]int{}
	t.Cleanup(func() {
		for hazard, times := range fired {
			if times == 0 {
				t.Errorf("%s never struck", hazard)
			}
		}
	})
	for name, spec := range map[string]proptest.Spec{
		"asgclient":                  client(),
		"asgclient RepeatDecrements": assuming(client(), capacity.Assumptions{RepeatDecrements: true}),
		"asgclient LateDecrements":   assuming(client(), capacity.Assumptions{LateDecrements: true}),
		"asgclient TerminatePending": assuming(client(), capacity.Assumptions{TerminatePending: true}),
		"asgclient no delays":        withNoDelays(client()),
		"plain cache":                plainCache(),
		"plain cache manual clock":   withManualClock(plainCache()),
		"stateless scaler":           statelessScaler(),
		"provider":                   provider(),
		"shared cache":               sharedCache(),
		"reconciler":                 reconciler(),
		"surge rollout":              surgeRollout(),
		"hook daemon":                hookDaemon(),
		"hook daemon reordered":      facing(hookDaemon(), proptest.Hazards{ReorderedMessages: true, SecondWriter: true}),
		"fleet scaler":               fleetScaler(),
		"teardown":                   teardown(),
		"deregistering remover":      deregisteringRemover(),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spec.Seed = 1
			result := proptest.Search(t, spec)
			if result.Failure != nil {
				t.Fatal(result.Failure)
			}
			t.Log(result)
			mu.Lock()
			defer mu.Unlock()
			for hazard, times := range result.Fired {
				fired[hazard] += times
			}
		})
	}
}

// These are rare in a short search.
func TestTracesThatAreEasyToMisjudge(t *testing.T) {
	for name, c := range map[string]struct {
		spec  proptest.Spec
		trace string
	}{
		"a launch that EC2 ends is listed as in service": {surgeRollout(), "0/2/2; interrupt 1; next-change; interrupt -1"},
		"a grow lowers desired beside a removal":         {withNoDelays(client()), "0/2/4; other-grow 2; remove 1; meanwhile grow 1; order 2"},
		"EC2 ends the surge while it launches":           {surgeRollout(), "0/1/1; wait 1m10s; interrupt -1"},
		"a removal through EC2 has yet to be noticed":    {deregisteringRemover(), "0/2/2; other-shrink 1; remove -1"},
		"a read is held up past the window":              {withNoDelays(client()), "0/0/1; grow 1; other-shrink 1; refresh; call 1: wait 12s"},
		"the other caller has read":                      {client(), "0/0/2; other-grow 1; refresh; meanwhile grow 1; order 2"},
		"a policy answers a write before its reply":      {withNoDelays(client()), "0/1/2 weight=2 tracking; load 1; wait 15m; grow 1"},
		"a stale read hides a replacement": {
			withNoDelays(client()),
			"0/1/2 weight=2; other-refresh; remove 1; DescribeAutoScalingGroups 1: stale-read 1s; SetDesiredCapacity 1: other-grow 1",
		},
		"a removal to zero names an instance that left unseen": {
			assuming(client(), capacity.Assumptions{RepeatDecrements: true, LateDecrements: true, TerminatePending: true}),
			"0/2/3 weight=2; grow 1; wait 12s; other-shrink 3; other-grow 2; refresh; other-remove -1; grow 1; remove -1 1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			proptest.Replay(t, c.spec, "asgkit trace v1\ngroup "+strings.ReplaceAll(c.trace, ";", "\n"))
		})
	}
}

// everyGroup generates every kind of group that a scaler may be given.
func everyGroup() proptest.Groups {
	return proptest.Groups{
		Zones: 3, Neighbours: 2, LaunchHooks: true, TerminationHooks: true, Protection: true, Weights: true, WarmPools: true,
		TargetGroups: true, ChangingBounds: true,
	}
}

func unweightedGroups() proptest.Groups {
	groups := everyGroup()
	groups.Weights = false
	return groups
}

// allButLag leaves out what only a range can allow for: no plain number survives a stale read of its own write, nor an
// absolute write a late copy of itself.
func allButLag() proptest.Hazards {
	hazards := proptest.AllHazards()
	hazards.StaleReads, hazards.LateWrites = false, false
	return hazards
}

func assuming(spec proptest.Spec, assumptions capacity.Assumptions) proptest.Spec {
	spec.Cloud.Assume = assumptions
	return spec
}

func facing(spec proptest.Spec, hazards proptest.Hazards) proptest.Spec {
	spec.Hazards = hazards
	return spec
}

func withNoDelays(spec proptest.Spec) proptest.Spec {
	spec.Cloud.Timing = &capacity.Timing{}
	return spec
}

func withManualClock(spec proptest.Spec) proptest.Spec {
	spec.ManualClock = true
	return spec
}
