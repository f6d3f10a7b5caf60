package proptest

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// These give meaning to stored traces, so they must not change.
const (
	hookTimeout  = 5 * time.Minute
	slowShutdown = 3 * time.Minute
	slowDrain    = 30 * time.Second
)

// otherWriter is the actor of the SecondWriter hazard.
const otherWriter = "another writer"

// groups returns the group under test, and then its neighbours.
func (l layout) groups(spec *Spec) []fake.Group {
	g := fake.Group{Name: spec.Groups.Name, Size: l.size, Tags: maps.Clone(spec.Groups.Tags), Protected: l.protected}
	for _, letter := range "abc"[:max(l.zones, 1)] {
		g.Zones = append(g.Zones, cmp.Or(spec.Cloud.Region, "us-east-1")+string(letter))
	}
	if l.weight > 0 {
		g.Weights = map[string]int{"c5.xlarge": l.weight, "m5.large": 1}
	}
	hook := func(wanted bool, name string, on capacity.Transition) {
		if wanted {
			g.Hooks = append(g.Hooks, capacity.Hook{Name: name, On: on, Timeout: hookTimeout, Default: capacity.Continue})
		}
	}
	hook(l.launchHook, "launch", capacity.OnLaunch)
	hook(l.terminationHook, "terminate", capacity.OnTerminate)
	if l.warmPool > 0 {
		g.WarmPool = &capacity.WarmPool{Min: l.warmPool, MaxPrepared: new(int)}
	}

	groups := []fake.Group{g}
	for i := range l.neighbours {
		// Half sort before the group and half after, so that it is not always on the first page.
		name := fmt.Sprintf("%s-%03d", g.Name, i+1)
		if i%2 == 1 {
			name = fmt.Sprintf("%03d-%s", i+1, g.Name)
		}
		groups = append(groups, fake.Group{Name: name, Size: capacity.Size{Max: 1}, Tags: spec.Groups.Tags})
	}
	return groups
}

// standing holds the means to lift the faults that last beyond a step. Each is nil while its fault is not in force.
type standing struct {
	launches, drain func()
}

// disturb carries out a step of the world that takes no time, and returns the instances that it chose. A step that the
// group refuses does nothing.
func (r *run) disturb(s step) []string {
	switch s.verb {
	case verbFailLaunches:
		r.impose(&r.standing.launches, fake.Fault{Kind: fake.LaunchFailure})
		return nil
	case verbAllowLaunches:
		r.allowLaunches()
		return nil
	default:
	}
	group, ids := r.truth(), choose(r.listed(), s.picks)
	command, name := commandFor(s, group, ids)
	if command != nil && r.cloud.Apply(r.group, capacity.By{Actor: otherWriter, Command: command}) == nil {
		r.locked(func() { r.fired[name]++ })
	}
	return ids
}

// commandFor returns nil if the step has nothing to act on.
func commandFor(s step, group capacity.Group, ids []string) (capacity.Command, hazard) {
	size := group.Size()
	switch {
	case s.verb == verbOtherGrow && size.Desired < size.Max:
		return capacity.SetDesired{Desired: size.Clamp(size.Desired + s.n)}, secondWriter
	case s.verb == verbOtherShrink && size.Removable() > 0:
		return capacity.SetDesired{Desired: size.Clamp(size.Desired - s.n)}, secondWriter
	case len(ids) == 0:
		return nil, ""
	}
	switch instance, _ := group.Instance(ids[0]); {
	case !instance.State.IsCapacity():
		return nil, ""
	case s.verb == verbOtherRemove:
		return capacity.Terminate{InstanceIDs: ids, Decrement: true}, secondWriter
	case instance.Spot:
		return capacity.Disturb{InstanceID: instance.ID, Kind: capacity.DisturbSpotInterruption}, interruptions
	default:
		return capacity.Disturb{InstanceID: instance.ID, Kind: capacity.DisturbTerminate}, interruptions
	}
}

func (r *run) slowTerminations() {
	if r.trace.group.slow {
		r.impose(&r.standing.drain, fake.Fault{Kind: fake.SlowDrain, Delay: slowDrain})
	}
}

func (r *run) allowLaunches() {
	r.lift(&r.standing.launches)
}

// impose puts a fault in force for every group, since the one under test may be yet to be created.
func (r *run) impose(slot *func(), fault fake.Fault) {
	r.lift(slot)
	remove, err := r.cloud.Inject(fault)
	if err != nil {
		r.fail(Misuse, "%v", err)
		return
	}
	r.locked(func() { *slot = remove })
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

// listed returns the ids of the instances that the group lists, oldest first.
func (r *run) listed() []string {
	var ids []string
	for _, instance := range oldestFirst(r.truth().Instances()) {
		ids = append(ids, instance.ID)
	}
	return ids
}

func oldestFirst(instances iter.Seq[capacity.Instance]) []capacity.Instance {
	return slices.SortedFunc(instances, func(a, b capacity.Instance) int { return cmp.Compare(a.Serial, b.Serial) })
}
