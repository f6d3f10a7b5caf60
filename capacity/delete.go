package capacity

import (
	"slices"

	"github.com/asgkit/asgkit/internal/asg"
)

func (d *draft) deleteGroup(c asg.Delete) error {
	if err := d.checkDelete(c); err != nil || d.deleting {
		return err
	}
	d.deleting = true
	d.resize(Resized{To: Size{}, Reason: ReasonDelete})
	d.setSchedules(nil)
	d.stopBackingOff()
	if d.refresh.active() {
		d.endRefresh(RefreshCancelled)
	}
	if d.pool != nil {
		d.closePool()
	}
	// A wait that has begun is cut short, but terminations from here on run their hooks in full (DEL-10).
	for _, ref := range slices.Collect(d.index.tokens.All()) {
		d.answer(d.member(ref.instanceID), ref.token, Continue, false)
	}
	d.requeue()
	d.finishDeletion()
	return nil
}

func (d *draft) checkDelete(c asg.Delete) error {
	protection := d.settings.DeletionProtection
	switch id, open := d.anOpenActivity(); {
	case protection == asg.PreventAllDeletion, protection == asg.PreventForceDeletion && c.Force:
		return refuse(ErrConflict, "DEL-12", "deletion protection is %s", protection).named(string(protection))
	case c.Force && d.settings.RetainAbandoned:
		return refuse(ErrConflict, "DEL-13", "a group that retains abandoned instances cannot be force deleted")
	case c.Force:
		return nil
	case open:
		return blockedBy(id, "DEL-03", "activity %d is in progress", id)
	case d.tally.warm > 0:
		return refuse(ErrConflict, "DEL-02", "the warm pool still has instances")
	case d.tally.listed > 0:
		return refuse(ErrConflict, "DEL-01", "the group still has instances")
	}
	return nil
}

// terminateAll ends the instances of a group that is being deleted. Neither protection nor suspension stops it (DEL-11).
func (d *draft) terminateAll() {
	cause := d.scalingCause(ReasonScaleIn)
	d.processQueue(queueDeleting, func(m *member) bool {
		if !d.takeDrainSlot() {
			return false
		}
		cause.noteSelected(m.ID)
		d.terminate(m, cause)
		return true
	})
	cause.To = d.tally.capacity
}

func (d *draft) finishDeletion() {
	if d.deleting && d.tally.listed+d.tally.warm == 0 && d.timers[timerGone] == never {
		d.timers[timerGone] = d.after(d.constants.timing.Delete)
	}
}

func (d *draft) checkNotDeleting() error {
	if d.deleting {
		return refuse(ErrDeleting, "DEL-07", "the group is being deleted")
	}
	return nil
}
