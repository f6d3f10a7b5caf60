package proptest_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// The flaws of flawedCache. All but the last break SizeAgrees, and the first two do so in the same method and direction.
const (
	countsRepeats = "counts repeats"
	subtractsTwo  = "subtracts two"
	countsRefusal = "counts a throttled grow"
	trustsRefresh = "takes every refresh's word for what is leaving"
	panicsAtThree = "panics"
)

func flawedCache(flaws ...string) proptest.Spec {
	has := func(flaw string) bool { return slices.Contains(flaws, flaw) }
	return proptest.Spec{
		Seed: 1, Groups: proptest.Groups{Largest: 4}, Hazards: proptest.Hazards{Throttling: true}, KeepGoing: true,
		New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
			p := &plain{api: newAPI(env), leaving: map[string]bool{}}
			return proptest.Controller{
				Refresh: func(ctx context.Context) error {
					if has(trustsRefresh) {
						clear(p.leaving)
					}
					return p.refresh(ctx)
				},
				Desired: func() capacity.Range { return capacity.Exactly(p.size) },
				Grow: func(ctx context.Context, n int) error {
					if has(panicsAtThree) && n == 3 {
						panic("three")
					}
					err := p.grow(ctx, n)
					if has(countsRefusal) && err != nil && strings.Contains(err.Error(), "Throttling") {
						p.size += n
					}
					return err
				},
				Remove: func(ctx context.Context, id string) error {
					before := p.size
					err := p.remove(ctx, id)
					if has(subtractsTwo) && p.size < before {
						p.size--
					}
					if has(countsRepeats) && p.size < before {
						delete(p.leaving, id)
					}
					return err
				},
			}, p.refresh(ctx)
		},
	}
}

func messagesOf(result proptest.Result) (messages []string) {
	for _, f := range result.Findings {
		messages = append(messages, string(f.Invariant)+": "+strings.Join(strings.Split(strings.TrimSpace(f.Trace.String()), "\n")[2:], "; "))
	}
	slices.Sort(messages)
	return messages
}

func TestKeepGoingListsEachBugOnce(t *testing.T) {
	setFlag(t, "rapid.checks", "30")
	setFlag(t, "test.short", "false")
	spec := flawedCache(countsRepeats, countsRefusal, panicsAtThree)
	result := proptest.Search(t, spec)
	require.Equal(t, []string{
		"Panic: grow 3",
		"SizeAgrees: grow 1;   SetDesiredCapacity 1: throttle 3",
		"SizeAgrees: remove 1; remove 1",
	}, messagesOf(result), result.String())
	require.Same(t, result.Findings[0], result.Failure)
	require.Regexp(t, `(?m)^\d +SizeAgrees +Grow +Throttling +1 +the controller believes`, result.String())

	spec.Parallel = true
	require.Equal(t, result.String(), proptest.Search(t, spec).String(), "a seed finds the same on every core")

	spec.KeepGoing = false
	require.Len(t, proptest.Search(t, spec).Findings, 1)
}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return folder
}

const repeatTrace = "asgkit trace v1\ngroup 0/2/2\nremove 1\nremove 1\n"

func TestAKnownBugPassesAndHidesNoOther(t *testing.T) {
	setFlag(t, "rapid.checks", "20")
	setFlag(t, "test.short", "false")
	folder := folderOf(t, map[string]string{"repeat.trace": repeatTrace, "README.md": "not a trace"})
	file := filepath.Join(folder, "repeat.trace")
	search := func(flaws ...string) proptest.Result {
		spec := flawedCache(flaws...)
		spec.KeepGoing, spec.Known = false, folder
		return proptest.Search(t, spec)
	}

	result := search(countsRepeats)
	wantVerdict(t, result, "")
	require.Positive(t, result.Known[file])
	require.Contains(t, result.String(), "known bugs: 1")

	require.Equal(t, []string{"SizeAgrees: remove 1"}, messagesOf(search(countsRepeats, subtractsTwo)),
		"it shows in the known trace too, and is not taken for the known bug")
	require.Equal(t, []string{"SizeAgrees: grow 1;   SetDesiredCapacity 1: throttle 3"}, messagesOf(search(countsRepeats, countsRefusal)))

	result = search()
	wantVerdict(t, result, "")
	require.Equal(t, []string{file}, result.Fixed)
	require.Contains(t, result.String(), "no longer fails, so delete it: "+file)
}

