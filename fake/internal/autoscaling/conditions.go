package autoscaling

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
)

// injection is a launch failure or a drain limit that a test has turned on.
type injection struct {
	group   string // "" for every group
	failure *capacity.LaunchFailure
	drain   time.Duration
}

// FailLaunches makes the launches of a group fail, or, if group is "", those of every group, with one count for all.
func (s *Service) FailLaunches(now time.Time, group string, f capacity.LaunchFailure) (stop func(time.Time), err error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	return s.inject(now, &injection{group: group, failure: &f}), nil
}

// SlowDrain spaces out the terminations of a group's scale-in or deletion, or, if group is "", of every group's.
func (s *Service) SlowDrain(now time.Time, group string, interval time.Duration) (stop func(time.Time)) {
	return s.inject(now, &injection{group: group, drain: interval})
}

func (s *Service) inject(now time.Time, in *injection) (stop func(time.Time)) {
	s.changeConditions(now, in, func() { s.injections = append(s.injections, in) })
	return func(now time.Time) {
		s.changeConditions(now, in, func() { s.injections = api.Remove(s.injections, in) })
	}
}

// changeConditions runs change, and has the groups that the injection concerns take note at once.
func (s *Service) changeConditions(now time.Time, in *injection, change func()) {
	s.CatchUp(now)
	change()
	for _, name := range s.names {
		if g := s.groups[name]; in.concerns(g) {
			g.core, _ = g.core.Advance(now)
			s.commit(g, s.underConditions(g), nil)
		}
	}
}

func (in *injection) concerns(g *group) bool {
	return in.group == "" || in.group == g.name
}

// underConditions returns g's state, told of the quota and the injections, which it shares with other groups.
func (s *Service) underConditions(g *group) capacity.Group {
	return s.underUse(g, s.machines.Alive())
}

func (s *Service) underUse(g *group, inUse int) capacity.Group {
	conditions := capacity.Conditions{Quota: s.options.Quota, InUse: inUse, LaunchBeforeTerminate: s.launchBeforeTerminate}
	for _, in := range s.injections {
		if !in.concerns(g) {
			continue
		}
		conditions.DrainInterval = max(conditions.DrainInterval, in.drain)
		if in.failure != nil {
			conditions.Failures = append(conditions.Failures, *in.failure)
		}
	}
	if broken := g.specInUse().launch.broken; broken != "" {
		conditions.Failures = append(conditions.Failures, capacity.LaunchFailure{Message: broken})
	}
	conditions.Failures = slices.Concat(conditions.Failures, g.specInUse().launch.misspelt, s.ec2Failures(g))
	core, _ := g.core.Under(s.withBalancers(g, conditions)) // each part was checked on its way in
	return core
}

// countFailures carries the counts of g's latest step over to the injections.
func (s *Service) countFailures(g *group) {
	if len(s.injections) == 0 {
		return
	}
	counted := g.core.Conditions().Failures
	for _, in := range s.injections {
		if in.failure != nil && in.concerns(g) && len(counted) > 0 {
			in.failure.Matched, counted = counted[0].Matched, counted[1:]
		}
	}
}
