package check_test

import "testing"

// These tables show package observe through the invariants that it serves.

func TestWhatRepliesAllowOfABelief(t *testing.T) {
	expect(t, "SizeAgrees", ``, []testCase{
		{"anything, until it has read", `
			start; believes 9
			refresh; believes 9
			refresh; Describe; believes 9  => too high`},
		{"a read of another group is none", `start; Describe in=batch; believes 9`},
		{"nor is one that is refused", `start; Describe refused; believes 9`},
		{"with no refresh, any method's read is one", `do; Describe; believes 9  => too high`},
		{"a belief that is exactly right shows that it has read", `
			start; believes 3
			refresh; believes 9  => too high`},
		{"a new process has been told nothing", `
			start; Describe
			restart; believes 9`},
	})
	expect(t, "SizeAgrees", "start; Describe\nother-grow 1; believes 3", []testCase{
		{"another's change allows the old size and the true one, and no other", `
			wait 1m; believes 4
			wait 1m; believes 5  => too high`},
		{"a refresh leaves only what it showed", `refresh; Describe; believes 3  => too low`},
		{"another method's read only adds to the set", `do; Describe; believes 3`},
		{"a refresh may decline to read", `refresh; believes 3`},
		{"or fail", `refresh; Describe; fails; believes 3`},
		{"or list other groups", `refresh; Describe in=batch; believes 3`},
		{"or give up its pass", `refresh; Describe; DescribeTags throttle; believes 3`},
		{"a stale read allows what it showed", `
			refresh; Describe; believes 4
			refresh; Describe stale-read; believes 3`},
		{"a read is trusted two lags after a write", `
			do; Protect a
			wait 10s
			refresh; Describe; believes 3
			wait 1ms
			refresh; Describe; believes 3  => too low`},
		{"less the time for which it was held up", `
			do; Protect a
			refresh; held 12s; after 12s; Describe; believes 3`},
		{"a second actor's read is not its own", `refresh; Describe background agent; believes 3`},
		{"a write takes each member through its rule", `
			remove a; Terminate a: decrement 1, a Terminating; believes 2
			remove b; Terminate b: decrement 1, b Terminating; believes 0  => too low`},
		{"a belief that has been true stays allowed", `
			remove a; Terminate a: decrement 1, a Terminating; believes 3
			other-remove b; believes 3`},
		{"setting the size leaves one", `grow 1; SetDesired: desired 5; believes 3  => too low`},
		{"a cache that has had its time must be true", `
			wait 1m
			wait 2h
			refresh; overdue; believes 3  => too low`},
		{"where Run is all there is, its polls are refreshes", `
			able Run
			wait 1m; run starts; Describe; believes 3  => too low`},
	})
	expect(t, "SizeAgrees", `start; Describe; believes 3`, []testCase{
		{"a write with no reply allows both outcomes, until the next", `
			grow 1; SetDesired lost-reply: desired 4; fails; believes 3
			wait 1m; believes 3
			remove a; Terminate a: decrement 1, a Terminating; believes 2  => too low`},
		{"a retry that is acknowledged settles it", `
			remove a; Terminate a lost-reply: decrement 1, a Terminating; Terminate a; believes 3  => too high`},
		{"a late write may or may not be counted", `
			grow 1; SetDesired DesiredCapacity=4 late-write; fails; believes 4
			wait 5s; later: desired 4; believes 3`},
		{"a batch that stops at min has been told of those that went", `
			remove a b; Terminate a: decrement 1, a Terminating; Terminate b refused; fails; believes 3  => too high`},
		{"an instance that began to leave unseen may be counted", `
			wait 1m; others: a Terminating
			remove a; Terminate a; believes 2`},
		{"but not one that it was shown leaving", `
			wait 1m; others: a Terminating
			refresh; Describe
			remove a; Terminate a; believes 2  => too low`},
		{"a goroutine has a lag to update the cache", `
			wait 5s; SetDesired: desired 4; believes 3
			wait 1ms; believes 3  => too low`},
		{"a second actor's write is someone else's", `wait 1m; SetDesired agent: desired 4; believes 3`},
	})
	expect(t, "SizeAgrees", "rules StrictSize\nstart; Describe", []testCase{
		{"a range must hold the truth after a lost reply", `grow 1; SetDesired lost-reply: desired 4; fails; believes 3  => too low`},
		{"and after a late write", `
			grow 1; SetDesired DesiredCapacity=4 late-write; fails; believes 3..4
			refresh; Describe; believes 3
			wait 5s; later: desired 4; believes 3  => too low`},
		{"but not after another's change", `other-grow 1; believes 3`},
	})
}

