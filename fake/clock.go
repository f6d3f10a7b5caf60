package fake

import (
	"fmt"
	"time"

	"github.com/asgkit/asgkit/fake/internal/world"
)

// Now returns the cloud's time, in UTC. It never runs backwards.
func (c *Cloud) Now() time.Time { return c.keeper.Now() }

// Advance moves the cloud's clock forward by d, and runs all that falls due. Its cost depends on what happens, not on
// d. It refuses, and changes nothing, if d is negative or the stretch is too much work to simulate.
//
// Advance does not move time.Now. In a synctest bubble, sleep instead if the code under test reads that clock too.
func (c *Cloud) Advance(d time.Duration) error {
	if c.pipeline.Invalid != nil {
		return c.pipeline.Invalid
	}
	if err := c.keeper.Advance(d); err != nil {
		return fmt.Errorf("fake: cannot advance by %v: %w", d, err)
	}
	return nil
}

// Next returns when something next changes by itself: a group, a late write or a service around the groups. It returns
// false if nothing is due. Long polls do not count, so a cloud settles although a consumer goes on polling.
func (c *Cloud) Next() (next time.Time, ok bool) {
	c.keeper.Visit(func(w *world.World, _ time.Time) { next, ok = w.Next() })
	return next, ok
}

// KeepTime has the cloud wake itself whenever something falls due, until stop is called. Without it, time that passes
// is noticed only at the next call, and so a function given to [Cloud.Follow] hears late of what happens while a test
// sleeps. With it, that function also runs in a timer's goroutine.
//
// In a synctest bubble, call it inside the bubble: events are then delivered at their exact times. A clock given as
// [Options.Now] is read at least every 20 ms.
func (c *Cloud) KeepTime() (stop func()) { return c.keeper.KeepTime() }
