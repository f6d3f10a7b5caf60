package drift_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/examples/drift"
	"github.com/asgkit/asgkit/proptest"
)

func plainCache(subtract int32) proptest.Spec {
	return proptest.Spec{
		Hazards: proptest.NoHazards(),
		New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
			cache := &drift.Cache{API: autoscaling.NewFromConfig(env.Config), Group: env.Group, Subtract: subtract}
			return proptest.Controller{
				Grow:    cache.Grow,
				Remove:  cache.Remove,
				Refresh: cache.Refresh,
				Desired: func() capacity.Range { return capacity.Exactly(int(cache.Size)) },
			}, cache.Refresh(ctx)
		},
	}
}

func rangeCache() proptest.Spec {
	return proptest.Spec{
		New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
			client := asgclient.New(autoscaling.NewFromConfig(env.Config), asgclient.Options{})
			return proptest.Controller{
				Grow:    func(ctx context.Context, n int) error { return client.Grow(ctx, env.Group, n) },
				Remove:  func(ctx context.Context, id string) error { return client.TerminateAndDecrement(ctx, env.Group, id) },
				Refresh: func(ctx context.Context) error { return client.Refresh(ctx, env.Group) },
				Desired: func() capacity.Range {
					view, _ := client.View(env.Group)
					return view.Size.Desired
				},
			}, client.Refresh(ctx, env.Group)
		},
		Hazards:    proptest.Hazards{LostReplies: true, StaleReads: true},
		Invariants: proptest.Invariants{StrictSize: true},
	}
}

func TestDrift(t *testing.T) {
	for _, c := range []struct {
		name string
		spec proptest.Spec
		// caughtWithin is the most steps that the shrunk trace may have. Zero means that the controller must pass.
		caughtWithin int
	}{
		{"A cache that subtracts one at every terminate", plainCache(1), 3},
		{"The tempting fix, which never subtracts", plainCache(0), 1},
		{"asgclient, with lost replies and stale reads", rangeCache(), 0},
	} {
		c.spec.Seed = 1 // for the same output every time; -rapid.seed overrides it
		result := proptest.Search(t, c.spec)

		failure := result.Failure
		if failure == nil {
			fmt.Printf("\n%s: %v\n\n", c.name, result)
		} else {
			fmt.Printf("\n%s: caught\n%v\n\n%s", c.name, result, failure.Story)
		}

		switch {
		case failure == nil && c.caughtWithin > 0:
			t.Errorf("%s was not caught", c.name)
		case failure != nil && (failure.Invariant != proptest.SizeAgrees || failure.Trace.Len() > c.caughtWithin):
			t.Errorf("%s: %v", c.name, failure)
		}
	}
}
