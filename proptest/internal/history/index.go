package history

import (
	"iter"
	"slices"
	"sort"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

// BeforeStart is the position of what was there before the first entry.
const BeforeStart = -1

// index answers what a group or an instance was at any position.
type index struct {
	groups    map[string]*groupIndex
	instances map[string][]Instance
	// nodeChanges holds their positions, by instance.
	nodeChanges map[string][]int
	// IDs lists every instance that has been seen, oldest first.
	IDs []string
}

type groupIndex struct {
	states []GroupState
	ids    []string // of all that have been members
	// failedLaunches holds their positions.
	failedLaunches []int
}

// GroupState is a group as it is from a position on.
type GroupState struct {
	Since int
	// Exists is true during deletion too.
	Exists, Deleting bool
	Size             capacity.Size
}

// Instance is an instance as it is from a position on. Its State is Gone while it is in no group.
type Instance struct {
	capacity.Instance
	Since int
	// Group is the one that it is in, or was last in.
	Group string
	// Change is the event of the change, or nil if it is outside any group; Outside is then set.
	Change  *Event
	Outside *Machine
}

// Serving reports whether the instance is in service and in good health.
func (i Instance) Serving() bool {
	return i.State == capacity.InService && i.Machine == capacity.MachineRunning && !i.Unhealthy
}

// Up reports whether the instance's machine is running or starting.
func (i Instance) Up() bool {
	return i.Machine == capacity.MachineRunning || i.Machine == capacity.MachinePending
}

// By returns the controller's call behind the change, or nil.
func (i Instance) By() *Call {
	switch {
	case i.Change != nil:
		return i.Change.By
	case i.Outside != nil:
		return i.Outside.By
	}
	return nil
}

// Open records a group as it is before the first entry. The instances are oldest first.
func (h *History) Open(group string, size capacity.Size, instances []capacity.Instance) {
	g := h.group(group)
	g.states = []GroupState{{Since: BeforeStart, Exists: true, Size: size}}
	for _, instance := range instances {
		h.note(Instance{Instance: instance, Since: BeforeStart, Group: group})
	}
}

func (x *index) group(name string) *groupIndex {
	if x.groups == nil {
		x.groups, x.instances = map[string]*groupIndex{}, map[string][]Instance{}
	}
	if x.groups[name] == nil {
		x.groups[name] = &groupIndex{}
	}
	return x.groups[name]
}

func (x *index) note(i Instance) {
	g, states := x.group(i.Group), x.instances[i.ID]
	if len(states) == 0 {
		x.IDs = append(x.IDs, i.ID)
	}
	if !slices.ContainsFunc(states, func(earlier Instance) bool { return earlier.Group == i.Group }) {
		g.ids = append(g.ids, i.ID)
	}
	x.instances[i.ID] = append(states, i)
}

func (x *index) indexEvent(position int, e *Event) {
	switch event := e.Event.(type) {
	case capacity.Resized:
		g := x.group(e.Group)
		g.states = append(g.states, GroupState{position, true, event.Reason == capacity.ReasonDelete, event.To})
	case asg.Deleted:
		g := x.group(e.Group)
		g.states = append(g.states, GroupState{Since: position})
	case capacity.Activity:
		if event.Failure != nil {
			g := x.group(e.Group)
			g.failedLaunches = append(g.failedLaunches, position)
		}
	case capacity.InstanceChanged:
		x.note(Instance{Instance: event.Instance, Since: position, Group: e.Group, Change: e})
	}
}

func (x *index) indexMachine(position int, m *Machine) {
	i := x.InstanceAt(m.ID, position)
	i.ID, i.Machine, i.Since, i.Change, i.Outside = m.ID, m.State, position, nil, m
	x.note(i)
}

// GroupAt returns a group as it is after the entry at a position.
func (x *index) GroupAt(name string, position int) GroupState {
	if g := x.groups[name]; g != nil {
		if n := sort.Search(len(g.states), func(i int) bool { return g.states[i].Since > position }); n > 0 {
			return g.states[n-1]
		}
	}
	return GroupState{}
}

// InstanceAt returns an instance as it is after the entry at a position. Its ID is empty if it is yet to be seen.
func (x *index) InstanceAt(id string, position int) Instance {
	states := x.instances[id]
	for i := len(states) - 1; i >= 0; i-- {
		if states[i].Since <= position {
			return states[i]
		}
	}
	return Instance{}
}

// Changes returns the states that an instance has been in, oldest first. It is empty for an id that is no instance.
func (x *index) Changes(id string) []Instance {
	return x.instances[id]
}

// IsInstance tells an instance's id from a placeholder.
func (x *index) IsInstance(id string) bool {
	return len(x.instances[id]) > 0
}

// EverIn yields, as they are at a position, the instances that have been in a group by then, oldest first.
func (x *index) EverIn(group string, position int) iter.Seq[Instance] {
	return func(yield func(Instance) bool) {
		if g := x.groups[group]; g != nil {
			for _, id := range g.ids {
				if i := x.InstanceAt(id, position); i.ID != "" && i.Group == group && !yield(i) {
					return
				}
			}
		}
	}
}

// Shortfall returns the units by which a group's instances fall short of its desired capacity at a position.
func (x *index) Shortfall(group string, position int) int {
	units := x.GroupAt(group, position).Size.Desired
	for i := range x.EverIn(group, position) {
		if i.State.IsCapacity() {
			units -= i.Weight
		}
	}
	return units
}

// IsShort reports whether a group lacks capacity at a position, and its last try at a launch failed.
func (x *index) IsShort(group string, position int) bool {
	g := x.groups[group]
	if g == nil || len(g.failedLaunches) == 0 || g.failedLaunches[0] > position {
		return false
	}
	failed := g.failedLaunches[sort.SearchInts(g.failedLaunches, position+1)-1]
	return x.Shortfall(group, position) > 0 && !slices.ContainsFunc(g.ids, func(id string) bool {
		launched := x.instances[id][0].Since
		return launched > failed && launched <= position
	})
}
