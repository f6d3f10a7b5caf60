package check

import (
	"strings"

	"github.com/asgkit/asgkit/proptest/internal/history"
)

var _ = define(invariant{name: "HandsOff", rank: 10, find: handsOff})

// handsOff finds the writes that send a field which the controller does not own.
func handsOff(e *evidence) (findings []history.Finding) {
	for _, entry := range e.rules.HandsOff {
		for _, call := range e.Calls {
			creates := strings.HasPrefix(call.Operation, "Create") && !strings.HasSuffix(call.Operation, "Tags")
			field, aimed := strings.CutPrefix(entry, call.Operation+".")
			if call.IsWrite() && call.Sent(field) && (aimed || !creates) {
				findings = append(findings, finding(call.Position, field, "%s sent %s, which the controller does not own",
					call.Operation, field).ByCall(call))
			}
		}
	}
	return findings
}
