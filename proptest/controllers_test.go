package proptest_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// api is the few calls that the controllers in these tests make.
type api struct {
	*autoscaling.Client
	group string
}

func newAPI(env proptest.Env) api {
	return api{autoscaling.NewFromConfig(env.Config), env.Group}
}

func (a api) describe(ctx context.Context) (types.AutoScalingGroup, error) {
	out, err := a.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{
		AutoScalingGroupNames: []string{a.group},
	})
	if err != nil {
		return types.AutoScalingGroup{}, err
	}
	if len(out.AutoScalingGroups) == 0 {
		return types.AutoScalingGroup{}, errors.New("no such group")
	}
	return out.AutoScalingGroups[0], nil
}

func (a api) look(ctx context.Context) error {
	_, err := a.describe(ctx)
	return err
}

func (a api) set(ctx context.Context, desired int) error {
	_, err := a.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{
		AutoScalingGroupName: &a.group, DesiredCapacity: aws.Int32(int32(desired)),
	})
	return err
}

// shift reads desired capacity and moves it.
func (a api) shift(ctx context.Context, by int) error {
	group, err := a.describe(ctx)
	if err != nil {
		return err
	}
	return a.set(ctx, int(*group.DesiredCapacity)+by)
}

func (a api) terminate(ctx context.Context, id string) error {
	_, err := a.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
		InstanceId: &id, ShouldDecrementDesiredCapacity: aws.Bool(true),
	})
	return err
}

// specOf makes a spec of a controller that needs no start-up.
func specOf(build func(api, proptest.Env) proptest.Controller) proptest.Spec {
	return proptest.Spec{Seed: 1, Hazards: proptest.NoHazards(), New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
		return build(newAPI(env), env), nil
	}}
}

// plain keeps a number. It is right as long as every call gets a true answer; if wary, it also reads again after an
// error.
type plain struct {
	api
	wary bool

	size    int
	leaving map[string]bool
	dirty   bool
}

func plainSpec(wary bool) proptest.Spec {
	return proptest.Spec{Seed: 1, Hazards: proptest.NoHazards(), New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
		p := &plain{api: newAPI(env), wary: wary, leaving: map[string]bool{}}
		return proptest.Controller{
			Grow: p.grow, Remove: p.remove, Refresh: p.refresh,
			Desired: func() capacity.Range { return capacity.Exactly(p.size) },
		}, p.refresh(ctx)
	}}
}

func (p *plain) refresh(ctx context.Context) error {
	group, err := p.describe(ctx)
	if err != nil {
		return err
	}
	p.size, p.dirty = int(*group.DesiredCapacity), false
	for _, instance := range group.Instances {
		if capacity.State(instance.LifecycleState).IsTerminating() {
			p.leaving[*instance.InstanceId] = true
		}
	}
	return nil
}

func (p *plain) write(ctx context.Context, f func() error) error {
	if p.dirty {
		if err := p.refresh(ctx); err != nil {
			return err
		}
	}
	err := f()
	p.dirty = p.wary && err != nil
	return err
}

func (p *plain) grow(ctx context.Context, n int) error {
	return p.write(ctx, func() error {
		err := p.set(ctx, p.size+n)
		if err == nil {
			p.size += n
		}
		return err
	})
}

func (p *plain) remove(ctx context.Context, id string) error {
	return p.write(ctx, func() error {
		if p.leaving[id] {
			return nil
		}
		err := p.terminate(ctx, id)
		if err == nil {
			p.size--
			p.leaving[id] = true
		}
		return err
	})
}

func clientSpec() proptest.Spec {
	return proptest.Spec{Seed: 1, Hazards: proptest.NoHazards(), New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
		client := asgclient.New(autoscaling.NewFromConfig(env.Config), asgclient.Options{Window: env.Lag})
		return proptest.Controller{
			Grow: func(ctx context.Context, n int) error { return client.Grow(ctx, env.Group, n) },
			RemoveBatch: func(ctx context.Context, ids []string) error {
				return client.TerminateAndDecrement(ctx, env.Group, ids...)
			},
			Refresh: func(ctx context.Context) error { return client.Refresh(ctx, env.Groups...) },
			Desired: func() capacity.Range {
				view, _ := client.View(env.Group)
				return view.Size.Desired
			},
			Groups: func() (names []string) {
				for _, view := range client.Views() {
					names = append(names, view.Name)
				}
				return names
			},
		}, client.Refresh(ctx, env.Groups...)
	}}
}

// play runs the trace whose group and steps are given, with semicolons between the lines.
func play(t *testing.T, spec proptest.Spec, lines string) proptest.Result {
	t.Helper()
	trace, err := proptest.ParseTrace("asgkit trace v1\ngroup " + strings.ReplaceAll(lines, ";", "\n"))
	if err != nil {
		t.Fatal(err)
	}
	return proptest.Play(t, spec, trace)
}

// wantVerdict checks the invariant that broke, "" for none, and that the report has each of the given parts.
func wantVerdict(t *testing.T, result proptest.Result, want proptest.Invariant, parts ...string) {
	t.Helper()
	failure := result.Failure
	switch {
	case failure == nil && want == "":
		return
	case failure == nil:
		t.Fatalf("want %s, but it %v", want, result)
	case failure.Invariant != want:
		t.Fatalf("want %q, got %v", want, failure)
	}
	for _, part := range parts {
		if !strings.Contains(failure.Error(), part) {
			t.Errorf("the report lacks %q:\n%v", part, failure)
		}
	}
}
