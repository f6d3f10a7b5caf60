package capacity

import (
	"cmp"
	"slices"
	"time"

	"github.com/asgkit/asgkit/internal/asg"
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
	if err := cmp.Or(opts.Size.Validate(), timing.Validate(), opts.Conditions.validate()); err != nil {
		return Group{}, nil, err
	}
	g := Group{
		exists:     true,
		constants:  &constants{epoch: now, timing: timing, assume: opts.Assume, seed: mix(opts.Seed)},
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
		if err := d.putWarmPool(opts.WarmPool); err != nil {
			return err
		}
	}
	for _, hook := range opts.Hooks {
		if err := d.putHook(hook); err != nil {
			return err
		}
	}
	if err := d.adopt(opts.Instances); err != nil {
		return err
	}
	if opts.Settled {
		d.settleAtOnce()
	}
	if err := d.suspend(opts.Suspended); err != nil {
		return err
	}
	if d.hasWork() {
		d.timers[timerPass] = d.after(d.constants.timing.FirstLaunch)
	}
	d.afterChange()
	return nil
}

// settleAtOnce brings the group to rest at once and forgets how it got there.
func (d *draft) settleAtOnce() {
	original, settings, hooks := d.constants, d.settings, d.hooks
	noDelays, warmedUp := *original, *settings
	noDelays.timing = Timing{}
	warmedUp.Warmup = nil
	d.constants, d.settings, d.hooks = &noDelays, &warmedUp, nil
	d.afterChange()
	d.runUntil(d.now)
	d.constants, d.settings, d.hooks = original, settings, hooks

	d.cooldown = cooldown{}
	if d.tally.open == 0 {
		d.activitiesMade = 0
	}
	d.compactEvents()
}

// compactEvents replaces the events so far by the fewest that lead to the same state.
func (d *draft) compactEvents() {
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

// adopt makes members of instances that a listing shows.
func (d *draft) adopt(instances []Instance) error {
	cause := d.cause(ReasonCreate)
	for _, listed := range instances {
		switch {
		case listed.State == Terminated, listed.State == WarmedTerminated, listed.State == Detached:
			continue
		case listed.State.isReplacingRootVolume():
			listed.State = InService
		}
		kind, phase, known := activityAt(listed.State)
		switch {
		case listed.ID == "":
			return invalid("an instance has no id")
		case listed.Zone == "":
			return invalid("instance %s has no zone", listed.ID)
		case listed.Weight < 0 || listed.Weight > largest:
			return invalid("instance %s has weight %d", listed.ID, listed.Weight)
		case d.member(listed.ID) != nil:
			return invalid("instance %s is listed twice", listed.ID)
		case !known:
			return invalid("instance %s is in unknown lifecycle state %q", listed.ID, listed.State)
		case listed.State.IsWarm() && d.pool == nil:
			return invalid("instance %s is %s, but the group has no warm pool", listed.ID, listed.State)
		}
		d.change(nil, cause, func(m *member) {
			d.initMember(m, listed)
			m.Machine = machineIn(listed.State)
			if listed.Unhealthy {
				m.unhealthyReason = ReasonMarkedUnhealthy
			}
			if phase != noActivity {
				d.resumeActivity(m, kind, phase, cause)
			}
		})
	}
	return nil
}

// resumeActivity lets an adopted instance carry on from the middle of an activity.
func (d *draft) resumeActivity(m *member, kind asg.ActivityKind, phase phase, cause *Cause) {
	state := m.State
	d.beginActivity(m, kind, cause)
	switch phase {
	case waiting:
		// A listing doesn't name the hook, so this one answers to any name.
		m.Machine = MachineRunning
		d.wait(m, []Hook{{On: routes[kind].hooks, Timeout: defaultHookTimeout, Default: Continue}})
	case finishing:
		d.enterFinishing(m)
	}
	m.State = state
}

// activityAt says which activity an instance in the given state is in the middle of, and how far along.
func activityAt(state State) (asg.ActivityKind, phase, bool) {
	switch state {
	case Gone:
		return "", noActivity, false
	case InService, Standby, WarmedStopped, WarmedRunning, WarmedHibernated,
		TerminatingRetained, WarmedPendingRetained, WarmedTerminatingRetained:
		return "", noActivity, true
	}
	for _, kind := range []asg.ActivityKind{
		asg.ActivityLaunch, asg.ActivityTerminate, asg.ActivityDetach, asg.ActivityEnterStandby,
		asg.ActivityPoolLaunch, asg.ActivityPoolTerminate,
	} {
		switch r := routes[kind]; state {
		case r.first:
			return kind, starting, true
		case r.wait:
			return kind, waiting, true
		case r.proceed:
			return kind, finishing, true
		}
	}
	return "", noActivity, false
}
