package check

import (
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

var _ = define(invariant{
	name: "MaxDrained", rank: 130, on: func(r Rules) bool { return r.MaxDrained != nil }, find: maxDrained,
})

// maxDrained finds the first time that too many instances are drained, and not yet on their way out.
func maxDrained(e *evidence) []history.Finding {
	for at, drain := range facts[history.Drain](e.History) {
		drained := slices.DeleteFunc(slices.Clone(e.order), func(id string) bool {
			instance := e.InstanceAt(id, at)
			return !e.drained(id, at) || instance.Machine != capacity.MachineRunning || instance.State.IsTerminating() ||
				!e.NodeAt(id, at).Ready()
		})
		if len(drained) > *e.rules.MaxDrained {
			f := finding(at, "drained", "%s drained at once (%s), and MaxDrained is %d",
				history.Plural(len(drained), "instance"), history.InWords(drained), *e.rules.MaxDrained)
			f.Step, f.Place = e.Entries[at].During, drain.Place
			return []history.Finding{f}
		}
	}
	return nil
}
