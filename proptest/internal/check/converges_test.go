package check_test

import "testing"

func TestConverges(t *testing.T) {
	expect(t, "Converges", ``, []testCase{
		{"the goal is met", `end; goal met; SetDesired`},
		{"it is not", `end; goal unmet  => Converges | the goal is not met 2h after faults stopped: it failed`},
		{"there is none", `end; SetDesired refused`},
		{"a refused write goes on", `end; goal met; Protect a; SetDesired refused  => refused | [SetDesiredCapacity]`},
		{"a refused write has stopped", `
			reconcile; SetDesired refused
			end; goal met`},
		{"Run has returned", `
			able Run
			wait 1m; run starts; run returns
			end; goal unmet  => Converges | Run has returned`},
		{"with the goal met", `
			able Run
			wait 1m; run starts; run returns
			end; goal met`},
		{"Run has been started again", `
			able Run
			wait 1m; run starts; run fails; run starts
			end; goal unmet  => Converges | after faults stopped`},
		{"Reconcile outlasts Run", `
			able Run Reconcile
			wait 1m; run starts; run returns
			end; goal unmet  => Converges | after faults stopped`},
	})
}
