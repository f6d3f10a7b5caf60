package capacity_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

func track(name string, edit func(*capacity.TrackingPolicy)) capacity.Command {
	p := capacity.TrackingPolicy{Name: name, Metric: name, Target: 50}
	if edit != nil {
		edit(&p)
	}
	return capacity.PutTrackingPolicy{Policy: p}
}

func TestTracking(t *testing.T) {
	type commands = []capacity.Command
	cpu := track("cpu", nil)
	outOnly := func(p *capacity.TrackingPolicy) { p.DisableScaleIn = true }
	load := func(metric string, total float64) capacity.Command {
		return capacity.SetLoad{Metric: metric, Total: total}
	}
	value := func(v float64) capacity.Command { return capacity.SetMetric{Value: v} }

	for name, tc := range map[string]struct {
		size     capacity.Size
		settings capacity.Settings
		given    commands
		want     []string // every change of desired, until the group settles
	}{
		"TRACK-02 on the target, nothing":                   {size: size(0, 4, 9), given: commands{cpu, value(50)}},
		"TRACK-02 a large group stays at 90% of the target": {size: size(0, 20, 20), given: commands{cpu, value(45)}},
		"TRACK-03 seven stay at 85%":                        {size: size(6, 7, 9), given: commands{cpu, value(42.5)}},
		"TRACK-03 seven shrink below 85%": {
			size: size(6, 7, 9), given: commands{cpu, value(42.4)}, want: []string{"15m0s 6 cpu-low"},
		},
		"TRACK-03 four stay at 75%": {size: size(3, 4, 9), given: commands{cpu, value(37.5)}},
		"TRACK-04 a need of 1.5 more adds 2": {
			size: size(0, 2, 9), given: commands{cpu, load("cpu", 175)}, want: []string{"3m0s 4 cpu-high"},
		},
		"TRACK-04 held to max": {
			size: size(0, 2, 5), given: commands{cpu, load("", 1e300)}, want: []string{"3m0s 5 cpu-high"},
		},
		"TRACK-04 no rounding error": {
			size:  size(0, 1, 9),
			given: commands{track("cpu", func(p *capacity.TrackingPolicy) { p.Target = 0.1 }), load("", 0.30000000000000004)},
			want:  []string{"3m0s 3 cpu-high"},
		},
		"TRACK-05 room for 2.5 fewer removes 2, one a minute": {
			size: size(0, 6, 9), given: commands{cpu, load("", 175)}, want: []string{"15m0s 5 cpu-low", "16m0s 4 cpu-low"},
		},
		"TRACK-05 nothing goes if the rest would pass the target": {size: size(0, 2, 9), given: commands{cpu, value(30)}},
		"TRACK-06 a saturated group grows again each minute": {
			size:  size(0, 1, 20),
			given: commands{cpu, capacity.SetLoad{Total: 350, Max: 100}},
			want:  []string{"3m0s 2 cpu-high", "4m0s 4 cpu-high", "5m0s 7 cpu-high"},
		},
		"TRACK-07 warm-up falls back to the cooldown": {
			size: size(0, 1, 4), settings: capacity.Settings{Cooldown: 5 * time.Minute}, given: commands{cpu, value(100)},
			want: []string{"3m0s 2 cpu-high", "9m0s 4 cpu-high"},
		},
		"TRACK-07 the policy's warm-up comes first": {
			size: size(0, 1, 4), settings: capacity.Settings{Cooldown: time.Hour, Warmup: ptr(time.Hour)},
			given: commands{track("cpu", func(p *capacity.TrackingPolicy) { p.Warmup = ptr(time.Minute) }), value(100)},
			want:  []string{"3m0s 2 cpu-high", "5m0s 4 cpu-high"},
		},
		"TRACK-08 the policy that wants limit wins": {
			size: size(0, 2, 9), given: commands{cpu, track("net", nil), load("cpu", 150), load("net", 250)},
			want: []string{"3m0s 5 net-high"},
		},
		"TRACK-08 a policy without data holds back a scale-in": {
			size: size(0, 4, 9), given: commands{cpu, track("net", nil), load("cpu", 0)},
		},
		"TRACK-08 a scale-in stops at the greater need": {
			size: size(0, 4, 9), given: commands{cpu, track("net", nil), load("cpu", 0), load("net", 110)},
			want: []string{"15m0s 3 net-low"},
		},
		"TRACK-09 no scale-in": {size: size(0, 4, 9), given: commands{track("cpu", outOnly), value(0)}},
		"TRACK-09 it does not hold back another": {
			size: size(3, 4, 9), given: commands{cpu, track("net", outOnly), load("cpu", 0)}, want: []string{"15m0s 3 cpu-low"},
		},
		"TRACK-10 no data": {size: size(0, 4, 9), given: commands{cpu, value(99), capacity.SetMetric{NoData: true}}},
		"TRACK-10 zeros empty the group": {
			size: size(0, 1, 9), given: commands{cpu, value(0)}, want: []string{"15m0s 0 cpu-low"},
		},
		"TRACK-10 an empty group counts as one": {
			size: size(0, 0, 2), given: commands{cpu, value(100)}, want: []string{"3m0s 2 cpu-high"},
		},
		"TRACK-10 an empty group has no load": {size: size(0, 0, 9), given: commands{cpu, load("", 500)}},
		"a suspended alarm": {
			size:  size(0, 1, 9),
			given: commands{cpu, value(100), capacity.Suspend{Processes: []capacity.Process{capacity.ProcessAlarmNotification}}},
		},
		"a deleted policy": {size: size(0, 1, 9), given: commands{cpu, value(100), asg.Remove[capacity.TrackingPolicy]{Name: "cpu"}}},
		"a weighted group sheds an instance's units at a time": {
			size:     size(0, 12, 12),
			settings: capacity.Settings{Launch: asg.LaunchSpec{Types: []asg.InstanceType{{Name: "large", Weight: 4}}}},
			given:    commands{cpu, load("", 200)}, want: []string{"15m0s 8 cpu-low", "16m0s 4 cpu-low"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := apply(t, create(t, capacity.Options{Size: tc.size, Settings: tc.settings, Settled: true}), tc.given...)
			require.Equal(t, tc.want, resizesInADay(t, g))
		})
	}
}

