package capacity_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

// These are the corners where two rules meet, which the properties reach seldom or cannot judge.

func TestZeroGroupDoesNotExist(t *testing.T) {
	g := advance(under(t, capacity.Group{}, capacity.Conditions{Quota: 1}), time.Hour)
	readEverything(g)
	_, busy := g.Next()
	require.False(t, g.Exists() || busy)
	require.ErrorIs(t, take(g, capacity.SetDesired{}).err, capacity.ErrNotFound)
}

func TestNilCommandIsRefused(t *testing.T) {
	g := create(t, capacity.Options{})
	for _, c := range []capacity.Command{nil, (*asg.Delete)(nil), capacity.By{Actor: "someone"}} {
		_, _, err := g.Apply(c)
		require.ErrorIs(t, err, capacity.ErrInvalid, "%#v", c)
	}
}

func TestListingFromTheSameSeedGetsFreshIDs(t *testing.T) {
	first := create(t, capacity.Options{Size: size(0, 4, 9), Settled: true})
	last := slices.MaxFunc(slices.Collect(first.Instances()), func(a, b capacity.Instance) int { return a.Serial - b.Serial })

	g := create(t, capacity.Options{Size: size(0, 6, 9), Instances: []capacity.Instance{last}, Settled: true})
	require.Len(t, ids(g), 6)
}

func TestListedTerminationGoesOnToItsHook(t *testing.T) {
	g := create(t, capacity.Options{
		Hooks:     []capacity.Hook{{Name: "drain", On: capacity.OnTerminate}},
		Instances: []capacity.Instance{{ID: "i-1", Zone: "zone-a", State: capacity.Terminating}},
	})
	i, _ := advance(g, time.Minute).Instance("i-1")
	require.Equal(t, capacity.TerminatingWait, i.State)
}

func TestWhatIsDueBeyondTheEndOfTheClockNeverHappens(t *testing.T) {
	g := create(t, capacity.Options{Size: size(0, 1, 9), Settled: true, Timing: &capacity.Timing{Notice: math.MaxInt64}})
	g = advance(apply(t, g, capacity.Disturb{InstanceID: ids(g)[0], Kind: capacity.DisturbStop}), time.Hour)
	g = apply(t, g, asg.Put[asg.Schedule]{Value: asg.Schedule{
		Name: "far", Start: epoch.AddDate(500, 0, 0), Size: capacity.SizeUpdate{Desired: ptr(2)},
	}})
	next, busy := g.Next()
	require.False(t, busy, next)
	require.Empty(t, take(g, epoch.AddDate(400, 0, 0)).events)
}

func TestWarmPoolIsRefusedWhileARefreshMayBringSpot(t *testing.T) {
	g := create(t, capacity.Options{Size: size(0, 1, 2), Settled: true})
	g = apply(t, g, capacity.StartRefresh{Launch: &asg.LaunchSpec{SpotPercent: 100}})
	require.Equal(t, "WARM-03", ruleOf(take(g, asg.Put[capacity.WarmPool]{}).err))
}

func TestWarmPoolShrinksEvenly(t *testing.T) {
	g := create(t, capacity.Options{
		Size: size(0, 0, 9), Settings: capacity.Settings{Zones: zoneNames}, WarmPool: &capacity.WarmPool{}, Settled: true,
	})
	g = settle(t, apply(t, g, capacity.Update{Size: capacity.SizeUpdate{Max: ptr(3)}}))
	checkZones(t, g, map[string]int{"a": 1, "b": 1, "c": 1})
}

func checkZones(t *testing.T, g capacity.Group, want map[string]int) {
	t.Helper()
	got := map[string]int{}
	for i := range g.Members("") {
		got[i.Zone]++
	}
	require.Equal(t, want, got)
}

// lopsided has two instances in zone a, and none in b.
func lopsided(edit func(*capacity.Instance)) capacity.Options {
	opts := capacity.Options{Size: size(0, 2, 2), Settings: capacity.Settings{Zones: []string{"a", "b"}}}
	for _, id := range []string{"i-1", "i-2"} {
		i := capacity.Instance{ID: id, Zone: "a", State: capacity.InService}
		edit(&i)
		opts.Instances = append(opts.Instances, i)
	}
	return opts
}

func TestRebalanceLaunchesNoSpotInAnOnDemandGroup(t *testing.T) {
	g := settle(t, create(t, lopsided(func(i *capacity.Instance) { i.Spot = true })))
	if !has(g, func(i capacity.Instance) bool { return i.Zone == "b" && !i.Spot }) {
		t.Errorf("no On-Demand instance in zone b: %+v", slices.Collect(g.Instances()))
	}
}

