package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
	"github.com/asgkit/asgkit/proptest/internal/workload"
)

// byCause gives each finding the place where its fix would go, and leaves one finding for each cause. What one line
// breaks in a run is one cause, however many invariants notice.
func (e *evidence) byCause(findings []history.Finding) (causes []history.Finding) {
	for _, f := range findings {
		switch n := len(f.Calls); {
		case f.Place != history.Place{}:
		case n > 0:
			f.Place = f.Calls[n-1].Place
		default:
			f.Place, f.Guessed = e.lastMove(f.At), f.Invariant != history.Misuse
			// Many ways may lead to one write that fails and is never tried again.
			if last := e.lastWrite(f.At); last != nil && !last.Accepted() {
				f.Also = []history.Key{{Invariant: f.Invariant, Place: last.Place, Branch: history.CallFailed}}
			}
		}
		if f.Place == (history.Place{}) { // a library made the call, in a goroutine of its own
			f.Place = e.Place
			if f.Step != nil {
				f.Place = cmp.Or(f.Step.Place, f.Place)
			}
		}
		// Whatever a method makes of a cache that has missed a write, the fix goes where that write got no reply.
		if missed := e.missedWrite(f); missed != nil && missed.Place != (history.Place{}) {
			f.Place, f.Guessed, f.Also = missed.Place, true, []history.Key{{Place: missed.Place}}
		}
		i := slices.IndexFunc(causes, func(earlier history.Finding) bool { return e.sameCause(earlier, f) })
		if i < 0 {
			causes = append(causes, f)
		} else if !slices.Contains(causes[i].Keys(), f.Key) {
			causes[i].Also = append(causes[i].Also, f.Key)
		}
	}
	return causes
}

func (e *evidence) sameCause(earlier, later history.Finding) bool {
	switch {
	case later.Fatal:
		return false
	case e.End != nil && earlier.At == e.atEnd() && later.At == earlier.At && (earlier.Guessed || later.Guessed):
		return true // what is left unfinished keeps it writing, and makes the end differ too
	case len(earlier.Calls) > 0 && len(later.Calls) > 0 && earlier.Calls[0].InHotLoop && later.Calls[0].InHotLoop:
		return true
	}
	return earlier.Place == later.Place
}

// lastWrite returns the latest call before a position that was meant to change something, in AWS or elsewhere, or nil.
func (e *evidence) lastWrite(before int) *history.Call {
	for _, call := range slices.Backward(e.CallsBefore(before)) {
		if meansToChange(call) {
			return call
		}
	}
	return nil
}

// missedWrite returns the write with no reply that had left the belief untrue as a finding's request began, or nil.
func (e *evidence) missedWrite(f history.Finding) *history.Call {
	s := f.Step
	if s == nil || f.Fatal || !s.Verb.Resizes() || s.Second {
		return nil
	}
	group := e.GroupAt(s.GroupName, s.From)
	belief, ok := e.Steps[slices.Index(e.Steps, s)-1].Desired[s.GroupName]
	if read, _ := e.LastRead(s.GroupName, s.From); !ok || belief.Contains(group.Size.Desired) || group.Since <= read {
		return nil
	}
	if event, ok := e.Entries[group.Since].Fact.(*history.Event); ok && event.By != nil && event.By.Unanswered() {
		return event.By
	}
	return nil
}

// lastMove returns the place of the last thing that the controller did by a position. If a fault has cut it short, that
// is the last before the fault: the drain, say, and not each call before which a crash can come.
func (e *evidence) lastMove(until int) (place history.Place) {
	var atFault *history.Place
	for _, entry := range e.Entries[:until+1] {
		switch f := entry.Fact.(type) {
		case history.Drain:
			place = f.Place
		case history.Send:
			if movesOn(f.Call) {
				place = f.Place
			}
			if f.Faulted() {
				atFault = new(history.Place)
				*atFault = place
			}
		}
	}
	if atFault != nil {
		return *atFault
	}
	return place
}

