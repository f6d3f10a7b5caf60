package capacity

// pass is one round of the group's background work: it compares what there is with what there should be, and acts.
func (d *draft) pass() {
	before := d.changes
	d.timers[timerPass] = never

	d.replaceUnhealthy()
	if d.deleting {
		d.drain()
	} else {
		d.releaseOutgoing()
		d.replaceAtRisk()
		d.replaceStale()
		d.replaceExpired()
		d.followShares()
		launched := d.scaleOut()
		d.scaleIn()
		d.rebalance()
		d.reviewLaunches(launched.and(d.sizePool()))
		d.reviewRefresh()
	}
	d.finishPoolDeletion()
	d.owed = nil

	// A pass that got nowhere would get nowhere again: the next one waits for a change.
	if d.changes != before {
		d.wake()
	}
}

// wake follows every change, and sets a time for a pass if there may be work for one.
func (d *draft) wake() {
	d.finishDeletion()
	if d.gap() == 0 && !d.deleting {
		d.resizes, d.surplusNoted = nil, false
	}
	if d.tally.serving >= d.size.Desired {
		d.cooldown.stepping = false
	}
	if len(d.tracking.trackers) > 0 {
		d.watchAlarms()
	}
	if !d.hasWork() {
		d.stopBackingOff()
		return
	}
	delay := d.world.timing.ScaleIn
	if d.gap() > 0 || d.poolGap() > 0 {
		delay = d.world.timing.ScaleOut
	}
	d.timers[timerPass] = min(d.timers[timerPass], d.after(delay))
}

func (g *Group) hasWork() bool {
	return g.gap() != 0 || g.index.queues.Min() != nil || g.poolGap() != 0 || g.pool != nil && g.pool.Deleting ||
		g.refresh.active() || g.mayBeUnbalanced() || g.givingWay != noMarket
}
