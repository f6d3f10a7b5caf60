package capacity

import "time"

// An activity takes an instance on a journey: a drain if it leaves service behind a load balancer, a first leg, a wait if hooks apply, a last leg, and arrival.

type phase int8

const (
	atRest phase = iota
	draining
	starting
	waiting
	abandoned // a termination hook has been abandoned, which shows after a lag (HOOK-51)
	finishing
)

// route gives the states of one kind of journey.
type route struct {
	first, wait, proceed State
	hooks                Transition
	status               ActivityStatus
}

var routes = map[ActivityKind]route{
	ActivityLaunch:        {Pending, PendingWait, PendingProceed, OnLaunch, StatusPreInService},
	ActivityPoolLeave:     {Pending, PendingWait, PendingProceed, OnLaunch, StatusPreInService},
	ActivityPoolLaunch:    {WarmedPending, WarmedPendingWait, WarmedPendingProceed, OnLaunch, StatusPreInService},
	ActivityPoolReturn:    {WarmedPending, WarmedPendingWait, WarmedPendingProceed, OnTerminate, StatusInProgress},
	ActivityTerminate:     {Terminating, TerminatingWait, TerminatingProceed, OnTerminate, StatusInProgress},
	ActivityPoolTerminate: {WarmedTerminating, WarmedTerminatingWait, WarmedTerminatingProceed, OnTerminate, StatusInProgress},
	// These run no hooks (MOVE-20).
	ActivityAttach:       {first: Pending, status: StatusInProgress},
	ActivityExitStandby:  {first: Pending, status: StatusPreInService},
	ActivityDetach:       {first: Detaching, status: StatusInProgress},
	ActivityEnterStandby: {first: EnteringStandby, status: StatusInProgress},
}

// send starts a member on a journey.
func (d *draft) send(m *member, kind ActivityKind, cause *Cause) {
	d.change(m, cause, func(m *member) { d.depart(m, kind, cause) })
}

// end starts a member's termination.
func (d *draft) end(m *member, cause *Cause) {
	d.send(m, terminationOf(m), cause)
}

func terminationOf(m *member) ActivityKind {
	if m.State.IsWarm() {
		return ActivityPoolTerminate
	}
	return ActivityTerminate
}

// depart cancels any journey that m is on, and starts another.
func (d *draft) depart(m *member, kind ActivityKind, cause *Cause) {
	drainEnd, drains := d.drainEnd(m)
	if m.activity != nil {
		d.endActivity(m, StatusCancelled, nil)
	}
	r := routes[kind]
	m.activity = d.startActivity(Activity{Kind: kind, Status: r.status, InstanceID: m.ID, Zone: m.Zone, Cause: cause})
	m.State, m.warmAt = r.first, never
	if drains {
		m.phase, m.stepAt = draining, drainEnd
		d.setStatus(m, StatusDraining)
		return
	}
	d.startFirstLeg(m)
}

func (d *draft) startFirstLeg(m *member) {
	r := routes[m.activity.Kind]
	m.phase, m.stepAt = starting, d.after(d.firstLeg(m.activity.Kind))
	switch {
	case r.hooks == OnLaunch && m.Machine != MachineRunning:
		m.setMachine(MachinePending)
	case r.hooks == OnTerminate && len(d.hooksOn(OnTerminate)) == 0:
		d.lastLeg(m)
	}
}

func (d *draft) firstLeg(kind ActivityKind) time.Duration {
	t := &d.world.timing
	switch kind {
	case ActivityAttach:
		return t.Attach
	case ActivityDetach:
		return t.Detach
	case ActivityEnterStandby:
		return t.EnterStandby
	case ActivityExitStandby:
		return t.ExitStandby
	case ActivityLaunch, ActivityPoolLaunch, ActivityPoolLeave:
		return t.Boot
	}
	return t.Hook
}

// step moves a member on when its phase is over.
func (d *draft) step(m *member) {
	d.change(m, nil, func(m *member) {
		r := routes[m.activity.Kind]
		if m.Machine == MachinePending {
			m.setMachine(MachineRunning)
		}
		switch hooks := d.hooksOn(r.hooks); {
		case m.phase == draining:
			d.setStatus(m, r.status)
			d.startFirstLeg(m)
		case m.phase == starting && len(hooks) > 0:
			d.wait(m, hooks)
		case m.phase == starting && r.hooks == OnTerminate:
			d.lastLeg(m)
		case m.phase == abandoned:
			d.retainOrProceed(m)
		default:
			d.arrive(m)
		}
	})
}

// proceed ends the wait.
func (d *draft) proceed(m *member) {
	r := routes[m.activity.Kind]
	m.State = r.proceed
	d.setStatus(m, r.status)
	d.lastLeg(m)
}

func (d *draft) lastLeg(m *member) {
	leg := d.world.timing.Hook
	switch {
	case m.State.IsTerminating():
		leg = d.world.timing.Shutdown
		if m.Source.TerminationProtected {
			leg = d.world.timing.ProtectedShutdown
		}
		m.setMachine(MachineShuttingDown)
	case m.State.IsWarm() && d.pool.State != WarmedRunning:
		leg = d.world.timing.Shutdown
	}
	m.phase, m.stepAt = finishing, d.after(leg)
}

func (d *draft) arrive(m *member) {
	if routes[m.activity.Kind].hooks == OnLaunch {
		d.backoff.abandons = 0
	}
	d.endActivity(m, StatusSuccessful, nil)
	switch {
	case m.State.IsTerminating():
		m.State, m.Machine = Gone, MachineTerminated
	case m.State == Detaching:
		m.State, m.Protected = Gone, false
	case m.State == EnteringStandby:
		m.State = Standby
	case m.State.IsWarm():
		m.State = d.pool.State
		m.setMachine(restingMachine(m.State))
	default:
		m.State, m.inServiceAt = InService, d.now
		if warmup := d.warmup(); warmup > 0 {
			m.warmAt = min(d.after(warmup), horizon)
		}
	}
}

func restingMachine(state State) Machine {
	if state == WarmedStopped || state == WarmedHibernated {
		return MachineStopped
	}
	return MachineRunning
}

// warmup returns how long an instance that enters service now takes to be ready.
func (g *Group) warmup() time.Duration {
	switch {
	case g.refresh.replacing():
		return time.Duration(instant(g.refresh.Warmup).plus(g.world.timing.RefreshCheck))
	case g.cooldown.stepping:
		return g.cooldown.stepWarmup
	}
	return valueOr(g.settings.Warmup, 0)
}
