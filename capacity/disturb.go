package capacity

// Disturb is something that befalls a member's machine in EC2, behind the group's back. Desired never changes.
type Disturb struct {
	InstanceID string
	Kind       Disturbance

	_ struct{}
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
		d.change(m, nil, func(m *member) { m.reclaimAt = min(m.reclaimAt, d.after(d.world.timing.SpotNotice)) })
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
			m.noticeAt = d.after(d.world.timing.Notice)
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
		m.impaired, m.noticeAt = true, min(m.noticeAt, d.after(d.world.timing.Impaired))
	case kind == DisturbLoadBalancer && !m.unreachable:
		m.unreachable = true
		if !m.impaired || d.settings.LoadBalancerChecks {
			m.noticeAt = min(m.noticeAt, d.after(d.conditions.UnhealthyDelay).plus(d.world.timing.Notice))
		}
	}
}