func resizesInADay(t *testing.T, g capacity.Group) (resizes []string) {
	g, events := g.Advance(epoch.AddDate(0, 0, 1))
	for _, e := range eventsOf[capacity.Resized](events) {
		resizes = append(resizes, fmt.Sprint(e.At.Sub(epoch), " ", e.To.Desired, " ", e.Alarm))
	}
	_, busy := g.Next()
	require.False(t, busy)
	return resizes
}

func TestTrackingBreachMustLastUnbroken(t *testing.T) {
	g := apply(t, create(t, capacity.Options{Size: size(0, 1, 2), Settled: true}), track("cpu", nil), capacity.SetMetric{Value: 99})
	g = apply(t, advance(g, 2*time.Minute), capacity.SetMetric{Value: 50})
	g = apply(t, advance(g, time.Minute), capacity.SetMetric{Value: 99})
	require.Equal(t, []string{"6m0s 2 cpu-high"}, resizesInADay(t, g))
}

func TestTrackingUndoesAnotherWritersScaleIn(t *testing.T) {
	g := create(t, capacity.Options{Size: size(0, 4, 9), Settled: true})
	g = apply(t, g, track("cpu", nil), capacity.SetLoad{Total: 200}, capacity.SetDesired{Desired: 2})
	require.Equal(t, []string{"3m5s 4 cpu-high"}, resizesInADay(t, g))
}

func TestTrackingScaleInWaitsForWarmup(t *testing.T) {
	g := create(t, capacity.Options{Size: size(1, 1, 2), Settings: capacity.Settings{Cooldown: time.Hour}, Settled: true})
	g = advance(apply(t, g, track("cpu", nil), capacity.SetMetric{Value: 99}), 4*time.Minute)
	require.Equal(t, []string{"1h4m0s 1 cpu-low"}, resizesInADay(t, apply(t, g, capacity.SetMetric{})))
}

func TestTrackingRefusesWhatIsNoNumber(t *testing.T) {
	g := create(t, capacity.Options{})
	for _, c := range []capacity.Command{
		track("", nil),
		track("cpu", func(p *capacity.TrackingPolicy) { p.Target = 0 }),
		track("cpu", func(p *capacity.TrackingPolicy) { p.Target = math.NaN() }),
		capacity.SetMetric{Value: math.Inf(1)}, capacity.SetLoad{Total: -1}, capacity.SetLoad{Max: math.NaN()},
	} {
		_, _, err := g.Apply(c)
		require.ErrorIs(t, err, capacity.ErrInvalid, "%+v", c)
	}
}
