package capacity

import (
	"slices"

	"github.com/asgkit/asgkit/internal/asg"
)

// rebalance is AZRebalance: it launches in the emptiest zone, and makes an instance of the fullest one outgoing.
// It waits for the group to be at its desired capacity, and leaves alone a zone where launches fail.
func (d *draft) rebalance() {
	if !d.mayBeUnbalanced() || d.refresh.active() || !d.mayLaunch() {
		return
	}
	l := d.newLauncher()
	var cause *Cause
	for d.atDesired() {
		victim := d.victimAmong(false, true)
		if victim == nil || victim.State != InService {
			return
		}
		surplus := d.spotSurplus(d.launchSpec()) // once the victim has gone
		if victim.Spot {
			surplus -= victim.Weight
		}
		spot := surplus < 0
		zone, open := l.emptiestOpen(spot)
		room := d.tally.outgoing == 0 || d.canSurge(victim, d.surgeCeiling())
		if !open || !room || d.usesZone(victim.Zone) && !d.isUneven(d.tally.zone(victim.Zone).units, zone.units) {
			return
		}
		if cause == nil {
			cause, d.rebalanced = d.cause(ReasonRebalance), nil
			cause.Zones = d.zoneCounts()
		}
		if !l.launchIn(zone.name, spot, asg.ActivityLaunch, cause) {
			// The attempt itself set off a counted failure. The next pass looks for another zone.
			d.changes++
			return
		}
		d.change(victim, nil, func(m *member) { m.outgoing = ReasonRebalance })
		cause.To = d.tally.capacity
		if !slices.ContainsFunc(d.rebalanced, func(z asg.ZoneCount) bool { return z.Zone == zone.name }) {
			d.rebalanced = append(d.rebalanced, asg.ZoneCount{Zone: zone.name, Instances: zone.instances})
		}
	}
}

// atDesired reports whether the group is neither short, nor over by enough for a scale-in to end an instance.
func (g *Group) atDesired() bool {
	if g.gap() >= 0 {
		return g.gap() == 0
	}
	victim := g.chooseVictim()
	return victim != nil && victim.Weight > -g.gap()
}

// isUneven reports whether moving one instance would bring two zones closer. The threshold is assumed (PICK-09).
func (g *Group) isUneven(fuller, emptier int) bool {
	return fuller-emptier >= 2*g.maxWeight()
}

func (g *Group) mayBeUnbalanced() bool {
	if g.deleting || g.isSuspended(ProcessAZRebalance, ProcessLaunch) {
		return false
	}
	fullest, emptiest := 0, largest
	for _, zone := range g.tally.zones {
		if zone.units > 0 && !g.usesZone(zone.name) {
			return true
		}
		fullest = max(fullest, zone.units)
	}
	for _, name := range g.settings.Zones {
		emptiest = min(emptiest, g.tally.zone(name).units)
	}
	return g.isUneven(fullest, emptiest)
}

// emptiestOpen returns the emptiest zone in which a launch would work.
func (l *launcher) emptiestOpen(spot bool) (zoneTally, bool) {
	for _, zone := range l.emptiestFirst(func(z zoneTally) int { return z.units }) {
		for _, t := range l.types {
			if l.conditions.failureAt(place{zone.name, t.Name, spot}) == nil {
				return zone, true
			}
		}
	}
	return zoneTally{}, false
}

func (g *Group) zoneCounts() (counts []asg.ZoneCount) {
	for _, name := range g.settings.Zones {
		counts = append(counts, asg.ZoneCount{Zone: name, Instances: g.tally.zone(name).instances})
	}
	for _, zone := range g.tally.zones {
		if zone.instances > 0 && !g.usesZone(zone.name) {
			counts = append(counts, asg.ZoneCount{Zone: zone.name, Instances: zone.instances})
		}
	}
	return counts
}
