package fake

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// Cloud is a fake of EC2 Auto Scaling, with enough of the services around it for the code that drives it. Make one
// with [New]. It is safe for concurrent use: calls take effect one at a time. There is nothing to close.
type Cloud struct {
	options Options
	invalid error // what is wrong with the options that New was given

	// These two change under mu, and are also read without it.
	world        atomic.Pointer[world]
	interceptors atomic.Pointer[[]*interceptor]

	mu        sync.Mutex
	clock     offsetClock
	followers followers
	alarm     alarm
}

// world is everything that [Cloud.Reset] discards. The cloud's lock guards it.
type world struct {
	serviceStates
	decoders  []decoders // in the order of services
	timers    []timer
	observers []observer
	now       time.Time // what the timers have caught up with

	faults     []*activeFault
	late       []lateWrite // in order of due time
	calls      history[loggedCall]
	events     history[Event]
	causes     causes
	unmodelled unmodelledCalls
}

// New returns an empty cloud. It is cheap enough to make one for each case of a property test.
//
// If the options are invalid, every API call and every method that returns an error says why.
func New(options Options) *Cloud {
	c := &Cloud{options: options.withDefaults()}
	if err := c.options.validate(); err != nil {
		c.options, c.invalid = Options{}.withDefaults(), fmt.Errorf("fake: %w", err)
	}
	c.world.Store(c.newWorld())
	if err := c.checkServe(); err != nil {
		c.invalid = fmt.Errorf("fake: %w", err)
	}
	c.interceptors.Store(new([]*interceptor))
	return c
}

// Reset empties the cloud of every service's resources, and of its faults, late writes, calls and events. The clock runs
// on, and clients, interceptors and followers stay connected. A long poll is told that its queue does not exist.
func (c *Cloud) Reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.world.Load().queues.Close()
	c.world.Store(c.newWorld())
}

func (c *Cloud) newWorld() *world {
	w := &world{decoders: make([]decoders, len(services)), timers: make([]timer, 0, 4)}
	for i := range services {
		b := services[i].open(c, w)
		w.decoders[i] = decoders{b.query, b.json}
		if b.timer != nil {
			w.timers = append(w.timers, b.timer)
		}
		if b.observer != nil {
			w.observers = append(w.observers, b.observer)
		}
	}
	w.timers = append(w.timers, lateWrites{w})
	return w
}

// visit is the one way to the world: it locks, catches up with the clock, runs f, unlocks, and tells the followers
// what happened.
func (c *Cloud) visit(f func(w *world, now time.Time)) {
	if c.locked(f) {
		c.deliver()
	}
}

// locked does the part of visit that holds the lock, and reports whether events are waiting for followers.
func (c *Cloud) locked(f func(w *world, now time.Time)) bool {
	base := c.baseTime()
	c.mu.Lock()
	defer c.mu.Unlock()
	w, now := c.world.Load(), c.clock.read(base)
	w.catchUp(now)
	f(w, now)
	if len(c.followers.list) > 0 || c.alarm.users > 0 { // if nobody waits for it, the next visit is soon enough
		w.catchUp(c.clock.read(base)) // what f has set off may take no time
	}
	c.setAlarm(w)
	return len(c.followers.waiting) > 0
}

// try is visit for the methods that return an error.
func (c *Cloud) try(f func(w *world, now time.Time) error) error {
	if c.invalid != nil {
		return c.invalid
	}
	var err error
	c.visit(func(w *world, now time.Time) { err = f(w, now) })
	if err != nil {
		return fmt.Errorf("fake: %w", err)
	}
	return nil
}
