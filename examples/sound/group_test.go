package sound_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

const image = "ami-0123456789abcdef0"

// group makes the SDK's commonest calls for one group.
type group struct {
	*autoscaling.Client
	name string
}

func groupOf(env proptest.Env) group {
	return group{autoscaling.NewFromConfig(env.Config), env.Group}
}

// snapshot is a group as one read showed it.
type snapshot struct {
	types.AutoScalingGroup
}

func (s snapshot) desired() int { return int(*s.DesiredCapacity) }

// ids returns, sorted, the instances whose state passes a test.
func (s snapshot) ids(keep func(capacity.State) bool) (ids []string) {
	for _, instance := range s.Instances {
		if keep(capacity.State(instance.LifecycleState)) {
			ids = append(ids, *instance.InstanceId)
		}
	}
	slices.Sort(ids)
	return ids
}

// outdated returns the instances that count as capacity, and come from some other launch configuration.
func (s snapshot) outdated() []string {
	s.Instances = slices.DeleteFunc(slices.Clone(s.Instances), func(i types.Instance) bool {
		return aws.ToString(i.LaunchConfigurationName) == aws.ToString(s.LaunchConfigurationName)
	})
	return s.ids(capacity.State.IsCapacity)
}

func (s snapshot) tag(key string) string {
	if i := slices.IndexFunc(s.Tags, func(t types.TagDescription) bool { return *t.Key == key }); i >= 0 {
		return *s.Tags[i].Value
	}
	return ""
}

func inService(s capacity.State) bool { return s == capacity.InService }

// readAll describes the named groups, however many pages that takes.
func readAll(ctx context.Context, client *autoscaling.Client, names ...string) (map[string]snapshot, error) {
	groups := map[string]snapshot{}
	input := &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: names}
	for pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(client, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, g := range page.AutoScalingGroups {
			groups[*g.AutoScalingGroupName] = snapshot{g}
		}
	}
	return groups, nil
}

func (g group) read(ctx context.Context) (snapshot, error) {
	groups, err := readAll(ctx, g.Client, g.name)
	if len(groups) == 0 && err == nil {
		err = fmt.Errorf("%s does not exist", g.name)
	}
	return groups[g.name], err
}

func (g group) resize(ctx context.Context, desired int) error {
	_, err := g.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{
		AutoScalingGroupName: &g.name, DesiredCapacity: aws.Int32(int32(desired)),
	})
	return err
}

// retire terminates an instance, and lowers desired capacity with it.
func (g group) retire(ctx context.Context, id string) error {
	_, err := g.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
		InstanceId: &id, ShouldDecrementDesiredCapacity: aws.Bool(true),
	})
	return err
}

func (g group) setTag(ctx context.Context, key, value string) error {
	_, err := g.CreateOrUpdateTags(ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: []types.Tag{{
		Key: &key, Value: &value, ResourceId: &g.name, ResourceType: aws.String("auto-scaling-group"),
		PropagateAtLaunch: aws.Bool(false),
	}}})
	return err
}

// launchFrom gives the group a launch configuration, which an earlier try may have created.
func (g group) launchFrom(ctx context.Context, name string) error {
	_, err := g.CreateLaunchConfiguration(ctx, &autoscaling.CreateLaunchConfigurationInput{
		LaunchConfigurationName: &name, ImageId: aws.String(image), InstanceType: aws.String("m5.large"),
	})
	if err = ignoring[*types.AlreadyExistsFault](err); err == nil {
		_, err = g.UpdateAutoScalingGroup(ctx, &autoscaling.UpdateAutoScalingGroupInput{
			AutoScalingGroupName: &g.name, LaunchConfigurationName: &name,
		})
	}
	return err
}

// ignoring returns nil in place of an error of one type.
func ignoring[E error](err error) error {
	if errors.As(err, new(E)) {
		return nil
	}
	return err
}

// poll tries something until it is done or fails.
func poll(ctx context.Context, every time.Duration, try func() (done bool, err error)) error {
	for {
		if done, err := try(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(every):
		}
	}
}
