package world

import (
	"sync"
	"time"
)

// KeepTime has the keeper visit the world whenever something falls due, until stop is called.
func (k *Keeper) KeepTime() (stop func()) {
	k.Visit(func(*World, time.Time) { k.alarm.users++ })
	return sync.OnceFunc(func() { k.Visit(func(*World, time.Time) { k.alarm.users-- }) })
}

// alarm wakes the cloud when something is due, for as long as anyone waits on its clock. The cloud's lock guards it.
type alarm struct {
	users int
	timer *time.Timer // nil unless it is set
	at    time.Time   // on the base clock
}

// setAlarm ends every visit, since any may change what is due next.
func (k *Keeper) setAlarm(w *World) {
	a := &k.alarm
	var first timer
	var at time.Time
	if a.users > 0 {
		first, at = w.firstDue(true)
		at = at.Add(-k.offset)
	}
	if a.timer != nil && (first == nil || at.Before(a.at)) { // one that rings too soon only sets the next
		a.timer.Stop()
		a.timer = nil
	}
	if a.timer != nil || first == nil {
		return
	}
	wait := at.Sub(k.base)
	if k.options.Now != nil { // there is no telling how fast it runs
		wait = min(wait, 20*time.Millisecond)
	}
	var set *time.Timer
	set = time.AfterFunc(wait, func() {
		k.Visit(func(*World, time.Time) {
			if a.timer == set {
				a.timer = nil
			}
		})
	})
	a.timer, a.at = set, at
}
