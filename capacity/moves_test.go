package capacity_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

// A move is drawn blind, and works out its input from the group that it meets, so that it stays valid as a script
// shrinks. An input is a Command, the Conditions to put the group under, or the time.Time to advance to.
type move func(g capacity.Group) (input any)

// moveKinds has an entry for every command.
var moveKinds = []func(*rapid.T) move{
	always(func(t *rapid.T) any { return capacity.SetDesired{Desired: upTo(t, 10), HonorCooldown: oneIn(t, 5)} }),
	always(func(t *rapid.T) any { return capacity.Update{Size: drawSizeUpdate(t)} }),
	changeSettings,
	changeZones,
	naming(func(ids []string, on bool) any { return capacity.Terminate{InstanceIDs: ids, Decrement: on} }, ""),
	naming(func(ids []string, on bool) any { return capacity.Detach{InstanceIDs: ids, Decrement: on} }, ""),
	naming(func(ids []string, on bool) any { return asg.SetProtection{InstanceIDs: ids, Protected: on} }, ""),
	either(
		naming(func(ids []string, on bool) any { return capacity.EnterStandby{InstanceIDs: ids, Decrement: on} }, ""),
		naming(func(ids []string, _ bool) any { return capacity.ExitStandby{InstanceIDs: ids} }, capacity.Standby),
	),
	always(func(t *rapid.T) any {
		return asg.Attach[capacity.Instance]{Instances: []capacity.Instance{drawInstance(t, fmt.Sprint("i-attached", upTo(t, 9)))}}
	}),
	always(func(t *rapid.T) any {
		return asg.LaunchNow{Units: 1 + upTo(t, 2), Zone: pick(t, "", "a", "b", "c"), Retry: flip(t)}
	}),
	setHealth,
	disturb,
	either(
		always(func(t *rapid.T) any { return asg.Put[capacity.Hook]{Value: drawHook(t)} }),
		always(func(t *rapid.T) any { return asg.Remove[capacity.Hook]{Name: drawName(t)} }),
	),
	answerHook,
	either(
		always(func(t *rapid.T) any { return capacity.Suspend{Processes: drawProcesses(t)} }),
		always(func(t *rapid.T) any { return capacity.Resume{Processes: maybe(t, 2, drawProcesses(t))} }),
	),
	either(
		always(func(t *rapid.T) any { return asg.Put[capacity.WarmPool]{Value: drawPool(t)} }),
		always(func(t *rapid.T) any { return asg.DeleteWarmPool{Force: flip(t)} }),
	),
	always(func(t *rapid.T) any { return drawRefresh(t) }),
	either(
		always(func(t *rapid.T) any { return drawRefresh(t) }),
		always(func(t *rapid.T) any {
			return pick[any](t, asg.RollbackRefresh{}, asg.CancelRefresh{AtOnce: flip(t)})
		}),
	),
	either(putSchedule, always(func(t *rapid.T) any { return asg.Remove[asg.Schedule]{Name: drawName(t)} })),
	always(func(t *rapid.T) any { return drawPolicy(t) }),
	either(always(drawTrackingPolicy), always(drawMetric), always(drawTrackingPolicy), always(drawMetric),
		always(func(t *rapid.T) any { return asg.Remove[capacity.TrackingPolicy]{Name: drawName(t)} })),
	naming(func(ids []string, on bool) any {
		return asg.SetDrainTime{InstanceID: ids[0], Remaining: map[bool]time.Duration{true: seconds(9)}[on]}
	}, capacity.Terminating),
	always(func(t *rapid.T) any { return maybe(t, 2, drawConditions(t)) }),
	either(wait, always(func(t *rapid.T) any { return asg.Delete{Force: flip(t)} })),
}

func always(draw func(*rapid.T) any) func(*rapid.T) move {
	return func(t *rapid.T) move {
		input := draw(t)
		return func(capacity.Group) any { return input }
	}
}

