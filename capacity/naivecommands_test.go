package capacity_test

import (
	"cmp"
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

// apply returns the kind of refusal, or nil.
func (m *naive) apply(command any) error {
	if m.gone {
		return capacity.ErrNotFound
	}
	err := m.carryOut(command)
	if err == nil {
		m.notice()
	}
	return err
}

func (m *naive) carryOut(command any) error {
	switch c := command.(type) {
	case capacity.SetDesired:
		return m.resize(m.min, c.Desired, m.max)
	case capacity.Update: // GRP-09, GRP-10
		least, limit := *cmp.Or(c.Size.Min, &m.min), *cmp.Or(c.Size.Max, &m.max)
		return m.resize(least, *cmp.Or(c.Size.Desired, ptr(min(max(m.desired, least), limit))), limit)
	case capacity.Terminate:
		return m.terminateAll(c)
	case capacity.Detach:
		return m.move(c.InstanceIDs[0], c.Decrement, capacity.Detaching, m.detach, capacity.InService, capacity.Standby)
	case capacity.EnterStandby:
		return m.move(c.InstanceIDs[0], c.Decrement, capacity.EnteringStandby, m.enterStandby, capacity.InService)
	case capacity.ExitStandby:
		return m.leaveStandby(c.InstanceIDs[0])
	case asg.SetProtection:
		n, err := m.named(c.InstanceIDs[0], capacity.InService, capacity.EnteringStandby, capacity.Standby)
		if err == nil {
			n.protected = c.Protected
		}
		return err
	case asg.SetHealth:
		n, err := m.named(c.InstanceID, allStates...)
		if err == nil {
			n.unhealthy = true
		}
		return err
	case capacity.CompleteAction:
		n, err := m.named(c.InstanceID, capacity.PendingWait, capacity.TerminatingWait)
		if err != nil || !n.hooked {
			return capacity.ErrNotFound // HOOK-06
		}
		m.answer(n, c.Result)
	case capacity.Suspend:
		if m.deleting {
			return capacity.ErrDeleting // DEL-08
		}
		m.suspended[c.Processes[0]] = true
	case capacity.Resume:
		delete(m.suspended, c.Processes[0])
	case asg.Delete:
		return m.delete(c.Force)
	}
	return nil
}

func (m *naive) resize(least, desired, limit int) error {
	switch {
	case m.deleting:
		return capacity.ErrDeleting
	case limit < least:
		return capacity.ErrInvalid
	case desired < least:
		return capacity.ErrBelowMin
	case desired > limit:
		return capacity.ErrAboveMax
	}
	m.min, m.desired, m.max = least, desired, limit
	return nil
}

func (m *naive) named(id string, states ...capacity.State) (*node, error) {
	switch n := m.find(id); {
	case n == nil:
		return nil, capacity.ErrNotFound
	case !n.in(states...):
		return nil, capacity.ErrConflict
	default:
		return n, nil
	}
}

func (m *naive) terminateAll(c capacity.Terminate) error {
	nodes := m.where(func(n *node) bool { return slices.Contains(c.InstanceIDs, n.id) })
	switch {
	case len(nodes) == 0:
		return capacity.ErrNotFound
	case c.Decrement && m.deleting:
		return capacity.ErrDeleting
	}
	units := 0
	for _, n := range nodes {
		if n.launching() && !m.assume.TerminatePending || n.in(capacity.EnteringStandby, capacity.Detaching) {
			return capacity.ErrBusy // TERM-09, TERM-10
		}
		if !n.terminating() || n.decremented && m.assume.RepeatDecrements || !n.decremented && m.assume.LateDecrements {
			units += m.weight // TERM-06, TERM-07, TERM-19
		}
	}
	if c.Decrement {
		if err := m.resize(m.min, m.desired-units, m.max); err != nil {
			return err
		}
	}
	for _, n := range nodes {
		if n.decremented = n.decremented || c.Decrement; !n.terminating() {
			m.terminate(n)
		}
	}
	return nil
}

func (m *naive) move(id string, decrement bool, to capacity.State, lasts int, from ...capacity.State) error {
	n, err := m.named(id, from...)
	if err == nil && decrement {
		err = m.resize(m.min, m.desired-m.weight, m.max)
	}
	if err == nil {
		m.enter(n, to, lasts)
	}
	return err
}

func (m *naive) leaveStandby(id string) error {
	n, err := m.named(id, capacity.Standby)
	if err == nil && m.suspended[capacity.ProcessLaunch] && !m.deleting {
		return capacity.ErrConflict // PROC-05
	}
	if err == nil {
		err = m.resize(m.min, m.desired+m.weight, m.max) // MOVE-14
	}
	if err == nil {
		m.enter(n, capacity.Pending, m.exitStandby)
	}
	return err
}

func (m *naive) delete(force bool) error {
	switch {
	case !force && slices.ContainsFunc(m.nodes, func(n *node) bool { return n.next >= 0 }):
		return capacity.ErrBusy // DEL-03
	case !force && len(m.nodes) > 0:
		return capacity.ErrConflict // DEL-01
	case m.deleting:
		return nil // DEL-09
	}
	m.deleting, m.min, m.desired, m.max = true, 0, 0, 0
	for _, n := range m.nodes {
		if n.hooked && n.in(capacity.PendingWait, capacity.TerminatingWait) { // DEL-10
			m.answer(n, capacity.Continue)
		}
	}
	return nil
}
