package scaler

import (
	"context"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// scaler stands for your code. It keeps the group's desired capacity, as a range, since a reply can be lost.
type scaler struct {
	client  *autoscaling.Client
	size    capacity.Range
	removed map[string]bool
}

func (s *scaler) remove(ctx context.Context, id string) error {
	if s.removed[id] {
		return nil
	}
	_, err := s.client.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
		InstanceId: &id, ShouldDecrementDesiredCapacity: aws.Bool(true),
	})
	s.size.Lo--
	if err == nil {
		s.size.Hi--
		s.removed[id] = true // delete this line
	}
	return err
}

func TestScaler(t *testing.T) {
	proptest.Check(t, proptest.Spec{
		New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
			s := &scaler{client: autoscaling.NewFromConfig(env.Config), removed: map[string]bool{}}
			out, err := s.client.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{})
			if err != nil {
				return proptest.Controller{}, err
			}
			group := out.AutoScalingGroups[0]
			s.size = capacity.Exactly(int(*group.DesiredCapacity))
			for _, instance := range group.Instances {
				s.removed[*instance.InstanceId] = capacity.State(instance.LifecycleState).IsTerminating()
			}
			return proptest.Controller{
				Remove:  s.remove,
				Desired: func() capacity.Range { return s.size },
			}, nil
		},
	})
}
