// Package check judges a history. Each invariant is a pure function in a file of its own, and all share one account of
// what the controller meant (intent.go) and what it could not know (excuse.go).
package check

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

// Rules is proptest.Invariants as far as the checkers need it. Fields of the same name mean the same.
type Rules struct {
	StrictSize, AsAsked, Quiet, NoOrphans, IgnoreHooks bool
	Progress, MembersAgree, Recovers                   bool
	HandsOff                                           []string
	Budget                                             int
	MaxSurge, MaxUnavailable, MaxDrained               *int

	// KeepGoing excuses what follows from a cached size that has been found wrong, so that one bug is reported once.
	KeepGoing bool
}

// checkers are in order of precedence, for findings at the same position.
var checkers = []struct {
	invariant string
	find      func(*evidence) []history.Finding
	// aboutSize is set if a wrong cached size can break it.
	aboutSize bool
}{
	{"", problems, false},
	{"HandsOff", handsOff, false},
	{"OncePerRemoval", oncePerRemoval, true},
	{"NoCollateral", noCollateral, true},
	{"NoDroppedTraffic", noDroppedTraffic, false},
	{"SizeAgrees", sizeAgrees, true},
	{"AsAsked", asAsked, true},
	{"Progress", progress, true},
	{"Budget", budget, false},
	{"MembersAgree", membersAgree, false},
	{"Complete", complete, false},
	{"MaxSurge", maxSurge, false},
	{"MaxUnavailable", maxUnavailable, false},
	{"MaxDrained", maxDrained, false},
	{"NoOrphans", noOrphans, false},
	{"Converges", converges, false},
	{"Quiet", quiet, false},
	{"Recovers", recovers, false},
}

// Invariants returns the names of those that the checkers judge.
func Invariants() (names []string) {
	for _, c := range checkers[1:] {
		names = append(names, c.invariant)
	}
	return names
}

// evidence is what every checker is given.
type evidence struct {
	*history.History
	rules Rules
	intent
	excuses
	lowerings map[capacity.Resized]*history.Call
}

func newEvidence(h *history.History, rules Rules) *evidence {
	e := &evidence{History: h, rules: rules, intent: readIntent(h), excuses: findExcuses(h, rules)}
	e.lowerings = e.findLowerings()
	return e
}

// Judge returns a history's findings, and what it exercised.
func Judge(h *history.History, rules Rules) history.Outcome {
	e := newEvidence(h, rules)
	o := history.Outcome{History: h, Tally: tally(e)}
	for _, c := range checkers {
		for _, f := range c.find(e) {
			f.Invariant = cmp.Or(f.Invariant, c.invariant)
			f.AboutSize, f.FromWrongSize = c.aboutSize, c.aboutSize && e.wentAheadOnWrongSize(f.Step)
			o.Findings = append(o.Findings, f)
		}
	}
	slices.SortStableFunc(o.Findings, func(a, b history.Finding) int { return cmp.Compare(a.At, b.At) })
	return o
}

// NeedsFaultless reports whether judging a history takes runs of its trace without the faults.
func NeedsFaultless(h *history.History, rules Rules) bool {
	return h.End != nil && firstFault(h) != nil &&
		(rules.Recovers && isComparable(h) || rules.NoOrphans && len(h.End.Suspended) > 0)
}

// problems passes on what only the runner could see.
func problems(e *evidence) (findings []history.Finding) {
	for at, p := range facts[history.Problem](e.History) {
		findings = append(findings, history.Finding{
			Invariant: p.Invariant, Message: p.Message, Stacks: p.Stacks, Fatal: p.Fatal, At: at, Step: e.Entries[at].During,
		})
	}
	return findings
}

func finding(at int, kind, format string, args ...any) history.Finding {
	return history.Finding{At: at, Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// stepFinding is a finding about a step that has ended. Its writes decided it.
func stepFinding(s *history.Step, kind, format string, args ...any) history.Finding {
	f := finding(s.To, kind, format, args...)
	f.Step = s
	for _, call := range s.Calls {
		if call.IsWrite() {
			f.Calls = append(f.Calls, call)
		}
	}
	return f
}

// atEnd is the position of what is judged once the trace is over. It comes before a problem in the tear-down.
func (e *evidence) atEnd() int {
	return e.Current().To
}

// facts yields the facts of one type, with their positions.
func facts[F history.Fact](h *history.History) iter.Seq2[int, F] {
	return func(yield func(int, F) bool) {
		for at := range h.Entries {
			if fact, ok := h.Entries[at].Fact.(F); ok && !yield(at, fact) {
				return
			}
		}
	}
}

// finished yields the steps that have ended.
func finished(h *history.History) iter.Seq[*history.Step] {
	return func(yield func(*history.Step) bool) {
		for _, s := range h.Steps {
			if s.To > 0 && !yield(s) {
				return
			}
		}
	}
}
