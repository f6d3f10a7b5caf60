package asgclient_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// Each trace violates a property when the rule that it is named for is taken out of the client.
func TestRegressionTraces(t *testing.T) {
	plain := setup{Desired: 3, Max: 9}
	late, stale := faults{Write: "late", Delay: window}, faults{Read: "stale", Staleness: window}
	for name, trace := range map[string]struct {
		setup setup
		steps []step
	}{
		"rule 1, the SDK does not resend": {
			setup{Desired: 3, Max: 9, Dialect: dialect{RepeatDecrements: true}},
			[]step{{Op: "remove", Nth: []int{0}, faults: faults{Write: "lost"}}},
		},
		"rule 2, the range widens before sending": {plain, []step{{Op: "grow", N: 1}}},
		"rule 3, an acknowledgement proves no decrement": {plain, []step{
			{Op: "unhealthy", Nth: []int{0}},
			{Op: "sleep", For: window},
			{Op: "remove", Nth: []int{1}}, // the same one, now that it has a replacement
		}},
		"rule 3, no instance is sent twice": {plain, []step{{Op: "remove", Nth: []int{0}}, {Op: "remove", Nth: []int{0}}}},
		"rule 4, no write follows one in doubt": {plain, []step{
			{Op: "set", N: 5, faults: late},
			{Op: "set", N: 2},
			{Op: "sleep", For: window + 1},
		}},
		"rule 5, an early read is not believed": {plain, []step{{Op: "grow", N: 1}, {Op: "refresh", faults: stale}}},
		"a late write takes a second window to show": {plain, []step{
			{Op: "set", N: 5, faults: late},
			{Op: "grow", N: 1, faults: stale},
		}},
		"a restart waits for the old process's write": {plain, []step{
			{Op: "set", N: 5, faults: late},
			{Op: "restart", faults: stale},
			{Op: "sleep", For: window + 1},
		}},
		"a refused batch may have been applied in part": {
			setup{Min: 2, Desired: 3, Max: 9, Dialect: dialect{PartialBatches: true}},
			[]step{{Op: "remove", Nth: []int{0, 1}}},
		},
		"an instance found to be leaving stays removed": {plain, []step{
			{Op: "set", N: 0},
			{Op: "refresh"},
			{Op: "remove", Nth: []int{0}},
			{Op: "refresh", faults: stale},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			onEachServer(t, func(t *testing.T, start newServer) {
				require.NoError(t, runTrace(t, start, trace.setup, trace.steps, &tally{}))
			})
		})
	}
}
