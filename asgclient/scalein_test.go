package asgclient_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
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

func (w world) view() asgclient.View {
	w.t.Helper()
	require.NoError(w.t, w.client.Refresh(w.t.Context(), groupName))
	v, _ := w.client.View(groupName)
	return v
}

func (w world) protected() (remote, cached []string) {
	group, _ := w.Group(groupName)
	for in := range group.Members("") {
		if in.Protected {
			remote = append(remote, in.ID)
		}
		if in, _ := w.client.Views()[0].Instance(in.ID); in.Protected {
			cached = append(cached, in.ID)
		}
	}
	return remote, cached
}

func TestProtection(t *testing.T) {
	bubble(t, "is set and cleared 50 to a call, and a stale read does not undo it", func(t *testing.T) {
		w := newWorld(t, workers(120))
		w.inject(fake.Fault{Kind: fake.StaleRead, Delay: window})
		ids := w.ids(groupName)
		require.NoError(t, w.client.Protect(t.Context(), groupName, ids...))
		want(t, "calls", w.count("SetInstanceProtection"), 3)
		require.NoError(t, w.client.Unprotect(t.Context(), groupName, ids[10:]...))
		for range 7 {
			w.view()
			remote, cached := w.protected()
			require.Equal(t, ids[:10], remote)
			require.Equal(t, ids[:10], cached)
			time.Sleep(time.Second)
		}
	})
	bubble(t, "follows another writer once the window has passed", func(t *testing.T) {
		w := newWorld(t, workers(1))
		require.NoError(t, w.client.Protect(t.Context(), groupName, w.ids(groupName)...))
		_, err := w.api.SetInstanceProtection(t.Context(), &autoscaling.SetInstanceProtectionInput{
			AutoScalingGroupName: aws.String(groupName), InstanceIds: w.ids(groupName), ProtectedFromScaleIn: aws.Bool(false),
		})
		require.NoError(t, err)
		time.Sleep(window + time.Second)
		want(t, "protected", w.view().Instances()[0].Protected, false)
	})
	bubble(t, "of one instance fails without stopping the others", func(t *testing.T) {
		group := workers(3)
		group.Hooks = []capacity.Hook{{Name: "join", On: capacity.OnLaunch, Timeout: time.Hour}}
		w := newWorld(t, group)
		first := w.ids(groupName)
		require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
		time.Sleep(time.Minute)
		require.NoError(t, w.client.TerminateAndReplace(t.Context(), groupName, first[0]))
		err := w.client.Protect(t.Context(), groupName, w.ids(groupName)...)
		require.ErrorIs(t, err, asgclient.ErrBusy)
		require.ErrorIs(t, err, asgclient.ErrNotMember)
		remote, _ := w.protected()
		require.Equal(t, first[1:], remote)
		require.NoError(t, w.client.Unprotect(t.Context(), groupName, append(first, "i-0000dead")...))
	})
}

func TestRemovableLeavesOutWhatWouldBeRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var members []member
		var ids []string
		for _, state := range strings.Fields("Pending Pending:Wait EnteringStandby ReplacingRootVolume Terminating Standby InService") {
			members, ids = append(members, member{"i-" + state, state, 1}), append(ids, "i-"+state)
		}
		client := newCanned(members...).client()
		require.NoError(t, client.Refresh(t.Context(), groupName))
		require.Equal(t, []string{"i-Standby", "i-InService"}, client.Views()[0].Removable(ids...))
	})
}

func TestEndingWhatRemovableOffersCostsNoOtherInstance(t *testing.T) {
	offered := 0
	rapid.Check(t, func(rt *rapid.T) {
		group := workers(rapid.IntRange(1, 14).Draw(rt, "desired"))
		group.Zones = []string{"us-east-1a", "us-east-1b", "us-east-1c"}[:rapid.IntRange(1, 3).Draw(rt, "zones")]
		if oneIn(rt, 4, "weighted") {
			group.Weights = map[string]int{"m5.large": 2}
			group.Size.Desired *= 2
		}
		idle := rapid.SliceOf(rapid.IntRange(0, 13)).Draw(rt, "idle")
		spared := rapid.IntRange(0, 3).Draw(rt, "left off the end")
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t, group)
			all := w.ids(groupName)
			var candidates []string
			for _, n := range idle {
				candidates = append(candidates, all[n%len(all)])
			}
			ids := w.view().Removable(candidates...)
			ids = ids[:max(len(ids)-spared, 0)]
			offered += len(ids)
			require.NoError(t, w.client.TerminateAndDecrement(t.Context(), groupName, ids...))
			time.Sleep(time.Hour)
			require.ElementsMatch(t, all, append(w.ids(groupName), ids...))
		})
	})
	require.Positive(t, offered)
}

