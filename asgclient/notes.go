package asgclient

import (
	"maps"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// departure is what the client knows of an instance that has left its group, or is leaving.
type departure struct {
	at         time.Time
	terminated bool // for good; otherwise it may only have been detached, and may come back
	unlisted   bool // a read has since left it out
}

// protection is an acknowledged change to an instance's scale-in protection.
type protection struct {
	moment
	on bool
}

// depart notes that instances are terminating, or were found to be in no group.
func (g *cache) depart(terminated bool, ids ...string) {
	for _, id := range ids {
		g.departures[id] = departure{at: time.Now(), terminated: terminated}
	}
	g.applyNotes()
}

// isUnseen reports whether an instance is neither listed nor known to have gone.
func (g *cache) isUnseen(id string) bool {
	return !g.known.lists(id) && g.departures[id].at.IsZero()
}

// reviewNotes learns from a new read which instances have gone, and which notes are no longer needed.
func (g *cache) reviewNotes(start moment, end time.Time, read View) {
	if g.window.passed(g.readEnd, start.at) && !read.pooled { // an instance that is missing may be in the pool
		for _, in := range g.known.instances {
			if !read.lists(in.ID) && g.departures[in.ID].at.IsZero() {
				g.departures[in.ID] = departure{at: end}
			}
		}
	}
	for id, d := range g.departures {
		switch in, listed := read.Instance(id); {
		case !listed && start.at.Sub(d.at) > retention:
			delete(g.departures, id)
		case !listed:
			g.departures[id] = departure{d.at, d.terminated, true}
		case g.window.passed(d.at, start.at) && (!d.terminated || in.State.IsRetained()):
			delete(g.departures, id) // attached again, or kept by a lifecycle hook: either can be terminated anew
		}
	}
	maps.DeleteFunc(g.protections, func(_ string, p protection) bool { return p.seq < start.seq && g.window.passed(p.at, start.at) })
}

// applyNotes keeps a stale read from bringing an instance back, or undoing a change to its protection.
func (g *cache) applyNotes() {
	instances := make([]Instance, 0, len(g.known.instances))
	for _, in := range g.known.instances {
		if p, changed := g.protections[in.ID]; changed {
			in.Protected = p.on
		}
		if d, departed := g.departures[in.ID]; departed && (d.unlisted || !d.terminated) {
			continue
		} else if departed && !isLeaving(in.State) {
			in.State = capacity.Terminating
		}
		instances = append(instances, in)
	}
	g.known.instances = instances
}

// isLeaving reports whether an instance will end with no further terminate call.
func isLeaving(s capacity.State) bool {
	return s.IsKnown() && s.IsTerminating() && !s.IsRetained()
}
