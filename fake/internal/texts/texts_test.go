package texts_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/apitable"
)

// go vet cannot see a format that is in a table, so this test does its work.
func TestEveryTextIsUsedWithAsManyPartsAsItHas(t *testing.T) {
	parts, used := partsOfTexts(t), map[string]bool{}
	inspect(t, "../..", func(file string, n ast.Node) {
		if name, isText := textNamed(n); isText {
			used[name] = true
		}
		call, isCall := n.(*ast.CallExpr)
		if !isCall || call.Ellipsis.IsValid() {
			return
		}
		if method, isMethod := call.Fun.(*ast.SelectorExpr); isMethod {
			given := len(call.Args)
			if method.Sel.Name == "If" {
				given--
			}
			if name, isText := textNamed(method.X); isText && given != parts[name] {
				t.Errorf("%s gives texts.%s %d parts, want %d", file, name, given, parts[name])
			}
		}
	})
	require.NotEmpty(t, parts)
	for name := range parts {
		if !used[name] {
			t.Errorf("nothing says texts.%s", name)
		}
	}
}

func textNamed(n ast.Node) (name string, isText bool) {
	if selector, ok := n.(*ast.SelectorExpr); ok {
		if from, ok := selector.X.(*ast.Ident); ok && from.Name == "texts" {
			return selector.Sel.Name, true
		}
	}
	return "", false
}

// partsOfTexts returns how many variable parts each exported text has.
func partsOfTexts(t *testing.T) map[string]int {
	values := map[string]ast.Expr{}
	inspect(t, ".", func(_ string, n ast.Node) {
		if spec, ok := n.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
			values[spec.Names[0].Name] = spec.Values[0]
		}
	})
	parts := map[string]int{}
	for name, value := range values {
		if _, isCall := value.(*ast.CallExpr); isCall && ast.IsExported(name) {
			parts[name] = countParts(formatOf(value, values))
		}
	}
	return parts
}

func formatOf(e ast.Expr, values map[string]ast.Expr) string {
	switch e := e.(type) {
	case *ast.CallExpr:
		if method, ok := e.Fun.(*ast.SelectorExpr); ok { // withStatus
			return formatOf(method.X, values)
		}
		return formatOf(e.Args[len(e.Args)-1], values)
	case *ast.BinaryExpr:
		return formatOf(e.X, values) + formatOf(e.Y, values)
	case *ast.Ident:
		return formatOf(values[e.Name], values)
	case *ast.BasicLit:
		return e.Value
	}
	return ""
}

func countParts(format string) (count int) {
	next := 0
	for _, verb := range regexp.MustCompile(`%(?:\[(\d)\])?`).FindAllStringSubmatch(strings.ReplaceAll(format, "%%", ""), -1) {
		if next++; verb[1] != "" {
			next, _ = strconv.Atoi(verb[1])
		}
		count = max(count, next)
	}
	return count
}

func inspect(t *testing.T, root string, visit func(file string, n ast.Node)) {
	t.Helper()
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err == nil {
			for n := range ast.Preorder(file) {
				visit(path, n)
			}
		}
		return err
	}))
}

// A key that is misspelt, here or there, would quietly give capacity's own words in place of AWS's.
func TestEveryKeyOfByRuleIsOneThatCapacityGives(t *testing.T) {
	given := map[string]bool{}
	inspect(t, "../../../capacity", func(_ string, n ast.Node) {
		if literal, ok := n.(*ast.BasicLit); ok {
			given[strings.Trim(literal.Value, `"`)] = true
		}
	})
	for key := range texts.ByRule {
		rule, operation, _ := strings.Cut(key, " ")
		if !given[key] && (!given[rule] || apitable.AutoScaling().Input(operation) == nil) {
			t.Errorf("no refusal has the key %q", key)
		}
	}
}
