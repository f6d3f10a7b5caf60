package check_test

import "testing"

// In these tables a belief of 9 is one that is plainly wrong, so that each line shows whether it was judged.

func TestExcuseAtTheStart(t *testing.T) {
	expect(t, "SizeAgrees excused", ``, []testCase{
		{"it lasts until a refresh reads", `
			start; believes 9               => excused | before its first read
			refresh; believes 9             => excused
			refresh; Describe; believes 9   => too high`},
		{"a read by New ends it", `start; Describe; believes 9  => too high | by New`},
		{"a listing of all groups is a read", `start; Describe in=all; believes 9  => too high`},
		{"a read of another group is not", `start; Describe in=batch; believes 9  => excused`},
		{"nor is one that is refused", `start; Describe refused; believes 9  => excused`},
		{"with no refresh, any method's read ends it", `do; Describe; believes 9  => too high`},
		{"unless the method fails", `do; Describe; fails; believes 9  => excused`},
		{"or there is a Refresh", `
			able Refresh
			do; Describe; believes 9  => excused`},
		{"or a Reconcile", `
			able Reconcile
			do; Describe; believes 9  => excused`},
		{"a belief that is exactly right shows that it has read", `
			start; believes 3
			refresh; believes 9  => too high`},
		{"with no list, it is not surprised by an instance in service", `
			start; believes 3
			do; Terminate a; believes 2  => too low`},
		{"a range that holds the truth does not", `start; believes 0..5  => excused`},
		{"nor does being right by another writer's doing", `
			other-grow 1; believes 4  => excused | before its first read`},
		{"nor by a late write's", `
			refresh; SetDesired late-write; fails
			wait 1m; later: desired 4; believes 4     => excused | before its first read`},
		{"being right ends no other excuse", `
			refresh; Terminate a lost-reply: decrement 1, a Terminating; fails; believes 2
				=> excused | a write and an error`},
		{"a restart begins it again, and ends the others", `
			start; Describe
			other-grow 1
			restart; believes 9  => excused | before its first read`},
		{"to a new process, the last one's write is someone else's", `
			start; Describe
			grow 1; SetDesired: desired 4
			restart; Describe
			refresh; Describe stale-read; believes 3  => excused | another writer`},
		{"so is one that lands after the restart", `
			start; Describe
			grow 1; SetDesired late-write; fails
			restart; Describe
			wait 1m; later: desired 4; believes 3  => excused | another writer`},
	})
}

func TestExcuseForAnotherWriter(t *testing.T) {
	const shared = `
		start; Describe
		other-grow 1; believes 9  => excused | after another writer's change`
	expect(t, "SizeAgrees excused", shared, []testCase{
		{"a fresh refresh ends it", `refresh; Describe; believes 9  => too high`},
		{"so does a reconcile", `reconcile; Describe; believes 9  => too high`},
		{"short pages are no fault", `refresh; Describe short-pages; believes 9  => too high`},
		{"setting the size ends it", `refresh; SetDesired: desired 5; believes 9  => too high`},
		{"even with another write after", `refresh; SetDesired: desired 5; Protect a; believes 9  => too high`},
		{"setting another group's does not", `refresh; SetDesired in=batch; believes 9  => excused`},
		{"nor does a refused write", `refresh; SetDesired refused; believes 9  => excused`},
		{"nor a decrement", `refresh; Terminate a: decrement 1, a Terminating; believes 9  => excused`},
		{"nor a size that is overtaken", `refresh; SetDesired: desired 5; other-shrink 1; believes 9  => excused`},
		{"nor one that is overtaken before its reply", `refresh; SetDesired: desired 5, others: desired 4; believes 9  => excused`},
		{"nor time", `wait 1h; believes 9  => excused`},
		{"nor a read by an action", `do; Describe; believes 9  => excused`},
		{"a refresh may decline to read", `refresh; believes 9  => excused`},
		{"a refresh that fails", `refresh; Describe; fails; believes 9  => excused`},
		{"a refresh that meets a fault", `refresh; Describe throttle; Describe; believes 9  => excused`},
		{"a stale read", `refresh; Describe stale-read; believes 9  => excused`},
		{"a read that is overtaken", `refresh; Describe; other-grow 1; believes 9  => excused`},
		{"a read that may have been overtaken", `refresh; Describe; other-grow 1; Describe; believes 9  => excused`},
		{"a later page", `refresh; Describe NextToken=2; believes 9  => excused`},
		{"a slow reply", `refresh; Describe slow; believes 9  => excused`},
		{"a read by a second actor", `refresh; Describe background as=agent; believes 9  => excused`},
		{"a size set by a second actor", `refresh; SetDesired background as=agent; believes 9  => excused`},
		{"a refresh beside another caller", `do; meanwhile refresh; second Describe; believes 9  => excused`},
		{"a read is trusted more than two lags after a write", `
			do; Protect a
			wait 10s
			refresh; Describe; believes 9  => excused
			wait 1ms
			refresh; Describe; believes 9  => too high`},
		{"the time for which the harness held the read up does not count", `
			do; Protect a
			refresh; held 12s; after 12s; Describe; believes 9  => excused`},
		{"a refresh loses the excuse once its cache has had time to expire", `
			wait 1m
			wait 2h
			refresh; overdue; believes 9  => too high`},
		{"but not if the size changed in that time", `
			wait 1m
			wait 2h; after 1m; others: desired 5
			refresh; overdue; believes 9  => excused`},
		{"or if it meets a fault", `
			wait 1m
			wait 2h
			refresh; overdue; DescribeTags throttle; believes 9  => excused`},
		{"where Run is all there is, its reads end it", `
			able Run
			wait 1m; run starts; Describe; believes 9  => too high`},
		{"but only as time passes", `
			able Run
			revise; Describe run; believes 9  => excused`},
		{"and not beside a Refresh", `
			able Run Refresh
			wait 1m; run starts; Describe; believes 9  => excused`},
		{"or a Reconcile", `
			able Run Reconcile
			wait 1m; run starts; Describe; believes 9  => excused`},
		{"without Run a read in the background does not", `wait 1m; Describe; believes 9  => excused`},
		{"StrictSize keeps it", `
			rules StrictSize
			wait 1m; believes 9  => excused`},
	})
}

