package check

import (
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// request is a Grow, Shrink or Remove that ran to its end on a size that it had been told, and what became of the group's size.
type request struct {
	*history.Step
	// before is the size that it found. own is how far its calls moved desired, and all how far anyone's did.
	before   capacity.Size
	own, all int
	// contested is set if another of the controller's callers changed the size meanwhile.
	contested bool
}

func (e *evidence) requests() (requests []request) {
	for s := range finished(e.History) {
		group := e.GroupAt(s.GroupName, s.To)
		if !s.Verb.Resizes() || s.Method == "" || s.Skipped || s.Crashed || e.known.Unaware(s) || !group.Exists || group.Deleting {
			continue
		}
		r := request{Step: s, before: e.GroupAt(s.GroupName, s.From).Size}
		r.all = group.Size.Desired - r.before.Desired
		for _, entry := range e.Entries[s.From:s.To] {
			event, ok := entry.Fact.(*history.Event)
			if !ok || event.Group != s.GroupName {
				continue
			}
			if resize, ok := event.Event.(capacity.Resized); ok && event.By != nil && event.By.Owner == s {
				r.own += resize.To.Desired - resize.From.Desired
			} else if ok {
				r.contested = true
			}
		}
		requests = append(requests, r)
	}
	return requests
}

// inServiceUnits returns the weight of a removal's targets that were in service. It returns false if AWS may refuse
// one, or something else has got to one first.
func (e *evidence) inServiceUnits(s *history.Step) (units int, ok bool) {
	for _, id := range s.Targets {
		instance := e.InstanceAt(id, s.From)
		overtaken := slices.ContainsFunc(e.Changes(id), func(state history.Instance) bool {
			return state.Since > s.From && state.Since < s.To && (state.By() == nil || state.By().Owner != s && s.Overlaps != nil ||
				state.By().Position < s.From)
		})
		switch {
		case !instance.State.IsCapacity():
		case instance.State != capacity.InService, instance.Machine != capacity.MachineRunning, overtaken && !e.leftByRequest(id, s):
			return 0, false
		default:
			units += instance.Weight
		}
	}
	return units, true
}

// leftByRequest reports whether it was one of a step's own calls that took an instance out of service, by name.
func (e *evidence) leftByRequest(id string, s *history.Step) bool {
	for _, state := range e.Changes(id) {
		if state.Since > s.From && !state.Serving() {
			return state.By() != nil && state.By().Owner == s && slices.Contains(state.By().Instances, id)
		}
	}
	return false
}

// isValid reports whether nothing stood in a request's way: no fault, no bound, and nothing that the controller had
// not been shown.
func (e *evidence) isValid(r request) bool {
	if r.Faulted() || r.Shortage && r.Verb == trace.Grow || e.keptWaiting(r.Step) || r.Overlaps != nil || r.contested ||
		slices.ContainsFunc(e.Entries[r.From:r.To], func(entry history.Entry) bool {
			_, injected := entry.Fact.(history.Remark)
			return injected
		}) {
		return false
	}
	read, hasRead := e.LastRead(r.GroupName, r.To)
	shown := func(since int) bool { return !hasRead || since < read || !e.Able.Refresh && !e.Able.Members }
	previous := e.Steps[slices.Index(e.Steps, r.Step)-1]
	if belief, ok := previous.Desired[r.GroupName]; ok && belief != capacity.Exactly(r.before.Desired) && hasRead && read < r.From {
		return false
	}
	missing := func(units int) bool {
		return min(e.Shortfall(r.GroupName, r.From), e.Shortfall(r.GroupName, r.To)-r.all, e.Shortfall(r.GroupName, read)) >= units
	}
	switch r.Verb {
	case trace.Grow:
		_, err := r.before.Grow(r.N)
		return err == nil
	case trace.Shrink:
		return missing(r.N) && r.N <= r.before.Removable()
	default:
	}
	units := e.placeholders(r.Step)
	if units > 0 && !missing(units) {
		return false
	}
	for _, id := range r.Targets {
		instance := e.InstanceAt(id, r.From)
		if e.IsInstance(id) && (!instance.Serving() || !shown(instance.Since) || e.meant(id, r.From-1)) {
			return false
		}
	}
	inService, ok := e.inServiceUnits(r.Step)
	return ok && units+inService <= r.before.Removable()
}

// keptWaiting reports whether a step took time in a world whose instances are slow to come or go.
func (e *evidence) keptWaiting(s *history.Step) bool {
	return (e.Trace.Layout.SlowBoots || e.Trace.Layout.SlowTerminations || s.Shortage) && s.Ended.After(s.Began)
}

// undone returns what a request has not brought about by the end of the history, or "". The work may be left to the
// background, or to a later Reconcile.
func (e *evidence) undone(r request) string {
	onItsBehalf := func(call *history.Call) bool {
		return call != nil && call.Position > r.From &&
			(call.Owner == r.Step || r.Err == nil && (call.Owner == nil || !call.Owner.Verb.Resizes()))
	}
	var raised, lowered, ended bool
	left := map[string]bool{}
	for at := r.From; at < len(e.Entries); at++ {
		event, ok := e.Entries[at].Fact.(*history.Event)
		if !ok || event.Group != r.GroupName {
			continue
		}
		switch change := event.Event.(type) {
		case capacity.Resized:
			raised = raised || onItsBehalf(event.By) && change.To.Desired > change.From.Desired
			lowered = lowered || onItsBehalf(event.By) && change.To.Desired < change.From.Desired
		case capacity.InstanceChanged:
			// An adapter may end the instance through the cloud itself, which no call shows.
			out := change.Instance.State != capacity.InService || change.Instance.Machine != capacity.MachineRunning
			if out && (onItsBehalf(event.By) || at < r.To) {
				left[change.Instance.ID], ended = true, ended || change.From == capacity.InService
			}
		}
	}
	switch {
	case r.Verb == trace.Grow && !raised:
		return "raised nothing"
	case r.Verb == trace.Shrink && !lowered, e.placeholders(r.Step) > 0 && !lowered && !ended:
		return "lowered nothing"
	}
	for _, id := range r.Targets {
		if e.IsInstance(id) && !left[id] {
			return "removed nothing"
		}
	}
	return ""
}
