package check_test

import "testing"

// Each request here goes too far, so that AsAsked shows whether it was excused.
func TestRequestsShareTheExcuses(t *testing.T) {
	expect(t, "AsAsked excused", `
		rules AsAsked
		group 0/3/9 a b c
		start; Describe`, []testCase{
		{"a write from a cache that another writer has outdated", `
			other-shrink 1
			grow 1; SetDesired: desired 4  => excused | another writer
			grow 1; SetDesired: desired 6  => too far`},
		{"a request that makes no write", `
			other-shrink 1
			grow 1  => excused | another writer`},
		{"a write after a fresh read in the same step", `
			other-shrink 1
			grow 1; Describe; SetDesired: desired 4  => too far`},
		{"no write after a fresh read", `
			other-shrink 1
			grow 1; Describe  => not far enough`},
		{"a change before the read", `grow 1; other-shrink 1; Describe  => excused`},
		{"a read after the write is too late", `
			other-shrink 1
			grow 1; SetDesired: desired 4; after 1m; Describe  => excused`},
		{"a change between the read and the write", `
			grow 1; Describe; other-shrink 1; SetDesired: desired 4  => excused`},
		{"a change after the write", `grow 1; SetDesired: desired 5; other-shrink 1  => excused`},
		{"a read too soon after a write", `
			other-shrink 1
			do; Protect a
			grow 1; Describe; SetDesired: desired 4  => excused`},
		{"a controller that was told of a failure should look first", `
			do; SetDesired lost-reply: desired 2; fails
			grow 1; SetDesired: desired 4  => too far`},
		{"also if that write landed late", `
			do; SetDesired late-write; fails
			wait 1m; later: desired 2
			grow 1; SetDesired: desired 4  => too far`},
		{"one that was told nothing of a late write need not", `
			do; SetDesired late-write
			wait 1m; later: desired 2
			grow 1; SetDesired: desired 4  => excused | after a late write`},
		{"unless the size is strict", `
			rules StrictSize
			do; SetDesired late-write
			wait 1m; later: desired 2
			grow 1; SetDesired: desired 4  => too far`},
		{"another group's excuse is no use", `
			driven batch 0/1/5 x
			other-grow 1 in=batch
			grow 1; SetDesired: desired 5  => too far`},
		{"a step that the controller has no method for is not counted", `
			other-shrink 1
			grow 1; unfit`},
	})
}

func TestRequestsBeforeTheFirstRead(t *testing.T) {
	expect(t, "AsAsked excused", `rules AsAsked`, []testCase{
		{"it could tell that it should look before it writes", `
			able Refresh
			grow 1; SetDesired: desired 1; DescribeTags  => the wrong way`},
		{"it may decline until its first refresh", `
			able Refresh
			grow 1  => excused | before its first read
			refresh; Describe
			grow 1  => not far enough
			restart
			grow 1  => excused`},
		{"but not once it has read", `
			able Refresh
			grow 1; Describe  => not far enough`},
		{"with no Refresh, doing nothing is not excused", `grow 1  => not far enough`},
		{"unless another writer has been at work", `
			other-grow 1
			grow 1  => excused`},
	})
}

func TestKeepGoingReportsAWrongSizeOnce(t *testing.T) {
	const shared = `
		rules AsAsked
		group 0/3/9 a b c
		start; Describe
		refresh; believes 4  => too high`
	expect(t, "SizeAgrees AsAsked excused", shared, []testCase{
		{"without it, what follows is blamed too", `grow 1; SetDesired: desired 5  => too far`},
		{"what follows is excused", `
			rules KeepGoing
			grow 1; SetDesired: desired 5  => excused | after a failure that was reported`},
		{"under StrictSize too", `
			rules KeepGoing StrictSize
			grow 1; SetDesired: desired 5  => excused`},
		{"a refresh that leaves it wrong does not end that", `
			rules KeepGoing
			refresh; Describe; believes 4
			grow 1; SetDesired: desired 5  => excused`},
		{"being right again does", `
			rules KeepGoing
			refresh; believes 3
			grow 1; SetDesired: desired 5  => too far`},
		{"the belief itself is still judged", `
			rules KeepGoing
			refresh; believes 5  => too high`},
	})
	expect(t, "SizeAgrees AsAsked excused", `rules AsAsked KeepGoing`, []testCase{
		{"a belief that was excused has not been reported", `
			start; Describe
			do; SetDesired lost-reply: desired 2; fails; believes 3  => excused
			grow 1; SetDesired: desired 4                            => too far`},
	})
}

func TestExcusesForALowering(t *testing.T) {
	expect(t, "NoCollateral OncePerRemoval", `start; Describe`, []testCase{
		{"a size from an outdated cache", `
			other-grow 1; others: d InService
			remove a; SetDesired: desired 2, picks a b`},
		{"the same after a fresh read", `
			other-grow 1; others: d InService
			remove a; Describe; SetDesired: desired 2, picks a b  => too much => scale-in`},
		{"no excuse covers deleting the group", `
			other-grow 1
			remove a b; Delete: deleting, picks a b c  => scale-in`},
		{"a late write that undoes a later change of another's", `
			grow 1; SetDesired late-write; fails
			other-grow 2; others: d InService, e InService
			wait 5s; later: desired 4, picks a`},
		{"a late write that undoes the controller's own", `
			grow 1; SetDesired late-write; fails
			grow 2; SetDesired: desired 5, d InService, e InService
			wait 5s; later 1: desired 4, picks a  => scale-in`},
		{"a late write after a change that it could have seen", `
			other-grow 1; others: d InService
			wait 1m
			remove a; Describe; SetDesired late-write; fails
			wait 5s; later: desired 3, picks b  => scale-in`},

		// These lower desired only under the other readings of capacity.Assumptions.
		{"a decrement for an instance that began to leave unseen", `
			wait 1m; others: a Terminating, d InService
			remove a; Terminate a: decrement 1, picks b`},
		{"also after an attempt that had no effect, and a write about another", `
			wait 1m; others: a Terminating, d InService, e InService
			remove a c; Terminate a throttle; Terminate c: c Terminating; Terminate a: decrement 1, picks b`},
		{"also after a write of another kind about it", `
			wait 1m; others: a Terminating, d InService
			remove a; Protect a; Terminate a: decrement 1, picks b`},
		{"one for an instance that another writer has removed unseen", `
			other-remove a
			remove a; Terminate a: decrement 1, picks b`},
		{"one for an instance that it had seen leaving", `
			wait 1m; others: a Terminating, d InService
			refresh; Describe
			remove a; Terminate a: decrement 1, picks b  => scale-in`},
		{"a late one for an instance that has begun to leave meanwhile", `
			remove a; Terminate a late-write; fails
			wait 5s; others: a Terminating, d InService; later: decrement 1, picks b`},
		{"a retry of a lost reply", `
			remove a; Terminate a lost-reply: decrement 1, a Terminating; Terminate a: decrement 1, picks b
				=> again => scale-in`},
		{"two late attempts, whatever others do meanwhile", `
			remove a; Terminate a late-write; Terminate a late-write; fails
			other-grow 1
			wait 5s; later 1: decrement 1, a Terminating; later 2: decrement 1  => again | for a,`},
	})
}
