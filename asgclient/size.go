package asgclient

import (
	"context"
	"math"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
)

// SetDesired sets a group's desired capacity, in units. AWS judges it against the bounds: [ErrBelowMin], [ErrAboveMax].
// If it lowers desired capacity, AWS chooses the instances to end, busy or not: see [Client.TerminateAndDecrement].
func (c *Client) SetDesired(ctx context.Context, group string, desired int) error {
	_, err := capacity.AnySize().SetDesired(desired)
	if err == nil {
		err = c.write(group, call{ctx: ctx, method: "SetDesired", take: func(t *turn, ctx context.Context) (err error) {
			if _, err = t.view(ctx, needGroup); err == nil {
				_, err = t.send(ctx, t.setDesired(desired))
			}
			return err
		}}, &write{})
	}
	return failed(err, "set desired capacity of %q to %d", group, desired)
}

// Grow raises a group's desired capacity by units, or fails with [ErrAboveMax]. AWS takes only absolute values, so Grow
// reads the present one just before it writes. Soon after another write, that can take up to a window.
//
// Unlike the other writes, a repeated Grow adds up. After [ErrOutcomeUnknown], decide again from a view that is exact.
func (c *Client) Grow(ctx context.Context, group string, units int) error {
	_, err := capacity.AnySize().Grow(units)
	if err == nil {
		err = c.write(group, call{ctx: ctx, method: "Grow", shared: units > 0, take: (*turn).grow}, &write{units: units})
	}
	return failed(err, "grow %q by %d", group, units)
}

func (t *turn) grow(ctx context.Context) error {
	v, err := t.view(ctx, needSize)
	if err != nil || !t.call.shared {
		return err
	}
	from := v.Size.Desired.Lo
	return t.sendShared(ctx, math.MaxInt, v.Size.Max.Lo-from, func(units int) request { return t.moveDesired(from, from+units) })
}

func (t *turn) setDesired(desired int) request {
	input := &autoscaling.SetDesiredCapacityInput{AutoScalingGroupName: &t.group.name, DesiredCapacity: narrow(&desired)}
	return sizeRequest(
		func(size capacity.SizeRange) (capacity.SizeRange, error) { return size.SetDesired(desired) },
		func(ctx context.Context, o option) error { return errorOf(t.api.SetDesiredCapacity(ctx, input, o)) })
}

// moveDesired is setDesired for a value that was worked out from another, and so must not be worked out twice.
func (t *turn) moveDesired(from, to int) request {
	r := t.setDesired(to)
	r.verify = func(g *cache, _ *write, _ outcome) outcome {
		switch desired := g.known.Size.Desired; {
		case desired == capacity.Exactly(to):
			return applied
		case desired == capacity.Exactly(from), !g.exists:
			return refused
		}
		return unknown
	}
	return r
}

// sizeRequest is a request for an absolute size. It has done its job if sending it again would change nothing.
func sizeRequest(predict func(capacity.SizeRange) (capacity.SizeRange, error), call func(context.Context, option) error) request {
	return request{predict: predict, call: call, verify: func(g *cache, _ *write, _ outcome) outcome {
		again, _ := predict(g.known.Size)
		return appliedIf(again == g.known.Size)
	}}
}

// Update sets a group's bounds, and its desired capacity too if u gives one. It sends just the fields that are not nil,
// zeros included, and nothing if all are. When u omits Desired, raising min or lowering max moves desired capacity with
// it, and AWS chooses any instances to end.
func (c *Client) Update(ctx context.Context, group string, u capacity.SizeUpdate) error {
	if _, err := capacity.AnySize().Update(u); err != nil {
		return failed(err, "update size of %q", group)
	}
	input := &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: &group, MinSize: narrow(u.Min), DesiredCapacity: narrow(u.Desired), MaxSize: narrow(u.Max),
	}
	r := sizeRequest(
		func(size capacity.SizeRange) (capacity.SizeRange, error) { return size.Update(u) },
		func(ctx context.Context, o option) error { return errorOf(c.api.UpdateAutoScalingGroup(ctx, input, o)) })
	err := c.write(group, call{ctx: ctx, method: "Update", take: func(t *turn, ctx context.Context) (err error) {
		if _, err = t.view(ctx, needGroup); err == nil && u != (capacity.SizeUpdate{}) {
			_, err = t.send(ctx, r)
		}
		return err
	}}, &write{})
	return failed(err, "update size of %q", group)
}

// narrow converts a number that package capacity has found to fit.
func narrow(n *int) *int32 {
	if n == nil {
		return nil
	}
	return aws.Int32(int32(*n))
}

func errorOf[T any](_ T, err error) error { return err }