func either(kinds ...func(*rapid.T) move) func(*rapid.T) move {
	return func(t *rapid.T) move { return pick(t, kinds...)(t) }
}

// wait lets a span of time pass, or just enough for the next thing to happen.
func wait(t *rapid.T) move {
	span := pick(t, 0, 0, 0, time.Second, seconds(6), seconds(20), seconds(100), seconds(700), 2*time.Hour, 25*time.Hour)
	return func(g capacity.Group) any {
		if next, busy := g.Next(); busy && span == 0 {
			return next
		}
		return g.Now().Add(span)
	}
}

// naming draws a command about one or two members, from those in the given state if there are any.
func naming(command func(ids []string, option bool) any, state capacity.State) func(*rapid.T) move {
	return func(t *rapid.T) move {
		places, option := append([]int{upTo(t, 15)}, maybe(t, 4, []int{upTo(t, 15)})...), flip(t)
		return func(g capacity.Group) any {
			var named []string
			for _, n := range places {
				named = append(named, nth(g, n, state))
			}
			return command(named, option)
		}
	}
}

func nth(g capacity.Group, n int, preferred capacity.State) string {
	members := slices.SortedFunc(g.Members(""), func(a, b capacity.Instance) int { return a.Serial - b.Serial })
	other := func(i capacity.Instance) bool { return i.State != preferred }
	if some := slices.DeleteFunc(slices.Clone(members), other); len(some) > 0 {
		members = some
	}
	if len(members) == 0 {
		return "i-stranger"
	}
	return members[n%len(members)].ID
}

func drawSizeUpdate(t *rapid.T) capacity.SizeUpdate {
	return capacity.SizeUpdate{
		Min: maybe(t, 3, ptr(upTo(t, 4))), Desired: maybe(t, 2, ptr(upTo(t, 10))), Max: maybe(t, 2, ptr(upTo(t, 14))),
	}
}

func changeSettings(t *rapid.T) move {
	donor := reflect.ValueOf(drawSettings(t))
	name := pick(t, "Launch", donor.Type().Field(upTo(t, donor.NumField()-1)).Name)
	return func(g capacity.Group) any {
		settings := g.Settings()
		if field := reflect.ValueOf(&settings).Elem().FieldByName(name); field.CanSet() {
			field.Set(donor.FieldByName(name))
		}
		return capacity.Update{Settings: &settings}
	}
}

func changeZones(t *rapid.T) move {
	zones := append(someOf(t, "a", "b"), "c")
	return func(g capacity.Group) any {
		settings := g.Settings()
		settings.Zones = zones
		return capacity.Update{Settings: &settings}
	}
}

func setHealth(t *rapid.T) move {
	n, healthy, now := upTo(t, 15), oneIn(t, 4), flip(t)
	return func(g capacity.Group) any {
		return asg.SetHealth{InstanceID: nth(g, n, ""), Healthy: healthy, IgnoreGracePeriod: now}
	}
}

func disturb(t *rapid.T) move {
	n, kind := upTo(t, 3), pick(t, capacity.DisturbTerminate, capacity.DisturbStop, capacity.DisturbStart,
		capacity.DisturbImpair, capacity.DisturbLoadBalancer, capacity.DisturbRecover,
		capacity.DisturbSpotWarning, capacity.DisturbSpotInterruption)
	return func(g capacity.Group) any { return capacity.Disturb{InstanceID: nth(g, n, ""), Kind: kind} }
}

func answerHook(t *rapid.T) move {
	n, byToken, heartbeat, result := upTo(t, 7), flip(t), oneIn(t, 4), drawResult(t)
	return func(g capacity.Group) any {
		action := capacity.LifecycleAction{InstanceID: nth(g, n, ""), Token: "expired"}
		if open := slices.Collect(g.LifecycleActions()); len(open) > 0 {
			action = open[n%len(open)]
		}
		if byToken {
			action.InstanceID = ""
		} else {
			action.Token = ""
		}
		if heartbeat {
			return asg.Heartbeat{Hook: action.Hook, InstanceID: action.InstanceID, Token: action.Token}
		}
		return capacity.CompleteAction{Hook: action.Hook, InstanceID: action.InstanceID, Token: action.Token, Result: result}
	}
}

