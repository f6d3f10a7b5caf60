package history

import (
	"maps"

	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Outcome is a run, and what the checkers made of it.
type Outcome struct {
	*History
	// Findings are in the order in which they became certain.
	Findings []Finding
	Tally    Tally
}

// Tally counts what one run, or many, exercised. Make one with [NewTally].
type Tally struct {
	Steps, Calls int
	// Worked counts the API calls made after New, and Applied the writes that took effect.
	Worked, Applied int
	// Requests counts the steps that asked for a change of size.
	Requests int
	// Beliefs counts the times that Desired was asked, and Vague those of them when it gave a range or was excused.
	Beliefs, Vague int
	// Runs counts the times that Run returned for good, and FailedRuns those with an error.
	Runs, FailedRuns int

	// Asked counts, by method, the valid requests that met no fault, and Done those that were carried out.
	Asked, Done map[string]int
	Fired       map[trace.Hazard]int
	// Excused counts the checks that were left out, by reason.
	Excused map[string]int
	// Accepted counts the runs that broke each accepted invariant.
	Accepted map[string]int
	// Unmodelled holds the operations that the fake refused as not modelled.
	Unmodelled map[string]bool
}

// NewTally returns a tally of nothing.
func NewTally() Tally {
	return Tally{
		Asked: map[string]int{}, Done: map[string]int{}, Fired: map[trace.Hazard]int{}, Excused: map[string]int{},
		Accepted: map[string]int{}, Unmodelled: map[string]bool{},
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
	addCounts(t.Excused, other.Excused)
	addCounts(t.Accepted, other.Accepted)
	maps.Copy(t.Unmodelled, other.Unmodelled)
}

func addCounts[K comparable](to, from map[K]int) {
	for key, n := range from {
		to[key] += n
	}
}
