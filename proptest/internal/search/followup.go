package search

import (
	"maps"
	"math/rand/v2"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// followUps strikes again in the rest of a run that has had a fault aimed into it. A controller cannot be copied, so each
// run pays for all the calls that lead to its fault, and for all that follow. Faults that are far apart can share those.
type followUps struct {
	space  *trace.Space
	strike *trace.Strike
	dice   trace.Dice
	// tried counts the times that the strike has hit each spot, in this run and earlier ones.
	tried map[spot]int
	// reads is set if it is to hit reads, which would otherwise take every chance before a write had one.
	reads bool
	left  int

	seen      int // entries of the history
	lastFault history.Entry
}

// spot is a call of the controller's, in a situation.
type spot struct {
	stack uint64
	situation
}

// Faults are far apart if the controller has had a few passes between them, or has been asked something else.
const (
	gapInTime     = 90 * time.Second
	gapInSteps    = 2
	mostFollowUps = 8
)

// followUpsFor returns what makes a fresh source of them for each attempt at a run.
func (t *siteTable) followUpsFor(s *Search, p *pair) func() history.Striker {
	space, tried, seed := s.Space, maps.Clone(t.hits[p.strike]), uint64(s.dice(1<<30))
	return func() history.Striker {
		f := &followUps{
			space: &space, strike: p.strike, dice: rand.New(rand.NewPCG(seed, 0)).IntN, tried: map[spot]int{},
			reads: p.site.ReadOnly, left: mostFollowUps,
		}
		maps.Copy(f.tried, tried)
		return f.at
	}
}

func (f *followUps) at(h *history.History, call *history.Call) []trace.Step {
	for ; f.seen < len(h.Entries); f.seen++ {
		if struckCall(h.Entries[f.seen].Fact) != nil {
			f.lastFault = h.Entries[f.seen]
		}
	}
	step, last := h.Current(), f.lastFault
	if f.left == 0 || last.Fact == nil || step.Number == 0 || step.Overlaps != nil || call.Repeats != nil ||
		call.ReadOnly != f.reads || !f.strike.Verb.CanHit(call.Call) ||
		call.Issued.Sub(last.At) < gapInTime && (call.Owner == nil || step.Number < last.During.Number+gapInSteps) {
		return nil
	}
	// A spot that has been hit often is mostly passed over, and a poll sooner than a write.
	here := spot{call.Stack, situationAt(h, step, h.Last())}
	odds := 1 + f.tried[here]/8
	if call.ReadOnly {
		odds = 1 + 2*f.tried[here]
	}
	if f.dice(odds) != 0 {
		return nil
	}
	f.tried[here]++
	f.left--
	return f.space.Draw(f.dice, h.Trace, f.strike, call.Operation, f.dice.OneIn(3))
}

// noteHits takes in where a run's faults struck, from its aimed one on, and returns how many of them there were.
func (t *siteTable) noteHits(p plan, h *history.History) (hits int) {
	strike := p.aim.strike
	if t.hits[strike] == nil {
		t.hits[strike] = map[spot]int{}
	}
	struck := map[*history.Call]bool{}
	for _, call := range struckCalls(h) {
		struck[call] = call.During.Number > p.step
	}
	var finder siteFinder
	for _, call := range h.Calls {
		at := finder.siteOf(call)
		if !struck[call] {
			continue
		}
		hits++
		t.hits[strike][spot{call.Stack, situationAt(h, call.During, call.Position)}]++
		at.refused = at.refused && !call.Met(trace.Throttle)
		for _, other := range t.bySite[at] {
			other.struck = other.struck || other.strike == strike && call.During.Number > p.step+1
		}
	}
	return hits
}
