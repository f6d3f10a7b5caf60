package runners

import (
	"cmp"
	"slices"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
)

// fleet is the group and its runners, as one pass read them.
type fleet struct {
	asgclient.View
	size    capacity.Size
	runners map[string]Runner
	waiting int
}

func (f fleet) inService() []asgclient.Instance {
	return slices.DeleteFunc(f.Instances(), func(i asgclient.Instance) bool { return i.State != capacity.InService })
}

// need returns how many instances would hold every job, running or waiting.
func (f fleet) need(slots int) int {
	jobs := f.waiting
	for _, i := range f.inService() {
		jobs += f.runners[i.ID].Jobs
	}
	return (jobs + slots - 1) / slots
}

// excess returns how many instances the group has above desired capacity. Protection keeps them when someone lowers it.
func (f fleet) excess() int {
	return f.Capacity() - f.size.Desired
}

// spare chooses the ready runners to retire, so that keep are left and the zones stay balanced.
func (f fleet) spare(keep int) []string {
	zones := capacity.Spread{}
	var ready []capacity.Instance
	for _, i := range f.Instances() {
		if i.State.IsCapacity() {
			zones[i.Zone]++
		}
		if i.State == capacity.InService && f.runners[i.ID].Ready {
			ready = append(ready, capacity.Instance{ID: i.ID, State: i.State, Zone: i.Zone, Weight: 1})
		}
	}
	// Those that are cordoned come first, so that one pass keeps to the choice of the last.
	slices.SortStableFunc(ready, func(a, b capacity.Instance) int {
		return cmp.Compare(f.runners[a.ID].costToRetire(), f.runners[b.ID].costToRetire())
	})
	if f.excess() > 0 {
		return zones.Choose(ready, min(f.excess(), len(ready)-keep))
	}
	return zones.Choose(ready, len(ready)-keep)
}

func (r Runner) costToRetire() int {
	if r.Cordoned {
		return -1
	}
	return r.Jobs
}

// drained returns those of the instances that have no job, and cannot be given one.
func (f fleet) drained(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		runner, registered := f.runners[id]
		return registered && (!runner.Cordoned || runner.Jobs > 0)
	})
}
