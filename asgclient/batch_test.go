package asgclient_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func TestTerminateGoesInBatchesOfAHundred(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, workers(260))
		require.NoError(t, w.client.TerminateAndDecrement(t.Context(), groupName, w.ids(groupName)[:250]...))
		want(t, "calls", fmt.Sprint(w.count(describeAction), w.count(terminateAction)), "1 3")
		want(t, "view", w.client.Views()[0].String(), "workers 0/10/1000, 10 in service, 260 listed")
	})
}

func TestTerminateTakesOnlyMembers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pooled := fake.Group{Name: groupName, Size: capacity.Size{Desired: 1, Max: 2}, WarmPool: &capacity.WarmPool{}}
		w := newWorld(t, pooled, fake.Group{Name: "masters", Size: capacity.Size{Desired: 1, Max: 1}})
		require.NoError(t, w.client.Refresh(t.Context(), groupName))
		member := w.client.Views()[0].Instances()[0].ID
		outsiders := 0
		for _, in := range w.Instances() {
			if in.ID == member {
				continue
			}
			outsiders++
			err := w.client.TerminateAndDecrement(t.Context(), groupName, member, in.ID)
			require.ErrorIs(t, err, asgclient.ErrNotMember)
			want(t, "the error names the instance", strings.Contains(err.Error(), in.ID), true)
		}
		want(t, "outsiders", outsiders, 2)
		want(t, "terminate calls", w.count(terminateAction), 0)
	})
}

func TestAWeightedGroupIsCountedInUnits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, fake.Group{
			Name: groupName, Size: capacity.Size{Min: 4, Desired: 12, Max: 20}, Weights: map[string]int{"m5.xlarge": 4},
		})
		ids := w.ids(groupName)
		require.NoError(t, w.client.TerminateAndDecrement(t.Context(), groupName, ids[:2]...))
		want(t, "view", w.client.Views()[0].String(), "workers 4/4/20, 4 in service, 3 listed")
		require.ErrorIs(t, w.client.TerminateAndDecrement(t.Context(), groupName, ids[2]), asgclient.ErrBelowMin)
	})
}

// summary words results, such as "i-a ended; i-b done; i-c failed".
func summary(results []asgclient.TerminateResult) string {
	var parts []string
	for _, r := range results {
		word := "done"
		switch {
		case errors.Is(r.Err, asgclient.ErrOutcomeUnknown):
			word = "unknown"
		case r.Err != nil:
			word = "failed"
		case r.Ended:
			word = "ended"
		}
		parts = append(parts, r.ID+" "+word)
	}
	return strings.Join(parts, "; ")
}

var withDecrement = asgclient.TerminateOptions{Decrement: true}

func TestOnePendingInstanceDoesNotFailTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		group := workers(3)
		group.Hooks = []capacity.Hook{{Name: "join", On: capacity.OnLaunch, Timeout: time.Hour}}
		w := newWorld(t, group)
		require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
		time.Sleep(time.Minute)

		began := time.Now()
		results, err := w.client.Terminate(t.Context(), groupName, w.ids(groupName), withDecrement)
		require.ErrorIs(t, err, asgclient.ErrBusy)
		want(t, "time taken", time.Since(began), 0)
		want(t, "view", w.client.Views()[0].String(), "workers 0/1/1000, 0 in service, 4 listed")
		want(t, "remote desired", w.desired(), 1)
		require.Len(t, results, 4)
		for _, r := range results {
			in, _ := w.client.Views()[0].Instance(r.ID)
			pending := in.State == capacity.PendingWait
			want(t, "ended", r.Ended, !pending)
			want(t, "busy", errors.Is(r.Err, asgclient.ErrBusy), pending)
			want(t, "named in the error", strings.Contains(err.Error(), r.ID), pending)
		}
	})
}

