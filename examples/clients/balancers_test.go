package clients

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	groups "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// balanced is the group "web", of one instance, behind the target group "front".
type balanced struct {
	*testing.T
	cloud    *fake.Cloud
	groups   *autoscaling.Client
	balancer *elb.Client
	web, arn *string
	first    string
}

func newBalanced(t *testing.T, hooks ...capacity.Hook) *balanced {
	cloud := fake.New(fake.Options{Now: manualClock})
	check(t, cloud.Seed(fake.Group{Name: "web", Size: capacity.Size{Desired: 1, Max: 4}, Hooks: hooks}))
	arn := must(cloud.SeedLoadBalancer(fake.LoadBalancer{Name: "front", Groups: []string{"web"}}))(t)
	return &balanced{
		T: t, cloud: cloud, groups: autoscaling.NewFromConfig(cloud.Config()), balancer: elb.NewFromConfig(cloud.Config()),
		web: aws.String("web"), arn: &arn, first: cloud.Instances()[0].ID,
	}
}

func (b *balanced) apply(c capacity.Command) { check(b.T, b.cloud.Apply("web", c)) }

func (b *balanced) wait(d time.Duration) { check(b.T, b.cloud.Advance(d)) }

// launch raises desired to 2, and returns the new instance, which is Pending.
func (b *balanced) launch() string {
	b.apply(capacity.SetDesired{Desired: 2})
	b.wait(10 * time.Second)
	return b.cloud.Instances()[1].ID
}

func (b *balanced) health(id string) *types.TargetHealth {
	in := &elb.DescribeTargetHealthInput{TargetGroupArn: b.arn, Targets: targets(id)}
	return must(b.balancer.DescribeTargetHealth(b.Context(), in))(b.T).TargetHealthDescriptions[0].TargetHealth
}

// after waits, and checks an instance's state in its group and in the target group.
func (b *balanced) after(d time.Duration, id, want string) {
	b.Helper()
	b.wait(d)
	group, _ := b.cloud.Group("web")
	instance, _ := group.Instance(id)
	require.Equal(b, want, fmt.Sprint(instance.State, " ", b.health(id).State))
}

func (b *balanced) deregister(id string) {
	must(b.balancer.DeregisterTargets(b.Context(), &elb.DeregisterTargetsInput{
		TargetGroupArn: b.arn, Targets: targets(id),
	}))(b.T)
}

func (b *balanced) latestActivity() groups.Activity {
	in := &autoscaling.DescribeScalingActivitiesInput{AutoScalingGroupName: b.web}
	return must(b.groups.DescribeScalingActivities(b.Context(), in))(b.T).Activities[0]
}

func (b *balanced) attach(arns ...string) (any, error) {
	return b.groups.AttachLoadBalancerTargetGroups(b.Context(),
		&autoscaling.AttachLoadBalancerTargetGroupsInput{AutoScalingGroupName: b.web, TargetGroupARNs: arns})
}

func (b *balanced) detach(arns ...string) (any, error) {
	return b.groups.DetachLoadBalancerTargetGroups(b.Context(),
		&autoscaling.DetachLoadBalancerTargetGroupsInput{AutoScalingGroupName: b.web, TargetGroupARNs: arns})
}

func (b *balanced) attachmentStates() (states []string) {
	in := &autoscaling.DescribeTrafficSourcesInput{AutoScalingGroupName: b.web}
	for _, source := range must(b.groups.DescribeTrafficSources(b.Context(), in))(b.T).TrafficSources {
		states = append(states, *source.State)
	}
	return states
}

func targets(id string) []types.TargetDescription { return []types.TargetDescription{{Id: &id}} }

// refusalOf returns an API error's code and message.
func refusalOf(_ any, err error) string {
	var refusal smithy.APIError
	if errors.As(err, &refusal) {
		return refusal.ErrorCode() + " " + refusal.ErrorMessage()
	}
	return fmt.Sprint(err)
}

