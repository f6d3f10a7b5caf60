// Package baseline keeps traces on disk: one file for each failure, and one for all the traces that have passed.
package baseline

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/asgkit/asgkit/proptest/internal/search"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Suffix ends the name of a file that holds one failing trace.
const Suffix = ".trace"

// Folder is the path of a folder of traces. One that is not there is empty, since git keeps no empty folder.
type Folder string

// Failures reads the failing traces, given the names of the invariants that they may have been saved for.
func (f Folder) Failures(invariants []string) (failures []*search.Known, err error) {
	entries, err := os.ReadDir(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), Suffix) && !strings.HasPrefix(entry.Name(), ".") {
			failure, err := ReadFailure(filepath.Join(string(f), entry.Name()), invariants)
			if err != nil {
				return nil, err
			}
			failures = append(failures, failure)
		}
	}
	return failures, nil
}

// ReadFailure reads one failing trace.
func ReadFailure(file string, invariants []string) (*search.Known, error) {
	text, err := readText(file)
	if err != nil {
		return nil, err
	}
	parsed, err := trace.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	failure := &search.Known{Name: file, Trace: parsed}
	// A trace may break several invariants, and a first line such as "# Quiet: ..." says which it was saved for.
	if i := slices.IndexFunc(invariants, func(name string) bool {
		return strings.HasPrefix(strings.TrimSpace(text), "# "+name+":")
	}); i >= 0 {
		failure.Invariant = invariants[i]
	}
	return failure, nil
}

// SaveFailure writes a failing trace, and returns the name of its file.
func (f Folder) SaveFailure(invariant, message string, t trace.Trace) (file string, err error) {
	text := fmt.Sprintf("# %s: %s.\n%s", invariant, strings.Join(strings.Fields(message), " "), t)
	file = filepath.Join(string(f), fmt.Sprintf("%s-%08x%s", FileName(invariant), crc32.ChecksumIEEE([]byte(text)), Suffix))
	return file, WriteFile(file, []byte(text))
}

// FileName makes a name safe for a file.
func FileName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, name)
}

func readText(file string) (string, error) {
	content, err := os.ReadFile(file)
	if err == nil {
		content, _, err = transform.Bytes(encoding.BOMOverride(transform.Nop), content)
	}
	return string(content), err
}

// WriteFile makes the file's folder if need be. However the process ends, the file is whole or as it was.
func WriteFile(file string, content []byte) error {
	temporary := filepath.Join(filepath.Dir(file), "."+filepath.Base(file)+".tmp")
	err := os.MkdirAll(filepath.Dir(file), 0o750)
	if err == nil {
		err = os.WriteFile(temporary, content, 0o644) // it is there to be read, by CI among others
	}
	if err == nil {
		err = os.Rename(temporary, file)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", file, err)
	}
	return nil
}

// Update is one test's turn at rewriting a folder.
type Update struct {
	Folder
	test string
	// removed holds the content of the files that it has deleted, by name.
	removed map[string][]byte
	shared  error
}

var updates = struct {
	sync.Mutex
	byPath map[string]*Update
}{byPath: map[string]*Update{}}

// Update returns an error if another test is using the folder, since each would delete the other's files. What the other
// has deleted in this process is then put back.
func (f Folder) Update(test string, passing Passing) (*Update, error) {
	path, err := filepath.Abs(string(f))
	if err != nil {
		return nil, err
	}
	updates.Lock()
	defer updates.Unlock()
	u := updates.byPath[path]
	switch {
	case u != nil && u.test != test:
		u.shared = fmt.Errorf("%s and %s both have %s as Spec.Known: give each test its own folder", u.test, test, f)
		problems := []error{u.shared}
		for file, content := range u.removed {
			problems = append(problems, WriteFile(file, content))
		}
		return nil, errors.Join(problems...)
	case passing.Test != "" && passing.Test != test:
		return nil, fmt.Errorf("%s is the baseline of %s: give %s its own folder or, if it has been renamed, change the name there",
			f.passingFile(), passing.Test, test)
	case u == nil:
		u = &Update{Folder: f, test: test, removed: map[string][]byte{}}
		updates.byPath[path] = u
	}
	return u, u.shared
}

// Finish writes the traces that pass, and deletes the files that no longer fail.
func (u *Update) Finish(passing Passing, fixed []string) error {
	updates.Lock()
	defer updates.Unlock()
	if u.shared != nil {
		return u.shared
	}
	if err := WriteFile(u.passingFile(), []byte(passing.String())); err != nil {
		return err
	}
	for _, file := range fixed {
		content, err := os.ReadFile(file)
		if err == nil {
			u.removed[file], err = content, os.Remove(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
