package baseline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/proptest/internal/search"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Passing is the file of traces that have passed. docs/traces.md gives its format.
type Passing struct {
	// Test is the one that recorded them, and Space holds a word for each hazard and option of groups that it had.
	Test  string
	Space []string
	search.Baseline
}

// The notes in the file. They are comments, so that each trace can be pasted into a test as it stands.
const (
	testNote  = "# test:"
	spaceNote = "# with:"
	knownNote = "# known:"
	aimNote   = "# aim:"
	linesNote = "# lines:"
	countNote = "# traces:"
)

func (f Folder) passingFile() string {
	return filepath.Join(string(f), "passing.traces")
}

// String gives the traces in order, so that a change to some leaves the lines of the others alone.
func (p Passing) String() string {
	var texts []string
	for _, r := range p.Traces {
		text := r.Trace.String()
		for _, invariant := range r.Known {
			text += knownNote + " " + invariant + "\n"
		}
		if r.Aim != 0 {
			text += fmt.Sprintf("%s %08x\n", aimNote, r.Aim)
		}
		texts = append(texts, text)
	}
	slices.Sort(texts)
	head := fmt.Sprintf("# Traces that pass. ASGKIT_UPDATE_KNOWN=1 writes this file.\n%s %s\n%s %s\n%s %d\n",
		testNote, p.Test, spaceNote, strings.Join(p.Space, " "), countNote, len(p.Traces))
	const sumsPerLine = 12
	for sums := range slices.Chunk(p.Lines, sumsPerLine) {
		head += linesNote + " " + strings.Trim(fmt.Sprintf("%08x", sums), "[]") + "\n"
	}
	return strings.Join(append([]string{head}, texts...), "\n")
}

// Passing reads the folder's passing traces. It has none if there is no such file.
func (f Folder) Passing() (p Passing, err error) {
	text, err := readText(f.passingFile())
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	} else if err != nil {
		return p, err
	}
	if p, err = parsePassing(text); err != nil {
		return p, fmt.Errorf("%s: %w; restore the file, or delete it and run the test with ASGKIT_UPDATE_KNOWN=1",
			f.passingFile(), err)
	}
	return p, nil
}

func parsePassing(text string) (p Passing, err error) {
	traces, firstLines, err := trace.ParseAll(text)
	if err != nil {
		return p, err
	}
	for _, t := range traces {
		p.Traces = append(p.Traces, search.Recorded{Trace: t})
	}
	number, count := 0, -1
	for line := range strings.Lines(text) {
		number++
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		value = strings.TrimSpace(value)
		above, _ := slices.BinarySearch(firstLines, number)
		switch note := name + ":"; {
		case note == testNote:
			p.Test = value
		case note == spaceNote:
			p.Space = strings.Fields(value)
		case note == linesNote:
			for word := range strings.FieldsSeq(value) {
				sum, bad := strconv.ParseUint(word, 16, 32)
				p.Lines, err = append(p.Lines, uint32(sum)), cmp.Or(err, bad)
			}
		case note == countNote:
			count, err = strconv.Atoi(value)
		case note == knownNote && above > 0:
			p.Traces[above-1].Known = append(p.Traces[above-1].Known, value)
		case note == aimNote && above > 0:
			_, err = fmt.Sscanf(value, "%x", &p.Traces[above-1].Aim)
		}
		if err != nil {
			return p, fmt.Errorf("line %d: %w", number, err)
		}
	}
	// Two branches may each add traces, but a file that has been cut short would prove less than it seems to.
	if count < 0 || len(p.Traces) < count {
		return p, fmt.Errorf("it has lost its head or some of its traces, of which %d are left", len(p.Traces))
	}
	return p, nil
}
