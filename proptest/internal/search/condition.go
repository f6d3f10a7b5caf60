package search

import (
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// conditionTable counts the runs in which a hazard that lasts has been put in force before a write. Such a hazard strikes at
// no call, and by chance it is seldom in force just when the controller wants to write.
type conditionTable map[condition]int

// condition is a lasting hazard's verb, and the write that it comes before.
type condition struct {
	verb  trace.Verb
	stack uint64
}

// before returns the trace that leads to the one of h's writes that a step has come before least, with that step before it.
func (t conditionTable) before(s *Search, h *history.History, steps ...trace.Step) (p plan, ok bool) {
	cheap := reusable(h)
	writes := slices.DeleteFunc(slices.Clone(h.Calls), func(c *history.Call) bool {
		return len(cheap) == 0 || !c.IsWrite() || !c.Succeeded() || c.During.Verb == trace.Restart ||
			c.During.From > cheap[len(cheap)-1].From
	})
	if len(writes) == 0 {
		return p, false
	}
	write := leastOf(s.dice, writes, func(c *history.Call) int { return t[condition{steps[0].Verb, c.Stack}] })
	p.trace, p.condition = stepsUpTo(h, write.During), condition{steps[0].Verb, write.Stack}
	p.step, p.tries = len(p.trace.Steps)-1, t[p.condition]
	p.trace.Steps = slices.Insert(slices.Clone(p.trace.Steps), p.step, steps...)
	t[p.condition]++
	return p, true
}

// lasting returns a run in which an operator's work, an outage or the like has begun before one of h's writes.
func (t conditionTable) lasting(s *Search, h *history.History) []plan {
	const enough = 12
	if step, ok := s.Space.Lasting(s.dice, h.Trace); ok {
		// It may take a moment to show.
		if p, ok := t.before(s, h, []trace.Step{step, {Verb: trace.NextChange}}[:1+s.dice(2)]...); ok && p.tries < enough {
			return []plan{p}
		}
	}
	return nil
}

// outlastWrite returns a run in which launches fail from one of h's writes on, for over an hour, and which ends there. Work
// that the controller began may be given up in that time, and in a longer trace its next piece of work would hide that.
func (t conditionTable) outlastWrite(s *Search, h *history.History) []plan {
	wait := trace.LongWaits[0]
	if s.Space.Has(trace.LaunchFailures) && s.Space.Able.ChoosesForItself() {
		if p, ok := t.before(s, h, trace.Step{Verb: trace.Shortage, D: 2 * wait}); ok {
			p.trace.Steps = append(p.trace.Steps, trace.Step{Verb: trace.Wait, D: wait})
			return []plan{p}
		}
	}
	return nil
}
