package bugs_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/asgkit/asgkit/proptest"
)

var (
	seeds  = flag.Int("seeds", 1, "how many seeds to try each case on")
	update = flag.Bool("update", false, "rewrite the table in docs/bugs.md")
)

type bug struct {
	title, source string
	spec          func(fixed bool) proptest.Spec
	breaks        proptest.Invariant
	mostSteps     int // in the shrunk trace
}

var bugs = []bug{
	{"A repeated terminate drains the cached size", "kubernetes/autoscaler#4095", repeatedTerminate, proptest.SizeAgrees, 2},
	{"The mistaken fix: never subtract", "kubernetes/autoscaler#5420", mistakenFix, proptest.SizeAgrees, 1},
	{"A placeholder is counted down twice", "kubernetes/autoscaler#2296", placeholderCountedTwice, proptest.SizeAgrees, 3},
	{"Two actors decrement for one removal", "buildkite/buildkite-agent-scaler#350", twoDecrements, proptest.OncePerRemoval, 1},
	{"A stale read undoes a write", "kubernetes/autoscaler#10149", staleView, proptest.SizeAgrees, 2},
	{"Placeholder clean-up kills a real node", "kubernetes/autoscaler#5829", placeholderKillsNode, proptest.NoCollateral, 5},
	{"The fix for that still races", "kubernetes/autoscaler#10147", placeholderRace, proptest.NoCollateral, 4},
	{"Clean-up asks for less than min", "kubernetes/autoscaler#9043", cleanUpBelowMin, proptest.Converges, 2},
	{"An update resets desired", "keikoproj/instance-manager#108", updateResetsDesired, proptest.NoCollateral, 4},
	{"Fighting an external autoscaler", "kubernetes-sigs/cluster-api-provider-aws#2022", fightsAutoscaler, proptest.HandsOff, 2},
	{"New bounds with the old desired", "kubernetes-sigs/cluster-api-provider-aws#4654", boundsWithOldDesired, proptest.Converges, 1},
	{"Drift that is not there", "kubernetes-sigs/cluster-api-provider-aws#5523", phantomDrift, proptest.Quiet, 1},
	{"Min cannot be zero", "kubernetes-sigs/cluster-api-provider-aws#3242", minCannotBeZero, proptest.Converges, 1},
	{"Zero is taken for unset", "eksctl-io/eksctl#385", zeroAsUnset, proptest.Converges, 1},
	{"A restart forgets the original size", "deitch/aws-asg-roller#37", restartForgets, proptest.Converges, 2},
	{"Draining what cannot be terminated", "hashicorp/nomad-autoscaler#1290", drainsTooMany, proptest.NoOrphans, 2},
	{"More than 20 instances into standby", "keikoproj/upgrade-manager#301", standbyLimits, proptest.Converges, 0},
	{"A terminating instance counts as capacity", "LeanerCloud/AutoSpotting#434", leavingAsCapacity, proptest.NoCollateral, 3},
	{"A hook is left waiting", "aws/aws-node-termination-handler#575", hooksLeftWaiting, proptest.NoOrphans, 4},
	{"A warm instance counts as a member", "kubernetes/kops#13758", warmAsMembers, proptest.Panic, 1},
	{"Volumes are deleted before instances have gone", "kubernetes/kops#16222", teardown, proptest.NoOrphans, 0},
	{"More than 50 names in one call", "kubernetes/autoscaler#1228", tooManyNames, proptest.Complete, 0},
	{"A full listing for each node", "kubernetes/autoscaler#3797", refreshesPerNode, proptest.Budget, 1},
	{"Terminating what has already gone", "keikoproj/upgrade-manager#25", alreadyGone, proptest.Converges, 2},
	{"Weighted capacity is read as a count", "kubernetes/autoscaler#4851", weightsAsCount, proptest.SizeAgrees, 1},
}

func TestBugs(t *testing.T) {
	if testing.Short() {
		t.Skip("the cases are held to the default budget, which -short cuts")
	}
	rows := make([]string, len(bugs))
	if *update {
		t.Cleanup(func() { writeTable(t, rows) })
	}
	for i, b := range bugs {
		t.Run(fmt.Sprintf("%02d %s", i+1, b.title), func(t *testing.T) {
			t.Parallel()
			var traces, lengths []int
			for seed := range uint64(*seeds) {
				found := b.find(t, seed+1)
				traces, lengths = append(traces, found.Traces), append(lengths, found.Failure.Trace.Len())
			}
			rows[i] = fmt.Sprintf("| %d | %s | %s | `%s` | %s | %s |", i+1, b.title, link(b.source), b.breaks,
				spread(traces), spread(lengths))
			t.Logf("traces to find: %s; steps once shrunk: %s", spread(traces), spread(lengths))
		})
	}
}

// find has the harness find the bug and pass the fix on one seed.
func (b bug) find(t *testing.T, seed uint64) proptest.Result {
	t.Helper()
	broken, fixed := b.spec(false), b.spec(true)
	broken.Seed, fixed.Seed = seed, seed

	found := proptest.Search(t, broken)
	switch failure := found.Failure; {
	case failure == nil:
		t.Fatalf("seed %d: the bug was missed: %v", seed, found)
	case failure.Invariant != b.breaks || failure.Trace.Len() > b.mostSteps:
		t.Errorf("seed %d: want %s in at most %d steps, got %v", seed, b.breaks, b.mostSteps, failure)
	case seed == 1:
		t.Logf("%v\n\n%s", found, failure.Story)
	}
	for _, result := range []proptest.Result{proptest.Play(t, fixed, found.Failure.Trace), proptest.Search(t, fixed)} {
		if result.Failure != nil {
			t.Errorf("seed %d: the fix was accused: %v", seed, result.Failure)
		}
	}
	return found
}

// spread gives the median, and the most in brackets.
func spread(values []int) string {
	slices.Sort(values)
	return fmt.Sprintf("%d (%d)", values[len(values)/2], values[len(values)-1])
}

func link(source string) string {
	repository, number, _ := strings.Cut(source, "#")
	_, name, _ := strings.Cut(repository, "/")
	return fmt.Sprintf("[%s#%s](https://github.com/%s/issues/%[2]s)", name, number, repository)
}

const page = "../../docs/bugs.md"

// writeTable replaces the rows of the page's table that have been measured.
func writeTable(t *testing.T, rows []string) {
	text, err := os.ReadFile(page)
	if err != nil || t.Failed() {
		t.Errorf("%s is unchanged: %v", page, err)
		return
	}
	lines := strings.Split(string(text), "\n")
	for i, row := range rows {
		at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, fmt.Sprintf("| %d |", i+1)) })
		if row != "" && at >= 0 {
			lines[at] = row
		}
	}
	if err := os.WriteFile(page, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Error(err)
	}
}

func TestThePageListsEveryCase(t *testing.T) {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	for i, b := range bugs {
		if row := fmt.Sprintf("| %d | %s | %s | `%s` |", i+1, b.title, link(b.source), b.breaks); !strings.Contains(string(text), row) {
			t.Errorf("%s lacks the row %s", page, row)
		}
	}
}
