package capacity

import (
	"math"
	"time"
)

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
	if g.world == nil {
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
	if g.world == nil {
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
		d.wake()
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
		d.wake()
	case timerAlarm:
		d.fireAlarm()
		d.wake()
	case timerRefresh:
		d.refreshWaitOver()
		d.pass()
	case timerRefreshStall, timerRefreshLimit:
		d.failRefresh()
		d.pass()
	case timerGone:
		d.exists = false
		d.emit(Deleted{At: d.time()})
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
		d.notice(m)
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

func (g *Group) timeOf(i instant) time.Time { return g.world.epoch.Add(time.Duration(i)) }

func (g *Group) instantOf(t time.Time) instant { return instant(t.Sub(g.world.epoch)) }
