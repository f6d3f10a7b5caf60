package proptest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// The routes through EC2 are in examples/bugs, which has that SDK.
var routesToOneInstance = map[string]func(ctx context.Context, a api, id string) error{
	"terminate": func(ctx context.Context, a api, id string) error { return a.terminate(ctx, id) },
	"replace":   func(ctx context.Context, a api, id string) error { return a.replace(ctx, id) },
	"standby, then terminate": func(ctx context.Context, a api, id string) error {
		return errors.Join(a.standby(ctx, true, id), pauseFor(ctx, time.Minute), a.replace(ctx, id))
	},
	"mark unhealthy": func(ctx context.Context, a api, id string) error {
		_, err := a.SetInstanceHealth(ctx, &autoscaling.SetInstanceHealthInput{
			InstanceId: &id, HealthStatus: aws.String("Unhealthy"), ShouldRespectGracePeriod: aws.Bool(false),
		})
		return err
	},
}

var routesToEveryInstance = map[string]func(context.Context, api) error{
	"force-delete": func(ctx context.Context, a api) error { return a.forceDelete(ctx) },
	"set desired":  func(ctx context.Context, a api) error { return a.set(ctx, 0) },
	"lower max": func(ctx context.Context, a api) error {
		return a.update(ctx, autoscaling.UpdateAutoScalingGroupInput{MaxSize: aws.Int32(0)})
	},
	"start a refresh": func(ctx context.Context, a api) error {
		_, err := a.StartInstanceRefresh(ctx, &autoscaling.StartInstanceRefreshInput{
			AutoScalingGroupName: &a.group, Preferences: &types.RefreshPreferences{InstanceWarmup: aws.Int32(0)},
		})
		return err
	},
	"execute a policy": func(ctx context.Context, a api) error {
		_, put := a.PutScalingPolicy(ctx, &autoscaling.PutScalingPolicyInput{
			AutoScalingGroupName: &a.group, PolicyName: aws.String("empty"),
			AdjustmentType: aws.String("ExactCapacity"), ScalingAdjustment: aws.Int32(0),
		})
		_, err := a.ExecutePolicy(ctx, &autoscaling.ExecutePolicyInput{
			AutoScalingGroupName: &a.group, PolicyName: aws.String("empty"),
		})
		return errors.Join(put, err)
	},
}

func TestEveryRouteToABusyInstanceIsCollateral(t *testing.T) {
	for name, end := range routesToOneInstance {
		oldest := specOf(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Remove: func(ctx context.Context, _ string) error { return end(ctx, a, inService(env)[0]) }}
		})
		verdicts{"0/2/9; remove 2": proptest.NoCollateral, "0/2/9; remove 1": ""}.check(t, name, oldest)

		for _, d := range everyDriver {
			for drained, want := range []proptest.Invariant{"", proptest.NoCollateral} {
				d.check(t, fmt.Sprint(name, " 1, drain ", drained+1), d.spec(proptest.Invariants{},
					func(ctx context.Context, a api, env proptest.Env) error {
						ids := inService(env)
						env.Drain(ids[drained])
						return end(ctx, a, ids[0])
					}), verdicts{"0/2/9; STEP": want})
			}
		}
	}
}

func TestEveryRouteToAWholeGroupIsCollateral(t *testing.T) {
	for name, end := range routesToEveryInstance {
		spec := removing(func(ctx context.Context, a api, _ string) error { return end(ctx, a) })
		// Lowering by two breaks OncePerRemoval first.
		if failure := play(t, spec, "0/2/9; remove 1").Failure; failure == nil || !strings.Contains(failure.Error(), "NoCollateral") {
			t.Errorf("%s: got %v", name, failure)
		}
		verdicts{"0/1/9; remove 1": ""}.check(t, name, spec)

		for _, d := range everyDriver {
			d.check(t, name, d.spec(proptest.Invariants{}, func(ctx context.Context, a api, env proptest.Env) error {
				env.Drain(inService(env)[0])
				return end(ctx, a)
			}), verdicts{"0/2/9; STEP": proptest.NoCollateral, "0/1/9; STEP": ""})
		}
	}
}

