package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Notes returns what a reader should know before blaming the controller's own code.
func (s *Story) Notes() (notes []string) {
	var unmodelled []string
	var resent *history.Call
	for _, call := range s.h.Calls {
		if call.Position > s.finding.At {
			break
		}
		if call.Unmodelled && !slices.Contains(unmodelled, call.Operation) {
			unmodelled = append(unmodelled, call.Operation)
		}
		if first := call.Repeats; first != nil && first.IsWrite() && first.Unanswered() && call.Succeeded() {
			resent = call
		}
	}
	var also []string
	for _, key := range s.finding.Also {
		if key.Invariant != "" && key.Invariant != s.finding.Invariant {
			also = append(also, key.Invariant)
		}
	}
	if len(also) > 0 {
		notes = append(notes, fmt.Sprintf("The same cause breaks %s too.", history.InWords(also)))
	}
	if via := s.finding.Place.Via; strings.Contains(via, "(") {
		notes = append(notes, fmt.Sprintf("%v was reached from %s.", s.finding.Place, via))
	}
	if resent != nil {
		by := "the SDK's own retry"
		if !resent.BySDK {
			by = "a retry, the SDK's or the controller's own"
		}
		notes = append(notes, fmt.Sprintf("%s was sent twice: the duplicate came from %s, so the controller saw no error. "+
			"To switch that off for a write, give the call aws.NopRetryer{} as its Retryer (SDK v2) or MaxRetries 0 (v1).",
			resent.Operation, by))
	}
	if len(unmodelled) > 0 {
		notes = append(notes, fmt.Sprintf("The fake refused %s as not modelled, which may be the cause. %s",
			strings.Join(unmodelled, ", "), HowToSupply))
	}
	return notes
}

// HowToSupply says what to do about an operation that the fake does not model.
const HowToSupply = "Answer such calls with a handler in Spec.Fallback."

// Table lays out one line for each finding: its invariant, its place, the hazards that reach it, its length and its message.
func Table(findings [][]string) string {
	rows := []row{{cells: []string{"#", "invariant", "at", "hazards", "steps", "what happens"}}}
	for i, cells := range findings {
		rows = append(rows, row{cells: append([]string{fmt.Sprint(i + 1)}, cells...)})
	}
	return table(rows)
}

// Hazards words the sets of hazards that reach a bug, as in "Throttling | Races+SecondWriter".
func Hazards(sets [][]trace.Hazard) string {
	const limit = 3
	var ways []string
	for _, set := range sets[:min(len(sets), limit)] {
		ways = append(ways, cmp.Or(strings.ReplaceAll(strings.Trim(fmt.Sprint(set), "[]"), " ", "+"), "none"))
	}
	if len(sets) > limit {
		ways = append(ways, "...")
	}
	return cmp.Or(strings.Join(ways, " | "), "-")
}

// Divergence shows where two runs of one trace part.
func Divergence(first, again *history.History) string {
	one, other := strings.Split(New(first, nil).String(), "\n"), strings.Split(New(again, nil).String(), "\n")
	for i := range min(len(one), len(other)) {
		if a, b := strings.Join(strings.Fields(one[i]), " "), strings.Join(strings.Fields(other[i]), " "); a != b {
			return fmt.Sprintf("The runs part here:\n  first:  %s\n  replay: %s\n", a, b)
		}
	}
	return "The two runs made the same calls.\n"
}

// TestToPaste returns a regression test that replays a trace.
func TestToPaste(t trace.Trace) string {
	return Indent("func TestRegression(t *testing.T) {\n\tproptest.Replay(t, spec, `\n"+Indent(t.String(), "\t\t")+"\t`)\n}", "    ")
}

// Indent puts a prefix on each line.
func Indent(text, by string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(by + line)
	}
	return b.String()
}
