package sound_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

// reconciler owns a group's size, a tag and its launch configuration, and has AWS replace what is out of date. It acts
// only on what it reads, so a pass may stop anywhere.
func reconciler() proptest.Spec {
	return proptest.Spec{
		Groups: proptest.Groups{Largest: 3, Zones: 2, Neighbours: 1}, Hazards: proptest.AllHazards(),
		Invariants: proptest.Invariants{Recovers: true, Quiet: true, NoOrphans: true, Budget: 6},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			return proptest.Controller{Reconcile: groupOf(env).reconcile, Goal: func(s proptest.State) error {
				if size := s.Group.Size(); size != s.Target.Size {
					return fmt.Errorf("the group is %v, and not %v", size, s.Target.Size)
				}
				if s.Target.Revision == 0 {
					return nil // until then it leaves the group the template that someone else gave it
				}
				return upToDate(s)
			}}, nil
		},
	}
}

func (g group) reconcile(ctx context.Context, target proptest.Target) error {
	now, err := g.read(ctx)
	if err != nil {
		return err
	}
	size, revision := target.Size, fmt.Sprint("v", target.Revision)
	if size != (capacity.Size{Min: int(*now.MinSize), Desired: now.desired(), Max: int(*now.MaxSize)}) {
		_, err = g.UpdateAutoScalingGroup(ctx, &autoscaling.UpdateAutoScalingGroupInput{
			AutoScalingGroupName: &g.name, DesiredCapacity: aws.Int32(int32(size.Desired)),
			MinSize: aws.Int32(int32(size.Min)), MaxSize: aws.Int32(int32(size.Max)),
		})
	}
	if now.tag("revision") != revision {
		err = errors.Join(err, g.setTag(ctx, "revision", revision))
	}
	switch {
	case err != nil || target.Revision == 0:
		return err
	case aws.ToString(now.LaunchConfigurationName) != revision:
		return g.launchFrom(ctx, revision)
	case len(now.outdated()) > 0:
		_, err = g.StartInstanceRefresh(ctx, &autoscaling.StartInstanceRefreshInput{
			AutoScalingGroupName: &g.name,
			Preferences:          &types.RefreshPreferences{InstanceWarmup: aws.Int32(0), MinHealthyPercentage: aws.Int32(0)},
		})
	}
	return ignoring[*types.InstanceRefreshInProgressFault](err)
}

func upToDate(s proptest.State) error {
	for instance := range s.Group.Instances() {
		if instance.Source != s.Group.Settings().Launch.Source {
			return fmt.Errorf("%s is out of date", instance.ID)
		}
	}
	return nil
}

// surgeRollout replaces every instance, each only once an extra one is in service. The size to go back to is kept in a
// tag, so that it can be killed at any point.
func surgeRollout() proptest.Spec {
	hazards := allButLag()
	hazards.SecondWriter = false // it owns the size until it is done
	return proptest.Spec{
		Groups: proptest.Groups{Largest: 3, TargetGroups: true, Protection: true}, Hazards: hazards,
		Invariants: proptest.Invariants{
			MaxSurge: aws.Int(1), MaxUnavailable: aws.Int(0), MaxDrained: aws.Int(1), NoOrphans: true, Recovers: true, Quiet: true,
		},
		Setup: func(ctx context.Context, env proptest.Env, g fake.Group) error {
			g.Size.Max++
			return errors.Join(env.Cloud.Seed(g), groupOf(env).launchFrom(ctx, "v2"))
		},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			g := groupOf(env)
			return proptest.Controller{
				Drains: true,
				Run: func(ctx context.Context) error {
					return poll(ctx, time.Minute, func() (bool, error) {
						done, err := g.roll(ctx, env.Drain)
						return done && err == nil, nil // an instance may go between a read and a write, so try again
					})
				},
				Goal: func(s proptest.State) error {
					if size := s.Group.Size(); size != s.Start.Size() {
						return fmt.Errorf("the group was %v, and is left at %v", s.Start.Size(), size)
					}
					return upToDate(s)
				},
			}, nil
		},
	}
}

// roll takes the next step of a rolling update.
func (g group) roll(ctx context.Context, drain func(string)) (done bool, err error) {
	const sizeTag, drainingTag = "size-before-rollout", "draining"
	now, err := g.read(ctx)
	if err != nil {
		return false, err
	}
	size, err := strconv.Atoi(now.tag(sizeTag))
	if err != nil {
		return false, g.setTag(ctx, sizeTag, strconv.Itoa(now.desired()))
	}
	old, serving := now.outdated(), now.ids(inService)
	switch {
	case now.desired() == size && len(old) == 0:
		return true, g.setTag(ctx, drainingTag, "none")
	case now.desired() == size:
		return false, g.resize(ctx, size+1)
	case len(serving) <= size:
		return false, nil
	}
	// An earlier process may have drained one already. If the old ones have all been lost, a new one must go.
	next := now.tag(drainingTag)
	if !slices.Contains(serving, next) {
		next = append(old, serving...)[0]
	}
	if err := g.setTag(ctx, drainingTag, next); err != nil {
		return false, err
	}
	drain(next)
	return false, g.retire(ctx, next)
}
