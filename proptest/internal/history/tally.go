package history

import (
	"cmp"
	"maps"

	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Tally counts what one run, or many, exercised. Make one with [NewTally].
type Tally struct {
	Steps, Calls int
	// Worked counts the API calls made after New, and Applied the writes that took effect.
	Worked, Applied int
	// Requests counts the steps that asked for a change of size.
	Requests int
	// Beliefs counts the times that Desired was asked, and Vague those of them when it gave a range.
	Beliefs, Vague int
	// Runs counts the times that Run returned, and FailedRuns those with an error.
	Runs, FailedRuns int

	// Asked counts, by method, the valid requests that met no fault, and Done those that were carried out.
	Asked, Done map[string]int
	Fired       map[trace.Hazard]int
	// Unmodelled holds the operations that the fake refused as not modelled.
	Unmodelled map[string]bool
	// Fallback holds, for each call that the user's handler answered, the lowest status that it has had.
	Fallback map[string]int
	// Service is not added up by [Tally.Add], since variations of a trace would count its jobs again.
	Service Service
}

// NewTally returns a tally of nothing.
func NewTally() Tally {
	return Tally{
		Asked: map[string]int{}, Done: map[string]int{}, Fired: map[trace.Hazard]int{},
		Unmodelled: map[string]bool{}, Fallback: map[string]int{},
	}
}

// Add counts another tally in.
func (t *Tally) Add(other Tally) {
	t.Steps += other.Steps
	t.Calls += other.Calls
	t.Worked += other.Worked
	t.Applied += other.Applied
	t.Requests += other.Requests
	t.Beliefs += other.Beliefs
	t.Vague += other.Vague
	t.Runs += other.Runs
	t.FailedRuns += other.FailedRuns
	addCounts(t.Asked, other.Asked)
	addCounts(t.Done, other.Done)
	addCounts(t.Fired, other.Fired)
	maps.Copy(t.Unmodelled, other.Unmodelled)
	for operation, status := range other.Fallback {
		t.NoteFallback(operation, status)
	}
}

// NoteFallback takes in one answer of the user's handler.
func (t *Tally) NoteFallback(operation string, status int) {
	t.Fallback[operation] = min(cmp.Or(t.Fallback[operation], status), status)
}

func addCounts[K comparable](to, from map[K]int) {
	for key, n := range from {
		to[key] += n
	}
}
