package scaler

import (
	"context"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// scaler stands for your code. It keeps the group's desired capacity in a field.
type scaler struct {
	client  *autoscaling.Client
	size    int
	removed map[string]bool
}

func (s *scaler) remove(ctx context.Context, id string) error {
	if s.removed[id] {
		return nil
	}
	_, err := s.client.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
		InstanceId: &id, ShouldDecrementDesiredCapacity: aws.Bool(true),
	})
	if err == nil {
		s.size--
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
			s.size = int(*out.AutoScalingGroups[0].DesiredCapacity)
			return proptest.Controller{
				Remove:  s.remove,
				Desired: func() capacity.Range { return capacity.Exactly(s.size) },
			}, nil
		},
	})
}
