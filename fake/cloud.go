package fake

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asgkit/asgkit/fake/internal/pipeline"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// Cloud is a fake of EC2 Auto Scaling, with enough of the services around it for the code that drives it. Make one
// with [New]. It is safe for concurrent use: calls take effect one at a time. There is nothing to close.
type Cloud struct {
	options  Options
	keeper   *world.Keeper
	pipeline pipeline.Pipeline
	faults   []*activeFault // guarded by the keeper's lock

	editing      sync.Mutex // held to change interceptors
	interceptors atomic.Pointer[[]*interceptor]
}

// New returns an empty cloud. It is cheap enough to make one for each case of a property test.
//
// If the options are invalid, every API call and every method that returns an error says why.
func New(options Options) *Cloud {
	c := &Cloud{options: options.withDefaults()}
	if err := c.options.validate(); err != nil {
		c.options, c.pipeline.Invalid = Options{}.withDefaults(), fmt.Errorf("fake: %w", err)
	}
	c.keeper = world.NewKeeper(c.options.forWorld())
	p := &c.pipeline
	p.Keeper, p.Fallback, p.Logger, p.Intercept = c.keeper, c.options.Fallback, c.options.Logger, c.intercept
	c.interceptors.Store(new([]*interceptor))
	return c
}

// Reset empties the cloud of every service's resources, and of its faults, late writes, calls and events. The clock runs
// on, and clients, interceptors and followers stay connected. A long poll is told that its queue does not exist.
func (c *Cloud) Reset() {
	c.keeper.Reset(func() { c.faults, c.pipeline.Log = nil, pipeline.Log{} })
}

// try visits the world for the methods that return an error. That begins with what was tried: the format, given the name.
func (c *Cloud) try(format, name string, f func(w *world.World, now time.Time) error) error {
	if c.pipeline.Invalid != nil {
		return c.pipeline.Invalid
	}
	var err error
	c.keeper.Visit(func(w *world.World, now time.Time) { err = f(w, now) })
	if err != nil {
		return fmt.Errorf("fake: "+format+": %w", name, err)
	}
	return nil
}
