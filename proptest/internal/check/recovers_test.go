package check_test

import (
	"testing"

	"github.com/asgkit/asgkit/proptest/internal/check"
)

func TestRecovers(t *testing.T) {
	expect(t, "Recovers", `
		rules Recovers
		target 0/4/5
		wait 1m
		reconcile; SetDesired throttle`, []testCase{
		{"it is opt-in", `
			rules Recovers=false
			end; fact size 3
			faultless; fact size 4`},
		{"the same end", `
			end; fact size 4
			faultless; fact size 4`},
		{"another end", `
			end; fact size 3  => size | in the end size is 3, but without the faults it would be 4
			faultless; fact size 4
			faultless; fact size 4`},
		{"something left over", `
			end; fact Launch suspended  => Launch | is suspended, but without the faults it would be none
			faultless`},
		{"something missing", `
			end  => hook | hook is none
			faultless; fact hook there`},
		{"what differs without faults too is left out", `
			end; fact stamp 1; fact tag old  => tag
			faultless; fact stamp 2; fact tag new
			faultless; fact stamp 3; fact tag new`},
		{"an instance from before the fault is left on the old template", `
			end; outdated 59s  => the launch template of the instances from before the fault
			faultless`},
		{"one from after it", `
			end; outdated 1m
			faultless`},
		{"nothing to compare with", `end; fact size 3`},
		{"a run that was cut short", `faultless; fact size 4`},
		{"the other run was", `
			end; fact size 3
			faultless; cut-short`},
		{"the cloud is not at rest", `
			end; fact size 3; restless
			faultless; fact size 4`},
		{"the goal changes after the fault", `
			target 0/2/5
			end; fact size 3
			faultless; fact size 4`},
	})
}

func TestNeedsFaultless(t *testing.T) {
	const recovers, noOrphans, fault = "rules Recovers\n", "rules NoOrphans\n", "reconcile; SetDesired throttle\n"
	for text, want := range map[string]bool{
		recovers + fault + "end":                                true,
		recovers + "restart\nend":                               true,
		recovers + "other-grow 1\n" + fault + "refresh\nend":    true,
		recovers + fault:                                        false,
		recovers + "reconcile; held 1m\nend":                    false,
		recovers + "grow 1; SetDesired throttle\nend":           false,
		recovers + fault + "reconcile; other-grow 1\nend":       false,
		noOrphans + fault + "revise\nend; suspended Launch":     true,
		noOrphans + fault + "end":                               false,
		noOrphans + "reconcile; Suspend\nend; suspended Launch": false,
		fault + "end; suspended Launch":                         false,
	} {
		if got := check.NeedsFaultless(build(text)); got != want {
			t.Errorf("got %v for:\n%s", got, text)
		}
	}
}
