package check_test

import (
	"testing"

	"github.com/asgkit/asgkit/proptest/internal/check"
)

func TestNoOrphansOfInstances(t *testing.T) {
	expect(t, "NoOrphans", `rules NoOrphans`, []testCase{
		{"it is opt-in", `
			rules NoOrphans=false
			do; drain a
			end`},
		{"a run that is cut short", `do; drain a`},
		{"drained and left, beside one that has gone", `
			do; Terminate a: a Gone terminated; drain b
			end  => drained | by action | b was drained`},
		{"drained and ended, or put back", `
			do; drain a; Terminate a: a Terminating; drain b; undrain b; drain c; EC2Stop c: c stopped
			end`},
		{"only named", `
			remove a; fails
			end`},
		{"asking again does not undrain it, or take the blame", `
			do; drain a
			remove a; Terminate a throttle; fails
			end  => drained | by action`},
		{"drained by a request that a fault made fail", `
			remove a; drain a; Terminate a throttle; fails
			end`},
		{"as the second of two callers", `
			refresh; meanwhile remove a; drain a; second Terminate a throttle; second fails
			end`},
		{"by one that fails with no fault", `
			remove a; drain a; Terminate a refused; fails
			end  => drained | by Remove`},
		{"by one that swallows the fault", `
			remove a; drain a; Terminate a throttle
			end  => drained`},
		{"Reconcile should come back to it", `
			able Reconcile
			remove a; drain a; Terminate a throttle; fails
			end  => drained`},
		{"and so should Run", `
			able Run
			remove a; drain a; Terminate a throttle; fails
			end  => drained`},
		{"a crash between detach and terminate", `
			remove a; drain a; Detach a: decrement 1, a Detaching, a Gone; EC2Terminate a crash
			end  => detached | by Remove [DetachInstances]: a was detached`},
		{"the call is blamed, and not the drain", `
			do; drain a; Detach a: a Detaching, a Gone
			end  => detached`},
		{"detached and ended, or attached again", `
			do; Detach a b: a Detaching, a Gone, b Detaching, b Gone; EC2Terminate a: a terminated; Attach b: b Pending
			end`},
		{"put in standby", `
			do; EnterStandby a: a EnteringStandby, a Standby
			end  => put in standby | [EnterStandby]`},
		{"and then detached", `
			do; EnterStandby a: a EnteringStandby, a Standby; Detach a: a Detaching, a Gone
			end  => detached`},
		{"by someone else", `
			wait 1m; others: a Detaching, a Gone, b EnteringStandby, b Standby
			end`},
		{"launched and never attached", `
			grow 2; EC2Run: x pending, y pending
			wait 1m; others: y running
			end
				=> launched but never attached | x was => launched but never attached | by Grow [RunInstances]: y was`},
		{"launched and attached", `
			grow 1; EC2Run: x running; Attach x: increment 1, x InService
			end`},
		{"and later in the warm pool", `
			grow 1; EC2Run: x running; Attach x: x Warmed:Running
			end`},
	})
}

func TestNoOrphansOfSuspensions(t *testing.T) {
	expect(t, "NoOrphans", `rules NoOrphans`, []testCase{
		{"a fault keeps it from being resumed", `
			reconcile; Suspend ScalingProcesses.member.1=AZRebalance; SetDesired throttle; fails
			end; suspended Launch; suspended AZRebalance
				=> suspended | by Reconcile [SuspendProcesses]: the process AZRebalance was
			faultless`},
		{"it is suspended without the fault too", `
			reconcile; Suspend; SetDesired throttle; fails
			end; suspended Launch
			faultless; suspended Launch`},
		{"the run without the fault shows nothing", `
			reconcile; Suspend; SetDesired throttle; fails
			end; suspended Launch
			faultless; cut-short`},
		{"a suspension that lands late", `
			reconcile; Suspend late-write; fails
			end; suspended Launch  => suspended
			faultless`},
		{"it is someone else's", `
			grow 1; Suspend throttle; Suspend in=batch; Suspend ScalingProcesses.member.1=Terminate; SetDesired
			end; suspended Launch
			faultless`},
		{"an action whose job it is", `
			do; Suspend
			end; suspended Launch`},
		{"a request leaves the group unable to work", `
			remove a; Suspend AutoScalingGroupName=workers
			end; suspended Launch; suspended AZRebalance; suspended Terminate
				=> suspended | Launch => suspended | Terminate`},
		{"so does a pass that fails with no fault", `
			reconcile; Suspend; fails
			end; suspended Launch  => suspended`},
		{"so does a Run that has returned", `
			able Run
			wait 1m; run starts; Suspend; run returns
			end; suspended Launch  => suspended | by Run`},
		{"what New suspends is not Run's to resume", `
			able Run
			start; Suspend
			wait 1m; run starts; run returns
			end; suspended Launch`},
		{"one that is still going may mean it", `
			able Run
			wait 1m; run starts; Suspend
			end; suspended Launch`},
	})
}

