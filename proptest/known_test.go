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
	panicsAtThree = "panics"
)

func flawedCache(flaws ...string) proptest.Spec {
	has := func(flaw string) bool { return slices.Contains(flaws, flaw) }
	return proptest.Spec{
		Seed: 1, Groups: proptest.Groups{Largest: 4}, Hazards: proptest.Hazards{Throttling: true}, KeepGoing: true,
		New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
			p := &plain{api: newAPI(env), leaving: map[string]bool{}}
			return proptest.Controller{
				Refresh: p.refresh,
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
	require.Regexp(t, `(?m)^\d +SizeAgrees +controllers_test.go:\d+ +Throttling +1 +the controller believes`, result.String())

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

	require.Equal(t, []string{"SizeAgrees: grow 1;   SetDesiredCapacity 1: throttle 3"}, messagesOf(search(countsRepeats, countsRefusal)))

	result = search()
	wantVerdict(t, result, proptest.Outdated, "no longer fails", file, "ASGKIT_UPDATE_KNOWN=1 go test -run")
	require.Equal(t, []string{file}, result.Fixed)

	// Another bug may be hiding the known one.
	result = search(countsRefusal)
	require.Empty(t, result.Fixed)
	require.NotContains(t, result.Failure.Error()+result.String(), "no longer fails")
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
