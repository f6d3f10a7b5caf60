package capacity

// queue says what a pass has to do about an instance. Each is in one queue at most: the first that fits.
type queue int8

const (
	queueNone      queue = iota
	queueDead            // its machine is gone or going: end it now
	queueCondemned       // the group is being deleted
	queueOutgoing        // end it once its replacement serves
	queueMarked          // a user marked it unhealthy
	queueImpaired        // its status checks, or a load balancer's, fail
	queueAtRisk          // EC2 recommends replacing it
	queueStale           // the refresh has to replace it
	queueStaleIdle       // the refresh has to end it; it is warm or in standby
	queueStaleHeld       // the refresh waits for it; it is protected or in standby
	queueExpired         // it has outlived the maximum lifetime
	queueStranded        // it is warm, in a zone that the group has left
)

func (g *Group) queueFor(m *member) queue {
	leaving := m.State == Gone || m.State == Detaching || m.State.isEnding()
	resting := m.State == InService || m.spare() && m.activity == nil
	replaceable := resting || m.lost && m.State == PendingWait
	sick := m.Unhealthy && replaceable && (g.deleting || !g.isSuspended(ProcessReplaceUnhealthy))
	warned := g.settings.CapacityRebalance && m.State == InService

	switch {
	case leaving:
		return queueNone
	case sick && m.foundDead(), warned && m.reclaimAt != never:
		return queueDead
	case g.deleting:
		return queueCondemned
	case m.outgoing != "" && (!sick || m.outgoing == m.ailment):
		return queueOutgoing
	case sick && m.ailment.isFailedCheck():
		return queueImpaired
	case sick:
		return queueMarked
	case warned && m.atRisk:
		return queueAtRisk
	case m.stale:
		return g.staleQueue(m)
	case m.State == InService && !m.Protected && g.expiry(m) <= g.now:
		return queueExpired
	case resting && m.spare() && !g.usesZone(m.Zone):
		return queueStranded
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

// work calls handle with the head of q until it returns false or q is empty. Handle takes the member out of q.
func (d *draft) work(q queue, handle func(*member) bool) {
	for {
		if m := d.first(q); m == nil || !handle(m) {
			return
		}
	}
}
