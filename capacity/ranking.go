package capacity

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity/internal/tree"
)

// TerminationPolicy chooses among the instances that a scale-in may end. The values are the API's.
type TerminationPolicy string

// The termination policies. Ties that are left follow [Options.Seed].
const (
	// PolicyDefault applies the allocation strategy, the oldest configuration, the oldest template and the closest to
	// the next hour, in that order. It is not oldest first.
	PolicyDefault TerminationPolicy = "Default"
	// PolicyAllocationStrategy ends the instance types that come latest in [LaunchSpec.Types], or not at all.
	PolicyAllocationStrategy        TerminationPolicy = "AllocationStrategy"
	PolicyClosestToNextInstanceHour TerminationPolicy = "ClosestToNextInstanceHour"
	PolicyNewestInstance            TerminationPolicy = "NewestInstance"
	PolicyOldestInstance            TerminationPolicy = "OldestInstance"
	PolicyOldestLaunchConfiguration TerminationPolicy = "OldestLaunchConfiguration"
	PolicyOldestLaunchTemplate      TerminationPolicy = "OldestLaunchTemplate"
)

func (p TerminationPolicy) validate() error {
	switch p {
	case PolicyDefault, PolicyAllocationStrategy, PolicyClosestToNextInstanceHour, PolicyNewestInstance,
		PolicyOldestInstance, PolicyOldestLaunchConfiguration, PolicyOldestLaunchTemplate:
		return nil
	}
	return refuse(ErrInvalid, "PICK-12", "no such termination policy: %s", p).named(string(p))
}

// ranking orders the victims index: by market, zone, the policies, and last by the seed.
//
// Closeness to the next instance hour changes with the time, but only by turning round. So the index is sorted by the
// second of the hour at which each instance launched, and best starts from the current second.
type ranking struct {
	policies []TerminationPolicy
	spec     *LaunchSpec
	types    []InstanceType
	seed     uint64
	// hourAt is the place of the hour among the policies, or -1.
	hourAt int
}

const secondsPerHour = 3600

func (g *Group) newRanking() *ranking {
	r := &ranking{spec: g.launchSpec(), types: g.launchSpec().types(), seed: g.world.seed}
	listed := g.settings.TerminationPolicies
	if len(listed) == 0 {
		listed = []TerminationPolicy{PolicyDefault}
	}
	for _, policy := range listed {
		switch {
		case policy != PolicyDefault:
			r.policies = append(r.policies, policy)
		case len(r.types) > 1:
			r.policies = append(r.policies, PolicyAllocationStrategy)
			fallthrough
		default:
			r.policies = append(r.policies,
				PolicyOldestLaunchConfiguration, PolicyOldestLaunchTemplate, PolicyClosestToNextInstanceHour)
		}
	}
	r.hourAt = slices.Index(r.policies, PolicyClosestToNextInstanceHour)
	return r
}

func (r *ranking) order(a, b *member) int {
	if order := comparePlace(a, b.Spot, b.Zone); order != 0 {
		return order
	}
	return r.compareFrom(a, b, 0)
}

// compareAt says which of two instances the policies end first at the given time.
func (r *ranking) compareAt(a, b *member, now time.Time) int {
	return r.compareFrom(a, b, hourStart(now))
}

func (r *ranking) compareFrom(a, b *member, second int64) int {
	if order := r.compareBy(r.policies, a, b, second); order != 0 {
		return order
	}
	return cmp.Compare(draw(r.seed, saltVictim, a.Serial), draw(r.seed, saltVictim, b.Serial))
}

func (r *ranking) compareBy(policies []TerminationPolicy, a, b *member, second int64) (order int) {
	for _, policy := range policies {
		switch policy {
		case PolicyOldestInstance:
			order = a.Launched.Compare(b.Launched)
		case PolicyNewestInstance:
			order = b.Launched.Compare(a.Launched)
		case PolicyClosestToNextInstanceHour:
			order = cmp.Compare(secondsFrom(second, a), secondsFrom(second, b))
		case PolicyAllocationStrategy:
			order = cmp.Compare(r.priority(b), r.priority(a))
		case PolicyOldestLaunchConfiguration:
			if order = compareBool(b.Source.IsConfiguration, a.Source.IsConfiguration); order == 0 && a.Source.IsConfiguration {
				order = cmp.Compare(a.Source.Version, b.Source.Version)
			}
		case PolicyOldestLaunchTemplate:
			if a.Source != b.Source {
				order = cmp.Compare(r.versionInUse(a), r.versionInUse(b))
			}
		}
		if order != 0 {
			break
		}
	}
	return order
}

// best returns the instance that the policies end first in one market and zone, or nil.
func (r *ranking) best(victims tree.Tree[*member], spot bool, zone string, now time.Time) *member {
	first := victims.Seek(func(m *member) bool { return comparePlace(m, spot, zone) >= 0 })
	if first == nil || comparePlace(first, spot, zone) != 0 {
		return nil
	}
	if r.hourAt < 0 {
		return first
	}
	beforeHour := func(m *member) int {
		return cmp.Or(comparePlace(m, spot, zone), r.compareBy(r.policies[:r.hourAt], m, first, 0))
	}
	second := hourStart(now)
	next := victims.Seek(func(m *member) bool { return cmp.Or(beforeHour(m), cmp.Compare(secondsFrom(0, m), second)) >= 0 })
	if next != nil && beforeHour(next) == 0 {
		return next
	}
	return first
}

func (r *ranking) priority(m *member) int {
	if at := r.spec.indexOf(m.Type); at >= 0 {
		return at
	}
	return len(r.types)
}

// versionInUse returns the version of m's template, or -1 if the group no longer launches from that template.
func (r *ranking) versionInUse(m *member) int {
	if !m.Source.IsConfiguration && slices.ContainsFunc(r.types, func(t InstanceType) bool { return t.Source.ID == m.Source.ID }) {
		return m.Source.Version
	}
	return -1
}

func comparePlace(m *member, spot bool, zone string) int {
	return cmp.Or(compareBool(m.Spot, spot), strings.Compare(m.Zone, zone))
}

// hourStart returns the first second of the hour at which an instance's next hour can begin.
func hourStart(now time.Time) int64 {
	return wrapHour(now.Unix() + 1)
}

// secondsFrom returns how long after the given second of the hour m's next hour begins.
func secondsFrom(second int64, m *member) int64 {
	return wrapHour(m.Launched.Unix() - second)
}

func wrapHour(seconds int64) int64 {
	return (seconds%secondsPerHour + secondsPerHour) % secondsPerHour
}
