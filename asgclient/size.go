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
		_, err = c.write(ctx, group, func(w writer) (*request, error) {
			if _, err := w.view(ctx); err != nil {
				return nil, err
			}
			return w.setDesiredRequest(desired), nil
		})
	}
	return failed(err, "set desired capacity of %q to %d", group, desired)
}

// Grow raises a group's desired capacity by units, or fails with [ErrAboveMax]. AWS takes only absolute values, so Grow
// reads the present one just before it writes. Soon after another write, that can take a window.
//
// Unlike the other writes, a repeated Grow adds up. After [ErrOutcomeUnknown], decide again from a view that is exact.
func (c *Client) Grow(ctx context.Context, group string, units int) error {
	_, err := capacity.AnySize().Grow(units)
	if err == nil {
		_, err = c.write(ctx, group, func(w writer) (*request, error) { return w.planGrow(ctx, units) })
	}
	return failed(err, "grow %q by %d", group, units)
}

func (w writer) planGrow(ctx context.Context, units int) (*request, error) {
	if units == 0 {
		_, err := w.recentView(ctx)
		return nil, err
	}
	v, err := w.currentView(ctx)
	if err != nil {
		return nil, err
	}
	grown, err := v.Size.Grow(units)
	if err != nil {
		return nil, err
	}
	return w.setDesiredRequest(grown.Desired.Lo), nil
}

func (w writer) setDesiredRequest(desired int) *request {
	input := &autoscaling.SetDesiredCapacityInput{
		AutoScalingGroupName: aws.String(w.cache.name),
		DesiredCapacity:      narrow(&desired),
	}
	return &request{
		operation: "SetDesiredCapacity",
		predict:   func(size capacity.SizeRange) (capacity.SizeRange, error) { return size.SetDesired(desired) },
		call: func(ctx context.Context, option func(*autoscaling.Options)) error {
			_, err := w.client.api.SetDesiredCapacity(ctx, input, option)
			return err
		},
	}
}

// Update sets a group's bounds, and its desired capacity too if u gives one. It sends just the fields that are not nil,
// zeros included, and nothing if all are. When u omits Desired, raising min or lowering max moves desired capacity with
// it, and AWS chooses any instances to end.
func (c *Client) Update(ctx context.Context, group string, u capacity.SizeUpdate) error {
	_, err := capacity.AnySize().Update(u)
	if err == nil {
		_, err = c.write(ctx, group, func(w writer) (*request, error) { return w.planUpdate(ctx, u) })
	}
	return failed(err, "update size of %q", group)
}

func (w writer) planUpdate(ctx context.Context, u capacity.SizeUpdate) (*request, error) {
	if _, err := w.view(ctx); err != nil || u == (capacity.SizeUpdate{}) {
		return nil, err
	}
	input := &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: aws.String(w.cache.name),
		MinSize:              narrow(u.Min),
		DesiredCapacity:      narrow(u.Desired),
		MaxSize:              narrow(u.Max),
	}
	return &request{
		operation: "UpdateAutoScalingGroup",
		predict:   func(size capacity.SizeRange) (capacity.SizeRange, error) { return size.Update(u) },
		call: func(ctx context.Context, option func(*autoscaling.Options)) error {
			_, err := w.client.api.UpdateAutoScalingGroup(ctx, input, option)
			return err
		},
	}, nil
}

// narrow converts a number that package capacity has found to fit.
func narrow(n *int) *int32 {
	if n == nil {
		return nil
	}
	return aws.Int32(int32(*n))
}
