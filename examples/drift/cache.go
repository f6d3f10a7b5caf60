// Package drift catches a size cache that drifts, and shows that asgclient's does not.
//
//	go test -C examples -v ./drift
package drift

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
)

// Cache sizes a group as many controllers do: it keeps desired capacity as a plain number, and adjusts it after each
// write. It knows nothing of asgkit.
type Cache struct {
	API   *autoscaling.Client
	Group string
	// Subtract is what a terminate takes off Size. No number is right: AWS takes one off the first time that it is asked
	// to end an instance, and nothing after that.
	Subtract int32

	Size int32
}

// Refresh reads the size from AWS.
func (c *Cache) Refresh(ctx context.Context) error {
	out, err := c.API.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{
		AutoScalingGroupNames: []string{c.Group},
	})
	if err != nil {
		return err
	}
	if len(out.AutoScalingGroups) == 0 {
		return fmt.Errorf("there is no group %s", c.Group)
	}
	c.Size = aws.ToInt32(out.AutoScalingGroups[0].DesiredCapacity)
	return nil
}

// Grow adds n instances.
func (c *Cache) Grow(ctx context.Context, n int) error {
	size := c.Size + int32(n)
	_, err := c.API.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{
		AutoScalingGroupName: &c.Group, DesiredCapacity: &size,
	})
	if err == nil {
		c.Size = size
	}
	return err
}

// Remove ends an instance, with no replacement.
func (c *Cache) Remove(ctx context.Context, id string) error {
	_, err := c.API.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
		InstanceId: &id, ShouldDecrementDesiredCapacity: aws.Bool(true),
	})
	if err == nil {
		c.Size -= c.Subtract
	}
	return err
}
