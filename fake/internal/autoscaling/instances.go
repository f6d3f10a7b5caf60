package autoscaling

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

func terminateInstances(
	c *call, in *sdk.TerminateInstanceInAutoScalingGroupInput,
) (*sdk.TerminateInstanceInAutoScalingGroupOutput, error) {
	name, ids := in.AutoScalingGroupName, in.InstanceIds
	switch single := in.InstanceId != nil; {
	case single == (len(ids) > 0):
		return nil, texts.InstanceIDOrIDs.Err()
	case single:
		ids = []string{*in.InstanceId}
		if name = cmp.Or(name, optionalString(c.GroupOf(ids[0]))); name == nil {
			return nil, texts.InstanceUnmanaged.Err(ids[0])
		}
	case name == nil:
		return nil, texts.BatchNeedsGroup.Err()
	}
	g, err := c.groupToChange(*name)
	if err != nil {
		return nil, err
	}
	activities, err := c.move(g, ids, capacity.Terminate{InstanceIDs: ids, Decrement: *in.ShouldDecrementDesiredCapacity})
	switch {
	case err != nil:
		return nil, err
	case in.InstanceId != nil:
		return &sdk.TerminateInstanceInAutoScalingGroupOutput{Activity: &activities[0]}, nil
	}
	return &sdk.TerminateInstanceInAutoScalingGroupOutput{Activities: activities}, nil
}

// move sends a command that starts an activity for each of the instances, and returns those activities.
func (c *call) move(g *group, ids []string, command capacity.Command) ([]types.Activity, error) {
	earlier := g.activities.latest()
	c.moving = len(ids)
	if err := c.send(g, nil, command); err != nil {
		return nil, err
	}
	return api.Each(distinct(ids), func(id string) types.Activity {
		open, _ := g.core.OpenActivity(id)
		described := c.describeActivity(g, c.entryFor(g, open), new(causeTexts))
		if open.ID <= earlier { // it was terminating already (TERM-05)
			described.Cause, described.Progress = aws.String(""), number(0)
			described.StatusCode = types.ScalingActivityStatusCodeInProgress
		}
		return described
	}), nil
}

func attachInstances(c *call, g *group, in *sdk.AttachInstancesInput) error {
	var attach asg.Attach[capacity.Instance]
	for _, id := range in.InstanceIds {
		m, known := c.machines.Instance(c.Now, id)
		switch owner := c.GroupOf(id); {
		case !known:
			return texts.InstanceInvalid.Err(id)
		case owner != "":
			return texts.InstanceHasGroup.Err(id, owner)
		case c.machines.Deleted(m.ImageID): // MOVE-06
			return texts.InstanceImageGone.Err(m.ImageID, id)
		}
		attach.Instances = append(attach.Instances, capacity.Instance{
			ID: id, Zone: m.Zone, Type: m.Type, Spot: m.Spot, Launched: m.Launched, Machine: capacity.Machine(m.State),
		})
	}
	c.moving = len(attach.Instances)
	return c.send(g, nil, attach)
}

func detachInstances(c *call, g *group, in *sdk.DetachInstancesInput) (*sdk.DetachInstancesOutput, error) {
	activities, err := c.move(g, in.InstanceIds,
		capacity.Detach{InstanceIDs: in.InstanceIds, Decrement: *in.ShouldDecrementDesiredCapacity})
	return &sdk.DetachInstancesOutput{Activities: activities}, err
}

func enterStandby(c *call, g *group, in *sdk.EnterStandbyInput) (*sdk.EnterStandbyOutput, error) {
	activities, err := c.move(g, in.InstanceIds,
		capacity.EnterStandby{InstanceIDs: in.InstanceIds, Decrement: *in.ShouldDecrementDesiredCapacity})
	return &sdk.EnterStandbyOutput{Activities: activities}, err
}

func exitStandby(c *call, g *group, in *sdk.ExitStandbyInput) (*sdk.ExitStandbyOutput, error) {
	activities, err := c.move(g, in.InstanceIds, capacity.ExitStandby{InstanceIDs: in.InstanceIds})
	return &sdk.ExitStandbyOutput{Activities: activities}, err
}

func setInstanceProtection(c *call, g *group, in *sdk.SetInstanceProtectionInput) error {
	return c.send(g, nil, asg.SetProtection{InstanceIDs: in.InstanceIds, Protected: *in.ProtectedFromScaleIn})
}

func setInstanceHealth(c *call, in *sdk.SetInstanceHealthInput) error {
	id, status := *in.InstanceId, *in.HealthStatus
	g, err := c.groupToChange(c.GroupOf(id))
	if err := cmp.Or(
		texts.HealthStatusUnknown.If(status != "Healthy" && status != "Unhealthy"),
		texts.InstanceNotFound.If(c.GroupOf(id) == "", id),
		err,
	); err != nil {
		return err
	}
	return c.send(g, nil, asg.SetHealth{
		InstanceID: id, Healthy: status == "Healthy", IgnoreGracePeriod: !api.ValueOr(in.ShouldRespectGracePeriod, true),
	})
}
