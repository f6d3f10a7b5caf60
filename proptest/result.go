package proptest

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/report"
	"github.com/asgkit/asgkit/proptest/internal/runner"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Result is the verdict of a search or a replay, and what it exercised on the way. The counts leave out shrinking.
type Result struct {
	// Failure is the first of Findings, or nil if every invariant held.
	Failure *Failure
	// Findings has one failure for each distinct bug that is not known. Without [Spec.KeepGoing] it has at most one.
	Findings []*Failure
	// Known counts the runs that met each bug in [Spec.Known], by file. Fixed lists the files that no longer fail, if nothing
	// else is wrong.
	Known map[string]int
	Fixed []string
	// Seed repeats a search, as [Spec.Seed] or -rapid.seed. It is zero if no trace was generated.
	Seed uint64

	// Traces counts those that were generated. Variations counts the further runs that were made of them: with a fault at
	// one call, or going on from a rare state. Replayed counts a baseline's passing traces. The other counts cover all three.
	Traces, Variations, Replayed, Steps int
	// Calls counts API calls. Each of an SDK's attempts is one.
	Calls int
	// Pairs counts the pairs of a call site and a hazard that can strike there. Untried describes those that never did.
	Pairs   int
	Untried []string
	// Fired counts the times that each hazard struck, by the name of its field in [Hazards]. One that was on and never
	// struck is there with zero, unless it is for a queue or a fleet and the controller uses none.
	Fired map[string]int
	// Service is zero without a [Spec.Workload].
	Service Service

	hazards string        // those that were on, or "" for a replay
	notes   []string      // about what a pass is worth
	saved   [][]string    // the rows of the bugs that an update has saved
	shown   *report.Story // of the first failure, or else of the last run
	again   string        // how to repeat the search, and to make its findings known
}

func (h *harness) result() Result {
	s := h.search
	r := Result{
		Seed: h.seed, Traces: s.Generated, Variations: s.Variations, Replayed: s.Replayed, Steps: s.Tally.Steps, Calls: s.Tally.Calls,
		Fired: map[string]int{}, Known: map[string]int{}, Service: publicService(s.Tally.Service), notes: slices.Clone(h.notes),
	}
	r.Pairs, r.Untried = s.Coverage()
	for _, hazard := range slices.AppendSeq(slices.Clone(s.Space.Hazards), maps.Keys(s.Tally.Fired)) {
		if s.Tally.Fired[hazard] > 0 || !s.HasNoSite(hazard) {
			r.Fired[string(hazard)] = s.Tally.Fired[hazard]
		}
	}
	for _, k := range s.Known {
		if k.Bug != nil {
			r.Known[k.Name] = k.Bug.Hits
		}
	}
	if t := s.Tally; t.Vague > t.Beliefs/2 {
		r.notes = append(r.notes, fmt.Sprintf("the cached size was a range in %d of %d checks", t.Vague, t.Beliefs))
	}
	if calls := neverSucceeded(s.Tally); len(calls) > 0 {
		r.notes = append(r.notes, "the fallback refused every call of "+history.InWords(calls))
	}
	if h.seed != 0 || s.Replayed > 0 {
		r.hazards, r.again = describeHazards(s.Space.Hazards), h.howToRepeat()
	}
	for _, bug := range s.Bugs {
		story := report.New(bug.History, &bug.Finding)
		if r.add(h.failure(bug, story)); r.shown == nil {
			r.shown = story
		}
	}
	if r.shown == nil && s.Last.History != nil {
		r.shown = report.New(s.Last.History, nil)
	}
	return r
}

func describeHazards(on []trace.Hazard) string {
	switch len(on) {
	case 0:
		return "none"
	case len(trace.Hazards()):
		return "all"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(on), "[]"), " ", ", ")
}

func (h *harness) howToRepeat() (text string) {
	if len(h.search.Bugs) == 0 {
		return ""
	}
	again := command(h.t, h.seed)
	if h.seed != 0 && h.spec.KeepGoing {
		if switchedOn(exploreSwitch) {
			text = exploreSwitch + "=1 "
		}
		text = "To search the same way again:\n\n    " + text + again + "\n"
	}
	if h.spec.Known != "" && !h.search.Recording {
		text += fmt.Sprintf("\nTo accept what is new as known, in %s:\n\n    %s=1 %s\n", h.spec.Known, updateSwitch, again)
	}
	return text
}

func (r *Result) add(f *Failure) {
	r.Findings = append(r.Findings, f)
	r.Failure = r.Findings[0]
}

