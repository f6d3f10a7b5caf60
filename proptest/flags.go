package proptest

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	_ "pgregory.net/rapid" // for its flags, which projects already set
)

// These are variables and not flags, so that they can be given to go test for packages that don't import this one.
const (
	updateSwitch  = "ASGKIT_UPDATE_KNOWN"
	exploreSwitch = "ASGKIT_EXPLORE"
)

func switchedOn(variable string) bool {
	on, _ := strconv.ParseBool(os.Getenv(variable))
	return on
}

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

func longTrace() int {
	steps := rapidFlag("steps", 30)
	if testing.Short() {
		steps /= 2
	}
	return max(steps, 1)
}

// command returns the command that repeats a search or, with no seed, only the test.
func command(t *testing.T, seed uint64) string {
	parts := strings.Split(t.Name(), "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	command := fmt.Sprintf("go test -run '%s'", strings.Join(parts, "/"))
	if seed != 0 {
		command += fmt.Sprintf(" -rapid.seed=%d", seed)
	}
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

// deadline returns a time that leaves enough to report before the test times out, or zero if it never does.
func deadline(t *testing.T) (at time.Time) {
	defer func() { _ = recover() }() // t.Deadline panics in a bubble, a mistake that gets a better message elsewhere
	if end, ok := t.Deadline(); ok {
		return end.Add(-5 * time.Second)
	}
	return at
}
