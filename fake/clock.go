package fake

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// endYear keeps every time that the cloud handles, and every difference of two, within 64 bits of nanoseconds.
const endYear = 2200

// clock adds what was advanced to a base clock, and never runs backwards.
type clock struct {
	base   time.Time // the latest reading of the base clock
	offset time.Duration
}

func (k *clock) read(base time.Time) time.Time {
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
		left -= c.stride(w, now, left)
		return nil
	})
	for err == nil && left > 0 {
		c.visit(func(w *world, now time.Time) { left -= c.stride(w, now, left) })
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

// stride advances by up to limit, and returns how far. For followers it stops at the next change, so that they hear of
// each event at its time and can answer it before the next.
func (c *Cloud) stride(w *world, now time.Time, limit time.Duration) time.Duration {
	if len(c.followers.list) > 0 {
		if next, ok := w.next(); ok && next.After(now) {
			limit = min(limit, next.Sub(now))
		}
	}
	c.clock.offset += limit
	w.catchUp(now.Add(limit))
	return limit
}

// Next returns when a group next changes by itself or a late write lands. It returns false if nothing is due.
func (c *Cloud) Next() (next time.Time, ok bool) {
	c.visit(func(w *world, _ time.Time) { next, ok = w.next() })
	return next, ok
}

func (w *world) next() (time.Time, bool) {
	next, ok := w.groups.Next()
	if len(w.late) > 0 && (!ok || w.late[0].due.Before(next)) {
		return w.late[0].due, true
	}
	return next, ok
}

// catchUp runs everything that is due by now, in order of time.
func (w *world) catchUp(now time.Time) {
	for len(w.late) > 0 && !w.late[0].due.After(now) {
		write := w.late[0]
		w.late[0], w.late = lateWrite{}, w.late[1:]
		w.groups.CatchUp(write.due)
		w.land(write)
	}
	w.groups.CatchUp(now)
}

// postpone queues a late write behind those that are due no later.
func (w *world) postpone(write lateWrite) {
	i := len(w.late)
	for i > 0 && w.late[i-1].due.After(write.due) {
		i--
	}
	w.late = slices.Insert(w.late, i, write)
}
