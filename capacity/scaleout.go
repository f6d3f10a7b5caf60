package capacity

import (
	"cmp"
	"slices"
)

// launchOutcome says how the launches of a pass went.
type launchOutcome struct {
	succeeded bool
	// fellShort is set if a failure left the group or its pool short.
	fellShort bool
}

func (o launchOutcome) and(other launchOutcome) launchOutcome {
	return launchOutcome{o.succeeded || other.succeeded, o.fellShort || other.fellShort}
}

// launcher makes the launches of one decision. It remembers where they failed, so as to try each place once.
type launcher struct {
	*draft
	launchOutcome
	types  []InstanceType
	failed []place
}

type place struct {
	zone, instanceType string
	spot               bool
}

func (d *draft) newLauncher() *launcher {
	return &launcher{draft: d, types: d.launchSpec().types()}
}

// launchSpec returns what the group launches now: during a refresh, its desired configuration (REFR-05).
func (g *Group) launchSpec() *LaunchSpec {
	if g.refresh.plan.Launch != nil && (g.refresh.Status == RefreshInProgress || g.refresh.Status == RefreshBaking) {
		return g.refresh.plan.Launch
	}
	return &g.settings.Launch
}

// scaleOut fills the gap: first for the instances that this pass is replacing, then for the rest.
func (d *draft) scaleOut() launchOutcome {
	if d.gap() <= 0 || !d.mayLaunch() {
		return launchOutcome{}
	}
	l := d.newLauncher()
	for _, owed := range d.owed {
		l.fill(max(d.gap()-owed.units, 0), d.cause(owed.reason))
	}
	l.fill(0, d.scalingCause(ReasonScaleOut))
	l.fellShort = d.gap() > 0
	d.resizes = nil
	return l.launchOutcome
}

// fill launches until the gap is down to the given units, or nothing more can be had.
func (l *launcher) fill(gap int, cause *Cause) {
	// A failed launch still says what capacity it was after.
	cause.To = cause.From + max(l.gap()-gap, 0)
	for l.gap() > gap {
		if !l.takeSpare(cause) && !l.launchInShortMarket(cause) {
			return
		}
	}
	cause.To = l.tally.capacity
}

// launchInShortMarket launches in a market that is below its share. Neither stands in for the other (FAIL-07).
func (l *launcher) launchInShortMarket(cause *Cause) bool {
	spotGap := -l.spotSurplus(l.launchSpec())
	return l.gap() > spotGap && l.launchAnywhere(false, cause) || spotGap > 0 && l.launchAnywhere(true, cause)
}

func (l *launcher) launchAnywhere(spot bool, cause *Cause) bool {
	zones := l.emptiestFirst(func(z zoneTally) int { return z.units })
	share := (l.size.Desired + len(zones) - 1) / len(zones)
	for _, zone := range zones {
		if l.settings.BalancedOnly && zone.units >= share {
			break
		}
		if l.launchIn(zone.name, spot, ActivityLaunch, cause) {
			return true
		}
	}
	return false
}

// emptiestFirst returns the group's zones in the order in which to try them (PICK-07). Ties follow the seed.
func (g *Group) emptiestFirst(fullness func(zoneTally) int) []zoneTally {
	names := g.settings.Zones
	first := int(g.draw(saltZone, g.instancesMade) % uint64(len(names)))
	zones := make([]zoneTally, len(names))
	for i := range zones {
		zones[i] = g.tally.zone(names[(first+i)%len(names)])
	}
	slices.SortStableFunc(zones, func(a, b zoneTally) int { return cmp.Compare(fullness(a), fullness(b)) })
	return zones
}

// launchIn launches the first instance type that can be had in the zone. If none can, it writes a failed activity.
func (l *launcher) launchIn(zone string, spot bool, kind ActivityKind, cause *Cause) bool {
	var failure *LaunchFailure
	for _, t := range l.types {
		at := place{zone, t.Name, spot}
		if slices.Contains(l.failed, at) {
			continue
		}
		if failure = l.attempt(at); failure == nil {
			l.launch(at, t.Source, kind, cause)
			return true
		}
		l.failed = append(l.failed, at)
	}
	if failure != nil {
		l.note(Activity{Kind: kind, Status: StatusFailed, Zone: zone, Cause: cause, Problem: &Problem{Launch: failure}})
	}
	return false
}

func (l *launcher) launch(at place, source Source, kind ActivityKind, cause *Cause) {
	l.succeeded = true
	l.change(nil, cause, func(m *member) {
		l.enrol(m, Instance{
			Zone: at.zone, Type: at.instanceType, Spot: at.spot, Source: source,
			Protected: l.settings.ProtectNew && kind == ActivityLaunch,
		})
		l.depart(m, kind, cause)
	})
}

// heaviest returns the largest weight that the group launches.
func (g *Group) heaviest() int {
	weight := 1
	for _, t := range g.launchSpec().Types {
		weight = max(weight, t.Weight)
	}
	return weight
}
