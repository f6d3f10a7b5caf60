package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// enoughAsks is how many valid requests a method may let pass before that is more than bad luck.
const enoughAsks = 5

// Idle says why a whole search has proved nothing, of the controller or of one of its methods, or returns "".
func Idle(t history.Tally, able trace.Abilities, group string) string {
	const hint = "If it rightly had nothing to do, give it something: Groups.TerminationHooks and Hazards.SecondWriter " +
		"for a hook handler, Hazards.Interruptions for a repairer, or outdated instances from Spec.Setup for a rolling update"
	switch {
	case t.Worked == 0 && able.ChoosesForItself():
		return fmt.Sprintf("in %s the controller made no API call after New. Does it use env.Config? %s",
			history.Plural(t.Steps, "step"), hint)
	case t.Worked == 0:
		return fmt.Sprintf("in %s the controller made no API call after New: "+
			"does the Controller have a method, and does it use env.Config?", history.Plural(t.Steps, "step"))
	case t.Runs > 0 && t.FailedRuns == t.Runs && t.Applied == 0:
		return "Run returned an error every time, and no write took effect. " + hint
	}
	var idle []string
	for _, method := range slices.Sorted(maps.Keys(t.Asked)) {
		if t.Asked[method] >= enoughAsks && t.Done[method] == 0 {
			idle = append(idle, fmt.Sprintf("%s (%d times)", method, t.Asked[method]))
		}
	}
	noWrite := fmt.Sprintf("none of %s to grow or remove led to a write that took effect on a group named %s",
		history.Plural(t.Requests, "request"), group)
	switch wroteNothing := t.Requests > 0 && t.Applied == 0; {
	case len(idle) > 0 && wroteNothing:
		return fmt.Sprintf("%s was asked for something valid, and never once did it: %s", history.InWords(idle), noWrite)
	case len(idle) > 0:
		return fmt.Sprintf("%s was asked for something valid, with no fault in the way, and never once did it for the group named %s",
			history.InWords(idle), group)
	case wroteNothing:
		return noWrite + ". If the group rightly left no room, shape it with Groups.Constrain"
	}
	return ""
}

// countWork counts, by method, the valid requests and those that were carried out.
func countWork(e *evidence, t *history.Tally) {
	for _, r := range e.requests() {
		if e.undone(r) == "" {
			t.Done[r.Method]++
		}
		if e.isValid(r) {
			t.Asked[r.Method]++
		}
	}
	// Of the other methods the harness knows only whether they return an error.
	for s := range finished(e.History) {
		if s.Verb.IsRequest() && !s.Verb.Resizes() && s.Method != "" && !s.Skipped && !s.Faulted() {
			if t.Asked[s.Method]++; s.Err == nil || slices.ContainsFunc(s.Calls, func(c *history.Call) bool { return c.Applied }) {
				t.Done[s.Method]++
			}
		}
	}
}
