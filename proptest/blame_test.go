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

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

func TestNothingCountsAfterACrash(t *testing.T) {
	// It undoes a drain when the termination fails, which a dead process cannot do. The mended one drains afterwards,
	// while the hook holds the instance.
	spec := func(mended bool) proptest.Spec {
		spec := specOf(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Drains: true, Reconcile: func(ctx context.Context, target proptest.Target) error {
				group, err := a.describe(ctx)
				if err != nil || int(*group.DesiredCapacity) <= target.Size.Desired {
					return err
				}
				id := idsIn(group, capacity.State.IsCapacity)[0]
				if !mended {
					env.Drain(id)
				}
				if err := a.terminate(context.WithoutCancel(ctx), id); err != nil {
					env.Undrain(id)
					return err
				}
				env.Drain(id)
				return nil
			}}
		})
		return judgedBy(proptest.Invariants{NoOrphans: true, IgnoreHooks: true}, spec)
	}
	const begin, end = "0/2/2 termination-hook; target 0/1/2; reconcile; write 1: ", "; target 0/2/2"
	verdicts{begin + "crash" + end: proptest.NoOrphans, begin + "throttle 3" + end: ""}.check(t, "drains first", spec(false))
	verdicts{begin + "crash" + end: "", begin + "throttle 3" + end: ""}.check(t, "drains afterwards", spec(true))

	for _, d := range everyDriver {
		lastGasp := d.spec(proptest.Invariants{NoOrphans: true}, func(ctx context.Context, a api, env proptest.Env) error {
			if a.look(ctx) != nil {
				ids := inService(env)
				env.Drain(ids[0])
				_ = a.terminate(context.Background(), ids[1])
			}
			return nil
		})
		d.check(t, "acts on an error", lastGasp, verdicts{
			"0/2/2; STEP; call 1: crash": "", "0/2/2; STEP; call 1: throttle 3": proptest.NoCollateral,
		})
	}
}

func TestNoInvariantBlamesForWhatNoReplyShowed(t *testing.T) {
	spec := judgedBy(proptest.Invariants{AsAsked: true, Progress: true}, plainSpec(true))
	for _, unseen := range []string{
		"other-grow 2; wait 1m", "other-shrink 1; wait 1m", "other-remove 1",
		"grow 2; write 1: late-write 5s; remove 1; wait 6s",
		"wait 1m; other-grow 2; refresh; call 1: stale-read 5s; wait 1m",
		"interrupt 1; wait 70s; remove 1",
	} {
		for _, next := range []string{"grow 1", "remove 3", "remove 3; grow 1"} {
			verdicts{"0/4/9; " + unseen + "; " + next: ""}.check(t, "plain", spec)
		}
	}
	verdicts{"0/4/9; other-grow 2; wait 1m; refresh; grow 1": proptest.AsAsked}.check(t, "shown, and did not take it in",
		edited(spec, func(c *proptest.Controller, a api) { c.Refresh, c.Desired = a.look, nil }))
}

func TestAReportNamesTheSDKsRetry(t *testing.T) {
	// The late copy of the first write undoes the second.
	const trace = "0/2/9; grow 1; write 1: late-write 5s; grow 1; wait 6s"
	strict := judgedBy(proptest.Invariants{StrictSize: true}, plainSpec(true))
	wantVerdict(t, play(t, strict, trace), proptest.SizeAgrees, "SetDesiredCapacity was sent twice", "SDK's own retry", "NopRetryer")

	// The switch that it names does what it says: the controller sees the error.
	var seen error
	wantVerdict(t, play(t, specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{Grow: func(ctx context.Context, _ int) error {
			_, seen = a.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{
				AutoScalingGroupName: &a.group, DesiredCapacity: aws.Int32(3),
			}, func(o *autoscaling.Options) { o.Retryer = aws.NopRetryer{} })
			return seen
		}}
	}), "0/2/9; grow 1; write 1: late-write 5s"), "")
	if seen == nil {
		t.Error("the write was retried")
	}

	result := play(t, strict, "0/3/9; remove 1; write 1: lost-reply 3")
	if wantVerdict(t, result, proptest.SizeAgrees); strings.Contains(result.Failure.Error(), "saw no error") {
		t.Errorf("the controller did see the error: %v", result.Failure)
	}
}

