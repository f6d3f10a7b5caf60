package proptest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/report"
	"github.com/asgkit/asgkit/proptest/internal/runner"
	"github.com/asgkit/asgkit/proptest/internal/search"
)

// Failure is a trace that broke an invariant.
type Failure struct {
	Invariant Invariant
	// Message says what went wrong. It calls instances A, B, C and so on, oldest first, as the story does.
	Message string
	// Trace is shrunk if it came from a search.
	Trace Trace
	// Story is a table of the steps, with remote beside cached size, and the API calls under each.
	Story string

	stacks, notes, origin string
	summary               []string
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
	return fmt.Sprintf("%s: %s.", f.Invariant, f.Message)
}

func (f *Failure) replayable() bool {
	return f.Invariant != Misuse && f.Invariant != Idle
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

func (h *harness) failure(bug *search.Bug, story *report.Story) *Failure {
	f := &Failure{
		Invariant: Invariant(bug.Finding.Invariant), Message: story.Message(), Trace: Trace{bug.Trace}, Story: story.String(),
		stacks: bug.Finding.Stacks, summary: story.Summary(),
	}
	switch {
	case f.Invariant == Misuse:
		f.Message = strings.ReplaceAll(f.Message, "\n", "; ")
		return f
	case bug.Replay != nil && !h.accepts(Unrepeatable):
		f.stacks += report.Divergence(bug.History, bug.Replay)
		f.Invariant, f.Message = Unrepeatable, fmt.Sprintf("this trace broke %s (%s), but did not when it was replayed; "+
			"look for state that outlives New, map order, random numbers or racing goroutines", f.Invariant, f.Message)
		return f
	}
	f.notes = paragraphs(append(story.Notes(), h.assumptionsBehind(bug)...)...)
	shrunk := fmt.Sprintf("from %s to %d.", history.Plural(bug.FoundAt, "step"), bug.Trace.Len())
	switch s := h.search; {
	case !bug.Shrunk:
	case s.Seed == 0 || s.KeepGoing:
		f.origin = "Shrunk " + shrunk
	default:
		f.origin = fmt.Sprintf("Found in trace %d, and shrunk %s To search the same way again:\n\n    %s\n",
			bug.FoundIn, shrunk, command(h.t, s.Seed))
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

// assumptionsBehind replays a bug with each assumed rule flipped, and says which of them it rests on.
func (h *harness) assumptionsBehind(bug *search.Bug) (notes []string) {
	if bug.Spinning || bug.Replay != nil {
		return nil
	}
	for _, assumption := range assumptions {
		flipped := &runner.Player{T: h.t, Config: h.player.Config}
		value := assumption.value(&flipped.Config.Cloud.Assume)
		*value = !*value
		o := h.play(flipped, bug.Trace, search.Mode{Hasty: bug.Finding.Invariant == history.Hang})
		if !slices.ContainsFunc(o.Findings, breaks(Invariant(bug.Finding.Invariant))) {
			notes = append(notes, fmt.Sprintf("It rests on an assumed rule, %s: it is not known whether %s on AWS. "+
				"With Spec.Cloud.Assume.%s set to %t, this trace does not break %s.",
				assumption.rule, assumption.about, assumption.field, *value, bug.Finding.Invariant))
		}
	}
	return notes
}
