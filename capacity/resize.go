package capacity

import (
	"cmp"
	"slices"
)

// SetDesired is SetDesiredCapacity. Lowering desired lets the group choose which instances to end.
type SetDesired struct {
	Desired int
	// HonorCooldown has the request refused with [ErrBusy] during an activity and the cooldown after it.
	HonorCooldown bool

	mark
}

func (c SetDesired) apply(d *draft) error {
	next, err := d.size.SetDesired(c.Desired)
	if err := cmp.Or(d.checkNotDeleting(), err); err != nil {
		return err
	}
	if c.HonorCooldown {
		if err := d.checkCooledDown("SET-06"); err != nil {
			return err
		}
	}
	d.resize(Resized{To: next, Reason: ReasonSetDesired})
	return nil
}

// Update is UpdateAutoScalingGroup.
type Update struct {
	Size SizeUpdate
	// Settings, if not nil, replace the group's. Start from [Group.Settings]. Running instances stay as they are, but
	// for their weights and new shares of Spot and On-Demand.
	Settings *Settings

	mark
}

func (c Update) apply(d *draft) error {
	next, err := d.size.Update(c.Size)
	if err := cmp.Or(d.checkNotDeleting(), err); err != nil {
		return err
	}
	before := d.settings
	if c.Settings != nil {
		if err := d.configure(*c.Settings); err != nil {
			return err
		}
		if !d.settings.indexesLike(before) {
			d.reindex(ReasonUpdate, nil)
			d.stopBackingOff()
		}
	}
	d.resize(Resized{To: next, Reason: ReasonUpdate})
	d.noteNewShares(&before.Launch)
	return nil
}

// resize stores event.To, which has been checked, and fills in when, from what and by whom.
func (d *draft) resize(event Resized) {
	next := event.To
	if next == d.size {
		return
	}
	event.At, event.From, event.Actor = d.time(), d.size, d.actor
	d.emit(event)
	d.notePoolChange(func() { d.size = next })
	if event.From.Desired == next.Desired {
		return
	}
	latest := d.resizes[max(len(d.resizes)+1-maxResizes, 0):]
	d.resizes = append(slices.Clip(latest), event)
	d.surplusNoted = false
	if event.Reason != ReasonPolicy {
		d.cooldown.override, d.cooldown.stepping = nil, false
	}
}

// shiftDesired moves desired for a request that names or launches instances, and returns the cause to give their
// activities. The caller has checked the whole request against the bounds.
func (d *draft) shiftDesired(units int) *Cause {
	next := d.size
	next.Desired += units
	cause := d.cause(ReasonRequest)
	cause.From, cause.To = d.size.Desired, next.Desired
	d.resize(Resized{To: next, Reason: ReasonRequest})
	return cause
}

// shiftWith is shiftDesired for an instance that itself makes up the difference, so that the change is no reason for a
// later launch or termination.
func (d *draft) shiftWith(units int) *Cause {
	pending := d.resizes
	defer func() { d.resizes = pending }()
	return d.shiftDesired(units)
}

// shiftOut moves desired for a member that a request takes out. If the member was not capacity to begin with, the
// decrement falls on another instance (MOVE-18).
func (d *draft) shiftOut(m *member, decrement bool) *Cause {
	units := 0
	if decrement {
		units = -m.Weight
	}
	if m.State.IsCapacity() && m.outgoing == "" {
		return d.shiftWith(units)
	}
	return d.shiftDesired(units)
}
