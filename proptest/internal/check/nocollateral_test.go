package check_test

import "testing"

func TestNoCollateralByAnyRoute(t *testing.T) {
	expect(t, "NoCollateral", `start; Describe in=all`, []testCase{
		{"the instance that was named", `remove a; Terminate a: decrement 1, a Terminating, a terminated, a Gone`},
		{"another, once", `
			remove a; Terminate b: decrement 1, b Terminating
				=> ended | by Remove [TerminateInstanceInAutoScalingGroup] | ended b
			wait 1m; later: b Terminating:Proceed, b terminated, b Gone`},
		{"through EC2, once", `
			remove a; EC2Terminate b: b terminated  => ended
			wait 1m; later: b unhealthy, b Terminating`},
		{"by stopping it", `remove a; EC2Stop b: b stopped  => ended`},
		{"by detaching it first", `
			remove a; Detach b: decrement 1, b Detaching, b Gone; EC2Terminate b: b terminated  => ended`},
		{"by way of standby", `remove a; EnterStandby b: b Standby; Terminate b: b Terminating  => ended`},
		{"by a mark of ill health", `
			remove a; SetInstanceHealth b: b unhealthy
			wait 1m; later: b Terminating  => ended | by Remove [SetInstanceHealth]`},
		{"by sending it to the warm pool", `remove a; Terminate b: b Warmed:Running  => ended`},
		{"by deleting the group", `remove a b; Delete: deleting, picks a b c  => scale-in | picked c`},
		{"under other credentials, in the background", `
			wait 1m; Terminate b agent: b Terminating  => ended | by the background`},
		{"detaching and standby lose nothing", `remove a; Detach b: b Detaching, b Gone; EnterStandby c: c Standby`},
		{"what AWS or others end", `
			interrupt a
			other-remove b
			wait 1m; others: c Terminating`},
		{"a neighbour", `
			neighbour batch 0/1/5 x
			remove a; SetDesired in=batch: desired 2  => neighbour | changed the group batch`},
		{"a neighbour, with no event to show it", `
			neighbour batch 0/1/5 x
			refresh; Suspend in=batch             => neighbour
			refresh; Suspend in=batch refused; Suspend in=batch fallback
			refresh; Suspend in=batch late-write  => neighbour`},
		{"a neighbour's instance", `
			neighbour batch 0/1/5 x
			remove a; SetDesired in=batch: desired 0, picks x  => scale-in | desired of batch => neighbour`},
		{"a neighbour that others change, and the controller reads", `
			neighbour batch 0/1/5 x
			refresh; other-grow 1 in=batch; Describe in=batch`},
		{"another driven group", `
			driven batch 0/1/5 x
			remove a; SetDesired in=batch: desired 0, picks x  => scale-in | lowered desired of batch from 1 to 0`},
	})
}

func TestWhichInstancesAreBusy(t *testing.T) {
	expect(t, "NoCollateral", `start; Describe`, []testCase{
		{"not one that is pending", `
			group 0/3/5 a b c:Pending
			remove a; Terminate c: c Terminating`},
		{"not one that was in standby from the start", `
			group 0/2/5 a b c:Standby
			remove a; Terminate c: c Terminating`},
		{"not one that came into service during the step", `
			group 0/3/5 a b c:Pending
			remove a; others: c InService; Describe; Terminate c: c Terminating`},
		{"not one that AWS has found unhealthy", `
			wait 1m; others: b unhealthy
			remove a; Terminate b: b Terminating`},
		{"even during the step", `remove a; others: b unhealthy; Terminate b: b Terminating`},
		{"not one whose machine has gone", `
			interrupt b
			remove a; Terminate b: b Terminating`},
		{"not one that the controller has launched outside", `
			remove a; EC2Run: x running; EC2Terminate x: x terminated`},
		{"not one that an earlier step named", `
			remove b; Terminate b throttle; fails
			remove a; Terminate b: b Terminating`},
		{"one that only a skipped step named", `
			remove b; skipped
			remove a; Terminate b: b Terminating  => ended`},
		{"not one that has been drained", `remove a; drain b; Terminate b: b Terminating`},
		{"one that was put back to work", `remove a; drain b; undrain b; Terminate b: b Terminating  => ended`},
		{"one that is drained too late", `remove a; Terminate b: b Terminating; drain b  => ended`},
		{"in the background, one that its last read showed at work", `
			group 0/3/5 a b c:Pending
			wait 1m; others: c InService; Describe; Terminate c: c Terminating  => ended`},
		{"but not one that came into service after that", `
			group 0/3/5 a b c:Pending
			wait 1m; Describe; others: c InService; Terminate c: c Terminating`},
		{"an id that is no instance may stand for one", `
			remove node-1; Terminate a: a Terminating; Terminate b: b Terminating  => ended | ended b`},
		{"but not if the controller says what it drains", `
			able Drains
			remove node-1; Terminate a: a Terminating  => ended`},
	})
}

