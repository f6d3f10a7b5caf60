package bugs_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

// scaler lists a placeholder for each instance that is desired but not there, and can be asked to remove one.
type scaler struct {
	api
	size    int
	members []string
}

// scalerSpec takes the way in which a placeholder is given up.
func scalerSpec(giveUp func(*scaler, context.Context) error, hazards proptest.Hazards) proptest.Spec {
	return proptest.Spec{
		Hazards: hazards,
		New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
			s := &scaler{api: connect(env)}
			return proptest.Controller{
				Grow: func(ctx context.Context, n int) error { return s.resize(ctx, s.size+n) },
				Remove: func(ctx context.Context, id string) error {
					s.members = slices.DeleteFunc(s.members, func(member string) bool { return member == id })
					if strings.HasPrefix(id, "placeholder") {
						return giveUp(s, ctx)
					}
					return s.remove(ctx, id)
				},
				Refresh: s.refresh,
				Desired: func() capacity.Range { return capacity.Exactly(s.size) },
				Members: func() []string { return s.members },
			}, s.refresh(ctx)
		},
	}
}

func (s *scaler) refresh(ctx context.Context) error {
	g, err := s.describe(ctx)
	if err != nil {
		return err
	}
	s.size, s.members = g.size().Desired, g.ids(isCapacity)
	for n := 1; len(s.members) < s.size; n++ {
		s.members = append(s.members, fmt.Sprint("placeholder-", n))
	}
	return nil
}

func (s *scaler) resize(ctx context.Context, size int) error {
	err := s.setDesired(ctx, size)
	if err == nil {
		s.size = size
	}
	return err
}

func (s *scaler) remove(ctx context.Context, id string) error {
	err := s.terminate(ctx, id, true)
	if err == nil {
		s.size--
	}
	return err
}

// lower forgets that the instance may have launched since the last refresh.
func (s *scaler) lower(ctx context.Context) error {
	return s.resize(ctx, s.size-1)
}

// lookAndLower forgets that it may launch between the look and the write.
func (s *scaler) lookAndLower(ctx context.Context) error {
	g, err := s.describe(ctx)
	if err != nil || len(g.ids(isCapacity)) >= s.size {
		return err
	}
	return s.lower(ctx)
}

// holdLookAndLower stops launches first, since AWS has no conditional write.
func (s *scaler) holdLookAndLower(ctx context.Context) error {
	launch := []string{"Launch"}
	_, err := s.SuspendProcesses(ctx, &autoscaling.SuspendProcessesInput{AutoScalingGroupName: s.name, ScalingProcesses: launch})
	if err == nil {
		err = s.lookAndLower(ctx)
	}
	_, undo := s.ResumeProcesses(ctx, &autoscaling.ResumeProcessesInput{AutoScalingGroupName: s.name, ScalingProcesses: launch})
	return errors.Join(err, undo)
}

func placeholderCountedTwice(fixed bool) proptest.Spec {
	return scalerSpec(func(s *scaler, ctx context.Context) error {
		before := s.size
		err := s.lookAndLower(ctx)
		if s.size < before && !fixed {
			s.size-- // as for a real instance, although resize has done it already
		}
		return err
	}, proptest.Hazards{LaunchFailures: true})
}

func placeholderKillsNode(fixed bool) proptest.Spec {
	hazards := proptest.Hazards{LaunchFailures: true}
	if fixed {
		return scalerSpec((*scaler).lookAndLower, hazards)
	}
	return scalerSpec((*scaler).lower, hazards)
}

func placeholderRace(fixed bool) proptest.Spec {
	hazards := proptest.Hazards{LaunchFailures: true, Races: true}
	if fixed {
		return scalerSpec((*scaler).holdLookAndLower, hazards)
	}
	return scalerSpec((*scaler).lookAndLower, hazards)
}

// cleanUpBelowMin gives up on missing instances at every pass, in a region that has none to give.
func cleanUpBelowMin(fixed bool) proptest.Spec {
	return proptest.Spec{
		Groups:  proptest.Groups{Largest: 4},
		Hazards: proptest.Hazards{Interruptions: true},
		Setup: func(_ context.Context, env proptest.Env, g fake.Group) error {
			if err := env.Cloud.Seed(g); err != nil {
				return err
			}
			_, err := env.Cloud.Inject(fake.Fault{Kind: fake.LaunchFailure})
			return err
		},
		New: adapt(func(a api, _ proptest.Env) proptest.Controller {
			return proptest.Controller{
				Grow: a.grow,
				Reconcile: func(ctx context.Context, _ proptest.Target) error {
					g, err := a.describe(ctx)
					if err != nil {
						return err
					}
					want := len(g.ids(isCapacity))
					if fixed {
						want = g.size().Clamp(want)
					}
					if want >= g.size().Desired {
						return nil
					}
					return a.setDesired(ctx, want)
				},
				Goal: func(s proptest.State) error {
					if size := s.Group.Size(); size.Desired > size.Clamp(s.Group.Counts().Capacity) {
						return fmt.Errorf("%v still asks for instances that will not come", size)
					}
					return nil
				},
			}
		}),
	}
}
