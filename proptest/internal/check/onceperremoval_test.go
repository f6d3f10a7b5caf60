package check_test

import "testing"

func TestOncePerRemoval(t *testing.T) {
	expect(t, "OncePerRemoval", `start; Describe`, []testCase{
		{"one decrement each", `
			remove a; Terminate a: decrement 1, a Terminating
			remove b c; Terminate b c: decrement 1, b Terminating, decrement 1, c Terminating`},
		{"one lowering each", `
			remove a; SetDesired: desired 2
			remove b c; SetDesired: desired 0`},
		{"a lowering and then a decrement", `
			remove a; SetDesired: desired 2; Terminate a: decrement 1, a Terminating
				=> again | by Remove [TerminateInstanceInAutoScalingGroup] | from 2 to 1 for a,`},
		{"a decrement and then a lowering", `
			remove a; Terminate a: decrement 1, a Terminating; SetDesired: desired 1
				=> too much | from 2 to 1, which is 1 more than removing a`},
		{"a lowering by too much", `remove a; SetDesired: desired 0  => too much | which is 2 more`},
		{"a request that is repeated", `
			remove a; SetDesired: desired 2
			remove a; SetDesired: desired 1  => too much`},
		{"a repeated decrement", `
			remove a; Terminate a: decrement 1, a Terminating
			remove a; Terminate a: decrement 1  => again | for a,`},
		{"the repeated one is found in a batch", `
			remove a; Terminate a: decrement 1, a Terminating
			remove a b; Terminate a b: decrement 1, decrement 1, b Terminating  => again | for a,`},
		{"a first decrement for one that is leaving", `
			remove a; Terminate a: a Terminating; Terminate a: decrement 1
			remove a; Terminate a: decrement 1  => again`},
		{"standby and then termination", `
			remove a; EnterStandby a: decrement 1, a Standby; Terminate a: decrement 1, a Terminating  => again`},
		{"back from standby, it may be removed again", `
			remove a; EnterStandby a: decrement 1, a Standby
			do; ExitStandby a: increment 1, a Pending, a InService
			remove a; Terminate a: decrement 1, a Terminating`},
		{"another change of one in service is no return", `
			remove a; SetDesired: desired 2; Protect a: a protected; Terminate a: decrement 1, a Terminating
				=> again`},
		{"a rise gives one in service its place again", `
			remove a; SetDesired: desired 2
			grow 1; SetDesired: desired 3
			remove a; Terminate a: decrement 1, a Terminating`},
		{"but not one that has left", `
			remove a; Terminate a: decrement 1, a Terminating
			grow 1; SetDesired: desired 3
			remove a; SetDesired: desired 2  => too much`},
		{"a change of max is neither", `
			remove a; SetDesired: desired 2; Update: max 4; Terminate a: decrement 1, a Terminating  => again`},
		{"another writer's decrement counts", `
			other-remove a
			remove a; Describe; SetDesired: desired 1  => too much`},
		{"but is not the controller's fault", `
			remove a; SetDesired: desired 2
			other-remove a
			wait 1m; others: decrement 1`},
		{"another writer's lowering is no removal", `
			remove a; other-shrink 1; Terminate a: decrement 1, a Terminating`},
		{"weights", `
			group 0/6/9 a*2 b*2 c*2
			remove a; SetDesired: desired 4
			remove b; SetDesired: desired 1  => too much | which is 1 more`},
		{"a weight may be taken in parts", `
			group 0/4/5 a*2 b*2
			remove a; SetDesired: desired 3; SetDesired: desired 2
			remove a; SetDesired: desired 1  => too much | which is 1 more`},
		{"a lowering is put down to no more instances than it needs", `
			remove a b; SetDesired: desired 2; Terminate b: decrement 1, b Terminating`},
		{"it may make up for an earlier removal", `
			remove a; Terminate a: a Terminating
			remove b; SetDesired: desired 1`},
		{"its own instances come first", `
			remove a; Terminate a throttle; fails
			remove b; SetDesired: desired 2
			remove a; Terminate a: decrement 1, a Terminating`},
		{"not for one that was put back to work", `
			remove a; drain a; undrain a; fails
			remove b; SetDesired: desired 1  => too much`},
		{"which does not hide the others", `
			remove a; drain a; undrain a; fails
			remove b; SetDesired: desired 2`},
		{"nor for one in another group", `
			driven batch 0/1/5 x
			remove x in=batch; fails
			remove b; SetDesired: desired 1  => too much`},
		{"a placeholder is not held to an amount", `
			remove a node-1; SetDesired: desired 1; Terminate a: decrement 1, a Terminating`},
		{"a shrink is no removal", `
			remove a; fails
			shrink 2; SetDesired: desired 1
			remove a; Terminate a: decrement 1, a Terminating`},
		{"even beside one", `
			group 0/4/5 a b c
			shrink 1; meanwhile remove a; SetDesired: desired 3; second Terminate a: decrement 1, a Terminating`},
		{"a late write lowers from a size that it could not know", `
			remove a; SetDesired late-write; fails
			grow 2; SetDesired: desired 5
			wait 5s; later 1: desired 2`},
		{"deleting the group", `remove a; Delete: deleting`},
		{"Reconcile is not judged without Drains", `
			able Reconcile
			reconcile; drain a; SetDesired: desired 2; Terminate a: decrement 1, a Terminating`},
		{"with Drains it is", `
			able Reconcile Drains
			reconcile; drain a; SetDesired: desired 2; Terminate a: decrement 1, a Terminating
				=> again | by Reconcile`},
		{"but may lower desired for reasons of its own", `
			able Reconcile Drains
			reconcile; SetDesired: desired 1`},
		{"and so is Run", `
			able Run Drains
			wait 1m; run starts; drain a; SetDesired: desired 2; Terminate a: decrement 1, a Terminating
				=> again | by Run`},
	})
}

// A decrement goes with the next change of an instance only if that change is its own.
func TestWhichInstanceADecrementIsFor(t *testing.T) {
	expect(t, "OncePerRemoval", `
		start; Describe
		remove a; Terminate a: decrement 1, a Terminating`, []testCase{
		{"not one that a scale-in takes", `remove a; Terminate a: decrement 1, picks b  => again | for a,`},
		{"not one that the next call changes", `
			remove a b; Terminate a: decrement 1; Terminate b: b Terminating  => again`},
		{"not one that AWS changes", `remove a; Terminate a: decrement 1; others: b unhealthy  => again`},
		{"not one that an earlier decrement was for", `
			remove b; Detach b: decrement 1, b Detaching
			wait 1m
			remove a; Terminate a: decrement 1; later 2: b Gone  => again | for a,`},
		{"another goroutine may come between the two", `remove b; Terminate b: decrement 1, drain c, b Terminating`},
		{"not one that was terminating already", `
			remove b; Terminate b: b Terminating
			remove a; Terminate a: decrement 1, b Terminating:Wait  => again`},
	})
}