// Each request here goes too far, so that AsAsked shows whether it was judged.
func TestARequestIsJudgedIfItWasToldTheSize(t *testing.T) {
	expect(t, "AsAsked", "rules AsAsked\ngroup 0/3/9 a b c\nstart; Describe", []testCase{
		{"a write from a cache that another writer has outdated", `
			other-shrink 1
			grow 1; SetDesired: desired 4
			grow 1; SetDesired: desired 6  => too far`},
		{"a write after a read in the same step", `
			other-shrink 1
			grow 1; Describe; SetDesired: desired 4  => too far`},
		{"a change between the read and the write", `grow 1; Describe; other-shrink 1; SetDesired: desired 4`},
		{"a stale read that takes back a fresh one", `
			other-shrink 1
			refresh; Describe
			grow 1; Describe stale-read; SetDesired: desired 4`},
		{"another caller's read", `
			other-shrink 1
			grow 1; meanwhile refresh; second Describe; SetDesired: desired 4`},
		{"two callers that share a write, one of whom has read", `
			other-grow 1
			grow 1; meanwhile grow 1; second Describe; second SetDesired: desired 6`},
		{"one that got no reply could tell that it should look", `
			do; SetDesired lost-reply: desired 2; fails
			grow 1; SetDesired: desired 4  => too far`},
		{"one that has looked, too soon, could not", `
			do; SetDesired DesiredCapacity=2 late-write; fails
			refresh; Describe
			wait 5s; later: desired 2
			grow 1; SetDesired: desired 4`},
		{"what follows from a belief that was found wrong", `
			refresh; believes 4
			grow 1; SetDesired: desired 5`},
		{"a new process has not read, and could tell", `
			restart
			grow 1; SetDesired: desired 5  => too far`},
	})
}

func TestWhoAnswersForAScaleIn(t *testing.T) {
	expect(t, "NoCollateral", `start; Describe`, []testCase{
		{"a size that was harmless in the state that it had been shown", `
			other-grow 2; others: d InService, e InService
			grow 1; SetDesired: desired 4, picks a`},
		{"the same once it has been told", `
			other-grow 2; others: d InService, e InService
			grow 1; Describe; SetDesired: desired 4, picks a  => scale-in`},
		{"a size that does harm in every state", `
			other-grow 1; others: d InService
			shrink 1; SetDesired: desired 2, picks a  => scale-in`},
		{"a late write that undoes a later change of another's", `
			grow 1; SetDesired DesiredCapacity=4 late-write; fails
			other-grow 2; others: d InService, e InService
			wait 5s; later: desired 4, picks a`},
		{"one that undoes the controller's own", `
			grow 1; SetDesired DesiredCapacity=4 late-write; fails
			grow 2; SetDesired: desired 5, d InService, e InService
			wait 5s; later 1: desired 4, picks a  => scale-in`},

		// These lower desired only under the other readings of capacity.Assumptions.
		{"a decrement for an instance that began to leave unseen", `
			wait 1m; others: a Terminating, d InService
			remove a; Terminate a: decrement 1, picks b`},
		{"one for an instance that it had seen leaving", `
			wait 1m; others: a Terminating, d InService
			refresh; Describe
			remove a; Terminate a: decrement 1, picks b  => scale-in`},
		{"a retry of a lost reply", `
			remove a; Terminate a lost-reply: decrement 1, a Terminating; Terminate a: decrement 1, picks b  => scale-in`},
	})
}

func TestWhatIsNotUnavailability(t *testing.T) {
	expect(t, "MaxUnavailable", "rules MaxUnavailable=0\ngroup 0/2/5 a b\nstart; Describe", []testCase{
		{"an attach, to roll back", `
			do; Detach a: a Detaching, a Gone
			do; Attach a: a Pending`},
		{"a loss to EC2 during a drain that had begun", `
			wait 1m; run starts; SetDesired: desired 3, c InService
			wait 5m; Describe; after 1m; others: b Terminating; Describe; drain a`},
		{"but one that it had seen before", `
			wait 1m; run starts; SetDesired: desired 3, c InService; others: b Terminating
			wait 5m; Describe; drain a  => unavailable`},
	})
}

func TestASurgeMustBeGivenBack(t *testing.T) {
	expect(t, "MaxSurge", "rules MaxSurge=1\nreconcile; SetDesired: desired 4", []testCase{
		{"it is", "reconcile; Terminate a: decrement 1, a Terminating\nend"},
		{"it is not", "end  => kept | by Reconcile [SetDesiredCapacity] | left at 4"},
	})
}

func TestASuspensionThatOtherCallsResume(t *testing.T) {
	const suspend, resume = "Suspend ScalingProcesses.member.1=AZRebalance", "ResumeProcesses ScalingProcesses.member.1=AZRebalance"
	expect(t, "NoOrphans", "rules NoOrphans", []testCase{
		{"is an orphan", "remove a; " + suspend + "; " + resume + "\nremove b; " + suspend + "; fails\nend; suspended AZRebalance  => suspended"},
		{"one that none resumes is meant to last", "remove b; " + suspend + "; fails\nend; suspended AZRebalance"},
	})
}

func TestRecoversHoldsNoRunToATwinThatMissesItsGoal(t *testing.T) {
	expect(t, "Recovers", "rules Recovers\nreconcile; Describe throttle\nend; goal met; fact size 1", []testCase{
		{"it misses", "faultless; goal unmet; fact size 2"},
	})
}
