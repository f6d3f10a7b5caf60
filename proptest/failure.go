package proptest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/report"
	"github.com/asgkit/asgkit/proptest/internal/runner"
	"github.com/asgkit/asgkit/proptest/internal/search"
)

// Failure is a trace that broke an invariant, or a reason why a run has proved nothing.
type Failure struct {
	Invariant Invariant
	// Place is the line of your code where the fix is likely to go, as in "scaler.go:42": the call that did the harm, the
	// last one that moved unfinished work on, or the top frame of a panic. It is empty if no trace is to blame.
	Place string
	// Message says what went wrong. It calls instances A, B, C and so on, oldest first, as the story does.
	Message string
	// Trace is shrunk if it came from a search.
	Trace Trace
	// Story is a table of the steps, with remote beside cached size, and the calls under each.
	Story string

	stacks, notes, origin string
	regressed             bool
	row                   []string // in the table of findings
}

// Error gives the whole report: the message, the story, what it rests on, how to find it again, and a regression test
// to paste.
func (f *Failure) Error() string {
	parts := []string{f.headline(), f.Story, f.stacks, f.origin, f.notes}
	if f.replayable() {
		parts = append(parts, "To keep it as a regression test:\n\n"+report.TestToPaste(f.Trace.trace))
	}
	return paragraphs(parts...)
}

func (f *Failure) headline() string {
	line := fmt.Sprintf("%s: %s", f.Invariant, f.Message)
	if f.Place != "" {
		line += " (" + f.Place + ")"
	}
	if f.regressed {
		return line + ". It is a regression: this passed before."
	}
	return line + "."
}

func (f *Failure) replayable() bool {
	return !slices.Contains([]Invariant{Misuse, Idle, Unmodelled, Unfinished, Outdated}, f.Invariant)
}

func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.Trim(part, "\n"); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}

func rowOf(bug *search.Bug, message string) []string {
	if bug.Regressed {
		message = "this passed before: " + message
	}
	place := cmp.Or(bug.Finding.Place.String(), "-")
	return []string{bug.Finding.Invariant, place, report.Hazards(bug.Hazards), fmt.Sprint(bug.Trace.Len()), report.OneLine(message)}
}

func (h *harness) failure(bug *search.Bug, story *report.Story) *Failure {
	f := &Failure{
		Invariant: Invariant(bug.Finding.Invariant), Place: bug.Finding.Place.String(), Message: story.Message(),
		Trace: Trace{bug.Trace}, Story: story.String(), stacks: bug.Finding.Stacks, regressed: bug.Regressed,
	}
	switch f.row = rowOf(bug, f.Message); {
	case f.Invariant == Misuse:
		f.Place, f.Message, f.regressed = "", strings.ReplaceAll(f.Message, "\n", "; "), false
		return f
	case bug.Replay != nil:
		f.stacks, f.row[0] = f.stacks+report.Divergence(bug.History, bug.Replay), string(Unrepeatable)
		f.Invariant, f.Message = Unrepeatable, fmt.Sprintf("this trace broke %s (%s), but did not when it was replayed; "+
			"look for state that outlives New, map order, random numbers or racing goroutines", f.Invariant, f.Message)
		return f
	}
	notes := append(story.Notes(), h.assumptionsBehind(bug)...)
	if bug.Flaky {
		notes = append(notes, "This trace does not fail every time: the controller may go by a map's order, or by random numbers.")
	}
	f.notes = paragraphs(notes...)
	shrunk := fmt.Sprintf("from %s to %d.", history.Plural(bug.FoundAt, "step"), bug.Trace.Len())
	switch {
	case !bug.Shrunk:
	case h.seed == 0 || h.spec.KeepGoing:
		f.origin = "Shrunk " + shrunk
	default:
		f.origin = fmt.Sprintf("Found in trace %d, and shrunk %s To search the same way again:\n\n    %s\n",
			bug.FoundIn, shrunk, command(h.t, h.seed))
	}
	return f
}

// assumptions lists the rules of the fake that can be switched. A test holds it to the fields of the type.
var assumptions = []struct {
	field, rule, about string
	value              func(*capacity.Assumptions) *bool
}{
	{
		"RepeatDecrements", "TERM-06", "a repeated terminate lowers desired again",
		func(a *capacity.Assumptions) *bool { return &a.RepeatDecrements },
	},
	{
		"LateDecrements", "TERM-07", "terminating an instance that is leaving for another reason lowers desired",
		func(a *capacity.Assumptions) *bool { return &a.LateDecrements },
	},
	{
		"TerminatePending", "TERM-09", "an instance that is still launching can be terminated",
		func(a *capacity.Assumptions) *bool { return &a.TerminatePending },
	},
}

// assumptionsBehind says which assumed rules a bug rests on. Each is about terminating an instance, so a run that never
// does cannot rest on one. Nor does a failure that comes and goes anyway, so it takes several runs each way.
func (h *harness) assumptionsBehind(bug *search.Bug) (notes []string) {
	const runs = 5
	terminates := func(call *history.Call) bool { return call.Operation == "TerminateInstanceInAutoScalingGroup" }
	touched := slices.ContainsFunc(bug.Calls, terminates) || strings.Contains(bug.Trace.String(), "other-remove")
	if bug.Spinning || bug.Flaky || !touched {
		return nil
	}
	always := func(fails bool, flip func(*capacity.Assumptions)) bool {
		for range runs {
			o := h.play(bug.Trace, runner.Options{ExpectsDeadlock: bug.Finding.Invariant == history.Hang, Flip: flip})
			if o.OutOfTime || slices.ContainsFunc(o.Findings, breaks(Invariant(bug.Finding.Invariant))) != fails {
				return false
			}
		}
		return true
	}
	for _, assumption := range assumptions {
		flipped := !*assumption.value(&h.spec.Cloud.Assume)
		if always(false, func(a *capacity.Assumptions) { *assumption.value(a) = flipped }) && always(true, nil) {
			notes = append(notes, fmt.Sprintf("It rests on an assumed rule, %s: it is not known whether %s on AWS. "+
				"With Spec.Cloud.Assume.%s set to %t, this trace does not break %s.",
				assumption.rule, assumption.about, assumption.field, flipped, bug.Finding.Invariant))
		}
	}
	return notes
}
