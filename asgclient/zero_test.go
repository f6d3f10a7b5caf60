package asgclient_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func weighted(size capacity.Size, weight int) fake.Group {
	return fake.Group{Name: groupName, Size: size, Weights: map[string]int{"m5.large": weight}}
}

// wantEmptyForGood checks that the group goes to zero, and that the cloud never had more than so many instances.
func (w world) wantEmptyForGood(instances int) {
	w.t.Helper()
	want(w.t, "desired", w.desired(), 0)
	want(w.t, "instances ever", len(w.Instances()), instances)
	time.Sleep(10 * time.Minute)
	require.Empty(w.t, w.ids(groupName))
	want(w.t, "instances ever", len(w.Instances()), instances)
}

func TestTheLastInstanceMayWeighMoreThanDesired(t *testing.T) {
	for name, timing := range map[string]*capacity.Timing{"default timing": nil, "no delays": {}} {
		bubble(t, name, func(t *testing.T) {
			w := newWorldWith(t, fake.Options{Timing: timing}, weighted(capacity.Size{Desired: 5, Max: 1000}, 3))
			for _, id := range w.ids(groupName) {
				require.NoError(t, w.client.Refresh(t.Context(), groupName))
				require.Equal(t, []string{id}, w.client.Views()[0].Removable(id))
				results, err := w.client.Terminate(t.Context(), groupName, []string{id}, withDecrement)
				require.NoError(t, err)
				want(t, "results", summary(results), id+" ended")
			}
			wantSize(t, w.client, "0/0/1000")
			w.wantEmptyForGood(2)
		})
	}
}

func TestGoingToZeroOutlastsALostReply(t *testing.T) {
	for _, fault := range []fake.Fault{{Kind: fake.LostReply}, {Kind: fake.Refusal, Code: "ResourceContention"}} {
		bubble(t, string(fault.Kind), func(t *testing.T) {
			w := newWorld(t, weighted(capacity.Size{Desired: 2, Max: 9}, 3))
			fault.Operation, fault.Times = "SetDesiredCapacity", 1
			w.inject(fault)
			ids := w.ids(groupName)
			results, err := w.client.Terminate(t.Context(), groupName, ids, withDecrement)
			require.NoError(t, err)
			want(t, "results", summary(results), ids[0]+" ended")
			w.wantEmptyForGood(1)
		})
	}
}

func TestDesiredIsNotZeroedForTheWrongReason(t *testing.T) {
	bubble(t, "an instance is to stay", func(t *testing.T) {
		w := newWorld(t, weighted(capacity.Size{Desired: 7, Max: 9}, 3))
		w.otherSets(5) // too recently for the group to have scaled in
		ids := w.ids(groupName)[:2]
		client := asgclient.New(w.api, asgclient.Options{Window: -1})
		require.ErrorIs(t, client.TerminateAndDecrement(t.Context(), groupName, ids...), asgclient.ErrBelowMin)
		require.Equal(t, ids[:1], client.Views()[0].Removable(ids...))
		want(t, "desired", w.desired(), 5)
	})
	bubble(t, "min is not zero", func(t *testing.T) {
		w := newWorld(t, weighted(capacity.Size{Min: 1, Desired: 2, Max: 9}, 3))
		require.ErrorIs(t, w.client.TerminateAndDecrement(t.Context(), groupName, w.ids(groupName)...), asgclient.ErrBelowMin)
		require.Empty(t, w.client.Views()[0].Removable(w.ids(groupName)...))
		want(t, "sets", w.count("SetDesiredCapacity"), 0)
	})
	bubble(t, "another writer has grown the group since the last read", func(t *testing.T) {
		w := newWorld(t, weighted(capacity.Size{Desired: 2, Max: 9}, 3))
		w.view()
		w.otherSets(6)
		require.NoError(t, w.client.TerminateAndDecrement(t.Context(), groupName, w.ids(groupName)...))
		want(t, "desired", w.desired(), 3)
	})
}

// The route of docs/client.md, on groups of every shape.
func TestAnyGroupGoesToZero(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		size := capacity.Size{Min: rapid.IntRange(0, 3).Draw(rt, "min")}
		size.Desired = size.Min + rapid.IntRange(0, 9).Draw(rt, "desired above min")
		size.Max = size.Desired + rapid.IntRange(0, 2).Draw(rt, "max above desired")
		group := weighted(size, rapid.IntRange(1, 5).Draw(rt, "weight"))
		protected := rapid.Bool().Draw(rt, "protected")
		pause := rapid.SampledFrom([]time.Duration{0, time.Minute}).Draw(rt, "pause")
		synctest.Test(t, func(t *testing.T) {
			w, ctx := newWorld(t, group), t.Context()
			client, ids := w.client, w.ids(groupName)
			if protected && len(ids) > 0 {
				_, err := w.api.SetInstanceProtection(ctx, &autoscaling.SetInstanceProtectionInput{
					AutoScalingGroupName: aws.String(groupName), InstanceIds: ids, ProtectedFromScaleIn: &protected,
				})
				require.NoError(t, err)
			}
			zero := 0
			require.NoError(t, client.Update(ctx, groupName, capacity.SizeUpdate{Min: &zero, Desired: &zero}))
			time.Sleep(pause)
			require.NoError(t, client.TerminateAndDecrement(ctx, groupName, ids...))
			w.wantEmptyForGood(len(ids))
		})
	})
}

func TestWhatRemovableAllowsCanBeTerminated(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		s := drawSetup(rt)
		s.Weighted, s.Dialect.IgnoresWeight = true, false
		skip := rapid.IntRange(0, 1).Draw(rt, "instances that are busy")
		synctest.Test(t, func(t *testing.T) {
			remote := newScriptedServer(s)
			client := asgclient.New(sdkFor(remote), asgclient.Options{})
			require.NoError(t, client.Refresh(t.Context(), groupName))
			var all []string
			for _, m := range remote.truth().members {
				all = append(all, m.id)
			}
			v, _ := client.View(groupName)
			ids := v.Removable(all[min(skip, len(all)):]...)
			require.NoError(t, client.TerminateAndDecrement(t.Context(), groupName, ids...))

			after := remote.truth()
			want(t, "instances ever", len(after.members), len(all))
			for _, id := range ids {
				want(t, id, after.state(id), "Terminating")
			}
			if s.Min == 0 && skip == 0 {
				want(t, "instances picked, and desired", [2]int{len(ids), after.desired}, [2]int{len(all), 0})
			}
		})
	})
}
