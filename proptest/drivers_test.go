package proptest_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// task is something that a controller does for reasons of its own.
type task func(context.Context, api, proptest.Env) error

// driver is a way to have a controller do a task, and the step of a trace that sets it off.
type driver struct {
	name, step string
	adapt      func(do func(context.Context) error) proptest.Controller
}

var (
	byReconcile = driver{"Reconcile", "reconcile", func(do func(context.Context) error) proptest.Controller {
		done := false
		return proptest.Controller{Reconcile: func(ctx context.Context, _ proptest.Target) (err error) {
			if !done {
				err = do(ctx)
				done = err == nil
			}
			return err
		}}
	}}
	byRun = driver{"Run", "wait 1s", func(do func(context.Context) error) proptest.Controller {
		return proptest.Controller{Run: do}
	}}
	byAction = driver{"an action", "do task 0", func(do func(context.Context) error) proptest.Controller {
		return proptest.Controller{Actions: map[string]func(context.Context, int) error{
			"task": func(ctx context.Context, _ int) error { return do(ctx) },
		}}
	}}
	everyDriver = []driver{byReconcile, byRun, byAction}
)

// spec gives a controller that does the task, and that promises to drain.
func (d driver) spec(rules proptest.Invariants, do task) proptest.Spec {
	spec := specOf(func(a api, env proptest.Env) proptest.Controller {
		c := d.adapt(func(ctx context.Context) error { return do(ctx, a, env) })
		c.Drains = true
		return c
	})
	spec.Invariants, spec.Patience = rules, 30*time.Minute
	return spec
}

// check is verdicts.check for traces that have STEP in place of the driver's step.
func (d driver) check(t *testing.T, name string, spec proptest.Spec, traces verdicts) {
	t.Helper()
	for trace, want := range traces {
		verdicts{strings.ReplaceAll(trace, "STEP", d.step): want}.check(t, name+", by "+d.name, spec)
	}
}

func judgedBy(rules proptest.Invariants, spec proptest.Spec) proptest.Spec {
	spec.Invariants = rules
	return spec
}

// inService returns the ids of the instances in service, oldest first. It asks the cloud, and so makes no API call.
func inService(env proptest.Env) (ids []string) {
	group, _ := env.Cloud.Group(env.Group)
	for _, machine := range env.Cloud.Instances() {
		if instance, _ := group.Instance(machine.ID); instance.State == capacity.InService {
			ids = append(ids, machine.ID)
		}
	}
	return ids
}

// idsIn returns the listed instances whose state passes a test.
func idsIn(group types.AutoScalingGroup, keep func(capacity.State) bool) (ids []string) {
	for _, instance := range group.Instances {
		if keep(capacity.State(instance.LifecycleState)) {
			ids = append(ids, *instance.InstanceId)
		}
	}
	return ids
}

func pauseFor(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

func (a api) replace(ctx context.Context, id string) error {
	_, err := a.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
		InstanceId: &id, ShouldDecrementDesiredCapacity: aws.Bool(false),
	})
	return err
}

func (a api) standby(ctx context.Context, decrement bool, ids ...string) error {
	_, err := a.EnterStandby(ctx, &autoscaling.EnterStandbyInput{
		AutoScalingGroupName: &a.group, InstanceIds: ids, ShouldDecrementDesiredCapacity: &decrement,
	})
	return err
}

func (a api) update(ctx context.Context, input autoscaling.UpdateAutoScalingGroupInput) error {
	input.AutoScalingGroupName = &a.group
	_, err := a.UpdateAutoScalingGroup(ctx, &input)
	return err
}

func (a api) forceDelete(ctx context.Context) error {
	_, err := a.DeleteAutoScalingGroup(ctx, &autoscaling.DeleteAutoScalingGroupInput{
		AutoScalingGroupName: &a.group, ForceDelete: aws.Bool(true),
	})
	return err
}

func (a api) tag(ctx context.Context, key, value string) error {
	_, err := a.CreateOrUpdateTags(ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: []types.Tag{{
		ResourceId: &a.group, ResourceType: aws.String("auto-scaling-group"),
		Key: &key, Value: &value, PropagateAtLaunch: aws.Bool(false),
	}}})
	return err
}

func (a api) suspend(ctx context.Context, processes ...string) error {
	_, err := a.SuspendProcesses(ctx, &autoscaling.SuspendProcessesInput{
		AutoScalingGroupName: &a.group, ScalingProcesses: processes,
	})
	return err
}

func (a api) resume(ctx context.Context, processes ...string) error {
	_, err := a.ResumeProcesses(ctx, &autoscaling.ResumeProcessesInput{
		AutoScalingGroupName: &a.group, ScalingProcesses: processes,
	})
	return err
}

// inTurn makes calls until one fails.
func inTurn(calls ...func() error) error {
	for _, call := range calls {
		if err := call(); err != nil {
			return err
		}
	}
	return nil
}

// wantText checks that a text has each of the given parts.
func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// wantFound searches for a bug with the default budget. Its mended twin must pass the trace that shows it, and a short
// search of its own.
func wantFound(t *testing.T, spec func(mended bool) proptest.Spec, want proptest.Invariant, parts ...string) proptest.Result {
	t.Helper()
	if testing.Short() {
		t.Skip("a fifth of the traces may not find it")
	}
	found := proptest.Search(t, spec(false))
	wantVerdict(t, found, want, parts...)
	if found.Failure.Invariant != proptest.Idle {
		wantVerdict(t, proptest.Play(t, spec(false), found.Failure.Trace), want)
		wantVerdict(t, proptest.Play(t, spec(true), found.Failure.Trace), "")
	}
	t.Run("mended", func(t *testing.T) {
		setFlag(t, "rapid.checks", "8")
		setFlag(t, "rapid.steps", "10")
		wantVerdict(t, proptest.Search(t, spec(true)), "")
	})
	return found
}
