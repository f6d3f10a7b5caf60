package capacity

import (
	"slices"
	"time"
)

// Options describes a new group. The zero value is an empty group of size 0/0/0 in one zone.
type Options struct {
	Size     Size
	Settings Settings
	Hooks    []Hook
	// WarmPool is nil for a group without one.
	WarmPool *WarmPool
	// Suspended are the processes that start out suspended. A zero At means the moment of creation.
	Suspended []Suspension

	// Instances are members from the start, in any state, as when a listing is replayed. Each needs an ID and a Zone.
	// Those caught between two states carry on from there. Those that are [Terminated], [WarmedTerminated] or [Detached]
	// are left out, and those whose root volume is being replaced start [InService].
	Instances []Instance
	// Settled starts the group with its desired capacity already in service and its warm pool full. No activity
	// records how they got there.
	Settled bool

	// Actor creates the group; see [By].
	Actor string

	// Timing is nil for [DefaultTiming].
	Timing     *Timing
	Assume     Assumptions
	Conditions Conditions
	// Seed decides instance ids, and the choices that AWS makes at random or in an unknown way.
	Seed uint64

	_ struct{}
}

// New is CreateAutoScalingGroup at the given time. Unless opts.Settled is set it launches nothing: instances follow
// as the group advances.
func New(now time.Time, opts Options) (Group, []Event, error) {
	timing := valueOr(opts.Timing, DefaultTiming())
	for _, err := range []error{opts.Size.Validate(), timing.Validate(), opts.Conditions.validate()} {
		if err != nil {
			return Group{}, nil, err
		}
	}
	g := Group{
		exists:     true,
		world:      &world{epoch: now, timing: timing, assume: opts.Assume, seed: mix(opts.Seed)},
		settings:   &Settings{},
		conditions: opts.Conditions.clone(),
	}
	for t := range g.timers {
		g.timers[t] = never
	}
	d := g.draft()
	if err := d.create(opts); err != nil {
		return Group{}, nil, err
	}
	return d.Group, d.events, nil
}

func (d *draft) create(opts Options) error {
	if err := d.configure(opts.Settings); err != nil {
		return err
	}
	d.ranking = d.newRanking()
	d.actor = opts.Actor
	d.resize(Resized{To: opts.Size, Reason: ReasonCreate})
	d.actor = "" // what follows is the group's own doing
	if opts.WarmPool != nil {
		if err := (PutWarmPool{WarmPool: *opts.WarmPool}).apply(d); err != nil {
			return err
		}
	}
	for _, hook := range opts.Hooks {
		if err := (PutHook{Hook: hook}).apply(d); err != nil {
			return err
		}
	}
	if err := d.adopt(opts.Instances); err != nil {
		return err
	}
	if opts.Settled {
		d.fill()
	}
	if err := d.suspend(opts.Suspended); err != nil {
		return err
	}
	if d.hasWork() {
		d.timers[timerPass] = d.after(d.world.timing.FirstLaunch)
	}
	d.wake()
	return nil
}

// fill brings the group to rest at once and forgets how it got there.
func (d *draft) fill() {
	world, settings, hooks := d.world, d.settings, d.hooks
	instantWorld, warmedUp := *world, *settings
	instantWorld.timing = Timing{}
	warmedUp.Warmup = nil
	d.world, d.settings, d.hooks = &instantWorld, &warmedUp, nil
	d.wake()
	d.runUntil(d.now)
	d.world, d.settings, d.hooks = world, settings, hooks

	d.cooldown = cooldown{}
	if d.tally.open == 0 {
		d.activitiesMade = 0
	}
	d.retell()
}

// retell replaces the events so far by the fewest that lead to the same state.
func (d *draft) retell() {
	d.events = slices.DeleteFunc(d.events, func(e Event) bool {
		_, resized := e.(Resized)
		return !resized
	})
	cause := d.cause(ReasonCreate)
	cause.From = 0
	for _, m := range slices.SortedFunc(d.index.members.all(), func(a, b *member) int { return a.Serial - b.Serial }) {
		if m.activity != nil {
			d.report(*m.activity)
		}
		for _, a := range m.actions {
			d.emit(HookCalled{At: d.time(), Action: d.describeAction(m, a)})
		}
		d.emit(InstanceChanged{At: d.time(), Instance: m.Instance, Cause: cause})
	}
}
