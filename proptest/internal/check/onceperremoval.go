package check

import (
	"maps"
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

var _ = define(invariant{name: "OncePerRemoval", rank: 20, find: oncePerRemoval})

// oncePerRemoval puts each fall in desired capacity down to an instance, and finds those that no instance is left for.
func oncePerRemoval(e *evidence) []history.Finding {
	r := removals{evidence: e, counted: map[string]int{}}
	for at, event := range facts[*history.Event](e.History) {
		resize, _ := event.Event.(capacity.Resized)
		switch change, _ := event.Event.(capacity.InstanceChanged); {
		case change.Instance.State == capacity.InService && change.From != capacity.InService:
			delete(r.counted, change.Instance.ID) // it has come back from standby, or been attached again
		case resize.To.Desired > resize.From.Desired:
			// One that is still in service has its place again.
			maps.DeleteFunc(r.counted, func(id string, _ int) bool { return e.InstanceAt(id, at).State.IsCapacity() })
		case resize.To.Desired == resize.From.Desired || resize.Reason == capacity.ReasonDelete:
		case resize.Reason == capacity.ReasonRequest:
			r.judgeDecrement(at, event, resize)
		case event.By != nil && e.intentKnown(event.By):
			r.judgeLowering(at, event, resize)
		}
	}
	return r.findings
}

type removals struct {
	*evidence
	// counted holds the units by which desired has been lowered for each instance.
	counted  map[string]int
	findings []history.Finding
}

// judgeDecrement takes in one instance's share of a request that names instances, the controller's or not.
func (r *removals) judgeDecrement(at int, event *history.Event, resize capacity.Resized) {
	call := event.By
	ids := []string{r.movedBy(at)}
	if ids[0] == "" {
		// The instance was leaving already, and lowers desired only under the other readings of capacity.Assumptions.
		if !r.known.Answers(event) {
			return
		}
		ids = slices.DeleteFunc(slices.Clone(call.Instances), func(id string) bool {
			return !r.InstanceAt(id, call.Position).State.IsTerminating() && !call.Met(trace.LateWrite)
		})
	}
	if i := slices.IndexFunc(ids, func(id string) bool { return r.counted[id] == 0 }); i >= 0 {
		r.counted[ids[i]] = resize.From.Desired - resize.To.Desired
	} else if call != nil {
		r.findings = append(r.findings, finding(at, "again",
			"%s lowered desired from %d to %d for %s, for which it had been lowered already",
			call.Operation, resize.From.Desired, resize.To.Desired, history.InWords(ids)).ByCall(call))
	}
}

// movedBy returns the instance that left its state with the decrement at a position, or "". Taking that from the
// events, and not from the call, keeps it right for a batch and for another writer.
func (e *evidence) movedBy(at int) string {
	for _, entry := range e.Entries[at+1:] {
		event, ok := entry.Fact.(*history.Event)
		if !ok {
			continue
		}
		switch change := event.Event.(type) {
		case capacity.Resized:
			return ""
		case capacity.InstanceChanged:
			if change.Cause == nil || change.Cause.Reason != capacity.ReasonRequest || change.Cause.From == change.Cause.To ||
				!change.Cause.At.Equal(e.Entries[at].At) || change.From.IsTerminating() {
				return ""
			}
			return change.Instance.ID
		}
	}
	return ""
}

// judgeLowering takes in a write of the controller's that lowered desired capacity and named no instance.
func (r *removals) judgeLowering(at int, event *history.Event, resize capacity.Resized) {
	call, s := event.By, event.By.Owner
	if s != nil && (s.Verb == trace.Grow || s.Verb == trace.Shrink || r.placeholders(s) > 0) {
		return // it is no instance's share
	}
	accountable := s != nil && s.Verb == trace.Remove && !r.known.Unaware(s) && !call.Met(trace.LateWrite)

	// It is put down to the instances that its step was about, and then to any that are owed.
	var ofStep, owed []string
	for _, id := range r.order {
		if m := r.markAt(id, at); !m.named && !m.drained || r.InstanceAt(id, at).Group != event.Group {
			continue
		} else if m.at >= call.During.From {
			ofStep = append(ofStep, id)
		} else if accountable {
			owed = append(owed, id)
		}
	}
	units := resize.From.Desired - resize.To.Desired
	for _, id := range append(ofStep, owed...) {
		share := min(units, r.InstanceAt(id, at).Weight-r.counted[id])
		r.counted[id], units = r.counted[id]+share, units-share
	}
	if accountable && units > 0 {
		r.findings = append(r.findings, finding(at, "too much",
			"%s lowered desired from %d to %d, which is %d more than removing %s had left to take",
			call.Operation, resize.From.Desired, resize.To.Desired, units, history.InWords(s.Targets)).ByCall(call))
	}
}
