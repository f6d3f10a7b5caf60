// Package consumer_test uses each of the four packages as a new module would. `make install-check` copies this file out
// of the checkout and runs it against an installed release, so it imports nothing else of the examples.
package consumer_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

func TestTheClientAgainstTheFake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cloud := fake.New(fake.Options{})
		if err := cloud.Seed(fake.Group{Name: "workers", Size: capacity.Size{Min: 0, Desired: 2, Max: 5}}); err != nil {
			t.Fatal(err)
		}
		client := asgclient.New(autoscaling.NewFromConfig(cloud.Config()), asgclient.Options{})

		if err := client.Grow(t.Context(), "workers", 4); !errors.Is(err, capacity.ErrAboveMax) {
			t.Errorf("growing past max: got %v", err)
		}
		if err := client.Grow(t.Context(), "workers", 3); err != nil {
			t.Fatal(err)
		}
		if err := client.WaitInService(t.Context(), "workers", asgclient.WaitOptions{}); err != nil {
			t.Fatal(err)
		}
		if group, _ := cloud.Group("workers"); group.Counts().InService != 5 {
			t.Errorf("%d in service, want 5", group.Counts().InService)
		}
	})
}

func TestTheClientInTheHarness(t *testing.T) {
	proptest.Check(t, proptest.Spec{
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			client := asgclient.New(autoscaling.NewFromConfig(env.Config), asgclient.Options{})
			return proptest.Controller{
				Grow:    func(ctx context.Context, n int) error { return client.Grow(ctx, env.Group, n) },
				Remove:  func(ctx context.Context, id string) error { return client.TerminateAndDecrement(ctx, env.Group, id) },
				Refresh: func(ctx context.Context) error { return client.Refresh(ctx, env.Group) },
				Desired: func() capacity.Range {
					view, _ := client.View(env.Group)
					return view.Size.Desired
				},
			}, nil
		},
		Hazards: proptest.Hazards{LostReplies: true, StaleReads: true},
		Seed:    1,
	})
}
