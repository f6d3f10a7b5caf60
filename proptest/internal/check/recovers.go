package check

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

var _ = define(invariant{name: "Recovers", rank: 170, on: func(r Rules) bool { return r.Recovers }, find: recovers})

// recovers finds the first way in which the end of a faulty run differs from the end of the same run without faults.
func recovers(e *evidence) []history.Finding {
	ends := append([]*history.End{e.End}, e.Faultless...)
	if len(e.Faultless) == 0 || !isComparable(e.History) ||
		slices.ContainsFunc(ends, func(end *history.End) bool { return end == nil || !end.AtRest || end.Unmet != nil }) {
		return nil
	}
	fault := firstFault(e.History)
	if slices.ContainsFunc(ends, func(end *history.End) bool { return faultMayHide(e.History, fault, end.ResizedByOthers) }) {
		return nil
	}
	var facts []map[string]string
	names := map[string]bool{}
	for _, end := range ends {
		facts = append(facts, describe(end, fault.Ended))
		for name := range facts[len(facts)-1] {
			names[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		got, want := facts[0][name], facts[1][name]
		// What differs between two runs without faults, such as a time stamp, is no evidence.
		steady := !slices.ContainsFunc(facts[2:], func(other map[string]string) bool { return other[name] != want })
		if got != want && steady {
			return []history.Finding{finding(e.atEnd(), name, "in the end %s is %s, but without the faults it would be %s",
				name, cmp.Or(got, "none"), cmp.Or(want, "none"))}
		}
	}
	return nil
}

// faultMayHide reports whether the faults can have changed what the controller makes of a resize by someone else, such as
// a scaling policy: it came after the first, or a stale read looks back past it.
func faultMayHide(h *history.History, first *history.Step, resized time.Time) bool {
	return resized.After(first.Began) || slices.ContainsFunc(h.Calls, func(call *history.Call) bool {
		return call.Met(trace.StaleRead) && !resized.Before(call.At.Add(-h.Lag))
	})
}

// describe adds to an end's facts whether an instance from before the fault is out of date. Version numbers would not
// do, since a retry may add one, and later instances depend on which of two writes the fault delayed.
func describe(end *history.End, fault time.Time) map[string]string {
	facts := map[string]string{}
	maps.Copy(facts, end.Facts)
	const name = "the launch template of the instances from before the fault"
	if facts[name] = "current"; slices.ContainsFunc(end.Outdated, func(launched time.Time) bool { return launched.Before(fault) }) {
		facts[name] = "out of date"
	}
	return facts
}

// firstFault returns the first step in which a call met a fault or the controller was restarted, or nil.
func firstFault(h *history.History) *history.Step {
	for _, s := range h.Steps {
		if s.Number > 0 && s.Verb == trace.Restart ||
			slices.ContainsFunc(s.Played().Injections, func(in trace.Injection) bool { return in.Verb.IsFault() }) {
			return s
		}
	}
	return nil
}

// isComparable reports whether a run should end as it would without its faults. From the first on, nothing may happen
// whose effect depends on how far the controller has got.
func isComparable(h *history.History) bool {
	fault := firstFault(h)
	return fault != nil && !slices.ContainsFunc(h.Steps, func(s *history.Step) bool {
		return s.From >= fault.From && (!s.Verb.LeavesGoal() ||
			slices.ContainsFunc(s.Played().Injections, func(in trace.Injection) bool { return !in.Verb.LeavesGoal() }))
	})
}
