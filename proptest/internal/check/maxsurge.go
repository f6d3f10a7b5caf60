package check

import (
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

var _ = define(invariant{
	name: "MaxSurge", rank: 110, on: func(r Rules) bool { return r.MaxSurge != nil }, find: maxSurge, owed: surgeKept,
})

// maxSurge finds the first call that asks for too many instances: by raising desired, or by setting one aside to have
// it replaced. Failing that, it finds a surge that is never given back.
func maxSurge(e *evidence) []history.Finding {
	for at, event := range facts[*history.Event](e.History) {
		resize, _ := event.Event.(capacity.Resized)
		change, _ := event.Event.(capacity.InstanceChanged)
		setsAside := change.From == capacity.InService && e.isSetAside(e.InstanceAt(change.Instance.ID, at))
		if event.By == nil || event.Group != e.Group() || resize.To.Desired <= resize.From.Desired && !setsAside {
			continue
		}
		at = e.afterCall(event.By, at)
		units := e.GroupAt(e.Group(), at).Size.Desired
		for instance := range e.EverIn(e.Group(), at) {
			if e.isSetAside(instance) {
				units += instance.Weight
			}
		}
		if size := e.intendedSize(at).Hi; units-size > *e.rules.MaxSurge {
			return []history.Finding{finding(at, "surge", "%s took the group to %d, which is %d over its size of %d, and MaxSurge is %d",
				event.By.Operation, units, units-size, size, *e.rules.MaxSurge).ByCall(event.By)}
		}
	}
	return surgeKept(e)
}

func surgeKept(e *evidence) []history.Finding {
	desired, size := e.GroupAt(e.Group(), e.Last()).Size.Desired, e.intendedSize(e.Last()).Hi
	if e.End == nil || desired <= size {
		return nil
	}
	f := finding(e.atEnd(), "kept", "desired capacity is left at %d, which is %d over the group's size of %d",
		desired, desired-size, size)
	for _, event := range facts[*history.Event](e.History) {
		if resize, _ := event.Event.(capacity.Resized); event.By != nil && resize.To.Desired > max(resize.From.Desired, size) {
			f.Calls, f.Step = []*history.Call{event.By}, event.By.Owner
		}
	}
	return []history.Finding{f}
}

// afterCall returns the position of the last of the events that a call brings about together with the one at a position.
func (e *evidence) afterCall(call *history.Call, at int) int {
	for ; at < e.Last(); at++ {
		if next, ok := e.Entries[at+1].Fact.(*history.Event); !ok || next.By != call || !next.When().Equal(e.Entries[at].At) {
			break
		}
	}
	return at
}
