package capacity_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// A bubble's clock starts in 2000, before the scripts' epoch, and moves only if something sleeps.
func TestHistoriesAreTheSameWhateverTheClockSays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		playAll := func() (prints []uint64) {
			began := time.Now()
			for seed := range 100 {
				var history []any
				scripts.Example(seed).play(t, func(s step) { history = append(history, s.after, s.events, s.err) })
				prints = append(prints, fingerprint(history...))
			}
			require.Zero(t, time.Since(began), "something slept")
			return prints
		}
		early := playAll()
		time.Sleep(50 * 365 * 24 * time.Hour)
		require.Equal(t, early, playAll())
	})
}

// This covers what the scripts never reach.
func TestSourceHasNoClockGoroutineLockOrRandomness(t *testing.T) {
	pure := []string{
		"cmp", "encoding/binary", "errors", "fmt", "iter", "maps", "math", "reflect", "slices", "strconv", "strings", "time",
	}
	clock := []string{
		"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker", "Local", "LoadLocation",
	}
	for path, file := range parseSource(t, "*.go", "internal/*/*.go", "../internal/asg/*.go") {
		for node := range ast.Preorder(file) {
			switch n := node.(type) {
			case *ast.ImportSpec:
				if imported := strings.Trim(n.Path.Value, `"`); n.Name != nil ||
					!slices.Contains(pure, imported) && !strings.Contains(imported, "/capacity/internal/") &&
						!strings.HasSuffix(imported, "/internal/asg") {
					t.Errorf("%s imports %s", path, imported)
				}
			case *ast.SelectorExpr:
				if pkg, ok := n.X.(*ast.Ident); ok && pkg.Name == "time" && slices.Contains(clock, n.Sel.Name) {
					t.Errorf("%s uses time.%s", path, n.Sel.Name)
				}
			case *ast.GoStmt:
				t.Errorf("%s starts a goroutine", path)
			}
		}
	}
}

// parseSource returns the files that match the patterns, but for tests, by path.
func parseSource(t *testing.T, patterns ...string) map[string]*ast.File {
	files := map[string]*ast.File{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, paths, pattern)
		for _, path := range slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, "_test.go") }) {
			files[path], err = parser.ParseFile(token.NewFileSet(), path, nil, 0)
			require.NoError(t, err)
		}
	}
	return files
}
