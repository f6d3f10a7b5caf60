package capacity

import (
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

// An activity takes an instance through phases: draining if it leaves service behind a load balancer, starting, waiting
// if hooks apply, and finishing.

type phase int8

const (
	noActivity phase = iota
	draining
	starting
	waiting
	abandoned // a termination hook has been abandoned, which shows after a lag (HOOK-51)
	finishing
)

// route gives the states that one kind of activity goes through.
type route struct {
	first, wait, proceed State
	hooks                Transition
	status               asg.ActivityStatus
}

var routes = map[asg.ActivityKind]route{
	asg.ActivityLaunch:     {Pending, PendingWait, PendingProceed, OnLaunch, asg.StatusPreInService},
	asg.ActivityPoolLeave:  {Pending, PendingWait, PendingProceed, OnLaunch, asg.StatusPreInService},
	asg.ActivityPoolLaunch: {WarmedPending, WarmedPendingWait, WarmedPendingProceed, OnLaunch, asg.StatusPreInService},
	asg.ActivityPoolReturn: {WarmedPending, WarmedPendingWait, WarmedPendingProceed, OnTerminate, asg.StatusInProgress},
	asg.ActivityTerminate:  {Terminating, TerminatingWait, TerminatingProceed, OnTerminate, asg.StatusInProgress},
	asg.ActivityPoolTerminate: {
		WarmedTerminating, WarmedTerminatingWait, WarmedTerminatingProceed, OnTerminate, asg.StatusInProgress,
	},
	// These run no hooks (MOVE-20).
	asg.ActivityAttach:       {first: Pending, status: asg.StatusInProgress},
	asg.ActivityExitStandby:  {first: Pending, status: asg.StatusPreInService},
	asg.ActivityDetach:       {first: Detaching, status: asg.StatusInProgress},
	asg.ActivityEnterStandby: {first: EnteringStandby, status: asg.StatusInProgress},
}

// startMove is beginActivity as a change of its own.
func (d *draft) startMove(m *member, kind asg.ActivityKind, cause *Cause) {
	d.change(m, cause, func(m *member) { d.beginActivity(m, kind, cause) })
}

// terminate starts a member's termination.
func (d *draft) terminate(m *member, cause *Cause) {
	d.startMove(m, terminationOf(m), cause)
}

func terminationOf(m *member) asg.ActivityKind {
	if m.State.IsWarm() {
		return asg.ActivityPoolTerminate
	}
	return asg.ActivityTerminate
}

// beginActivity cancels any activity that m has open, and starts another.
func (d *draft) beginActivity(m *member, kind asg.ActivityKind, cause *Cause) {
	drainEnd, drains := d.drainEnd(m)
	if m.activity != nil {
		d.endActivity(m, asg.StatusCancelled, nil)
	}
	r := routes[kind]
	m.activity = d.startActivity(Activity{Kind: kind, Status: r.status, InstanceID: m.ID, Zone: m.Zone, Cause: cause})
	m.State, m.warmAt = r.first, never
	if drains {
		m.phase, m.stepAt = draining, drainEnd
		d.setStatus(m, asg.StatusDraining)
		return
	}
	d.enterStarting(m, r.hooks)
}

func (d *draft) enterStarting(m *member, hooks Transition) {
	m.phase, m.stepAt = starting, d.after(d.startingTime(m.activity.Kind))
	switch {
	case hooks == OnLaunch && m.Machine != MachineRunning:
		m.setMachine(MachinePending)
	case hooks == OnTerminate && len(d.hooksOn(OnTerminate)) == 0:
		d.enterFinishing(m)
	}
}

func (d *draft) startingTime(kind asg.ActivityKind) time.Duration {
	t := &d.constants.timing
	switch kind {
	case asg.ActivityAttach:
		return t.Attach
	case asg.ActivityDetach:
		return t.Detach
	case asg.ActivityEnterStandby:
		return t.EnterStandby
	case asg.ActivityExitStandby:
		return t.ExitStandby
	case asg.ActivityLaunch, asg.ActivityPoolLaunch, asg.ActivityPoolLeave:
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
			d.enterStarting(m, r.hooks)
		case m.phase == starting && len(hooks) > 0:
			d.wait(m, hooks)
		case m.phase == starting && r.hooks == OnTerminate:
			d.enterFinishing(m)
		case m.phase == abandoned:
			d.retainOrProceed(m)
		default:
			d.completeActivity(m)
		}
	})
}

// proceed ends the wait.
func (d *draft) proceed(m *member) {
	r := routes[m.activity.Kind]
	m.State = r.proceed
	d.setStatus(m, r.status)
	d.enterFinishing(m)
}

func (d *draft) enterFinishing(m *member) {
	delay := d.constants.timing.Hook
	switch {
	case m.State.IsTerminating():
		delay = d.constants.timing.Shutdown
		if m.Source.TerminationProtected {
			delay = d.constants.timing.ProtectedShutdown
		}
		m.setMachine(MachineShuttingDown)
	case m.State.IsWarm() && d.pool.State != WarmedRunning:
		delay = d.constants.timing.Shutdown
	}
	m.phase, m.stepAt = finishing, d.after(delay)
}

func (d *draft) completeActivity(m *member) {
	if routes[m.activity.Kind].hooks == OnLaunch {
		d.backoff.abandons = 0
	}
	d.endActivity(m, asg.StatusSuccessful, nil)
	switch {
	case m.State.IsTerminating():
		m.State, m.Machine = Gone, MachineTerminated
	case m.State == Detaching:
		m.State, m.Protected = Gone, false
	case m.State == EnteringStandby:
		m.State = Standby
	case m.State.IsWarm():
		m.State = d.pool.State
		m.setMachine(machineIn(m.State))
	default:
		m.State, m.inServiceAt = InService, d.now
		if warmup := d.warmup(); warmup > 0 {
			m.warmAt = min(d.after(warmup), horizon)
		}
	}
}

func machineIn(state State) Machine {
	if state == WarmedStopped || state == WarmedHibernated {
		return MachineStopped
	}
	return MachineRunning
}

// warmup returns how long an instance that enters service now takes to be ready.
func (g *Group) warmup() time.Duration {
	switch {
	case g.refresh.replacing():
		return time.Duration(instant(g.refresh.Warmup).plus(g.constants.timing.RefreshCheck))
	case g.cooldown.stepping:
		return g.cooldown.stepWarmup
	}
	return valueOr(g.settings.Warmup, 0)
}

func (d *draft) setDrainTime(c asg.SetDrainTime) error {
	m, err := d.namedOne(c.InstanceID, "")
	switch {
	case err != nil:
		return err
	case m.phase != draining:
		return refuse(ErrConflict, "", "instance %s is not draining", m.ID).about(m.ID)
	}
	d.change(m, nil, func(m *member) { m.stepAt = min(d.after(c.Remaining), horizon) })
	return nil
}

// drainEnd returns when the load balancers let m go if it leaves service now, or false if it need not wait (LB-02,
// LB-04). A drain that is under way is not restarted.
func (g *Group) drainEnd(m *member) (instant, bool) {
	if m.phase == draining {
		return m.stepAt, true
	}
	delay := g.conditions.DeregistrationDelay
	return min(g.after(delay), horizon), m.State == InService && delay > 0
}
