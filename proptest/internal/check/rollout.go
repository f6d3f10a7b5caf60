package check

import (
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// intendedSize returns the least and the most that the group under test has been meant to hold up to a position: its
// size at the start, as targets, requests and other writers have moved it. A rolling update is measured from there.
func (e *evidence) intendedSize(until int) capacity.Range {
	size := capacity.Exactly(e.GroupAt(e.Group(), history.BeforeStart).Size.Desired)
	if !e.GroupAt(e.Group(), history.BeforeStart).Exists {
		size.Hi = e.Trace.Layout.Size.Desired
	}
	for _, entry := range e.Entries[:until+1] {
		switch f := entry.Fact.(type) {
		case history.Begin:
			if f.Verb == trace.Target {
				size = size.Union(capacity.Exactly(f.Size.Desired))
			}
		case *history.Event:
			resize, ok := f.Event.(capacity.Resized)
			if ok && f.Group == e.Group() && (f.By == nil || f.By.Owner != nil && f.By.Owner.Verb.Resizes()) {
				by := resize.To.Desired - resize.From.Desired
				size = capacity.Range{Lo: size.Lo + min(by, 0), Hi: size.Hi + max(by, 0)}.Union(capacity.Exactly(resize.To.Desired))
			}
		}
	}
	return size
}

// isSetAside reports whether the controller has taken an instance out of desired capacity and left it running.
func (e *evidence) isSetAside(i history.Instance) bool {
	return isAside(i.State) && e.wasServing(i.ID, i.Since)
}

// isAside reports whether a state is one of standby or detachment.
func isAside(s capacity.State) bool {
	return !s.IsCapacity() && !s.IsTerminating() && !s.IsWarm()
}
