package capacity

import "time"

// SetDrainTime says how much longer the load balancers need to drain an instance, where that differs from
// [Conditions.DeregistrationDelay]: it may never have been registered, or have been deregistered earlier (LB-03).
// The instance's activity must be at [StatusDraining].
type SetDrainTime struct {
	InstanceID string
	Remaining  time.Duration

	_ struct{}
}

func (c SetDrainTime) apply(d *draft) error {
	m, err := d.namedOne(c.InstanceID, "")
	switch {
	case err != nil:
		return err
	case c.Remaining < 0:
		return invalid("the time left to drain is negative: %v", c.Remaining)
	case m.phase != draining:
		return refuse(ErrConflict, "", "instance %s is not draining", m.ID).about(m.ID)
	}
	d.change(m, nil, func(m *member) { m.stepAt = min(d.after(c.Remaining), horizon) })
	return nil
}

// drainEnd returns when the load balancers let m go if it leaves service now, or false if it need not wait (LB-02,
// LB-04). A drain that is under way is not restarted.
func (g *Group) drainEnd(m *member) (instant, bool) {
	if m.phase == draining {
		return m.stepAt, true
	}
	delay := g.conditions.DeregistrationDelay
	return min(g.after(delay), horizon), m.State == InService && delay > 0
}
