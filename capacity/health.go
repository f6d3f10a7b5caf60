package capacity

import "time"

// SetHealth is SetInstanceHealth.
type SetHealth struct {
	InstanceID string
	Healthy    bool
	// IgnoreGracePeriod lets an instance be marked unhealthy within its grace period, which is otherwise refused.
	IgnoreGracePeriod bool

	_ struct{}
}

func (c SetHealth) apply(d *draft) error {
	m, err := d.namedOne(c.InstanceID, "HLTH-04")
	if err != nil {
		return err
	}
	age := time.Duration(d.now - m.inServiceAt)
	if m.State.IsPending() {
		age = 0
	}
	switch grace := d.settings.GracePeriod; {
	case c.Healthy && m.Unhealthy && m.State.IsTerminating():
		return refuse(ErrConflict, "", "instance %s cannot be set healthy: it is terminating", m.ID).about(m.ID)
	case !c.Healthy && !c.IgnoreGracePeriod && age < grace:
		r := refuse(ErrConflict, "HLTH-03", "instance %s is within its grace period of %v", m.ID, grace).about(m.ID)
		r.Value = int(age / time.Second)
		return r
	}
	d.change(m, d.cause(ReasonRequest), func(m *member) {
		if c.Healthy {
			d.heal(m)
		} else if m.ailment != ReasonMachineLost {
			m.Unhealthy, m.ailment = true, ReasonMarkedUnhealthy
		}
	})
	return nil
}

// heal clears the mark. If the machine is still at fault, the health check will find that again.
func (d *draft) heal(m *member) {
	if m.outgoing == ReasonMarkedUnhealthy || m.outgoing.isFailedCheck() {
		m.outgoing = ""
	}
	m.Unhealthy, m.ailment = false, ""
	if m.lost || m.impaired || m.unreachable {
		m.noticeAt = min(m.noticeAt, d.after(d.world.timing.Notice))
	}
}

// noticeDue returns when the health check finds what has befallen the machine.
func (g *Group) noticeDue(m *member) instant {
	checked := m.State.IsCapacity() || m.spare()
	switch {
	case m.noticeAt == never || !checked || g.isSuspended(ProcessHealthCheck):
		return never
	case m.lost:
		return m.noticeAt
	case m.State == InService && g.failsChecks(m):
		return max(m.noticeAt, m.inServiceAt.plus(g.settings.GracePeriod))
	}
	return never
}

// failsChecks reports whether a running machine fails a check that the group heeds.
func (g *Group) failsChecks(m *member) bool {
	return m.impaired || m.unreachable && g.settings.LoadBalancerChecks
}

func (r Reason) isFailedCheck() bool {
	return r == ReasonImpaired || r == ReasonLoadBalancer
}

func (d *draft) notice(m *member) {
	reason := ReasonImpaired
	if m.lost {
		reason = ReasonMachineLost
	} else if m.unreachable && d.settings.LoadBalancerChecks {
		reason = ReasonLoadBalancer
	}
	d.change(m, d.cause(reason), func(m *member) {
		if m.lost || !m.Unhealthy {
			m.ailment = reason
		}
		m.Unhealthy, m.noticeAt = true, never
	})
}

// foundDead reports whether the machine is lost, or was when the health check last looked.
func (m *member) foundDead() bool {
	return m.lost || m.ailment == ReasonMachineLost
}

// replaceUnhealthy ends unhealthy instances, protected or not, without waiting for their replacements, unless a
// maintenance policy says otherwise.
func (d *draft) replaceUnhealthy() {
	if d.isSuspended(ProcessTerminate) && !d.deleting {
		return
	}
	d.work(queueDead, func(m *member) bool {
		reason := ReasonMachineLost
		if !m.foundDead() {
			reason = ReasonSpotInterruption
		}
		d.replaceNow(m, reason)
		return true
	})
	marked, impaired := d.maintenanceLimits(noLimits), d.maintenanceLimits(d.aTenthAtATime())
	if d.isSuspended(ProcessLaunch) {
		marked, impaired = noLimits, noLimits
	}
	d.work(queueMarked, func(m *member) bool { return d.replace(m, ReasonMarkedUnhealthy, marked) })
	d.work(queueImpaired, func(m *member) bool { return d.replace(m, m.ailment, impaired) })
}
