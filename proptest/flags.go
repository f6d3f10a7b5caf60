package proptest

import (
	"bytes"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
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

// Failed traces are kept beside rapid's own fail files, which projects already ignore or commit as they see fit. They
// are text and not random bits, so they outlast changes to the generator.
const failFileSuffix = ".trace"

func failDirectory(t *testing.T) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, t.Name())
	return filepath.Join("testdata", "rapid", name)
}

func failFiles(t *testing.T) []string {
	files, _ := filepath.Glob(filepath.Join(failDirectory(t), "*"+failFileSuffix)) // the pattern is well formed
	if named := rapidFlag("failfile", ""); strings.HasSuffix(named, failFileSuffix) {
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
	file := filepath.Join(failDirectory(t), fmt.Sprintf("%08x%s", crc32.ChecksumIEEE([]byte(text)), failFileSuffix))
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