// lastMoveOf returns the place of the last thing that the controller did to an instance or its node by a position.
func (e *evidence) lastMoveOf(id string, until int) history.Place {
	for _, entry := range slices.Backward(e.Entries[:until+1]) {
		sent, ok := entry.Fact.(history.Send)
		if ok && movesOn(sent.Call) && sent.Service != history.Outside && slices.Contains(sent.Instances, id) {
			return sent.Place
		} else if place, ok := moveOfNode(entry.Fact, id); ok {
			return place
		}
	}
	return history.Place{}
}

// lastMoveOfNode is lastMoveOf without the calls to AWS, as things stand in the end.
func (e *evidence) lastMoveOfNode(id string) history.Place {
	for _, entry := range slices.Backward(e.Entries) {
		if place, ok := moveOfNode(entry.Fact, id); ok {
			return place
		}
	}
	return history.Place{}
}

// moveOfNode returns the place of a fact in which the controller drains a node, cordons it or puts it back to work. A
// label changes nothing for the workload, and is no move.
func moveOfNode(fact history.Fact, id string) (history.Place, bool) {
	if drain, ok := fact.(history.Drain); ok && drain.ID == id {
		return drain.Place, true
	} else if call := cordonOf(fact, id); call != nil {
		return call.Place, true
	}
	return history.Place{}, false
}

// cordonOf returns the controller's call, if a fact is that it has cordoned or uncordoned a node.
func cordonOf(fact history.Fact, id string) *history.Call {
	if work, ok := fact.(*history.Work); ok && work.Kind == workload.NodeChanged && work.Node.InstanceID == id {
		return work.By
	}
	return nil
}

// abandoned is the finding for an instance that is left running, at its last move. If the last write that named it was refused
// for a reason or got no reply, the fix goes where that error is handled. Throttling can stop any step, and says nothing.
func (e *evidence) abandoned(id, how string, lastMove history.Place) history.Finding {
	f := finding(e.atEnd(), how, "%s was %s, and is left running", id, how)
	f.Place = lastMove
	for _, call := range slices.Backward(e.Calls) {
		if !call.IsWrite() || !slices.Contains(call.Instances, id) || call.Met(trace.Throttle) {
			continue
		}
		if !call.Succeeded() && !call.Met(trace.Crash) && !call.Met(trace.CrashAfter) {
			f.Place, f.Branch, f.Calls = call.Place, history.CallFailed, []*history.Call{call}
			f.Message += " after " + call.Operation + " failed"
		}
		break
	}
	return f
}

// lastWordOnHook returns where the controller left an instance that waited on a hook until a position: the last write that
// it tried while the instance waited, or else, as a guess, the last read. Its other calls may be for other instances' hooks.
func (e *evidence) lastWordOnHook(id string, until int) (place history.Place, guessed bool) {
	var began int
	var state capacity.State
	for _, now := range e.Changes(id) {
		if now.Since < until && now.State != state && strings.HasSuffix(string(now.State), ":Wait") {
			began = now.Since
		}
		state = now.State
	}
	for _, call := range slices.Backward(e.CallsBefore(until)) {
		if call.Position < began || !slices.Contains(call.Instances, id) {
			continue
		}
		if !call.ReadOnly && call.Place != (history.Place{}) {
			return call.Place, false
		}
		place = cmp.Or(place, call.Place)
	}
	return cmp.Or(place, e.lastMoveOf(id, until)), true
}

// movesOn reports whether a call changed something, or may have. AWS refuses a call whole, but a drain may fail half way.
func movesOn(call *history.Call) bool {
	mayHave := call.Applied || call.Status == 0 && call.Unanswered()
	return meansToChange(call) && (call.Accepted() || mayHave)
}

// meansToChange reports whether a call is meant to change something, in AWS or elsewhere. Polling a queue is not.
func meansToChange(call *history.Call) bool {
	return !call.ReadOnly && call.Operation != "ReceiveMessage"
}
