package autoscaling

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/internal/asg"
)

// warmedPrefix turns a PoolState into the lifecycle state of the pool's instances.
const warmedPrefix = "Warmed:"

func putWarmPool(c *call, g *group, in *sdk.PutWarmPoolInput) error {
	configuration := merged(nil, describePool(g.view())) // what is omitted stays (WARM-50)
	overlay(configuration, in)
	pool := toPool(configuration)
	if err := g.spec.launch.suits(*pool); err != nil {
		return err
	}
	spec := *g.spec
	spec.reusePolicy = configuration.InstanceReusePolicy
	return c.send(g, &spec, asg.Put[capacity.WarmPool]{Value: *pool})
}

func toPool(configuration *types.WarmPoolConfiguration) *capacity.WarmPool {
	pool := &capacity.WarmPool{Min: toInt(configuration.MinSize)}
	if toInt(configuration.MaxGroupPreparedCapacity) != -1 {
		pool.MaxPrepared = optional(configuration.MaxGroupPreparedCapacity, toInt)
	}
	if configuration.PoolState != "" {
		pool.State = capacity.State(warmedPrefix + configuration.PoolState)
	}
	if policy := configuration.InstanceReusePolicy; policy != nil {
		pool.Reuse = aws.ToBool(policy.ReuseOnScaleIn)
	}
	return pool
}

// describePool returns nil for a group that has no warm pool.
func describePool(v *view) *types.WarmPoolConfiguration {
	pool, exists := v.core.WarmPool()
	if !exists {
		return nil
	}
	out := &types.WarmPoolConfiguration{
		MinSize: number(pool.Min), MaxGroupPreparedCapacity: optional(pool.MaxPrepared, toInt32),
		PoolState: types.WarmPoolState(strings.TrimPrefix(string(pool.State), warmedPrefix)),
	}
	if pool.Reuse || v.spec.reusePolicy != nil {
		out.InstanceReusePolicy = &types.InstanceReusePolicy{ReuseOnScaleIn: &pool.Reuse}
	}
	if pool.Deleting {
		out.Status = types.WarmPoolStatusPendingDelete
	}
	return out
}

func deleteWarmPool(c *call, g *group, in *sdk.DeleteWarmPoolInput) error {
	return c.send(g, nil, asg.DeleteWarmPool{Force: aws.ToBool(in.ForceDelete)})
}

func describeWarmPool(c *call, in *sdk.DescribeWarmPoolInput) (*sdk.DescribeWarmPoolOutput, error) {
	v, groupErr := c.groupToRead(in.AutoScalingGroupName)
	p, err := c.pager(in.NextToken, in.MaxRecords, instancePages)
	if err := cmp.Or(groupErr, err); err != nil {
		return nil, err
	}
	warm, token := page(p, func(yield func(string, capacity.Instance) bool) {
		unseen := v.core.Counts().Warm
		for instance := range v.core.Members(p.After) {
			if unseen == 0 {
				return
			}
			if instance.State.IsWarm() {
				if unseen--; !yield(instance.ID, instance) {
					return
				}
			}
		}
	})
	instances := api.Each(warm, func(i capacity.Instance) types.Instance {
		described := c.describeMember(v, i)
		described.ProtectedFromScaleIn = nil // WARM-55
		return described
	})
	return &sdk.DescribeWarmPoolOutput{WarmPoolConfiguration: describePool(v), Instances: instances, NextToken: token}, nil
}
