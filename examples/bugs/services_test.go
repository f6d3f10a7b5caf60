package bugs_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

// duplicateMessage is a daemon that admits each new instance, and replaces one that it cannot admit.
func duplicateMessage(fixed bool) proptest.Spec {
	admit := func(ctx context.Context, a api, body string) error {
		var notice struct{ EC2InstanceID, LifecycleHookName, LifecycleActionToken string }
		if err := json.Unmarshal([]byte(body), &notice); err != nil {
			return err
		}
		_, err := a.CompleteLifecycleAction(ctx, &autoscaling.CompleteLifecycleActionInput{
			AutoScalingGroupName: a.name, LifecycleHookName: &notice.LifecycleHookName,
			LifecycleActionToken: &notice.LifecycleActionToken, LifecycleActionResult: aws.String("CONTINUE"),
		})
		if err == nil || fixed && strings.Contains(err.Error(), "No active Lifecycle Action") {
			return nil
		}
		return a.terminate(ctx, notice.EC2InstanceID, false)
	}
	return proptest.Spec{
		Groups:  proptest.Groups{Largest: 3, Queue: true, LaunchHooks: true},
		Hazards: proptest.Hazards{SecondWriter: true, DuplicateMessages: true},
		New: adapt(func(a api, env proptest.Env) proptest.Controller {
			queues := sqs.NewFromConfig(env.Config)
			return proptest.Controller{
				Drains: true, // it ends only what has never been at work, so it has none to report
				Run: func(ctx context.Context) error {
					for {
						out, err := queues.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: &env.Queue, WaitTimeSeconds: 20})
						if err != nil {
							return err
						}
						for _, m := range out.Messages {
							if admit(ctx, a, *m.Body) == nil {
								input := &sqs.DeleteMessageInput{QueueUrl: &env.Queue, ReceiptHandle: m.ReceiptHandle}
								_, _ = queues.DeleteMessage(ctx, input)
							}
						}
					}
				},
			}
		}),
	}
}

// terminatesWhileServing takes the reply to DeregisterTargets for the end of the drain.
func terminatesWhileServing(fixed bool) proptest.Spec {
	return proptest.Spec{
		Hazards: proptest.NoHazards(),
		Groups:  proptest.Groups{Largest: 3, TargetGroups: true},
		New: adapt(func(a api, env proptest.Env) proptest.Controller {
			balancers := elb.NewFromConfig(env.Config)
			return proptest.Controller{Remove: func(ctx context.Context, id string) error {
				g, err := a.describe(ctx)
				if err != nil || !slices.Contains(g.ids(isInService), id) {
					return err
				}
				targets := []elbtypes.TargetDescription{{Id: &id}}
				for _, arn := range g.TargetGroupARNs {
					_, err = balancers.DeregisterTargets(ctx, &elb.DeregisterTargetsInput{TargetGroupArn: &arn, Targets: targets})
					if err == nil && fixed {
						input := &elb.DescribeTargetHealthInput{TargetGroupArn: &arn, Targets: targets}
						err = elb.NewTargetDeregisteredWaiter(balancers).Wait(ctx, input, time.Hour)
					}
					if err != nil {
						return err
					}
				}
				return terminateMachines(ctx, env, id)
			}}
		}),
	}
}

// fleetNeverAttached takes a fleet that reports an error for one that has launched nothing.
func fleetNeverAttached(fixed bool) proptest.Spec {
	return proptest.Spec{
		Groups:     proptest.Groups{Largest: 4},
		Hazards:    proptest.Hazards{PartialFleets: true},
		Invariants: proptest.Invariants{NoOrphans: true},
		New: adapt(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Grow: func(ctx context.Context, n int) error {
				g, err := a.describe(ctx)
				if err == nil {
					_, err = g.size().Grow(n)
				}
				if err != nil {
					return err
				}
				ids, short := launchFleet(ctx, env, g, n)
				if len(ids) == 0 || short != nil && !fixed {
					return short
				}
				return errors.Join(short, a.attachOnceRunning(ctx, ids...))
			}}
		}),
	}
}

