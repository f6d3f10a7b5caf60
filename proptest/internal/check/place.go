package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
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
	}
	return earlier.Place == later.Place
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

// lastMoveOf returns the place of the last thing that the controller did to an instance by a position.
func (e *evidence) lastMoveOf(id string, until int) history.Place {
	for _, entry := range slices.Backward(e.Entries[:until+1]) {
		switch f := entry.Fact.(type) {
		case history.Drain:
			if f.ID == id {
				return f.Place
			}
		case history.Send:
			if movesOn(f.Call) && slices.Contains(f.Instances, id) {
				return f.Place
			}
		}
	}
	return history.Place{}
}

// lastWordOnHook returns where the controller left an instance that waited on a hook until a position: the last write that
// it tried while the instance waited, or else the last read. Its other calls may be for other instances' hooks.
func (e *evidence) lastWordOnHook(id string, until int) (place history.Place) {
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
			return call.Place
		}
		place = cmp.Or(place, call.Place)
	}
	return cmp.Or(place, e.lastMoveOf(id, until))
}

// movesOn reports whether a call changed something, or may have. AWS refuses a call whole, but a drain may fail half way.
func movesOn(call *history.Call) bool {
	mayHave := call.Applied || call.Status == 0 && call.Unanswered()
	return !call.ReadOnly && call.Operation != "ReceiveMessage" && (call.Accepted() || mayHave)
}
