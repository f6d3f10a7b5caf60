package capacity

import (
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

func (d *draft) setHealth(c asg.SetHealth) error {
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
			d.clearUnhealthy(m)
		} else if m.unhealthyReason != ReasonMachineLost {
			m.Unhealthy, m.unhealthyReason = true, ReasonMarkedUnhealthy
		}
	})
	return nil
}

// clearUnhealthy clears the mark. If the machine is still at fault, the health check will find that again.
func (d *draft) clearUnhealthy(m *member) {
	if m.outgoing == ReasonMarkedUnhealthy || m.outgoing.isFailedCheck() {
		m.outgoing = ""
	}
	m.Unhealthy, m.unhealthyReason = false, ""
	if m.lost || m.impaired || m.unreachable {
		m.noticeAt = min(m.noticeAt, d.after(d.constants.timing.Notice))
	}
}

// noticeDue returns when the health check finds the machine's fault.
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

func (d *draft) markUnhealthy(m *member) {
	reason := ReasonImpaired
	if m.lost {
		reason = ReasonMachineLost
	} else if m.unreachable && d.settings.LoadBalancerChecks {
		reason = ReasonLoadBalancer
	}
	d.change(m, d.cause(reason), func(m *member) {
		if m.lost || !m.Unhealthy {
			m.unhealthyReason = reason
		}
		m.Unhealthy, m.noticeAt = true, never
	})
}

// foundDead reports whether the machine is lost, or was when the health check last looked.
func (m *member) foundDead() bool {
	return m.lost || m.unhealthyReason == ReasonMachineLost
}

// replaceUnhealthy ends unhealthy instances, protected or not, without waiting for their replacements, unless a
// maintenance policy says otherwise.
func (d *draft) replaceUnhealthy() {
	if d.isSuspended(ProcessTerminate) && !d.deleting {
		return
	}
	d.processQueue(queueDead, func(m *member) bool {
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
	d.processQueue(queueMarked, func(m *member) bool { return d.replace(m, ReasonMarkedUnhealthy, marked) })
	d.processQueue(queueImpaired, func(m *member) bool { return d.replace(m, m.unhealthyReason, impaired) })
}

// Disturb is something that happens to a member's machine in EC2, behind the group's back. Desired never changes.
type Disturb struct {
	InstanceID string
	Kind       Disturbance

	mark
}

// Disturbance is the kind of a [Disturb].
type Disturbance string

// The disturbances.
const (
	// DisturbTerminate and DisturbStop end the machine. The group notices after [Timing.Notice], and replaces it.
	DisturbTerminate Disturbance = "terminate"
	DisturbStop      Disturbance = "stop"
	// DisturbStart starts a machine that DisturbStop stopped. A mark that it has earned stays (PROC-09).
	DisturbStart Disturbance = "start"
	// DisturbImpair makes status checks fail, which the group tolerates for [Timing.Impaired].
	DisturbImpair Disturbance = "impair"
	// DisturbLoadBalancer makes a load balancer's health check fail, which matters only with
	// [Settings.LoadBalancerChecks]. The group notices after [Conditions.UnhealthyDelay] and [Timing.Notice].
	DisturbLoadBalancer Disturbance = "load-balancer"
	// DisturbRecover makes both kinds of check pass again. A mark that they have earned stays.
	DisturbRecover Disturbance = "recover"
	// DisturbSpotWarning is a rebalance recommendation, which matters only with [Settings.CapacityRebalance].
	DisturbSpotWarning Disturbance = "spot-warning"
	// DisturbSpotInterruption is an interruption notice: EC2 takes the machine after [Timing.SpotNotice], whatever the
	// protection, hooks and suspensions.
	DisturbSpotInterruption Disturbance = "spot-interruption"
)

func (c Disturb) apply(d *draft) error {
	m, err := d.namedOne(c.InstanceID, "")
	if err != nil {
		return err
	}
	if !m.Spot && (c.Kind == DisturbSpotWarning || c.Kind == DisturbSpotInterruption) {
		return refuse(ErrConflict, "", "instance %s is not a Spot instance", m.ID).about(m.ID)
	}
	switch c.Kind {
	case DisturbTerminate:
		d.loseMachine(m, MachineTerminated, ReasonMachineLost)
	case DisturbStop:
		d.loseMachine(m, MachineStopped, ReasonMachineLost)
	case DisturbStart:
		d.change(m, d.cause(ReasonRequest), (*member).restart)
	case DisturbImpair, DisturbLoadBalancer, DisturbRecover:
		d.change(m, nil, func(m *member) { d.setChecks(m, c.Kind) })
	case DisturbSpotWarning:
		d.change(m, nil, func(m *member) { m.atRisk = true })
	case DisturbSpotInterruption:
		d.change(m, nil, func(m *member) { m.reclaimAt = min(m.reclaimAt, d.after(d.constants.timing.SpotNotice)) })
	default:
		return invalid("a disturbance must be %s, not %q", anyOf([]Disturbance{
			DisturbTerminate, DisturbStop, DisturbStart, DisturbImpair, DisturbLoadBalancer, DisturbRecover,
			DisturbSpotWarning, DisturbSpotInterruption,
		}), c.Kind)
	}
	return nil
}

func (d *draft) loseMachine(m *member, state Machine, reason Reason) {
	d.change(m, d.cause(reason), func(m *member) {
		if state == MachineTerminated {
			m.reclaimAt = never
		}
		if !m.Machine.alive() || m.Machine == state {
			return
		}
		if !m.lost {
			m.noticeAt = d.after(d.constants.timing.Notice)
		}
		m.Machine, m.lost = state, true
	})
}

func (m *member) restart() {
	if m.lost && m.Machine == MachineStopped {
		m.Machine, m.noticeAt = MachineRunning, never
		m.lost, m.impaired, m.unreachable = false, false, false
	}
}

func (d *draft) setChecks(m *member, kind Disturbance) {
	switch {
	case m.lost:
	case kind == DisturbRecover:
		m.impaired, m.unreachable, m.noticeAt = false, false, never
	case kind == DisturbImpair && !m.impaired:
		if !d.failsChecks(m) {
			m.noticeAt = never // a failure that the group ignores has started no clock
		}
		m.impaired, m.noticeAt = true, min(m.noticeAt, d.after(d.constants.timing.Impaired))
	case kind == DisturbLoadBalancer && !m.unreachable:
		m.unreachable = true
		if !m.impaired || d.settings.LoadBalancerChecks {
			m.noticeAt = min(m.noticeAt, d.after(d.conditions.UnhealthyDelay).plus(d.constants.timing.Notice))
		}
	}
}