func TestNoOrphansOfVolumes(t *testing.T) {
	expect(t, "NoOrphans", `
		rules NoOrphans
		group 0/0/5`, []testCase{
		{"none is left", `
			do; Delete: deleting, deleted
			end`},
		{"one is left", `
			do; Delete: deleting, deleted
			end; volume vol-1  => volume | by action [DeleteAutoScalingGroup] | vol-1`},
		{"a fault hit the deletion, and asking again does not finish it", `
			do; Delete: deleting, deleted; DeleteVolume throttle; fails
			settle
			do; Describe
			end; volume vol-1  => volume`},
		{"the group is still there", `
			do; SetDesired: desired 1
			end; volume vol-1`},
		{"it has been made again", `
			do; Delete: deleting, deleted; Create: max 5
			end; volume vol-1`},
		{"someone else deleted it", `
			do; SetDesired: desired 1; others: deleting, deleted
			end; volume vol-1`},
	})
}

func TestNoOrphansAtHooks(t *testing.T) {
	const timeout = "hook autoscaling:EC2_INSTANCE_TERMINATING"
	expect(t, "NoOrphans", `
		rules NoOrphans
		other-remove a; others: a Terminating:Wait`, []testCase{
		{"Run has had two minutes", `
			wait 5m; run starts; Describe; after 2m; others: hook a timed-out
				=> ` + timeout + ` | a waited on the hook "terminate"`},
		{"it has had less", `wait 5m; run starts; after 119s; others: hook a timed-out`},
		{"it answers", `wait 5m; run starts; after 2m; Complete a: hook a continued`},
		{"hooks are someone else's job", `
			rules IgnoreHooks
			wait 5m; run starts; after 2m; others: hook a timed-out`},
		{"a neighbour's hook", `
			neighbour batch 0/1/5 x
			wait 5m; run starts; after 2m; others in=batch: hook x timed-out`},
		{"a fault starts the two minutes again", `
			wait 5m; run starts; after 4m; Describe throttle; after 1m; others: hook a timed-out
			wait 1m; after 1m; others: hook b timed-out launch  => hook autoscaling:EC2_INSTANCE_LAUNCHING`},
		{"a call with no fault does not", `
			wait 5m; run starts; after 4m; Describe; after 1m; others: hook a timed-out  => ` + timeout},
		{"a race does", `wait 5m; run starts; after 4m; held 1s; after 1m; others: hook a timed-out`},
		{"the harness is holding its calls", `
			wait 5m; run starts; after 2m; others: hook a timed-out; after 1m; held 2m`},
		{"it held them earlier, and does again later", `
			wait 5m; run starts; held 0s; after 2m; others: hook a timed-out; after 1m; held 59s  => ` + timeout},
		{"it has been restarted, and Run has not", `
			wait 1m; run starts
			restart
			wait 5m; after 2m; others: hook a timed-out`},
		{"Run has returned for good", `
			able Run
			wait 1m; run starts; run returns
			settle
			wait 5m; after 2m; others: hook a timed-out`},
		{"and leaves a Reconcile that has not been called", `
			able Run Reconcile
			wait 1m; run starts; run returns
			wait 5m; after 2m; others: hook a timed-out`},
		{"Run returns only afterwards", `
			able Run
			wait 5m; run starts; after 2m; others: hook a timed-out; run returns  => ` + timeout},
		{"Reconcile may not have been called", `
			reconcile; Describe throttle; held 1s
			wait 5m; after 5m; others: hook a timed-out`},
		{"but it is once faults stop", `
			settle
			wait 1m; others: hook b timed-out
			wait 1m; after 1m; others: hook a timed-out  => ` + timeout},
	})
}

func TestOwes(t *testing.T) {
	for text, want := range map[string]bool{
		"do; drain a\nend":            true,
		"do; drain a; undrain a\nend": false,
	} {
		if h, _ := build(text); check.Owes(check.Rules{NoOrphans: true})(h) != want {
			t.Errorf("want %v for:\n%s", want, text)
		}
	}
}
