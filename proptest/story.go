package proptest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/asgkit/asgkit/capacity"
)

// row is a line of the story's table, with the lines that go under it. A row with no cells is only those lines.
type row struct {
	cells []string
	under []string
}

// story tells a run as a table.
func (o *outcome) story() string {
	if len(o.scenes) == 0 {
		return ""
	}
	believes := slices.ContainsFunc(o.scenes, func(s *scene) bool { return s.belief != nil })
	rows := []row{{cells: []string{"step", "time", "remote", "cached", "instances"}}}
	calm := slices.IndexFunc(o.scenes, func(s *scene) bool { return s.settling })
	if calm < 0 {
		calm = len(o.scenes)
	}
	for _, s := range o.scenes[:calm] {
		rows = append(rows, o.row(s))
	}
	rows = append(rows, o.epilogue(o.scenes[calm:])...)

	names := o.names
	for i := range rows {
		for j, cell := range rows[i].cells {
			rows[i].cells[j] = names.Replace(cell)
		}
		if cells := rows[i].cells; !believes && cells != nil {
			rows[i].cells = slices.Delete(cells, 3, 4)
		}
	}
	return names.Replace(table(rows))
}

// epilogue tells what followed the last step. That can be hours of the same, so it keeps only the first and last few
// scenes in which something new happened.
func (o *outcome) epilogue(scenes []*scene) []row {
	var rows []row
	var told []string
	for i, s := range scenes {
		r := o.row(s)
		eventful := s.err != nil || slices.ContainsFunc(s.notes, func(n note) bool {
			return n.call == nil && o.tell(n) != "" || n.call != nil && !n.call.ReadOnly
		})
		switch {
		case i == len(scenes)-1, eventful && !slices.Equal(r.under, told):
			rows, told = append(rows, r), r.under
		case eventful && rows[len(rows)-1].cells != nil:
			rows = append(rows, row{under: []string{"... and the same again"}})
		}
	}
	const first, last = 2, 3
	if len(rows) > first+last+1 {
		rows = slices.Replace(rows, first, len(rows)-last, row{under: []string{"..."}})
	}
	if len(rows) > 0 && o.trace.Len() > 0 {
		rows = slices.Insert(rows, 0, row{cells: []string{"(faults stop)", "", "", "", ""}})
	}
	return rows
}

func (o *outcome) row(s *scene) row {
	r := row{cells: []string{s.title(), "", "", "", ""}, under: o.lines(s)}
	if s.number > 0 {
		r.cells[0] = fmt.Sprintf("%d. %s", s.number, r.cells[0])
	}
	if s.ended.IsZero() {
		return r
	}
	r.cells[1], r.cells[2], r.cells[4] = o.elapsed(s.ended), "-", "no group"
	if s.after.Exists() {
		r.cells[2], r.cells[4] = s.after.Size().String(), census(s.after)
	}
	if s.belief != nil {
		r.cells[3] = describeRange(*s.belief)
	}
	if s == o.scenes[0] {
		options := o.trace.group
		options.seed = 0
		if words := options.options(); len(words) > 0 {
			r.cells[4] += " (" + strings.Join(words, ", ") + ")"
		}
	}
	return r
}

func (o *outcome) elapsed(t time.Time) string {
	return brief(t.Sub(o.began).Round(100 * time.Millisecond))
}

func (s *scene) title() string {
	if s.settling && s.verb == verbWait {
		return "time passes"
	}
	return cmp.Or(s.label, labelOf(s.step, s.targets))
}

// labelOf is a step's text with the instances that it chose in place of its picks.
func labelOf(s step, targets []string) string {
	switch {
	case len(s.picks) == 0:
		return s.String()
	case len(targets) == 0:
		return string(s.verb) + " (none)"
	case len(targets) > 4:
		return fmt.Sprintf("%s %d instances", s.verb, len(targets))
	}
	return string(s.verb) + " " + strings.Join(targets, " ")
}

func describeRange(r capacity.Range) string {
	if r == capacity.AnySize().Desired {
		return "any"
	}
	return r.String()
}

// census lists a group's instances by state.
func census(group capacity.Group) string {
	states, ids := []capacity.State{capacity.InService}, map[capacity.State][]string{}
	for _, instance := range oldestFirst(group.Members("")) {
		if !slices.Contains(states, instance.State) {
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

// aliases replaces instance ids with A, B, C and so on.
func aliases(instances []capacity.Instance) *strings.Replacer {
	var pairs []string
	for i, instance := range instances {
		pairs = append(pairs, instance.ID, letters(i))
	}
	return strings.NewReplacer(pairs...)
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

// inWords lists a few items, and counts the rest.
func inWords(items []string) string {
	const most = 4
	switch n := len(items); {
	case n > most:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most-1], ", "), n-most+1)
	case n > 1:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
	return strings.Join(items, "")
}