func misuse(err error) (r Result) {
	r.add(&Failure{Invariant: Misuse, Message: strings.ReplaceAll(err.Error(), "\n", "; ")})
	return r
}

// String gives the verdict in a line, and what it is worth in further ones. Several findings are given as a table.
func (r Result) String() string {
	switch {
	case len(r.Findings) > 1:
		return fmt.Sprintf("%d findings in %s\n\n%s", len(r.Findings), r.extent(), r.table()) + r.details()
	case r.Failure != nil:
		return r.Failure.headline()
	}
	return "passed " + r.extent() + r.details()
}

func (r Result) extent() string {
	runs := history.Plural(r.Traces, "trace")
	if r.Variations > 0 {
		runs += " and " + history.Plural(r.Variations, "variation")
	}
	if replayed := history.Plural(r.Replayed, "recorded trace"); r.Replayed > 0 && r.Traces+r.Variations == 0 {
		runs = replayed
	} else if r.Replayed > 0 && r.Traces == 0 {
		runs = replayed + " and " + history.Plural(r.Variations, "variation") + " at calls that they don't cover"
	} else if r.Replayed > 0 {
		runs = replayed + ", " + runs
	}
	return fmt.Sprintf("%s: %s, %s", runs, history.Plural(r.Steps, "step"), history.Plural(r.Calls, "API call"))
}

func (r Result) details() string {
	var b strings.Builder
	if r.hazards != "" {
		b.WriteString("\nhazards on: " + r.hazards)
	}
	if r.Service.Jobs > 0 {
		b.WriteString("\nworkload: " + r.Service.String())
	}
	if r.Pairs > 0 {
		fmt.Fprintf(&b, "\npairs of call site and hazard tried: %d of %d", r.Pairs-len(r.Untried), r.Pairs)
	}
	if len(r.Untried) > 0 {
		fmt.Fprintf(&b, "\nnot tried: %s; a larger -rapid.checks tries more", history.InWords(slices.Compact(slices.Clone(r.Untried))))
	}
	var fired []string
	for _, name := range slices.Sorted(maps.Keys(r.Fired)) {
		fired = append(fired, fmt.Sprintf("%s %d", name, r.Fired[name]))
	}
	if len(fired) > 0 {
		b.WriteString("\nhazards that fired: " + strings.Join(fired, ", "))
	}
	if len(r.Known) > 0 {
		fmt.Fprintf(&b, "\nknown bugs: %d", len(r.Known))
	}
	for _, note := range r.notes {
		b.WriteString("\nnote: " + note)
	}
	if len(r.saved) > 0 {
		b.WriteString("\nsaved as known:\n" + report.Table(r.saved))
	}
	return b.String()
}

func (r Result) table() string {
	var rows [][]string
	for _, f := range r.Findings {
		row := f.row
		if row == nil {
			row = []string{string(f.Invariant), "-", "-", "-", report.OneLine(f.Message)}
		}
		rows = append(rows, row)
	}
	return report.Table(rows)
}

// report is all that a failed test prints.
func (r Result) report() string {
	if len(r.Findings) == 1 {
		return paragraphs(r.Failure.Error(), r.again, r.details())
	}
	parts := []string{r.String(), r.again}
	for i, f := range r.Findings {
		parts = append(parts, fmt.Sprintf("=== finding %d\n%v", i+1, f))
	}
	return paragraphs(parts...)
}

// WriteSVG draws the trace that failed or, if none did, the last one: desired, in-service and cached size, the faults,
// a lane for each instance, and the moment of failure. The picture is self-contained. Steps that take no time still
// take room, so its time axis is not to scale.
func (r Result) WriteSVG(w io.Writer) error {
	switch f := r.Failure; {
	case r.shown == nil:
		return errors.New("proptest: no trace was run, so there is nothing to draw")
	case f != nil:
		return r.shown.WriteSVG(w, string(f.Invariant), f.Message+".")
	}
	return r.shown.WriteSVG(w, "Passed", "")
}

// WriteSVG draws the history of one of a cloud's groups, as [Result.WriteSVG] draws a trace, but with time to scale.
// It reaches back as far as the cloud's log of events does. The group may since have been deleted.
func WriteSVG(w io.Writer, cloud *fake.Cloud, group string) error {
	if cloud == nil {
		return errors.New("proptest: there is no cloud to draw")
	}
	h, ok := runner.FromLogs(cloud, group)
	if !ok {
		return fmt.Errorf("proptest: the cloud has no history of a group named %q", group)
	}
	return report.WriteSVG(w, h, cloud.Now())
}
