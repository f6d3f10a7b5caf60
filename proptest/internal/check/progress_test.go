package check_test

import "testing"

func TestProgressOfGrowAndShrink(t *testing.T) {
	expect(t, "Progress", `
		rules Progress
		start; Describe`, []testCase{
		{"it is opt-in", `
			rules Progress=false
			grow 1; fails`},
		{"a grow that works", `
			grow 2; SetDesired: desired 5
			end`},
		{"and is then undone", `
			grow 1; SetDesired: desired 4
			shrink 1; SetDesired: desired 3
			end`},
		{"a grow that fails", `grow 2; fails  => refused | by Grow | grow 2 was valid at 0/3/5`},
		{"a grow that does nothing", `
			grow 1; Update: max 6  => raised nothing
			end`},
		{"a grow that lowers", `
			grow 1; SetDesired: desired 2  => raised nothing
			end`},
		{"a grow of the wrong group", `
			driven batch 0/1/5 x
			grow 1; SetDesired in=batch: desired 2  => raised nothing
			end`},
		{"past max, and then within it", `
			grow 3; fails
			grow 1; fails  => refused`},
		{"a fault", `grow 1; SetDesired throttle; fails`},
		{"a shortage", `grow 1; launches-fail; fails`},
		{"a race", `grow 1; Describe; held 1m; fails`},
		{"slow instances", `
			layout SlowTerminations
			grow 1; after 1m; fails`},
		{"another caller", `grow 1; meanwhile do; fails`},
		{"a change by Run", `grow 1; SetDesired run: desired 4; fails`},
		{"an excuse", `
			other-grow 1
			grow 1; fails`},
		{"a belief that another writer has outdated", `
			do; SetDesired lost-reply: desired 2; fails; believes 3
			grow 1; fails`},
		{"unless the request reads", `
			do; SetDesired lost-reply: desired 2; fails; believes 3
			grow 1; Describe; fails  => refused`},

		{"a shrink of missing capacity, even in a shortage", `
			group 3/5/5 a b c
			shrink 2; launches-fail; fails  => refused`},
		{"a shrink that does nothing", `
			group 0/4/5 a b c
			shrink 1; Update: max 6  => lowered nothing
			end`},
		{"a shrink that lowers, and then fails", `
			group 0/4/5 a b c
			shrink 1; SetDesired: desired 3; fails  => refused`},
		{"a shrink that works", `
			group 0/4/5 a b c
			shrink 1; SetDesired: desired 3
			end`},
		{"and is then undone by a grow", `
			group 0/4/5 a b c
			shrink 1; SetDesired: desired 3
			grow 1; SetDesired: desired 4
			end`},
		{"a later shrink is not its effect", `
			group 0/4/5 a b c
			shrink 1  => lowered nothing
			shrink 1; SetDesired: desired 3
			end`},
		{"a shrink of more than is missing", `
			group 0/4/5 a b c
			shrink 2; fails`},
		{"a shrink past min", `
			group 4/4/5 a b c
			shrink 1; fails`},
		{"the launch comes meanwhile", `
			group 0/4/5 a b c
			shrink 1; others: d Pending; fails`},
		{"it has not been shown what is missing", `
			wait 1m; others: a Terminating
			shrink 1; fails`},
	})
}

