package history

import (
	"fmt"
	"path"
	"slices"
)

// Place is a line of the user's code. The zero value is none.
type Place struct {
	File string
	Line int
	// Function is the name of the function that the line is in.
	Function string
	// Via names the callers that led there, which tells apart the users of one wrapper around the SDK.
	Via string
}

// String gives the place as file.go:42, or "" for none.
func (p Place) String() string {
	if p.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", path.Base(p.File), p.Line)
}

// Key is what makes two findings one bug: the invariant, and where the fix would go. It is worked out from a run and
// never stored, so that lines may move.
type Key struct {
	Invariant string
	Place     Place
	// Branch tells apart the ways on from one call that take different fixes. It is empty for the usual one.
	Branch string
}

// CallFailed is the [Key.Branch] of work that was given up at a call, and not after the call had moved it on.
const CallFailed = "failed"

// Finding is a broken invariant.
type Finding struct {
	Key
	// Guessed is set if no one call did the harm, so that Place is only the last call that moved things on.
	Guessed bool
	// Also holds the keys of what else the same call or step broke. One with no invariant stands for any.
	Also []Key
	// Kind tells apart the ways of breaking one invariant. Shrinking keeps to one.
	Kind string
	// Message is one sentence, with no full stop.
	Message string
	Stacks  string

	// At is the position at which it became certain.
	At int
	// Step is the one that brought it about, if any, and Calls are the calls that decided it.
	Step  *Step
	Calls []*Call
	// Fatal is set if the run could not go on.
	Fatal bool
}

// Keys returns the finding's own key, and then the others.
func (f Finding) Keys() []Key {
	return append([]Key{f.Key}, f.Also...)
}

// Breaks reports whether one of its keys is of an invariant.
func (f Finding) Breaks(invariant string) bool {
	return slices.ContainsFunc(f.Keys(), func(k Key) bool { return k.Invariant == invariant })
}

// ByCall returns the finding as one that a call decided.
func (f Finding) ByCall(call *Call) Finding {
	f.Step, f.Calls = call.Owner, append(slices.Clip(f.Calls), call)
	return f
}

// Method names the controller's function that is at fault, or returns "".
func (f Finding) Method() string {
	switch {
	case f.Step != nil:
		return f.Step.Method
	case len(f.Calls) > 0:
		return f.Calls[len(f.Calls)-1].Caller()
	}
	return ""
}

// Outcome is a run, and what the checkers made of it.
type Outcome struct {
	*History
	// Findings are in the order in which they became certain.
	Findings []Finding
	Tally    Tally
}
