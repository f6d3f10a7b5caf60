package check_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/asgkit/asgkit/proptest/internal/check"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

// testCase is a history as text, with the verdicts marked in it. Each line is a step and what happens in it:
//
//	group 0/3/5 a b c
//	remove a; Terminate b: decrement 1, b Terminating; believes 2  => ended | b, which was busy
//
// The mark "=> KIND" says that a finding of that kind becomes certain in that line, and a line with no mark has none.
// Each "| TEXT" must be part of the finding as [describe] words it. Marks may also stand alone, under their line. The
// other words are explained in builder_test.go.
type testCase struct{ name, history string }

type verdict struct {
	line int
	kind string
	text []string
}

// expect judges each case, after the lines that all share, and compares the findings of some invariants with its marks.
func expect(t *testing.T, invariants, shared string, cases []testCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			lines, want := splitMarks(shared + "\n" + c.history)
			got := verdicts(lines, strings.Fields(invariants))
			if !slices.EqualFunc(got, want, matches) {
				t.Errorf("got:%s\nwant:%s", show(got, lines), show(want, lines))
			}
		})
	}
}

func splitMarks(text string) (lines []string, marks []verdict) {
	for line := range strings.Lines(text) {
		parts := split(line, "=>")
		if parts[0] != "" {
			lines = append(lines, parts[0])
		}
		for _, mark := range parts[1:] {
			fields := split(mark, "|")
			marks = append(marks, verdict{len(lines) - 1, fields[0], fields[1:]})
		}
	}
	return lines, marks
}

// verdicts judges the history after every line, which also shows that none that is cut short makes a checker panic.
func verdicts(lines, invariants []string) (got []verdict) {
	b := newBuilder(lines)
	var ends []int
	for _, line := range lines {
		b.addLine(line)
		check.Judge(b.History, b.rules)
		ends = append(ends, b.Last())
	}
	for _, f := range check.Findings(b.History, b.rules) {
		if slices.Contains(invariants, f.Invariant) {
			line, _ := slices.BinarySearch(ends, f.At)
			got = append(got, verdict{line, cmp.Or(f.Kind, f.Invariant), []string{describe(f)}})
		}
	}
	slices.SortStableFunc(got, func(a, b verdict) int { return a.line - b.line })
	return got
}

// describe gives the method at fault, the calls that decided it, and the message.
func describe(f history.Finding) string {
	var operations []string
	for _, call := range f.Calls {
		operations = append(operations, call.Operation)
	}
	return fmt.Sprintf("by %s %v: %s.", cmp.Or(f.Method(), "nobody"), operations, f.Message)
}

func matches(got, want verdict) bool {
	return got.line == want.line && got.kind == want.kind &&
		!slices.ContainsFunc(want.text, func(part string) bool { return !strings.Contains(got.text[0], part) })
}

func show(list []verdict, lines []string) (text string) {
	for _, v := range list {
		text += fmt.Sprintf("\n\t%s\n\t\t=> %s", lines[v.line], strings.Join(append([]string{v.kind}, v.text...), " | "))
	}
	return cmp.Or(text, " nothing")
}

// build returns the whole of a history that has no marks.
func build(text string) (*history.History, check.Rules) {
	lines, _ := splitMarks(text)
	b := newBuilder(lines)
	for _, line := range lines {
		b.addLine(line)
	}
	return b.History, b.rules
}

func split(text, separator string) []string {
	parts := strings.Split(text, separator)
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}

func judge(text string) history.Outcome {
	return check.Judge(build(text))
}
