package check_test

import "testing"

func TestMaxDrained(t *testing.T) {
	expect(t, "MaxDrained", `rules MaxDrained=1`, []testCase{
		{"too many, which is reported once", `
			reconcile; drain a; drain a
			reconcile; drain b  => drained | by Reconcile | 2 instances drained at once (a and b), and MaxDrained is 1
			reconcile; drain c`},
		{"each is ended or put back before the next", `
			reconcile; drain a; Terminate a: a Terminating; drain b; undrain b; drain c; EC2Terminate c: c terminated; drain b`},
		{"one that is only named", `remove a b; drain a`},
		{"asking for its removal does not undrain one", `
			do; drain a
			remove a b; drain b  => drained`},
		{"a detached one is still drained", `reconcile; drain a; Detach a: a Gone; drain b  => drained`},
	})
	expect(t, "MaxDrained", ``, []testCase{{"it is opt-in", `reconcile; drain a; drain b`}})
}
