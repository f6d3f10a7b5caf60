package asgclient

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
)

// instancesPerProtection is the most that SetInstanceProtection takes.
const instancesPerProtection = 50

// Protect keeps AWS from choosing the given instances when it scales a group in or rebalances its zones. It does not
// stop a terminate or a health check. An instance that is still launching gives [ErrBusy], and one that is leaving or
// has gone [ErrNotMember]; the others are protected all the same. It is always safe to repeat the call.
func (c *Client) Protect(ctx context.Context, group string, instanceIDs ...string) error {
	ifLeft := fmt.Errorf("%w: it is leaving, or has gone", ErrNotMember)
	return failed(c.setProtection(ctx, "Protect", group, instanceIDs, true, ifLeft), "protect in %q", group)
}

// Unprotect undoes [Client.Protect]. An instance that is leaving or has gone counts as done.
func (c *Client) Unprotect(ctx context.Context, group string, instanceIDs ...string) error {
	return failed(c.setProtection(ctx, "Unprotect", group, instanceIDs, false, nil), "unprotect in %q", group)
}

func (c *Client) setProtection(ctx context.Context, method, group string, ids []string, on bool, ifLeft error) error {
	return errorOf(c.writeEach(group, call{ctx: ctx, method: method, shared: true, take: func(t *turn, ctx context.Context) error {
		if _, err := t.members(ctx, needInstances, ifLeft); err != nil {
			return err
		}
		return t.sendEach(ctx, instancesPerProtection, 0, func(int) request { return t.protectionRequest(on) })
	}}, ids))
}

func (t *turn) protectionRequest(on bool) request {
	ids := idsOf(t.writes)
	input := &autoscaling.SetInstanceProtectionInput{AutoScalingGroupName: &t.group.name, InstanceIds: ids, ProtectedFromScaleIn: &on}
	return request{
		divisible: len(ids) > 1,
		call:      func(ctx context.Context, o option) error { return errorOf(t.api.SetInstanceProtection(ctx, input, o)) },
		acknowledged: func(g *cache) {
			for _, id := range ids {
				g.protections[id] = protection{t.now(), on}
			}
			g.showProtections()
		},
		verify: func(g *cache, w *write, _ outcome) outcome {
			if in, listed := g.known.Instance(w.id); listed && !isLeaving(in.State) {
				return appliedIf(in.Protected == on && isAtRest(in.State))
			}
			return unsent
		},
	}
}

// protection is an acknowledged change to an instance's protection.
type protection struct {
	moment
	on bool
}

// showProtections keeps a stale read from undoing this client's changes in the view.
func (g *cache) showProtections() {
	if len(g.protections) > 0 {
		g.known.instances = slices.Clone(g.known.instances)
		for i, in := range g.known.instances {
			if p, changed := g.protections[in.ID]; changed {
				g.known.instances[i].Protected = p.on
			}
		}
	}
}
