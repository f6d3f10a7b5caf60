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
	turn   int
}

func (b *waitBudget) learn(h *history.History) {
	for _, call := range h.Calls {
		if call.During.Verb.PassesTime() {
			b.calls++
		}
	}
	if n := len(h.Entries); n > 0 {
		b.waited += h.Entries[n-1].At.Sub(h.Began)
	}
}

func (b *waitBudget) next() time.Duration {
	// Each length is worth one costly run.
	const firstCalls, laterCalls = 20_000, 1000
	wait, limit := trace.LongWaits[b.turn%len(trace.LongWaits)], laterCalls
	if b.turn++; b.turn <= len(trace.LongWaits) {
		limit = firstCalls
	}
	if float64(b.calls)*wait.Seconds() > float64(limit)*b.waited.Seconds() {
		return trace.LongWaits[0]
	}
	return wait
}
