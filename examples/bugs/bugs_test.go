package bugs_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/proptest"
)

var (
	seeds  = flag.Int("seeds", 1, "how many seeds to try each case on")
	update = flag.Bool("update", false, "rewrite the table in docs/bugs.md")
)

type bug struct {
	title, source string // the source is empty if the case comes from no one report
	spec          func(fixed bool) proptest.Spec
	breaks        proptest.Invariant
	maxSteps      int // in the shrunk trace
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
	{"A message that comes twice ends a node", "", duplicateMessage, proptest.NoCollateral, 4},
	{"Terminating before deregistration is over", "", terminatesWhileServing, proptest.NoDroppedTraffic, 1},
	{"A fleet that is filled in part is never attached", "", fleetNeverAttached, proptest.NoOrphans, 1},
	{"Fighting a tracking policy", "", fightsTrackingPolicy, proptest.Quiet, 2},
	{"A teardown gives up on a subnet", "", givesUpOnSubnet, proptest.Converges, 0},
}

func TestBugs(t *testing.T) {
	skipIfShort(t)
	rows := make([]string, len(bugs))
	if *update {
		t.Cleanup(func() { writeTable(t, rows) })
	}
	for i, b := range bugs {
		t.Run(fmt.Sprintf("%02d %s", i+1, b.title), func(t *testing.T) {
			t.Parallel()
			var traces, runs, lengths []int
			for seed := range uint64(*seeds) {
				found := b.find(t, seed+1)
				traces, runs = append(traces, found.Traces), append(runs, found.Traces+found.Variations)
				lengths = append(lengths, found.Failure.Trace.Len())
			}
			rows[i] = fmt.Sprintf("%s %s | %s | %s |", b.row(i), spread(traces), spread(runs), spread(lengths))
			t.Logf("traces to find: %s; runs: %s; steps once shrunk: %s", spread(traces), spread(runs), spread(lengths))
		})
	}
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("the cases are held to the default budget, which -short cuts")
	}
}

// find has the harness find the bug on one seed, and pass the fix on the trace that shows it.
func (b bug) find(t *testing.T, seed uint64) proptest.Result {
	t.Helper()
	broken := b.spec(false)
	broken.Seed = seed
	found := proptest.Search(t, broken)
	switch failure := found.Failure; {
	case failure == nil:
		t.Fatalf("seed %d: the bug was missed: %v", seed, found)
	case failure.Invariant != b.breaks || failure.Trace.Len() > b.maxSteps:
		t.Errorf("seed %d: want %s in at most %d steps, got %v", seed, b.breaks, b.maxSteps, failure)
	case seed == 1:
		t.Logf("%v\n\n%s", found, failure.Story)
	}
	if failure := proptest.Play(t, b.spec(true), found.Failure.Trace).Failure; failure != nil {
		t.Errorf("seed %d: the fix failed: %v", seed, failure)
	}
	return found
}

// TestFixes searches each fix. A search that passes spends its whole budget, so that is cut unless a flag asks for more.
func TestFixes(t *testing.T) {
	skipIfShort(t)
	thorough := false
	flag.Visit(func(f *flag.Flag) { thorough = thorough || f.Name == "seeds" || f.Name == "rapid.checks" })
	if checks := flag.Lookup("rapid.checks").Value; !thorough {
		whole := checks.String()
		t.Cleanup(func() { require.NoError(t, checks.Set(whole)) })
		require.NoError(t, checks.Set("20"))
	}
	for i, b := range slices.Concat(bugs, deepBugs) {
		t.Run(fmt.Sprintf("%02d %s", i+1, b.title), func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(*seeds) {
				fixed := b.spec(true)
				fixed.Seed = seed + 1
				if failure := proptest.Search(t, fixed).Failure; failure != nil {
					t.Errorf("seed %d: the fix failed: %v", fixed.Seed, failure)
				}
			}
		})
	}
}

// row returns the cells of the ith case that are not measured.
func (b bug) row(i int) string {
	return fmt.Sprintf("| %d | %s | %s | `%s` |", i+1, b.title, link(b.source), b.breaks)
}

// spread gives the median, and the most in brackets.
func spread(values []int) string {
	slices.Sort(values)
	return fmt.Sprintf("%d (%d)", values[len(values)/2], values[len(values)-1])
}

func link(source string) string {
	if source == "" {
		return "none"
	}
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
	counted := regexp.MustCompile(`Seeds measured: \d+`).ReplaceAllString(string(text), fmt.Sprint("Seeds measured: ", *seeds))
	lines := strings.Split(counted, "\n")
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
		if row := b.row(i); !strings.Contains(string(text), row) {
			t.Errorf("%s lacks the row %s", page, row)
		}
	}
}