func TestAReportNamesTheAssumptionThatItRestsOn(t *testing.T) {
	counting := specOf(func(a api, _ proptest.Env) proptest.Controller {
		size := 3
		return proptest.Controller{
			Refresh: a.look, Desired: func() capacity.Range { return capacity.Exactly(size) },
			Remove: func(ctx context.Context, id string) error {
				size--
				return a.terminate(ctx, id)
			},
		}
	})
	const repeated, late = "0/3/9; remove 1; remove 1", "0/3/9 termination-hook; interrupt 1; wait 70s; refresh; remove 1"
	wantVerdict(t, play(t, counting, repeated), proptest.SizeAgrees, "TERM-06", "RepeatDecrements set to true")
	wantVerdict(t, play(t, counting, late), proptest.SizeAgrees, "TERM-07", "LateDecrements set to true")

	result := play(t, counting, "3/3/9; remove 1")
	if wantVerdict(t, result, proptest.SizeAgrees); strings.Contains(result.Failure.Error(), "assumed") {
		t.Errorf("a refusal at min is no assumption: %v", result.Failure)
	}

	counting.Cloud.Assume.RepeatDecrements = true
	wantVerdict(t, play(t, counting, repeated), proptest.OncePerRemoval, "TERM-06", "RepeatDecrements set to false")
}

func TestHowLongLaunchesFail(t *testing.T) {
	// A failure has a story, so this one fails as soon as the instance that it waits for is there.
	spec := specOf(func(a api, env proptest.Env) proptest.Controller {
		return proptest.Controller{Grow: func(ctx context.Context, n int) error {
			began := time.Now()
			for err := a.shift(ctx, n); err == nil && len(inService(env)) < n; {
				err = pauseFor(ctx, time.Minute)
			}
			panic(fmt.Sprint("it took ", int(time.Since(began).Hours()), " hours"))
		}}
	})
	wantVerdict(t, play(t, spec, "0/0/9; fail-launches; grow 1"), proptest.Panic, "took 0 hours", "launches work again")
	wantVerdict(t, play(t, spec, "0/0/9; shortage 5h; grow 1"), proptest.Panic, "took 5 hours", "the shortage ends")
}

func TestAnSDKWaiterTimesOut(t *testing.T) {
	for _, d := range everyDriver {
		for _, limit := range []time.Duration{time.Minute, 10 * time.Minute} {
			t.Run(fmt.Sprint(limit, ", by ", d.name), func(t *testing.T) {
				var waited time.Duration
				var gaveUp error
				spec := d.spec(proptest.Invariants{}, func(ctx context.Context, a api, _ proptest.Env) error {
					began := time.Now()
					gaveUp = autoscaling.NewGroupNotExistsWaiter(a).Wait(ctx, &autoscaling.DescribeAutoScalingGroupsInput{
						AutoScalingGroupNames: []string{a.group},
					}, limit)
					waited = time.Since(began)
					return nil
				})
				wantVerdict(t, play(t, spec, "0/1/1; "+d.step), "")
				if gaveUp == nil || waited < limit/2 || waited > limit+time.Second {
					t.Errorf("the waiter returned %v after %v", gaveUp, waited)
				}
			})
		}
	}
}

func TestALongStoryKeepsTheCallThatDecidedIt(t *testing.T) {
	for _, d := range everyDriver {
		spec := d.spec(proptest.Invariants{}, func(ctx context.Context, a api, _ proptest.Env) (err error) {
			for i := range 60 {
				if err = errors.Join(err, a.look(ctx), a.tag(ctx, "pass", fmt.Sprint(i))); i == 30 {
					err = errors.Join(err, a.shift(ctx, -1))
				}
			}
			return err
		})
		result := play(t, spec, "0/2/2; "+d.step)
		wantVerdict(t, result, proptest.NoCollateral)
		wantText(t, result.Failure.Story, "SetDesiredCapacity DesiredCapacity=1")
	}
}
