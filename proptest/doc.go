// Package proptest finds bugs in code that drives EC2 Auto Scaling groups.
//
// A test wraps its controller in a few functions and calls [Check]. The harness generates traces: a group, then calls
// to the controller, waits, and [Hazards]. It runs each against a fresh [fake.Cloud] in
// virtual time, and judges the controller by what the cloud recorded. It learns where the controller calls AWS, and
// tries each hazard at each of those calls. When an [Invariant] breaks, it shrinks the trace and prints it as a short
// story, with a regression test to paste. [Spec.Known] turns that into a quick check against a baseline.
//
// The controller needs to know nothing of this module. It is given an aws.Config, and is driven in any mix of three
// ways: by imperative calls ([Controller.Grow], [Controller.Remove], [Controller.Refresh]), by [Controller.Reconcile]
// with a target that changes, or as one long [Controller.Run].
//
//	                    fails the test   returns a Result
//	generated traces    Check            Search
//	one stored trace    Replay           Play
//
// # Time and goroutines
//
// Each trace runs in a testing/synctest bubble of its own, so time.Now, timers and sleeps are virtual and agree with
// the cloud. A controller that needs sockets sets [Spec.ManualClock]. The traces of one search run one after another,
// unless [Spec.Parallel] is set, and so do the controller's methods, apart from Run and [Controller.Concurrent].
//
// A hang, a panic or a leaked goroutine is a [Failure] like any other. The exception is a panic in a goroutine that the
// controller starts by itself, which no Go code can catch: hand such a loop to the harness as [Controller.Run].
//
// # No real account
//
// While a search or a replay runs, the process's AWS environment variables are replaced, and its shared config files
// hidden. A client that is built from them, and not from [Env.Config], is stopped before its request leaves, as [Misuse].
//
// # Flags
//
// The flags and environment variables of pgregory.net/rapid apply:
//
//	-rapid.checks      traces to generate (100; a fifth of that with -short), each with its variations
//	-rapid.steps       length of a long trace (30; half that with -short); most are shorter
//	-rapid.seed        repeats a search, and overrides Spec.Seed
//	-rapid.shrinktime  most time to spend on shrinking one failure (30s)
//	-rapid.nofailfile  stops Check from saving a failed trace under testdata/rapid, where later runs try it first
//	-rapid.failfile    a saved trace for Check to try first
//	-rapid.v           logs the story of every run
package proptest
