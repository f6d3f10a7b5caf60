package runner

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// otherWriter is the actor of the SecondWriter hazard.
const otherWriter = "another writer"

// worldState is what the runner keeps of the cloud. The run's lock guards it.
type worldState struct {
	// These lift the faults that last beyond a step. Each is nil while its fault is not in force.
	launches, drain func()
	messages        []func()
	// shortageEnds is zero unless launches fail for a set time.
	shortageEnds time.Time
	lasting      []*lasting

	preexisting map[string]bool   // ids of what Setup left outside the group
	lastGone    map[string]string // by group, the instance that last left it
	events      int
	moves       int // changes of state of the driven groups' instances
}

// noteEvent takes in what the runner itself needs of an event. The lock is held.
func (r *run) noteEvent(event *history.Event) {
	w := &r.world
	if w.events++; !slices.Contains(r.history.Driven, event.Group) {
		return
	}
	if e, ok := event.Event.(capacity.InstanceChanged); ok && e.From != e.Instance.State {
		if w.moves++; e.Instance.State == capacity.Gone {
			w.lastGone = with(w.lastGone, event.Group, e.Instance.ID)
		}
	}
}

// disturb carries out a step of the world that takes no time. It returns the instances that it chose, and false if the
// group refused it.
func (r *run) disturb(s trace.Step) (ids []string, done bool) {
	name := r.history.GroupOf(s)
	switch s.Verb {
	case trace.FailLaunches, trace.Shortage:
		r.impose(&r.world.launches, fake.Fault{Kind: fake.LaunchFailure})
		now := r.cloud.Now()
		r.locked(func() {
			if r.history.Current().Shortage, r.world.shortageEnds = true, (time.Time{}); s.D > 0 {
				r.world.shortageEnds = now.Add(s.D)
			}
		})
		return nil, true
	case trace.AllowLaunches:
		return nil, r.allowLaunches()
	default:
	}
	group, _ := r.cloud.Group(name)
	var picked capacity.Instance
	if ids = trace.Choose(listed(group), s.Picks); len(ids) > 0 {
		picked, _ = group.Instance(ids[0])
	}
	return ids, r.strike(s, group, picked)
}

// allowLaunches reports whether they were failing.
func (r *run) allowLaunches() bool {
	r.locked(func() { r.world.shortageEnds = time.Time{} })
	if !r.lift(&r.world.launches) {
		return false
	}
	r.resumeLaunches()
	return true
}

// resumeLaunches is needed since after a day of failures a group gives up launching, which would outlast the fault.
func (r *run) resumeLaunches() {
	for _, name := range r.history.Driven {
		group, _ := r.cloud.Group(name)
		for _, s := range group.Suspensions() {
			if s.Automatic {
				_ = r.cloud.Apply(name, capacity.Resume{Processes: []capacity.Process{s.Process}}) // refused only during deletion
			}
		}
	}
}

// impose puts a fault in force for every group, since the one under test may be yet to be created.
func (r *run) impose(slot *func(), fault fake.Fault) {
	r.lift(slot)
	remove := r.inject(fault)
	r.locked(func() { *slot = remove })
}

func (r *run) inject(fault fake.Fault) (remove func()) {
	remove, err := r.cloud.Inject(fault)
	if err != nil {
		r.misuse(err)
	}
	return remove
}

// lift reports whether the fault was in force.
func (r *run) lift(slot *func()) bool {
	var remove func()
	r.locked(func() { remove, *slot = *slot, nil })
	if remove != nil {
		remove()
	}
	return remove != nil
}

// stopFaults lifts all that the trace has put in force.
func (r *run) stopFaults() {
	r.allowLaunches()
	r.endLasting(func(l *lasting) bool { return l.lift != nil })
	r.lift(&r.world.drain)
	var removers []func()
	r.locked(func() { removers, r.settling = r.world.messages, true })
	for _, remove := range removers {
		remove()
	}
}

// listed returns the ids of the instances that a group lists, oldest first.
func listed(group capacity.Group) (ids []string) {
	for _, instance := range oldestFirst(group.Instances()) {
		ids = append(ids, instance.ID)
	}
	return ids
}

// noteMachines records what writes to EC2 have done to instances that are in no group, and so have no events:
// those that are given, and those that may have landed late.
func (r *run) noteMachines(writes ...*history.Call) {
	if r.locked(func() { writes = slices.Concat(r.calls.lateToEC2, writes) }); len(writes) == 0 {
		return
	}
	machines, now := r.cloud.Instances(), r.cloud.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	h := r.history
	for _, m := range machines {
		known := h.InstanceAt(m.ID, h.Last())
		if m.Group != "" || r.world.preexisting[m.ID] || known.State != capacity.Gone || known.Machine == m.Machine {
			continue
		}
		change := &history.Machine{ID: m.ID, State: m.Machine}
		for _, w := range writes {
			if slices.Contains(w.Instances, m.ID) || known.ID == "" && len(w.Instances) == 0 {
				change.By = w
			}
		}
		r.add(now, change)
	}
}