func TestEachInstanceHasItsOwnResult(t *testing.T) {
	busy := errorXML("ScalingActivityInProgress", "Scaling activity 1 is in progress and blocks this action")
	for name, tc := range map[string]struct {
		status        int
		body          string // the reply to any request that names i-b
		kind          error
		sent, results string
	}{
		"one is busy, though listed in service": {
			400, busy, asgclient.ErrBusy,
			"[i-a i-b] true; [i-a] true; [i-b] true; [i-c] false", "i-a ended; i-b failed; i-c ended; i-d done; i-0000dead done",
		},
		"no room": {
			400, errorXML("ValidationError", "will violate group's min size constraint"), asgclient.ErrBelowMin,
			"[i-a i-b] true; [i-c] false", "i-a failed; i-b failed; i-c ended; i-d done; i-0000dead done",
		},
		"a reply that leaves one out": {
			200, resultXML(terminateAction, ""), nil,
			"[i-a i-b] true; [i-a] true; [i-b] true; [i-c] false", "i-a ended; i-b failed; i-c ended; i-d done; i-0000dead done",
		},
		"the group is being deleted": {
			400, errorXML("ValidationError", "it is pending delete"), asgclient.ErrDeleting,
			"[i-a i-b] true; [i-c] false", "i-a failed; i-b failed; i-c ended; i-d done; i-0000dead done",
		},
	} {
		bubble(t, name, func(t *testing.T) {
			remote := newCanned(
				member{"i-a", "InService", 1}, member{"i-b", "InService", 1},
				member{"i-c", "Standby", 1}, member{"i-d", "Terminating", 1},
			)
			remote.reply = func(r *http.Request) (*http.Response, error) {
				if slices.Contains(instancesIn(formOf(r)), "i-b") {
					return respond(tc.status, tc.body), nil
				}
				return accept(formOf(r)), nil
			}
			ids := []string{"i-a", "i-b", "i-c", "i-a", "i-d", "i-0000dead"}
			results, err := remote.client().Terminate(t.Context(), groupName, ids, withDecrement)
			if tc.kind != nil {
				require.ErrorIs(t, err, tc.kind)
				require.ErrorIs(t, results[1].Err, tc.kind)
			}
			want(t, "sent", remote.sent(), tc.sent)
			want(t, "results", summary(results), tc.results)
		})
	}
}

func TestNoLifecycleStateLosesADecrementInSilence(t *testing.T) {
	expected := map[string]string{}
	for outcome, states := range map[string]string{
		"[i-a] true": `InService Pending Pending:Wait Pending:Proceed
			ReplacingRootVolume ReplacingRootVolume:Wait ReplacingRootVolume:Proceed RootVolumeReplaced`,
		"[i-a] false": "Standby EnteringStandby Terminating:Retained",
		"done": `Terminating Terminating:Wait Terminating:Proceed Terminated
			Warmed:Terminating Warmed:Terminating:Wait Warmed:Terminating:Proceed Warmed:Terminated`,
		"not a member": `Detaching Detached Warmed:Pending Warmed:Pending:Wait Warmed:Pending:Proceed Warmed:Pending:Retained
			Warmed:Stopped Warmed:Running Warmed:Hibernated Warmed:Terminating:Retained`,
		"conflict": "Quarantined Migrating Terminating:Paused",
	} {
		for _, state := range strings.Fields(states) {
			expected[state] = outcome
		}
	}
	for _, state := range append(types.LifecycleState("").Values(), "Migrating", "Terminating:Paused") {
		bubble(t, string(state), func(t *testing.T) {
			remote := newCanned(member{"i-a", string(state), 1})
			client := remote.client()
			err := client.TerminateAndDecrement(t.Context(), groupName, "i-a")
			outcome := remote.sent()
			switch {
			case errors.Is(err, asgclient.ErrNotMember):
				outcome += "not a member"
			case errors.Is(err, asgclient.ErrConflict):
				outcome += "conflict"
				require.ErrorContains(t, err, string(state))
				require.Empty(t, client.Views()[0].Removable("i-a"))
				require.NoError(t, client.TerminateAndReplace(t.Context(), groupName, "i-a"))
				want(t, "sent without decrement", remote.sent(), "[i-a] false")
			default:
				require.NoError(t, err)
				outcome = cmp.Or(outcome, "done")
			}
			want(t, "outcome", outcome, expected[string(state)])
		})
	}
}
