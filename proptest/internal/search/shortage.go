package search

import (
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// shortageTable counts the runs of [shortageTable.outlastWrite], by operation.
type shortageTable map[string]int

// outlastWrite returns a run in which launches fail from one of h's writes on, for over an hour, and which ends there. Work
// that the controller began may be given up in that time, and in a longer trace its next piece of work would hide that.
func (t shortageTable) outlastWrite(s *Search, h *history.History) []plan {
	steps := reusable(h)
	if !s.Space.Has(trace.LaunchFailures) || !s.Space.Able.ChoosesForItself() || len(steps) == 0 {
		return nil
	}
	writes := slices.DeleteFunc(slices.Clone(h.Calls), func(c *history.Call) bool {
		return !c.IsWrite() || !c.Succeeded() || c.During.Verb == trace.Restart || c.During.From > steps[len(steps)-1].From
	})
	if len(writes) == 0 {
		return nil
	}
	write := leastOf(s.dice, writes, func(c *history.Call) int { return t[c.Operation] })
	t[write.Operation]++

	run, wait := stepsUpTo(h, write.During), trace.LongWaits[0]
	at := len(run.Steps) - 1
	run.Steps = slices.Insert(slices.Clone(run.Steps), at, trace.Step{Verb: trace.Shortage, D: 2 * wait})
	run.Steps = append(run.Steps, trace.Step{Verb: trace.Wait, D: wait})
	return []plan{{trace: run, step: at}}
}
