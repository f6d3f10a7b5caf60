package search

import (
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// overtakeLateWrite returns a run in which the controller, and often AWS, moves on before a late write lands. Only then
// can it do harm, and random steps seldom fall within so short a time.
func (t *siteTable) overtakeLateWrite(s *Search) []plan {
	i := slices.IndexFunc(s.strikes, func(strike *trace.Strike) bool { return strike.Hazard == trace.LateWrites })
	if i < 0 {
		return nil
	}
	pairs := slices.DeleteFunc(slices.Clone(t.byStrike[s.strikes[i]]), func(p *pair) bool { return !p.struck || p.cost() > 1 })
	if len(pairs) == 0 {
		return nil
	}
	write := func(p *pair) string { return p.site.caller + " " + p.site.Operation }
	p := leastOf(s.dice, pairs, func(p *pair) int { return t.overtaken[write(p)] })
	t.overtaken[write(p)]++
	// An early call has had little go wrong before it, which would excuse or hide the harm.
	at := leastOf(s.dice, p.approaches, func(at *approach) int { return at.position * (1 + s.dice(4)) })

	steps := at.trace
	if !s.dice.OneIn(3) {
		steps = at.repeatedBeforeChange()
	}
	late := len(steps.Steps) - 1
	steps = s.Space.Inject(s.dice, steps, late, p.strike, p.site.Operation, at.nth, s.dice.OneIn(2))
	return []plan{{trace: s.Space.ExtendAtOnce(s.dice, steps), faults: at.faults + 1, aim: p, step: late}}
}