func TestNeighboursAreNotTheControllersToChange(t *testing.T) {
	for name, c := range map[string]struct {
		call func(context.Context, api) error
		want proptest.Invariant
	}{
		"force-delete": {func(ctx context.Context, a api) error { return a.forceDelete(ctx) }, proptest.NoCollateral},
		"grow":         {func(ctx context.Context, a api) error { return a.set(ctx, 1) }, proptest.NoCollateral},
		"suspend":      {func(ctx context.Context, a api) error { return a.suspend(ctx, "Launch") }, proptest.NoCollateral},
		"tag":          {func(ctx context.Context, a api) error { return a.tag(ctx, "owner", "me") }, proptest.NoCollateral},
		"read":         {func(ctx context.Context, a api) error { return a.look(ctx) }, ""},
	} {
		toNeighbour := func(ctx context.Context, a api, env proptest.Env) error {
			return c.call(ctx, api{a.Client, env.Groups[len(env.Groups)-1]})
		}
		for _, d := range everyDriver {
			// It takes no promise to drain.
			spec := edited(d.spec(proptest.Invariants{}, toNeighbour), func(c *proptest.Controller, _ api) { c.Drains = false })
			d.check(t, name, spec, verdicts{"0/0/9 neighbours=1; STEP": c.want, "0/0/9; STEP": ""})
		}
	}
}

func TestOtherCredentialsAreJudgedToo(t *testing.T) {
	for drift, want := range []proptest.Invariant{"", proptest.SizeAgrees} {
		spec := specOf(func(_ api, env proptest.Env) proptest.Controller {
			p := &plain{api: api{autoscaling.NewFromConfig(env.Cloud.ConfigFor("second")), env.Group}, dirty: true}
			p.leaving = map[string]bool{}
			return proptest.Controller{
				Grow: p.grow, Remove: p.remove,
				Desired: func() capacity.Range { return capacity.Exactly(p.size + drift) },
			}
		})
		verdicts{"0/3/9; grow 1": want, "0/3/9; remove 1": want}.check(t, fmt.Sprint("drifts by ", drift), spec)
	}
	verdicts{"0/2/9; remove 2": proptest.NoCollateral, "0/2/9; remove 1": ""}.check(t, "ends the oldest",
		specOf(func(_ api, env proptest.Env) proptest.Controller {
			second := api{autoscaling.NewFromConfig(env.Cloud.ConfigFor("second")), env.Group}
			return proptest.Controller{Remove: func(ctx context.Context, _ string) error {
				return second.terminate(ctx, inService(env)[0])
			}}
		}))
}

func TestAHookMustNotBeCompletedBeforeTheDrain(t *testing.T) {
	answering := func(result string, drainsFirst bool) task {
		return func(ctx context.Context, a api, env proptest.Env) error {
			group, err := a.describe(ctx)
			for _, id := range idsIn(group, func(s capacity.State) bool { return s == capacity.TerminatingWait }) {
				if drainsFirst {
					env.Drain(id)
				}
				_, err = a.CompleteLifecycleAction(ctx, &autoscaling.CompleteLifecycleActionInput{
					AutoScalingGroupName: &a.group, LifecycleHookName: aws.String("terminate"),
					InstanceId: &id, LifecycleActionResult: &result,
				})
				env.Drain(id)
			}
			return err
		}
	}
	for _, result := range []string{"CONTINUE", "ABANDON"} {
		for drainsFirst, want := range map[bool]proptest.Invariant{true: "", false: proptest.NoCollateral} {
			name, answer := fmt.Sprint(result, ", drains first ", drainsFirst), answering(result, drainsFirst)
			verdicts{
				"0/2/9 termination-hook; other-remove 1; wait 1m": want,
				"0/2/9 termination-hook; other-shrink 1; wait 1m": want,
				"0/2/9 termination-hook; interrupt 1; wait 3m":    "", // its machine has gone, and its work with it
			}.check(t, name+", by Run", edited(daemon(10*time.Second, answer), func(c *proptest.Controller, _ api) { c.Drains = true }))

			for _, d := range []driver{byReconcile, byAction} {
				d.check(t, name, d.spec(proptest.Invariants{}, answer),
					verdicts{"0/2/9 termination-hook; other-remove 1; wait 20s; STEP": want})
			}
		}
	}
}