func drawProcesses(t *rapid.T) []capacity.Process {
	if oneIn(t, 10) {
		return nil
	}
	return []capacity.Process{pick(t, capacity.Process("").Values()...)}
}

func drawRefresh(t *rapid.T) capacity.StartRefresh {
	healthy := drawHealthyRange(t)
	c := capacity.StartRefresh{
		Launch: maybe(t, 2, ptr(drawLaunch(t))), Warmup: maybe(t, 2, ptr(seconds(upTo(t, 60)))), SkipMatching: oneIn(t, 3),
		Checkpoints: maybe(t, 3, someOf(t, 20, 50, 100)), CheckpointDelay: maybe(t, 2, seconds(60)),
		BakeTime: maybe(t, 3, seconds(120)), Protected: pick(t, "", "Ignore", "Refresh"), Standby: pick(t, "", "Ignore", "Terminate"),
	}
	if flip(t) {
		c.MinHealthy, c.MaxHealthy = &healthy.Lo, maybe(t, 2, &healthy.Hi)
	}
	c.AutoRollback = c.Launch != nil && flip(t)
	return c
}

// every is a Recurrence.
type every time.Duration

func (e every) Next(after time.Time) time.Time {
	return after.Truncate(time.Duration(e)).Add(time.Duration(e))
}

func putSchedule(t *rapid.T) move {
	s := asg.Schedule{
		Name: drawName(t), Size: drawSizeUpdate(t), Recurrence: maybe[asg.Recurrence](t, 2, every(5*time.Minute)),
	}
	delay, ends := seconds(upTo(t, 60)), flip(t)
	return func(g capacity.Group) any {
		s := s
		if s.Start = g.Now().Add(delay); ends {
			s.End = s.Start.Add(20 * time.Minute)
		}
		return asg.Put[asg.Schedule]{Value: s}
	}
}

func drawPolicy(t *rapid.T) capacity.ExecutePolicy {
	p := capacity.ScalingPolicy{
		Name: drawName(t), Adjustment: pick(t, capacity.AdjustBy, capacity.AdjustTo, capacity.AdjustByPercent),
		Amount: upTo(t, 6) - 2, Cooldown: maybe(t, 2, ptr(seconds(45))), Warmup: maybe(t, 2, ptr(seconds(45))),
	}
	if p.Adjustment == capacity.AdjustByPercent {
		p.Amount, p.MinMagnitude = 25*p.Amount, upTo(t, 2)
	}
	if flip(t) {
		p.Steps = []capacity.Step{{Lower: math.Inf(-1), Amount: p.Amount}, {Upper: 10, Amount: 2}}
	}
	return capacity.ExecutePolicy{Policy: p, Breach: pick(t, -5.0, 0, 5, 15), HonorCooldown: oneIn(t, 3), Alarm: pick(t, "", "cpu")}
}

func drawTrackingPolicy(t *rapid.T) any {
	return capacity.PutTrackingPolicy{Policy: capacity.TrackingPolicy{
		Name: drawName(t), Metric: pick(t, "cpu", "queue"), Target: 50, DisableScaleIn: oneIn(t, 4),
		Warmup: maybe(t, 2, ptr(seconds(45))),
	}}
}

func drawMetric(t *rapid.T) any {
	name := pick(t, "", "", "cpu", "queue")
	if oneIn(t, 3) {
		return capacity.SetMetric{Metric: name, Value: pick(t, 0.0, 30, 50, 80), NoData: oneIn(t, 4)}
	}
	return capacity.SetLoad{Metric: name, Total: float64(40 * upTo(t, 12)), Max: maybe(t, 2, 100.0)}
}
