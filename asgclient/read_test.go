package asgclient_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

const describeAction = "DescribeAutoScalingGroups"

func manyGroups(n int) (groups []fake.Group, names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf("pool-%03d", i))
		groups = append(groups, fake.Group{
			Name: names[i], Size: capacity.Size{Desired: 2, Max: 5}, Tags: map[string]string{"cluster": "prod"},
		})
	}
	return groups, names
}

func TestFiveHundredGroupsTakeFiveCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		groups, names := manyGroups(500)
		w := newWorld(t, groups...)
		require.NoError(t, w.client.Refresh(t.Context(), names...))
		want(t, "calls by name", w.count(describeAction), 5)

		views, err := w.client.Discover(t.Context(), map[string]string{"cluster": "prod"})
		require.NoError(t, err)
		want(t, "groups found", len(views), 500)
		want(t, "calls, with discovery", w.count(describeAction), 10)

		for _, v := range views[:20] {
			require.NoError(t, w.client.TerminateAndDecrement(t.Context(), v.Name, v.Instances()[0].ID))
			require.NoError(t, w.client.Grow(t.Context(), v.Name, 2))
		}
		want(t, "calls, with twenty terminates and twenty grows", w.count(describeAction), 30)

		require.NoError(t, w.client.Refresh(t.Context()))
		want(t, "calls, with a refresh of all", w.count(describeAction), 35)
	})
}

func TestShortPagesLoseNoGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		groups, names := manyGroups(120)
		w := newWorld(t, groups...)
		w.inject(fake.Fault{Kind: fake.ShortPages, PageSize: 7})
		require.NoError(t, w.client.Refresh(t.Context(), names...))

		// A listing that breaks off says nothing of the groups on its later pages.
		w.inject(fake.Fault{Kind: fake.Refusal, Skip: 2})
		require.ErrorIs(t, w.client.Refresh(t.Context()), asgclient.ErrThrottled)
		want(t, "views", len(w.client.Views()), 120)
	})
}

func TestRefreshNamesMissingGroupsAndReadsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, workers(2))
		require.NoError(t, w.client.Refresh(t.Context()))
		want(t, "calls with no group known", len(w.Calls()), 0)

		err := w.client.Refresh(t.Context(), "typo", groupName)
		require.ErrorIs(t, err, asgclient.ErrNotFound)
		want(t, "error", err.Error(), `asgclient: refresh: not found: ["typo"]`)
		wantSize(t, w.client, "0/2/1000")
		require.ErrorIs(t, w.client.Grow(t.Context(), "typo", 1), asgclient.ErrNotFound)
	})
}

func TestGrowReadsJustBeforeItWrites(t *testing.T) {
	for _, age := range []time.Duration{0, 4 * time.Second, time.Minute} {
		bubble(t, fmt.Sprint("another writer's change is ", age, " old"), func(t *testing.T) {
			w := newWorld(t, workers(4))
			require.NoError(t, w.client.Refresh(t.Context(), groupName))
			w.otherSets(10)
			time.Sleep(age)
			require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
			wantSize(t, w.client, "0/11/1000")
		})
	}
	bubble(t, "another writer restores a size that the client has just left", func(t *testing.T) {
		w := newWorld(t, workers(10))
		require.NoError(t, w.client.SetDesired(t.Context(), groupName, 4))
		w.otherSets(10)
		require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
		want(t, "desired", w.desired(), 11)
	})
	bubble(t, "a stale read agrees with the cache after another has not", func(t *testing.T) {
		w := newWorld(t, workers(3))
		require.NoError(t, w.client.SetDesired(t.Context(), groupName, 4))
		time.Sleep(2 * time.Second)
		w.otherSets(10)
		w.view()
		w.inject(fake.Fault{Kind: fake.StaleRead, Delay: time.Second})
		require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
		want(t, "desired", w.desired(), 11)
	})
	bubble(t, "two clients take turns", func(t *testing.T) {
		w := newWorld(t, workers(10))
		clients := []*asgclient.Client{w.client, asgclient.New(w.api, asgclient.Options{})}
		for i := range 20 {
			require.NoError(t, clients[i%2].Grow(t.Context(), groupName, 1))
			time.Sleep(time.Second)
		}
		want(t, "desired", w.desired(), 30)
	})
}

func BenchmarkView(b *testing.B) {
	for _, n := range []int{10, 1000} {
		b.Run(fmt.Sprint(n, " instances"), func(b *testing.B) {
			client := newCanned(make([]member, n)...).client()
			if err := client.Refresh(b.Context(), groupName); err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				client.View(groupName)
			}
		})
	}
}

