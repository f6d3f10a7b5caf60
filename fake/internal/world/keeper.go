package world

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// EndYear keeps every time that the cloud handles, and every difference of two, within 64 bits of nanoseconds.
const EndYear = 2200

// Keeper holds a world behind a lock, and keeps it up with the clock. It is safe for concurrent use.
type Keeper struct {
	options Options
	world   atomic.Pointer[World] // changes under mu, and is also read without it

	mu        sync.Mutex
	base      time.Time     // the latest reading of the base clock, which never runs backwards
	offset    time.Duration // what was advanced
	followers followers
	alarm     alarm
}

// NewKeeper returns the keeper of an empty world.
func NewKeeper(options Options) *Keeper {
	k := &Keeper{options: options}
	k.world.Store(newWorld(&k.options, &k.followers))
	return k
}

// Unlocked returns the current world, for what needs no lock.
func (k *Keeper) Unlocked() *World { return k.world.Load() }

// Reset ends the long polls and starts an empty world. It calls also under the same lock.
func (k *Keeper) Reset(also func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.world.Load().Queues.Close()
	k.world.Store(newWorld(&k.options, &k.followers))
	also()
}

// Visit is the one way to the world: it locks, catches up with the clock, runs f, unlocks, and tells the followers
// what happened.
func (k *Keeper) Visit(f func(w *World, now time.Time)) {
	if k.locked(f) {
		k.deliver()
	}
}

// locked does the part of a visit that holds the lock, and reports whether events are waiting for followers.
func (k *Keeper) locked(f func(w *World, now time.Time)) bool {
	base := k.baseTime()
	k.mu.Lock()
	defer k.mu.Unlock()
	w, now := k.world.Load(), k.read(base)
	w.catchUp(now)
	f(w, now)
	if len(k.followers.list) > 0 || k.alarm.users > 0 { // if nobody waits for it, the next visit is soon enough
		w.catchUp(k.read(base)) // what f has set off may take no time
	}
	k.setAlarm(w)
	return len(k.followers.waiting) > 0
}

// baseTime runs the user's clock, so it is called outside the lock.
func (k *Keeper) baseTime() time.Time {
	if k.options.Now == nil {
		return time.Now().UTC()
	}
	return k.options.Now().UTC()
}

func (k *Keeper) read(base time.Time) time.Time {
	if base.After(k.base) {
		k.base = base
	}
	return k.base.Add(k.offset)
}

// Now returns the world's time.
func (k *Keeper) Now() time.Time {
	base := k.baseTime()
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.read(base)
}

// Advance moves the clock forward by d, or refuses and changes nothing.
func (k *Keeper) Advance(d time.Duration) (err error) {
	k.Visit(func(w *World, now time.Time) {
		if err = w.canAdvance(now, d); err == nil {
			d -= k.advanceStep(w, now, d)
		}
	})
	for err == nil && d > 0 {
		k.Visit(func(w *World, now time.Time) { d -= k.advanceStep(w, now, d) })
	}
	return err
}

func (w *World) canAdvance(now time.Time, d time.Duration) error {
	switch {
	case d < 0:
		return errors.New("time does not run backwards")
	case now.Add(d).Year() >= EndYear:
		return fmt.Errorf("the clock ends with the year %d", EndYear-1)
	}
	return w.Groups.CanReach(now.Add(d))
}

// advanceStep advances by up to limit, and returns how far. For followers it stops at the next change, so that they hear of
// each event at its time and can answer it before the next.
func (k *Keeper) advanceStep(w *World, now time.Time, limit time.Duration) time.Duration {
	if len(k.followers.list) > 0 {
		if next, ok := w.Next(); ok && next.After(now) {
			limit = min(limit, next.Sub(now))
		}
	}
	k.offset += limit
	w.catchUp(now.Add(limit))
	return limit
}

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
