package capacity

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

const minLifetime, maxLifetime = 24 * time.Hour, 365 * 24 * time.Hour

// limits bound a run of replacements, in units.
type limits struct {
	// floor is the least that must keep serving, and ceiling the most that the group may hold.
	floor, ceiling int
	// launchFirst says which to break when both can't be kept: the ceiling, or else the floor (REFR-03).
	launchFirst bool
}

var noLimits = limits{}

// replacement is a launch that makes up for an instance being replaced.
type replacement struct {
	reason Reason
	units  int
}

func (g *Group) limitsOf(r Range, launchFirst bool) limits {
	return limits{percentUp(g.size.Desired, r.Lo), percentDown(g.size.Desired, r.Hi), launchFirst}
}

// maintenance returns the group's maintenance policy, or the one that its account gives it (HLTH-11), or nil.
func (g *Group) maintenance() *Range {
	if g.settings.Maintenance == nil && g.conditions.LaunchBeforeTerminate {
		return &Range{Lo: 100, Hi: 110}
	}
	return g.settings.Maintenance
}

// maintenanceLimits returns the limits of the maintenance policy, or fallback if there is none.
func (g *Group) maintenanceLimits(fallback limits) limits {
	if policy := g.maintenance(); policy != nil {
		return g.limitsOf(*policy, true)
	}
	return fallback
}

func (g *Group) aTenthAtATime() limits {
	return limits{floor: g.size.Desired - tenth(g.size.Desired), ceiling: g.size.Desired}
}

// replace ends m now, or orders its replacement first, as the limits allow. It returns false if m has to wait its turn.
func (d *draft) replace(m *member, reason Reason, l limits) bool {
	idle := d.tally.outgoing == 0 && d.tally.serving == d.tally.capacity && d.gap() <= 0
	switch {
	case d.canSpare(m, l.floor), idle && !l.launchFirst && !d.canSurge(m, l.ceiling):
		d.replaceNow(m, reason)
	case idle, d.canSurge(m, l.ceiling):
		d.replaceLater(m, reason)
	default:
		return false
	}
	return true
}

func (g *Group) canSpare(m *member, floor int) bool {
	return !m.serving() || g.tally.serving-m.Weight >= floor
}

func (g *Group) canSurge(m *member, ceiling int) bool {
	return g.size.Desired+g.tally.outgoing+m.Weight <= ceiling
}

func (d *draft) replaceNow(m *member, reason Reason) {
	d.queueReplacement(m, reason)
	d.terminate(m, d.cause(reason))
}

// replaceLater makes m outgoing: it keeps serving, but leaves a gap for the group to fill.
func (d *draft) replaceLater(m *member, reason Reason) {
	d.queueReplacement(m, reason)
	d.change(m, nil, func(m *member) { m.outgoing = reason })
}

func (d *draft) queueReplacement(m *member, reason Reason) {
	if !m.State.IsCapacity() || m.outgoing != "" {
		return
	}
	if last := len(d.replacements) - 1; last >= 0 && d.replacements[last].reason == reason {
		d.replacements[last].units += m.Weight
	} else {
		d.replacements = append(d.replacements, replacement{reason, m.Weight})
	}
}

// releaseOutgoing ends the outgoing instances that the group can now do without.
func (d *draft) releaseOutgoing() {
	if d.isSuspended(ProcessTerminate) {
		return
	}
	var rebalanced *Cause
	d.processQueue(queueOutgoing, func(m *member) bool {
		switch {
		case !d.canSpare(m, d.floorFor(m.outgoing)), m.outgoing == ReasonRefresh && d.refreshPaused():
			return false
		case m.outgoing != ReasonRebalance:
			d.terminate(m, d.cause(m.outgoing))
			return true
		case rebalanced == nil:
			rebalanced = d.cause(ReasonRebalance)
			rebalanced.Zones = slices.Clone(d.rebalanced)
		}
		rebalanced.noteSelected(m.ID)
		d.terminate(m, rebalanced)
		rebalanced.To = d.tally.capacity
		return true
	})
}

func (g *Group) floorFor(reason Reason) int {
	switch {
	case reason == ReasonRefresh && g.refresh.replacing():
		return g.refreshLimits().floor
	case reason == ReasonRebalance, reason == ReasonSpotWarning:
		return g.size.Desired
	}
	return g.maintenanceLimits(limits{floor: g.size.Desired}).floor
}

