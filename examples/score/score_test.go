//go:build unix

package score_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/proptest"
)

var (
	score   = flag.Bool("score", false, "print the scorecard")
	stories = flag.Bool("stories", false, "with -score, print each finding in full")
)

// tally is one row of the scorecard.
type tally struct {
	caught, missed, harmless, falselyRed, findings int
	recording, checking                            time.Duration
}

func (a tally) plus(b tally) tally {
	return tally{
		a.caught + b.caught, a.missed + b.missed, a.harmless + b.harmless, a.falselyRed + b.falselyRed, a.findings + b.findings,
		a.recording + b.recording, a.checking + b.checking,
	}
}

func (a tally) row(name string) string {
	return fmt.Sprintf("%s\t%d\t%d\t%d of %d\t%.1f\t%.1f\t%.1f\n", name, a.caught, a.missed, a.falselyRed, a.harmless,
		float64(a.findings)/float64(max(a.caught, 1)), a.recording.Seconds(), a.checking.Seconds()/float64(a.caught+a.missed+a.harmless))
}

// TestScore measures, and so does not fail for a miss or a false alarm. It fails if an unchanged loop does.
func TestScore(t *testing.T) {
	if !*score {
		t.Skip("run make score")
	}
	defaultChecks(t, 10) // a tenth of the usual search, to keep the whole under three minutes
	card := "loop\tcaught\tmissed\tfalsely red\tfindings for a cause\tCPU s to record\tCPU s for a check\n"
	var all tally
	for _, l := range loops {
		t.Run(l.name, func(t *testing.T) {
			one := l.score(t)
			card, all = card+one.row(l.name), all.plus(one)
		})
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintf(table, "\n%s%s\n%.0f CPU seconds in all\n", card, all.row("all"), cpuTime(t).Seconds())
	require.NoError(t, table.Flush())
}

func (l loop) score(t *testing.T) (sum tally) {
	folder := t.TempDir()
	spec := func(c change) proptest.Spec {
		spec := l.spec(c)
		spec.Seed, spec.Known = 1, folder
		return spec
	}
	began := cpuTime(t)
	t.Setenv("ASGKIT_EXPLORE", "")
	t.Setenv("ASGKIT_UPDATE_KNOWN", "1") // for Check alone
	proptest.Check(t, spec(unchanged))
	sum.recording = cpuTime(t) - began
	bugs, err := filepath.Glob(filepath.Join(folder, "*.trace"))
	require.NoError(t, err)
	for _, file := range bugs {
		text, _ := os.ReadFile(file)
		t.Errorf("the unchanged loop fails:\n%s", text)
	}

	check := func(c change, red, green string) (findings int) {
		began := cpuTime(t)
		result := proptest.Search(t, spec(c))
		took, verdict := cpuTime(t)-began, green
		var where []string
		for _, f := range result.Findings {
			require.NotContains(t, []proptest.Invariant{proptest.Misuse, proptest.Unfinished, proptest.Unmodelled}, f.Invariant, f)
			verdict, where = red, append(where, fmt.Sprintf("%s at %s", f.Invariant, f.Place))
			if *stories {
				t.Logf("%s: %v", c, f)
			}
		}
		fmt.Printf("%-9s %-12s %-48s %4.1f s  %s\n", l.name, verdict, c, took.Seconds(), strings.Join(where, ", "))
		sum.checking += took
		return len(result.Findings)
	}
	for _, c := range l.regressions {
		if findings := check(c, "caught", "MISSED"); findings > 0 {
			sum.caught, sum.findings = sum.caught+1, sum.findings+findings
		} else {
			sum.missed++
		}
	}
	for _, c := range l.harmless {
		if sum.harmless++; check(c, "FALSELY RED", "green") > 0 {
			sum.falselyRed++
		}
	}
	return sum
}

func cpuTime(t *testing.T) time.Duration {
	var usage syscall.Rusage
	require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
