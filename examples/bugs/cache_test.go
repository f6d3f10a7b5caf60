package bugs_test

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

// cache keeps a group's size as a number. With no flaw set, it is the fix for each of them.
type cache struct {
	api
	cacheFlaws
	lag time.Duration

	size    int
	weights map[string]int // of the instances that are not leaving
	wrote   time.Time
}

type cacheFlaws struct {
	countsRepeats, neverSubtracts, trustsEveryRead, ignoresWeights bool
}

func cacheSpec(flaws cacheFlaws) proptest.Spec {
	return proptest.Spec{Hazards: proptest.NoHazards(), New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
		c := &cache{api: connect(env), cacheFlaws: flaws, lag: env.Lag}
		return proptest.Controller{
			Grow: c.grow, Remove: c.remove, Refresh: c.refresh,
			Desired: func() capacity.Range { return capacity.Exactly(c.size) },
		}, c.refresh(ctx)
	}}
}

func (c *cache) refresh(ctx context.Context) error {
	if time.Since(c.wrote) <= c.lag && !c.trustsEveryRead {
		return nil // a read could be older than our own write
	}
	g, err := c.describe(ctx)
	if err != nil {
		return err
	}
	c.size, c.weights = g.size().Desired, map[string]int{}
	for _, instance := range g.Instances {
		weight, err := strconv.Atoi(aws.ToString(instance.WeightedCapacity))
		if err != nil || c.ignoresWeights {
			weight = 1
		}
		if isCapacity(instance) {
			c.weights[*instance.InstanceId] = weight
		}
	}
	return nil
}

func (c *cache) grow(ctx context.Context, n int) error {
	if err := c.setDesired(ctx, c.size+n); err != nil {
		return err
	}
	c.size, c.wrote = c.size+n, time.Now()
	return nil
}

func (c *cache) remove(ctx context.Context, id string) error {
	weight, member := c.weights[id]
	if !member {
		return nil
	}
	if err := c.terminate(ctx, id, true); err != nil {
		return err
	}
	c.wrote = time.Now()
	if !c.neverSubtracts {
		c.size -= weight
	}
	if !c.countsRepeats {
		delete(c.weights, id)
	}
	return nil
}

func repeatedTerminate(fixed bool) proptest.Spec {
	return cacheSpec(cacheFlaws{countsRepeats: !fixed})
}

func mistakenFix(fixed bool) proptest.Spec {
	return cacheSpec(cacheFlaws{neverSubtracts: !fixed})
}

func staleView(fixed bool) proptest.Spec {
	spec := cacheSpec(cacheFlaws{trustsEveryRead: !fixed})
	spec.Hazards.StaleReads = true
	return spec
}

func weightsAsCount(fixed bool) proptest.Spec {
	spec := cacheSpec(cacheFlaws{ignoresWeights: !fixed})
	spec.Groups.Weights = true
	return spec
}

// twoDecrements is a scaler that tells an instance to stop, and an agent on the instance that finishes its work and
// then terminates itself. Instances are protected, so that AWS leaves the choice to them.
func twoDecrements(fixed bool) proptest.Spec {
	return proptest.Spec{
		Hazards: proptest.NoHazards(),
		Setup: func(_ context.Context, env proptest.Env, g fake.Group) error {
			g.Protected = true
			return env.Cloud.Seed(g)
		},
		New: adapt(func(scaler api, env proptest.Env) proptest.Controller {
			agent := api{autoscaling.NewFromConfig(env.Cloud.ConfigFor("agent")), scaler.name}
			told := map[string]bool{}
			return proptest.Controller{Remove: func(ctx context.Context, id string) error {
				g, err := scaler.describe(ctx)
				if err != nil || told[id] || !slices.Contains(g.ids(isInService), id) {
					return err
				}
				told[id] = true
				go func() {
					if sleep(ctx, 30*time.Second) == nil {
						_ = agent.terminate(ctx, id, true) // refused at min, and then the agent stays
					}
				}()
				if fixed {
					return nil // the agent owns the decrement
				}
				return scaler.setDesired(ctx, g.size().Desired-1)
			}}
		}),
	}
}
