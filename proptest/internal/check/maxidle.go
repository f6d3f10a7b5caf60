package check

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

var _ = define(overdue("MaxIdle", 134, func(r Rules) bool { return r.MaxIdle > 0 }, maxIdle))

// maxIdle finds the first instance that has no job for too long while the controller is free to remove it.
func maxIdle(e *evidence) (found []history.Finding, pending bool) {
	var spare []string
	spareSince := map[string]time.Time{}
	for m := range e.moments() {
		if m.changed {
			was := spareSince
			spare, spareSince = e.spareInstances(m.at-1), map[string]time.Time{}
			for _, id := range spare {
				if spareSince[id] = was[id]; was[id].IsZero() {
					spareSince[id] = e.Entries[max(m.at-1, 0)].At
				}
			}
		}
		pending = false
		for _, id := range spare {
			n := m.nodes[id]
			if n.jobs > 0 {
				continue
			}
			idle := m.now.Sub(latest(n.emptied, spareSince[id], m.free))
			if pending = true; idle > e.rules.MaxIdle {
				f := finding(m.at, "idle", "%s has had no job for %s with the group above min, and MaxIdle is %s",
					id, roundedUp(idle), trace.Brief(e.rules.MaxIdle))
				if f.Place = e.Place; n.Dead {
					f = e.atListing(f)
				} else if n.Cordoned || e.InstanceAt(id, m.at).Protected {
					f, _ = e.leftBy(f, id, e.rules.MaxIdle)
				}
				return []history.Finding{f}, false
			}
		}
	}
	return nil, pending
}

// spareInstances returns those in service of which any one could go without taking its group below min.
func (e *evidence) spareInstances(at int) (ids []string) {
	for _, group := range e.Driven {
		size := e.GroupAt(group, at).Size
		size.Desired -= e.Shortfall(group, at) // what it has, and not what it wants
		for i := range e.EverIn(group, at) {
			if i.State == capacity.InService && i.Weight <= size.Removable() {
				ids = append(ids, i.ID)
			}
		}
	}
	return ids
}
