package sound_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// statelessScaler keeps nothing, and ends the instances of a batch side by side.
func statelessScaler() proptest.Spec {
	return proptest.Spec{
		Groups: everyGroup(), Hazards: allButLag(),
		Invariants: proptest.Invariants{AsAsked: true, Progress: true},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			g := groupOf(env)
			return proptest.Controller{
				Grow: func(ctx context.Context, n int) error {
					now, err := g.read(ctx)
					if err != nil {
						return err
					}
					return g.resize(ctx, now.desired()+n)
				},
				Remove: g.retire,
				RemoveBatch: func(ctx context.Context, ids []string) error {
					errs := make([]error, len(ids))
					var calls sync.WaitGroup
					for i, id := range ids {
						calls.Go(func() { errs[i] = g.retire(ctx, id) })
					}
					calls.Wait()
					return errors.Join(errs...)
				},
			}, nil
		},
	}
}

// cache keeps a group's size as a number, and reads it again after any write that fails.
type cache struct {
	group
	size    int
	leaving []string
	doubted bool
}

func (c *cache) take(now snapshot) {
	c.size, c.leaving, c.doubted = now.desired(), now.ids(capacity.State.IsTerminating), false
}

func (c *cache) refresh(ctx context.Context) error {
	now, err := c.read(ctx)
	if err == nil {
		c.take(now)
	}
	return err
}

// change makes a write, which says by how much it has moved the size.
func (c *cache) change(ctx context.Context, write func() (by int, err error)) error {
	if c.doubted {
		if err := c.refresh(ctx); err != nil {
			return err
		}
	}
	by, err := write()
	if c.doubted = err != nil; err == nil {
		c.size += by
	}
	return err
}

func (c *cache) grow(ctx context.Context, n int) error {
	return c.change(ctx, func() (int, error) { return n, c.resize(ctx, c.size+n) })
}

func (c *cache) remove(ctx context.Context, id string) error {
	return c.change(ctx, func() (int, error) {
		if slices.Contains(c.leaving, id) {
			return 0, nil
		}
		c.leaving = append(c.leaving, id)
		return -1, c.retire(ctx, id)
	})
}

func (c *cache) controller() proptest.Controller {
	return proptest.Controller{
		Grow: c.grow, Remove: c.remove, Refresh: c.refresh,
		Desired: func() capacity.Range { return capacity.Exactly(c.size) },
	}
}

func plainCache() proptest.Spec {
	return proptest.Spec{
		Groups: unweightedGroups(), Hazards: allButLag(),
		Invariants: proptest.Invariants{AsAsked: true, Progress: true, Budget: 2},
		New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
			c := &cache{group: groupOf(env)}
			return c.controller(), c.refresh(ctx)
		},
	}
}

// sharedCache fills the caches of all its groups from one listing.
func sharedCache() proptest.Spec {
	return proptest.Spec{
		Groups:     proptest.Groups{Largest: 4, Driven: 4, Neighbours: 3, TerminationHooks: true},
		Hazards:    allButLag(),
		Invariants: proptest.Invariants{AsAsked: true, Progress: true},
		New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
			client, caches := autoscaling.NewFromConfig(env.Config), map[string]*cache{}
			refresh := func(ctx context.Context) error {
				groups, err := readAll(ctx, client)
				for name, now := range groups {
					if caches[name] == nil {
						caches[name] = &cache{group: group{client, name}}
					}
					caches[name].take(now)
				}
				return err
			}
			if err := refresh(ctx); err != nil {
				return proptest.Controller{}, err
			}
			c := caches[env.Group].controller()
			c.ForGroup = func(name string) proptest.Controller { return caches[name].controller() }
			c.Refresh, c.Groups = refresh, func() []string { return slices.Collect(maps.Keys(caches)) }
			return c, nil
		},
	}
}
