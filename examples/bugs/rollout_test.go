package bugs_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

const newConfiguration = "v2"

// outdate seeds a group with room to surge, and gives it a new launch configuration that no instance has yet.
func outdate(ctx context.Context, env proptest.Env, g fake.Group) error {
	g.Size.Max += 3
	a := connect(env)
	return errors.Join(
		env.Cloud.Seed(g),
		a.createConfiguration(ctx, newConfiguration),
		a.update(ctx, autoscaling.UpdateAutoScalingGroupInput{LaunchConfigurationName: aws.String(newConfiguration)}),
	)
}

func isOutdated(i types.Instance) bool {
	return aws.ToString(i.LaunchConfigurationName) != newConfiguration && !stateOf(i).IsTerminating()
}

func allReplaced(s proptest.State) error {
	for instance := range s.Group.Members("") {
		if instance.Source.ID != newConfiguration {
			return fmt.Errorf("%s is out of date", instance.ID)
		}
	}
	return nil
}

// rollout makes a spec of one long call that is to replace every instance.
func rollout(run func(context.Context, api, proptest.Env) error, goal func(proptest.State) error) proptest.Spec {
	return proptest.Spec{
		Hazards:  proptest.NoHazards(),
		Groups:   proptest.Groups{Largest: 4},
		Setup:    outdate,
		Patience: 20 * time.Minute,
		New: adapt(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Goal: goal, Run: func(ctx context.Context) error { return run(ctx, a, env) }}
		}),
	}
}

// restartForgets surges by one, replaces the instances and goes back to the size that it found.
func restartForgets(fixed bool) proptest.Spec {
	spec := rollout(func(ctx context.Context, a api, _ proptest.Env) error {
		g, err := a.describe(ctx)
		if err != nil {
			return err
		}
		original := g.size().Desired
		if fixed {
			if original, err = a.remember(ctx, g, original); err != nil {
				return err
			}
		}
		if err := a.setDesired(ctx, original+1); err != nil {
			return err
		}
		for {
			if g, err = a.settled(ctx); err != nil {
				return err
			}
			old := g.ids(isOutdated)
			if len(old) == 0 {
				return a.setDesired(ctx, original)
			}
			if err := a.terminate(ctx, old[0], false); err != nil {
				return err
			}
		}
	}, func(s proptest.State) error {
		if now, was := s.Group.Size().Desired, s.Start.Size().Desired; now != was {
			return fmt.Errorf("desired was %d, and is left at %d", was, now)
		}
		return allReplaced(s)
	})
	spec.Hazards.Restarts = true
	return spec
}

// remember keeps the original size in a tag, unless an earlier process has.
func (a api) remember(ctx context.Context, g group, size int) (int, error) {
	const key = "size-before-" + newConfiguration
	for _, tag := range g.Tags {
		if *tag.Key == key {
			return strconv.Atoi(*tag.Value)
		}
	}
	_, err := a.CreateOrUpdateTags(ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: []types.Tag{{
		ResourceId: a.name, ResourceType: aws.String("auto-scaling-group"),
		Key: aws.String(key), Value: aws.String(strconv.Itoa(size)), PropagateAtLaunch: aws.Bool(false),
	}}})
	return size, err
}

// standbyLimits puts the old instances in standby, and terminates them once their replacements are in service.
func standbyLimits(fixed bool) proptest.Spec {
	spec := rollout(func(ctx context.Context, a api, _ proptest.Env) error {
		g, err := a.describe(ctx)
		if err != nil {
			return err
		}
		old := g.ids(isOutdated)
		batch := max(len(old), 1)
		if fixed {
			batch = 20
		}
		for ids := range slices.Chunk(old, batch) {
			input := &autoscaling.EnterStandbyInput{
				AutoScalingGroupName: a.name, InstanceIds: ids, ShouldDecrementDesiredCapacity: aws.Bool(false),
			}
			for _, err := a.EnterStandby(ctx, input); err != nil; _, err = a.EnterStandby(ctx, input) {
				if err := sleep(ctx, time.Minute); err != nil {
					return err
				}
			}
		}
		_, err = a.settled(ctx)
		for _, id := range old {
			err = errors.Join(err, a.terminate(ctx, id, false))
		}
		return err
	}, allReplaced)
	spec.Groups.Largest, spec.Invariants.NoOrphans = 24, true
	return spec
}

// warmAsMembers surges by detaching an old instance, whose replacement then starts while it still runs.
func warmAsMembers(fixed bool) proptest.Spec {
	spec := rollout(func(ctx context.Context, a api, env proptest.Env) error {
		g, err := a.describe(ctx)
		if err != nil {
			return err
		}
		pool, err := a.DescribeWarmPool(ctx, &autoscaling.DescribeWarmPoolInput{AutoScalingGroupName: a.name})
		if err != nil {
			return err
		}
		old, warm := g.ids(isOutdated), group{types.AutoScalingGroup{Instances: pool.Instances}}.ids(isOutdated)
		surge := min(1, len(old)+len(warm))
		if fixed {
			surge = min(1, len(old))
		}
		for i := range surge {
			if _, err := a.DetachInstances(ctx, &autoscaling.DetachInstancesInput{
				AutoScalingGroupName: a.name, InstanceIds: []string{old[i]}, ShouldDecrementDesiredCapacity: aws.Bool(false),
			}); err != nil {
				return err
			}
		}
		for _, id := range slices.Concat(warm, old) {
			if err := terminateMachines(ctx, env, id); err != nil {
				return err
			}
			if _, err := a.settled(ctx); err != nil {
				return err
			}
		}
		return nil
	}, allReplaced)
	spec.Groups.WarmPools, spec.Invariants.NoOrphans = true, true
	return spec
}

// alreadyGone lists the old instances once, and then replaces them one by one.
func alreadyGone(fixed bool) proptest.Spec {
	spec := rollout(func(ctx context.Context, a api, _ proptest.Env) error {
		g, err := a.describe(ctx)
		if err != nil {
			return err
		}
		for _, id := range g.ids(isOutdated) {
			if err := sleep(ctx, time.Minute); err != nil { // while the node drains
				return err
			}
			err := a.terminate(ctx, id, false)
			if gone := err != nil && strings.Contains(err.Error(), "Instance Id not found"); err != nil && !gone {
				return err
			} else if gone && !fixed {
				return nil // it marks the upgrade as failed, which is final
			}
		}
		return nil
	}, allReplaced)
	spec.Hazards = proptest.Hazards{SecondWriter: true, Interruptions: true}
	return spec
}
