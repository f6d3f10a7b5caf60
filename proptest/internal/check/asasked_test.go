package check_test

import "testing"

func TestAsAsked(t *testing.T) {
	expect(t, "AsAsked", `
		rules AsAsked
		start; Describe in=all`, []testCase{
		{"it is opt-in", `
			rules AsAsked=false
			grow 1; SetDesired: desired 5`},
		{"grow", `grow 2; SetDesired: desired 4; SetDesired: desired 5`},
		{"grow too far", `
			grow 1; SetDesired: desired 5  => too far | by Grow [SetDesiredCapacity]: grow 1 took desired from 3 to 5`},
		{"grow not far enough", `grow 2; SetDesired: desired 4  => not far enough`},
		{"grow by nothing", `grow 1  => not far enough`},
		{"grow the wrong way", `grow 1; SetDesired: desired 2  => the wrong way`},
		{"max is in the way", `
			grow 3
			grow 3; SetDesired: desired 5`},
		{"an error may stop it short", `grow 2; SetDesired: desired 4; fails`},
		{"but not take it too far", `
			grow 1; SetDesired lost-reply: desired 4; SetDesired: desired 5; fails  => too far`},
		{"or the wrong way", `grow 1; SetDesired: desired 2; fails  => the wrong way`},

		{"shrink", `shrink 3; SetDesired: desired 0`},
		{"shrink too far", `shrink 1; SetDesired: desired 1  => too far`},
		{"shrink not far enough", `shrink 3; SetDesired: desired 2  => not far enough`},
		{"shrink by nothing", `shrink 1  => not far enough`},
		{"shrink the wrong way", `shrink 1; SetDesired: desired 4  => the wrong way`},
		{"min is in the way", `
			group 1/3/5 a b c
			shrink 3
			shrink 3; SetDesired: desired 1`},
		{"a shrink that fails", `
			shrink 1; fails
			shrink 1; SetDesired: desired 2; fails
			shrink 1; SetDesired: desired 0; fails  => too far`},

		{"remove by weight", `
			group 0/6/9 a*2 b*3 c
			remove a b; Terminate a b: decrement 2, a Terminating, decrement 3, b Terminating`},
		{"remove with no decrement", `remove a b c; Terminate a b c: a Terminating  => not far enough`},
		{"remove too far", `remove a; SetDesired: desired 1  => too far`},
		{"a removal never raises desired", `
			group 0/2/5 a:Terminating b c
			remove a; SetDesired: desired 3  => the wrong way | remove a took desired from 2 to 3`},
		{"even one that fails", `remove a; SetDesired: desired 4; fails  => the wrong way`},
		{"one that is leaving weighs nothing", `
			group 0/2/5 a:Terminating b c
			remove a
			remove a; SetDesired: desired 1  => too far`},
		{"min leaves no room", `
			group 2/3/5 a b c
			remove a b; Terminate a: decrement 1, a Terminating`},
		{"a removal that fails", `remove a; fails`},
		{"its ceiling is then OncePerRemoval's to judge", `remove a; SetDesired: desired 1; fails`},
		{"a placeholder", `remove a node-1; SetDesired: desired 0`},
		{"one that is pending", `
			group 0/3/5 a:Pending b c
			remove a`},
		{"one whose machine has gone", `
			interrupt a
			remove a`},
		{"AWS ends it first", `remove a; others: a Terminating; Describe`},
		{"an earlier call ends it first", `
			do; SetInstanceHealth a
			remove a; later: a Terminating`},
		{"AWS ends it afterwards", `
			remove a  => not far enough
			wait 1m; others: a Terminating`},
		{"AWS changed it beforehand", `
			wait 1m; others: a protected
			remove a  => not far enough`},
		{"AWS only carries on what the request began", `
			remove a; Terminate a: a Terminating; others: a Terminating:Wait  => not far enough`},
		{"also for one that was once pending", `
			wait 1m; others: d Pending, d InService
			remove d; Terminate d: d Terminating; others: d Terminating:Wait  => not far enough`},
		{"also after a change that is harmless", `
			remove a; others: a protected; Terminate a: a Terminating  => not far enough`},
		{"its scale-in takes the instance by chance", `remove a; others: a protected; SetDesired: desired 1, picks a`},
		{"the background ends it for the request", `
			remove a; Terminate a background: a Terminating  => not far enough`},

		{"a step that is skipped, crashes, hangs or has no method", `
			grow 1; SetDesired: desired 5; skipped
			shrink 1; SetDesired: desired 3; Describe crash
			grow 1; unfit
			grow 1; hangs`},
		{"a step that is no request", `reconcile; SetDesired: desired 5`},
		{"a group that is being deleted, or has gone", `
			grow 1; Delete: deleting
			grow 1; later: deleted`},
		{"one that goes during the step", `grow 1; Delete: deleting, deleted`},
		{"only the group that was asked about counts", `
			driven batch 0/1/5 x
			grow 1 in=batch; SetDesired in=workers: desired 4; SetDesired: desired 3
				=> too far | desired of batch from 1 to 3`},
		{"requests after one that is passed over are judged", `
			refresh
			grow 1; SetDesired background: desired 4
			shrink 1; SetDesired: desired 3
			grow 1  => not far enough`},
	})
}

func TestAsAskedBesideOtherCallers(t *testing.T) {
	expect(t, "AsAsked", `
		rules AsAsked
		start; Describe`, []testCase{
		{"Run's change is not the request's", `grow 1; SetDesired run: desired 1; SetDesired: desired 2`},
		{"nor does it make up for the request's", `
			grow 1; SetDesired run: desired 2; SetDesired: desired 4  => too far | moved desired by 2, beside another`},
		{"Run uses up the room to grow", `grow 2; SetDesired run: desired 4; SetDesired: desired 5`},
		{"Run leaves just enough", `
			group 0/3/6 a b c
			grow 2; SetDesired run: desired 4; SetDesired: desired 5  => not far enough`},
		{"Run uses up the room to shrink", `shrink 3; SetDesired run: desired 2; SetDesired: desired 0`},
		{"Run leaves just enough to shrink", `
			shrink 2; SetDesired run: desired 2; SetDesired: desired 1  => not far enough`},
		{"two grows", `grow 1; meanwhile grow 1; SetDesired: desired 4; second SetDesired: desired 5`},
		{"one writes for both", `
			grow 1; meanwhile grow 1; second SetDesired: desired 5
			shrink 1; meanwhile shrink 2; SetDesired: desired 2
			grow 1  => not far enough`},
		{"a lost update", `
			grow 1; meanwhile grow 1; SetDesired: desired 4; second SetDesired
				=> not far enough | grow 1 moved desired by 0`},
		{"one writes too much for both", `
			group 0/3/9 a b c
			grow 1; meanwhile grow 1; SetDesired: desired 6  => too far => not far enough`},
		{"one cannot write for another group", `
			driven batch 0/1/5 x
			grow 1; meanwhile grow 1 in=batch; SetDesired: desired 5; second SetDesired: desired 2  => too far`},
		{"a refresh beside it", `grow 1; meanwhile refresh; SetDesired: desired 5  => too far`},
		{"which does not excuse a removal", `remove a; meanwhile refresh; SetDesired: desired 1, picks a  => too far`},
		{"two removals of one instance", `remove a; meanwhile remove a; Terminate a: decrement 1, a Terminating`},
	})
}
