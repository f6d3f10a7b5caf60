package capacity

// pass is one round of the group's background work: it compares what there is with what there should be, and acts.
func (d *draft) pass() {
	before := d.changes
	d.timers[timerPass] = never

	d.replaceUnhealthy()
	if d.deleting {
		d.terminateAll()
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
	d.replacements = nil

	// A pass that got nowhere would get nowhere again: the next one waits for a change.
	if d.changes != before {
		d.afterChange()
	}
}

// afterChange follows every change, and sets a time for a pass if there may be work for one.
func (d *draft) afterChange() {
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
	delay := d.constants.timing.ScaleIn
	if d.gap() > 0 || d.poolGap() > 0 {
		delay = d.constants.timing.ScaleOut
	}
	d.timers[timerPass] = min(d.timers[timerPass], d.after(delay))
}

func (g *Group) hasWork() bool {
	return g.gap() != 0 || g.index.queues.Min() != nil || g.poolGap() != 0 || g.pool != nil && g.pool.Deleting ||
		g.refresh.active() || g.mayBeUnbalanced() || g.surplusMarket != noMarket
}

// queue says what a pass has to do about an instance. Each is in one queue at most: the first that fits.
type queue int8

const (
	queueNone      queue = iota
	queueDead            // its machine is gone or going: end it now
	queueDeleting        // the group is being deleted
	queueOutgoing        // end it once its replacement serves
	queueMarked          // a user marked it unhealthy
	queueImpaired        // its status checks, or a load balancer's, fail
	queueAtRisk          // EC2 recommends replacing it
	queueStale           // the refresh has to replace it
	queueStaleIdle       // the refresh has to end it; it is warm or in standby
	queueStaleHeld       // the refresh waits for it; it is protected or in standby
	queueExpired         // it has outlived the maximum lifetime
	queueOutOfZone       // it is warm, in a zone that the group has left
)

func (g *Group) queueFor(m *member) queue {
	leaving := m.State == Gone || m.State == Detaching || m.State.isEnding()
	stable := m.State == InService || m.spare() && m.activity == nil
	replaceable := stable || m.lost && m.State == PendingWait
	unhealthy := m.Unhealthy && replaceable && (g.deleting || !g.isSuspended(ProcessReplaceUnhealthy))
	warned := g.settings.CapacityRebalance && m.State == InService

	switch {
	case leaving:
		return queueNone
	case unhealthy && m.foundDead(), warned && m.reclaimAt != never:
		return queueDead
	case g.deleting:
		return queueDeleting
	case m.outgoing != "" && (!unhealthy || m.outgoing == m.unhealthyReason):
		return queueOutgoing
	case unhealthy && m.unhealthyReason.isFailedCheck():
		return queueImpaired
	case unhealthy:
		return queueMarked
	case warned && m.atRisk:
		return queueAtRisk
	case m.stale:
		return g.staleQueue(m)
	case m.State == InService && !m.Protected && g.expiry(m) <= g.now:
		return queueExpired
	case stable && m.spare() && !g.usesZone(m.Zone):
		return queueOutOfZone
	}
	return queueNone
}

// first returns the member that has been in the group longest among those in q, or nil.
func (g *Group) first(q queue) *member {
	if m := g.index.queues.Seek(func(m *member) bool { return m.queue >= q }); m != nil && m.queue == q {
		return m
	}
	return nil
}

// processQueue calls handle with the head of q until it returns false or q is empty. Handle takes the member out of q.
func (d *draft) processQueue(q queue, handle func(*member) bool) {
	for {
		if m := d.first(q); m == nil || !handle(m) {
			return
		}
	}
}