func TestNoCollateralInAScaleIn(t *testing.T) {
	expect(t, "NoCollateral", `start; Describe`, []testCase{
		{"AWS picks the one that was named", `remove a; SetDesired: desired 2, picks a`},
		{"AWS picks another, later", `
			remove a; SetDesired: desired 2
			wait 1m; later: picks b
				=> scale-in | by Remove [SetDesiredCapacity] | picked b | lowered desired from 3 to 2`},
		{"AWS picks one that is pending", `
			group 0/3/5 a b c:Pending
			shrink 1; SetDesired: desired 2, picks c`},
		{"another writer's scale-in", `other-shrink 1; others: picks a`},
		{"each has a share", `
			remove c; SetDesired: desired 2
			other-shrink 1; others: picks a b  => scale-in | picked b`},
		{"only the other's share is busy", `
			remove c; SetDesired: desired 2
			other-shrink 1; others: picks c a`},
		{"shares are in units", `
			group 0/6/9 a*2 b*2 c*2
			remove c; SetDesired: desired 4
			other-shrink 2; others: picks a b  => scale-in | picked b`},
		{"two lowerings of its own, of which the later is named", `
			remove b; SetDesired: desired 2
			remove c; Update DesiredCapacity=1: desired 1, picks a
				=> scale-in | [UpdateAutoScalingGroup] | from 2 to 1`},
		{"a lowering that it took back", `
			remove c; SetDesired: desired 2; SetDesired: desired 3
			other-shrink 1; others: picks a b`},
		{"one that it took back in part", `
			remove b c; SetDesired: desired 1; SetDesired: desired 2
			other-shrink 1; others: picks a`},
		{"a rise that takes back another's lowering leaves it no credit", `
			other-shrink 1
			grow 1; SetDesired: desired 3
			remove c; SetDesired: desired 2, picks a  => scale-in`},
		{"a lowering that only gave up missing capacity", `
			group 0/4/5 a b c
			shrink 1; SetDesired: desired 3
			other-shrink 1; others: picks a b`},
		{"a change of max has no share", `
			remove c; SetDesired: desired 2; Update: max 4; later: picks a  => scale-in | [SetDesiredCapacity]`},
		{"a decrement for an instance in service is fair, even if AWS was replacing it", `
			wait 1m; others: d InService
			remove a; Terminate a: decrement 1, a Terminating; others: e InService; later: picks b c`},
		{"a decrement for one in standby is not", `
			group 0/2/5 a b c:Standby
			remove c; Terminate c: decrement 1, c Terminating, picks a  => scale-in`},
	})
}

func TestNoCollateralWhereTheControllerChooses(t *testing.T) {
	expect(t, "NoCollateral", `
		able Reconcile
		start; Describe`, []testCase{
		{"without Drains it is not judged", `reconcile; Terminate a: a Terminating; SetDesired: desired 1, picks b`},
		{"nor is the background", `wait 1m; Terminate a: a Terminating`},
		{"a request still is", `remove a; Terminate b: b Terminating  => ended`},
		{"with Drains it is", `
			able Drains
			reconcile; drain a; Terminate a: a Terminating; Terminate b: b Terminating
				=> ended | by Reconcile | ended b`},
		{"a hook gives it time to drain", `
			able Drains
			reconcile; Terminate a: a Terminating, a Terminating:Wait
			reconcile; drain a; Complete a: hook a continued, a Terminating:Proceed`},
		{"even if the run ends first", `
			able Drains
			reconcile; Terminate a: a Terminating:Wait; drain a`},
		{"the hook times out first", `
			able Drains
			reconcile; Terminate a: a Terminating, a Terminating:Wait  => ended
			wait 5m; others: hook a timed-out, a Terminating:Proceed
			reconcile; drain a`},
		{"a hook is no help once the machine has stopped", `
			able Drains
			reconcile; EC2Terminate a: a terminated  => ended
			wait 1m; later: a Terminating:Wait
			reconcile; drain a`},
		{"nor to a controller without Drains", `remove b; Terminate a: a Terminating:Wait; drain a  => ended`},
	})
}

func TestNoCollateralAtAHook(t *testing.T) {
	expect(t, "NoCollateral", `
		able Run Drains
		other-remove a; others: a Terminating:Wait`, []testCase{
		{"drained, and then completed", `wait 1m; run starts; drain a; Complete a: hook a continued`},
		{"completed first", `
			wait 1m; run starts; Complete a: hook a continued; drain a
				=> hook | by Run [CompleteLifecycleAction] | let a go`},
		{"without Drains", `
			able Drains=false
			wait 1m; run starts; Complete a: hook a continued`},
		{"nobody answers", `wait 5m; others: hook a timed-out`},
		{"its machine has gone", `wait 1m; run starts; interrupt a; Complete a: hook a continued`},
		{"a launch hook", `wait 1m; run starts; Complete b: hook b continued launch`},
	})
}
