package check

import (
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
)

var _ = define(invariant{name: "Budget", rank: 80, on: func(r Rules) bool { return r.Budget > 0 }, find: budget})

// budget finds the calls of a method, and the whole runs of Run, that make too many API calls with no fault to blame.
func budget(e *evidence) (findings []history.Finding) {
	limit := e.rules.Budget
	over := func(calls []*history.Call) bool {
		return len(calls) > limit && !slices.ContainsFunc(calls, func(call *history.Call) bool { return len(call.Faults) > 0 })
	}
	const message = "%s made %d API calls, and the budget is %d"
	for s := range finished(e.History) {
		if s.Verb.IsRequest() && !e.keptWaiting(s) && over(s.Calls) {
			f := finding(s.To, "over", message, "one "+string(s.Verb), len(s.Calls), limit)
			f.Step = s
			findings = append(findings, f)
		}
	}
	var calls []*history.Call
	hindered := false
	for at, entry := range e.Entries {
		switch f := entry.Fact.(type) {
		case history.Send:
			if f.FromRun {
				calls = append(calls, f.Call)
			}
		case history.RunChange:
			slowed := e.Trace.Layout.SlowTerminations || e.Trace.Layout.SlowBoots || hindered
			if f.Returned && !slowed && over(calls) {
				findings = append(findings, finding(at, "over", message, "Run", len(calls), limit).ByCall(calls[len(calls)-1]))
			}
			calls, hindered = nil, false
		}
		hindered = hindered || entry.During != nil && entry.During.Shortage
	}
	return findings
}
