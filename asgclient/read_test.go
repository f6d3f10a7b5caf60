package asgclient_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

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
		must(t, w.client.Refresh(t.Context(), names...))
		want(t, "calls by name", w.count(describeAction), 5)

		views, err := w.client.Discover(t.Context(), map[string]string{"cluster": "prod"})
		must(t, err)
		want(t, "groups found", len(views), 500)
		want(t, "calls, with discovery", w.count(describeAction), 10)

		for _, v := range views[:20] {
			must(t, w.client.TerminateAndDecrement(t.Context(), v.Name, v.Instances()[0].ID))
			must(t, w.client.Grow(t.Context(), v.Name, 2))
		}
		want(t, "calls, with forty writes", w.count(describeAction), 10)

		must(t, w.client.Refresh(t.Context()))
		want(t, "calls, with a refresh of all", w.count(describeAction), 15)
	})
}

func TestShortPagesLoseNoGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		groups, names := manyGroups(120)
		w := newWorld(t, groups...)
		w.inject(fake.Fault{Kind: fake.ShortPages, PageSize: 7})
		must(t, w.client.Refresh(t.Context(), names...))

		// A listing that breaks off says nothing of the groups on its later pages.
		w.inject(fake.Fault{Kind: fake.Refusal, Skip: 2})
		wantError(t, w.client.Refresh(t.Context()), asgclient.ErrThrottled)
		want(t, "views", len(w.client.Views()), 120)
	})
}

func TestDiscoverNeedsEveryTag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t,
			fake.Group{Name: "b", Tags: map[string]string{"cluster": "prod", "scaled": "yes"}},
			fake.Group{Name: "a", Tags: map[string]string{"cluster": "prod", "scaled": ""}},
			fake.Group{Name: "c", Tags: map[string]string{"cluster": "prod"}},
			fake.Group{Name: "d", Tags: map[string]string{"cluster": "test", "scaled": "yes"}},
		)
		views, err := w.client.Discover(t.Context(), map[string]string{"cluster": "prod", "scaled": ""})
		must(t, err)
		want(t, "groups", fmt.Sprint(views), "[a 0/0/0, 0 in service, 0 listed b 0/0/0, 0 in service, 0 listed]")
		want(t, "tag", views[1].Tags()["scaled"], "yes")
	})
}

func TestRefreshNamesMissingGroupsAndReadsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, workers(2))
		must(t, w.client.Refresh(t.Context()))
		want(t, "calls with no group known", len(w.Calls()), 0)

		err := w.client.Refresh(t.Context(), "typo", groupName)
		wantError(t, err, asgclient.ErrNotFound)
		want(t, "error", err.Error(), `asgclient: refresh: not found: ["typo"]`)
		wantSize(t, w.client, "0/2/1000")
		wantError(t, w.client.Grow(t.Context(), "typo", 1), asgclient.ErrNotFound)
	})
}

func TestGrowRereadsAnOldView(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, workers(2))
		must(t, w.client.Refresh(t.Context(), groupName))
		_, err := w.api.SetDesiredCapacity(t.Context(), &autoscaling.SetDesiredCapacityInput{
			AutoScalingGroupName: aws.String(groupName), DesiredCapacity: aws.Int32(8),
		})
		must(t, err)
		time.Sleep(time.Minute)
		must(t, w.client.Grow(t.Context(), groupName, 1))
		wantSize(t, w.client, "0/9/1000")
	})
}

func TestTerminateGoesInBatchesOfAHundred(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, workers(260))
		must(t, w.client.TerminateAndDecrement(t.Context(), groupName, w.ids(groupName)[:250]...))
		want(t, "calls", fmt.Sprint(w.count(describeAction), w.count(terminateAction)), "1 3")
		want(t, "view", w.client.Views()[0].String(), "workers 0/10/1000, 10 in service, 260 listed")
	})
}

func TestTerminateTakesOnlyMembers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pooled := fake.Group{Name: groupName, Size: capacity.Size{Desired: 1, Max: 2}, WarmPool: &capacity.WarmPool{}}
		w := newWorld(t, pooled, fake.Group{Name: "masters", Size: capacity.Size{Desired: 1, Max: 1}})
		must(t, w.client.Refresh(t.Context(), groupName))
		member := w.client.Views()[0].Instances()[0].ID
		strangers := 0
		for _, in := range w.Instances() {
			if in.ID == member {
				continue
			}
			strangers++
			err := w.client.TerminateAndDecrement(t.Context(), groupName, member, in.ID)
			wantError(t, err, asgclient.ErrNotMember)
			want(t, "the error names the instance", strings.Contains(err.Error(), in.ID), true)
		}
		want(t, "strangers", strangers, 2)
		want(t, "terminate calls", w.count(terminateAction), 0)
	})
}

func TestAWeightedGroupIsCountedInUnits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, fake.Group{
			Name: groupName, Size: capacity.Size{Min: 4, Desired: 12, Max: 20}, Weights: map[string]int{"m5.xlarge": 4},
		})
		ids := w.ids(groupName)
		must(t, w.client.TerminateAndDecrement(t.Context(), groupName, ids[:2]...))
		want(t, "view", w.client.Views()[0].String(), "workers 4/4/20, 4 in service, 3 listed")
		wantError(t, w.client.TerminateAndDecrement(t.Context(), groupName, ids[2]), asgclient.ErrBelowMin)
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
