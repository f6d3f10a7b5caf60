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
	return c.resize(ctx, "SetDesired", group, c.setDesired(group, desired))
}

// Grow raises a group's desired capacity by units, or fails with [ErrAboveMax]. AWS takes only absolute values, so Grow
// reads the present one just before it writes. Soon after another write, that can take up to a window.
//
// Unlike the other writes, a repeated Grow adds up. After [ErrOutcomeUnknown], decide again from a view that is exact.
func (c *Client) Grow(ctx context.Context, group string, units int) error {
	by := call{ctx: ctx, method: "Grow", shared: units > 0, take: (*turn).grow}
	return c.write(group, by, &write{units: units}, errorOf(anySize.Grow(units)))
}

func (t *turn) grow(ctx context.Context) error {
	v, err := t.view(ctx, needSize)
	if err != nil || !t.call.shared {
		return err
	}
	from := v.Size.Desired.Lo
	return t.sendShared(ctx, math.MaxInt, v.Size.Max.Lo-from, func(units int) request { return t.moveDesired(from, from+units) })
}

func (c *Client) setDesired(group string, desired int) request {
	input := &autoscaling.SetDesiredCapacityInput{AutoScalingGroupName: &group, DesiredCapacity: narrow(&desired)}
	return request{
		predict: func(size capacity.SizeRange) (capacity.SizeRange, error) { return size.SetDesired(desired) },
		call:    func(ctx context.Context, o option) error { return errorOf(c.api.SetDesiredCapacity(ctx, input, o)) },
	}
}

// moveDesired is setDesired for a value that was worked out from another, and so must not be worked out twice.
func (t *turn) moveDesired(from, to int) request {
	r := t.setDesired(t.group.name, to)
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

// Update sets a group's bounds, and its desired capacity too if u gives one. It sends just the fields that are not nil,
// zeros included, and nothing if all are. When u omits Desired, raising min or lowering max moves desired capacity with
// it, and AWS chooses any instances to end.
func (c *Client) Update(ctx context.Context, group string, u capacity.SizeUpdate) error {
	input := &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: &group, MinSize: narrow(u.Min), DesiredCapacity: narrow(u.Desired), MaxSize: narrow(u.Max),
	}
	r := request{predict: func(size capacity.SizeRange) (capacity.SizeRange, error) { return size.Update(u) }}
	if u != (capacity.SizeUpdate{}) {
		r.call = func(ctx context.Context, o option) error { return errorOf(c.api.UpdateAutoScalingGroup(ctx, input, o)) }
	}
	return c.resize(ctx, "Update", group, r)
}

// resize writes an absolute size. Such a request has done its job if sending it again would change nothing.
func (c *Client) resize(ctx context.Context, method, group string, r request) error {
	r.verify = func(g *cache, _ *write, _ outcome) outcome {
		again, _ := r.predict(g.known.Size)
		return appliedIf(again == g.known.Size)
	}
	return c.write(group, call{ctx: ctx, method: method, take: func(t *turn, ctx context.Context) error {
		if _, err := t.view(ctx, 0); err != nil || r.call == nil {
			return err
		}
		return errorOf(t.send(ctx, r))
	}}, &write{}, errorOf(r.predict(anySize)))
}

// narrow converts a number that package capacity has found to fit.
func narrow(n *int) *int32 {
	if n == nil {
		return nil
	}
	return aws.Int32(int32(*n))
}
