package asgclient

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/asgkit/asgkit/capacity"
)

// TerminateAndDecrement ends the given instances of a group and lowers desired capacity by their weights, so that they
// are not replaced. It fails with [ErrBelowMin] if there is no room: ask [View.Removable] before draining a node. If min
// is 0 and the instances are all of the group's capacity, there is always room, and desired capacity stops at 0.
//
// An instance that is already leaving, or is in no group, counts as done. One that is not capacity, such as a Standby
// instance, is ended without decrement. If any belongs elsewhere, nothing is sent and the error is [ErrNotMember].
//
// Otherwise an instance that cannot be ended does not stop the others: [Client.Terminate] says what became of each. It
// is always safe to repeat the whole call, even after [ErrOutcomeUnknown]. No instance counts twice.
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
	by := call{ctx: ctx, method: "TerminateAndReplace", shared: true}
	if opts.Decrement {
		by.method = "TerminateAndDecrement"
	}
	by.take = func(t *turn, ctx context.Context) error { return t.terminate(ctx, opts.Decrement) }
	results, err := c.writeEach(group, by, instanceIDs)
	return results, failed(err, "terminate in %q", group)
}

func (t *turn) terminate(ctx context.Context, decrement bool) error {
	v, err := t.members(ctx, needInstances, nil)
	mayLower := decrement && slices.ContainsFunc(t.writes, func(w *write) bool { return !w.lowered })
	if err == nil && mayLower && v.overshotBy(idsOf(t.writes), v.Size.Desired.Lo) {
		if v, err = t.members(ctx, needSize|needInstances, nil); err == nil && v.overshotBy(idsOf(t.writes), v.Size.Desired.Hi) {
			return t.lowerToZero(ctx, v)
		}
	}
	if err != nil || len(t.writes) == 0 {
		return err
	}
	for _, w := range t.writes {
		in, _ := v.Instance(w.id)
		w.units = 0
		if decrement && !in.State.IsKnown() {
			t.writes = []*write{w}
			return fmt.Errorf("%w: the client cannot tell whether an instance in state %q counts toward desired capacity, "+
				"so it was left alone; try again when its state has changed, or terminate it without decrement", ErrConflict, in.State)
		} else if decrement && in.State.IsCapacity() && !w.lowered {
			w.units = cmp.Or(in.Weight, v.Size.Desired.Hi, 1) // a weight that AWS does not give may be anything
		}
	}
	lowers := t.writes[0].units > 0
	t.writes = filter(t.writes, func(w *write) bool { return w.units > 0 == lowers })
	return t.sendEach(ctx, capacity.MaxTerminate, v.Size.Removable(), t.terminateRequest)
}

// lowerToZero sets desired capacity to 0, where decrements would go past that. The instances then need none, and
// nothing is launched in between.
func (t *turn) lowerToZero(ctx context.Context, v View) error {
	if v.Size.Desired.Hi > 0 {
		if _, err := t.send(ctx, t.setDesired(0)); err != nil {
			return err
		}
	}
	t.locked(func() {
		for _, w := range filter(t.writes, isOpen) {
			w.lowered, w.applied = true, true // AWS may now end it by itself
		}
	})
	t.retryUpTo = 0
	return errPlanAgain
}
