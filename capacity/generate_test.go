package capacity_test

import (
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

var (
	zoneNames = []string{"a", "b", "c"}
	typeNames = []string{"small", "medium", "large"}
	allStates = []capacity.State{
		capacity.InService, capacity.Pending, capacity.PendingWait, capacity.PendingProceed,
		capacity.Terminating, capacity.TerminatingWait, capacity.TerminatingProceed, capacity.TerminatingRetained,
		capacity.Detaching, capacity.EnteringStandby, capacity.Standby,
		capacity.WarmedPending, capacity.WarmedPendingWait, capacity.WarmedPendingProceed,
		capacity.WarmedStopped, capacity.WarmedRunning, capacity.WarmedHibernated,
		capacity.WarmedTerminating, capacity.WarmedTerminatingWait, capacity.WarmedTerminatingProceed,
		capacity.WarmedPendingRetained, capacity.WarmedTerminatingRetained,
	}
)

// upTo draws evenly from 0 to limit. rapid's own ranges favour the ends, which would starve most kinds of command.
func upTo(t *rapid.T, limit int) int {
	width, n := bits.Len(uint(limit))+2, 0
	for range width {
		if n *= 2; flip(t) {
			n++
		}
	}
	return n * (limit + 1) >> width
}

var coin = rapid.Bool()

func flip(t *rapid.T) bool { return coin.Draw(t, "bit") }

func oneIn(t *rapid.T, n int) bool { return upTo(t, n-1) == n-1 }

func pick[T any](t *rapid.T, values ...T) T { return values[upTo(t, len(values)-1)] }

// maybe returns the zero value, or, one time in n, v.
func maybe[T any](t *rapid.T, n int, v T) (zero T) {
	if oneIn(t, n) {
		return v
	}
	return zero
}

func someOf[T any](t *rapid.T, values ...T) (some []T) {
	for _, v := range values {
		if flip(t) {
			some = append(some, v)
		}
	}
	return some
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func drawOptions(t *rapid.T) capacity.Options {
	opts := capacity.Options{
		Size: drawSize(t), Settings: drawSettings(t), Timing: drawTiming(t), Settled: flip(t), Seed: uint64(upTo(t, 15)),
		Assume: drawAssumptions(t), Conditions: maybe(t, 6, drawConditions(t)),
	}
	for range upTo(t, 2) {
		opts.Hooks = append(opts.Hooks, drawHook(t))
	}
	if oneIn(t, 4) {
		opts.WarmPool = ptr(drawPool(t))
		opts.Settings.Launch = asg.LaunchSpec{Source: drawSource(t)}
	}
	if oneIn(t, 8) {
		opts.Suspended = []capacity.Suspension{{Process: pick(t, capacity.Process("").Values()...)}}
	}
	for n := range maybe(t, 3, upTo(t, 8)) {
		if i := drawInstance(t, fmt.Sprint("i-listed", n)); opts.WarmPool != nil || !i.State.IsWarm() {
			opts.Instances = append(opts.Instances, i)
		}
	}
	return opts
}

func drawAssumptions(t *rapid.T) (assume capacity.Assumptions) {
	fields := reflect.ValueOf(&assume).Elem()
	for i := range fields.NumField() {
		if fields.Field(i).CanSet() {
			fields.Field(i).SetBool(flip(t))
		}
	}
	return assume
}

func drawSize(t *rapid.T) capacity.Size {
	least := maybe(t, 3, upTo(t, 3))
	desired := least + upTo(t, 7)
	return capacity.Size{Min: least, Desired: desired, Max: desired + upTo(t, 6)}
}

// drawTiming returns the default timing, none at all, or one whose durations bear no relation to each other.
func drawTiming(t *rapid.T) *capacity.Timing {
	switch upTo(t, 2) {
	case 0:
		return nil
	case 1:
		return &capacity.Timing{}
	}
	var timing capacity.Timing
	fields := reflect.ValueOf(&timing).Elem()
	for i := range fields.NumField() {
		if fields.Field(i).CanSet() {
			fields.Field(i).SetInt(int64(pick(t, 0, 1, time.Second, 1500*time.Millisecond, seconds(30), seconds(700))))
		}
	}
	// Retrying every nanosecond is legal, but too long a story for a test.
	timing.Retry = pick(t, 0, seconds(7), seconds(700))
	return &timing
}

func drawSettings(t *rapid.T) capacity.Settings {
	s := capacity.Settings{
		Zones: someOf(t, zoneNames...), BalancedOnly: oneIn(t, 4), Launch: drawLaunch(t), ProtectNew: oneIn(t, 6),
		GracePeriod: maybe(t, 3, seconds(90)), Cooldown: maybe(t, 2, seconds(60)),
		Warmup: maybe(t, 3, ptr(seconds(upTo(t, 60)))), MaxLifetime: maybe(t, 5, 24*time.Hour),
		Maintenance: maybe(t, 3, ptr(drawHealthyRange(t))), CapacityRebalance: flip(t), RetainAbandoned: oneIn(t, 5),
		LoadBalancerChecks: flip(t),
		DeletionProtection: maybe(t, 10, pick(t, asg.PreventForceDeletion, asg.PreventAllDeletion)),
	}
	if len(s.Zones) == 0 {
		s.Zones = slices.Clone(zoneNames)
	}
	for range upTo(t, 3) {
		s.TerminationPolicies = append(s.TerminationPolicies, pick(t,
			asg.PolicyDefault, asg.PolicyOldestInstance, asg.PolicyNewestInstance,
			asg.PolicyAllocationStrategy, asg.PolicyClosestToNextInstanceHour,
			asg.PolicyOldestLaunchConfiguration, asg.PolicyOldestLaunchTemplate))
	}
	return s
}

func drawHealthyRange(t *rapid.T) capacity.Range {
	least := pick(t, 100, 90, 75, 50, 0)
	return capacity.Range{Lo: least, Hi: min(pick(t, 100, 110, 150, 200), least+100)}
}

func drawLaunch(t *rapid.T) asg.LaunchSpec {
	l := asg.LaunchSpec{Source: drawSource(t), Floating: oneIn(t, 10), Mixed: flip(t)}
	weighted := oneIn(t, 3)
	for _, name := range someOf(t, typeNames...) {
		l.Types = append(l.Types, asg.InstanceType{Name: name, Source: maybe(t, 8, drawSource(t))})
		if weighted {
			l.Types[len(l.Types)-1].Weight = 1 + upTo(t, 3)
		}
	}
	if oneIn(t, 3) {
		l.SpotPercent, l.OnDemandBase = pick(t, 100, 50, 30), maybe(t, 2, upTo(t, 3))
	}
	return l
}

func drawSource(t *rapid.T) asg.Source {
	s := asg.Source{ID: pick(t, "web", "web", "api"), Version: 1 + upTo(t, 2), IsConfiguration: oneIn(t, 6)}
	s.TerminationProtected = s.ID == "api"
	return s
}

func drawHook(t *rapid.T) capacity.Hook {
	return capacity.Hook{
		Name: drawName(t), On: pick(t, capacity.OnLaunch, capacity.OnTerminate),
		Timeout: pick(t, seconds(30), seconds(100), 0), Default: drawResult(t),
	}
}

func drawName(t *rapid.T) string { return pick(t, "x", "y", "z") }

func drawResult(t *rapid.T) capacity.Result {
	return pick(t, capacity.Continue, capacity.Continue, capacity.Abandon)
}

func drawPool(t *rapid.T) capacity.WarmPool {
	return capacity.WarmPool{
		Min: upTo(t, 2), MaxPrepared: maybe(t, 2, ptr(upTo(t, 8))), Reuse: flip(t),
		State: pick(t, "", capacity.WarmedRunning, capacity.WarmedHibernated),
	}
}

func drawInstance(t *rapid.T, id string) capacity.Instance {
	return capacity.Instance{
		ID: id, State: pick(t, capacity.InService, pick(t, allStates...)), Zone: pick(t, "a", "a", "b", "c"),
		Type: pick(t, typeNames...), Weight: upTo(t, 5), Source: drawSource(t), Spot: oneIn(t, 4),
		Launched: maybe(t, 2, epoch.Add(-seconds(1000*upTo(t, 100)))), Protected: oneIn(t, 5), Unhealthy: oneIn(t, 8),
	}
}

func drawConditions(t *rapid.T) capacity.Conditions {
	c := capacity.Conditions{
		Quota: maybe(t, 4, 1+upTo(t, 9)), DrainInterval: maybe(t, 4, seconds(7)),
		DeregistrationDelay: maybe(t, 2, seconds(40)), UnhealthyDelay: maybe(t, 2, seconds(20)),
	}
	for range upTo(t, 2) {
		c.Failures = append(c.Failures, capacity.LaunchFailure{
			Zone: maybe(t, 2, pick(t, zoneNames...)), InstanceType: maybe(t, 3, pick(t, typeNames...)),
			SpotOnly: oneIn(t, 4), Skip: maybe(t, 3, upTo(t, 3)), Times: maybe(t, 2, upTo(t, 4)),
		})
	}
	return c
}
