package check

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

var _ = define(invariant{name: "Cooldown", rank: 136, on: func(r Rules) bool { return r.Cooldown > 0 }, find: cooldown})

// cooldown finds each scale-in that comes too soon after the one before.
func cooldown(e *evidence) (findings []history.Finding) {
	// slack allows for the calls between a controller's look at its clock and its write.
	const slack = time.Second
	began := map[string]*history.Call{} // by group, the first call of the latest scale-in
	for at, event := range facts[*history.Event](e.History) {
		resize, _ := event.Event.(capacity.Resized)
		if resize.To.Desired >= resize.From.Desired || !e.known.Answers(event) {
			continue
		}
		first, call := began[event.Group], event.By
		if first != nil {
			if gap := call.At.Sub(first.At); gap < e.rules.Cooldown-slack {
				if separate, excused := e.between(first, call); !separate {
					continue
				} else if !excused {
					findings = append(findings, *blame(call, at, "cooldown",
						"%s lowered desired%s only %s after the last scale-in, and Cooldown is %s",
						call.Operation, e.of(event.Group), trace.Brief(gap.Round(time.Second)), trace.Brief(e.rules.Cooldown)))
				}
			}
		}
		began[event.Group] = call
	}
	return findings
}

// between reports whether two calls are of separate decisions, and whether a hazard may have upset the controller's count of
// the time between them.
func (e *evidence) between(first, second *history.Call) (separate, excused bool) {
	const pause = time.Second
	var paused, draining bool
	active := first.At
	for _, entry := range e.Entries[min(first.Position, second.Position) : second.Position+1] {
		switch f := entry.Fact.(type) {
		case history.Send:
			paused = paused || !draining && f.Issued.Sub(active) >= pause
			separate, excused = separate || paused && f.ReadOnly, excused || f.Faulted()
		case history.Reply:
			active, draining = entry.At, f.Operation == history.DrainCall
		}
	}
	held := slices.ContainsFunc(first.During.Played().Injections, passesTime)
	if first.Owner != nil || second.Owner != nil {
		separate = first.Owner != second.Owner
	}
	return separate, excused || held || first.Process != second.Process
}
