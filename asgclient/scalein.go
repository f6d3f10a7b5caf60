package asgclient

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
)

// Removable returns those of the candidates that [Client.TerminateAndDecrement] can end together, whichever size in the
// view's range is the true one. It leaves out those that are not listed, or are launching or leaving. Ask before draining.
//
// It takes each instance from a fullest zone, so that AWS has no reason to rebalance, which would end an instance of its
// own choosing. That holds for any prefix of the result too. Otherwise, and if AZRebalance is suspended, earlier
// candidates come first.
func (v View) Removable(candidates ...string) []string {
	var eligible []string
	zones := capacity.Spread{}
	if !slices.Contains(v.suspended, capacity.ProcessAZRebalance) {
		for _, zone := range v.zones {
			zones[zone] = v.units(func(in Instance) bool { return in.Zone == zone && in.State.IsCapacity() })
		}
	}
	var instances []capacity.Instance
	for _, id := range distinct(candidates) {
		if in, listed := v.Instance(id); listed && isAtRest(in.State) {
			eligible = append(eligible, id)
			instances = append(instances, capacity.Instance{ID: id, State: in.State, Zone: in.Zone, Weight: in.Weight})
		}
	}
	if !v.overshotBy(eligible, v.Size.Desired.Hi) {
		return zones.Choose(instances, v.Size.Removable())
	}
	return distinct(append(zones.Choose(instances, v.Capacity()), eligible...))
}

// overshotBy reports whether ending the instances would take the group to zero, but for their weighing more than its
// desired capacity (WT-01). Setting that to 0 then does what a decrement cannot, and AWS has no others to pick.
func (v View) overshotBy(ids []string, desired int) bool {
	ids = slices.Sorted(slices.Values(ids))
	for _, in := range v.instances {
		if _, named := slices.BinarySearch(ids, in.ID); in.State.IsCapacity() && !named || !in.State.IsKnown() {
			return false
		}
	}
	// A scale-in may move instances into a warm pool instead of ending them.
	return len(ids) > 0 && v.Size.Min == capacity.Exactly(0) && (desired == 0 || desired < v.Capacity() && !v.pooled)
}

// CancelUnlaunched lowers desired capacity by up to units that have no instance yet, as far as min allows, and returns
// by how many.
//
// A launch can slip in between the read and the write, and AWS would then end an instance of its own choosing. So unless
// the Launch process is suspended, every instance that counts as capacity must be protected: see [Client.Protect]. If one
// is not, nothing changes, and the error is [ErrConflict], or [ErrBusy] if it is still launching.
func (c *Client) CancelUnlaunched(ctx context.Context, group string, units int) (int, error) {
	w := &write{}
	if err := c.write(group, call{ctx: ctx, method: "CancelUnlaunched", take: func(t *turn, ctx context.Context) error {
		v, err := t.view(ctx, needSize|needInstances)
		if w.units = min(units, v.Unlaunched(), v.Size.Removable()); err != nil || w.units == 0 {
			return err
		} else if err := v.checkNoneAtRisk(); err != nil {
			return err
		}
		return errorOf(t.send(ctx, t.moveDesired(v.Size.Desired.Lo, v.Size.Terminate(w.units).Desired.Lo)))
	}}, w, errorOf(anySize.Grow(units))); err != nil {
		return 0, err
	}
	return w.units, nil
}

func (v View) checkNoneAtRisk() error {
	mayLaunch := !slices.Contains(v.suspended, capacity.ProcessLaunch)
	for _, in := range v.instances {
		switch {
		case !in.State.IsKnown() || in.Weight == 0:
			return fmt.Errorf("%w: the client cannot tell how much %s, which is %s, counts for", ErrConflict, in.ID, in.State)
		case in.Protected || !in.State.IsCapacity() || !mayLaunch:
		case in.State.IsPending():
			return fmt.Errorf("%w: %s is still launching, and cannot be protected from scale-in yet", ErrBusy, in.ID)
		default:
			return fmt.Errorf("%w: a launch could make AWS end %s, which is not protected from scale-in", ErrConflict, in.ID)
		}
	}
	return nil
}

// instancesPerProtection is the most that SetInstanceProtection takes.
const instancesPerProtection = 50

// Protect keeps AWS from choosing the given instances when it scales a group in or rebalances its zones. It does not
// stop a terminate or a health check. An instance that is still launching gives [ErrBusy], and one that is leaving or
// has gone [ErrNotMember]; the others are protected all the same. It is always safe to repeat the call.
func (c *Client) Protect(ctx context.Context, group string, instanceIDs ...string) error {
	ifLeft := fmt.Errorf("%w: it is leaving, or has gone", ErrNotMember)
	by := call{ctx: ctx, method: "Protect", shared: true, ifLeft: ifLeft, take: (*turn).protect}
	return errorOf(c.writeEach(group, by, instanceIDs))
}

// Unprotect undoes [Client.Protect]. An instance that is leaving or has gone counts as done.
func (c *Client) Unprotect(ctx context.Context, group string, instanceIDs ...string) error {
	return errorOf(c.writeEach(group, call{ctx: ctx, method: "Unprotect", shared: true, take: (*turn).protect}, instanceIDs))
}

func (t *turn) protect(ctx context.Context) error {
	if _, err := t.members(ctx, needInstances); err != nil {
		return err
	}
	return t.sendShared(ctx, instancesPerProtection, 0, func(int) request { return t.protectionRequest(t.call.method == "Protect") })
}

func (t *turn) protectionRequest(on bool) request {
	ids, name := idsOf(t.writes), &t.group.name
	input := &autoscaling.SetInstanceProtectionInput{AutoScalingGroupName: name, InstanceIds: ids, ProtectedFromScaleIn: &on}
	return request{
		divisible: len(ids) > 1,
		call:      func(ctx context.Context, o option) error { return errorOf(t.api.SetInstanceProtection(ctx, input, o)) },
		acknowledged: func(g *cache) {
			for _, id := range ids {
				g.protections[id] = protection{t.now(), on}
			}
			g.applyNotes()
		},
		verify: func(g *cache, w *write, _ outcome) outcome {
			if in, listed := g.known.Instance(w.id); listed && !isLeaving(in.State) {
				return appliedIf(in.Protected == on && isAtRest(in.State))
			}
			return unsent
		},
	}
}