func TestWhoIsAnotherWriter(t *testing.T) {
	expect(t, "SizeAgrees excused", `start; Describe`, []testCase{
		{"the background under other credentials", `
			wait 1m; SetDesired as=agent: desired 4; believes 3  => excused | another writer`},
		{"not the background under its own", `wait 1m; SetDesired: desired 4; believes 3  => too low`},
		{"not Run under any", `wait 1m; SetDesired run as=agent: desired 4; believes 3  => too low`},
		{"not a change to another group", `
			neighbour batch 0/1/5 x
			other-grow 1 in=batch; believes 9 in=workers  => too high`},
	})
	expect(t, "SizeAgrees excused", ``, []testCase{
		{"not the first credentials that are seen", `wait 1m; SetDesired as=agent: desired 4; believes 3  => too low`},
	})
}

func TestExcusesAfterFaults(t *testing.T) {
	expect(t, "SizeAgrees excused", `start; Describe`, []testCase{
		{"a method that moved the size and failed, until the next write", `
			grow 1; SetDesired lost-reply: desired 4; fails; believes 3         => excused | after a write and an error
			wait 1m; believes 3                                                 => excused
			remove a; Terminate a: decrement 1, a Terminating; believes 2       => too low`},
		{"that may be any that moves the size", `
			remove a; Detach a lost-reply: decrement 1, a Detaching; fails
			remove b; Detach b: decrement 1, b Detaching; believes 2  => too high`},
		{"or a termination that takes two attempts", `
			grow 1; SetDesired lost-reply: desired 4; fails
			remove a; Terminate a throttle; Terminate a: decrement 1, a Terminating; believes 2  => too low`},
		{"a write that gets no answer is not that write", `
			grow 1; SetDesired lost-reply: desired 4; fails
			remove b; Detach b lost-reply: decrement 1, b Detaching; believes 2  => excused`},
		{"a write that moves nothing is not that write", `
			grow 1; SetDesired lost-reply: desired 4; fails
			do; Protect a; believes 3  => excused`},
		{"one that failed and moved nothing", `grow 1; SetDesired throttle; fails; believes 4  => too high`},
		{"one that swallowed the error", `grow 1; SetDesired lost-reply: desired 4; believes 3  => too low`},
		{"one that crashed", `grow 1; SetDesired: desired 4; Describe crash; believes 3  => excused`},
		{"the first of two callers fails", `
			grow 1; meanwhile do; SetDesired lost-reply: desired 4; fails; believes 3  => excused`},
		{"neither of two callers fails", `
			grow 1; meanwhile do; SetDesired lost-reply: desired 4; believes 3  => too low`},
		{"in the background, the last write got no answer", `
			wait 1m; SetDesired lost-reply: desired 4; believes 3  => excused | after a write and an error`},
		{"in Run too, whatever the step", `
			able Run
			revise; SetDesired run lost-reply: desired 4; after 1m; believes 3
				=> excused | after a write and an error`},
		{"in the background, a retry got one", `
			wait 1m; SetDesired lost-reply: desired 4; SetDesired; believes 3  => too low`},

		{"a write that fails and then lands", `
			grow 1; SetDesired late-write; fails; believes 3
			wait 5s; later: desired 4; believes 3  => excused | after a write that failed, and then landed`},
		{"one that lands after the controller has looked", `
			grow 1; SetDesired late-write; fails
			refresh; Describe
			wait 5s; later: desired 4; believes 3  => excused | after a late write`},
		{"one that a retry hid", `
			remove a; Terminate a late-write; Terminate a: decrement 1, a Terminating
			wait 5s; later 1: decrement 1; believes 2  => excused | after a late write`},
		{"one from the background", `
			wait 5s; SetDesired late-write; later: desired 4; believes 3  => excused | after a late write`},

		{"a stale read that hides another writer's change", `
			other-grow 1
			refresh; Describe
			wait 5s
			refresh; Describe stale-read; believes 3  => excused | another writer`},
		{"one that is too late to hide it", `
			other-grow 1
			refresh; Describe
			wait 5001ms
			refresh; Describe stale-read; believes 3  => too low`},
		{"one that hides a write that got no answer", `
			grow 1; SetDesired lost-reply: desired 4; fails
			grow 1; SetDesired
			refresh; Describe stale-read; believes 3  => excused | after a stale read`},
		{"one that hides a late write", `
			grow 1; SetDesired late-write; fails
			wait 1s; later: desired 4
			grow 1; SetDesired
			refresh; Describe stale-read; believes 3  => excused | after a stale read`},
	})
}

