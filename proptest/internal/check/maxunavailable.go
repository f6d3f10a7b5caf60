package check

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

var _ = define(invariant{
	name: "MaxUnavailable", rank: 120, on: func(r Rules) bool { return r.MaxUnavailable != nil }, find: maxUnavailable,
})

// maxUnavailable finds the first time that the controller drains or ends an instance that the group cannot spare.
func maxUnavailable(e *evidence) []history.Finding {
	for at, entry := range e.Entries {
		var id string
		var call *history.Call
		var place history.Place
		switch f := entry.Fact.(type) {
		case history.Drain:
			id, place = f.ID, f.Place
		case *history.Work:
			if f.By != nil {
				id, call = f.Node.InstanceID, f.By
			}
		case *history.Machine:
			id, call = f.ID, f.By
		case *history.Event:
			if change, ok := f.Event.(capacity.InstanceChanged); ok {
				if call = e.soleCause(e.InstanceAt(change.Instance.ID, at)); call != nil {
					id = change.Instance.ID
				}
			}
		}
		if e.InstanceAt(id, at).Group != e.Group() || !e.isAvailable(id, at-1) || e.isAvailable(id, at) ||
			slices.ContainsFunc(e.marks[id], func(m mark) bool { return m.named && m.at <= at }) {
			continue
		}
		size := e.intendedSize(at).Lo
		start, end := e.lastLook(at, call)
		if !e.NodeAt(id, start).Ready() { // it has come to work unseen
			continue
		}
		if down := size - e.availableUnits(at, start, end); down > *e.rules.MaxUnavailable {
			f := finding(at, "unavailable", "with %s out of work, %d of the group's %d are unavailable, and MaxUnavailable is %d",
				id, down, size, *e.rules.MaxUnavailable)
			if f.Step, f.Place = entry.During, place; call != nil {
				f = f.ByCall(call)
			}
			// A drain shows at one call if the node has jobs and at another if not, but both begin with the cordon.
			for _, earlier := range e.Entries[:at] {
				if cordon := cordonOf(earlier.Fact, id); cordon != nil {
					f.Also = []history.Key{{Invariant: "MaxUnavailable", Place: cordon.Place}}
				}
			}
			return []history.Finding{f}
		}
	}
	return nil
}

// isAvailable reports whether an instance can work, as far as its group and its node show. One that the controller has set aside
// works on, also while it is taken back. One that someone else has ended in EC2 is listed as it was until the group notices.
func (e *evidence) isAvailable(id string, at int) bool {
	var working, stoppedByController bool
	var last history.Instance
	for _, now := range e.Changes(id) {
		if now.Since > at {
			break
		}
		own := now.By() != nil
		if now.Up() || last.Up() {
			stoppedByController = own && !now.Up()
		}
		if now.State != last.State {
			working = now.State == capacity.InService || working && own && (isAside(now.State) || now.State.IsPending())
		}
		last = now
	}
	return working && !stoppedByController && !e.drained(id, at) && e.NodeAt(id, at).Ready()
}

// lastLook returns the positions between which the controller made the reads that it acted on.
func (e *evidence) lastLook(at int, call *history.Call) (start, end int) {
	read := e.startOfDrain(at)
	if call != nil {
		read, _ = e.LastRead(e.Group(), call.Position)
	} else if e.HasWorkload { // the drain of an empty node takes no time
		read, _ = e.LastRead(e.Group(), at)
	}
	if look := e.lastOutside(at, func(c *history.Call) bool { return c.ReadOnly }); e.HasWorkload && look != nil {
		return min(read, e.PositionAt(look.At.Add(-time.Second))), look.Position // a look at the cluster may take several calls
	}
	return read, read
}

// availableUnits counts too the instances that others have taken since a look, which may have seen them at any time in it.
func (e *evidence) availableUnits(at, start, end int) (units int) {
	for instance := range e.EverIn(e.Group(), at) {
		node := e.NodeAt(instance.ID, at)
		byOthers := e.soleCause(instance) == nil && !node.Deleted || node.Dead || node.Dark
		if e.isAvailable(instance.ID, at) || byOthers && !e.drained(instance.ID, at) && e.wasAvailable(instance.ID, start, end) {
			units += instance.Weight
		}
	}
	return units
}

// wasAvailable reports whether an instance was available at any position from start to end.
func (e *evidence) wasAvailable(id string, start, end int) bool {
	for at := start; at <= end; at++ {
		if e.isAvailable(id, at) {
			return true
		}
	}
	return false
}

// startOfDrain returns the position of the read on which a drain may have begun. The harness hears only of its end, so that
// is the first read since the controller last moved something on.
func (e *evidence) startOfDrain(at int) int {
	read, _ := e.LastRead(e.Group(), at)
	for _, entry := range slices.Backward(e.Entries[:at]) {
		switch f := entry.Fact.(type) {
		case history.Drain:
			return read
		case history.Begin:
			if f.Method != "" {
				return read
			}
		case history.Send:
			if f.IsWrite() {
				return read
			} else if _, shows := f.Shows(e.Group()); shows {
				read = f.Position
			}
		}
	}
	return read
}
