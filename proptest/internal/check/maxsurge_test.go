package check_test

import "testing"

func TestMaxSurge(t *testing.T) {
	expect(t, "MaxSurge", `
		rules MaxSurge=1
		able Reconcile
		group 0/3/9 a b c`, []testCase{
		{"desired rises on every pass, which is reported once", `
			reconcile; SetDesired: desired 4
			reconcile; SetDesired: desired 5
				=> surge | by Reconcile [SetDesiredCapacity] | to 5, which is 2 over its size of 3
			reconcile; SetDesired: desired 6`},
		{"a launch follows at once", `reconcile; SetDesired: desired 5, d Pending  => surge`},
		{"another write takes it back", `
			reconcile; SetDesired late-write; SetDesired late-write
			wait 5s; later 1: desired 5; later 2: desired 3  => surge`},
		{"what the call began takes it back later", `
			reconcile; StartInstanceRefresh
			wait 1h; later: desired 5; after 1m; later: desired 3  => surge`},
		{"the run is cut short just then", `
			reconcile; SetDesired late-write
			wait 5s; later: desired 5; hangs  => surge`},
		{"zero is a limit", `
			rules MaxSurge=0
			wait 1m; SetDesired: desired 4  => surge`},
		{"those that it detaches or puts in standby count", `
			reconcile; Detach a: a Detaching, a Gone
			reconcile; EnterStandby b: b EnteringStandby  => surge | [EnterStandby] | to 5`},
		{"by weight", `
			group 0/4/9 a*2 b*2
			reconcile; Detach a: a Detaching  => surge | to 6`},
		{"with a decrement they add nothing", `
			reconcile; Detach a b: decrement 1, a Detaching, decrement 1, b Detaching`},
		{"nor does coming back", `
			rules MaxSurge=0
			reconcile; EnterStandby a: decrement 1, a Standby
			reconcile; ExitStandby a: increment 1, a Pending`},
		{"those that have been ended, or are warm, do not count", `
			reconcile; Detach a: a Detaching, a Gone; EC2Terminate a: a terminated
			reconcile; Terminate b: b Terminating; Terminate c: c Warmed:Running; SetDesired: desired 4`},
		{"nor do those that others have set aside", `
			group 0/2/9 a b c:Standby
			wait 1m; others: a Standby
			reconcile; SetDesired: desired 3`},
		{"a target moves the size", `
			target 0/5/9
			reconcile; SetDesired: desired 6
			reconcile; SetDesired: desired 7  => surge | size of 5`},
		{"a later target does not", `
			reconcile; SetDesired: desired 5  => surge
			target 0/5/9`},
		{"a request does", `
			grow 3; SetDesired: desired 6
			reconcile; SetDesired: desired 7
			reconcile; SetDesired: desired 8  => surge | size of 6`},
		{"and so does another writer", `
			other-grow 2
			reconcile; SetDesired: desired 6
			reconcile; SetDesired: desired 7  => surge | size of 5`},
		{"by as much as that one raises it", `
			reconcile; SetDesired: desired 2
			other-grow 2
			reconcile; SetDesired: desired 6`},
		{"a lower target leaves time to get there", `
			target 0/1/9
			reconcile; SetDesired: desired 4`},
		{"other groups do not count", `
			driven batch 0/1/9 x
			other-grow 5 in=batch
			reconcile; SetDesired in=batch: desired 9
			reconcile; SetDesired: desired 5  => surge`},
		{"a Run may create the group", `
			able Reconcile=false Run
			absent 0/3/9
			wait 1m; run starts; Create: desired 3`},
		{"the size of a group that Reconcile creates is the first target", `
			absent 0/3/9
			reconcile; Create: desired 4
			reconcile; SetDesired: desired 5  => surge | size of 3`},
	})
	expect(t, "MaxSurge", ``, []testCase{{"it is opt-in", `reconcile; SetDesired: desired 5`}})
}
