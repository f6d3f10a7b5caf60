package check_test

import (
	"slices"
	"testing"

	"github.com/asgkit/asgkit/proptest/internal/check"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

func TestFindingsAreInTheOrderInWhichTheyBecameCertain(t *testing.T) {
	var got []string
	for _, f := range check.Findings(build(`
		rules AsAsked HandsOff=DesiredCapacity
		start; Describe
		remove a; Terminate b: b Terminating; SetDesired: desired 1; believes 3
		refresh; problem Panic; hangs`)) {
		got = append(got, f.Invariant)
	}
	// SizeAgrees and AsAsked are both certain as the step ends, and the wrong size is the likelier cause.
	want := []string{"NoCollateral", "HandsOff", "OncePerRemoval", "SizeAgrees", "AsAsked", "Panic"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAProblemIsPassedOn(t *testing.T) {
	findings := judge(`grow 1; problem Hang; hangs`).Findings
	if len(findings) != 1 || describe(findings[0]) != "by Grow []: a problem." ||
		!findings[0].Fatal || findings[0].Stacks != "stacks" {
		t.Errorf("got %+v", findings)
	}
}

func TestAHistoryThatEndsBeforeItsFirstStep(t *testing.T) {
	b := newBuilder([]string{"rules Budget=1 NoOrphans MaxSurge=0 MaxUnavailable=0"})
	b.addEffects(nil, workers, "desired 4")
	b.Add(b.now, history.Problem{Invariant: history.Misuse})
	if findings := check.Judge(b.History, b.rules).Findings; len(findings) != 1 || findings[0].Invariant != history.Misuse {
		t.Errorf("got %+v", findings)
	}
}

func TestInvariantsAreTheCheckersOwn(t *testing.T) {
	if names := check.Invariants(); !slices.Contains(names, "HandsOff") || slices.Contains(names, "") {
		t.Errorf("got %q", names)
	}
}
