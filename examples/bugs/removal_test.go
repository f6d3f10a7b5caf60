package bugs_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

func drainsTooMany(fixed bool) proptest.Spec {
	return proptest.Spec{
		Hazards:    proptest.NoHazards(),
		Groups:     proptest.Groups{Largest: 5},
		Invariants: proptest.Invariants{NoOrphans: true},
		New: adapt(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Grow: a.grow, RemoveBatch: func(ctx context.Context, ids []string) error {
				g, err := a.describe(ctx)
				if err != nil {
					return err
				}
				ids = g.ids(func(i types.Instance) bool { return isInService(i) && slices.Contains(ids, *i.InstanceId) })
				if fixed {
					ids = ids[:min(len(ids), g.size().Removable())]
				}
				for _, id := range ids {
					env.Drain(id)
					err = errors.Join(err, a.terminate(ctx, id, true))
				}
				return err
			}}
		}),
	}
}

// leavingAsCapacity trims a group that seems to have more instances than it wants.
func leavingAsCapacity(fixed bool) proptest.Spec {
	return proptest.Spec{
		Hazards: proptest.NoHazards(),
		Groups:  proptest.Groups{Largest: 4, TerminationHooks: true},
		New: adapt(func(a api, env proptest.Env) proptest.Controller {
			machines := ec2.NewFromConfig(env.Config)
			count := func(ctx context.Context, g group) (n int, err error) {
				if fixed {
					return len(g.ids(isCapacity)), nil
				}
				// An instance that waits on a hook is still running.
				out, err := machines.DescribeInstanceStatus(ctx, &ec2.DescribeInstanceStatusInput{})
				if err != nil {
					return 0, err
				}
				return len(out.InstanceStatuses), nil
			}
			return proptest.Controller{
				Drains: true, // it takes a surplus to be idle, and so drains only what it is asked to remove
				Grow:   a.grow,
				Remove: func(ctx context.Context, id string) error {
					env.Drain(id)
					return a.terminate(ctx, id, true)
				},
				Refresh: func(ctx context.Context) error {
					g, err := a.describe(ctx)
					if err != nil {
						return err
					}
					n, err := count(ctx, g)
					if serving := g.ids(isInService); err == nil && n > g.size().Desired && len(serving) > 0 {
						return a.terminate(ctx, serving[0], false)
					}
					return err
				},
			}
		}),
	}
}

// hooksLeftWaiting is a daemon that drains a node when its termination hook is called. An instance becomes a node a
// minute after it launches.
func hooksLeftWaiting(fixed bool) proptest.Spec {
	return proptest.Spec{
		Groups:     proptest.Groups{Largest: 3, TerminationHooks: true},
		Hazards:    proptest.Hazards{SecondWriter: true},
		Invariants: proptest.Invariants{NoOrphans: true},
		New: adapt(func(a api, env proptest.Env) proptest.Controller {
			type notice struct {
				capacity.LifecycleAction
				isNode bool
			}
			queue := make(chan notice, 1000) // stands in for SQS
			stop := env.Cloud.Follow(func(e fake.Event) {
				if called, ok := e.Event.(capacity.HookCalled); ok {
					g, _ := env.Cloud.Group(e.Group)
					instance, _ := g.Instance(called.Action.InstanceID)
					queue <- notice{called.Action, called.At.Sub(instance.Launched) > time.Minute}
				}
			})
			return proptest.Controller{Close: stop, Run: func(ctx context.Context) error {
				for {
					select {
					case <-ctx.Done():
						return ctx.Err()
					case n := <-queue:
						if !n.isNode && !fixed {
							continue // nothing to drain
						}
						_, _ = a.CompleteLifecycleAction(ctx, &autoscaling.CompleteLifecycleActionInput{
							AutoScalingGroupName: a.name, LifecycleHookName: &n.Hook, InstanceId: &n.InstanceID,
							LifecycleActionResult: aws.String("CONTINUE"),
						})
					}
				}
			}}
		}),
	}
}

// withDataVolumes creates the group from a template whose data volume outlives its instance.
func withDataVolumes(ctx context.Context, env proptest.Env, g fake.Group) error {
	if _, err := ec2.NewFromConfig(env.Config).CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: &g.Name,
		LaunchTemplateData: &ec2types.RequestLaunchTemplateData{
			ImageId: aws.String("ami-0123456789abcdef0"), InstanceType: ec2types.InstanceTypeM5Large,
			BlockDeviceMappings: []ec2types.LaunchTemplateBlockDeviceMappingRequest{{
				DeviceName: aws.String("/dev/xvdb"),
				Ebs:        &ec2types.LaunchTemplateEbsBlockDeviceRequest{VolumeSize: aws.Int32(8), DeleteOnTermination: aws.Bool(false)},
			}},
		},
	}); err != nil {
		return err
	}
	_, err := connect(env).CreateAutoScalingGroup(ctx, &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: &g.Name, AvailabilityZones: g.Zones,
		MinSize: number(g.Size.Min), DesiredCapacity: number(g.Size.Desired), MaxSize: number(g.Size.Max),
		LaunchTemplate: &types.LaunchTemplateSpecification{LaunchTemplateName: &g.Name},
	})
	return err
}

// teardown deletes a cluster: its group, and then its volumes.
func teardown(fixed bool) proptest.Spec {
	return proptest.Spec{
		Groups:     proptest.Groups{Largest: 3},
		Hazards:    proptest.Hazards{SlowTerminations: true},
		Invariants: proptest.Invariants{NoOrphans: true, Budget: 50},
		Setup:      withDataVolumes,
		New: adapt(func(a api, env proptest.Env) proptest.Controller {
			machines := ec2.NewFromConfig(env.Config)
			return proptest.Controller{
				Run: func(ctx context.Context) error {
					err := a.forceDelete(ctx)
					if err == nil && fixed { // the instances outlast the call, and hold their volumes
						input := &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{*a.name}}
						err = autoscaling.NewGroupNotExistsWaiter(a).Wait(ctx, input, time.Hour)
					}
					if err != nil {
						return err
					}
					out, err := machines.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{})
					if err != nil {
						return err
					}
					for _, volume := range out.Volumes {
						// One that is in use is taken to be a root volume, which goes with its instance.
						_, _ = machines.DeleteVolume(ctx, &ec2.DeleteVolumeInput{VolumeId: volume.VolumeId})
					}
					return nil
				},
				Goal: func(s proptest.State) error {
					if s.Group.Exists() {
						return fmt.Errorf("the group is still there, at %v", s.Group.Size())
					}
					return nil
				},
			}
		}),
	}
}
