package asgclient_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func TestTheLogSaysWhyACallWaitedRetriedOrWidenedTheRange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		remote, ctx := newCanned(member{"i-a", "InService", 1}), t.Context()
		client := asgclient.New(sdkFor(remote), asgclient.Options{
			Logger: slog.New(slog.NewTextHandler(&out, nil)), MaxAttempts: 2,
		})
		remote.answer(http.StatusBadGateway, "")
		require.ErrorIs(t, client.Grow(within(t, 11*time.Second), groupName, 1), asgclient.ErrOutcomeUnknown)
		remote.listing = strings.Replace(remote.listing, "<DesiredCapacity>3", "<DesiredCapacity>7", 1)
		remote.answer(http.StatusBadRequest, throttled)
		require.ErrorIs(t, client.Grow(ctx, groupName, 1), asgclient.ErrThrottled)
		remote.reply = nil
		require.NoError(t, client.TerminateAndDecrement(ctx, groupName, "i-a", "i-0000dead"))
		require.NoError(t, client.Grow(ctx, groupName, 1))
		for _, line := range []string{
			`level=INFO msg="waiting for earlier writes to show in reads" group=workers for=10s`,
			"level=WARN msg=Grow group=workers outcome=unknown size=1/3..4/9",
			`level=INFO msg="waiting to learn the outcome of a write" group=workers for=9.999s`,
			`level=INFO msg="size changed by another writer" group=workers cached=1/3..4/9 read=1/7/9`,
			"level=INFO msg=retrying group=workers after=1ms",
			`level=INFO msg="waiting to see whether an instance is a new member" group=workers for=5s`,
			"level=INFO msg=TerminateAndDecrement group=workers outcome=applied size=1/6..7/9",
			`level=INFO msg="waiting for a read that shows the current state" group=workers`,
		} {
			require.Contains(t, out.String(), line)
		}
	})
}

func TestTheHookHearsOfEachCallWaitAndOutcome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, workers(3))
		w.inject(fake.Fault{Kind: fake.Refusal, Operation: "SetDesiredCapacity", Code: "ResourceContention", Times: 1})
		var heard []string
		client := asgclient.New(w.api, asgclient.Options{Observe: func(_ context.Context, e asgclient.Event) {
			heard = append(heard, fmt.Sprint(e.Kind, " ", e.Group, " ", e.Name, " ", e.Duration.Round(time.Millisecond), " ", e.Err == nil))
		}})
		require.NoError(t, client.Grow(t.Context(), groupName, 1))
		require.Equal(t, []string{
			"wait workers for earlier writes to show in reads 10s true",
			"call workers DescribeAutoScalingGroups 0s true",
			"call workers SetDesiredCapacity 0s false",
			"wait workers to try again 100ms true",
			"wait workers to learn the outcome of a write 9.9s true",
			"call workers DescribeAutoScalingGroups 0s true",
			"call workers DescribeAutoScalingGroups 0s true",
			"call workers SetDesiredCapacity 0s true",
			"outcome workers Grow 20s true",
		}, heard)
	})
}

// counting is a user's wrapper around the SDK client.
type counting struct {
	asgclient.API
	sets int
}

func (c *counting) SetDesiredCapacity(
	ctx context.Context, in *autoscaling.SetDesiredCapacityInput, options ...func(*autoscaling.Options),
) (*autoscaling.SetDesiredCapacityOutput, error) {
	c.sets++
	return c.API.SetDesiredCapacity(ctx, in, options...)
}

func TestTheSDKClientCanBeWrapped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, workers(3))
		w.inject(fake.Fault{Kind: fake.Refusal, Operation: "SetDesiredCapacity", Times: 1})
		api := &counting{API: w.api}
		require.NoError(t, asgclient.New(api, asgclient.Options{}).Grow(t.Context(), groupName, 1))
		want(t, "sets, and desired", [2]int{api.sets, w.desired()}, [2]int{2, 4})
	})
}

func TestTheClientIsSilentByDefault(t *testing.T) {
	var out strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&out) // where slog's default logger writes
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned()
		remote.answer(http.StatusBadGateway, "")
		require.ErrorIs(t, remote.client().Grow(within(t, time.Second), groupName, 1), asgclient.ErrOutcomeUnknown)
	})
	require.Empty(t, out.String())
}

func TestTheManualsPolicyAllowsExactlyTheCallsMade(t *testing.T) {
	manual, err := os.ReadFile("../docs/client.md")
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)```json(.*?)```").FindSubmatch(manual)
	require.NotNil(t, block)
	var policy struct{ Statement []struct{ Action []string } }
	require.NoError(t, json.Unmarshal(block[1], &policy))
	var allowed []string
	for _, statement := range policy.Statement {
		allowed = append(allowed, statement.Action...)
	}

	synctest.Test(t, func(t *testing.T) {
		w, ctx := newWorld(t, workers(3)), t.Context()
		c, ids := w.client, w.ids(groupName)
		second := func(_ any, err error) error { return err }
		third := func(_, _ any, err error) error { return err }
		results := map[string]error{ // evaluated in order
			"Refresh":               c.Refresh(ctx, groupName),
			"Discover":              second(c.Discover(ctx, map[string]string{"cluster": ""})),
			"SetDesired":            c.SetDesired(ctx, groupName, 4),
			"Grow":                  c.Grow(ctx, groupName, 1),
			"Update":                c.Update(ctx, groupName, capacity.SizeUpdate{Max: aws.Int(9)}),
			"WaitInService":         c.WaitInService(ctx, groupName, asgclient.WaitOptions{}),
			"Protect":               c.Protect(ctx, groupName, ids...),
			"Unprotect":             c.Unprotect(ctx, groupName, ids...),
			"CancelUnlaunched":      second(c.CancelUnlaunched(ctx, groupName, 1)),
			"FailedLaunch":          second(c.FailedLaunch(ctx, groupName)),
			"Terminate":             second(c.Terminate(ctx, groupName, []string{ids[0], "i-0000dead"}, withDecrement)),
			"TerminateAndDecrement": c.TerminateAndDecrement(ctx, groupName, ids[1]),
			"TerminateAndReplace":   c.TerminateAndReplace(ctx, groupName, ids[2]),
			"Split":                 third(c.Split(ctx, "i-0000dead")),
			"Delete":                c.Delete(ctx, groupName, asgclient.DeleteOptions{Force: true}),
			"WaitDeleted":           c.WaitDeleted(ctx, groupName, asgclient.WaitOptions{}),
		}
		methods := reflect.TypeOf(c)
		for i := range methods.NumMethod() {
			if name := methods.Method(i).Name; name != "View" && name != "Views" {
				require.Contains(t, results, name)
				require.NoError(t, results[name])
			}
		}
		made := map[string]bool{}
		for _, call := range w.Calls() {
			made["autoscaling:"+call.Operation] = true
		}
		require.ElementsMatch(t, allowed, slices.Collect(maps.Keys(made)))
	})
}
