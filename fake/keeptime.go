package fake

import (
	"sync"
	"time"
)

// KeepTime has the cloud wake itself whenever something falls due, until stop is called. Without it, time that passes
// is noticed only at the next call, and so a function given to [Cloud.Follow] hears late of what happens while a test
// sleeps. With it, that function also runs in a timer's goroutine.
//
// In a synctest bubble, call it inside the bubble: events are then delivered at their exact times. A clock given as
// [Options.Now] is read at least every 20 ms.
func (c *Cloud) KeepTime() (stop func()) {
	c.visit(func(*world, time.Time) { c.alarm.users++ })
	return sync.OnceFunc(func() { c.visit(func(*world, time.Time) { c.alarm.users-- }) })
}

// alarm wakes the cloud when something is due, for as long as anyone waits on its clock. The cloud's lock guards it.
type alarm struct {
	users int
	timer *time.Timer // nil unless it is set
	at    time.Time   // on the base clock
}

// setAlarm ends every visit, since any may change what is due next.
func (c *Cloud) setAlarm(w *world) {
	a := &c.alarm
	var first timer
	var at time.Time
	if a.users > 0 {
		first, at = w.firstDue(true)
		at = at.Add(-c.clock.offset)
	}
	if a.timer != nil && (first == nil || at.Before(a.at)) { // one that rings too soon only sets the next
		a.timer.Stop()
		a.timer = nil
	}
	if a.timer != nil || first == nil {
		return
	}
	wait := at.Sub(c.clock.base)
	if c.options.Now != nil { // there is no telling how fast it runs
		wait = min(wait, 20*time.Millisecond)
	}
	var set *time.Timer
	set = time.AfterFunc(wait, func() {
		c.visit(func(*world, time.Time) {
			if a.timer == set {
				a.timer = nil
			}
		})
	})
	a.timer, a.at = set, at
}
