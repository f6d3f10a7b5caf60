package proptest_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/proptest"
)

// recorded writes a spec's baseline in a folder, and returns the folder's files by name.
func recorded(t *testing.T, folder string, spec proptest.Spec) map[string]string {
	t.Helper()
	setFlag(t, "rapid.checks", "8")
	setFlag(t, "test.short", "false")
	t.Setenv("ASGKIT_UPDATE_KNOWN", "1")
	spec.Known = folder
	proptest.Check(t, spec)
	t.Setenv("ASGKIT_UPDATE_KNOWN", "")
	return filesIn(t, folder)
}

func filesIn(t *testing.T, folder string) map[string]string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(folder, "*"))
	require.NoError(t, err)
	files := map[string]string{}
	for _, name := range names {
		files[filepath.Base(name)] = read(t, name)
	}
	return files
}

func against(t *testing.T, folder string, spec proptest.Spec) proptest.Result {
	t.Helper()
	spec.Known, spec.Seed = folder, 0
	return proptest.Search(t, spec)
}

func TestABaselineIsGreenUntilSomethingGetsWorse(t *testing.T) {
	folder := t.TempDir()
	files := recorded(t, folder, flawedCache(countsRepeats))
	require.Len(t, files, 2)
	require.Equal(t, files, recorded(t, folder, flawedCache(countsRepeats)), "a second update changes nothing")

	result := against(t, folder, flawedCache(countsRepeats))
	wantVerdict(t, result, "")
	require.Zero(t, result.Seed+uint64(result.Traces+result.Variations), "nothing is generated")
	require.Equal(t, strings.Count(files["passing.traces"], "asgkit trace v1"), result.Replayed)

	wantVerdict(t, against(t, folder, flawedCache(countsRepeats, countsRefusal)), proptest.SizeAgrees, "this passed before", "throttle")
	// This one is at the very line of the known bug.
	wantVerdict(t, against(t, folder, flawedCache(countsRepeats, subtractsTwo)), proptest.SizeAgrees, "this passed before")

	t.Setenv("ASGKIT_EXPLORE", "1")
	result = against(t, folder, flawedCache(countsRepeats))
	wantVerdict(t, result, "")
	require.Equal(t, 8, result.Traces)
}

func TestOnlyNewCallSitesAreSearched(t *testing.T) {
	folder := t.TempDir()
	recorded(t, folder, flawedCache(countsRepeats))
	withRead := func(onError func(error)) proptest.Spec {
		return edited(flawedCache(countsRepeats), func(c *proptest.Controller, a api) {
			grow := c.Grow
			c.Grow = func(ctx context.Context, n int) error {
				if _, err := a.DescribeTags(ctx, nil); err != nil {
					onError(err)
				}
				return grow(ctx, n)
			}
		})
	}
	wantVerdict(t, against(t, folder, withRead(func(error) {})), "")
	wantVerdict(t, against(t, folder, withRead(func(err error) { panic(err) })), proptest.Panic, "DescribeTags -> Throttling")
}

func TestASpecThatHasOutgrownItsBaselineIsSearchedToo(t *testing.T) {
	folder, spec := t.TempDir(), flawedCache()
	recorded(t, folder, spec)
	spec.Hazards.StaleReads = true
	setFlag(t, "rapid.checks", "30")
	wantVerdict(t, against(t, folder, spec), proptest.SizeAgrees, "stale-read")
}

func TestAFixedBugCannotComeBackUnseen(t *testing.T) {
	folder := t.TempDir()
	recorded(t, folder, flawedCache(countsRepeats))
	wantVerdict(t, against(t, folder, flawedCache()), proptest.Outdated)
	require.Len(t, recorded(t, folder, flawedCache()), 1)
	wantVerdict(t, against(t, folder, flawedCache()), "")
	wantVerdict(t, against(t, folder, flawedCache(countsRepeats)), proptest.SizeAgrees, "this passed before")
}