func TestAKnownBugThatGetsWorseIsNew(t *testing.T) {
	setFlag(t, "rapid.checks", "5")
	spec := flawedCache(countsRefusal)
	spec.Known = folderOf(t, map[string]string{"a.trace": "asgkit trace v1\ngroup 0/0/1\ngrow 1\nSetDesiredCapacity 1: throttle 3"})
	wantVerdict(t, proptest.Search(t, spec), "")

	// The call is gone, so the fault never strikes, and the trace fails all the same.
	worse := edited(spec, func(c *proptest.Controller, _ api) {
		size, extra := c.Desired, 0
		c.Grow = func(_ context.Context, n int) error {
			extra += n
			return nil
		}
		c.Desired = func() capacity.Range { return capacity.Exactly(size().Lo + extra) }
	})
	result := proptest.Search(t, worse)
	require.Contains(t, messagesOf(result), "SizeAgrees: grow 1")
	require.Empty(t, result.Known)
}

func TestAKnownTraceDoesNotClaimAnEarlierFailure(t *testing.T) {
	spec := flawedCache(subtractsTwo)
	spec.Known = folderOf(t, map[string]string{"a.trace": repeatTrace})
	wantVerdict(t, play(t, spec, "0/2/2; remove 1"), proptest.SizeAgrees)
}

func TestWhatARequestMakesOfAStaleReadIsOneBug(t *testing.T) {
	const steps = "; wait 1m; remove 1; grow 1; refresh; call 1: stale-read 1s; remove 1"
	known := map[string]string{"a.trace": strings.ReplaceAll("asgkit trace v1; group 0/2/2 zones=2"+steps, "; ", "\n")}
	spec := flawedCache(trustsRefresh)
	wantVerdict(t, play(t, spec, "0/2/2"+steps), proptest.SizeAgrees)

	spec.Known = folderOf(t, known)
	result := play(t, spec, "0/2/2"+steps) // without the zones, which would otherwise make it another bug
	wantVerdict(t, result, "")
	require.Empty(t, result.Fixed)

	spec = flawedCache(trustsRefresh, countsRefusal)
	spec.Known = folderOf(t, known)
	wantVerdict(t, play(t, spec, "0/2/3; wait 1m; refresh; call 1: stale-read 1s; grow 1; call 1: throttle 3"), proptest.SizeAgrees)
}

func TestHowACacheCameToBeFilledDoesNotMakeAnotherBug(t *testing.T) {
	spec := flawedCache(countsRepeats)
	spec.Known = folderOf(t, map[string]string{"a.trace": "asgkit trace v1\ngroup 0/2/2\nrestart\nremove 1\nremove 1"})
	wantVerdict(t, play(t, spec, "0/2/2; refresh; remove 1; remove 1"), "")

	spec.Known = folderOf(t, map[string]string{"a.trace": "asgkit trace v1\ngroup 0/2/2 zones=2\nremove 1\nremove 1"})
	wantVerdict(t, play(t, spec, "0/2/2; remove 1; remove 1"), proptest.SizeAgrees)
}

func TestABugThatNeedsAnUnseenLaunchHidesNoneThatDoesNot(t *testing.T) {
	shrinker := func(checks bool) proptest.Spec {
		spec := specOf(func(a api, env proptest.Env) proptest.Controller {
			group, _ := env.Cloud.Group(env.Group)
			p, instances := &plain{api: a, size: group.Size().Desired}, group.Counts().Capacity
			actions := map[string]func(context.Context, int) error{"top-up": p.grow}
			return proptest.Controller{Grow: p.grow, Actions: actions, Shrink: func(ctx context.Context, n int) error {
				if checks && p.size-n < instances {
					return proptest.ErrSkip
				}
				return p.grow(ctx, -n)
			}}
		})
		spec.Known = folderOf(t, map[string]string{"a.trace": "asgkit trace v1\ngroup 0/0/1\ngrow 1\nwait 20s\nshrink 1"})
		return spec
	}
	wantVerdict(t, play(t, shrinker(true), "0/1/4; grow 2; wait 1m; shrink 1"), "")
	wantVerdict(t, play(t, shrinker(true), "0/1/4; do top-up 2; wait 1m; shrink 1"), "") // whichever method raised desired
	wantVerdict(t, play(t, shrinker(false), "0/2/4; grow 1; shrink 2"), proptest.NoCollateral)
}