func TestRemovableIgnoresZonesOnlyIfAWSDoes(t *testing.T) {
	for offered, suspended := range map[int][]capacity.Process{1: nil, 3: {capacity.ProcessAZRebalance}} {
		bubble(t, fmt.Sprint(suspended), func(t *testing.T) {
			group := workers(6)
			group.Zones, group.Suspended = []string{"us-east-1a", "us-east-1b"}, suspended
			v := newWorld(t, group).view()
			var idle []string
			for _, in := range v.Instances() {
				if in.Zone == "us-east-1a" {
					idle = append(idle, in.ID)
				}
			}
			require.Equal(t, idle[:offered], v.Removable(idle...))
			require.Equal(t, suspended, v.Suspended())
		})
	}
}

func TestCancelUnlaunched(t *testing.T) {
	short := func(t *testing.T, group fake.Group) (w world, fix func()) {
		t.Helper()
		w = newWorld(t, group)
		fix = w.inject(fake.Fault{Kind: fake.LaunchFailure})
		require.NoError(t, w.client.Grow(t.Context(), groupName, 4))
		time.Sleep(time.Minute)
		return w, fix
	}
	wantCancelled := func(w world, units, cancelled int, kind error) {
		w.t.Helper()
		before := w.desired()
		n, err := w.client.CancelUnlaunched(w.t.Context(), groupName, units)
		require.ErrorIs(w.t, err, kind)
		want(w.t, "cancelled, and the fall in desired", [2]int{n, before - w.desired()}, [2]int{cancelled, cancelled})
	}
	bubble(t, "is refused until every instance is protected, and takes only what has not launched", func(t *testing.T) {
		w, _ := short(t, workers(3))
		ids := w.ids(groupName)
		require.NoError(t, w.client.Protect(t.Context(), groupName, ids[1:]...))
		wantCancelled(w, 1, 0, asgclient.ErrConflict)
		require.NoError(t, w.client.Protect(t.Context(), groupName, ids[0]))
		wantCancelled(w, 1, 1, nil)
		w.inject(fake.Fault{Kind: fake.LostReply, Operation: "SetDesiredCapacity", Times: 1})
		wantCancelled(w, 1, 1, nil)
		wantCancelled(w, 9, 2, nil)
		wantCancelled(w, 9, 0, nil)
	})
	bubble(t, "is not fooled by a stale read of protection", func(t *testing.T) {
		w, _ := short(t, workers(1))
		require.NoError(t, w.client.Protect(t.Context(), groupName, w.ids(groupName)...))
		time.Sleep(time.Minute)
		w.inject(fake.Fault{Kind: fake.StaleRead, Delay: window})
		require.NoError(t, w.client.Unprotect(t.Context(), groupName, w.ids(groupName)...))
		wantCancelled(w, 1, 0, asgclient.ErrConflict)
	})
	bubble(t, "stops at min", func(t *testing.T) {
		w, _ := short(t, workers(0))
		require.NoError(t, w.client.Update(t.Context(), groupName, capacity.SizeUpdate{Min: aws.Int(3)}))
		wantCancelled(w, 4, 1, nil)
	})
	bubble(t, "needs no protection if nothing can launch", func(t *testing.T) {
		group := workers(3)
		group.Suspended = []capacity.Process{capacity.ProcessLaunch}
		w, _ := short(t, group)
		wantCancelled(w, 4, 4, nil)
	})
	bubble(t, "waits for an instance that is launching", func(t *testing.T) {
		client := newCanned(member{"i-a", "Pending", 1}).client()
		_, err := client.CancelUnlaunched(t.Context(), groupName, 1)
		require.ErrorIs(t, err, asgclient.ErrBusy)
	})
	bubble(t, "costs no instance in service when a launch slips in", func(t *testing.T) {
		w, fix := short(t, workers(3))
		ids := w.ids(groupName)
		require.NoError(t, w.client.Protect(t.Context(), groupName, ids...))
		w.Intercept(func(_ context.Context, call fake.Call, _ func() fake.Call) {
			if call.Operation == "SetDesiredCapacity" {
				fix()
				want(t, "error", w.Advance(10*time.Minute), nil)
				want(t, "instances", len(w.ids(groupName)), 7)
			}
		})
		wantCancelled(w, 4, 4, nil)
		time.Sleep(time.Hour)
		require.Equal(t, ids, w.ids(groupName))
	})
}

