// Package check judges a history. Each invariant is one value in a file of its own, and all share one account of what
// the controller meant (intent.go), of what it could have known (package observe) and of where a fix would go (place.go).
package check

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/observe"
)

// Rules is proptest.Invariants as far as the checkers need it. Fields of the same name mean the same.
type Rules struct {
	StrictSize, AsAsked, Quiet, NoOrphans, IgnoreHooks bool
	Progress, MembersAgree, Recovers                   bool
	HandsOff                                           []string
	Budget                                             int
	MaxSurge, MaxUnavailable, MaxDrained               *int
	Cooldown, MaxWait, MaxIdle                         time.Duration
}

// invariant is a rule that a history can break.
type invariant struct {
	name string
	// rank orders findings that become certain together. The lower is the likelier cause.
	rank int
	// on says whether the rules ask for it. Nil means always.
	on   func(Rules) bool
	find func(*evidence) []history.Finding
	// owed, if set, is the part of find that judges the end. A run goes on while it finds something, as far as Patience allows.
	owed func(*evidence) []history.Finding
}

var invariants []invariant

func define(i invariant) invariant {
	invariants = append(invariants, i)
	slices.SortStableFunc(invariants, func(a, b invariant) int { return a.rank - b.rank })
	return i
}

func (i invariant) isOn(rules Rules) bool {
	return i.on == nil || i.on(rules)
}

// Invariants returns the names of those that the checkers judge.
func Invariants() (names []string) {
	for _, i := range invariants {
		names = append(names, i.name)
	}
	return names
}

// evidence is what every checker is given.
type evidence struct {
	*history.History
	rules Rules
	intent
	known     observe.Knowledge
	lowerings map[capacity.Resized]*history.Call
}

// Judge returns a history's findings, and what it exercised.
func Judge(h *history.History, rules Rules) history.Outcome {
	e := newEvidence(h, rules)
	return history.Outcome{History: h, Findings: e.byCause(e.findings()), Tally: tally(e)}
}

func newEvidence(h *history.History, rules Rules) *evidence {
	e := &evidence{History: h, rules: rules, intent: readIntent(h), known: observe.History(h, rules.StrictSize)}
	e.lowerings = e.findLowerings()
	return e
}

// findings returns all that is broken, in the order in which it became certain.
func (e *evidence) findings() []history.Finding {
	findings := problems(e)
	for _, i := range invariants {
		if !i.isOn(e.rules) {
			continue
		}
		for _, f := range i.find(e) {
			f.Invariant = i.name
			findings = append(findings, f)
		}
	}
	slices.SortStableFunc(findings, func(a, b history.Finding) int { return cmp.Compare(a.At, b.At) })
	return findings
}

// Owes returns a function that reports whether a history that ended now would leave something unfinished, or nil if the
// rules judge no such thing. It is there so that a run knows when it may stop.
func Owes(rules Rules) func(*history.History) bool {
	judges := slices.DeleteFunc(slices.Clone(invariants), func(i invariant) bool { return i.owed == nil || !i.isOn(rules) })
	if len(judges) == 0 {
		return nil
	}
	return func(h *history.History) bool {
		e := &evidence{History: h, rules: rules, intent: readIntent(h)}
		return slices.ContainsFunc(judges, func(i invariant) bool { return len(i.owed(e)) > 0 })
	}
}

// NeedsFaultless reports whether judging a history takes runs of its trace without the faults.
func NeedsFaultless(h *history.History, rules Rules) bool {
	return h.End != nil && firstFault(h) != nil &&
		(rules.Recovers && isComparable(h) && h.End.Unmet == nil || rules.NoOrphans && len(h.End.Suspended) > 0)
}

// problems passes on what only the runner could see.
func problems(e *evidence) (findings []history.Finding) {
	for at, p := range facts[history.Problem](e.History) {
		f := history.Finding{Message: p.Message, Stacks: p.Stacks, Fatal: p.Fatal, At: at, Step: e.Entries[at].During}
		if f.Key = (history.Key{Invariant: p.Invariant, Place: p.Place}); p.By != nil && p.By.By != nil {
			f = f.ByCall(p.By.By)
		}
		findings = append(findings, f)
	}
	return findings
}

func finding(at int, kind, format string, args ...any) history.Finding {
	return history.Finding{At: at, Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// stepFinding is a finding about a step that has ended. Its writes decided it, and its place is the last of them that
// changed a size or, failing those, the last write, the last read of a group, or the method.
func (e *evidence) stepFinding(s *history.Step, kind, format string, args ...any) history.Finding {
	f := finding(s.To, kind, format, args...)
	f.Step, f.Place = s, s.Place
	for _, call := range s.Calls {
		if call.IsWrite() {
			f.Calls, f.Place = append(f.Calls, call), call.Place
		} else if len(f.Calls) == 0 && len(call.Shown) > 0 && !s.Verb.Resizes() { // the method may be only the adapter's
			f.Place = call.Place
		}
	}
	for call := range e.resizesOf(s) {
		f.Place = call.Place
	}
	return f
}

// resizesOf yields the calls of a step that changed a size while it lasted, with how far each moved desired capacity.
func (e *evidence) resizesOf(s *history.Step) iter.Seq2[*history.Call, int] {
	return func(yield func(*history.Call, int) bool) {
		for _, entry := range e.Entries[s.From:s.To] {
			if event, ok := entry.Fact.(*history.Event); ok && event.By != nil && event.By.Owner == s {
				if resize, ok := event.Event.(capacity.Resized); ok && !yield(event.By, resize.To.Desired-resize.From.Desired) {
					return
				}
			}
		}
	}
}

// atEnd is the position of what is judged once the trace is over. It comes before a problem in the tear-down.
func (e *evidence) atEnd() int {
	return e.Current().To
}

// of names a group in a message, unless it is the only one that is driven.
func (e *evidence) of(group string) string {
	if len(e.Driven) == 1 && group == e.Group() {
		return ""
	}
	return " of " + group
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
