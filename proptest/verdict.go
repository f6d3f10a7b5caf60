package proptest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/report"
)

// verdict is the result of a search, which passes only if it has proved something.
func (h *harness) verdict() Result {
	s, result := h.search, h.result()
	if why := h.whyIdle(); why != "" && !s.Done() {
		result.add(&Failure{Invariant: Idle, Message: why, Trace: Trace{s.Last.Trace}, Story: report.New(s.Last.History, nil).String()})
	}
	if h.addIfUnproven(&result); result.Failure == nil {
		h.addIfOutdated(&result)
	}
	return result
}

// addIfUnproven adds a failure for work that was not done. A run that stops at its first bug has no need of one.
func (h *harness) addIfUnproven(result *Result) {
	s := h.search
	if len(s.Bugs) > 0 && !s.KeepGoing {
		return
	}
	if calls := h.unanswered(); len(calls) > 0 {
		result.add(&Failure{Invariant: Unmodelled, Message: fmt.Sprintf("nothing was tested past %s, which the fake does not model "+
			"and no fallback ever answered. Answer such calls with a handler in Spec.Fallback", history.InWords(calls))})
	}
	switch {
	case !s.Stopped:
	case h.player.IsOutOfTime():
		result.add(&Failure{Invariant: Unfinished, Message: fmt.Sprintf("the test's deadline came after %s, before the work was "+
			"done. Give go test a longer -timeout", history.Plural(s.Generated+s.Variations+s.Replayed, "run"))})
	case !slices.ContainsFunc(result.Findings, func(f *Failure) bool { return f.Invariant == Hang }):
		result.add(&Failure{Invariant: Unfinished, Message: "a run got stuck outside virtual time, as in a busy loop, and Go " +
			"cannot stop it. Nothing more can be tested until that is fixed"})
	}
}

// unanswered returns the calls that the fake refused as not modelled, and those that the fallback only ever said it lacks.
// One that the fallback always refuses in another way may be meant so, and gets a note.
func (h *harness) unanswered() []string {
	tally := h.search.Tally
	calls := slices.Collect(maps.Keys(tally.Unmodelled))
	for call, status := range tally.Fallback {
		if status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented {
			calls = append(calls, fmt.Sprintf("%s (status %d)", call, status))
		}
	}
	slices.Sort(calls)
	return calls
}

// neverSucceeded returns the calls that the fallback has always refused.
func neverSucceeded(tally history.Tally) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(tally.Fallback)), func(call string) bool {
		return tally.Fallback[call] < http.StatusBadRequest
	})
}
