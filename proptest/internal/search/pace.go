package search

import (
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
)

// paceTable learns how long a controller takes to finish once faults have stopped. Most of a polling loop's calls would
// come then, long after it has anything to do, so most runs end as soon as others have shown that it is safe to.
type paceTable struct {
	lulls   []int // one for each run that had all its time, in order of size
	longest history.Pace
}

// generousPace is for shrinking before anything has been learnt.
var generousPace = &history.Pace{Lull: 10, Stall: 10, Rounds: 60}

// fullRuns is how many runs must have had all their time before any is cut short, and one in so many has it afterwards.
const fullRuns = 12

func (t *paceTable) learn(h *history.History) {
	if h.End == nil || h.End.Early {
		return
	}
	pace := h.End.Pace
	i, _ := slices.BinarySearch(t.lulls, pace.Lull)
	t.lulls = slices.Insert(t.lulls, i, pace.Lull)
	t.longest.Stall, t.longest.Rounds = max(t.longest.Stall, pace.Stall), max(t.longest.Rounds, pace.Rounds)
}

// usual returns the time that is enough for nineteen runs in twenty, or nil if it is too soon to say.
func (t *paceTable) usual() *history.Pace {
	if len(t.lulls) < fullRuns {
		return nil
	}
	lull := t.lulls[len(t.lulls)*19/20]
	return &history.Pace{Lull: lull, Stall: max(t.longest.Stall, lull) + 1, Rounds: max(t.longest.Rounds, 10) * 3 / 2}
}