// launchFleet may return both instances and an error.
func launchFleet(ctx context.Context, env proptest.Env, g group, n int) (ids []string, err error) {
	out, err := ec2.NewFromConfig(env.Config).CreateFleet(ctx, &ec2.CreateFleetInput{
		Type: ec2types.FleetTypeInstant,
		LaunchTemplateConfigs: []ec2types.FleetLaunchTemplateConfigRequest{{
			Overrides: []ec2types.FleetLaunchTemplateOverridesRequest{{AvailabilityZone: &g.AvailabilityZones[0]}},
			LaunchTemplateSpecification: &ec2types.FleetLaunchTemplateSpecificationRequest{
				LaunchTemplateId: g.LaunchTemplate.LaunchTemplateId, Version: g.LaunchTemplate.Version,
			},
		}},
		TargetCapacitySpecification: &ec2types.TargetCapacitySpecificationRequest{
			TotalTargetCapacity: number(n), DefaultTargetCapacityType: ec2types.DefaultTargetCapacityTypeOnDemand,
		},
	})
	if err != nil {
		return nil, err
	}
	for _, launched := range out.Instances {
		ids = append(ids, launched.InstanceIds...)
	}
	if len(out.Errors) > 0 {
		err = errors.New(aws.ToString(out.Errors[0].ErrorMessage))
	}
	return ids, err
}

func (a api) attachOnceRunning(ctx context.Context, ids ...string) error {
	err := sleep(ctx, time.Minute)
	if err == nil {
		_, err = a.AttachInstances(ctx, &autoscaling.AttachInstancesInput{AutoScalingGroupName: a.name, InstanceIds: ids})
	}
	return err
}

// fightsTrackingPolicy puts back the desired capacity of its target each time that a policy moves it.
func fightsTrackingPolicy(fixed bool) proptest.Spec {
	spec := operator(func(ctx context.Context, a api, g group, target proptest.Target) error {
		policies, err := a.DescribePolicies(ctx, &autoscaling.DescribePoliciesInput{AutoScalingGroupName: a.name})
		if err != nil {
			return err
		}
		want := target.Size
		if fixed && len(policies.ScalingPolicies) > 0 {
			want.Desired = want.Clamp(g.size().Desired)
		}
		return a.resizeUnlessEqual(ctx, g.size(), want)
	}, hasBounds)
	spec.Groups.Tracking, spec.Invariants.Quiet, spec.Patience = true, true, 30*time.Minute
	return spec
}

// givesUpOnSubnet deletes a group and then its subnet, which is in use until the last instance has gone.
func givesUpOnSubnet(fixed bool) proptest.Spec {
	return proptest.Spec{
		Groups:  proptest.Groups{Largest: 3},
		Hazards: proptest.Hazards{SlowTerminations: true},
		Setup:   inOwnSubnet,
		New: adapt(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{
				Run: func(ctx context.Context) error {
					g, err := a.describe(ctx)
					if err == nil {
						err = a.forceDelete(ctx)
					}
					for try := 1; err == nil; try++ {
						input := &ec2.DeleteSubnetInput{SubnetId: g.VPCZoneIdentifier}
						_, err = ec2.NewFromConfig(env.Config).DeleteSubnet(ctx, input)
						if err == nil || !strings.Contains(err.Error(), "DependencyViolation") {
							break
						}
						if try == 5 && !fixed {
							return nil // the command exits, and nobody runs it again
						}
						err = sleep(ctx, 30*time.Second)
					}
					return err
				},
				Goal: func(s proptest.State) error {
					if !slices.ContainsFunc(s.Cloud.Calls(), func(c fake.Call) bool {
						return c.Operation == "DeleteSubnet" && c.Status == http.StatusOK
					}) {
						return errors.New("the subnet is still there")
					}
					return nil
				},
			}
		}),
	}
}

func inOwnSubnet(ctx context.Context, env proptest.Env, g fake.Group) error {
	network, a := ec2.NewFromConfig(env.Config), connect(env)
	vpc, err := network.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: aws.String("10.0.0.0/16")})
	if err != nil {
		return fmt.Errorf("create the VPC: %w", err)
	}
	subnet, err := network.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: vpc.Vpc.VpcId, CidrBlock: aws.String("10.0.0.0/24")})
	if err == nil {
		err = a.createConfiguration(ctx, g.Name)
	}
	if err == nil {
		_, err = a.CreateAutoScalingGroup(ctx, &autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName: &g.Name, LaunchConfigurationName: &g.Name, VPCZoneIdentifier: subnet.Subnet.SubnetId,
			MinSize: number(g.Size.Min), DesiredCapacity: number(g.Size.Desired), MaxSize: number(g.Size.Max),
		})
	}
	return err
}
