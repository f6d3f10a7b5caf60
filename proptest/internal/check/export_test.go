package check

import "github.com/asgkit/asgkit/proptest/internal/history"

// Findings returns each invariant's findings, before those of one cause are joined.
func Findings(h *history.History, rules Rules) []history.Finding {
	return newEvidence(h, rules).findings()
}
