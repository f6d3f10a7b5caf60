package capacity_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/capacity"
)

func TestUndisturbedRefreshReplacesEachInstanceOnceWithinItsLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		desired := rapid.IntRange(0, 30).Draw(t, "desired")
		least := rapid.IntRange(0, 100).Draw(t, "min healthy")
		limit := rapid.Ptr(rapid.IntRange(100, least+100), true).Draw(t, "max healthy")
		opts := rapid.Custom(func(t *rapid.T) capacity.Options {
			hook := drawHook(t)
			hook.Default = capacity.Continue
			return capacity.Options{
				Size: capacity.Size{Desired: desired, Max: desired}, Settled: true, Timing: drawTiming(t),
				Settings: capacity.Settings{Zones: someOf(t, zoneNames...)}, Hooks: someOf(t, hook),
			}
		}).Draw(t, "group")

		floor, ceiling := (desired*least+99)/100, desired
		if limit != nil {
			ceiling = desired * *limit / 100
		}
		// With no room either way, one limit gives by one instance (REFR-03).
		switch stuck := floor == ceiling; {
		case stuck && limit == nil:
			floor--
		case stuck:
			ceiling++
		}

		g := create(t, opts)
		old, launched := ids(g), 0
		g = apply(t, g, capacity.StartRefresh{MinHealthy: &least, MaxHealthy: limit})
		for _, busy := g.Next(); busy; _, busy = g.Next() {
			var events []capacity.Event
			g, events = capacity.FireNext(g)
			if serving := capacity.Serving(g); serving < floor || g.Counts().Capacity > ceiling {
				t.Fatalf("%d serve, outside %d to %d: %s", serving, floor, ceiling, describe(g))
			}
			for _, e := range eventsOf[capacity.InstanceChanged](events) {
				if e.From == capacity.Gone {
					launched++
				}
			}
			if launched > desired {
				t.Fatalf("%d launches to replace %d instances", launched, desired)
			}
		}
		refresh, _ := g.Refresh()
		kept := slices.ContainsFunc(ids(g), func(id string) bool { return slices.Contains(old, id) })
		if refresh.Status != capacity.RefreshSuccessful || refresh.Percent != 100 || kept || len(ids(g)) != desired {
			t.Fatalf("it ended as %s", describe(g))
		}
	})
}

// Other things may take a group outside a refresh's limits, but the refresh itself must not.
func TestRefreshKeepsItsLimitsWhateverElseHappens(t *testing.T) {
	forEveryStep(t, func(t *rapid.T, s step) {
		refresh, _ := s.after.Refresh()
		if refresh.Status != capacity.RefreshInProgress && refresh.Status != capacity.RefreshRollingBack || s.input != nil {
			return
		}
		ended, launched := false, false
		for _, e := range eventsOf[capacity.InstanceChanged](s.events) {
			if e.Cause.Reason != capacity.ReasonRefresh || weightOf(s.before, e.Instance) != e.Instance.Weight {
				return
			}
			ended = ended || e.From == capacity.InService
			launched = launched || !e.From.IsCapacity() && e.Instance.State.IsCapacity()
		}
		maxWeight := 1
		for _, i := range slices.AppendSeq(slices.Collect(s.before.Instances()), s.after.Instances()) {
			maxWeight = max(maxWeight, i.Weight)
		}
		desired := s.after.Size().Desired
		floor := min((desired*refresh.MinHealthy+99)/100, desired-maxWeight, capacity.Serving(s.before))
		if serving := capacity.Serving(s.after); ended && serving < floor {
			t.Fatalf("%d serve, below the floor of %d", serving, floor)
		}
		ceiling := max(desired*capacity.MaxHealthy(s.after)/100, desired+maxWeight, s.before.Counts().Capacity)
		if units := s.after.Counts().Capacity; launched && units >= ceiling+maxWeight {
			t.Fatalf("%d units, above the ceiling of %d", units, ceiling)
		}
	})
}

func weightOf(g capacity.Group, i capacity.Instance) int {
	if known, ok := g.Instance(i.ID); ok {
		return known.Weight
	}
	return i.Weight
}