func TestAFixThatRemovesTheFaultsCallStaysGuarded(t *testing.T) {
	spec := func(fixed bool) proptest.Spec {
		spec := specOf(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Refresh: func(ctx context.Context) error {
				if !fixed && env.Call(ctx, "save", func() error { return nil }) != nil {
					panic("not saved")
				}
				return a.look(ctx)
			}}
		})
		spec.Hazards = proptest.Hazards{Throttling: true}
		return spec
	}
	folder := t.TempDir()
	recorded(t, folder, spec(false))
	for range 2 {
		require.Regexp(t, `save"? 1: throttle`, recorded(t, folder, spec(true))["passing.traces"])
	}
	wantVerdict(t, against(t, folder, spec(false)), proptest.Panic, "this passed before")
}

func TestABugThatDependsOnAMapsOrderStaysKnown(t *testing.T) {
	order := rand.New(rand.NewPCG(1, 1)) // stands for Go's, so that this test repeats
	spec := edited(flawedCache(), func(c *proptest.Controller, _ api) {
		grow := c.Grow
		c.Grow = func(ctx context.Context, n int) error {
			if n == 3 && order.IntN(3) == 0 {
				panic("three came first")
			}
			return grow(ctx, n)
		}
	})
	folder := t.TempDir()
	require.Len(t, recorded(t, folder, spec), 2)
	for range 10 {
		wantVerdict(t, against(t, folder, spec), "")
	}
}

func TestABugInEveryRunLeavesTracesToRecord(t *testing.T) {
	leaking := func(flaws ...string) proptest.Spec {
		return edited(flawedCache(flaws...), func(*proptest.Controller, api) { go time.Sleep(1000 * time.Hour) })
	}
	folder := t.TempDir()
	require.Contains(t, recorded(t, folder, leaking())["passing.traces"], "# known: Leak\n")
	wantVerdict(t, against(t, folder, leaking()), "")
	wantVerdict(t, against(t, folder, leaking(subtractsTwo)), proptest.SizeAgrees, "this passed before")
}

func TestThePassingFileAsPeopleSaveIt(t *testing.T) {
	folder := t.TempDir()
	text := recorded(t, folder, flawedCache())["passing.traces"]
	whole := against(t, folder, flawedCache())
	for _, c := range []struct{ text, says string }{
		{"\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), ""},
		{text[:strings.LastIndex(text, "asgkit trace")], "lost its head or some of its traces"},
		{"", "lost its head"},
		{strings.Replace(text, "\nasgkit", "\n<<<<<<< HEAD\nasgkit", 1), `trace line 7, "<<<<<<< HEAD"`},
	} {
		result := against(t, folderOf(t, map[string]string{"passing.traces": c.text}), flawedCache())
		if c.says != "" {
			wantVerdict(t, result, proptest.Misuse, "passing.traces", c.says)
		} else {
			require.Equal(t, whole.String(), result.String())
		}
	}
}

// TestBaselineChild is run by other tests in a process of its own, since it is meant to fail.
func TestBaselineChild(t *testing.T) {
	role := os.Getenv("PROPTEST_CHILD")
	if role == "" {
		t.Skip("only for other tests")
	}
	check := func(spec proptest.Spec) func(*testing.T) {
		spec.Known = "."
		return func(t *testing.T) { proptest.Check(t, spec) }
	}
	switch spec := flawedCache(countsRefusal); role {
	case "cannot start":
		spec.New = func(context.Context, proptest.Env) (proptest.Controller, error) {
			return proptest.Controller{}, errors.New("CLUSTER is not set")
		}
		check(spec)(t)
	case "shares":
		t.Run("sound", check(flawedCache()))
		t.Run("flawed", check(flawedCache(countsRepeats)))
	case "sound":
		check(flawedCache(countsRepeats))(t)
	default:
		check(spec)(t)
	}
}

func TestABaselineIsChangedOnlyByARunThatProvedSomething(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	child := func(role, update string, args ...string) (output string, files map[string]string) {
		cmd := exec.CommandContext(t.Context(), self, append(args, "-test.run=^TestBaselineChild$", "-test.v")...)
		cmd.Dir = folderOf(t, map[string]string{"mine.trace": repeatTrace})
		cmd.Env = append(os.Environ(), "PROPTEST_CHILD="+role, "ASGKIT_UPDATE_KNOWN="+update)
		out, err := cmd.CombinedOutput()
		require.Error(t, err, "%s", out)
		require.Regexp(t, `^=== RUN.*\n(=== RUN.*\n)?.*searching with -rapid.seed=1\n`, string(out), "the seed comes first")
		files = filesIn(t, cmd.Dir)
		require.Equal(t, repeatTrace, files["mine.trace"], "%s", out)
		return string(out), files
	}
	out, files := child("cannot start", "1", "-rapid.checks=3")
	require.Contains(t, out, "CLUSTER is not set")
	require.Len(t, files, 1)

	out, _ = child("shares", "1", "-rapid.checks=3")
	require.Contains(t, out, "give each test its own folder")

	// The harness keeps the last five seconds for its report.
	out, _ = child("sound", "", "-test.timeout=5s")
	require.Contains(t, out, "Unfinished: the test's deadline came")
	require.NotContains(t, out, "Idle")

	out, files = child("runs out of time", "1", "-test.timeout=9s", "-rapid.checks=1000000")
	require.Contains(t, out, "Unfinished")
	require.Contains(t, out, "found SizeAgrees at controllers_test.go:")
	require.Contains(t, out, "so far: ")
	require.Len(t, files, 2, "what was found is saved, and no passing traces are")
}

func TestAWriteThatCarriesOnAfterARefusalIsANewCallSite(t *testing.T) {
	locking := func(carriesOn bool) proptest.Spec {
		spec := specOf(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Grow: func(ctx context.Context, n int) error {
				unlocked := env.Call(ctx, "lock", func() error { return nil })
				if unlocked != nil && !carriesOn {
					return unlocked
				}
				err := a.shift(ctx, n) // it reads first, so the write follows the same call as ever
				if text := fmt.Sprint(err); unlocked != nil && strings.Contains(text, "SetDesired") && strings.Contains(text, "Throttling") {
					panic("it gives back a lock that it never took")
				}
				return err
			}}
		})
		spec.Hazards = proptest.Hazards{Throttling: true}
		return spec
	}
	folder := t.TempDir()
	recorded(t, folder, locking(false))
	wantVerdict(t, against(t, folder, locking(false)), "")
	wantVerdict(t, against(t, folder, locking(true)), proptest.Panic, "never took")
}

