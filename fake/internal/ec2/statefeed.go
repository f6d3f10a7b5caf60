package ec2

import (
	"slices"
	"sort"
	"time"
)

// StateFeed reports each change of an instance's state at its time (NOTE-11). Until it is started it costs nothing.
type StateFeed struct {
	report  func(at time.Time, instanceID string, state State)
	pending []*stateChange // in order of time
	latest  map[*instance]*stateChange
}

type stateChange struct {
	instance  *instance
	at        time.Time
	state     State
	previous  *stateChange // of the same instance, until this one is reported
	cancelled bool
}

// Start has the feed report the changes in s from now on.
func (f *StateFeed) Start(s *Service, now time.Time, report func(at time.Time, instanceID string, state State)) {
	f.report, f.latest = report, map[*instance]*stateChange{}
	for _, in := range s.instances.from(0) {
		f.latest[in] = &stateChange{at: now, state: in.timeline.at(now)}
		for _, p := range in.timeline {
			if p.sinceMicro > now.UnixMicro() {
				f.note(in, time.UnixMicro(p.sinceMicro).UTC(), states[p.state])
			}
		}
	}
}

// note hears that an instance is to enter a state, in place of whatever was to follow.
func (f *StateFeed) note(in *instance, at time.Time, state State) {
	if f.report == nil {
		return
	}
	previous := f.latest[in]
	for ; previous != nil && previous.at.After(at); previous = previous.previous {
		previous.cancelled = true
	}
	if f.latest[in] = previous; previous != nil && previous.state == state {
		return
	}
	change := &stateChange{instance: in, at: at, state: state, previous: previous}
	f.latest[in] = change
	place := sort.Search(len(f.pending), func(i int) bool { return f.pending[i].at.After(at) })
	f.pending = slices.Insert(f.pending, place, change)
}

// Next returns when the next change is due.
func (f *StateFeed) Next() (time.Time, bool) {
	for len(f.pending) > 0 && f.pending[0].cancelled {
		f.pending[0], f.pending = nil, f.pending[1:]
	}
	if len(f.pending) == 0 {
		return time.Time{}, false
	}
	return f.pending[0].at, true
}

// CatchUp reports the changes that are due by now.
func (f *StateFeed) CatchUp(now time.Time) {
	for due, ok := f.Next(); ok && !due.After(now); due, ok = f.Next() {
		change := f.pending[0]
		f.pending[0], f.pending, change.previous = nil, f.pending[1:], nil
		if change.state == Terminated {
			delete(f.latest, change.instance)
		}
		f.report(change.at, change.instance.id, change.state)
	}
}
