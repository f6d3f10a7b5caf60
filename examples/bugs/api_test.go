package bugs_test

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// api is the SDK's client with its commonest calls shortened, for one group.
type api struct {
	*autoscaling.Client
	name *string
}

func connect(env proptest.Env) api {
	return api{autoscaling.NewFromConfig(env.Config), &env.Group}
}

// group is the reply to a Describe.
type group struct {
	types.AutoScalingGroup
}

func (g group) size() capacity.Size {
	return capacity.Size{Min: int(*g.MinSize), Desired: int(*g.DesiredCapacity), Max: int(*g.MaxSize)}
}

// ids returns the instances that pass a test.
func (g group) ids(keep func(types.Instance) bool) (ids []string) {
	for _, instance := range g.Instances {
		if keep(instance) {
			ids = append(ids, *instance.InstanceId)
		}
	}
	return ids
}

func stateOf(i types.Instance) capacity.State { return capacity.State(i.LifecycleState) }
func isCapacity(i types.Instance) bool        { return stateOf(i).IsCapacity() }
func isInService(i types.Instance) bool       { return stateOf(i) == capacity.InService }

func (a api) describe(ctx context.Context) (group, error) {
	out, err := a.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{
		AutoScalingGroupNames: []string{*a.name},
	})
	if err != nil {
		return group{}, err
	}
	if len(out.AutoScalingGroups) == 0 {
		return group{}, fmt.Errorf("there is no group %s", *a.name)
	}
	return group{out.AutoScalingGroups[0]}, nil
}

func (a api) setDesired(ctx context.Context, desired int) error {
	_, err := a.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{
		AutoScalingGroupName: a.name, DesiredCapacity: number(desired),
	})
	return err
}

// grow keeps no cache.
func (a api) grow(ctx context.Context, n int) error {
	g, err := a.describe(ctx)
	if err != nil {
		return err
	}
	return a.setDesired(ctx, g.size().Desired+n)
}

func (a api) update(ctx context.Context, input autoscaling.UpdateAutoScalingGroupInput) error {
	input.AutoScalingGroupName = a.name
	_, err := a.UpdateAutoScalingGroup(ctx, &input)
	return err
}

func (a api) terminate(ctx context.Context, id string, decrement bool) error {
	_, err := a.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
		InstanceId: &id, ShouldDecrementDesiredCapacity: &decrement,
	})
	return err
}

func (a api) forceDelete(ctx context.Context) error {
	_, err := a.DeleteAutoScalingGroup(ctx, &autoscaling.DeleteAutoScalingGroupInput{
		AutoScalingGroupName: a.name, ForceDelete: aws.Bool(true),
	})
	return err
}

// terminateMachines goes through EC2, behind the group's back.
func terminateMachines(ctx context.Context, env proptest.Env, ids ...string) error {
	_, err := ec2.NewFromConfig(env.Config).TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: ids})
	return err
}

func (a api) createConfiguration(ctx context.Context, name string) error {
	_, err := a.CreateLaunchConfiguration(ctx, &autoscaling.CreateLaunchConfigurationInput{
		LaunchConfigurationName: &name, ImageId: aws.String("ami-0123456789abcdef0"), InstanceType: aws.String("m5.large"),
	})
	return err
}

// settled waits until the group has its desired capacity in service.
func (a api) settled(ctx context.Context) (group, error) {
	for {
		if err := sleep(ctx, 20*time.Second); err != nil {
			return group{}, err
		}
		if g, err := a.describe(ctx); err != nil || len(g.ids(isInService)) >= g.size().Desired {
			return g, err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

func number(n int) *int32 {
	return aws.Int32(int32(n))
}

// adapt makes a Spec.New of a controller that has nothing to do at start-up.
func adapt(build func(api, proptest.Env) proptest.Controller) func(context.Context, proptest.Env) (proptest.Controller, error) {
	return func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
		return build(connect(env), env), nil
	}
}
