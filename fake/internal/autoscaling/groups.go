package autoscaling

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// mostGroups is the account's quota (WIRE-21). Seeded and loaded groups may pass it.
const mostGroups = 500

func createGroup(c *call, in *sdk.CreateAutoScalingGroupInput) error {
	name := *in.AutoScalingGroupName
	if err := cmp.Or(checkName(name), c.checkNameFree(name)); err != nil {
		return err
	}
	if len(c.groups) >= mostGroups {
		return limitExceeded("An account can have at most %d Auto Scaling groups in a Region.", mostGroups)
	}
	g := c.newGroup(name)
	g.past.born = c.Now
	spec, implied, err := c.specToCreate(in)
	if err != nil {
		return err
	}
	opts := capacity.Options{Actor: c.Actor, Size: capacity.Size{Min: toInt(in.MinSize), Max: toInt(in.MaxSize)}}
	opts.Size.Desired = toInt(cmp.Or(in.DesiredCapacity, in.MinSize)) // GRP-01
	for _, given := range in.LifecycleHookSpecificationList {
		var hook types.LifecycleHook
		overlay(&hook, &given)
		if err := c.checkHook(hook); err != nil {
			return err
		}
		put(&g.hooks, *hook.LifecycleHookName, hook)
		opts.Hooks = append(opts.Hooks, toHook(hook))
	}
	if err := c.create(c.Now, g, spec, opts); err != nil {
		return c.word(g, nil, err)
	}
	if implied != nil {
		c.configurations[name] = implied
	}
	c.adoptSubnets(spec)
	c.testTargets(g)
	return nil
}

// specToCreate also returns the launch configuration that a request with an InstanceId implies.
func (c *call) specToCreate(in *sdk.CreateAutoScalingGroupInput) (*spec, *configuration, error) {
	var settings sdk.UpdateAutoScalingGroupInput
	overlay(&settings, in)
	spec := c.defaultSpec(c.Now)
	spec.Operator = in.Operator

	var implied *configuration
	switch given := launchSourcesIn(&settings); {
	case given == 0 && in.InstanceId != nil:
		var err error
		implied, err = c.newConfiguration(&sdk.CreateLaunchConfigurationInput{
			LaunchConfigurationName: in.AutoScalingGroupName, InstanceId: in.InstanceId,
		})
		if err != nil {
			return nil, nil, err
		}
		spec.LaunchConfigurationName, spec.launch = in.AutoScalingGroupName, implied.launch()
		if instance, _ := c.machines.Instance(c.Now, *in.InstanceId); !placesGroup(&settings) {
			settings.VPCZoneIdentifier = &instance.Subnet
		}
	case given != 1 || in.InstanceId != nil:
		return nil, nil, errOneLaunchSource()
	}
	if err := c.amend(spec, &settings); err != nil {
		return nil, nil, err
	}
	if len(spec.AvailabilityZones) == 0 {
		return nil, nil, invalid("At least one Availability Zone or VPC Subnet is required.")
	}
	return spec, implied, cmp.Or(
		checkResourceTypes(in.Tags),
		spec.putTags(*in.AutoScalingGroupName, in.Tags),
		c.attachToNew(spec, in),
	)
}

func checkName(name string) error {
	if name == "" || len(name) > 255 || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || r == ':' }) {
		return invalid("The group name %s must be 1 to 255 ASCII characters from 33 to 126, with no colon.", query.Quote(name))
	}
	return nil
}

func (s *Service) checkNameFree(name string) error {
	const taken = "AutoScalingGroup by this name already exists - A group with the name %s already exists"
	switch g := s.groups[name]; {
	case g == nil:
		return nil
	case g.core.Deleting():
		return refuse("AlreadyExists", taken+" and is pending delete.  Please wait until Autoscaling completes the "+
			"deletion process before creating another group with the same name.", name)
	}
	return refuse("AlreadyExists", taken, name)
}

func updateGroup(c *call, in *sdk.UpdateAutoScalingGroupInput) error {
	g, err := c.groupToChange(in.AutoScalingGroupName)
	if err != nil {
		return err
	}
	spec := *g.spec
	if err := c.amend(&spec, in); err != nil {
		return err
	}
	if pool, ok := g.core.WarmPool(); ok && launchSourcesIn(in) > 0 {
		if err := spec.launch.suits(pool); err != nil {
			return err
		}
	}
	settings := spec.settings()
	update := capacity.Update{Size: sizeUpdate(in.MinSize, in.DesiredCapacity, in.MaxSize), Settings: &settings}
	if err := c.sendTo(g, &spec, update); err != nil {
		return err
	}
	c.adoptSubnets(&spec)
	return nil
}

func sizeUpdate(minSize, desired, maxSize *int32) capacity.SizeUpdate {
	return capacity.SizeUpdate{Min: optionalInt(minSize), Desired: optionalInt(desired), Max: optionalInt(maxSize)}
}

func deleteGroup(c *call, in *sdk.DeleteAutoScalingGroupInput) error {
	return c.send(in.AutoScalingGroupName, capacity.Delete{Force: aws.ToBool(in.ForceDelete)})
}

func setDesiredCapacity(c *call, in *sdk.SetDesiredCapacityInput) error {
	return c.send(in.AutoScalingGroupName,
		capacity.SetDesired{Desired: toInt(in.DesiredCapacity), HonorCooldown: aws.ToBool(in.HonorCooldown)})
}

func suspendProcesses(c *call, in *sdk.SuspendProcessesInput) error {
	return c.send(in.AutoScalingGroupName, capacity.Suspend{Processes: asStrings[capacity.Process](in.ScalingProcesses)})
}

func resumeProcesses(c *call, in *sdk.ResumeProcessesInput) error {
	g, err := c.groupToChange(in.AutoScalingGroupName)
	if err != nil {
		return err
	}
	spec := *g.spec
	if len(in.ScalingProcesses) == 0 {
		spec.SuspendedProcesses = nil // the obsolete ones that a loaded group came with
	}
	return c.sendTo(g, &spec, capacity.Resume{Processes: asStrings[capacity.Process](in.ScalingProcesses)})
}
