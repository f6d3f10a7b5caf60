package asgkit_test

import (
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/asgkit/asgkit"

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("go list %v: %v", args, err)
	}
	return strings.Fields(string(out))
}

func within(path string, trees ...string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return path == tree || strings.HasPrefix(path, tree+"/") })
}

// TestImportGraph says what each package may import.
func TestImportGraph(t *testing.T) {
	const capacity, fake = module + "/capacity", module + "/fake"
	sdk := []string{"github.com/aws/aws-sdk-go-v2", "github.com/aws/smithy-go", module + "/internal"}
	fakeNeeds := append([]string{capacity, fake, "github.com/robfig/cron/v3", "golang.org/x/text"}, sdk...)
	allowed := map[string][]string{
		"capacity":  {capacity, module + "/internal/asg"},
		"internal":  {module + "/internal"},
		"asgclient": append([]string{capacity, module + "/asgclient"}, sdk...),
		"fake":      fakeNeeds,
		"proptest":  append([]string{module + "/proptest", "pgregory.net/rapid"}, fakeNeeds...),
	}
	for _, path := range goList(t, "./...") {
		folder, _, _ := strings.Cut(strings.TrimPrefix(path, module+"/"), "/")
		if path != module && allowed[folder] == nil {
			t.Errorf("%s is outside the four packages", path)
		}
	}
	for folder, trees := range allowed {
		for _, path := range goList(t, "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", "./"+folder+"/...") {
			if !within(path, trees...) {
				t.Errorf("%s depends on %s", folder, path)
			}
		}
		// It registers flags in whatever program imports it.
		if folder != "proptest" && slices.Contains(goList(t, "-deps", "./"+folder+"/..."), "testing") {
			t.Errorf("%s depends on package testing", folder)
		}
	}
}

// TestHarnessDataFlowsOneWay holds the arrows inside proptest. They are between direct imports.
func TestHarnessDataFlowsOneWay(t *testing.T) {
	const parts = module + "/proptest/internal/"
	allowed := map[string][]string{
		"workload": {},
		"bubble":   {},
		"ambient":  {},
		"trace":    {"capacity", "asg", "fake", "workload"},
		"history":  {"capacity", "asg", "trace", "workload"},
		"runner":   {"capacity", "asg", "fake", "trace", "history", "bubble", "ambient", "workload", "handoff"},
		"observe":  {"capacity", "trace", "history"},
		"check":    {"capacity", "asg", "trace", "history", "observe", "workload"},
		"search":   {"capacity", "trace", "history"},
		"baseline": {"trace", "search"},
		"report":   {"capacity", "trace", "history", "workload"},
	}
	for _, part := range goList(t, parts+"...") {
		may, known := allowed[path.Base(part)]
		if !known {
			t.Errorf("%s has no place in the harness", part)
		}
		for _, imported := range goList(t, "-f", `{{join .Imports " "}}`, part) {
			if within(imported, module) && !slices.Contains(may, path.Base(imported)) {
				t.Errorf("%s imports %s", part, imported)
			}
			if path.Base(part) == "check" && within(imported, "sync", "math/rand", "context", "os", "testing") {
				t.Errorf("the checkers are pure, but import %s", imported)
			}
		}
	}
}

// Every consumer inherits go.mod, test-only requirements included.
func TestGoModStaysLight(t *testing.T) {
	const sdk = "github.com/aws/aws-sdk-go-v2"
	direct := goList(t, "-m", "-f", "{{if not (or .Main .Indirect)}}{{.Path}}@{{.Version}}{{end}}", "all")
	want := []string{
		sdk + "@v1.43.5", sdk + "/service/autoscaling@v1.72.0", "github.com/aws/smithy-go@v1.27.7",
		"github.com/google/go-cmp@v0.7.0", "github.com/robfig/cron/v3@v3.0.1", "github.com/stretchr/testify@v1.12.1",
		"golang.org/x/text@v0.30.0", "pgregory.net/rapid@v1.3.0",
	}
	if !slices.Equal(direct, want) {
		t.Errorf("go.mod requires\n%v\nwant\n%v", direct, want)
	}
}
