package proptest_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

func TestConstrainShapesEverySize(t *testing.T) {
	wantFound(t, func(constrained bool) proptest.Spec {
		spec := specOf(func(a api, env proptest.Env) proptest.Controller {
			start, _ := env.Cloud.Group(env.Group)
			return proptest.Controller{Reconcile: func(ctx context.Context, target proptest.Target) error {
				if start.Size().Min < 1 || target.Size.Min < 1 {
					panic("the schema has a minimum of 1")
				}
				return a.look(ctx)
			}}
		})
		if constrained {
			spec.Groups.Constrain = func(s capacity.Size) capacity.Size {
				return capacity.Size{Min: max(s.Min, 1), Desired: max(s.Desired, 1), Max: max(s.Max, 1)}
			}
		}
		return spec
	}, proptest.Panic)

	spec := reconciler()
	spec.Groups.Constrain = func(s capacity.Size) capacity.Size { return capacity.Size{Min: s.Max + 1, Max: s.Max} }
	wantVerdict(t, proptest.Search(t, spec), proptest.Misuse, "Groups.Constrain turned")
}

// sharedCache keeps the size of every driven group. The broken one counts each removal against the first.
func sharedCache(mended bool) proptest.Spec {
	spec := proptest.Spec{Seed: 1, New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
		caches := map[string]*plain{}
		for _, name := range env.Groups {
			caches[name] = &plain{api: api{newAPI(env).Client, name}, wary: true, leaving: map[string]bool{}}
		}
		forGroup := func(name string) proptest.Controller {
			p, counted := caches[name], caches[env.Group]
			if mended {
				counted = p
			}
			return proptest.Controller{
				Grow: p.grow, Remove: counted.remove, Desired: func() capacity.Range { return capacity.Exactly(p.size) },
			}
		}
		c := forGroup(env.Group)
		c.ForGroup, c.Refresh = forGroup, func(ctx context.Context) (err error) {
			for _, name := range env.Groups {
				err = errors.Join(err, caches[name].refresh(ctx))
			}
			return err
		}
		return c, c.Refresh(ctx)
	}}
	spec.Groups.Driven = 3
	return spec
}

func TestSeveralGroupsAreDriven(t *testing.T) {
	found := wantFound(t, sharedCache, proptest.SizeAgrees, "driven=2")
	if text := found.Failure.Trace.String(); !strings.HasSuffix(text, " in 2\n") {
		t.Errorf("want a step in the second group:\n%s", text)
	}

	rules := proptest.Invariants{AsAsked: true, Progress: true}
	verdicts{
		"0/2/9 driven=3; grow 2 in 3; remove 1 in 2; remove 1": "", "0/2/9 driven=2; other-grow 1 in 2; remove 1 in 2": "",
	}.check(t, "mended", judgedBy(rules, sharedCache(true)))

	secondGroup := func(change func(c *proptest.Controller, first, second api)) proptest.Spec {
		return edited(judgedBy(rules, sharedCache(true)), func(c *proptest.Controller, first api) {
			forGroup := c.ForGroup
			c.ForGroup = func(name string) proptest.Controller {
				other := forGroup(name)
				change(&other, first, api{first.Client, name})
				return other
			}
		})
	}
	lowersFirst := secondGroup(func(c *proptest.Controller, first, _ api) {
		c.Remove = func(ctx context.Context, _ string) error {
			return errors.Join(first.shift(ctx, -1), pauseFor(ctx, time.Minute))
		}
	})
	verdicts{"0/2/9 driven=2; remove 1 in 2": proptest.OncePerRemoval}.check(t, "lowers the first", lowersFirst)
	lowersFirst.Accept = []proptest.Invariant{proptest.OncePerRemoval}
	verdicts{"0/2/9 driven=2; remove 1 in 2": proptest.NoCollateral}.check(t, "costs the first", lowersFirst)

	// Another writer's change to one group excuses nothing in the other.
	verdicts{"0/2/9 driven=2; other-grow 1; grow 1 in 2": proptest.SizeAgrees}.check(t, "forgets to count",
		secondGroup(func(c *proptest.Controller, _, second api) { c.Grow = second.shift }))

	alone := plainSpec(true)
	alone.Groups.Driven = 2
	wantVerdict(t, proptest.Search(t, alone), proptest.Misuse, "Controller.ForGroup")
}
