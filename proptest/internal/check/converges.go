package check

import (
	"net/http"
	"slices"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

var _ = define(invariant{name: "Converges", rank: 150, find: converges})

// converges finds a goal that is not met in the end, or a refused write that is still being sent.
func converges(e *evidence) []history.Finding {
	if e.End == nil || !e.End.HasGoal {
		return nil
	}
	if unmet := e.End.Unmet; unmet != nil && e.exited(e.Last()) {
		if slices.ContainsFunc(e.Steps, func(s *history.Step) bool { return s.Verb == trace.OtherTemplate && !s.Skipped }) {
			return nil // a job that runs once cannot follow a goal that someone has moved
		}
		return []history.Finding{finding(e.atEnd(), "", "Run has returned, and the goal is not met: %v", unmet)}
	} else if unmet != nil {
		return []history.Finding{finding(e.atEnd(), "", "the goal is not met %s: %v", e.afterFaults(), unmet)}
	}
	for _, call := range e.End.LastWrites {
		if call.Status >= http.StatusBadRequest {
			return []history.Finding{finding(e.atEnd(), "refused", "the controller is still sending a refused %s %s",
				call.Operation, e.afterFaults()).ByCall(call)}
		}
	}
	return nil
}

func (e *evidence) afterFaults() string {
	return trace.Brief(e.End.Calm.Truncate(time.Minute)) + " after faults stopped"
}

// exited reports whether a controller that does nothing but Run has returned for good by a position.
func (e *evidence) exited(by int) bool {
	for at, change := range facts[history.RunChange](e.History) {
		if change.Final() && at <= by {
			return e.Able.OnlyRuns()
		}
	}
	return false
}
