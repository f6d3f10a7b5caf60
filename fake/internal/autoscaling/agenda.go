package autoscaling

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// CatchUp runs everything that is due by now, in order of time across the groups.
func (s *Service) CatchUp(now time.Time) {
	for due, pending := s.Next(); pending && !due.After(now); due, pending = s.Next() {
		g := s.agenda[len(s.agenda)-1]
		core, events := s.underConditions(g).Advance(due)
		s.commit(g, core, events)
	}
	s.now = now
}

// Next returns when a group next changes by itself.
func (s *Service) Next() (time.Time, bool) {
	if len(s.agenda) == 0 {
		return time.Time{}, false
	}
	return s.agenda[len(s.agenda)-1].due, true
}

const (
	// shortStretch is always simulated: nothing recurs much faster.
	shortStretch = time.Minute
	// maxWork, in events, is a second or two's worth. A step costs about as much as stepWork events.
	maxWork, stepWork = 1_000_000, 8
)

// CanReach returns an error if simulating up to t is too much work. It finds out on copies of the groups.
func (s *Service) CanReach(t time.Time) error {
	if t.Sub(s.now) <= shortStretch {
		return nil
	}
	work, inUse := 0, s.machines.Alive()
	for _, g := range slices.Backward(s.agenda) {
		if g.due.After(t) || !s.mayRecur(g, t.Sub(s.now)) {
			continue
		}
		core := s.underUse(g, inUse)
		for next, ok := core.Next(); ok && !next.After(t); next, ok = core.Next() {
			var events []capacity.Event
			core, events = core.Advance(next)
			if work += stepWork + len(events); work > maxWork {
				return fmt.Errorf("too long to simulate: group %s would keep changing; advance in shorter steps", g.name)
			}
		}
		inUse = core.Conditions().InUse
	}
	return nil
}

// mayRecur reports whether the group's work could grow with the stretch. If not, its size bounds the work.
func (s *Service) mayRecur(g *group, stretch time.Duration) bool {
	mayAbandon := slices.ContainsFunc(g.core.Hooks(), func(h capacity.Hook) bool { return h.On == capacity.OnLaunch })
	retriesForEver := s.options.Timing.GiveUp == 0 && stretch > time.Hour
	expires := g.spec.MaxInstanceLifetime != nil && stretch > duration(g.spec.MaxInstanceLifetime)
	policiesMayClash := len(g.core.TrackingPolicies()) > 1
	return mayAbandon || retriesForEver || expires || policiesMayClash || len(g.core.Schedules()) > 0
}

// agenda holds the groups that have something due. The soonest is last, where a slice changes most cheaply.
type agenda []*group

func (a *agenda) update(g *group) {
	latestFirst := func(x, y *group) int { return cmp.Or(y.due.Compare(x.due), y.serial-x.serial) }
	if at, listed := slices.BinarySearchFunc(*a, g, latestFirst); listed {
		*a = slices.Delete(*a, at, at+1)
	}
	var pending bool
	if g.due, pending = g.core.Next(); pending {
		at, _ := slices.BinarySearchFunc(*a, g, latestFirst)
		*a = slices.Insert(*a, at, g)
	}
}
