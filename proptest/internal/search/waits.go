package search

import (
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// waitBudget hands out long waits, as far as the controller's polling makes them affordable.
type waitBudget struct {
	calls  int
	waited time.Duration
	// pace is the least real time that an hour of the controller's has taken. A ticker costs time, and makes no call.
	pace time.Duration
	turn int
}

func (b *waitBudget) learn(h *history.History, took time.Duration) {
	if len(h.Entries) == 0 {
		return
	}
	for _, call := range h.Calls {
		if call.During.Verb.PassesTime() {
			b.calls++
		}
	}
	length := h.Entries[h.Last()].At.Sub(h.Began)
	if b.waited += length; length > time.Minute {
		if pace := time.Duration(float64(took) / length.Hours()); b.pace == 0 || pace < b.pace {
			b.pace = pace
		}
	}
}

func (b *waitBudget) next() time.Duration {
	// Each length is worth one costly run.
	const firstCalls, laterCalls, longestRun = 5000, 500, 3 * time.Second
	wait, limit := trace.LongWaits[b.turn%len(trace.LongWaits)], laterCalls
	if b.turn++; b.turn <= len(trace.LongWaits) {
		limit = firstCalls
	}
	if float64(b.calls)*wait.Seconds() > float64(limit)*b.waited.Seconds() || float64(b.pace)*wait.Hours() > float64(longestRun) {
		return trace.LongWaits[0]
	}
	return wait
}