func TestWhatIsNoInstanceIDIsInvalidAndStopsNoOther(t *testing.T) {
	for _, bad := range []string{
		"node-1", groupName, "ip-10-0-0-9", "mi-0123456789abcdef0", "i-0123", "I-0123456789ABCDEF0", " i-0123456789abcdef0",
		"aws:///us-east-1a/i-0123456789abcdef0",
	} {
		bubble(t, bad, func(t *testing.T) {
			w := newWorld(t, workers(3))
			ids := []string{bad, w.ids(groupName)[0]}
			byGroup, rest, err := w.client.Split(t.Context(), ids...)
			require.NoError(t, err)
			require.Equal(t, ids, slices.Concat(rest, byGroup[groupName]))
			require.ErrorIs(t, w.client.Unprotect(t.Context(), groupName, ids...), asgclient.ErrInvalid)
			results, err := w.client.Terminate(t.Context(), groupName, ids, withDecrement)
			require.ErrorIs(t, err, asgclient.ErrInvalid)
			require.ErrorIs(t, results[0].Err, asgclient.ErrInvalid)
			want(t, "the member was ended", results[1].Ended, true)
		})
	}
}

func TestABatchEndsOnlyWhatItsReplyOrAReadShows(t *testing.T) {
	for name, tc := range map[string]struct {
		edit  func(http.RoundTripper, *http.Request) (*http.Response, error)
		calls int
	}{
		"AWS ends one of two": {func(next http.RoundTripper, r *http.Request) (*http.Response, error) {
			form := formOf(r)
			form.Del("InstanceIds.member.2")
			edited, _ := http.NewRequestWithContext(r.Context(), r.Method, r.URL.String(), strings.NewReader(form.Encode()))
			edited.Header = r.Header
			return next.RoundTrip(edited)
		}, 2},
		"AWS ends both, and lists neither": {func(next http.RoundTripper, r *http.Request) (*http.Response, error) {
			response, err := next.RoundTrip(r)
			return respond(http.StatusOK, resultXML(terminateAction, "")), errors.Join(err, response.Body.Close())
		}, 1},
	} {
		bubble(t, name, func(t *testing.T) {
			w := newWorld(t, workers(3))
			client := asgclient.New(sdkFor(roundTripFunc(func(r *http.Request) (*http.Response, error) {
				if formOf(r).Get("Action") == terminateAction {
					return tc.edit(w.Transport(), r)
				}
				return w.Transport().RoundTrip(r)
			})), asgclient.Options{})
			ids := w.ids(groupName)
			results, err := client.Terminate(t.Context(), groupName, ids[:2], withDecrement)
			require.NoError(t, err)
			want(t, "results", summary(results), ids[0]+" ended; "+ids[1]+" ended")
			want(t, "calls", w.count(terminateAction), tc.calls)
			want(t, "in service, and desired", [2]int{w.inService(), w.desired()}, [2]int{1, 1})
		})
	}
}

func TestATerminateReadsJustBeforeItWrites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, workers(3))
		ids := w.ids(groupName)
		w.view()
		_, err := w.api.EnterStandby(t.Context(), &autoscaling.EnterStandbyInput{
			AutoScalingGroupName: aws.String(groupName), InstanceIds: ids[:1], ShouldDecrementDesiredCapacity: aws.Bool(true),
		})
		require.NoError(t, err)
		time.Sleep(4 * time.Second)
		_ = w.client.TerminateAndDecrement(t.Context(), groupName, ids[0]) // it may still be entering standby
		want(t, "desired", w.desired(), 2)
	})
}
