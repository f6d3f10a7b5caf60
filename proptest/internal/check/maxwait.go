package check

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

var _ = define(overdue("MaxWait", 132, func(r Rules) bool { return r.MaxWait > 0 }, maxWait))

// maxWait finds the first job that waits too long while the controller is free to add capacity.
func maxWait(e *evidence) (found []history.Finding, pending bool) {
	var roomSince time.Time
	for m := range e.moments() {
		room := slices.ContainsFunc(e.Driven, func(name string) bool {
			size := e.GroupAt(name, m.at-1).Size
			return size.Desired < size.Max
		})
		if pending = room && len(m.waiting) > 0; !room {
			roomSince = m.now
		}
		if pending && m.now.Sub(latest(m.waiting[0].Queued, m.free, roomSince)) > e.rules.MaxWait {
			return []history.Finding{e.explainWait(m)}, false
		}
	}
	return nil, pending
}

// explainWait looks for an instance that should be running jobs. The fix is then where it was cordoned, or where the
// controller counts it as capacity.
func (e *evidence) explainWait(m *moment) history.Finding {
	job := m.waiting[0]
	waited := func(kind, why string) history.Finding {
		f := finding(m.at, kind, "job %d has waited %s %s, and MaxWait is %s",
			job.ID, roundedUp(m.now.Sub(job.Queued)), why, trace.Brief(e.rules.MaxWait))
		f.Place = e.Place
		return f
	}
	for _, id := range e.IDs {
		switch n := m.nodes[id]; {
		case !e.InstanceAt(id, m.at).Serving():
		case n.Dead:
			return e.atListing(waited("dead", "while "+id+" is in service with a dead agent"))
		case n.Ready() && n.Cordoned && n.jobs == 0:
			if f, ok := e.leftBy(waited("cordoned", "while "+id+" is cordoned and empty"), id, e.rules.MaxWait); ok {
				return f
			}
		}
	}
	return waited("short", "with the group below max")
}
