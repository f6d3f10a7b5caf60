package asgclient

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
)

// TerminateAndDecrement ends the given instances of a group and lowers desired capacity by their weights, so that they
// are not replaced. It fails with [ErrBelowMin] if there is no room, and with [ErrBusy] if one is still launching.
//
// An instance that is already leaving, or is in no group, counts as done and lowers nothing. One that is not capacity,
// such as a Standby instance, is ended without decrement, which would cost the group a second instance. If any belongs
// elsewhere, nothing is sent and the error is [ErrNotMember]. An ID that the client has never seen takes a window to
// rule out, since it may have launched a moment ago.
//
// Instances go 100 to a request, so after an error some may have ended: the view says which. It is always safe to repeat
// the whole call, even after [ErrOutcomeUnknown]. No instance counts twice.
func (c *Client) TerminateAndDecrement(ctx context.Context, group string, instanceIDs ...string) error {
	return c.terminate(ctx, group, instanceIDs, true)
}

// TerminateAndReplace is [Client.TerminateAndDecrement] without the decrement: desired capacity stays, and the group
// launches replacements.
func (c *Client) TerminateAndReplace(ctx context.Context, group string, instanceIDs ...string) error {
	return c.terminate(ctx, group, instanceIDs, false)
}

func (c *Client) terminate(ctx context.Context, group string, ids []string, decrement bool) error {
	err := checkIDs(ids)
	if err == nil {
		err = c.write(ctx, group, func(w writer) error { return w.terminate(ctx, distinct(ids), decrement) })
	}
	return failed(err, "terminate in %q", group)
}

func checkIDs(ids []string) error {
	if slices.Contains(ids, "") {
		return fmt.Errorf("%w: empty instance ID", ErrInvalid)
	}
	return nil
}

func (w writer) terminate(ctx context.Context, ids []string, decrement bool) error {
	todo, err := w.remaining(ctx, ids)
	for err == nil && len(todo) > 0 {
		b := nextBatch(todo, decrement)
		var result outcome
		switch result, err = w.send(ctx, w.terminateRequest(b)); {
		case result == partial:
			todo, err = w.afterRefusedBatch(ctx, todo, err)
		case errors.Is(err, errGone):
			w.client.locked(func() { w.cache.depart(idsOf(b.instances), false) })
			fallthrough
		case err == nil:
			todo, err = todo[len(b.instances):], nil
		}
	}
	return err
}

// afterRefusedBatch returns what is left of todo. Nothing public says that a batch is all or nothing, or how its
// refusals are worded, so a read decides. If it shows fewer instances to end, they may be why, and the rest go again.
func (w writer) afterRefusedBatch(ctx context.Context, todo []Instance, why error) ([]Instance, error) {
	var left []Instance
	err := w.settle(ctx)
	if err == nil {
		left, err = w.remaining(ctx, idsOf(todo))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; then %w", why, err)
	case len(left) == len(todo):
		return nil, why
	}
	return left, nil
}

// remaining returns those of the instances that still need a terminate call, those that are capacity first.
func (w writer) remaining(ctx context.Context, ids []string) ([]Instance, error) {
	asked := time.Now()
	v, err := w.recentView(ctx)
	if err == nil && len(w.strangers(v, ids)) > 0 {
		v, err = w.placeStrangers(ctx, ids, asked)
	}
	if err != nil {
		return nil, err
	}
	var counted, spare []Instance
	var leaving []string
	for _, id := range ids {
		switch in, listed := v.Instance(id); {
		case !listed:
		case isLeaving(in.State): // rule 3
			leaving = append(leaving, id)
		case !isMember(in.State):
			return nil, fmt.Errorf("%w: %s is %s", ErrNotMember, id, in.State)
		case in.State.IsCapacity():
			counted = append(counted, in)
		default:
			spare = append(spare, in)
		}
	}
	w.client.locked(func() { w.cache.depart(leaving, true) }) // the caller hears that these are done, so they must stay so
	return append(counted, spare...), nil
}

// isMember reports whether AWS takes a terminate call for an instance that it lists under a group.
func isMember(s capacity.State) bool {
	return willEnd(s) && !s.IsWarm()
}

// strangers returns the IDs that are neither listed nor known to have gone.
func (w writer) strangers(v View, ids []string) (strangers []string) {
	w.client.locked(func() {
		for _, id := range ids {
			_, listed := v.Instance(id)
			if _, departed := w.cache.departures[id]; !listed && !departed {
				strangers = append(strangers, id)
			}
		}
	})
	return strangers
}

// placeStrangers reads until each ID is a member, belongs elsewhere or has gone. An instance that existed when the
// caller named it has gone if reads a window later find it nowhere.
func (w writer) placeStrangers(ctx context.Context, ids []string, asked time.Time) (View, error) {
	c := w.client
	for {
		conclusive := c.window.passed(asked, time.Now())
		v, err := w.reread(ctx)
		strangers := w.strangers(v, ids)
		if err != nil || len(strangers) == 0 {
			return v, err
		}
		places, err := c.locate(ctx, strangers)
		if err != nil {
			return v, err
		}
		for _, id := range strangers {
			switch p, found := places[id]; {
			case !found:
			case p.group != v.Name || !isMember(p.state):
				return v, fmt.Errorf("%w: %s is %s in %q", ErrNotMember, id, p.state, p.group)
			case conclusive && !isLeaving(p.state):
				return v, fmt.Errorf("%w: %s is %s, but the group does not list it yet", ErrBusy, id, p.state)
			}
		}
		if conclusive {
			c.locked(func() { w.cache.depart(strangers, false) })
			return v, nil
		}
		if err := sleep(ctx, time.Until(c.window.after(asked))); err != nil {
			return v, fmt.Errorf("waiting to see whether %s is a new member: %w", strangers[0], err)
		}
	}
}

func (w writer) terminateRequest(b batch) request {
	ids := idsOf(b.instances)
	input := &autoscaling.TerminateInstanceInAutoScalingGroupInput{ShouldDecrementDesiredCapacity: &b.decrement}
	if len(ids) == 1 { // the older form, which every endpoint has
		input.InstanceId = &ids[0]
	} else {
		input.AutoScalingGroupName, input.InstanceIds = aws.String(w.cache.name), ids
	}
	var activities []types.Activity
	return request{
		operation: "TerminateInstanceInAutoScalingGroup",
		divisible: len(ids) > 1,
		predict:   b.predict,
		call: func(ctx context.Context, option func(*autoscaling.Options)) error {
			out, err := w.client.api.TerminateInstanceInAutoScalingGroup(ctx, input, option)
			if err != nil {
				return err
			}
			activities = out.Activities
			if out.Activity != nil {
				activities = append(activities, *out.Activity)
			}
			return nil
		},
		acknowledged: func(g *cache) {
			g.depart(ids, true)
			if desired, ok := b.statedCapacity(g.name, activities); ok { // rule 3
				g.known.Size, _ = g.known.Size.SetDesired(desired) // a refusal leaves the range wide
			}
		},
	}
}

func idsOf(instances []Instance) []string {
	ids := make([]string, len(instances))
	for i, in := range instances {
		ids[i] = in.ID
	}
	return ids
}
