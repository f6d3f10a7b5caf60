package proptest_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

var endRules = map[proptest.Invariant]proptest.Invariants{
	proptest.NoOrphans: {NoOrphans: true}, proptest.Recovers: {Recovers: true},
}

// The broken task takes a group that has its new size for one that needs nothing more.
func growWhileSuspended(process string, mended bool) task {
	return func(ctx context.Context, a api, _ proptest.Env) error {
		group, err := a.describe(ctx)
		if err != nil || *group.DesiredCapacity == 3 && (!mended || len(group.SuspendedProcesses) == 0) {
			return err
		}
		return inTurn(
			func() error { return a.suspend(ctx, process) },
			func() error { return a.set(ctx, 3) },
			func() error { return a.resume(ctx, process) },
		)
	}
}

func TestASuspensionThatAFaultLeavesBehind(t *testing.T) {
	for broken, rules := range endRules {
		for _, d := range []driver{byReconcile, byRun} {
			for _, process := range []string{"Launch", "AZRebalance"} {
				for mended, want := range map[bool]proptest.Invariant{true: "", false: broken} {
					spec := d.spec(rules, growWhileSuspended(process, mended))
					d.check(t, fmt.Sprint(broken, ", ", process, ", mended ", mended), spec, verdicts{
						"0/2/9; STEP":                        "",
						"0/2/9; STEP; write 2: throttle 3":   "",
						"0/2/9; STEP; write 2: lost-reply 3": want,
						"0/2/9; STEP; write 3: throttle 3":   want,
						"0/2/9; STEP; write 3: crash":        want,
					})
				}
			}
		}
	}
}

func TestASuspensionThatIsMeantToLastIsNoOrphan(t *testing.T) {
	for _, d := range everyDriver {
		spec := d.spec(proptest.Invariants{NoOrphans: true}, func(ctx context.Context, a api, _ proptest.Env) error {
			return a.suspend(ctx, "AZRebalance")
		})
		d.check(t, "stops rebalancing", spec, verdicts{
			"0/2/9; STEP": "", "0/2/9; STEP; write 1: lost-reply 3": "", "0/2/9; STEP; write 1: throttle 3": "",
		})
	}
}

func TestACrashBetweenStandbyAndTermination(t *testing.T) {
	// It takes the group down to one instance. The mended task also looks for any that is parked already.
	retire := func(mended bool) task {
		return func(ctx context.Context, a api, env proptest.Env) error {
			group, err := a.describe(ctx)
			if err != nil {
				return err
			}
			var parked []string
			if mended {
				parked = idsIn(group, func(s capacity.State) bool { return s == capacity.EnteringStandby || s == capacity.Standby })
			}
			if *group.DesiredCapacity > 1 {
				parked = idsIn(group, capacity.State.IsCapacity)[:1]
				env.Drain(parked[0])
				err = a.standby(ctx, true, parked...)
			}
			if err != nil || len(parked) == 0 {
				return err
			}
			return errors.Join(pauseFor(ctx, 30*time.Second), a.replace(ctx, parked[0]))
		}
	}
	for broken, rules := range endRules {
		for mended, want := range map[bool]proptest.Invariant{true: "", false: broken} {
			for d, step := range map[*driver]string{&byReconcile: "reconcile", &byRun: "wait 1m"} {
				verdicts{
					"0/2/9; " + step: "", "0/2/9; " + step + "; write 1: crash": "",
					"0/2/9; " + step + "; write 2: crash": want, "0/2/9; " + step + "; write 2: throttle 3": want,
				}.check(t, fmt.Sprint(broken, ", mended ", mended), d.spec(rules, retire(mended)))
			}
		}
	}
}

func TestRecoversComparesEveryPartOfTheEnd(t *testing.T) {
	for says, write := range map[string]func(context.Context, api) error{
		"the size of workers": func(ctx context.Context, a api) error {
			return a.update(ctx, autoscaling.UpdateAutoScalingGroupInput{MaxSize: aws.Int32(5)})
		},
		"the process AZRebalance": func(ctx context.Context, a api) error { return a.suspend(ctx, "AZRebalance") },
		`the hook "drain"`: func(ctx context.Context, a api) error {
			_, err := a.PutLifecycleHook(ctx, &autoscaling.PutLifecycleHookInput{
				AutoScalingGroupName: &a.group, LifecycleHookName: aws.String("drain"),
				LifecycleTransition: aws.String("autoscaling:EC2_INSTANCE_TERMINATING"),
			})
			return err
		},
		"the warm pool": func(ctx context.Context, a api) error {
			_, err := a.PutWarmPool(ctx, &autoscaling.PutWarmPoolInput{
				AutoScalingGroupName: &a.group, MaxGroupPreparedCapacity: aws.Int32(2),
			})
			return err
		},
	} {
		for _, d := range []driver{byReconcile, byRun} {
			t.Run(says+", by "+d.name, func(t *testing.T) {
				trace, rules := "0/2/9; "+d.step+"; write 1: throttle 3", proptest.Invariants{Recovers: true}
				wantVerdict(t, play(t, d.spec(rules, func(ctx context.Context, a api, _ proptest.Env) error {
					_ = write(ctx, a)
					return nil
				}), trace), proptest.Recovers, says)
				wantVerdict(t, play(t, d.spec(rules, func(ctx context.Context, a api, _ proptest.Env) error {
					return write(ctx, a)
				}), trace), "")
			})
		}
	}
}