func TestLB01AnInstanceIsRegisteredAfterItsLaunchHook(t *testing.T) {
	b := newBalanced(t, capacity.Hook{Name: "boot", On: capacity.OnLaunch})
	id := b.launch()
	b.after(time.Minute, id, "Pending:Wait unused")
	b.apply(capacity.CompleteAction{Hook: "boot", InstanceID: id, Result: capacity.Continue})
	b.after(time.Second, id, "InService initial")
	b.after(29*time.Second, id, "InService initial")
	b.after(time.Second, id, "InService healthy")
}

func TestLB02ATerminationDrainsBeforeItsHook(t *testing.T) {
	b := newBalanced(t, capacity.Hook{Name: "drain", On: capacity.OnTerminate})
	b.apply(capacity.SetDesired{Desired: 0})
	b.after(5*time.Second, b.first, "Terminating draining")
	has(t, b.latestActivity(), `{"StatusCode": "WaitingForELBConnectionDraining", "Progress": 50,
		"Description": "Terminating EC2 instance: `+b.first+` - Waiting For ELB Connection Draining."}`)
	b.after(299*time.Second, b.first, "Terminating draining")
	b.after(2*time.Second, b.first, "Terminating:Wait unused")
	require.Equal(t, "Terminating EC2 instance: "+b.first, *b.latestActivity().Description)
}

func TestLB03AGroupWaitsForWhatIsLeftOfADrain(t *testing.T) {
	for head, left := range map[time.Duration]time.Duration{4 * time.Minute: time.Minute, time.Hour: 0} {
		b := newBalanced(t)
		b.deregister(b.first)
		b.wait(head)
		b.apply(capacity.Terminate{InstanceIDs: []string{b.first}})
		b.after(left+29*time.Second, b.first, "Terminating unused") // shutting down takes 30
		b.after(time.Second, b.first, " unused")
	}
}

func TestLB03AGroupDrainsAnInstanceThatEC2HasTerminated(t *testing.T) {
	b := newBalanced(t)
	must(ec2.NewFromConfig(b.cloud.Config()).TerminateInstances(t.Context(), &ec2.TerminateInstancesInput{
		InstanceIds: []string{b.first},
	}))(t)
	has(t, b.health(b.first), `{"State": "unused", "Reason": "Target.InvalidState"}`)
	b.after(6*time.Minute, b.first, "Terminating unused")
	has(t, b.health(b.first), `{"Reason": "Target.NotRegistered"}`) // LB-11
	b.after(time.Minute, b.first, " unused")
}

func TestLB04StandbyAndDetachDrainAndComingBackRegisters(t *testing.T) {
	b := newBalanced(t)
	ids := []string{b.first}
	b.apply(capacity.EnterStandby{InstanceIDs: ids, Decrement: true})
	b.after(299*time.Second, b.first, "EnteringStandby draining")
	b.after(2*time.Second, b.first, "Standby unused")
	b.apply(capacity.ExitStandby{InstanceIDs: ids})
	b.after(time.Minute, b.first, "InService healthy")

	b.apply(capacity.Detach{InstanceIDs: ids, Decrement: true})
	b.after(299*time.Second, b.first, "Detaching draining")
	b.after(2*time.Second, b.first, " unused")
	must(b.groups.AttachInstances(t.Context(), &autoscaling.AttachInstancesInput{
		AutoScalingGroupName: b.web, InstanceIds: ids,
	}))(t)
	b.after(time.Minute, b.first, "InService healthy")
}

func TestLB05WithoutAddToLoadBalancerAnInstanceIsNeverRegistered(t *testing.T) {
	b := newBalanced(t)
	b.apply(capacity.Suspend{Processes: []capacity.Process{capacity.ProcessAddToLoadBalancer}})
	id := b.launch()
	b.after(time.Minute, id, "InService unused")
	b.apply(capacity.Resume{})
	b.after(time.Hour, id, "InService unused")
	b.apply(capacity.Terminate{InstanceIDs: []string{id}})
	b.after(30*time.Second, id, " unused")
}

