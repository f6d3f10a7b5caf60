// Package observe works out what a controller could have known, going only by the replies that it got.
//
// For each process and group it keeps the set of sizes that those replies allow:
//
//	a read                    adds what it showed, unless that is older than the process's last acknowledged write
//	a refresh that succeeds   leaves only what it showed, if it came two lags after the last write
//	an acknowledged write     takes each size through the rule for that write, and adds one that its reply states
//	a write with no reply     keeps each size both ways, until the controller has gone on to its next write
//	a refusal                 changes nothing
//
// No rule here names a hazard.
package observe

import (
	"github.com/asgkit/asgkit/proptest/internal/history"
)

// Knowledge is what the replies of one history allow.
type Knowledge struct {
	wrong     map[stepAndGroup]bool
	refreshed map[stepAndGroup]int
	unaware   map[*history.Step]bool
	blameless map[*history.Event]bool
}

type stepAndGroup struct {
	step  *history.Step
	group string
}

// History follows each driven group through a history. With strict, a belief must hold the truth whenever the
// controller's own calls are all that can have moved it.
func History(h *history.History, strict bool) Knowledge {
	k := Knowledge{map[stepAndGroup]bool{}, map[stepAndGroup]int{}, map[*history.Step]bool{}, map[*history.Event]bool{}}
	for _, group := range h.Driven {
		o := observer{History: h, strict: strict, group: group, found: k, writes: map[*history.Call]*write{}}
		for at, entry := range h.Entries {
			o.position, o.now = at, entry.At
			o.take(entry.Fact)
		}
	}
	return k
}

// Wrong reports whether a step put the belief about a group's size where it is neither true nor in the set. One that
// only leaves it as wrong as it was does not count.
func (k Knowledge) Wrong(s *history.Step, group string) bool {
	return k.wrong[stepAndGroup{s, group}]
}

// Refreshed returns the position of the read that a step had no reason not to take in, or false.
func (k Knowledge) Refreshed(s *history.Step, group string) (position int, ok bool) {
	position, ok = k.refreshed[stepAndGroup{s, group}]
	return position, ok
}

// Unaware reports whether a Grow, Shrink or Remove went by a size that had changed in a way that no reply had shown.
// Of two that overlap, one may write for both.
func (k Knowledge) Unaware(s *history.Step) bool {
	return k.unaware[s] || k.unaware[s.Overlaps]
}

// Answers reports whether the controller answers for a change of size: one of its writes made it, and either it had been
// told the true size or the write would have had AWS pick an instance in every state of the set.
func (k Knowledge) Answers(resize *history.Event) bool {
	return resize.By != nil && !k.blameless[resize]
}
