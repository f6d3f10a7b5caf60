package fake

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// endYear keeps every time that the cloud handles, and every difference of two, within 64 bits of nanoseconds.
const endYear = 2200

// offsetClock adds what was advanced to a base clock, and never runs backwards.
type offsetClock struct {
	base   time.Time // the latest reading of the base clock
	offset time.Duration
}

func (k *offsetClock) read(base time.Time) time.Time {
	if base.After(k.base) {
		k.base = base
	}
	return k.base.Add(k.offset)
}

// baseTime runs the user's clock, so it is called outside the lock.
func (c *Cloud) baseTime() time.Time {
	if c.options.Now == nil {
		return time.Now().UTC()
	}
	return c.options.Now().UTC()
}

// Now returns the cloud's time, in UTC. It never runs backwards.
func (c *Cloud) Now() time.Time {
	base := c.baseTime()
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.clock.read(base)
}

// Advance moves the cloud's clock forward by d, and runs all that falls due. Its cost depends on what happens, not on
// d. It refuses, and changes nothing, if d is negative or the stretch is too much work to simulate.
//
// Advance does not move time.Now. In a synctest bubble, sleep instead if the code under test reads that clock too.
func (c *Cloud) Advance(d time.Duration) error {
	left := d
	err := c.try(func(w *world, now time.Time) error {
		if err := w.canAdvance(now, d); err != nil {
			return fmt.Errorf("cannot advance by %v: %w", d, err)
		}
		left -= c.advanceStep(w, now, left)
		return nil
	})
	for err == nil && left > 0 {
		c.visit(func(w *world, now time.Time) { left -= c.advanceStep(w, now, left) })
	}
	return err
}

func (w *world) canAdvance(now time.Time, d time.Duration) error {
	switch {
	case d < 0:
		return errors.New("time does not run backwards")
	case now.Add(d).Year() >= endYear:
		return fmt.Errorf("the clock ends with the year %d", endYear-1)
	}
	return w.groups.CanReach(now.Add(d))
}

// advanceStep advances by up to limit, and returns how far. For followers it stops at the next change, so that they hear of
// each event at its time and can answer it before the next.
func (c *Cloud) advanceStep(w *world, now time.Time, limit time.Duration) time.Duration {
	if len(c.followers.list) > 0 {
		if next, ok := w.next(); ok && next.After(now) {
			limit = min(limit, next.Sub(now))
		}
	}
	c.clock.offset += limit
	w.catchUp(now.Add(limit))
	return limit
}

// Next returns when something next changes by itself: a group, a late write or a service around the groups. It returns
// false if nothing is due. Long polls do not count, so a cloud settles although a consumer goes on polling.
func (c *Cloud) Next() (next time.Time, ok bool) {
	c.visit(func(w *world, _ time.Time) { next, ok = w.next() })
	return next, ok
}

func (w *world) next() (time.Time, bool) {
	first, due := w.firstDue(false)
	return due, first != nil
}

// firstDue returns the timer that is due first, or nil.
func (w *world) firstDue(withPolls bool) (first timer, due time.Time) {
	for _, t := range w.timers {
		if next, ok := t.Next(); ok && (first == nil || next.Before(due)) {
			first, due = t, next
		}
	}
	if next, ok := w.queues.Next(); withPolls && ok && (first == nil || next.Before(due)) {
		return w.queues, next
	}
	return first, due
}

// catchUp runs everything that is due by now, in order of time.
func (w *world) catchUp(now time.Time) {
	for first, due := w.firstDue(true); first != nil && !due.After(now); first, due = w.firstDue(true) {
		if due.After(w.now) {
			w.now = due
		}
		w.groups.CatchUp(w.now)
		first.CatchUp(w.now)
	}
	w.now = now
	w.groups.CatchUp(now)
}

// lateWrites is the timer of a world's late writes.
type lateWrites struct{ *world }

func (w lateWrites) Next() (time.Time, bool) {
	if len(w.late) == 0 {
		return time.Time{}, false
	}
	return w.late[0].due, true
}

// CatchUp lands only the first, so that the groups can act between two that are due together.
func (w lateWrites) CatchUp(time.Time) {
	write := w.late[0]
	w.late[0], w.late = lateWrite{}, w.late[1:]
	w.run(write.exchange, write.due)
}

// postpone queues a late write behind those that are due no later.
func (w *world) postpone(write lateWrite) {
	i := len(w.late)
	for i > 0 && w.late[i-1].due.After(write.due) {
		i--
	}
	w.late = slices.Insert(w.late, i, write)
}
