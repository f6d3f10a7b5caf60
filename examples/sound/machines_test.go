package sound_test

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
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

// machines is a group whose controller also calls EC2.
type machines struct {
	group
	ec2 *ec2.Client
}

func machinesOf(env proptest.Env) machines {
	return machines{groupOf(env), ec2.NewFromConfig(env.Config)}
}

func (m machines) terminate(ctx context.Context, ids ...string) error {
	_, err := m.ec2.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: ids})
	return err
}

// fleetScaler grows a group with an instant fleet. Each pass adopts what an earlier fleet has left outside it.
func fleetScaler() proptest.Spec {
	return proptest.Spec{
		Groups: proptest.Groups{Largest: 4}, Hazards: allButLag(),
		Invariants: proptest.Invariants{NoOrphans: true, Quiet: true},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			m := machinesOf(env)
			return proptest.Controller{
				Grow: m.launch, Remove: m.retire, Drains: true,
				Reconcile: func(ctx context.Context, _ proptest.Target) error { return m.adopt(ctx) },
			}, nil
		},
	}
}

func (m machines) launch(ctx context.Context, n int) error {
	now, err := m.read(ctx)
	if err != nil {
		return err
	}
	if now.desired()+n > int(*now.MaxSize) {
		return errors.New("the group has no room")
	}
	out, err := m.ec2.CreateFleet(ctx, &ec2.CreateFleetInput{
		Type: ec2types.FleetTypeInstant,
		TargetCapacitySpecification: &ec2types.TargetCapacitySpecificationRequest{
			TotalTargetCapacity: aws.Int32(int32(n)), DefaultTargetCapacityType: ec2types.DefaultTargetCapacityTypeOnDemand,
		},
		LaunchTemplateConfigs: []ec2types.FleetLaunchTemplateConfigRequest{{
			LaunchTemplateSpecification: &ec2types.FleetLaunchTemplateSpecificationRequest{
				LaunchTemplateId: now.LaunchTemplate.LaunchTemplateId, Version: aws.String("$Latest"),
			},
			Overrides: []ec2types.FleetLaunchTemplateOverridesRequest{{AvailabilityZone: &now.AvailabilityZones[0]}},
		}},
		TagSpecifications: []ec2types.TagSpecification{{
			ResourceType: ec2types.ResourceTypeInstance, Tags: []ec2types.Tag{{Key: aws.String("meant-for"), Value: &m.name}},
		}},
	})
	if err == nil && len(out.Errors) > 0 {
		return fmt.Errorf("the fleet was not filled: %s", aws.ToString(out.Errors[0].ErrorMessage))
	}
	return err
}

// adopt attaches the fleets' instances that have booted, and ends those that there is no room for.
func (m machines) adopt(ctx context.Context) error {
	var loose []string
	pages := ec2.NewDescribeInstancesPaginator(m.ec2, &ec2.DescribeInstancesInput{Filters: []ec2types.Filter{
		{Name: aws.String("tag:meant-for"), Values: []string{m.name}},
		{Name: aws.String("instance-state-name"), Values: []string{"running"}},
	}})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, reservation := range page.Reservations {
			for _, instance := range reservation.Instances {
				loose = append(loose, *instance.InstanceId)
			}
		}
	}
	now, err := m.read(ctx)
	if err != nil {
		return err
	}
	listed := now.ids(func(capacity.State) bool { return true })
	loose = slices.DeleteFunc(loose, func(id string) bool { return slices.Contains(listed, id) })
	room := min(len(loose), int(*now.MaxSize)-now.desired())
	for ids := range slices.Chunk(loose[:room], 20) {
		_, failed := m.AttachInstances(ctx, &autoscaling.AttachInstancesInput{AutoScalingGroupName: &m.name, InstanceIds: ids})
		err = errors.Join(err, failed)
	}
	if room < len(loose) {
		err = errors.Join(err, m.terminate(ctx, loose[room:]...))
	}
	return err
}

