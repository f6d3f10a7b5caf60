package capacity

// MaxTerminate is the most instances that one [Terminate] may name.
const MaxTerminate = 100

// Terminate is TerminateInstanceInAutoScalingGroup. It is all or nothing, and ignores scale-in protection.
// Without Decrement the instances are replaced. An instance that is terminating already is left to it, and does not
// lower desired; that is assumed, and [Assumptions] can switch it.
type Terminate struct {
	InstanceIDs []string
	Decrement   bool

	_ struct{}
}

func (c Terminate) apply(d *draft) error {
	members, err := d.named(c.InstanceIDs, MaxTerminate, "TERM-04")
	if err != nil {
		return err
	}
	if c.Decrement {
		if err := d.checkNotDeleting(); err != nil {
			return err
		}
	}
	units := 0
	for _, m := range members {
		if err := c.check(d, m); err != nil {
			return err
		}
		units += m.Weight * count(c.decrements(d, m))
	}
	if _, err := d.size.Terminate(units, c.Decrement); err != nil {
		return err
	}
	for _, m := range members {
		cause := d.shiftOut(m, c.decrements(d, m))
		d.change(m, cause, func(m *member) {
			m.decremented = m.decremented || c.Decrement
			if !m.State.isEnding() {
				d.depart(m, terminationOf(m), cause)
			}
		})
	}
	return nil
}

func (c Terminate) check(d *draft, m *member) error {
	switch {
	case m.State.IsWarm() && !m.State.IsRetained():
		return refuse(ErrConflict, "TERM-12", "instance %s is in the warm pool", m.ID).about(m.ID)
	case m.State.IsRetained() && c.Decrement:
		return refuse(ErrConflict, "TERM-18", "instance %s is retained, and cannot lower desired", m.ID).about(m.ID)
	case m.activity == nil, m.State.IsTerminating(), m.State.IsPending() && d.world.assume.TerminatePending:
		return nil
	}
	return blockedBy(m.activity.ID, "TERM-09", "instance %s is still %s", m.ID, m.State).about(m.ID)
}

func (c Terminate) decrements(d *draft, m *member) bool {
	switch {
	case !c.Decrement || !m.State.IsTerminating():
		return c.Decrement
	case m.decremented:
		return d.world.assume.RepeatDecrements
	}
	return d.world.assume.LateDecrements
}
