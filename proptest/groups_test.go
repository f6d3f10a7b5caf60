package proptest_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/stretchr/testify/require"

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
	spec := proptest.Spec{Seed: 1, Hazards: proptest.NoHazards(), New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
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
	wantVerdict(t, play(t, lowersFirst, "0/2/9 driven=2; remove 1 in 2"), proptest.OncePerRemoval, "breaks NoCollateral")

	// Another writer's change to one group excuses nothing in the other.
	verdicts{"0/2/9 driven=2; other-grow 1; grow 1 in 2": proptest.SizeAgrees}.check(t, "forgets to count",
		secondGroup(func(c *proptest.Controller, _, second api) { c.Grow = second.shift }))

	alone := plainSpec(true)
	alone.Groups.Driven = 2
	wantVerdict(t, proptest.Search(t, alone), proptest.Misuse, "Controller.ForGroup")
}

// discoverer lists its groups by tag. The broken one sends no filter.
func discoverer(mended bool) proptest.Spec {
	spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
		var names []string
		refresh := func(ctx context.Context) error {
			var input autoscaling.DescribeAutoScalingGroupsInput
			if mended {
				input.Filters = []types.Filter{{Name: aws.String("tag-key"), Values: []string{"team"}}}
			}
			out, err := a.DescribeAutoScalingGroups(ctx, &input)
			if err != nil {
				return err
			}
			names = nil
			for _, group := range out.AutoScalingGroups {
				names = append(names, *group.AutoScalingGroupName)
			}
			return nil
		}
		return proptest.Controller{Refresh: refresh, Groups: func() []string { return names }}
	})
	spec.Groups = proptest.Groups{Tags: map[string]string{"team": "a"}, Untagged: true, Neighbours: 2}
	return spec
}

func TestAnUntaggedGroupIsNotTheControllers(t *testing.T) {
	wantFound(t, discoverer, proptest.Complete, "takes workers-untagged for its own")

	meddler := specOf(func(a api, env proptest.Env) proptest.Controller {
		return proptest.Controller{Grow: api{a.Client, env.Group + "-untagged"}.shift}
	})
	verdicts{"0/1/3 untagged; grow 1": proptest.NoCollateral}.check(t, "grows it", meddler)

	spec := discoverer(true)
	spec.Groups.Tags = nil
	wantVerdict(t, proptest.Search(t, spec), proptest.Misuse, "Spec.Groups.Untagged needs Spec.Groups.Tags")
}

// boundsCache grows no further than the max that it has read. The broken one keeps the first that it saw.
func boundsCache(mended bool) proptest.Spec {
	spec := proptest.Spec{Seed: 1, Hazards: proptest.NoHazards(), New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
		a, limit := newAPI(env), -1
		refresh := func(ctx context.Context) error {
			group, err := a.describe(ctx)
			if err == nil && (mended || limit < 0) {
				limit = int(*group.MaxSize)
			}
			return err
		}
		return proptest.Controller{Refresh: refresh, Grow: func(ctx context.Context, n int) error {
			group, err := a.describe(ctx)
			if err != nil {
				return err
			}
			return a.set(ctx, max(min(int(*group.DesiredCapacity)+n, limit), int(*group.DesiredCapacity)))
		}}, refresh(ctx)
	}}
	spec.Groups.ChangingBounds, spec.Invariants = true, proptest.Invariants{AsAsked: true, Progress: true}
	return spec
}

func TestAChangeOfBoundsIsExcusedUntilARefresh(t *testing.T) {
	wantFound(t, boundsCache, proptest.AsAsked, "other-widen 1")

	verdicts{
		"0/1/2; other-widen 2; grow 1; grow 1":                                    "",
		"0/1/1; other-widen 2; refresh; refresh; call 1: stale-read 5s; grow 1":   "",
		"0/1/1; other-widen 2; wait 20s; refresh; grow 2":                         "",
		"0/2/5; other-narrow 9; wait 20s; refresh; grow 1; other-widen 1; grow 1": "",
	}.check(t, "mended", boundsCache(true))
	verdicts{
		"0/1/1; other-widen 2; grow 1":          "",
		"0/1/1; other-widen 2; refresh; grow 1": proptest.AsAsked,
	}.check(t, "broken", boundsCache(false))

	var sizes []string
	spec := boundsCache(true)
	spec.Invariants.Always = map[proptest.Invariant]func(proptest.State) error{"Watch": func(s proptest.State) error {
		sizes = append(sizes, s.Group.Size().String())
		return nil
	}}
	wantVerdict(t, play(t, spec, "2/4/5; other-widen 3; other-narrow 1; other-narrow 9"), "")
	require.Equal(t, []string{"2/4/5", "0/4/8", "1/4/7", "4/4/4"}, slices.Compact(sizes))
}
