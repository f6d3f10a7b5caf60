package capacity

// market is a way of buying instances.
type market int8

const (
	noMarket market = iota
	onDemandMarket
	spotMarket
)

// noteNewShares sets off replacements if an update has changed a mixed group's shares of Spot and On-Demand. Which
// market gives way is settled here, once, so that unequal weights cannot make the group swing between the two.
func (d *draft) noteNewShares(before *LaunchSpec) {
	now := &d.settings.Launch
	switch {
	case now.Mixed == before.Mixed && now.SpotPercent == before.SpotPercent && now.OnDemandBase == before.OnDemandBase:
	case now.Mixed && d.surplusIn(spotMarket) > 0:
		d.givingWay = spotMarket
	case now.Mixed && d.surplusIn(onDemandMarket) > 0:
		d.givingWay = onDemandMarket
	default:
		d.givingWay = noMarket
	}
}

// deferNewShares keeps the new shares pending when protection calls off m's replacement for them.
func (d *draft) deferNewShares(m *member) {
	switch {
	case m.outgoing != ReasonNewShares || d.givingWay != noMarket:
	case m.Spot:
		d.givingWay = spotMarket
	default:
		d.givingWay = onDemandMarket
	}
}

// spotSurplus returns the units by which Spot is over the share of desired capacity that l gives it.
func (g *Group) spotSurplus(l *LaunchSpec) int {
	return g.tally.spot - l.spotShare(g.size.Desired)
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
	if d.givingWay == noMarket || d.refresh.active() || d.isSuspended(ProcessLaunch, ProcessTerminate) {
		return
	}
	desired := d.size.Desired
	l := d.maintenanceLimits(limits{floor: desired, ceiling: desired + tenth(desired), launchFirst: true})
	for d.gap() >= 0 || d.atDesired() { // a scale-in goes first, and takes from the same market
		victim, surplus := d.victimAmong(d.givingWay == spotMarket), d.surplusIn(d.givingWay)
		switch {
		case !d.settings.Launch.Mixed || surplus <= 0 || victim != nil && victim.Weight > surplus:
			d.givingWay = noMarket
			return
		case victim == nil || victim.State != InService || !d.replace(victim, ReasonNewShares, l):
			return
		}
	}
}
