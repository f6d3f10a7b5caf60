package conformance

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// Each of these returns a write to the probe's group, to hand to try or to call at once.

func write[In, Out any](p *probe, operation call[In, Out], in *In) func() error {
	return func() error {
		_, err := send(p, operation, in)
		return err
	}
}

func (p *probe) setDesired(desired int) func() error {
	return write(p, p.writer.SetDesiredCapacity,
		&autoscaling.SetDesiredCapacityInput{AutoScalingGroupName: &p.name, DesiredCapacity: number(desired)})
}

type update = autoscaling.UpdateAutoScalingGroupInput

func (p *probe) update(in update) func() error {
	in.AutoScalingGroupName = &p.name
	return write(p, p.writer.UpdateAutoScalingGroup, &in)
}

const (
	withDecrement    = true
	withoutDecrement = false
)

func (p *probe) terminate(id string, decrement bool) func() error {
	return func() error {
		out, err := send(p, p.writer.TerminateInstanceInAutoScalingGroup,
			&autoscaling.TerminateInstanceInAutoScalingGroupInput{InstanceId: &id, ShouldDecrementDesiredCapacity: &decrement})
		if out.Activity == nil {
			out.Activity = &types.Activity{}
		}
		p.replies = append(p.replies, *out.Activity)
		return err
	}
}

func (p *probe) terminateBatch(ids ...string) func() error {
	return write(p, p.writer.TerminateInstanceInAutoScalingGroup, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
		AutoScalingGroupName: &p.name, InstanceIds: ids, ShouldDecrementDesiredCapacity: aws.Bool(true),
	})
}

func (p *probe) enterStandby(ids ...string) func() error {
	return write(p, p.writer.EnterStandby, &autoscaling.EnterStandbyInput{
		AutoScalingGroupName: &p.name, InstanceIds: ids, ShouldDecrementDesiredCapacity: aws.Bool(true),
	})
}

func (p *probe) launch(token string) func() error {
	return write(p, p.writer.LaunchInstances, &autoscaling.LaunchInstancesInput{
		AutoScalingGroupName: &p.name, ClientToken: aws.String(p.name + token), RequestedCapacity: aws.Int32(1),
	})
}

const (
	withForce    = true
	withoutForce = false
)

func (p *probe) deleteGroup(force bool) func() error {
	return write(p, p.writer.DeleteAutoScalingGroup,
		&autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: &p.name, ForceDelete: &force})
}
