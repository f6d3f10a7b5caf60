package check

import "github.com/asgkit/asgkit/proptest/internal/history"

var _ = define(invariant{name: "Quiet", rank: 160, on: func(r Rules) bool { return r.Quiet }, find: quiet})

// quiet finds each operation that is still being sent in the end.
func quiet(e *evidence) (findings []history.Finding) {
	if e.End == nil {
		return nil
	}
	for _, call := range e.End.LastWrites {
		findings = append(findings, finding(e.atEnd(), "writes", "the controller is still sending %s %s",
			call.Operation, e.afterFaults()).ByCall(call))
	}
	return findings
}
