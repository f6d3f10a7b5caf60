package sound_test

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// client is asgclient, with two callers and two groups, under every hazard.
func client() proptest.Spec {
	groups := everyGroup()
	groups.Driven, groups.Tracking = 2, true
	return proptest.Spec{
		Groups:  groups,
		Hazards: proptest.AllHazards(),
		Invariants: proptest.Invariants{
			StrictSize: true, AsAsked: true, Progress: true, MembersAgree: true, NoOrphans: true, IgnoreHooks: true,
			HandsOff: []string{"MinSize", "MaxSize"},
		},
		New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
			client := asgclient.New(autoscaling.NewFromConfig(env.Config), asgclient.Options{Window: env.Lag})
			c := clientFor(client, env.Group)
			c.ForGroup = func(name string) proptest.Controller { return clientFor(client, name) }
			c.Refresh = func(ctx context.Context) error { return client.Refresh(ctx, env.Groups...) }
			c.Groups = func() (names []string) {
				for _, view := range client.Views() {
					names = append(names, view.Name)
				}
				return names
			}
			c.Concurrent = true
			return c, c.Refresh(ctx)
		},
	}
}

func clientFor(client *asgclient.Client, name string) proptest.Controller {
	return proptest.Controller{
		Grow:        func(ctx context.Context, n int) error { return client.Grow(ctx, name, n) },
		RemoveBatch: func(ctx context.Context, ids []string) error { return client.TerminateAndDecrement(ctx, name, ids...) },
		Desired: func() capacity.Range {
			view, _ := client.View(name)
			return view.Size.Desired
		},
		Members: func() (ids []string) {
			view, _ := client.View(name)
			for _, instance := range view.Instances() {
				ids = append(ids, instance.ID)
			}
			return ids
		},
	}
}
