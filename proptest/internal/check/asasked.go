package check

import (
	"fmt"
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

var _ = define(invariant{name: "AsAsked", rank: 60, on: func(r Rules) bool { return r.AsAsked }, find: asAsked})

// asAsked finds the requests that moved desired capacity the wrong way, or by the wrong amount.
func asAsked(e *evidence) (findings []history.Finding) {
	requests := e.requests()
	for _, r := range requests {
		moved := r.own
		lo, hi := e.allowedMove(r)
		if r.Overlaps == nil && r.own == 0 && lo <= r.all && r.all <= hi {
			continue // it may have handed the work to a goroutine that the harness cannot tie to it
		}
		// One of two callers may write for both.
		if i := slices.IndexFunc(requests, func(other request) bool { return other.Step == r.Overlaps }); i >= 0 &&
			requests[i].GroupName == r.GroupName {
			if otherLo, otherHi := e.allowedMove(requests[i]); lo+otherLo <= r.all && r.all <= hi+otherHi {
				continue
			}
		}
		kind := "too far"
		switch {
		case lo <= moved && moved <= hi:
			continue
		case moved != 0 && (moved > 0) != (r.Verb == trace.Grow):
			kind = "the wrong way"
		case (moved < lo) == (r.Verb == trace.Grow):
			kind = "not far enough"
		}
		f := e.stepFinding(r.Step, kind, "%s took desired%s from %d to %d", r.Title(), e.of(r.GroupName), r.before.Desired,
			r.before.Desired+moved)
		if r.contested {
			f.Message = fmt.Sprintf("%s moved desired%s by %d, beside another of the controller's calls",
				r.Title(), e.of(r.GroupName), moved)
		}
		for call, by := range e.resizesOf(r.Step) {
			if by != 0 && (by > 0) != (r.Verb == trace.Grow) {
				f.Place = call.Place
			}
		}
		findings = append(findings, f)
	}
	return findings
}

// allowedMove returns the least and the most by which a request may move desired capacity. One that cannot go all the
// way, or that returns an error, may stop anywhere short of it.
func (e *evidence) allowedMove(r request) (lo, hi int) {
	// Another caller may have used up some of the room.
	tightest, whole := r.before, r.Err == nil
	if r.Verb == trace.Grow {
		tightest.Desired += max(r.all-r.own, 0)
		if _, err := tightest.Grow(r.N); err != nil || !whole {
			return 0, r.N
		}
		return r.N, r.N
	}
	tightest.Desired += min(r.all-r.own, 0)
	units := r.N
	if r.Verb == trace.Remove {
		var known bool
		// A removal that is not held to an amount here is still held to a ceiling by OncePerRemoval.
		if units, known = e.inServiceUnits(r.Step); !known || !whole || e.placeholders(r.Step) > 0 {
			return -trace.MaxUnits, 0
		}
	}
	if !whole || units > tightest.Removable() {
		return -units, 0
	}
	return -units, -units
}
