package proptest_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/asgkit/asgkit/proptest"
)

// setFlag is for tests that are not parallel.
func setFlag(t *testing.T, name, value string) {
	t.Helper()
	old := flag.Lookup(name).Value.String()
	if err := flag.Set(name, value); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = flag.Set(name, old) })
}

func TestTheReport(t *testing.T) {
	setFlag(t, "rapid.seed", "1")
	t.Chdir(t.TempDir())
	result := proptest.Search(t, driftSpec())
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("Search left %v behind", left)
	}
	const want = `SizeAgrees: the controller believes that desired capacity is -1, but it is 0 (controllers_test.go:63).

step          time   remote   cached   instances
start         0s     0/1/1    1        A InService
1. remove A   0s     0/0/1    0        A Terminating
     TerminateInstanceInAutoScalingGroup A decrement=true
2. remove A   0s     0/0/1    -1       A Terminating
     TerminateInstanceInAutoScalingGroup A decrement=true

Found in trace `
	wantVerdict(t, result, proptest.SizeAgrees, want, "go test -run '^TestTheReport$' -rapid.seed=1")

	// What is pasted from the report fails with the bug, and passes without.
	pasted, err := proptest.ParseTrace(strings.Split(result.Failure.Error(), "`")[1])
	if err != nil {
		t.Fatal(err)
	}
	wantVerdict(t, proptest.Play(t, driftSpec(), pasted), proptest.SizeAgrees)
	proptest.Replay(t, plainSpec(true), pasted.String())
}

func TestRapidsFlags(t *testing.T) {
	setFlag(t, "test.short", "false")
	setFlag(t, "rapid.seed", "0")
	setFlag(t, "rapid.checks", "10")
	spec := plainSpec(true)
	spec.Hazards = proptest.Hazards{Throttling: true, Races: true}
	first := proptest.Search(t, spec)
	if again := proptest.Search(t, spec); first.Traces != 10 || first.Seed != 1 || again.String() != first.String() {
		t.Errorf("want the same 10 traces twice, got\n%v\n%v", first, again)
	}

	setFlag(t, "rapid.steps", "4")
	if shorter := proptest.Search(t, spec); shorter.Steps > first.Steps/2 {
		t.Errorf("with fewer steps it %v; before, it %v", shorter, first)
	}
	setFlag(t, "rapid.steps", "30")

	spec.Seed = 0
	if a, b := proptest.Search(t, spec), proptest.Search(t, spec); a.Seed == b.Seed {
		t.Errorf("with no seed, both searches had %d", a.Seed)
	}
	spec.Seed = 2
	setFlag(t, "rapid.seed", "1")
	if overridden := proptest.Search(t, spec); overridden.String() != first.String() {
		t.Errorf("-rapid.seed did not repeat the search:\n%v\n%v", first, overridden)
	}

	setFlag(t, "rapid.shrinktime", "0")
	if failure := proptest.Search(t, driftSpec()).Failure; failure.Trace.Len() <= 2 {
		t.Errorf("it was shrunk with no time to do it in: %v", failure)
	}

	setFlag(t, "test.short", "true")
	if short := proptest.Search(t, spec); short.Traces != 2 {
		t.Errorf("with -short it %v", short)
	}
}

// TestChild is run by TestCheck in a process of its own, since it is meant to fail.
func TestChild(t *testing.T) {
	spec := map[string]proptest.Spec{"broken": driftSpec(), "fixed": plainSpec(true)}[os.Getenv("PROPTEST_CHILD")]
	if spec.New == nil {
		t.Skip("only for TestCheck")
	}
	spec.Timeline = "out/failure.svg"
	proptest.Check(t, spec)
}

func TestCheck(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	child := func(controller string, passes bool, says string, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), self, append(args, "-test.run=^TestChild$", "-test.v", "-rapid.checks=10")...)
		cmd.Env = append(os.Environ(), "PROPTEST_CHILD="+controller, "RAPID_NOFAILFILE=false")
		out, err := cmd.CombinedOutput()
		if (err == nil) != passes || !strings.Contains(string(out), says) {
			t.Fatalf("%s %v: %v, and want %q in:\n%s", controller, args, err, says, out)
		}
		return string(out)
	}
	exists := func(name string) bool {
		_, err := os.Stat(name)
		return err == nil
	}

	child("fixed", true, "passed 10 traces")
	child("broken", false, "func TestRegression(", "-rapid.nofailfile")
	if exists("testdata") || !exists("out/failure.svg") {
		t.Error("want a timeline and no fail file")
	}

	out := child("broken", false, "It is saved in "+filepath.Join("testdata", "rapid", "TestChild"))
	saved := regexp.MustCompile(`testdata\S+\.trace`).FindString(out)
	child("broken", false, "This trace was saved in "+saved)
	child("fixed", true, "passed 10 traces")

	if err := os.Rename(saved, "moved.trace"); err != nil {
		t.Fatal(err)
	}
	child("broken", false, "This trace was saved in moved.trace", "-rapid.failfile=moved.trace")
	if err := os.WriteFile(saved, []byte("asgkit trace v1\ngroup 0/1/1\nremov"), 0o600); err != nil {
		t.Fatal(err)
	}
	child("fixed", false, saved+": proptest: trace line 3")
}