func TestAKnownTraceAsPeopleSaveIt(t *testing.T) {
	windows := strings.ReplaceAll("# SizeAgrees: why\n"+repeatTrace, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	for name, text := range map[string]string{"CRLF": windows, "BOM": "\uFEFF" + windows, "UTF-16": wide, "unshrunk": repeatTrace + "wait 1m\nrefresh"} {
		spec := flawedCache(countsRepeats)
		spec.Known = folderOf(t, map[string]string{"a.trace": text})
		require.Nil(t, play(t, spec, "0/3/9; grow 1; remove 2; remove 2").Failure, name)
	}
}

func TestADamagedKnownFileIsMisuse(t *testing.T) {
	for text, says := range map[string]string{
		"asgkit trace v1\ngroup 0/2/2\nremov 1": `bad.trace: proptest: trace line 3, "remov 1"`,
		"":                                      "bad.trace: proptest: the trace is empty",
		"asgkit trace v1\ngroup 0/2/2\nreconcile": `bad.trace: the controller has no method for "reconcile"`,
	} {
		spec := flawedCache()
		spec.Known = folderOf(t, map[string]string{"bad.trace": text})
		wantVerdict(t, proptest.Search(t, spec), proptest.Misuse, says)

		spec.Known = filepath.Join(spec.Known, "bad.trace")
		wantVerdict(t, proptest.Search(t, spec), proptest.Misuse, "Spec.Known", "bad.trace")
	}
}

func TestTheSwitchWritesTheFolder(t *testing.T) {
	setFlag(t, "rapid.checks", "4")
	setFlag(t, "test.short", "false")
	folder := filepath.Join(t.TempDir(), "testdata", "known")
	update := func(flaws ...string) []os.DirEntry {
		t.Setenv("ASGKIT_UPDATE_KNOWN", "1")
		spec := flawedCache(flaws...)
		spec.Known = folder
		proptest.Check(t, spec)

		t.Setenv("ASGKIT_UPDATE_KNOWN", "")
		spec.Seed = 2
		proptest.Check(t, spec)
		files, err := os.ReadDir(folder)
		require.NoError(t, err)
		return files
	}
	require.Len(t, update(countsRepeats, countsRefusal), 2)
	left := update(countsRepeats)
	require.Len(t, left, 1)
	require.Regexp(t, `^# SizeAgrees: the controller believes.*\nasgkit trace v1\n`, read(t, filepath.Join(folder, left[0].Name())))
}

func TestTheSwitchReachesPairsThatOneSearchCannotAfford(t *testing.T) {
	setFlag(t, "rapid.checks", "1")
	setFlag(t, "rapid.steps", "1")
	setFlag(t, "test.short", "false")
	spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{Refresh: func(ctx context.Context) error {
			for round := 1; round <= 10; round++ {
				if err := a.look(ctx); err != nil && round == 10 {
					panic("the last read has failed")
				} else if err != nil {
					return err
				}
			}
			return nil
		}}
	})
	spec.Known, spec.Hazards = t.TempDir(), proptest.Hazards{Throttling: true, StaleReads: true, ShortPages: true}
	t.Setenv("ASGKIT_UPDATE_KNOWN", "1")
	proptest.Check(t, spec)
	files, err := os.ReadDir(spec.Known)
	require.NoError(t, err)
	require.NotEmpty(t, files)
}

func TestTheSwitchBeginsEachSearchAfresh(t *testing.T) {
	setFlag(t, "rapid.checks", "2")
	setFlag(t, "rapid.steps", "6")
	setFlag(t, "test.short", "false")
	spec, runs := deepGrow(11, proptest.Hazards{Throttling: true})(true), 0
	start := spec.New
	spec.Known, spec.New = t.TempDir(), func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
		runs++
		return start(ctx, env)
	}
	t.Setenv("ASGKIT_UPDATE_KNOWN", "1")
	proptest.Check(t, spec)
	afresh := runs

	runs = 0
	setFlag(t, "rapid.checks", "40")
	wantVerdict(t, proptest.Search(t, spec), "")
	require.Greater(t, afresh, runs*3/2, "each search tries every call site again, and one long search would not")
}
