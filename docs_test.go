package asgkit_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// filesEndingIn returns the text of the repository's files with the given suffix, by path.
func filesEndingIn(t *testing.T, suffix string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, suffix) {
			return err
		}
		text, err := os.ReadFile(path)
		texts[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
		return err
	})
	if err != nil || len(texts) == 0 {
		t.Fatalf("found %d %s files: %v", len(texts), suffix, err)
	}
	return texts
}

func needsExamples(t *testing.T) {
	t.Helper()
	if _, err := os.Stat("examples"); err != nil {
		t.Skip("the docs point into examples/, which a module zip leaves out")
	}
}

func squeeze(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

func TestEveryGoSnippetIsCompiledSomewhere(t *testing.T) {
	needsExamples(t)
	var code strings.Builder
	for _, text := range filesEndingIn(t, ".go") {
		code.WriteString(squeeze(text) + "\n")
	}
	snippets := 0
	for path, text := range filesEndingIn(t, ".md") {
		for _, match := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(text, -1) {
			if snippets++; !strings.Contains(code.String(), squeeze(match[1])) {
				t.Errorf("%s: this is in no Go file:\n%s", path, match[1])
			}
		}
	}
	if snippets == 0 {
		t.Error("found no snippets")
	}
}

func TestLinksLeadSomewhereAndTheReadmeListsEveryPage(t *testing.T) {
	needsExamples(t)
	pages := filesEndingIn(t, ".md")
	for path, text := range pages {
		for _, match := range regexp.MustCompile(`\]\(([^):#]+)[#)]`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		if link := "(" + filepath.ToSlash(path) + ")"; filepath.Dir(path) == "docs" && !strings.Contains(pages["README.md"], link) {
			t.Errorf("README.md does not link to %s", path)
		}
	}
}
