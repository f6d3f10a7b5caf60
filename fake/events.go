package fake

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// Event is something that happened in a group. Switch on the type of its Event field, which is one of package
// capacity's events or a [MachineChanged].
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

// MachineChanged is a change in EC2 of an instance that has been detached: it stops, starts or ends. The event's Group is
// the one that it left.
type MachineChanged struct {
	At         time.Time
	InstanceID string
	Machine    capacity.Machine

	_ struct{}
}

// When returns the time of the change.
func (e MachineChanged) When() time.Time { return e.At }

// Events returns the latest 10,000 events, oldest first. Use [Cloud.Follow] to miss none.
func (c *Cloud) Events() []Event {
	var kept []world.Event
	c.keeper.Visit(func(w *world.World, _ time.Time) { kept = w.Events.After(0) })
	return api.Each(kept, exportEvent)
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
	return c.keeper.Follow(func(e world.Event) { f(exportEvent(e)) })
}

func exportEvent(e world.Event) Event {
	if d, ok := e.Event.(world.MachineChange); ok {
		e.Event = MachineChanged{At: d.At, InstanceID: d.InstanceID, Machine: d.Machine}
	}
	return Event{Seq: e.Seq, Group: e.Group, Call: e.Call, Event: e.Event}
}
