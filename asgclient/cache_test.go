package asgclient_test

import (
	"context"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
)

func TestTheFirstReadWaitsOutAnEarlierProcess(t *testing.T) {
	for name, tc := range map[string]struct {
		opts asgclient.Options
		wait time.Duration
	}{
		"default":       {asgclient.Options{}, 10 * time.Second},
		"longer window": {asgclient.Options{Window: time.Minute}, 2 * time.Minute},
		"no window":     {asgclient.Options{Window: -1}, 0},
		"skipped":       {asgclient.Options{SkipStartupWait: true}, 0},
	} {
		bubble(t, name, func(t *testing.T) {
			client, began := asgclient.New(sdkFor(newCanned()), tc.opts), time.Now()
			require.NoError(t, client.Refresh(t.Context(), groupName))
			want(t, "wait", time.Since(began).Round(time.Millisecond), tc.wait)
			wantSize(t, client, "1/3/9")
		})
	}
}

func TestAGroupNotYetReadMayHaveAnySize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := asgclient.New(sdkFor(newCanned()), asgclient.Options{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, client.Refresh(ctx, groupName), context.DeadlineExceeded)
		v, ok := client.View(groupName)
		want(t, "known", ok, false)
		all := capacity.Range{Hi: math.MaxInt32}
		want(t, "size", v.Size, capacity.SizeRange{Min: all, Desired: all, Max: all})
	})
}

// With no window, and a clock that stands still, only the order of events can tell that a read is too old.
func TestASlowReadDoesNotUndoWhatOvertookIt(t *testing.T) {
	for name, overtake := range map[string]func(context.Context, *asgclient.Client, *canned) error{
		"a write": func(ctx context.Context, client *asgclient.Client, _ *canned) error {
			return client.SetDesired(ctx, groupName, 5)
		},
		"a later read": func(ctx context.Context, client *asgclient.Client, remote *canned) error {
			remote.listing = groupXML(groupName, "arn:1", time.Time{}, truth{min: 1, desired: 5, max: 9})
			return client.Refresh(ctx)
		},
	} {
		bubble(t, name, func(t *testing.T) {
			remote, slow := newCanned(), false
			var client *asgclient.Client
			client = asgclient.New(sdkFor(roundTripFunc(func(r *http.Request) (*http.Response, error) {
				response, err := remote.RoundTrip(r)
				if slow {
					slow = false
					require.NoError(t, overtake(t.Context(), client, remote))
				}
				return response, err
			})), asgclient.Options{Window: -1})
			require.NoError(t, client.Refresh(t.Context(), groupName))
			slow = true
			require.NoError(t, client.Refresh(t.Context()))
			wantSize(t, client, "1/5/9")
		})
	}
}

func TestAGroupDeletedAndCreatedAgain(t *testing.T) {
	start := func(t *testing.T) (remote *canned, client *asgclient.Client, old, recreated string) {
		t.Helper()
		remote = newCanned()
		client = remote.client()
		require.NoError(t, client.Refresh(t.Context(), groupName))
		return remote, client, remote.listing, groupXML(groupName, "arn:2", time.Now(), truth{desired: 7, max: 8})
	}
	show := func(t *testing.T, remote *canned, client *asgclient.Client, listing string) error {
		t.Helper()
		remote.listing = listing
		return client.Refresh(t.Context(), groupName)
	}

	bubble(t, "stale reads do not bring back the old group, or the gap", func(t *testing.T) {
		remote, client, old, recreated := start(t)
		for _, listing := range []string{recreated, old, ""} {
			require.NoError(t, show(t, remote, client, listing))
			wantSize(t, client, "0/7/8")
		}
		time.Sleep(window + time.Second)
		require.ErrorIs(t, show(t, remote, client, ""), asgclient.ErrNotFound)
	})
	bubble(t, "a stale read does not bring back a group that has gone", func(t *testing.T) {
		remote, client, old, recreated := start(t)
		require.ErrorIs(t, show(t, remote, client, ""), asgclient.ErrNotFound)
		require.ErrorIs(t, show(t, remote, client, old), asgclient.ErrNotFound)
		require.NoError(t, show(t, remote, client, recreated))
		wantSize(t, client, "0/7/8")
	})
	bubble(t, "a late write may reach the new group", func(t *testing.T) {
		remote, client, _, recreated := start(t)
		remote.reply = func(*http.Request) (*http.Response, error) { return nil, io.EOF }
		require.ErrorIs(t, client.SetDesired(within(t, time.Second), groupName, 2), asgclient.ErrOutcomeUnknown)
		require.NoError(t, show(t, remote, client, recreated))
		wantSize(t, client, "0..1/2..7/8..9")
		remote.reply = nil
		require.NoError(t, client.Grow(t.Context(), groupName, 1))
		wantSize(t, client, "0/8/8")
	})
	bubble(t, "a write finds it gone", func(t *testing.T) {
		remote, client, old, _ := start(t)
		remote.answer(http.StatusBadRequest, errorXML("ValidationError", "AutoScalingGroup name not found - null"))
		require.ErrorIs(t, client.Grow(t.Context(), groupName, 1), asgclient.ErrNotFound)
		require.ErrorIs(t, show(t, remote, client, old), asgclient.ErrNotFound)
		want(t, "views", len(client.Views()), 0)
	})
	bubble(t, "WaitDeleted does not wait for the new group", func(t *testing.T) {
		remote, client, _, recreated := start(t)
		require.NoError(t, client.Delete(t.Context(), groupName, asgclient.DeleteOptions{Force: true}))
		require.NoError(t, client.Refresh(t.Context())) // stale
		want(t, "view", client.Views()[0].String(), "workers 0/0/0, 0 in service, 0 listed, deleting")
		remote.listing = recreated
		require.NoError(t, client.WaitDeleted(t.Context(), groupName, asgclient.WaitOptions{}))
		wantSize(t, client, "0/7/8")
	})
}

func TestAReplyWithoutASizeIsNotSizeZero(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned()
		client := remote.client()
		require.NoError(t, client.Refresh(t.Context(), groupName))
		remote.listing = strings.Replace(remote.listing, "<DesiredCapacity>3</DesiredCapacity>", "", 1)
		if err := client.Refresh(t.Context()); err == nil || !strings.Contains(err.Error(), "without its name or size") {
			t.Errorf("the error is %v, want one about the missing size", err)
		}
		wantSize(t, client, "1/3/9")
	})
}

func TestViewsCountUnitsAndNeverChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := newCanned(
			member{"i-b", "InService", 2}, member{"i-a", "Pending:Wait", 3}, member{"i-c", "Standby", 5},
			member{"i-d", "Terminating:Wait", 7}, member{"i-e", "Warmed:Running", 11},
		).client()
		require.NoError(t, client.Refresh(t.Context(), groupName))
		v, _ := client.View(groupName)

		v.Instances()[0].Weight = 100
		v.Tags()["added"] = "by the caller"
		require.NoError(t, client.TerminateAndDecrement(t.Context(), groupName, "i-b"))

		want(t, "capacity", v.Capacity(), 5)
		want(t, "tags", len(v.Tags()), 0)
		want(t, "old view", v.String(), "workers 1/3/9, 2 in service, 5 listed")
		want(t, "new view", client.Views()[0].String(), "workers 1/1..3/9, 0 in service, 5 listed")
	})
}
