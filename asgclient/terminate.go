package asgclient

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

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
	return errorOf(c.Terminate(ctx, group, instanceIDs, TerminateOptions{Decrement: true}))
}

// TerminateAndReplace is [Client.TerminateAndDecrement] without the decrement: desired capacity stays, and the group
// launches replacements.
func (c *Client) TerminateAndReplace(ctx context.Context, group string, instanceIDs ...string) error {
	return errorOf(c.Terminate(ctx, group, instanceIDs, TerminateOptions{}))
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
	return c.writeEach(group, by, instanceIDs)
}

func (t *turn) terminate(ctx context.Context, decrement bool) error {
	v, err := t.members(ctx, needInstances)
	mayLower := decrement && slices.ContainsFunc(t.writes, func(w *write) bool { return !w.lowered })
	if err == nil && mayLower && v.overshotBy(idsOf(t.writes), v.Size.Desired.Lo) {
		if v, err = t.members(ctx, needSize|needInstances); err == nil && v.overshotBy(idsOf(t.writes), v.Size.Desired.Hi) {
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
	return t.sendShared(ctx, capacity.MaxTerminate, v.Size.Removable(), t.terminateRequest)
}

// lowerToZero sets desired capacity to 0, where decrements would go past that. The instances then need none, and
// nothing is launched in between.
func (t *turn) lowerToZero(ctx context.Context, v View) error {
	if v.Size.Desired.Hi > 0 {
		r := t.setDesired(t.group.name, 0)
		r.verify = func(g *cache, w *write, _ outcome) outcome {
			if w.applied = g.known.Size.Desired.Hi == 0; w.applied {
				return unsent
			}
			return refused
		}
		if _, err := t.send(ctx, r); err != nil {
			return err
		}
	}
	t.locked(func() {
		for _, w := range filter(t.writes, isOpen) {
			w.lowered, w.applied = true, true // AWS may now end it by itself
		}
	})
	return errPlanAgain
}

// terminateRequest ends the turn's instances, and lowers desired capacity by units.
func (t *turn) terminateRequest(units int) request {
	ids := idsOf(t.writes)
	input := &autoscaling.TerminateInstanceInAutoScalingGroupInput{ShouldDecrementDesiredCapacity: aws.Bool(units > 0)}
	if len(ids) == 1 { // the older form, which every endpoint has
		input.InstanceId = &ids[0]
	} else {
		input.AutoScalingGroupName, input.InstanceIds = &t.group.name, ids
	}
	var activities []types.Activity
	var accounted []string
	r := request{divisible: len(ids) > 1, verify: verifyTermination}
	r.call = func(ctx context.Context, o option) error {
		out, err := t.api.TerminateInstanceInAutoScalingGroup(ctx, input, o)
		if err != nil {
			return err
		}
		if activities = out.Activities; out.Activity != nil {
			activities = append(activities, *out.Activity)
		}
		if accounted = accountedFor(ids, activities); len(accounted) < len(ids) {
			return errUnaccounted
		}
		return nil
	}
	r.acknowledged = func(g *cache) {
		g.depart(true, accounted...)
		if desired, ok := statedCapacity(g.name, ids, units, activities); ok { // rule 3
			g.known.Size, _ = g.known.Size.SetDesired(desired) // a refusal leaves the range wide
		}
	}
	if units > 0 {
		r.predict = func(size capacity.SizeRange) (capacity.SizeRange, error) { return size.Terminate(units), nil }
	}
	return r
}

// accountedFor returns the instances that a reply has an activity for.
func accountedFor(ids []string, activities []types.Activity) []string {
	var words []string
	for _, a := range activities {
		words = append(words, strings.Fields(aws.ToString(a.Description)+" "+aws.ToString(a.Cause))...)
	}
	return filter(ids, func(id string) bool { return slices.Contains(words, id) || len(ids) == 1 && len(activities) > 0 })
}

func verifyTermination(g *cache, w *write, reply outcome) outcome {
	in, listed := g.known.Instance(w.id)
	if listed && !isLeaving(in.State) {
		return refused
	}
	if listed || !g.known.pooled && g.isUnseen(w.id) { // one that is missing may be in the pool
		g.depart(listed, w.id)
	}
	if w.applied = listed || reply == unknown; listed {
		return applied
	}
	return unsent
}

// decrementCause is the sentence with which AWS reports a decrement (TERM-02). A scale-in also speaks of "shrinking the
// capacity", but its figures count instances, so nothing looser will do.
var decrementCause = regexp.MustCompile(`instance (\S+) was taken out of service in response to a user request, ` +
	`shrinking the capacity from (\d{1,9}) to (\d{1,9})\.`)

// statedCapacity returns the desired capacity that the reply to a decrement states, if it accounts for every instance.
func statedCapacity(group string, ids []string, units int, activities []types.Activity) (int, bool) {
	explained := map[string]bool{}
	from, to := 0, math.MaxInt
	for _, a := range activities {
		m := decrementCause.FindStringSubmatch(aws.ToString(a.Cause))
		if m == nil || aws.ToString(a.AutoScalingGroupName) != group {
			return 0, false
		}
		before, _ := strconv.Atoi(m[2]) // nine digits always fit
		after, _ := strconv.Atoi(m[3])
		explained[m[1]], from, to = true, max(from, before), min(to, after)
	}
	// No reply to a batch has been published. Its causes may chain in any order, or each give the whole fall. Either
	// way they must add up.
	addsUp := len(ids) == 1 || from-to == units
	return to, units > 0 && addsUp && !slices.ContainsFunc(ids, func(id string) bool { return !explained[id] })
}