func TestProgressOfRemove(t *testing.T) {
	expect(t, "Progress", `
		rules Progress
		able Refresh
		start; Describe`, []testCase{
		{"a removal that works", `
			remove a; Terminate a: decrement 1, a Terminating
			end`},
		{"the last instance, with min at 0", `
			group 0/1/5 a
			remove a; fails  => refused`},
		{"at min", `
			group 3/3/5 a b c
			remove a; fails`},
		{"one of two is left", `
			remove a b; Terminate a: decrement 1, a Terminating; Protect b: b protected  => removed nothing
			end`},
		{"the adapter ends it through the cloud", `
			remove a; others: a Terminating
			end`},
		{"one that is not in service", `
			group 0/2/5 a:Standby b c
			remove a; fails`},
		{"one that AWS ends meanwhile", `remove a; others: a Terminating; fails`},
		{"one that has been asked for before", `
			remove a; Terminate a throttle; fails
			remove a; fails`},
		{"one that it has not been shown", `
			wait 1m; others: d InService
			remove d; fails
			wait 1m; others: e InService
			refresh; Describe
			remove e; fails  => refused`},
		{"Members is a cache too", `
			able Refresh=false Members
			wait 1m; others: d InService
			remove d; fails`},
		{"a controller with no cache has to look", `
			able Refresh=false
			wait 1m; others: d InService
			remove d; fails  => refused`},
		{"a placeholder that lowers nothing", `
			group 0/4/5 a b c
			remove node-1; Describe  => lowered nothing | remove node-1 returned nil at 0/4/5
			end`},
		{"a placeholder that lowers desired", `
			group 0/4/5 a b c
			remove node-1; SetDesired: desired 3
			end`},
		{"an id that stands for an instance", `
			group 0/4/5 a b c
			remove node-1; Terminate a: a Terminating, a Gone terminated
			end`},
		{"a launch is not its effect", `
			group 0/5/5 a b c
			remove node-1; others: d Pending  => lowered nothing
			end`},
		{"a placeholder with no capacity missing", `remove node-1; fails`},
		{"a placeholder and an instance past min", `
			group 3/4/5 a b c
			remove a node-1; fails`},
		{"an instance in a group with too many", `
			wait 1m; others: d InService
			remove a; fails  => refused`},
	})
}

func TestProgressThatComesLater(t *testing.T) {
	expect(t, "Progress", `
		rules Progress
		start; Describe`, []testCase{
		{"from the background", `
			grow 1
			remove a
			wait 1m; SetDesired: desired 4; Terminate a: a Terminating
			end`},
		{"from Reconcile", `
			grow 1
			reconcile; SetDesired: desired 4
			end`},
		{"not from another request", `
			grow 1  => raised nothing
			grow 1; Describe background; SetDesired: desired 4
			end`},
		{"not from an earlier call", `
			do; SetInstanceHealth a
			remove a  => removed nothing
			wait 1m; later: a Terminating
			end`},
		{"not from AWS", `
			remove a  => removed nothing
			wait 1m; others: a Terminating
			end`},
		{"a run that is cut short gave it no time", `grow 1`},
		{"a later hazard may have been in its way", `
			grow 1
			restart
			end`},
		{"or a later fault", `
			grow 1
			refresh; Describe throttle
			end`},
		{"or a change of load", `
			grow 1
			load 2
			end`},
		{"but not an earlier hazard", `
			interrupt a
			grow 1  => raised nothing
			end`},
		{"a later request may cancel it, if the controller chooses for itself", `
			able Reconcile
			grow 1
			shrink 1
			end`},
		{"or writes in the background", `
			grow 1
			shrink 1
			wait 1m; Protect a
			end`},
		{"or in a refresh", `
			grow 1
			shrink 1
			refresh; Protect a
			end`},
		{"the last request has nothing to cancel it", `
			able Reconcile
			grow 1  => raised nothing
			reconcile
			end`},
	})
}

func TestProgressOfAControllerThatNeverReads(t *testing.T) {
	expect(t, "Progress", `
		rules Progress
		able Members
		start; believes 0`, []testCase{
		{"it cannot plead that it has not been shown", `remove a; fails  => refused`},
		{"unless it has a Refresh to wait for", `
			able Refresh
			remove a; fails`},
	})
}

func TestProgressOfRefresh(t *testing.T) {
	expect(t, "Progress", `rules Progress`, []testCase{
		{"it works", `refresh; Describe`},
		{"it fails with no fault", `refresh; Describe short-pages; fails  => refused | by Refresh`},
		{"it meets a fault", `refresh; Describe throttle; fails`},
		{"it is skipped", `refresh; skipped`},
		{"there is no group", `
			absent 0/3/5
			refresh; fails`},
		{"a Reconcile may fail", `reconcile; fails`},
	})
}
