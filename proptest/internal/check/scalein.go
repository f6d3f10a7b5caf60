package check

import (
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

// findLowerings returns the changes of size that the controller must answer for if AWS picks an instance.
func (e *evidence) findLowerings() map[capacity.Resized]*history.Call {
	lowerings := map[capacity.Resized]*history.Call{}
	for at, event := range facts[*history.Event](e.History) {
		resize, ok := event.Event.(capacity.Resized)
		if !ok || !e.known.Answers(event) {
			continue
		}
		// A decrement for an instance in service is fair, even if AWS was about to replace it and so takes another.
		if fair := resize.Reason == capacity.ReasonRequest && e.seemedCapacity(e.movedBy(at), event.By, at); !fair {
			lowerings[resize] = event.By
		}
	}
	return lowerings
}

// seemedCapacity reports whether an instance is capacity at a position, or someone has put it in standby since the
// controller last looked before a call.
func (e *evidence) seemedCapacity(id string, call *history.Call, at int) bool {
	now := e.InstanceAt(id, at)
	read, hasRead := e.LastRead(now.Group, call.Position)
	return now.State.IsCapacity() ||
		now.State == capacity.Standby && now.By() == nil && (!hasRead || e.InstanceAt(id, read).State.IsCapacity())
}

// culprit divides a scale-in's surplus between the controller's calls that are judged, and everyone else. It returns
// the latest such call that has a share in it, or nil, and the units that are not their doing.
func (e *evidence) culprit(
	cause *capacity.Cause, judged func(*history.Call) bool,
) (latest *history.Call, by capacity.Resized, othersShare int) {
	surplus := func(size capacity.Size) int { return max(cause.From-size.Desired, 0) }
	share, total := 0, 0
	for _, resize := range cause.Resizes {
		total = surplus(resize.To)
		switch call, added := e.lowerings[resize], total-surplus(resize.From); {
		case added < 0:
			share = max(share+added, 0)
		case added > 0 && call != nil && judged(call):
			share, latest, by = share+added, call, resize
		}
	}
	if share == 0 {
		latest = nil
	}
	return latest, by, total - share
}

// soleCause returns the controller's call behind a change of an instance, or nil if that is a scale-in in which anyone
// else has a share.
func (e *evidence) soleCause(i history.Instance) *history.Call {
	if i.Change == nil {
		return i.By()
	}
	change, _ := i.Change.Event.(capacity.InstanceChanged)
	if change.Cause == nil || change.Cause.Reason != capacity.ReasonScaleIn {
		return i.By()
	}
	if call, _, othersShare := e.culprit(change.Cause, func(*history.Call) bool { return true }); othersShare == 0 {
		return call
	}
	return nil
}

// beginsToTerminate reports whether a change is the start of an instance's termination.
func beginsToTerminate(e capacity.InstanceChanged) bool {
	return e.Instance.State.IsTerminating() && !e.From.IsTerminating()
}
