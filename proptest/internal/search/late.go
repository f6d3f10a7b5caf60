package search

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// overtakeLateWrite returns a run in which the controller, and often AWS, moves on before a late write lands. Only then
// can it do harm, and random steps seldom fall within so short a time.
func (t *siteTable) overtakeLateWrite(s *Search) []plan {
	pairs := slices.DeleteFunc(slices.Clone(t.byHazard[trace.LateWrites]), func(p *pair) bool { return !p.struck || p.cost() > 1 })
	if len(pairs) == 0 {
		return nil
	}
	write := func(p *pair) string { return p.site.caller + " " + p.site.Operation }
	p := leastOf(s.dice, pairs, func(p *pair) int { return t.overtaken[write(p)] })
	t.overtaken[write(p)]++
	// An early call has had little go wrong before it, which would excuse or hide the harm.
	at := leastOf(s.dice, p.places, func(at *place) int { return at.call.Position * (1 + s.dice(4)) })

	steps := stepsUpTo(at.history, at.call.During)
	if !s.dice.OneIn(3) {
		steps = repeatBeforeChange(steps, at.history, at.call.During)
	}
	late := len(steps.Steps) - 1
	steps = s.Space.Inject(s.dice, steps, late, trace.LateWrites, at.call.Operation, at.call.Nth, s.dice.OneIn(2))
	return []plan{{trace: s.Space.ExtendAtOnce(s.dice, steps), faults: at.faults + 1, aim: p, step: late}}
}

// repeatBeforeChange has a trace take its last step again, a second before AWS next changed the group after it.
func repeatBeforeChange(t trace.Trace, h *history.History, last *history.Step) trace.Trace {
	const soon = 5 * time.Minute
	i := slices.IndexFunc(h.Entries[last.To:], func(entry history.Entry) bool {
		event, ok := entry.Fact.(*history.Event)
		return ok && event.Group == last.GroupName && entry.At.After(last.Ended)
	})
	if i < 0 {
		return t
	}
	if wait := (h.Entries[last.To+i].At.Sub(last.Ended) - time.Second).Truncate(time.Second); wait > 0 && wait < soon {
		t.Steps = append(t.Steps, trace.Step{Verb: trace.Wait, D: wait}, t.Steps[len(t.Steps)-1])
	}
	return t
}
