package proptest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Result is the verdict of a search or a replay, and what it exercised on the way. The counts leave out shrinking.
type Result struct {
	// Failure is nil if every invariant held.
	Failure *Failure
	// Seed repeats a search, as [Spec.Seed] or -rapid.seed. It is zero for a replay.
	Seed uint64

	Traces, Steps int
	// Calls counts API calls. Each of an SDK's attempts is one.
	Calls int
	// Fired counts the times that each hazard struck, by the name of its field in [Hazards]. One that was on and never
	// struck is there with zero.
	Fired map[string]int
	// Accepted counts the traces that broke each invariant in [Spec.Accept].
	Accepted map[Invariant]int

	caveats []string // about what a pass is worth
	shown   *outcome // the failed trace, or else the last
}

// String gives the verdict in a line, and the hazards and accepted failures in further ones.
func (r Result) String() string {
	if f := r.Failure; f != nil {
		return fmt.Sprintf("%s: %s.", f.Invariant, f.Message)
	}
	text := fmt.Sprintf("passed %s: %s, %s",
		plural(r.Traces, "trace"), plural(r.Steps, "step"), plural(r.Calls, "API call"))
	if len(r.Fired) > 0 {
		text += "\nhazards that fired: " + counts(r.Fired)
	}
	if len(r.Accepted) > 0 {
		text += "\ntraces with an accepted failure: " + counts(r.Accepted)
	}
	for _, caveat := range r.caveats {
		text += "\nnote: " + caveat
	}
	return text
}

func counts[Name ~string](byName map[Name]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		parts = append(parts, fmt.Sprintf("%s %d", name, byName[name]))
	}
	return strings.Join(parts, ", ")
}

// Failure is a trace that broke an invariant.
type Failure struct {
	Invariant Invariant
	// Message says what went wrong. It calls instances A, B, C and so on, oldest first, as the story does.
	Message string
	// Trace is shrunk if it came from a search.
	Trace Trace
	// Story is a table of the steps, with remote beside cached size, and the API calls under each.
	Story string

	stacks string
	origin string
}

// Error gives the whole report: the message, the story, how to find it again, and a regression test to paste.
func (f *Failure) Error() string {
	parts := []string{fmt.Sprintf("%s: %s.", f.Invariant, f.Message), f.Story, f.stacks, f.origin}
	if f.replayable() {
		parts = append(parts, "To keep it as a regression test:\n\n"+indent(
			"func TestRegression(t *testing.T) {\n"+
				"\tproptest.Replay(t, spec, `\n"+indent(f.Trace.String(), "\t\t")+"\t`)\n}", "    "))
	}
	var kept []string
	for _, part := range parts {
		if part = strings.Trim(part, "\n"); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}

func (f *Failure) replayable() bool {
	return f.Invariant != Misuse && f.Invariant != Idle
}

func indent(text, by string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(by + line)
	}
	return b.String()
}

func misuse(err error) Result {
	return Result{Failure: &Failure{Invariant: Misuse, Message: strings.ReplaceAll(err.Error(), "\n", "; ")}}
}

func (s *search) result(shown *outcome) Result {
	result := Result{
		Seed: s.seed, Traces: s.traces, Steps: s.total.steps, Calls: s.total.calls,
		Fired: map[string]int{}, Accepted: s.total.accepted,
		shown: shown,
	}
	if names := slices.Sorted(maps.Keys(s.total.unmodelled)); len(names) > 0 {
		result.caveats = append(result.caveats, "the fake does not model, and refused, "+strings.Join(names, ", "))
	}
	if t := s.total; t.pinned < t.beliefs/2 {
		result.caveats = append(result.caveats, fmt.Sprintf(
			"the cached size was a range, or excused, in %d of %d checks", t.beliefs-t.pinned, t.beliefs))
	}
	for _, h := range slices.Concat(s.spec.Hazards.enabled(), slices.Collect(maps.Keys(s.total.fired))) {
		result.Fired[string(h)] = s.total.fired[h]
	}
	if v := shown.violation; v != nil {
		result.Failure = &Failure{
			Invariant: v.invariant, Message: shown.names.Replace(strings.TrimSuffix(v.message, ".")),
			Trace: shown.trace, Story: shown.story(), stacks: v.stacks, origin: s.origin,
		}
	}
	return result
}
