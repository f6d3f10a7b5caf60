package asgclient

import (
	"context"
	"fmt"
	"slices"

	"github.com/asgkit/asgkit/capacity"
)

// TerminateAndDecrement ends the given instances of a group and lowers desired capacity by their weights, so that they
// are not replaced. It fails with [ErrBelowMin] if there is no room: ask [View.Removable] before draining a node. If min
// is 0 and the instances are all of the group's capacity, there is always room, and desired capacity stops at 0.
//
// An instance that is already leaving, or is in no group, counts as done and lowers nothing. One that is not capacity,
// such as a Standby instance, is ended without decrement, which would cost the group a second instance. If any belongs
// elsewhere, nothing is sent and the error is [ErrNotMember]. An ID that the client has never seen takes a window to
// rule out, since it may have launched a moment ago.
//
// An instance that cannot be ended does not stop the others. The error is [ErrBusy] for one that is still launching, and
// [ErrConflict] for one in a state of which [capacity.State.IsKnown] is false. [Client.Terminate] says what became of
// each. It is always safe to repeat the whole call, even after [ErrOutcomeUnknown]. No instance counts twice.
func (c *Client) TerminateAndDecrement(ctx context.Context, group string, instanceIDs ...string) error {
	_, err := c.Terminate(ctx, group, instanceIDs, TerminateOptions{Decrement: true})
	return err
}

// TerminateAndReplace is [Client.TerminateAndDecrement] without the decrement: desired capacity stays, and the group
// launches replacements.
func (c *Client) TerminateAndReplace(ctx context.Context, group string, instanceIDs ...string) error {
	_, err := c.Terminate(ctx, group, instanceIDs, TerminateOptions{})
	return err
}

// TerminateOptions configures [Client.Terminate]. With the zero value the instances are replaced.
type TerminateOptions struct {
	// Decrement lowers desired capacity, so that the instances are not replaced.
	Decrement bool

	_ struct{}
}

// TerminateResult is what became of one instance. If neither Ended nor Err is set, it was leaving or gone already.
type TerminateResult struct {
	ID string
	// Ended is true if this call began its termination, as far as the client can tell.
	Ended bool
	// Err is why it is not known to be leaving. It is safe to name it again.
	Err error

	_ struct{}
}

// Terminate is [Client.TerminateAndDecrement] or [Client.TerminateAndReplace], with a result for each distinct ID, in
// the order given. There are results even if there is an error, which wraps the cause of every failure.
func (c *Client) Terminate(
	ctx context.Context, group string, instanceIDs []string, opts TerminateOptions,
) ([]TerminateResult, error) {
	t := newTermination(c, group, distinct(instanceIDs), opts.Decrement)
	results, err := t.run(ctx)
	return results, failed(err, "terminate in %q", group)
}

func checkIDs(ids []string) error {
	if slices.Contains(ids, "") {
		return fmt.Errorf("%w: empty instance ID", ErrInvalid)
	}
	return nil
}

// Removable returns those of the candidates that [Client.TerminateAndDecrement] has room to end together, whichever size
// in the view's range is the true one. Earlier candidates are preferred. Ask before draining nodes.
//
// It leaves out instances that are not listed, are leaving, or would be refused for their state. With weights it may
// allow more than Size.Removable does, since the last instances of a group can weigh more than desired capacity.
func (v View) Removable(candidates ...string) []string {
	var eligible, fitting []string
	room := v.Size.Removable()
	for _, id := range distinct(candidates) {
		in, listed := v.Instance(id)
		if !listed || !in.State.IsKnown() || isLeaving(in.State) || !isMember(in.State) {
			continue
		}
		eligible = append(eligible, id)
		if !in.State.IsCapacity() {
			fitting = append(fitting, id)
		} else if 0 < in.Weight && in.Weight <= room {
			fitting, room = append(fitting, id), room-in.Weight
		}
	}
	if v.overshotBy(eligible) {
		return eligible
	}
	return fitting
}

// overshotBy reports whether ending the instances would take the group to zero, but for their weighing more than its
// desired capacity (WT-01). Setting that to 0 then does what a decrement cannot, and AWS has no others to pick.
func (v View) overshotBy(ids []string) bool {
	ids = slices.Sorted(slices.Values(ids))
	for _, in := range v.instances {
		counts := in.State.IsCapacity() || !in.State.IsKnown()
		if _, named := slices.BinarySearch(ids, in.ID); counts && !named {
			return false
		}
	}
	desired := v.Size.Desired.Hi
	// A scale-in may move instances into a warm pool instead of ending them.
	return v.Size.Min == capacity.Exactly(0) && (desired == 0 || desired < v.Capacity() && !v.pooled)
}

// isMember reports whether AWS takes a terminate call for an instance that it lists under a group.
func isMember(s capacity.State) bool {
	return willEnd(s) && !s.IsWarm()
}
