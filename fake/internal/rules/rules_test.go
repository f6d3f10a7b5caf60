// Package rules_test holds the public fake to the rules in docs/fidelity.md, over the wire and on a manual clock.
//
// Most rules are transcripts, in the language that testdata/README.md describes. Their expected values are written from
// the rules, so there is no flag to regenerate them. To run one rule:
//
//	go test -run 'TestRules/TERM-03' ./fake/internal/rules
package rules_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// seeds is how many seeds each transcript runs under, so that a lucky choice of instance or zone cannot pass for a rule.
const seeds = 4

// The directories of transcripts.
const modelled, unmodelled = "testdata", "testdata/unmodelled"

func TestRules(t *testing.T) {
	t.Parallel()
	transcripts := readTranscripts(t, modelled)
	for _, id := range testedRules(transcripts) {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			playAll(t, transcripts[id])
			if test, ok := sdkTests[id]; ok {
				test(t)
			}
		})
	}
}

// TestUnmodelled checks what the fake does in place of each rule that it does not model.
func TestUnmodelled(t *testing.T) {
	t.Parallel()
	for id, transcripts := range readTranscripts(t, unmodelled) {
		t.Run(id, func(t *testing.T) { playAll(t, transcripts) })
	}
}

func playAll(t *testing.T, transcripts []transcript) {
	t.Helper()
	for _, steps := range transcripts {
		for seed := range uint64(seeds) {
			if err := play(t.Context(), steps, seed); err != nil {
				t.Errorf("seed %d: %v", seed, err)
				break
			}
		}
	}
}

// readTranscripts returns the transcripts of each rule in a directory.
func readTranscripts(t *testing.T, dir string) map[string][]transcript {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*.txt"))
	require.NoError(t, err)
	require.NotEmpty(t, files, dir)
	all := map[string][]transcript{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, parseTranscripts(file, string(text), all))
	}
	return all
}

func testedRules(transcripts map[string][]transcript) []string {
	ids := slices.AppendSeq(slices.Collect(maps.Keys(transcripts)), maps.Keys(sdkTests))
	slices.Sort(ids)
	return slices.Compact(ids)
}
