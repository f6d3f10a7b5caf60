package world

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
)

// Event has the fields of fake.Event.
type Event struct {
	Seq, Call int
	Group     string
	Event     capacity.Event
}

// Follow calls f with each event from now on, outside the lock, until stop is called.
func (k *Keeper) Follow(f func(Event)) (stop func()) {
	k.Visit(func(*World, time.Time) { k.followers.list = append(k.followers.list, &f) })
	return func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.followers.list = api.Remove(k.followers.list, &f)
	}
}

type followers struct {
	list       []*func(Event)
	waiting    []delivery
	delivering bool
}

// delivery is an event for one of those who were following when it happened.
type delivery struct {
	event Event
	to    *func(Event)
}

// observe is how the groups report an event, in the midst of their change.
func (w *World) observe(group string, e capacity.Event) {
	w.notifier.Observe(group, e)
	w.announce(Event{Group: group, Call: w.causes.callBehind(group, e), Event: e})
	if changed, ok := e.(capacity.InstanceChanged); ok {
		w.noteMembership(group, changed)
	}
}

func (w *World) announce(event Event) {
	event.Seq = w.Events.NextSeq()
	w.Events.Add(event, 0)
	for _, to := range w.followers.list {
		w.followers.waiting = append(w.followers.waiting, delivery{event, to})
	}
}

// deliver hands the waiting events to their followers, unless that is being done already. It cannot wait for the other
// delivery, which may be the very one that has called the cloud.
func (k *Keeper) deliver() {
	k.mu.Lock()
	defer k.mu.Unlock()
	f := &k.followers
	if f.delivering {
		return
	}
	f.delivering = true
	defer func() { f.delivering = false }()
	for len(f.waiting) > 0 {
		next := f.waiting[0]
		f.waiting = f.waiting[1:]
		if slices.Contains(f.list, next.to) { // unless it has stopped following
			k.tellUnlocked(next)
		}
	}
	f.waiting = nil
}

// tellUnlocked takes the lock back even if a follower panics or calls t.Fatal, so that the cloud stays usable.
func (k *Keeper) tellUnlocked(d delivery) {
	k.mu.Unlock()
	defer k.mu.Lock()
	(*d.to)(d.event)
}