func TestLB06AnUnhealthyTargetIsReplacedOnlyUnderELBChecks(t *testing.T) {
	for checks, want := range map[string]string{"EC2": "InService unhealthy", "ELB": "Terminating draining"} {
		b := newBalanced(t)
		must(b.groups.UpdateAutoScalingGroup(t.Context(),
			&autoscaling.UpdateAutoScalingGroupInput{AutoScalingGroupName: b.web, HealthCheckType: &checks}))(t)
		b.apply(capacity.Disturb{InstanceID: b.first, Kind: capacity.DisturbLoadBalancer})
		b.after(59*time.Second, b.first, "InService healthy")
		b.after(time.Second, b.first, "InService unhealthy")
		require.False(t, b.cloud.TakesTraffic(b.first))
		b.after(time.Minute, b.first, "InService unhealthy")
		b.after(5*time.Second, b.first, want)
	}
}

func TestLB07AttachingRegistersAndDetachingDrains(t *testing.T) {
	b := newBalanced(t)
	require.Equal(t, []string{"InService"}, b.attachmentStates())
	must(b.detach(*b.arn))(t)
	b.after(299*time.Second, b.first, "InService draining")
	require.Equal(t, []string{"Removing"}, b.attachmentStates())
	b.after(time.Second, b.first, "InService unused")
	require.Empty(t, b.attachmentStates())

	must(b.attach(*b.arn))(t)
	require.Equal(t, []string{"Added"}, b.attachmentStates())
	b.after(30*time.Second, b.first, "InService healthy")
	require.Equal(t, []string{"InService"}, b.attachmentStates())
}

func TestLB08WhatAGroupCannotAttachOrDetach(t *testing.T) {
	b, ctx := newBalanced(t), t.Context()
	const unknown = "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/elsewhere/0123456789abcdef"
	const invalid = "ValidationError Provided Target Groups may not be valid. Please ensure they exist and try again."
	const tooMany = "ValidationError Trying to update too many Load Balancers/Target Groups at once. The limit is 10"
	deleted := must(b.cloud.SeedLoadBalancer(fake.LoadBalancer{Name: "old"}))(t)
	check(t, b.cloud.DeleteLoadBalancer("old"))

	require.Equal(t, invalid, refusalOf(b.attach(unknown, "web")))
	require.Equal(t, invalid, refusalOf(b.attach(deleted)))
	require.Equal(t, invalid, refusalOf(b.groups.CreateAutoScalingGroup(ctx, &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: aws.String("api"), MinSize: aws.Int32(0), MaxSize: aws.Int32(0), TargetGroupARNs: []string{deleted},
		LaunchTemplate: &groups.LaunchTemplateSpecification{LaunchTemplateName: b.web}, AvailabilityZones: []string{"us-east-1a"},
	})))
	require.Equal(t, tooMany, refusalOf(b.attach(slices.Repeat([]string{unknown}, 11)...)))
	require.Equal(t, tooMany, refusalOf(b.detach(slices.Repeat([]string{*b.arn}, 11)...)))
	require.Contains(t, refusalOf(b.attach(*b.createTargetGroup("pods", types.TargetTypeEnumIp))), "of the type instance")
	require.Equal(t, "ValidationError Trying to remove Target Groups that are not part of the group: "+unknown,
		refusalOf(b.detach(*b.arn, unknown)))
	require.Equal(t, "ValidationError Trying to remove Load Balancers that are not part of the group: back",
		refusalOf(b.groups.DetachLoadBalancers(ctx,
			&autoscaling.DetachLoadBalancersInput{AutoScalingGroupName: b.web, LoadBalancerNames: []string{"back"}})))
	require.Contains(t, refusalOf(b.groups.AttachTrafficSources(ctx, &autoscaling.AttachTrafficSourcesInput{
		AutoScalingGroupName: b.web, TrafficSources: []groups.TrafficSourceIdentifier{{Identifier: aws.String("back")}},
	})), "needs the type elb")
	require.Len(t, b.attachmentStates(), 1, "no refusal has changed anything")

	must(b.attach(unknown))(t)
	require.Equal(t, []string{"Added", "InService"}, b.attachmentStates())
}

