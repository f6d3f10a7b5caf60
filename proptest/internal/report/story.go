// Package report words a history: as a story, as a table of findings, and as a picture.
package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Story is a history as far as a finding, or the whole of it.
type Story struct {
	h       *history.History
	finding history.Finding
	steps   []*history.Step // those that are told
	until   int             // the last position that is told
	names   *strings.Replacer
	// firstTold holds the position at which each line first comes.
	firstTold map[string]int
}

// New returns the story of a finding. Given nil, it tells the whole history.
func New(h *history.History, finding *history.Finding) *Story {
	s := &Story{h: h, finding: history.Finding{At: h.Last()}, firstTold: map[string]int{}}
	if finding != nil {
		s.finding = *finding
	}
	s.until = s.finding.At
	for _, step := range h.Steps {
		if step.From <= s.finding.At || step.Second && step.Overlaps.From <= s.finding.At {
			s.steps = append(s.steps, step)
		}
	}
	if n := len(s.steps); n > 0 {
		// A method's step is told to its end, but a wait only until the moment of failure has played out.
		last := s.steps[n-1]
		for s.until < cmp.Or(last.To, h.Last()) &&
			(!last.Verb.PassesTime() || h.Entries[s.until+1].At.Equal(h.Entries[s.finding.At].At)) {
			s.until++
		}
	}
	var pairs []string
	for i, id := range h.IDs {
		pairs = append(pairs, id, letters(i))
	}
	s.names = strings.NewReplacer(pairs...)
	return s
}

// Message is the finding's, with instances called A, B, C and so on.
func (s *Story) Message() string {
	return s.names.Replace(strings.TrimSuffix(s.finding.Message, "."))
}

// row is a line of a table, with the lines that go under it. A row with no cells is only those lines.
type row struct {
	cells []string
	under []string
	// decisive is set if the row must not be left out.
	decisive bool
}

// String tells the story as a table.
func (s *Story) String() string {
	if len(s.steps) == 0 {
		return ""
	}
	rows := []row{{cells: []string{"step", "time", "remote", "cached", "instances"}}}
	calm := slices.IndexFunc(s.steps, func(step *history.Step) bool { return step.Settling })
	if calm < 0 {
		calm = len(s.steps)
	}
	for _, step := range s.steps[:calm] {
		rows = append(rows, s.row(step))
	}
	rows = append(rows, s.epilogue(s.steps[calm:])...)

	believes := slices.ContainsFunc(s.steps, func(step *history.Step) bool { return step.Desired != nil })
	for i := range rows {
		for j, cell := range rows[i].cells {
			rows[i].cells[j] = s.names.Replace(cell)
		}
		if cells := rows[i].cells; !believes && cells != nil {
			rows[i].cells = slices.Delete(cells, 3, 4)
		}
	}
	return s.names.Replace(table(rows))
}

// epilogue tells what followed the last step. That can be hours of the same, so it keeps only the first and last few
// steps in which something new happened.
func (s *Story) epilogue(steps []*history.Step) []row {
	var rows []row
	var told []string
	last := -1 // the latest step that has a row
	for i, step := range steps {
		r := s.row(step)
		eventful := step.Err != nil || slices.ContainsFunc(s.entries(step), func(entry history.Entry) bool {
			if call, ok := entry.Fact.(history.Send); ok {
				return call.IsWrite()
			}
			return s.tell(entry.Fact) != ""
		})
		switch {
		case i == len(steps)-1, eventful && (!slices.Equal(r.under, told) || r.decisive):
			if told = r.under; i > last+1 && step.Verb == trace.Wait && len(r.under) > 0 {
				r.under = append([]string{"in the last " + trace.Brief(step.D) + ":"}, r.under...)
			}
			rows, last = append(rows, r), i
		case eventful && rows[len(rows)-1].cells != nil:
			rows = append(rows, row{under: []string{"... and the same again"}})
		}
	}
	rows = abridge(rows, 2, 3, func(r row) bool { return r.decisive }, func(int) row { return row{under: []string{"..."}} })
	if len(rows) > 0 && s.h.Trace.Len() > 0 {
		rows = slices.Insert(rows, 0, row{cells: []string{"(faults stop)", "", "", "", ""}})
	}
	return rows
}

