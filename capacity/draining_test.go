package capacity_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

func TestDraining(t *testing.T) {
	old := []string{"i-old"}
	for name, tc := range map[string]struct {
		from     capacity.State
		hooks    []capacity.Hook
		commands []capacity.Command
		want     []string
	}{
		"LB-02 the machine runs until it is drained": {
			from: capacity.InService, commands: []capacity.Command{capacity.Terminate{InstanceIDs: old}},
			want: []string{"0s Terminating running", "5m0s Terminating shutting-down", "5m30s  terminated"},
		},
		"LB-02 the hook comes after the drain": {
			from: capacity.InService, commands: []capacity.Command{capacity.Terminate{InstanceIDs: old}},
			hooks: []capacity.Hook{{Name: "h", On: capacity.OnTerminate, Timeout: time.Minute, Default: capacity.Continue}},
			want: []string{
				"0s Terminating running", "5m1s Terminating:Wait running", "6m1s Terminating:Proceed shutting-down",
				"6m31s  terminated",
			},
		},
		"LB-03 a shorter drain": {
			from: capacity.InService,
			commands: []capacity.Command{
				capacity.Terminate{InstanceIDs: old}, asg.SetDrainTime{InstanceID: "i-old", Remaining: time.Minute},
			},
			want: []string{"0s Terminating running", "1m0s Terminating shutting-down", "1m30s  terminated"},
		},
		"LB-04 standby": {
			from: capacity.InService, commands: []capacity.Command{capacity.EnterStandby{InstanceIDs: old}},
			want: []string{"0s EnteringStandby running", "5m1s Standby running"},
		},
		"LB-04 detach": {
			from: capacity.InService, commands: []capacity.Command{capacity.Detach{InstanceIDs: old}},
			want: []string{"0s Detaching running", "5m1s  running"},
		},
		"a deletion does not restart a drain": {
			from:     capacity.InService,
			commands: []capacity.Command{capacity.EnterStandby{InstanceIDs: old, Decrement: true}, asg.Delete{Force: true}},
			want: []string{
				"0s EnteringStandby running", "5s Terminating running", "5m0s Terminating shutting-down", "5m30s  terminated",
			},
		},
		"an instance in standby has nothing to drain": {
			from: capacity.Standby, commands: []capacity.Command{capacity.Terminate{InstanceIDs: old}},
			want: []string{"0s Terminating shutting-down", "30s  terminated"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := create(t, capacity.Options{
				Size: size(0, 1, 1), Hooks: tc.hooks, Conditions: capacity.Conditions{DeregistrationDelay: 5 * time.Minute},
				Instances: []capacity.Instance{{ID: "i-old", Zone: "zone-a", State: tc.from}},
			})
			var got []string
			record := func(s step) {
				require.NoError(t, s.err)
				g = s.after
				for _, e := range eventsOf[capacity.InstanceChanged](s.events) {
					if i := e.Instance; i.ID == "i-old" {
						got = append(got, fmt.Sprintf("%v %s %s", e.At.Sub(epoch), i.State, i.Machine))
					}
				}
			}
			for _, c := range tc.commands {
				record(take(g, c))
			}
			record(take(g, epoch.Add(time.Hour)))
			require.Equal(t, tc.want, got)
		})
	}
}

func TestReplacementDoesNotWaitForTheDrain(t *testing.T) {
	g := create(t, capacity.Options{
		Size: size(0, 1, 1), Settled: true, Conditions: capacity.Conditions{DeregistrationDelay: time.Hour},
	})
	old := ids(g)
	g = advance(apply(t, g, capacity.Terminate{InstanceIDs: old}), time.Minute)
	activity, _ := g.OpenActivity(old[0])
	require.Equal(t, asg.StatusDraining, activity.Status)
	require.Equal(t, 1, g.Counts().InService)
}
