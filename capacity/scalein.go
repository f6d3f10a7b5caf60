package capacity

import (
	"cmp"
	"slices"
)

// scaleIn ends instances of the group's own choosing until it is down to desired. A weighted group stops short of
// going under (WT-03).
func (d *draft) scaleIn() {
	if d.gap() >= 0 || d.isSuspended(ProcessTerminate) {
		return
	}
	cause := d.scalingCause(ReasonScaleIn)
	for d.gap() < 0 {
		victim := d.chooseVictim()
		if victim == nil {
			d.noteAllProtected()
			break
		}
		if victim.Weight > -d.gap() {
			d.resizes = nil
			break
		}
		if !d.takeDrainSlot() {
			break
		}
		cause.noteSelected(victim.ID)
		if d.poolTakesBack(victim) {
			d.send(victim, ActivityPoolReturn, cause)
		} else {
			d.end(victim, cause)
		}
	}
	cause.To = d.tally.capacity
}

// noteAllProtected records, once, that the surplus has to stay (PICK-06).
func (d *draft) noteAllProtected() {
	if overshoot := -d.gap() < d.heaviest() && d.size.Desired > 0; overshoot || d.surplusNoted {
		return
	}
	d.surplusNoted = true
	d.note(Activity{Kind: ActivityAllProtected, Status: StatusCancelled, Cause: d.scalingCause(ReasonScaleIn)})
}

// expendable reports whether a scale-in may choose m. Pending instances are candidates like any other (PICK-11).
func (m *member) expendable() bool {
	return m.State.IsCapacity() && m.outgoing == "" && !m.shielded()
}

// chooseVictim picks the market that is over its share, then the fullest zone, then by the policies (PICK-01, PICK-03).
// It returns nil if every instance is protected.
func (g *Group) chooseVictim() *member {
	spotFirst := g.spotSurplus(g.launchSpec()) > 0
	if victim := g.victimAmong(spotFirst); victim != nil {
		return victim
	}
	return g.victimAmong(!spotFirst)
}

// victimAmong picks among the instances of the given markets.
func (g *Group) victimAmong(spot ...bool) *member {
	var best candidate
	for _, zone := range g.tally.zones {
		for _, market := range spot {
			c, found := g.ranking.best(g.index.victims, market, zone.name, g.time())
			if found && (best.cohort == nil || g.goesBefore(c, best)) {
				best = c
			}
		}
	}
	return g.member(best.id)
}

func (g *Group) goesBefore(a, b candidate) bool {
	return cmp.Or(
		compareBool(g.usesZone(a.Zone), g.usesZone(b.Zone)),
		cmp.Compare(g.tally.zone(b.Zone).units, g.tally.zone(a.Zone).units),
		g.ranking.compareAt(a, b, g.time()),
	) < 0
}

func (g *Group) usesZone(zone string) bool {
	return slices.Contains(g.settings.Zones, zone)
}
