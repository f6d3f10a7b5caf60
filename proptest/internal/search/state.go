package search

import (
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// situation is a coarse picture of a group, and of how far behind it the controller's last read is.
type situation struct {
	short, surplus, pending, leaving bool
	shortWhenRead, changedSinceRead  bool
	justChanged, shortage            bool
}

func situationAt(h *history.History, s *history.Step, at int) situation {
	read := lastRefresh(h, s.GroupName, at)
	group := h.GroupAt(s.GroupName, at)
	now := situation{shortage: s.Shortage}
	shortfall, changed := group.Size.Desired, group.Since
	for instance := range h.EverIn(s.GroupName, at) {
		if instance.State.IsCapacity() {
			shortfall -= instance.Weight
		}
		now.pending = now.pending || instance.State.IsPending()
		now.leaving = now.leaving || instance.State.IsTerminating()
		changed = max(changed, instance.Since)
	}
	now.short, now.surplus, now.changedSinceRead = shortfall > 0, shortfall < 0, changed > read
	now.shortWhenRead = now.short
	if now.changedSinceRead {
		now.shortWhenRead = h.Shortfall(s.GroupName, read) > 0
	}
	now.justChanged = changed >= 0 && h.Entries[at].At.Sub(h.Entries[changed].At) < h.Lag
	return now
}

// stateTable remembers a way to each state that a run has reached, so that the search can go on from the rare ones.
type stateTable struct {
	byState map[state]*reached
	all     []*reached
}

type state struct {
	situation
	verb   trace.Verb
	failed bool
	calls  int
	// offBy is how far the controller's belief is from the truth, up to two either way.
	offBy int
}

type reached struct {
	by             trace.Trace
	seen, extended int
	wrong          bool
}

// maxPrefixCalls keeps a costly start, such as a day of polling, from being run again and again.
const maxPrefixCalls = 400

// reusable returns the steps of a run that are cheap enough to run again.
func reusable(h *history.History) []*history.Step {
	for i, s := range h.Steps {
		if s.To == 0 || s.D > time.Hour && s.Verb == trace.Wait ||
			len(h.Calls) > maxPrefixCalls && s.From > h.Calls[maxPrefixCalls].Position {
			return h.Steps[:i]
		}
	}
	return h.Steps
}

// learn takes in the states of a run, from the step with the index first on.
func (t *stateTable) learn(d trace.Dice, h *history.History, first int) {
	length := 0
	for _, s := range reusable(h) {
		if s.Number == 0 || s.Second {
			continue
		}
		if length++; length <= first {
			continue
		}
		key := state{situation: situationAt(h, s, s.To), verb: s.Verb, failed: s.Err != nil, calls: min(len(s.Calls), 4)}
		if belief, ok := s.Desired[s.GroupName]; ok {
			key.offBy = min(max(history.OffBy(belief, h.GroupAt(s.GroupName, s.To).Size.Desired), -2), 2)
		}
		if !s.Verb.IsRequest() {
			key.verb = ""
		}
		r := t.byState[key]
		if r == nil {
			if t.byState == nil {
				t.byState = map[state]*reached{}
			}
			r = &reached{wrong: key.offBy != 0}
			t.byState[key], t.all = r, append(t.all, r)
		}
		if r.seen++; r.seen == 1 || length < len(r.by.Steps) || d.OneIn(r.seen+2) {
			r.by = trace.Trace{Layout: h.Trace.Layout, Steps: h.Trace.Steps[:length:length]}
		}
	}
}

// extendRare returns a trace that goes on from one of the states that have been seen least.
func (t *stateTable) extendRare(s *Search, faults int) []plan {
	if len(t.all) == 0 {
		return nil
	}
	r := leastOf(s.dice, t.all, func(r *reached) int {
		score := r.seen + 2*r.extended + len(r.by.Steps)/8
		if r.wrong { // what a controller does with a wrong belief is where the harm is
			return score / 4
		}
		return score
	})
	r.extended++
	return []plan{{trace: s.Space.Extend(s.dice, r.by, 1+s.dice(s.Steps/4+1)), faults: faults, step: len(r.by.Steps)}}
}

// leastOf returns one of the items with the lowest score.
func leastOf[T any](d trace.Dice, items []T, score func(T) int) (least T) {
	lowest, ties := 0, 0
	for _, item := range items {
		switch n := score(item); {
		case ties == 0 || n < lowest:
			least, lowest, ties = item, n, 1
		case n == lowest:
			if ties++; d(ties) == 0 {
				least = item
			}
		}
	}
	return least
}

// lastRefresh returns the position of the latest read that is likely to have filled a cache. A controller that has a
// Refresh seldom keeps what its requests read.
func lastRefresh(h *history.History, group string, before int) int {
	for {
		read, ok := h.LastRead(group, before)
		if !ok || !h.Able.Refresh || !h.Entries[read].During.Verb.Resizes() {
			return read
		}
		before = read
	}
}