// replaceAtRisk is capacity rebalancing: it launches first, and may pass max (SPOT-02).
func (d *draft) replaceAtRisk() {
	if d.isSuspended(ProcessLaunch) {
		return
	}
	d.processQueue(queueAtRisk, func(m *member) bool {
		fits := d.tally.outgoing == 0 || d.canSurge(m, d.surgeCeiling())
		if fits {
			d.replaceLater(m, ReasonSpotWarning)
		}
		return fits
	})
}

// surgeCeiling is how far past max rebalancing may go (PICK-08).
func (g *Group) surgeCeiling() int {
	return g.size.Max + tenth(g.size.Max)
}

func (d *draft) replaceExpired() {
	if d.isSuspended(ProcessLaunch, ProcessTerminate) {
		return
	}
	l := d.maintenanceLimits(d.aTenthAtATime())
	d.processQueue(queueExpired, func(m *member) bool { return d.replace(m, ReasonLifetime, l) })
}

// expiry returns when m outlives the maximum lifetime.
func (g *Group) expiry(m *member) instant {
	if g.settings.MaxLifetime == 0 {
		return never
	}
	return g.instantOf(m.Launched.Add(g.settings.MaxLifetime))
}

// market is a way of buying instances.
type market int8

const (
	noMarket market = iota
	onDemandMarket
	spotMarket
)

// noteNewShares sets off replacements if an update has changed a mixed group's shares of Spot and On-Demand. Which
// market shrinks is settled here, once, so that unequal weights cannot make the group swing between the two.
func (d *draft) noteNewShares(before *asg.LaunchSpec) {
	now := &d.settings.Launch
	switch {
	case now.Mixed == before.Mixed && now.SpotPercent == before.SpotPercent && now.OnDemandBase == before.OnDemandBase:
	case now.Mixed && d.surplusIn(spotMarket) > 0:
		d.surplusMarket = spotMarket
	case now.Mixed && d.surplusIn(onDemandMarket) > 0:
		d.surplusMarket = onDemandMarket
	default:
		d.surplusMarket = noMarket
	}
}

// deferNewShares keeps the new shares pending when protection calls off m's replacement for them.
func (d *draft) deferNewShares(m *member) {
	switch {
	case m.outgoing != ReasonNewShares || d.surplusMarket != noMarket:
	case m.Spot:
		d.surplusMarket = spotMarket
	default:
		d.surplusMarket = onDemandMarket
	}
}

// spotSurplus returns the units by which Spot is over the share of desired capacity that l gives it. A
// fraction goes to On-Demand.
func (g *Group) spotSurplus(l *asg.LaunchSpec) int {
	return g.tally.spot - percentDown(max(g.size.Desired-l.OnDemandBase, 0), l.SpotPercent)
}

// surplusIn is spotSurplus for either market, by the group's own shares.
func (g *Group) surplusIn(m market) int {
	spot := g.spotSurplus(&g.settings.Launch)
	if m == spotMarket {
		return spot
	}
	return -g.gap() - spot
}

// followShares replaces the instances that the new shares have no place for, launching first, a tenth at a time.
func (d *draft) followShares() {
	if d.surplusMarket == noMarket || d.refresh.active() || d.isSuspended(ProcessLaunch, ProcessTerminate) {
		return
	}
	desired := d.size.Desired
	l := d.maintenanceLimits(limits{floor: desired, ceiling: desired + tenth(desired), launchFirst: true})
	for d.gap() >= 0 || d.atDesired() { // a scale-in goes first, and takes from the same market
		victim, surplus := d.victimAmong(d.surplusMarket == spotMarket), d.surplusIn(d.surplusMarket)
		switch {
		case !d.settings.Launch.Mixed || surplus <= 0 || victim != nil && victim.Weight > surplus:
			d.surplusMarket = noMarket
			return
		case victim == nil || victim.State != InService || !d.replace(victim, ReasonNewShares, l):
			return
		}
	}
}

func percentDown(n, percent int) int { return int(int64(n) * int64(percent) / 100) }

func percentUp(n, percent int) int { return int((int64(n)*int64(percent) + 99) / 100) }

// tenth is AWS's recurring allowance of "10%, and at least one".
func tenth(n int) int { return max(n/10, 1) }