func TestOnlyAMissingGroupIsNotFound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned()
		remote.answer(http.StatusBadRequest,
			errorXML("ValidationError", "Launch configuration name not found - Launch configuration web-v1 not found"))
		client := remote.client()
		for _, err := range []error{
			client.Update(t.Context(), groupName, capacity.SizeUpdate{Min: aws.Int(0)}),
			client.Delete(t.Context(), groupName, asgclient.DeleteOptions{}),
		} {
			require.ErrorContains(t, err, "web-v1")
			require.NotErrorIs(t, err, asgclient.ErrNotFound)
		}
		wantSize(t, client, "1/3/9")
	})
}

func TestAnEmptyOrTruncatedListingProvesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote, cutAction, length := newCanned(), "", 0
		client := asgclient.New(sdkFor(roundTripFunc(func(r *http.Request) (*http.Response, error) {
			action := formOf(r).Get("Action")
			response, err := remote.RoundTrip(r)
			if action == cutAction {
				response.Body = io.NopCloser(io.LimitReader(response.Body, int64(length)))
			}
			return response, err
		})), asgclient.Options{Window: -1})
		require.NoError(t, client.Refresh(t.Context(), groupName))

		for length = range len(remote.listing) {
			cutAction = describeAction
			err := client.Refresh(t.Context(), groupName)
			require.Error(t, err, "cut at %d", length)
			require.NotErrorIs(t, err, asgclient.ErrNotFound)
			wantSize(t, client, "1/3/9")
		}
		cutAction, length = "DescribeAutoScalingInstances", 0
		require.ErrorContains(t, client.TerminateAndDecrement(t.Context(), groupName, "i-0000dead"), "the reply is empty")
		_, _, err := client.Split(t.Context(), "i-0000dead")
		require.ErrorContains(t, err, "the reply is empty")
	})
}

func TestWaitDeletedOutlastsAnEmptyReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, reads := newWorld(t, workers(3)), 0
		w.inject(fake.Fault{Kind: fake.SlowDrain, Delay: time.Minute})
		client := asgclient.New(sdkFor(roundTripFunc(func(r *http.Request) (*http.Response, error) {
			if formOf(r).Get("Action") == describeAction {
				if reads++; reads == 2 {
					return respond(http.StatusOK, ""), nil
				}
			}
			return w.Transport().RoundTrip(r)
		})), asgclient.Options{})
		require.NoError(t, client.Delete(t.Context(), groupName, asgclient.DeleteOptions{Force: true}))
		require.NoError(t, client.WaitDeleted(within(t, time.Hour), groupName, asgclient.WaitOptions{}))
		require.Empty(t, w.Groups())
	})
}

func TestGrowDoesNotListInstances(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, workers(50))
		before := w.view()
		time.Sleep(time.Minute)
		require.NoError(t, w.client.Grow(t.Context(), groupName, 1))
		want(t, "IncludeInstances", w.Calls()[1].Params.Get("IncludeInstances"), "false")
		after := w.client.Views()[0]
		want(t, "view", after.String(), "workers 0/51/1000, 50 in service, 50 listed")
		want(t, "when the instances were read", after.ReadAt, before.ReadAt)
		want(t, "when the size was read", after.SizeReadAt, time.Now())
	})
}

func TestAViewSaysWhatTheGroupLaunches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plain := newWorld(t, workers(1)).view()
		require.Nil(t, plain.MixedInstancesPolicy())
		*plain.LaunchTemplate().LaunchTemplateName = "changed by the caller"
		require.NotEqual(t, "changed by the caller", *plain.LaunchTemplate().LaunchTemplateName)

		mixed := newWorld(t, weighted(capacity.Size{Max: 1}, 3)).view()
		require.Nil(t, mixed.LaunchTemplate())
		want(t, "type", *mixed.MixedInstancesPolicy().LaunchTemplate.Overrides[0].InstanceType, "m5.large")

		remote := newCanned()
		remote.listing = strings.Replace(remote.listing, "<Instances>", "<LaunchConfigurationName>v1</LaunchConfigurationName><Instances>", 1)
		client := remote.client()
		require.NoError(t, client.Refresh(t.Context(), groupName))
		want(t, "launch configuration", client.Views()[0].LaunchConfiguration, "v1")
	})
}
