package bugs_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

// operator makes a spec of a reconcile function that is given the group as just described.
func operator(
	reconcile func(context.Context, api, group, proptest.Target) error, goal func(proptest.State) error,
) proptest.Spec {
	return proptest.Spec{
		Hazards: proptest.NoHazards(),
		Groups:  proptest.Groups{Largest: 5},
		New: adapt(func(a api, _ proptest.Env) proptest.Controller {
			return proptest.Controller{Goal: goal, Reconcile: func(ctx context.Context, target proptest.Target) error {
				g, err := a.describe(ctx)
				if err != nil {
					return err
				}
				return reconcile(ctx, a, g, target)
			}}
		}),
	}
}

func hasSize(s proptest.State) error {
	if size := s.Group.Size(); size != s.Target.Size {
		return fmt.Errorf("the group is %v, and the target is %v", size, s.Target.Size)
	}
	return nil
}

func hasBounds(s proptest.State) error {
	if size, want := s.Group.Size(), s.Target.Size; size.Min != want.Min || size.Max != want.Max {
		return fmt.Errorf("the bounds are %d to %d, and should be %d to %d", size.Min, size.Max, want.Min, want.Max)
	}
	return nil
}

func (a api) resizeUnlessEqual(ctx context.Context, have, want capacity.Size) error {
	if have == want {
		return nil
	}
	return a.update(ctx, autoscaling.UpdateAutoScalingGroupInput{
		MinSize: number(want.Min), DesiredCapacity: number(want.Desired), MaxSize: number(want.Max),
	})
}

// updateResetsDesired owns the launch configuration of a group that starts at min and that an autoscaler sizes.
func updateResetsDesired(fixed bool) proptest.Spec {
	return proptest.Spec{
		Groups:  proptest.Groups{Largest: 5},
		Hazards: proptest.Hazards{SecondWriter: true},
		Setup: func(_ context.Context, env proptest.Env, g fake.Group) error {
			g.Size.Desired = g.Size.Min
			return env.Cloud.Seed(g)
		},
		New: adapt(func(a api, _ proptest.Env) proptest.Controller {
			applied := 0
			return proptest.Controller{
				Drains: true, // it never means to end an instance, so it has none to report
				Reconcile: func(ctx context.Context, target proptest.Target) error {
					if target.Revision == applied {
						return nil
					}
					applied = target.Revision
					g, err := a.describe(ctx)
					if err != nil {
						return err
					}
					name := fmt.Sprint("v", applied)
					input := autoscaling.UpdateAutoScalingGroupInput{LaunchConfigurationName: &name}
					if !fixed {
						input.DesiredCapacity = g.MinSize // as when it created the group
					}
					return errors.Join(a.createConfiguration(ctx, name), a.update(ctx, input))
				},
			}
		}),
	}
}

// fightsAutoscaler keeps a replica count for a group whose size is managed by someone else.
func fightsAutoscaler(fixed bool) proptest.Spec {
	return proptest.Spec{
		Groups:     proptest.Groups{Largest: 5},
		Hazards:    proptest.Hazards{SecondWriter: true},
		Invariants: proptest.Invariants{HandsOff: []string{"DesiredCapacity"}, Quiet: true},
		New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
			a := connect(env)
			first, err := a.describe(ctx)
			if err != nil {
				return proptest.Controller{}, err
			}
			replicas := first.size().Desired
			return proptest.Controller{
				Desired: func() capacity.Range { return capacity.Exactly(replicas) },
				Reconcile: func(ctx context.Context, _ proptest.Target) error {
					g, err := a.describe(ctx)
					if err != nil || g.size().Desired == replicas {
						return err
					}
					if fixed {
						replicas = g.size().Desired
						return nil
					}
					return a.setDesired(ctx, replicas)
				},
			}, nil
		},
	}
}

func boundsWithOldDesired(fixed bool) proptest.Spec {
	return operator(func(ctx context.Context, a api, g group, target proptest.Target) error {
		if g.size().Min == target.Size.Min && g.size().Max == target.Size.Max {
			return nil
		}
		input := autoscaling.UpdateAutoScalingGroupInput{MinSize: number(target.Size.Min), MaxSize: number(target.Size.Max)}
		if !fixed {
			input.DesiredCapacity = g.DesiredCapacity // left out, it would follow the bounds
		}
		return a.update(ctx, input)
	}, hasBounds)
}

func phantomDrift(fixed bool) proptest.Spec {
	spec := operator(func(ctx context.Context, a api, g group, target proptest.Target) error {
		have := g.size()
		if !fixed {
			have.Min = int(*g.MaxSize)
		}
		return a.resizeUnlessEqual(ctx, have, target.Size)
	}, hasSize)
	spec.Invariants.Quiet = true
	return spec
}

// minCannotBeZero has its validation in the path of the test. A schema that only an API server enforces is out of reach.
func minCannotBeZero(fixed bool) proptest.Spec {
	return operator(func(ctx context.Context, a api, g group, target proptest.Target) error {
		if !fixed && target.Size.Min < 1 {
			return errors.New("spec.minSize must be at least 1")
		}
		return a.resizeUnlessEqual(ctx, g.size(), target.Size)
	}, hasSize)
}

func zeroAsUnset(fixed bool) proptest.Spec {
	return operator(func(ctx context.Context, a api, g group, target proptest.Target) error {
		want := target.Size
		if !fixed {
			want.Desired = cmp.Or(want.Desired, 2)
			want.Max = cmp.Or(want.Max, want.Desired)
		}
		return a.resizeUnlessEqual(ctx, g.size(), want)
	}, hasSize)
}