func TestAnOldLineThatOnlySomeRunsReachIsNotSearched(t *testing.T) {
	var runs int
	spec := specOf(func(a api, env proptest.Env) proptest.Controller {
		runs++
		return proptest.Controller{Refresh: func(ctx context.Context) error {
			if runs%2 == 0 && env.Call(ctx, "save", func() error { return nil }) != nil {
				return errors.New("not saved")
			}
			return a.look(ctx)
		}}
	})
	spec.Hazards = proptest.Hazards{SlowBoots: true, StaleReads: true, Throttling: true}
	folder := t.TempDir()
	text := recorded(t, folder, spec)["passing.traces"]
	// With no recorded fault there, only the sums say that the line is old.
	text = regexp.MustCompile(`(?m)^ *"?(save|call)"? \d+: .*\n`).ReplaceAllString(text, "")
	searched := func(text string) int {
		require.NoError(t, os.WriteFile(filepath.Join(folder, "passing.traces"), []byte(text), 0o600))
		return against(t, folder, spec).Variations
	}
	require.Zero(t, searched(text))
	require.Positive(t, searched(regexp.MustCompile(`# lines:.*\n`).ReplaceAllString(text, "")))
}

func TestAShortRecordingLeavesNothingForACheckToSearch(t *testing.T) {
	spec := specOf(func(a api, env proptest.Env) proptest.Controller {
		return proptest.Controller{Refresh: func(ctx context.Context) error {
			save := func() error { return nil }
			return errors.Join(
				env.Call(ctx, "save a", save),
				env.Call(ctx, "save b", save),
				env.Call(ctx, "save c", save),
				env.Call(ctx, "save d", save),
				a.look(ctx),
			)
		}}
	})
	spec.Hazards, spec.Known = proptest.AllHazards(), t.TempDir()
	setFlag(t, "rapid.checks", "1")
	t.Setenv("ASGKIT_UPDATE_KNOWN", "1")
	proptest.Check(t, spec)
	t.Setenv("ASGKIT_UPDATE_KNOWN", "")
	result := against(t, spec.Known, spec)
	wantVerdict(t, result, "")
	require.Zero(t, result.Variations)
}
