package check_test

import "testing"

func TestQuiet(t *testing.T) {
	expect(t, "Quiet", `rules Quiet`, []testCase{
		{"it is opt-in", `
			rules Quiet=false
			end; SetDesired`},
		{"it has stopped writing", `
			reconcile; SetDesired
			end; Describe`},
		{"each write that goes on", `
			end; SetDesired; Protect a
				=> writes | [SetDesiredCapacity] | 2h after faults stopped => writes | [SetInstanceProtection]`},
	})
}
