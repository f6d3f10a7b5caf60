package check

import (
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

// maxDrained finds the first time that too many instances are drained, and not yet on their way out.
func maxDrained(e *evidence) []history.Finding {
	if e.rules.MaxDrained == nil {
		return nil
	}
	for at := range facts[history.Drain](e.History) {
		drained := slices.DeleteFunc(slices.Clone(e.order), func(id string) bool {
			instance := e.InstanceAt(id, at)
			return !e.drained(id, at) || instance.Machine != capacity.MachineRunning || instance.State.IsTerminating()
		})
		if len(drained) > *e.rules.MaxDrained {
			f := finding(at, "drained", "%s drained at once (%s), and MaxDrained is %d",
				history.Plural(len(drained), "instance"), history.InWords(drained), *e.rules.MaxDrained)
			f.Step = e.Entries[at].During
			return []history.Finding{f}
		}
	}
	return nil
}