func TestLB09ADeletedTargetGroupFailsLaunchesUntilItIsDetached(t *testing.T) {
	b := newBalanced(t)
	check(t, b.cloud.DeleteLoadBalancer("front"))
	b.apply(capacity.SetDesired{Desired: 2})
	b.wait(time.Minute)
	has(t, b.latestActivity(), `{"StatusCode": "Failed",
		"StatusMessage": "One or more target groups not found. Validating load balancer configuration failed."}`)
	require.Equal(t, 1, countInState(b.cloud, "running"))
	must(b.detach(*b.arn))(t)
	b.wait(10 * time.Minute)
	require.Equal(t, 2, countInState(b.cloud, "running"))
}

func TestLB12ARepeatedDeregistrationDoesNotRestartTheDrain(t *testing.T) {
	b := newBalanced(t)
	b.deregister(b.first)
	b.wait(200 * time.Second)
	b.deregister(b.first)
	has(t, b.health(b.first), `{"State": "draining", "Reason": "Target.DeregistrationInProgress"}`)
	b.after(100*time.Second, b.first, "InService unused")
	listed := must(b.balancer.DescribeTargetHealth(t.Context(), &elb.DescribeTargetHealthInput{TargetGroupArn: b.arn}))(t)
	require.Empty(t, listed.TargetHealthDescriptions)
}

func TestLB12NothingDrainsWithoutAListener(t *testing.T) {
	b := newBalanced(t)
	must(b.detach(*b.arn))(t)
	b.arn = b.createTargetGroup("idle", types.TargetTypeEnumInstance)
	must(b.attach(*b.arn))(t)
	has(t, b.health(b.first), `{"State": "unused", "Reason": "Target.NotInUse"}`)
	b.apply(capacity.Terminate{InstanceIDs: []string{b.first}})
	b.after(30*time.Second, b.first, " unused")
}

func TestLB13ATargetIsAnIDAndAPort(t *testing.T) {
	b := newBalanced(t)
	other := []types.TargetDescription{{Id: &b.first, Port: aws.Int32(8080)}}
	must(b.balancer.DeregisterTargets(t.Context(), &elb.DeregisterTargetsInput{TargetGroupArn: b.arn, Targets: other}))(t)
	b.after(0, b.first, "InService healthy")
	must(b.balancer.RegisterTargets(t.Context(), &elb.RegisterTargetsInput{TargetGroupArn: b.arn, Targets: other}))(t)
	b.deregister(b.first)
	b.wait(time.Hour)
	has(t, must(b.balancer.DescribeTargetHealth(t.Context(), &elb.DescribeTargetHealthInput{TargetGroupArn: b.arn}))(t),
		`{"TargetHealthDescriptions": [{"Target": {"Port": 8080}, "HealthCheckPort": "8080", "TargetHealth": {"State": "healthy"}}]}`)
}

func TestLB14OnlyARunningInstanceIsRegisteredAndRecoveryTakesFiveChecks(t *testing.T) {
	b := newBalanced(t)
	pending := b.launch()
	require.Equal(t, "InvalidTarget The following targets are not in a running state and cannot be registered: '"+pending+"'",
		refusalOf(b.balancer.RegisterTargets(t.Context(), &elb.RegisterTargetsInput{
			TargetGroupArn: b.arn, Targets: targets(pending),
		})))

	b.apply(capacity.Disturb{InstanceID: b.first, Kind: capacity.DisturbLoadBalancer})
	b.wait(time.Minute)
	b.apply(capacity.Disturb{InstanceID: b.first, Kind: capacity.DisturbRecover})
	b.after(149*time.Second, b.first, "InService unhealthy")
	b.after(time.Second, b.first, "InService healthy")
}
