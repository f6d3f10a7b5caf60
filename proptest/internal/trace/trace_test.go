package trace_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/proptest/internal/trace"
)

func everything() *trace.Space {
	return &trace.Space{
		Able: trace.Abilities{
			Grow: true, Shrink: true, Remove: true, RemoveBatch: true, Refresh: true, Reconcile: true, Concurrent: true,
			Actions: []string{"upgrade"},
		},
		Hazards: trace.Hazards(),
		Lag:     5 * time.Second, Largest: trace.MaxUnits / 2,
		Options: trace.Layout{Zones: 3, Driven: 3, Weight: 3, WarmPool: 2, Neighbours: 9, Queue: true, TargetGroup: true, Tracking: true, Spot: true},
		Slots:   2, JobTime: time.Hour,
	}
}

func TestWhatIsGeneratedCanBeSavedAndRead(t *testing.T) {
	space, dice := everything(), trace.Dice(rand.New(rand.NewPCG(1, 2)).IntN)
	var all strings.Builder
	for i := range 200 {
		generated := space.WithWait(dice, space.InjectBlindly(dice, space.Generate(dice, 20), space.Strikes()), trace.LongWaits[i%4])
		generated = space.Inject(dice, generated, 0, space.Strikes()[0], "DeleteVolume", 9, false)
		generated = space.Inject(dice, generated, 0, space.Strikes()[0], `save "#1" status`, 1, true)
		read, err := trace.Parse(generated.String())
		require.NoError(t, err, generated)
		require.Equal(t, generated.String(), read.String())
		all.WriteString(generated.String())
	}
	for _, word := range strings.Fields(`shrink shortage load meanwhile order in reverse-order duplicate-message late-message
		reorder-messages partial-fleet slow-boots queue target-group tracking DeleteVolume 168h crash-after "save
		jobs ramp kill-node kill-next-node slow-evictions refuse-drains spot spot-rebalance spot-warning zone-outage
		other-refresh other-standby other-template suspend-launch suspend-terminate`) {
		require.True(t, slices.Contains(strings.Fields(all.String()), word), "no trace has %q", word)
	}
}

func TestMinimizeKeepsOnlyWhatIsNeeded(t *testing.T) {
	long, err := trace.Parse(`asgkit trace v1
		group 1/7/9 zones=3 driven=2 protected
		wait 3m
		refresh
		  meanwhile grow 3 in 2
		  order 1 2 2 1
		remove 3 4
		  call 2: stale-read 5s
		  DeleteVolume 3: throttle 12
		reconcile`)
	require.NoError(t, err)
	short := trace.Minimize(long, func(t trace.Trace) (trace.Trace, bool) {
		throttled := slices.ContainsFunc(t.Steps, func(s trace.Step) bool {
			return slices.ContainsFunc(s.Injections, func(in trace.Injection) bool { return in.Verb == trace.Throttle && in.N >= 3 })
		})
		return t, throttled && strings.Contains(t.String(), "grow")
	})
	require.Equal(t, "asgkit trace v1\ngroup 0/0/0\ngrow 1\nremove 1\n  DeleteVolume 1: throttle 3\n", short.String())
}
