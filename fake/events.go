package fake

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// Event is something that happened in a group. Switch on the type of its Event field.
type Event struct {
	// Seq numbers the cloud's events from 1.
	Seq   int
	Group string
	// Call is the [Call.Seq] of the API call that brought the event about, at once or later: the one that lowered desired
	// capacity, say, for each instance of the scale-in that follows. It is zero for what [Cloud.Apply] does, and for what
	// a group does of its own accord, such as a rebalance or a scheduled action.
	Call int
	capacity.Event

	_ struct{}
}

// Events returns the latest 10,000 events, oldest first. Use [Cloud.Follow] to miss none.
func (c *Cloud) Events() (events []Event) {
	c.visit(func(w *world, _ time.Time) { events = w.events.after(0) })
	return events
}

// Follow calls f with each event from now on, in order and one at a time, until stop is called.
//
// It runs outside the cloud's lock and may call the cloud, to complete a lifecycle action for example. It runs in the
// goroutine of the call that brought the event about or found it due, before that call returns; but if a delivery is
// already under way, that delivery takes the event on. [Cloud.Advance] pauses at the time of each event. Time that
// passes in any other way is noticed only at the next call, unless [Cloud.KeepTime] is in force.
func (c *Cloud) Follow(f func(Event)) (stop func()) {
	if f == nil {
		return func() {}
	}
	added := &follower{tell: f}
	c.visit(func(*world, time.Time) { c.followers.list = append(slices.Clip(c.followers.list), added) })
	return func() {
		added.stopped.Store(true)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.followers.list = without(c.followers.list, added)
	}
}

type follower struct {
	tell    func(Event)
	stopped atomic.Bool
}

type followers struct {
	list       []*follower // copied on write
	waiting    []delivery
	delivering bool
}

// delivery is an event with those who were following when it happened.
type delivery struct {
	event Event
	to    []*follower
}

// observe is how the groups report an event. The lock is held.
func (c *Cloud) observe(group string, e capacity.Event) {
	w := c.world.Load()
	for _, o := range w.observers {
		o.Observe(group, e)
	}
	event := Event{Seq: w.events.nextSeq(), Group: group, Call: w.causes.callBehind(group, e), Event: e}
	w.events.add(event, 0)
	if f := &c.followers; len(f.list) > 0 {
		f.waiting = append(f.waiting, delivery{event, f.list})
	}
}

// deliver hands the waiting events to their followers, unless that is being done already. It cannot wait for the other
// delivery, which may be the very one that has called the cloud.
func (c *Cloud) deliver() {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := &c.followers
	if f.delivering {
		return
	}
	f.delivering = true
	defer func() { f.delivering = false }()
	for len(f.waiting) > 0 {
		next := f.waiting[0]
		f.waiting = f.waiting[1:]
		c.tellUnlocked(next)
	}
	f.waiting = nil
}

// tellUnlocked takes the lock back even if a follower panics or calls t.Fatal, so that the cloud stays usable.
func (c *Cloud) tellUnlocked(d delivery) {
	c.mu.Unlock()
	defer c.mu.Lock()
	for _, f := range d.to {
		if !f.stopped.Load() {
			f.tell(d.event)
		}
	}
}

// without returns a copy of list that lacks item.
func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(other T) bool { return other == item })
}
