package autoscaling

import (
	"cmp"
	"container/heap"
	"fmt"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// CatchUp runs everything that is due by now, in order of time across the groups.
func (s *Service) CatchUp(now time.Time) {
	for len(s.agenda) > 0 && !s.agenda[0].due.After(now) {
		g := s.agenda[0]
		core, events := s.underConditions(g).Advance(g.due)
		s.commit(g, core, events)
	}
	s.now = now
}

// Next returns when a group next changes by itself.
func (s *Service) Next() (time.Time, bool) {
	if len(s.agenda) == 0 {
		return time.Time{}, false
	}
	return s.agenda[0].due, true
}

const (
	// shortStretch is always simulated: the quotas bound what can happen in it.
	shortStretch = time.Hour
	// mostWork, in steps and events, is a few seconds' worth. It covers a whole life of a group at the default quota.
	mostWork = 2_000_000
)

// CanReach returns an error if simulating up to t is too much work. It finds out on copies of the groups.
func (s *Service) CanReach(t time.Time) error {
	if t.Sub(s.now) <= shortStretch {
		return nil
	}
	work, inUse := 0, s.machines.Alive()
	for _, g := range s.agenda {
		if g.due.After(t) {
			continue
		}
		core := s.underUse(g, inUse)
		for next, ok := core.Next(); ok && !next.After(t); next, ok = core.Next() {
			var events []capacity.Event
			core, events = core.Advance(next)
			if work += 1 + len(events); work > mostWork {
				return fmt.Errorf("too long to simulate: over %d changes are due, some in group %s; advance in shorter steps",
					mostWork, g.name)
			}
		}
		inUse = core.Conditions().InUse
	}
	return nil
}

// agenda is a heap of the groups that have something due, soonest first.
type agenda []*group

func (a *agenda) update(g *group) {
	due, pending := g.core.Next()
	g.due = due
	switch listed := g.agendaIndex >= 0; {
	case pending && listed:
		heap.Fix(a, g.agendaIndex)
	case pending:
		heap.Push(a, g)
	case listed:
		heap.Remove(a, g.agendaIndex)
	}
}

func (a *agenda) Len() int { return len(*a) }

func (a *agenda) Less(i, j int) bool {
	x, y := (*a)[i], (*a)[j]
	return cmp.Or(x.due.Compare(y.due), x.serial-y.serial) < 0
}

func (a *agenda) Swap(i, j int) {
	h := *a
	h[i], h[j] = h[j], h[i]
	h[i].agendaIndex, h[j].agendaIndex = i, j
}

func (a *agenda) Push(x any) {
	g, _ := x.(*group)
	g.agendaIndex = len(*a)
	*a = append(*a, g)
}

func (a *agenda) Pop() any {
	last := len(*a) - 1
	g := (*a)[last]
	g.agendaIndex = -1
	*a = slices.Delete(*a, last, last+1)
	return g
}
