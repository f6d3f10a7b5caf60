package proptest

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/asgkit/asgkit/proptest/internal/search"
)

// updateSwitch is a variable and not a flag, so that it can be given to go test for packages that don't import this one.
const updateSwitch = "ASGKIT_UPDATE_KNOWN"

func updatingKnown() bool {
	on, _ := strconv.ParseBool(os.Getenv(updateSwitch))
	return on
}

// learnKnown replays the folder of known bugs. With judge, whatever else is wrong in those runs counts as new.
func (h *harness) learnKnown(ownRules []string, judge bool) error {
	if h.spec.Known == "" {
		return nil
	}
	names := h.spec.invariantNames(nil)
	known, err := readKnown(h.spec.Known, append(names, ownRules...))
	if err != nil {
		return err
	}
	outcomes := h.search.Learn(known)
	for _, k := range known {
		if err := checkFit(outcomes[k].History); err != nil {
			return fmt.Errorf("%s: %w", k.Name, err)
		}
		if judge {
			h.search.Sort(outcomes[k], true)
		}
	}
	for _, k := range known {
		k.Hits = 0 // its own replay is no news
	}
	return nil
}

// readKnown takes a folder that is not there for an empty one, since git keeps no empty folder.
func readKnown(folder string, invariants []string) (known []*search.Known, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("Spec.Known: %w", err)
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), traceSuffix) || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		file := filepath.Join(folder, entry.Name())
		trace, text, err := readTrace(file)
		if err != nil {
			return nil, err
		}
		k := &search.Known{Name: file, Trace: trace.trace}
		// A trace may break several invariants, and a first line such as "# Quiet: ..." says which it was saved for.
		if i := slices.IndexFunc(invariants, func(name string) bool { return strings.HasPrefix(text, "# "+name+":") }); i >= 0 {
			k.Invariant = invariants[i]
		}
		known = append(known, k)
	}
	return known, nil
}

// updateKnown repeats a check's search until other seeds are unlikely to find anything new, and rewrites the folder. One
// long search would not do: it settles on a few ways to each call site, and misses what short ones often find.
func updateKnown(t *testing.T, spec Spec) Result {
	t.Helper()
	const quietSearches = 20
	h, err := newHarness(t, spec)
	if err != nil {
		return misuse(err)
	}
	result := h.searchFor(tracesToTry(), quietSearches)
	if slices.ContainsFunc(result.Findings, func(f *Failure) bool { return f.Invariant == Misuse }) {
		return result
	}
	if len(result.Findings) > 0 {
		t.Logf("new in %s:\n%s", spec.Known, result.table())
	}
	findings, fixed := result.Findings, result.Fixed
	result.Failure, result.Findings, result.Fixed = nil, nil, nil
	for _, f := range findings {
		if !f.replayable() || f.Invariant == Unrepeatable {
			result.add(f)
		} else if err := saveKnown(spec.Known, f); err != nil {
			return misuse(err)
		}
	}
	for _, file := range fixed {
		if err := os.Remove(file); err != nil {
			return misuse(err)
		}
		t.Logf("deleted %s, which no longer fails", file)
	}
	return result
}

func saveKnown(folder string, f *Failure) error {
	text := fmt.Sprintf("# %s: %s.\n%s", f.Invariant, strings.Join(strings.Fields(f.Message), " "), f.Trace)
	name := fmt.Sprintf("%s-%08x%s", fileName(string(f.Invariant)), crc32.ChecksumIEEE([]byte(text)), traceSuffix)
	return writeFile(filepath.Join(folder, name), func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