func TestExcuseForAnInstanceThatWasLeaving(t *testing.T) {
	const shared = `
		start; Describe
		wait 1m; after 30s; others: a unhealthy, a Terminating`
	expect(t, "SizeAgrees excused", shared, []testCase{
		{"it began to leave since the last refresh", `
			do; Terminate a; believes 2  => excused | after ending an instance that was leaving`},
		{"another instance", `do; Terminate b; believes 2  => too low`},
		{"a call that does not terminate it", `do; Protect a; believes 2  => too low`},
		{"a refresh has shown it", `
			refresh; Describe
			do; Terminate a; believes 2  => too low`},
		{"its next state is no news", `
			refresh; Describe
			wait 1m; others: a Terminating:Wait
			do; Terminate a; believes 2  => too low`},
		{"a stale read has hidden it again", `
			wait 1m; after 58s; others: b Terminating
			refresh; Describe
			refresh; Describe stale-read
			do; Terminate b; believes 2  => excused`},
		{"a stale read that is recent enough has not", `
			refresh; Describe
			refresh; Describe stale-read
			do; Terminate a; believes 2  => too low`},
		{"nor does a stale read show it", `
			refresh; Describe stale-read
			do; Terminate a; believes 2  => excused`},
		{"the controller has ended it itself", `
			do; Terminate b: decrement 1, b Terminating; believes 2
			do; Terminate b; believes 1  => too low`},
		{"the SDK's retry finds it leaving by the first attempt", `
			do; Terminate b lost-reply: decrement 1, b Terminating; Terminate b; believes 1  => too low`},
		{"a retry after a fault that moved nothing", `do; Terminate a throttle; Terminate a; believes 2  => excused`},
		{"a batch with one that is leaving", `do; Terminate a b: decrement 1, b Terminating; believes 1  => excused`},
		{"a batch that is retried", `
			do; Terminate a b lost-reply: decrement 1, b Terminating; Terminate a b; believes 1  => excused`},
		{"one after another", `do; Terminate b: decrement 1, b Terminating; Terminate a; believes 1  => excused`},
		{"after the retry of a call about another", `
			do; Terminate b lost-reply: decrement 1, b Terminating; Terminate b; Terminate a; believes 1  => excused`},
		{"after a call about another, and then a fault", `
			do; Terminate b: decrement 1, b Terminating; Terminate a lost-reply; Terminate a; believes 1  => excused`},
	})
}

func TestExcuseForAWriteUnderWay(t *testing.T) {
	expect(t, "SizeAgrees excused", `start; Describe`, []testCase{
		{"a goroutine has a lag to update the cache", `
			wait 5s; SetDesired: desired 4; believes 3  => excused | during a write in the background`},
		{"and no longer", `wait 5001ms; SetDesired: desired 4; believes 3  => too low`},
		{"Run has it in any step", `
			able Run
			wait 1s; run starts; SetDesired: desired 4
			revise; believes 3  => excused | during a write in the background`},
		{"a method that has returned has none", `
			grow 1; SetDesired: desired 4
			wait 1s; believes 3  => too low`},
	})
}

func TestStrictSize(t *testing.T) {
	expect(t, "SizeAgrees excused", `rules StrictSize`, []testCase{
		{"the start is excused", `start; believes 9  => excused`},
		{"a failed write is not", `
			start; Describe
			grow 1; SetDesired lost-reply: desired 4; fails; believes 3  => too low`},
		{"nor is a late write", `
			start; Describe
			grow 1; SetDesired late-write; fails; believes 3..4
			wait 1m; later: desired 4; believes 3  => too low`},
		{"nor an instance that was leaving", `
			start; Describe
			wait 1m; others: a Terminating
			do; Terminate a; believes 2  => too low`},
	})
}
