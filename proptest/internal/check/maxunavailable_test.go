package check_test

import "testing"

func TestMaxUnavailable(t *testing.T) {
	expect(t, "MaxUnavailable", `
		rules MaxUnavailable=1
		start; Describe`, []testCase{
		{"one at a time", `
			reconcile; drain a; Terminate a: a Terminating
			wait 1m; others: d InService
			reconcile; Describe; drain b`},
		{"it drains more than it replaces, which is reported once", `
			reconcile; drain a; drain b  => unavailable | by Reconcile []: with b out of work, 2 of the group's 3
			reconcile; drain c`},
		{"it ends them", `
			wait 1m; Terminate a: a Terminating; Terminate b: b Terminating
				=> unavailable | by the background [TerminateInstanceInAutoScalingGroup]`},
		{"through EC2", `reconcile; EC2Terminate a b: a terminated, b terminated  => unavailable`},
		{"one that is set aside works until it is ended", `
			reconcile; Detach a b: a Detaching, a Gone, b Detaching, b Gone; EC2Terminate a: a terminated
			reconcile; EC2Terminate b: b terminated  => unavailable | [TerminateInstances]`},
		{"one that is put back works again", `reconcile; drain a; undrain a; drain b`},
		{"a replacement that is pending does not", `
			reconcile; Terminate a: a Terminating, d Pending; drain b  => unavailable`},
		{"weights", `
			group 0/4/5 a*2 b*2
			reconcile; drain a  => unavailable | 2 of the group's 4`},
		{"a surge makes room", `
			rules MaxUnavailable=0
			reconcile; SetDesired: desired 4, d InService; drain a`},
		{"even if its instance was once pending", `
			rules MaxUnavailable=0
			reconcile; SetDesired: desired 4, d Pending pending, d InService running; drain a`},
		{"another writer lowers the size during a surge", `
			reconcile; SetDesired: desired 4
			other-shrink 1
			reconcile; drain a; drain b`},
		{"so does a lower target", `
			target 0/1/5
			reconcile; SetDesired: desired 1, picks a b; drain c`},
		{"and a request", `
			remove a b; Terminate a b: decrement 1, a Terminating, decrement 1, b Terminating
			reconcile; drain c`},
		{"even one that drains first", `
			rules MaxUnavailable=0
			remove a; drain a; Terminate a: decrement 1, a Terminating`},
		{"but not one that comes later", `
			reconcile; drain a; drain b  => unavailable
			remove b`},
		{"its own decrement does not", `
			reconcile; Terminate a b: decrement 1, a Terminating, decrement 1, b Terminating  => unavailable`},
		{"a controller that only reads", `
			other-grow 2
			wait 1m; others: a Terminating, b Terminating
			reconcile; Describe`},
		{"even in a group that is short already", `
			group 0/3/5 a:Pending b:Pending c
			wait 1m; others: c Terminating`},
		{"what others have taken since it looked", `
			wait 1m; others: a Terminating
			reconcile; drain b`},
		{"what they had taken before", `
			wait 1m; others: a Terminating
			reconcile; Describe; drain b  => unavailable`},
		{"a read after the call is too late to count", `
			wait 1m; others: a Terminating
			reconcile; SetInstanceHealth b: b unhealthy; Describe; later: b Terminating`},
		{"what it had drained is its own doing, whoever ends it", `
			reconcile; drain a; others: a Terminating; drain b  => unavailable`},
		{"an interruption that the group has yet to notice", `
			interrupt a
			reconcile; Describe; Protect a: a protected; drain b`},
		{"setting aside one that it cannot know has been interrupted", `
			rules MaxUnavailable=0
			interrupt a
			reconcile; Describe; EnterStandby a: a EnteringStandby, a Standby`},
		{"or one that is unhealthy", `
			rules MaxUnavailable=0
			wait 1m; others: a unhealthy
			reconcile; Describe; Detach a: a Detaching, a Gone`},
		{"an interruption of one that is set aside", `
			reconcile; EnterStandby a: a Standby
			interrupt a
			reconcile; Describe; drain b`},
		{"one that others have set aside does not work", `
			wait 1m; others: a Standby
			reconcile; Describe; drain b  => unavailable`},
		{"AWS picks them for its scale-in", `reconcile; SetDesired: desired 1, picks a b  => unavailable | [SetDesiredCapacity]`},
		{"but not for another writer's that came just before its own decrement", `
			rules MaxUnavailable=0
			reconcile; SetDesired: desired 4, d InService; drain a
			wait 1m; others: b Terminating, e Pending
			reconcile; Describe
			other-shrink 1
			reconcile; Terminate a: decrement 1, a Terminating, picks c`},
		{"ending one that was not at work", `
			group 0/3/5 a:Pending b:Pending c
			reconcile; Terminate a: a Terminating`},
		{"a change that leaves one at work", `
			group 0/3/5 a:Pending b:Pending c
			reconcile; Protect c: c protected`},
		{"another group", `
			group 0/3/5 a
			driven batch 0/1/5 x
			reconcile; drain x`},
	})
	expect(t, "MaxUnavailable", ``, []testCase{{"it is opt-in", `reconcile; drain a; drain b`}})
}
