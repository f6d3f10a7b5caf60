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

// spare keeps a line from being searched.
func (t *siteTable) spare(l line) {
	if t.spared == nil {
		t.spared = map[line]bool{}
	}
	t.spared[l] = true
}

// noteStruck spares the lines at which a recorded trace has struck.
func (t *siteTable) noteStruck(h *history.History) {
	var finder siteFinder
	struck := struckCalls(h)
	for _, call := range h.Calls {
		if at := finder.siteOf(call); slices.Contains(struck, call) {
			t.spare(at.line())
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
