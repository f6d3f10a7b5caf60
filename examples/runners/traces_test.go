package runners_test

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/examples/runners"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

// The search forgives a job that someone else ends. These hold the scaler to more: none may be lost at all.
func TestSizesOnTheWay(t *testing.T) {
	for name, c := range map[string]struct {
		trace   string
		desired []int
	}{
		"from zero and back":                   {"0/0/9; jobs 5 10m", []int{0, 3, 0}},
		"no further than max and min":          {"1/1/2; jobs 8 5m", []int{1, 2, 1}},
		"a dead runner is replaced":            {"0/0/1; kill-next-node; jobs 1 5m", []int{0, 1, 0}},
		"launches that fail are taken back":    {"0/1/9; fail-launches; jobs 6 1m; wait 15m; allow-launches", []int{1, 3, 2, 1, 0}},
		"someone lowers desired under its job": {"0/2/2; jobs 2 10m; wait 1m; other-shrink 1", []int{2, 1, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			trace, err := proptest.ParseTrace("asgkit trace v1\ngroup " + strings.ReplaceAll(c.trace, ";", "\n"))
			require.NoError(t, err)
			var desired []int
			var cloud *fake.Cloud
			spec := scalerSpec()
			spec.Invariants.Always = map[proptest.Invariant]func(proptest.State) error{"Log": func(s proptest.State) error {
				if s.Cloud != cloud {
					cloud, desired = s.Cloud, []int{s.Start.Size().Desired}
				}
				desired = append(desired, s.Group.Size().Desired)
				return nil
			}}
			result := proptest.Play(t, spec, trace)
			require.Nil(t, result.Failure)
			require.Equal(t, c.desired, slices.Compact(desired))
			require.Zero(t, result.Service.Lost)
		})
	}
}

func TestWhatItRefuses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cloud := fake.New(fake.Options{})
		require.NoError(t, cloud.Seed(fake.Group{Name: "ci", Size: capacity.Size{Desired: 2, Max: 4}, Weights: map[string]int{"m5.large": 2}}))
		client := asgclient.New(autoscaling.NewFromConfig(cloud.Config()), asgclient.Options{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()

		require.ErrorContains(t, runners.New(client, "ci", nil, runners.Options{Slots: -1}).Run(ctx), "negative")

		var log bytes.Buffer
		err := runners.New(client, "ci", nil, runners.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}).Run(ctx)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		require.Contains(t, log.String(), "the group has weights")
	})
}
