package search

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
)

// line is what the gate tells sites apart by. It is coarse, so that a harmless change seldom starts a search.
type line struct {
	place              history.Place
	operation, despite string
}

func (s site) line() line { return line{s.place, s.Operation, s.despite} }

// filePosition matches that of a caller in [history.Place.Via].
var filePosition = regexp.MustCompile(` \(\S+:\d+\)`)

// sum stands for the line in a baseline. It holds only names, so that code may move.
func (l line) sum() uint32 {
	callers := filePosition.ReplaceAllString(l.place.Via, "")
	return crc32.ChecksumIEEE(fmt.Appendln(nil, l.operation, l.despite, l.place.Function, callers))
}

// isNew reports whether a site is on a line that the baseline neither strikes nor has seen. A search of an old line could
// only find an old bug, and would find it by chance if the controller's runs vary.
func (t *siteTable) isNew(at site) bool {
	if t.recorded[at.line()] {
		return false
	}
	return len(t.old) == 0 || !slices.Contains(t.old, at.line().sum())
}

// noteStruck takes in the lines at which a recorded trace has struck.
func (t *siteTable) noteStruck(h *history.History) {
	if t.recorded == nil {
		t.recorded = map[line]bool{}
	}
	var finder siteFinder
	struck := struckCalls(h)
	for _, call := range h.Calls {
		if at := finder.siteOf(call); slices.Contains(struck, call) {
			t.recorded[at.line()] = true
		}
	}
}

// noteReached takes in the lines that a run has reached, for [Search.Record].
func (s *Search) noteReached(h *history.History) {
	if s.reached == nil {
		s.reached = map[line]bool{}
	}
	var finder siteFinder
	for _, call := range h.Calls {
		s.reached[finder.siteOf(call).line()] = true
	}
}

func (s *Search) reachedLines() (sums []uint32) {
	for l := range s.reached {
		sums = append(sums, l.sum())
	}
	slices.Sort(sums)
	return slices.Compact(sums)
}
