package proptest

import (
	"bytes"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	_ "pgregory.net/rapid" // for its flags, which projects already set
)

// rapidFlag returns the value of one of rapid's flags, whose default rapid has taken from the environment.
func rapidFlag[T any](name string, fallback T) T {
	if f := flag.Lookup("rapid." + name); f != nil {
		if getter, ok := f.Value.(flag.Getter); ok {
			if value, ok := getter.Get().(T); ok {
				return value
			}
		}
	}
	return fallback
}

func tracesToTry() int {
	checks := rapidFlag("checks", 100)
	if testing.Short() {
		checks /= 5
	}
	return max(checks, 1)
}

func averageSteps() int {
	steps := rapidFlag("steps", 30)
	if testing.Short() {
		steps /= 2
	}
	return max(steps, 1)
}

// command returns the command that repeats a search.
func command(t *testing.T, seed uint64) string {
	parts := strings.Split(t.Name(), "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	command := fmt.Sprintf("go test -run '%s' -rapid.seed=%d", strings.Join(parts, "/"), seed)
	if testing.Short() {
		command += " -short"
	}
	if steps := rapidFlag("steps", 30); steps != 30 {
		command += fmt.Sprintf(" -rapid.steps=%d", steps)
	}
	if checks := rapidFlag("checks", 100); checks != 100 {
		command += fmt.Sprintf(" -rapid.checks=%d", checks)
	}
	return command
}

// deadline returns a time that leaves enough to report before the test times out.
func deadline(t *testing.T) (at time.Time) {
	at = time.Now().AddDate(1, 0, 0)
	defer func() { _ = recover() }() // t.Deadline panics in a bubble, a mistake that gets a better message elsewhere
	if end, ok := t.Deadline(); ok {
		return end.Add(-5 * time.Second)
	}
	return at
}

// Failed traces are kept beside rapid's own fail files, which projects already ignore or commit as they see fit. They
// are text and not random bits, so they outlast changes to the generator.
const traceSuffix = ".trace"

func failDirectory(t *testing.T) string {
	return filepath.Join("testdata", "rapid", fileName(t.Name()))
}

func fileName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, name)
}

func failFiles(t *testing.T) []string {
	files, _ := filepath.Glob(filepath.Join(failDirectory(t), "*"+traceSuffix)) // the pattern is well formed
	if named := rapidFlag("failfile", ""); strings.HasSuffix(named, traceSuffix) {
		return append([]string{named}, files...)
	}
	return files
}

// saveFailFile returns the name of the file, or "" if none is wanted.
func saveFailFile(t *testing.T, trace Trace) (string, error) {
	if rapidFlag("nofailfile", false) {
		return "", nil
	}
	text := trace.String()
	file := filepath.Join(failDirectory(t), fmt.Sprintf("%08x%s", crc32.ChecksumIEEE([]byte(text)), traceSuffix))
	return file, writeFile(file, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

func writeFile(name string, write func(io.Writer) error) error {
	var content bytes.Buffer
	err := write(&content)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(name), 0o750)
	}
	if err == nil {
		err = os.WriteFile(name, content.Bytes(), 0o644) // it is there to be read, by CI among others
	}
	if err != nil {
		return fmt.Errorf("proptest: write %s: %w", name, err)
	}
	return nil
}
