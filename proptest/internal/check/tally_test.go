package check_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

func TestTally(t *testing.T) {
	type methods = map[string]int
	type fired = map[trace.Hazard]int
	for _, c := range []struct {
		name, history string
		want          history.Tally
	}{
		{"steps and calls", `
			start; Describe
			grow 1; SetDesired: desired 4
			remove a; Terminate a unmodelled; fails
			remove b; skipped
			shrink 1; unfit
			refresh; Describe; ReceiveMessage; Protect a fallback
			end`,
			history.Tally{
				Steps: 5, Calls: 6, Worked: 5, Applied: 1, Requests: 2, Fallback: map[string]int{"SetInstanceProtection": 200},
				Asked: methods{"Grow": 1, "Remove": 1, "Refresh": 1}, Done: methods{"Grow": 1, "Refresh": 1},
				Unmodelled: map[string]bool{"TerminateInstanceInAutoScalingGroup": true},
			}},
		{"beliefs", `
			start; believes 3
			revise; believes 3
			revise; believes 3..4
			other-grow 1; believes 3
			shrink 1`,
			history.Tally{
				Steps: 4, Requests: 1, Beliefs: 4, Vague: 1,
				Fired: fired{"SecondWriter": 1},
			}},
		{"runs", `wait 1m; run starts; run fails; run starts; run returns`,
			history.Tally{Steps: 1, Runs: 2, FailedRuns: 1}},
		{"hazards that strike", `
			restart
			interrupt a; skipped
			wait 1m; Describe throttle; Describe stale-read short-pages; held 1s; other-grow 1; interrupt b`,
			history.Tally{Steps: 3, Calls: 2, Worked: 2, Fired: fired{
				"Restarts": 1, "Throttling": 1, "StaleReads": 1, "ShortPages": 1,
				trace.Races: 3, "SecondWriter": 1, "Interruptions": 1,
			}}},
		{"hazards that need an instance to strike", `
			layout SlowBoots SlowTerminations
			fail-launches; launches-fail; others: activity done, activity failed, activity failed, activity launch-failed
			wait 1m; others: activity launch-failed, a Terminating, a Terminating:Wait, d Pending, d InService
			end; others: b Terminating, e Pending`,
			history.Tally{Steps: 2, Fired: fired{trace.LaunchFailures: 1, trace.SlowBoots: 1, trace.SlowTerminations: 1}}},
		{"and are off", `wait 1m; others: a Terminating, d Pending`, history.Tally{Steps: 1}},
	} {
		if diff := cmp.Diff(c.want, judge(c.history).Tally, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}
