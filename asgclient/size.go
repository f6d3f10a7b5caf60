package asgclient

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
)

// SetDesired sets a group's desired capacity, in units. AWS judges it against the bounds: [ErrBelowMin], [ErrAboveMax].
//
// If it lowers desired capacity, AWS chooses the instances to end, busy or not. To choose them yourself, use
// [Client.TerminateAndDecrement].
func (c *Client) SetDesired(ctx context.Context, group string, desired int) error {
	_, err := capacity.AnySize().SetDesired(desired)
	if err == nil {
		err = c.write(ctx, group, func(w writer) error {
			if _, err := w.view(ctx); err != nil {
				return err
			}
			return w.setDesired(ctx, desired)
		})
	}
	return failed(err, "set desired capacity of %q to %d", group, desired)
}

// Grow raises a group's desired capacity by units, or fails with [ErrAboveMax]. AWS takes only absolute values, so if
// the present one is not known exactly, Grow waits out the window and reads it.
//
// Unlike the other writes, a repeated Grow adds up. After [ErrOutcomeUnknown], decide again from a view that is exact.
func (c *Client) Grow(ctx context.Context, group string, units int) error {
	_, err := capacity.AnySize().Grow(units)
	if err == nil {
		err = c.write(ctx, group, func(w writer) error { return w.grow(ctx, units) })
	}
	return failed(err, "grow %q by %d", group, units)
}

func (w writer) grow(ctx context.Context, units int) error {
	for {
		v, err := w.recentView(ctx)
		if err != nil || units == 0 {
			return err
		}
		if _, exact := v.Size.Desired.Exact(); exact {
			grown, err := v.Size.Grow(units)
			if err != nil {
				return err
			}
			return w.setDesired(ctx, grown.Desired.Lo)
		}
		if err := w.settle(ctx); err != nil {
			return err
		}
	}
}

func (w writer) setDesired(ctx context.Context, desired int) error {
	input := &autoscaling.SetDesiredCapacityInput{
		AutoScalingGroupName: aws.String(w.cache.name),
		DesiredCapacity:      narrow(&desired),
	}
	_, err := w.send(ctx, request{
		operation: "SetDesiredCapacity",
		predict:   func(size capacity.SizeRange) (capacity.SizeRange, error) { return size.SetDesired(desired) },
		call: func(ctx context.Context, option func(*autoscaling.Options)) error {
			_, err := w.client.api.SetDesiredCapacity(ctx, input, option)
			return err
		},
	})
	return err
}

// Update sets a group's bounds, and its desired capacity too if u gives one. It sends just the fields that are not nil,
// zeros included, and nothing if all are. When u omits Desired, raising min or lowering max moves desired capacity with
// it, and AWS chooses any instances to end.
func (c *Client) Update(ctx context.Context, group string, u capacity.SizeUpdate) error {
	_, err := capacity.AnySize().Update(u)
	if err == nil {
		err = c.write(ctx, group, func(w writer) error { return w.update(ctx, u) })
	}
	return failed(err, "update size of %q", group)
}

func (w writer) update(ctx context.Context, u capacity.SizeUpdate) error {
	if _, err := w.view(ctx); err != nil || u == (capacity.SizeUpdate{}) {
		return err
	}
	input := &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: aws.String(w.cache.name),
		MinSize:              narrow(u.Min),
		DesiredCapacity:      narrow(u.Desired),
		MaxSize:              narrow(u.Max),
	}
	_, err := w.send(ctx, request{
		operation: "UpdateAutoScalingGroup",
		predict:   func(size capacity.SizeRange) (capacity.SizeRange, error) { return size.Update(u) },
		call: func(ctx context.Context, option func(*autoscaling.Options)) error {
			_, err := w.client.api.UpdateAutoScalingGroup(ctx, input, option)
			return err
		},
	})
	return err
}

// narrow converts a number that package capacity has found to fit.
func narrow(n *int) *int32 {
	if n == nil {
		return nil
	}
	return aws.Int32(int32(*n))
}
