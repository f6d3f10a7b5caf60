package search

import (
	"fmt"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// site is a place at which the controller makes an API call: the method, the code, and the call that led to it.
type site struct {
	caller string
	trace.Call
	stack uint64
	place history.Place
	// round counts the times that the same code has called with no pause, as in a loop.
	round    int
	previous string
	// A fault on a call that is refused anyway shows little, and an error may be handled by its kind.
	refused, previousFailed, previousFaulted bool
	// despite, if set, is the operation of a refused write from which this write carries on. The calls between them may be
	// the usual ones, so nothing else would show that an error was ignored.
	despite string
	// inFlight, if set, is the operation of a late write that has yet to land. Such a site is only for Races.
	inFlight string
}

// maxRounds is how many rounds of a loop count as sites of their own.
const maxRounds = 12

func (s site) String() string {
	text := s.Operation + " in " + s.caller
	if s.round > 1 {
		text += fmt.Sprintf(" (round %d)", s.round)
	}
	if s.previousFailed {
		text += " after a failed " + s.previous
	} else if s.previous != "" {
		text += " after " + s.previous
	}
	if s.despite != "" && s.despite != s.previous {
		text += ", despite a failed " + s.despite
	}
	if s.inFlight != "" {
		text += ", with a late " + s.inFlight + " yet to land"
	}
	return text
}

// siteFinder tells the site of each call of a run, given them in order.
type siteFinder struct {
	previous map[thread]*history.Call
	refused  map[thread]*history.Call // the write that was refused last and has not been sent again
	rounds   map[loop]int
	late     *history.Call // the latest late write
}

// thread is a series of calls of which each may lead to the next: those of a method, or of one of the loops that Run starts.
type thread struct {
	owner *history.Step
	root  string
}

func threadOf(call *history.Call) thread {
	if call.Owner != nil {
		return thread{owner: call.Owner}
	}
	return thread{root: call.Root}
}

type loop struct {
	owner     *history.Step
	operation string
	stack     uint64
	at        int64
}

func (f *siteFinder) siteOf(call *history.Call) site {
	if f.previous == nil {
		f.previous, f.refused, f.rounds = map[thread]*history.Call{}, map[thread]*history.Call{}, map[loop]int{}
	}
	key := loop{call.Owner, call.Operation, call.Stack, call.At.UnixNano()}
	if call.Repeats == nil {
		f.rounds[key]++
	}
	at := site{caller: call.Caller(), Call: call.Call, stack: call.Stack, place: call.Place, round: min(f.rounds[key], maxRounds)}
	at.refused = call.Code != ""
	if previous := f.previous[threadOf(call)]; previous != nil {
		at.previous, at.previousFailed = previous.Operation, !previous.Succeeded()
		at.previousFaulted = at.previousFailed && previous.Faulted()
	}
	if !call.ReadOnly {
		at.despite = f.despite(call)
	}
	if f.previous[threadOf(call)] = call; call.Met(trace.LateWrite) {
		f.late = call
	}
	return at
}

// despite takes in a write, and returns its site's field of that name.
func (f *siteFinder) despite(write *history.Call) (operation string) {
	if refused := f.refused[threadOf(write)]; refused != nil && write.Operation != refused.Operation &&
		write.At.Sub(refused.At) < time.Second {
		operation = refused.Operation
	} else {
		delete(f.refused, threadOf(write))
	}
	if write.Met(trace.Throttle) {
		f.refused[threadOf(write)] = write
	}
	return operation
}
