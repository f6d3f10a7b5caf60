package capacity

import (
	"cmp"
	"slices"

	"github.com/asgkit/asgkit/internal/asg"
)

// MaxTerminate is the most instances that one [Terminate] may name.
const MaxTerminate = 100

// Terminate is TerminateInstanceInAutoScalingGroup. It is all or nothing, and ignores scale-in protection.
// Without Decrement the instances are replaced. An instance that is terminating already is left to it, and does not
// lower desired; that is assumed, and [Assumptions] can switch it.
type Terminate struct {
	InstanceIDs []string
	Decrement   bool

	mark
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
		if c.decrements(d, m) {
			units += m.Weight
		}
	}
	if _, err := d.size.Terminate(units, c.Decrement); err != nil {
		return err
	}
	for _, m := range members {
		cause := d.shiftOut(m, c.decrements(d, m))
		d.change(m, cause, func(m *member) {
			m.decremented = m.decremented || c.Decrement
			if !m.State.isEnding() {
				d.beginActivity(m, terminationOf(m), cause)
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
	case m.activity == nil, m.State.IsTerminating(), m.State.IsPending() && d.constants.assume.TerminatePending:
		return nil
	}
	return blockedBy(m.activity.ID, "TERM-09", "instance %s is still %s", m.ID, m.State).about(m.ID)
}

func (c Terminate) decrements(d *draft, m *member) bool {
	switch {
	case !c.Decrement || !m.State.IsTerminating():
		return c.Decrement
	case m.decremented:
		return d.constants.assume.RepeatDecrements
	}
	return d.constants.assume.LateDecrements
}

const maxMoved, maxProtected = 20, 50

func (d *draft) attach(c asg.Attach[Instance]) error {
	if err := cmp.Or(checkBatch(len(c.Instances), maxMoved), d.checkMayJoin()); err != nil {
		return err
	}
	var joining []Instance
	units := 0
	for _, i := range c.Instances {
		if err := d.checkAttachable(i); err != nil {
			return err
		}
		if !slices.ContainsFunc(joining, func(other Instance) bool { return other.ID == i.ID }) {
			i = Instance{ID: i.ID, Zone: i.Zone, Type: i.Type, Spot: i.Spot, Launched: i.Launched}
			joining = append(joining, i)
			units += d.launchSpec().Weigh(i.Type, i.Weight)
		}
	}
	if _, err := d.size.raise(units, "MOVE-02"); err != nil {
		return err
	}
	cause := d.shiftWith(units)
	for _, i := range joining {
		i.Machine, i.Protected = MachineRunning, d.settings.ProtectNew
		d.change(nil, cause, func(m *member) {
			d.initMember(m, i)
			d.beginActivity(m, asg.ActivityAttach, cause)
		})
	}
	return nil
}

func (d *draft) checkAttachable(i Instance) error {
	switch {
	case d.member(i.ID) != nil:
		return refuse(ErrConflict, "MOVE-05", "instance %s is in the group already", i.ID).about(i.ID)
	case i.Machine != "" && i.Machine != MachineRunning:
		return refuse(ErrConflict, "MOVE-06", "instance %s is %s, not running", i.ID, i.Machine).about(i.ID)
	case !d.usesZone(i.Zone):
		return refuse(ErrConflict, "MOVE-04", "instance %s is in zone %q, which the group lacks", i.ID, i.Zone).
			about(i.ID).named(i.Zone)
	}
	return nil
}

// checkMayJoin refuses a request that would add capacity to a group that takes none.
func (d *draft) checkMayJoin() error {
	if err := d.checkNotDeleting(); err != nil {
		return err
	}
	if d.isSuspended(ProcessLaunch) {
		return refuse(ErrConflict, "PROC-05", "the Launch process is suspended")
	}
	return nil
}

// Detach is DetachInstances. The instances keep running. Without Decrement they are replaced.
type Detach struct {
	InstanceIDs []string
	Decrement   bool

	mark
}

func (c Detach) apply(d *draft) error {
	members, err := d.namedIn(c.InstanceIDs, maxMoved, "MOVE-10", InService, Standby)
	if err != nil {
		return err
	}
	return d.moveOut(members, asg.ActivityDetach, c.Decrement, "MOVE-08")
}

// EnterStandby is the operation of that name. Without Decrement the instances are replaced.
type EnterStandby struct {
	InstanceIDs []string
	Decrement   bool

	mark
}

func (c EnterStandby) apply(d *draft) error {
	members, err := d.namedIn(c.InstanceIDs, maxMoved, "MOVE-13", InService)
	if err != nil {
		return err
	}
	return d.moveOut(members, asg.ActivityEnterStandby, c.Decrement, "MOVE-09")
}

func (d *draft) moveOut(members []*member, kind asg.ActivityKind, decrement bool, minRule string) error {
	if decrement {
		if err := d.checkNotDeleting(); err != nil {
			return err
		}
		if _, err := d.size.lower(unitsOf(members), minRule); err != nil {
			return err
		}
	}
	for _, m := range members {
		d.startMove(m, kind, d.shiftOut(m, decrement))
	}
	return nil
}

// ExitStandby is the operation of that name. It always raises desired, even if entering did not lower it.
type ExitStandby struct {
	InstanceIDs []string

	mark
}

func (c ExitStandby) apply(d *draft) error {
	members, err := d.namedIn(c.InstanceIDs, maxMoved, "MOVE-15", Standby)
	if err := cmp.Or(err, d.checkMayJoin()); err != nil {
		return err
	}
	if _, err := d.size.raise(unitsOf(members), "MOVE-16"); err != nil {
		return err
	}
	for _, m := range members {
		d.startMove(m, asg.ActivityExitStandby, d.shiftWith(m.Weight))
	}
	return nil
}

func (d *draft) setProtection(c asg.SetProtection) error {
	members, err := d.namedIn(c.InstanceIDs, maxProtected, "MOVE-21", InService, EnteringStandby, Standby)
	if err != nil {
		return err
	}
	cause := d.cause(ReasonRequest)
	for _, m := range members {
		d.change(m, cause, func(m *member) {
			m.Protected = c.Protected
			if m.Protected && d.protectionStops(m.outgoing) {
				d.deferNewShares(m)
				m.outgoing = ""
			}
		})
	}
	return nil
}

// protectionStops reports whether scale-in protection keeps an instance from being replaced for the given reason.
func (g *Group) protectionStops(reason Reason) bool {
	return reason == ReasonRebalance || reason == ReasonLifetime || reason == ReasonNewShares ||
		reason == ReasonRefresh && g.refresh.plan.Protected != handleRefresh
}

// namedIn is named for a request that takes only instances in the given states.
func (d *draft) namedIn(ids []string, limit int, stateRule string, states ...State) ([]*member, error) {
	members, err := d.named(ids, limit, "MOVE-11")
	if err != nil {
		return nil, err
	}
	for _, m := range members {
		if !slices.Contains(states, m.State) {
			return nil, refuse(ErrConflict, stateRule, "instance %s is %s, not %s", m.ID, m.State, anyOf(states)).
				about(m.ID).named(anyOf(states)).as("wrong state")
		}
	}
	return members, nil
}

func unitsOf(members []*member) (units int) {
	for _, m := range members {
		units += m.Weight
	}
	return units
}