// abridge keeps the first and last few items, and those that must stay. Each run of others becomes one gap.
func abridge[T any](items []T, head, tail int, stays func(T) bool, gap func(n int) T) (kept []T) {
	var cut []T
	for i, item := range items {
		if i >= head && i < len(items)-tail && !stays(item) {
			cut = append(cut, item)
			continue
		}
		if len(cut) > 1 {
			cut = []T{gap(len(cut))}
		}
		kept, cut = append(append(kept, cut...), item), nil
	}
	return kept
}

// end returns the last position that is told of a step: the one before the next step begins.
func (s *Story) end(step *history.Step) int {
	i, _ := slices.BinarySearchFunc(s.steps, step.From+1, func(other *history.Step, at int) int { return other.From - at })
	if i < len(s.steps) {
		return s.steps[i].From - 1
	}
	return s.until
}

func (s *Story) entries(step *history.Step) []history.Entry {
	return s.h.Entries[step.From : s.end(step)+1]
}

func (s *Story) row(step *history.Step) row {
	r := row{cells: []string{step.Title() + inGroup(s.h, step.Step), "", "", "", ""}}
	r.under, r.decisive = s.lines(step)
	if step.Second {
		r.cells[0] = "meanwhile " + r.cells[0]
	}
	if step.Number > 0 {
		r.cells[0] = fmt.Sprintf("%d. %s", step.Number, r.cells[0])
	}
	if step.To == 0 || step.Overlaps != nil && !step.Second {
		return r
	}
	at := min(step.To, s.until)
	var sizes, beliefs, instances []string
	for _, name := range s.h.Driven {
		if group := s.h.GroupAt(name, at); group.Exists {
			sizes, instances = append(sizes, group.Size.String()), append(instances, census(s.h, name, at))
		} else {
			sizes, instances = append(sizes, "-"), append(instances, "no group")
		}
		if belief, ok := step.Desired[name]; ok && at == step.To {
			beliefs = append(beliefs, describeRange(belief))
		}
	}
	r.cells[1] = trace.Brief(s.h.Entries[at].At.Sub(s.h.Began).Round(100 * time.Millisecond))
	r.cells[2], r.cells[3], r.cells[4] = strings.Join(sizes, " | "), strings.Join(beliefs, " | "), strings.Join(instances, " | ")
	if s.h.HasWorkload {
		r.cells[4] += jobCensus(s.h, at)
	}
	if step == s.steps[0] {
		options := s.h.Trace.Layout
		options.Seed = 0
		if words := options.Options(); len(words) > 0 {
			r.cells[4] += " (" + strings.Join(words, ", ") + ")"
		}
	}
	return r
}

func describeRange(r capacity.Range) string {
	if r == (capacity.Range{Hi: math.MaxInt32}) {
		return "any"
	}
	return r.String()
}

// census lists a group's instances by state.
func census(h *history.History, group string, at int) string {
	states, ids := []capacity.State{capacity.InService}, map[capacity.State][]string{}
	for instance := range h.EverIn(group, at) {
		if !slices.Contains(states, instance.State) && instance.State != capacity.Gone {
			states = append(states, instance.State)
		}
		ids[instance.State] = append(ids[instance.State], instance.ID)
	}
	var parts []string
	for _, state := range states {
		if n := len(ids[state]); n > 6 {
			parts = append(parts, fmt.Sprintf("%d %s", n, state))
		} else if n > 0 {
			parts = append(parts, strings.Join(ids[state], " ")+" "+string(state))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

// letters counts as a spreadsheet's columns do.
func letters(i int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if i < len(alphabet) {
		return alphabet[i : i+1]
	}
	return letters(i/len(alphabet)-1) + letters(i%len(alphabet))
}

func table(rows []row) string {
	widths := make([]int, len(rows[0].cells))
	for _, r := range rows {
		for i, cell := range r.cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var b strings.Builder
	for _, r := range rows {
		line := ""
		for i, cell := range r.cells {
			line += fmt.Sprintf("%-*s", widths[i]+3, cell)
		}
		if line != "" {
			b.WriteString(strings.TrimRight(line, " ") + "\n")
		}
		for _, text := range r.under {
			b.WriteString("     " + text + "\n")
		}
	}
	return b.String()
}
