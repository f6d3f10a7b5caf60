package capacity_test

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

func TestLeftAloneAGroupSettles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		script := scripts.Draw(t, "group")
		g := withoutRecurringWork(t, script.play(t, func(step) {}))
		if timing := script.opts.Timing; timing != nil && timing.GiveUp == 0 {
			g = under(t, g, capacity.Conditions{})
		}
		g = settle(t, g)
		t.Log(describe(g))

		if refresh, ok := g.Refresh(); ok && refresh.End.IsZero() {
			t.Fatalf("the refresh is still %s", refresh.Status)
		}
		if g.Deleting() && (g.Exists() || len(ids(g)) > 0) {
			t.Fatalf("the deletion never ended")
		}
		for _, id := range ids(g) {
			if a, open := g.OpenActivity(id); open {
				t.Fatalf("still open: %+v", a)
			}
		}
	})
}

// withoutRecurringWork takes away what keeps a group busy by design: schedules, a maximum lifetime,
// launch hooks that abandon, and a tracking policy that cannot stop another from scaling in.
func withoutRecurringWork(t *rapid.T, g capacity.Group) capacity.Group {
	if g.Deleting() {
		return g
	}
	for _, s := range g.Schedules() {
		g = apply(t, g, asg.Remove[asg.Schedule]{Name: s.Name})
	}
	for _, p := range g.TrackingPolicies() {
		if p.DisableScaleIn && len(g.TrackingPolicies()) > 1 {
			g = apply(t, g, asg.Remove[capacity.TrackingPolicy]{Name: p.Name})
		}
	}
	for _, hook := range g.Hooks() {
		if hook.On == capacity.OnLaunch {
			hook.Default = capacity.Continue
			g = apply(t, g, asg.Put[capacity.Hook]{Value: hook})
		}
	}
	if settings := g.Settings(); settings.MaxLifetime > 0 {
		settings.MaxLifetime = 0
		g = apply(t, g, capacity.Update{Settings: &settings})
	}
	return g
}

// A group that sleeps with work to do would act on a command that changes nothing.
func TestSettledGroupHasNothingLeftToDo(t *testing.T) {
	forEveryStep(t, func(t *rapid.T, s step) {
		if _, busy := s.after.Next(); busy || !s.after.Exists() {
			return
		}
		nudged := apply(t, s.after, capacity.Update{})
		if later := take(nudged, nudged.Now().AddDate(0, 0, 1)); len(later.events) > 0 {
			t.Fatalf("once nudged: %v\nfirst %s", later, render(later.events[0]))
		}
	})
}

func TestGroupWithoutObstaclesSettlesAtItsSize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := withoutRecurringWork(t, scripts.Draw(t, "group").play(t, func(step) {}))
		if g.Deleting() {
			return
		}
		g = withoutObstacles(t, g)
		t.Log(describe(g))

		size, settings := g.Size(), g.Settings()
		units, warm, maxWeight := 0, 0, 1
		zones := map[string]int{}
		for _, zone := range settings.Zones {
			zones[zone] = 0
		}
		for _, kind := range settings.Launch.Types {
			maxWeight = max(maxWeight, kind.Weight)
		}
		for i := range g.Members("") {
			switch {
			case i.State == capacity.Standby, i.State.IsRetained():
			case i.Unhealthy, i.Machine == capacity.MachineTerminated, !slices.Contains(settings.Zones, i.Zone):
				t.Fatalf("the group keeps %+v", i)
			case i.State.IsWarm():
				warm++
			default:
				units, maxWeight = units+i.Weight, max(maxWeight, i.Weight)
				zones[i.Zone] += i.Weight
			}
		}
		if units < size.Desired || units >= size.Desired+maxWeight || g.Counts().InService != units {
			t.Fatalf("%d units for size %v", units, size)
		}
		if counts := slices.Collect(maps.Values(zones)); slices.Max(counts)-slices.Min(counts) >= 2*maxWeight {
			t.Fatalf("the zones hold %v", zones)
		}
		pool, pooled := g.WarmPool()
		if want := max(pool.Min, *cmp.Or(pool.MaxPrepared, &size.Max)-size.Desired); pool.Deleting || pooled && warm != want {
			t.Fatalf("the pool holds %d, want %d: %+v", warm, want, pool)
		}
	})
}

// withoutObstacles lifts failures, suspensions, protection and retention, and lets the group settle.
func withoutObstacles(t *rapid.T, g capacity.Group) capacity.Group {
	settings := g.Settings()
	settings.ProtectNew, settings.RetainAbandoned = false, false
	g = apply(t, under(t, g, capacity.Conditions{}), capacity.Update{Settings: &settings}, capacity.Resume{})
	g = settle(t, g)
	for i := range g.Instances() {
		if i.Protected && i.State == capacity.InService {
			g = apply(t, g, asg.SetProtection{InstanceIDs: []string{i.ID}})
		}
	}
	// A retained instance would keep a deleted pool from going.
	for i := range g.Members("") {
		if i.State.IsRetained() {
			g = apply(t, g, capacity.Terminate{InstanceIDs: []string{i.ID}})
		}
	}
	return settle(t, g)
}
