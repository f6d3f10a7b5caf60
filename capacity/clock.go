package capacity

import (
	"math"
	"reflect"
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

// Timing says how long things take. Zero is a value: in the zero Timing nothing takes any time. To change one duration,
// start from [DefaultTiming]. Waits that a request itself sets, such as a hook's timeout, are not affected.
type Timing struct {
	// FirstLaunch runs from the group's creation until its first instances are Pending.
	FirstLaunch time.Duration
	// ScaleOut runs from a shortfall until instances are Pending.
	ScaleOut time.Duration
	// ScaleIn runs from a surplus, or any other reason to replace or end an instance, until the group acts.
	ScaleIn time.Duration

	// Boot runs from Pending until InService or Pending:Wait.
	Boot time.Duration
	// Hook is the short lag on either side of a hook's wait.
	Hook time.Duration
	// Shutdown is how long an instance stays listed while EC2 terminates it, or takes to stop in a warm pool.
	Shutdown time.Duration
	// ProtectedShutdown stands in for Shutdown if the instance's launch template has EC2's termination protection.
	ProtectedShutdown time.Duration
	// Attach, Detach, EnterStandby and ExitStandby are how long those activities stay open.
	Attach, Detach, EnterStandby, ExitStandby time.Duration
	// Delete is how long a deleted group outlives its last instance.
	Delete time.Duration

	// Notice is how long the health check takes to see that EC2 has stopped or terminated a member, or that a load
	// balancer finds it unhealthy.
	Notice time.Duration
	// Impaired is how long failing status checks are tolerated.
	Impaired time.Duration
	// SpotNotice runs from a Spot interruption notice until EC2 takes the instance.
	SpotNotice time.Duration

	// RefreshStart and RefreshCancel are how long a refresh stays Pending and Cancelling.
	RefreshStart, RefreshCancel time.Duration
	// RefreshCheck is how long a refresh watches a new instance, on top of its warm-up.
	RefreshCheck time.Duration

	// Retry is the wait after a failed launch. It doubles with each failure, up to MaxRetry. If it is zero, the group
	// tries again at every change, and once a minute.
	Retry, MaxRetry time.Duration
	// GiveUp is how long launches fail, with no success, before the group suspends Launch. Zero means never.
	GiveUp time.Duration

	_ struct{}
}

// DefaultTiming returns durations in the range of those seen in public recordings of AWS. They are samples, not bounds;
// Impaired and MaxRetry are this package's choice.
func DefaultTiming() Timing {
	const s = time.Second
	return Timing{
		FirstLaunch: 2 * s, ScaleOut: 10 * s, ScaleIn: 5 * s,
		Boot: 5 * s, Hook: s, Shutdown: 30 * s, ProtectedShutdown: 2 * s,
		Attach: 2 * s, Detach: s, EnterStandby: s, ExitStandby: 7 * s, Delete: 4 * s,
		Notice: time.Minute, Impaired: 5 * time.Minute, SpotNotice: 2 * time.Minute,
		RefreshStart: 6 * s, RefreshCancel: 5 * s, RefreshCheck: 65 * s,
		Retry: time.Minute, MaxRetry: 10 * time.Minute, GiveUp: 24 * time.Hour,
	}
}

// Validate returns an error that names the first negative duration, if there is one.
func (t Timing) Validate() error {
	fields := reflect.ValueOf(t)
	for i := range fields.NumField() {
		if field := fields.Field(i); field.CanInt() && field.Int() < 0 {
			return invalid("Timing.%s is negative: %v", fields.Type().Field(i).Name, time.Duration(field.Int()))
		}
	}
	return nil
}

// Assumptions switches rules for which no evidence from AWS is known. The zero value is the more likely reading of
// each. Code that must be right on AWS should pass under both.
type Assumptions struct {
	// RepeatDecrements makes a repeated terminate with decrement lower desired again (TERM-06).
	RepeatDecrements bool
	// LateDecrements makes a terminate with decrement lower desired when the instance was already leaving for another
	// reason (TERM-07).
	LateDecrements bool
	// TerminatePending accepts the termination of an instance whose launch is still open (TERM-09).
	TerminatePending bool

	_ struct{}
}

// instant is a time, as the distance from the group's creation.
type instant time.Duration

const (
	never = instant(math.MaxInt64)
	// horizon is the last instant that a group reaches, 292 years on. What is due later never happens.
	horizon = never - 1
)

func (i instant) plus(d time.Duration) instant {
	if instant(d) >= never-i {
		return never
	}
	return i + instant(d)
}

// timer names one of the group's own deadlines. Those of instances are in the index. Timers that are due together fire
// in this order, after those of instances.
type timer int

const (
	timerSchedule timer = iota
	timerAlarm
	timerRefresh
	timerRefreshStall
	timerRefreshLimit
	timerRetry
	timerDrain
	timerPass
	timerGone
	timerCount
)

// Now returns the time that the group has been advanced to.
func (g Group) Now() time.Time {
	if g.constants == nil {
		return time.Time{}
	}
	return g.timeOf(g.now)
}

// Next returns when the group next acts by itself, which may be [Group.Now]. It returns false if the group has settled.
func (g Group) Next() (time.Time, bool) {
	if next := g.next(); next != never {
		return g.timeOf(next), true
	}
	return time.Time{}, false
}

// Advance lets time pass until t, and runs everything that is due by then. A time before [Group.Now] changes nothing.
// The cost follows the work that is due, not the time that is skipped. A group's clock stops after 292 years.
func (g Group) Advance(t time.Time) (Group, []Event) {
	if g.constants == nil {
		return g, nil
	}
	until := min(g.instantOf(t), horizon)
	if until < g.next() {
		g.now = max(g.now, until)
		return g, nil
	}
	d := g.draft()
	d.runUntil(until)
	return d.Group, d.events
}

func (g *Group) next() instant {
	if !g.exists {
		return never
	}
	next := never
	if m := g.index.soonest(); m != nil {
		next = m.due
	}
	for _, at := range g.timers {
		next = min(next, at)
	}
	return next
}

func (d *draft) runUntil(until instant) {
	for next := d.next(); next <= until; next = d.next() {
		d.now = next
		d.fireNext()
	}
	d.now = until
}

func (d *draft) fireNext() {
	if m := d.index.soonest(); m != nil && m.due == d.now {
		d.fireMember(m)
		d.afterChange()
		return
	}
	for t, at := range d.timers {
		if at == d.now {
			d.timers[t] = never
			d.fire(timer(t))
			return
		}
	}
}

func (d *draft) fire(t timer) {
	switch t {
	case timerSchedule:
		d.runSchedule()
		d.afterChange()
	case timerAlarm:
		d.fireAlarm()
		d.afterChange()
	case timerRefresh:
		d.refreshWaitOver()
		d.pass()
	case timerRefreshStall, timerRefreshLimit:
		d.failRefresh()
		d.pass()
	case timerGone:
		d.exists = false
		d.emit(asg.Deleted{At: d.time()})
	default:
		d.pass()
	}
}

// fireMember handles one of the instance's deadlines that is due.
func (d *draft) fireMember(m *member) {
	switch {
	case m.reclaimAt <= d.now:
		d.loseMachine(m, MachineTerminated, ReasonSpotInterruption)
	case m.stepAt <= d.now:
		d.step(m)
	case m.actionsDue() <= d.now:
		d.timeOutAction(m)
	case d.noticeDue(m) <= d.now:
		d.markUnhealthy(m)
	case m.warmAt <= d.now:
		d.change(m, nil, func(m *member) { m.warmAt = never })
	default:
		// Its lifetime is over, which the index works out.
		d.change(m, nil, func(*member) {})
	}
}

// due returns the earliest of the deadlines that fireMember handles.
func (g *Group) due(m *member) instant {
	due := min(m.reclaimAt, m.stepAt, m.actionsDue(), g.noticeDue(m), m.warmAt)
	if expiry := g.expiry(m); expiry > g.now {
		due = min(due, expiry)
	}
	return max(due, g.now)
}

func (g *Group) after(d time.Duration) instant { return g.now.plus(d) }

func (g *Group) time() time.Time { return g.timeOf(g.now) }

func (g *Group) timeOf(i instant) time.Time { return g.constants.epoch.Add(time.Duration(i)) }

func (g *Group) instantOf(t time.Time) instant { return instant(t.Sub(g.constants.epoch)) }
