package check_test

import (
	"strings"
	"testing"

	"github.com/asgkit/asgkit/proptest/internal/check"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

func TestIdle(t *testing.T) {
	const grows = "grow 1; SetDesired: desired 4\n"
	for _, c := range []struct {
		name, history string
		runs          int
		want          string
	}{
		{"no call after New",
			"grow 1", 1, "in 1 step the controller made no API call after New: does the Controller have a method"},
		{"nothing to do", "able Reconcile\nreconcile", 2, "If it rightly had nothing to do"},
		{"it only reads", "able Reconcile\nreconcile; Describe", 5, ""},
		{"Run always fails", "wait 1m; run starts; Describe; run fails", 1, "Run returned an error every time"},
		{"but does some work", "wait 1m; run starts; Protect a; run fails", 1, ""},
		{"Run returns nil", "wait 1m; run starts; Describe; run returns", 1, ""},
		{"Remove always fails while Grow works", grows + "remove a; fails", 5,
			"Remove (5 times) was asked for something valid, with no fault in the way"},
		{"Reconcile's work is not that of a Grow that fails",
			"grow 1; fails\nreconcile; SetDesired: desired 4", 5, "Grow (5 times)"},
		{"and nothing else writes either", "remove a; Describe; fails", 5, "never once did it: none of 5 requests"},
		{"too seldom to tell", grows + "remove a; fails", 4, ""},
		{"it works once", grows + "remove a; fails\nremove b; Terminate b: b Terminating", 5, ""},
		{"the adapter ends it through the cloud", grows + "remove a; fails\nremove b; others: b Terminating", 5, ""},
		{"it returns nil and does nothing", grows + "remove a", 5, "Remove (5 times)"},
		{"it is never asked for anything valid", "group 3/3/5 a b c\n" + grows + "remove node-1; fails", 5, ""},
		{"other methods always fail",
			grows + "refresh; Describe; fails\ndo; fails", 5, "Refresh (5 times) and action (5 times)"},
		{"one fails after doing something", "reconcile; Protect a; fails", 5, ""},
		{"one fails only with a fault", "refresh; Describe throttle; fails", 5, ""},
		{"one is skipped, or missing", grows + "do; skipped\nrefresh; unfit; fails\nrestart; fails", 5, ""},
		{"no request had room",
			"group 3/3/3 a b c\ngrow 1; SetDesired refused; fails", 2, "If the group rightly left no room"},
	} {
		outcome, total := judge("start; Describe\n"+c.history), history.NewTally()
		for range c.runs {
			total.Add(outcome.Tally)
		}
		if got := check.Idle(total, outcome.Able, workers); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
