package capacity_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

// listedOnlyStates are those that a listing may show, but a Group never enters.
var listedOnlyStates = []capacity.State{
	capacity.Terminated, capacity.WarmedTerminated, capacity.Detached, capacity.Quarantined,
	capacity.ReplacingRootVolume, capacity.ReplacingRootVolumeWait, capacity.ReplacingRootVolumeProceed,
	capacity.RootVolumeReplaced,
}

// The names are those of types.LifecycleState in service/autoscaling v1.82.2.
func TestEveryStateOfTheAPIIsCapacityOrNotOrUnknown(t *testing.T) {
	type verdict struct{ known, capacity bool }
	for want, states := range map[verdict][]capacity.State{
		{known: true, capacity: true}: {
			"Pending", "Pending:Wait", "Pending:Proceed", "InService",
			"ReplacingRootVolume", "ReplacingRootVolume:Wait", "ReplacingRootVolume:Proceed", "RootVolumeReplaced",
		},
		{known: true}: {
			"Terminating", "Terminating:Wait", "Terminating:Proceed", "Terminating:Retained", "Terminated",
			"Detaching", "Detached", "EnteringStandby", "Standby",
			"Warmed:Pending", "Warmed:Pending:Wait", "Warmed:Pending:Proceed", "Warmed:Pending:Retained",
			"Warmed:Terminating", "Warmed:Terminating:Wait", "Warmed:Terminating:Proceed", "Warmed:Terminating:Retained",
			"Warmed:Terminated", "Warmed:Stopped", "Warmed:Running", "Warmed:Hibernated",
		},
		{}: {"Quarantined", "Migrating", "Warmed:Migrating", ""},
	} {
		for _, state := range states {
			require.Equal(t, want, verdict{state.IsKnown(), state.IsCapacity()}, "%q", state)
		}
	}
}

func TestListingDropsThoseThatHaveLeftAndServesOnThroughARootVolumeReplacement(t *testing.T) {
	opts := capacity.Options{Size: size(0, 4, 4)}
	for _, state := range listedOnlyStates {
		if state.IsKnown() {
			opts.Instances = append(opts.Instances, capacity.Instance{ID: string(state), Zone: "zone-a", State: state})
		}
	}
	g := settle(t, create(t, opts))
	require.Equal(t, []string{
		"ReplacingRootVolume", "ReplacingRootVolume:Proceed", "ReplacingRootVolume:Wait", "RootVolumeReplaced",
	}, ids(g))
	require.Equal(t, 4, g.Counts().InService)
}

func TestProtectionCallsOffAReplacementForNewSharesUntilItIsLifted(t *testing.T) {
	g := create(t, capacity.Options{Size: size(0, 1, 1), Settled: true})
	old := ids(g)
	g = apply(t, g, capacity.Update{Settings: &capacity.Settings{Launch: asg.LaunchSpec{Mixed: true, SpotPercent: 100}}})
	g = advance(g, seconds(6))
	require.Len(t, ids(g), 2, "the replacement has been launched")

	g = settle(t, apply(t, g, asg.SetProtection{InstanceIDs: old, Protected: true}))
	require.Equal(t, old, ids(g))

	g = settle(t, apply(t, g, asg.SetProtection{InstanceIDs: old}))
	require.Len(t, ids(g), 1)
	require.True(t, has(g, func(i capacity.Instance) bool { return i.Spot }))
}