// teardown deletes a group, waits for its instances to go, and deletes the volumes that they leave.
func teardown() proptest.Spec {
	return proptest.Spec{
		Groups: proptest.Groups{Largest: 3, Neighbours: 1}, Hazards: proptest.AllHazards(),
		Invariants: proptest.Invariants{NoOrphans: true, Recovers: true},
		Setup:      func(ctx context.Context, env proptest.Env, g fake.Group) error { return machinesOf(env).create(ctx, g) },
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			m := machinesOf(env)
			client := asgclient.New(m.Client, asgclient.Options{Window: env.Lag})
			return proptest.Controller{
				Run: func(ctx context.Context) error {
					if err := client.Delete(ctx, m.name, asgclient.DeleteOptions{Force: true}); err != nil {
						return err
					}
					if err := client.WaitDeleted(ctx, m.name, asgclient.WaitOptions{Interval: time.Minute}); err != nil {
						return err
					}
					return poll(ctx, time.Minute, func() (bool, error) { return m.deleteVolumes(ctx) })
				},
				Goal: func(s proptest.State) error {
					if volumes := s.Cloud.Volumes(); s.Group.Exists() || len(volumes) > 0 {
						return fmt.Errorf("the group, or %d volumes, are left", len(volumes))
					}
					return nil
				},
			}, nil
		},
	}
}

// create makes a group whose root volumes outlive their instances.
func (m machines) create(ctx context.Context, g fake.Group) error {
	_, err := m.ec2.CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: &m.name, LaunchTemplateData: &ec2types.RequestLaunchTemplateData{
			ImageId: aws.String(image), InstanceType: ec2types.InstanceTypeM5Large,
			BlockDeviceMappings: []ec2types.LaunchTemplateBlockDeviceMappingRequest{{
				DeviceName: aws.String("/dev/xvda"),
				Ebs:        &ec2types.LaunchTemplateEbsBlockDeviceRequest{DeleteOnTermination: aws.Bool(false)},
			}},
		},
	})
	if err == nil {
		_, err = m.CreateAutoScalingGroup(ctx, &autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName: &m.name, LaunchTemplate: &types.LaunchTemplateSpecification{LaunchTemplateName: &m.name},
			MinSize: aws.Int32(0), DesiredCapacity: aws.Int32(int32(g.Size.Desired)), MaxSize: aws.Int32(int32(g.Size.Max)),
			AvailabilityZones: g.Zones,
		})
	}
	return err
}

// deleteVolumes is done only when a listing is empty, so it can ignore a delete that fails.
func (m machines) deleteVolumes(ctx context.Context) (done bool, err error) {
	out, err := m.ec2.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{})
	if err != nil {
		return false, err
	}
	for _, volume := range out.Volumes {
		_, _ = m.ec2.DeleteVolume(ctx, &ec2.DeleteVolumeInput{VolumeId: volume.VolumeId})
	}
	return len(out.Volumes) == 0 && out.NextToken == nil, nil
}

// deregisteringRemover ends an instance through EC2, which waits for no load balancer, and so waits itself.
func deregisteringRemover() proptest.Spec {
	return proptest.Spec{
		Groups: proptest.Groups{Largest: 4, Zones: 2, TargetGroups: true, LaunchHooks: true}, Hazards: proptest.AllHazards(),
		Invariants: proptest.Invariants{Progress: true},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			m, balancers := machinesOf(env), elb.NewFromConfig(env.Config)
			return proptest.Controller{Remove: func(ctx context.Context, id string) error {
				now, err := m.read(ctx)
				if err != nil || !slices.Contains(now.ids(inService), id) {
					return err // one that is still launching would be registered later
				}
				for _, arn := range now.TargetGroupARNs {
					if err := deregister(ctx, balancers, arn, id); err != nil {
						return err
					}
				}
				return m.terminate(ctx, id)
			}}, nil
		},
	}
}

func deregister(ctx context.Context, balancers *elb.Client, arn, id string) error {
	targets := []elbtypes.TargetDescription{{Id: &id}}
	if _, err := balancers.DeregisterTargets(ctx, &elb.DeregisterTargetsInput{TargetGroupArn: &arn, Targets: targets}); err != nil {
		return err
	}
	return poll(ctx, 30*time.Second, func() (bool, error) {
		out, err := balancers.DescribeTargetHealth(ctx, &elb.DescribeTargetHealthInput{TargetGroupArn: &arn, Targets: targets})
		return err == nil && out.TargetHealthDescriptions[0].TargetHealth.State == elbtypes.TargetHealthStateEnumUnused, err
	})
}