func TestRebalanceResumesWhenOthersFreeTheQuota(t *testing.T) {
	opts := lopsided(func(*capacity.Instance) {})
	opts.Conditions = capacity.Conditions{Quota: 5, InUse: 3}
	g := settle(t, create(t, opts))
	checkZones(t, g, map[string]int{"a": 2})
	checkZones(t, settle(t, under(t, g, capacity.Conditions{Quota: 5, InUse: 2})), map[string]int{"a": 1, "b": 1})
}

func TestUnhealthyInstanceDoesNotWaitForItsRebalance(t *testing.T) {
	opts := lopsided(func(*capacity.Instance) {})
	opts.Hooks = []capacity.Hook{{Name: "ready", On: capacity.OnLaunch}}
	g := advance(create(t, opts), time.Minute)
	g = advance(apply(t, g, asg.SetHealth{InstanceID: "i-1"}, asg.SetHealth{InstanceID: "i-2"}), time.Minute)
	require.Zero(t, g.Counts().InService, describe(g))
}

func TestGivingUpOnLaunchesEndsTheImpairedThatWaitedForThem(t *testing.T) {
	g := create(t, capacity.Options{Size: size(0, 1, 2), Settled: true})
	g = under(t, g, capacity.Conditions{Failures: []capacity.LaunchFailure{{}}})
	impair := capacity.Disturb{InstanceID: ids(g)[0], Kind: capacity.DisturbImpair}
	g = settle(t, apply(t, g, capacity.SetDesired{Desired: 2}, impair))
	require.True(t, suspended(g, capacity.ProcessLaunch))
	require.Empty(t, ids(g))
}

func TestRestartedMachineIsReplacedOnlyIfItsStopWasNoticed(t *testing.T) {
	g := create(t, capacity.Options{Size: size(0, 1, 1), Settled: true})
	id := ids(g)[0]
	g = apply(t, g, capacity.Suspend{}, capacity.Resume{Processes: []capacity.Process{capacity.ProcessHealthCheck}},
		capacity.Disturb{InstanceID: id, Kind: capacity.DisturbStop})

	for stopped, want := range map[time.Duration]capacity.Reason{time.Second: "", time.Hour: capacity.ReasonMachineLost} {
		g := apply(t, advance(g, stopped), capacity.Disturb{InstanceID: id, Kind: capacity.DisturbStart})
		i, _ := g.Instance(id)
		require.Equal(t, capacity.MachineRunning, i.Machine, "after %v", stopped)
		var got capacity.Reason
		if a, open := advance(apply(t, advance(g, time.Hour), capacity.Resume{}), 10*time.Second).OpenActivity(id); open {
			got = a.Cause.Reason
		}
		require.Equal(t, want, got, "after %v", stopped)
	}
}

func TestRebalanceIsNotHeldUpByTheOvershootOfARetiredWeight(t *testing.T) {
	opts := lopsided(func(i *capacity.Instance) { i.Type, i.Weight = "retired", 3 })
	opts.Size = size(0, 4, 4)
	opts.Settings.Launch.Types = []asg.InstanceType{{Name: "small", Weight: 1}}
	opts.Settings.Zones = []string{"b"}
	checkZones(t, settle(t, create(t, opts)), map[string]int{"b": 4})
}

func TestRebalanceFollowsABackOffThatIsNoLongerNeeded(t *testing.T) {
	opts := lopsided(func(*capacity.Instance) {})
	opts.Size, opts.Conditions.Failures = size(0, 3, 3), []capacity.LaunchFailure{{}}
	g := under(t, advance(create(t, opts), 10*time.Second), capacity.Conditions{})
	checkZones(t, settle(t, apply(t, g, capacity.SetDesired{Desired: 2})), map[string]int{"a": 1, "b": 1})
}

func TestRebalanceTriesAnotherZoneWhenItsFirstChoiceBeginsToFail(t *testing.T) {
	opts := lopsided(func(i *capacity.Instance) { i.Zone = map[string]string{"i-1": "a", "i-2": "b"}[i.ID] })
	opts.Settings.Zones, opts.Settings.Launch.Types = []string{"b", "c"}, []asg.InstanceType{{Name: "small"}, {Name: "large"}}
	opts.Conditions.Failures = []capacity.LaunchFailure{{InstanceType: "small"}, {Zone: "c", Skip: 1}}
	checkZones(t, settle(t, create(t, opts)), map[string]int{"b": 2})
}