func TestRecoversLeavesOutWhatDiffersAnyway(t *testing.T) {
	stamping := byReconcile.spec(proptest.Invariants{Recovers: true}, func(ctx context.Context, a api, _ proptest.Env) error {
		return a.tag(ctx, "reconciled", time.Now().Format(time.RFC3339))
	})
	verdicts{"0/2/9; reconcile; write 1: throttle 3; wait 1m": ""}.check(t, "a time stamp", stamping)

	// Without the fault the other writer has the last word.
	verdicts{"0/2/9; reconcile; write 1: throttle 3; other-grow 2": ""}.check(t, "another writer",
		byReconcile.spec(proptest.Invariants{Recovers: true}, func(ctx context.Context, a api, _ proptest.Env) error {
			return a.set(ctx, 3)
		}))

	// The fault keeps the controller from its second call, so the other writer never comes.
	verdicts{"0/2/9; reconcile; call 1: throttle 3; write 1: other-grow 2": ""}.check(t, "a writer that only the other run meets",
		byReconcile.spec(proptest.Invariants{Recovers: true}, func(ctx context.Context, a api, _ proptest.Env) error {
			return inTurn(func() error { return a.look(ctx) }, func() error { return a.tag(ctx, "team", "web") })
		}))
}

func TestRecoversLeavesOutWhatAnotherWriterDecides(t *testing.T) {
	// It notes the size that it first sees, as a rolling update does to restore it.
	noting := byReconcile.spec(proptest.Invariants{Recovers: true}, func(ctx context.Context, a api, _ proptest.Env) error {
		group, err := a.describe(ctx)
		if err == nil {
			_, _ = a.UpdateAutoScalingGroup(ctx, &autoscaling.UpdateAutoScalingGroupInput{
				AutoScalingGroupName: &a.group, MaxSize: aws.Int32(*group.DesiredCapacity + 10),
			})
		}
		return err
	})
	verdicts{
		"0/1/5; wait 1m; other-grow 2; wait 3s; reconcile; call 1: stale-read 5s":                      "",
		"0/3/3 tracking; load 3; other-shrink 2; reconcile; call 1: throttle 3; wait 30m":              "",
		"0/1/5; wait 1m; other-grow 2; reconcile; write 1: throttle 3":                                 proptest.Recovers,
		"0/1/5; wait 1m; other-grow 2; wait 6s; reconcile; call 1: stale-read 5s; write 1: throttle 3": proptest.Recovers,
	}.check(t, "notes the size", noting)
}

func TestRecoversLeavesTheWarmPoolsInstancesToAWS(t *testing.T) {
	growing := byReconcile.spec(proptest.Invariants{Recovers: true}, func(ctx context.Context, a api, _ proptest.Env) error {
		return a.set(ctx, 2)
	})
	verdicts{"0/1/3 warm-pool=1; fail-launches; reconcile; write 1: throttle 3; wait 20m": ""}.check(t, "grows", growing)
}

func TestRecoversWaitsForASlowChange(t *testing.T) {
	parking := byReconcile.spec(proptest.Invariants{Recovers: true}, func(ctx context.Context, a api, env proptest.Env) error {
		return a.standby(ctx, true, inService(env)[0])
	})
	parking.Cloud.Timing = &capacity.Timing{EnterStandby: 20 * time.Minute}
	verdicts{"0/2/3; reconcile; write 1: throttle 3; wait 25m": ""}.check(t, "a standby that takes minutes", parking)
}

// machinePool gives its group a launch configuration for each revision, and starts a refresh with its fifth call. The
// broken one does that only in the pass that made the change.
func machinePool(mended bool) proptest.Spec {
	spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{Reconcile: func(ctx context.Context, target proptest.Target) error {
			group, err := a.describe(ctx)
			if err != nil || target.Revision == 0 {
				return err
			}
			name := fmt.Sprint("v", target.Revision)
			changed := aws.ToString(group.LaunchConfigurationName) != name
			outdated := slices.ContainsFunc(group.Instances, func(i types.Instance) bool {
				return aws.ToString(i.LaunchConfigurationName) != name && !capacity.State(i.LifecycleState).IsTerminating()
			})
			if changed {
				if err := a.configure(ctx, name); err != nil {
					return err
				}
			}
			if changed || mended && outdated {
				_, err = a.StartInstanceRefresh(ctx, &autoscaling.StartInstanceRefreshInput{
					AutoScalingGroupName: &a.group,
					Preferences:          &types.RefreshPreferences{InstanceWarmup: aws.Int32(0), MinHealthyPercentage: aws.Int32(0)},
				})
			}
			if busy := new(*types.InstanceRefreshInProgressFault); errors.As(err, busy) {
				return nil
			}
			return err
		}}
	})
	spec.Groups.Largest, spec.Invariants.Recovers, spec.Hazards.Throttling = 3, true, true
	return spec
}

// configure gives the group a launch configuration, which it creates if need be.
func (a api) configure(ctx context.Context, name string) error {
	out, err := a.DescribeLaunchConfigurations(ctx, &autoscaling.DescribeLaunchConfigurationsInput{
		LaunchConfigurationNames: []string{name},
	})
	if err == nil && len(out.LaunchConfigurations) == 0 {
		_, err = a.CreateLaunchConfiguration(ctx, &autoscaling.CreateLaunchConfigurationInput{
			LaunchConfigurationName: &name, ImageId: aws.String("ami-0123456789abcdef0"), InstanceType: aws.String("m5.large"),
		})
	}
	if err != nil {
		return err
	}
	return a.update(ctx, autoscaling.UpdateAutoScalingGroupInput{LaunchConfigurationName: &name})
}

func TestTheSearchFindsARefreshThatIsLost(t *testing.T) {
	wantFound(t, machinePool, proptest.Recovers, "StartInstanceRefresh", "is out of date")
}
