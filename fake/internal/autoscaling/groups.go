package autoscaling

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

// maxGroups is the account's quota (WIRE-21). Seeded and loaded groups may pass it.
const maxGroups = 500

// maxFirstHooks is how many hooks a group can be created with.
const maxFirstHooks = 5

func createGroup(c *call, in *sdk.CreateAutoScalingGroupInput) error {
	name := *in.AutoScalingGroupName
	if err := cmp.Or(c.checkNewName(name), texts.TooManyGroups.If(len(c.groups) >= maxGroups, maxGroups)); err != nil {
		return err
	}
	g := c.newGroup(name)
	g.past.created = c.Now
	spec, implied, err := c.specToCreate(in)
	hooks := in.LifecycleHookSpecificationList
	if err := cmp.Or(err, texts.TooManyFirstHooks.If(len(hooks) > maxFirstHooks, maxFirstHooks)); err != nil {
		return err
	}
	opts := capacity.Options{Actor: c.Actor, Size: capacity.Size{Min: toInt(in.MinSize), Max: toInt(in.MaxSize)}}
	opts.Size.Desired = toInt(cmp.Or(in.DesiredCapacity, in.MinSize)) // GRP-01
	for _, given := range hooks {
		var hook types.LifecycleHook
		overlay(&hook, &given)
		_, twice := g.hooks[*hook.LifecycleHookName]
		if err := cmp.Or(texts.FirstHookTwice.If(twice, *hook.LifecycleHookName), c.checkHook(hook)); err != nil {
			return err
		}
		api.Put(&g.hooks, *hook.LifecycleHookName, hook)
		opts.Hooks = append(opts.Hooks, toHook(hook))
	}
	if err := c.create(c.Now, g, spec, opts); err != nil {
		return c.word(g, nil, err)
	}
	if implied != nil {
		c.configurations[name] = implied
	}
	c.adoptSubnets(spec)
	for _, hook := range hooks {
		c.notifier.sendTest(c.Now, g, hook.NotificationTargetARN)
	}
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
		return nil, nil, texts.OneLaunchSource.Err()
	}
	if err := c.amend(spec, &settings); err != nil {
		return nil, nil, err
	}
	return spec, implied, cmp.Or(
		texts.NoZoneOrSubnet.If(len(spec.AvailabilityZones) == 0),
		spec.checkOnDemandBase(toInt(in.MaxSize)),
		c.checkSubnetGiven(spec),
		checkResourceTypes(in.Tags),
		spec.putTags(*in.AutoScalingGroupName, in.Tags),
		c.attachToNew(spec, in),
	)
}

// checkNewName accepts spaces and any script, as the API model's pattern does and its prose does not (GRP-14).
func (s *Service) checkNewName(name string) error {
	forbidden := func(r rune) bool { return r == ':' || r == utf8.RuneError || unicode.IsControl(r) }
	malformed := name == "" || utf8.RuneCountInString(name) > 255 || strings.ContainsFunc(name, forbidden)
	g := s.groups[name]
	return cmp.Or(
		texts.GroupNameInvalid.If(malformed, query.Quote(name)),
		texts.GroupExistsAndDeleting.If(g != nil && g.core.Deleting(), name),
		texts.GroupExists.If(g != nil, name),
	)
}

func updateGroup(c *call, g *group, in *sdk.UpdateAutoScalingGroupInput) error {
	spec := *g.spec
	if err := c.amend(&spec, in); err != nil {
		return err
	}
	if launchSourcesIn(in) > 0 {
		if err := g.checkNewLaunch(&spec); err != nil {
			return err
		}
	}
	if launchSourcesIn(in) > 0 || in.MaxSize != nil {
		if err := spec.checkOnDemandBase(toInt(cmp.Or(in.MaxSize, number(g.core.Size().Max)))); err != nil {
			return err
		}
	}
	settings := spec.settings()
	update := capacity.Update{Size: sizeUpdate(in.MinSize, in.DesiredCapacity, in.MaxSize), Settings: &settings}
	if err := c.send(g, &spec, update); err != nil {
		return err
	}
	c.adoptSubnets(&spec)
	return nil
}

// checkNewLaunch refuses a launch source that an Update sends, if what the group holds or is doing rules it out.
func (g *group) checkNewLaunch(next *spec) error {
	if r := g.latestRefresh(); r != nil && r.End.IsZero() && r.desired != nil && !next.launchesLike(g.spec) {
		return texts.UpdateDuringRefresh.Err()
	}
	if pool, exists := g.core.WarmPool(); exists {
		if err := next.launch.suits(pool); err != nil {
			return err
		}
	}
	return g.checkNewWeights(next)
}

func sizeUpdate(minSize, desired, maxSize *int32) capacity.SizeUpdate {
	return capacity.SizeUpdate{Min: optional(minSize, toInt), Desired: optional(desired, toInt), Max: optional(maxSize, toInt)}
}

func deleteGroup(c *call, g *group, in *sdk.DeleteAutoScalingGroupInput) error {
	return c.send(g, nil, asg.Delete{Force: aws.ToBool(in.ForceDelete)})
}

func setDesiredCapacity(c *call, g *group, in *sdk.SetDesiredCapacityInput) error {
	return c.send(g, nil, capacity.SetDesired{Desired: toInt(in.DesiredCapacity), HonorCooldown: aws.ToBool(in.HonorCooldown)})
}

func suspendProcesses(c *call, g *group, in *sdk.SuspendProcessesInput) error {
	return c.send(g, nil, capacity.Suspend{Processes: asStrings[capacity.Process](in.ScalingProcesses)})
}

func resumeProcesses(c *call, g *group, in *sdk.ResumeProcessesInput) error {
	spec := *g.spec
	if len(in.ScalingProcesses) == 0 {
		spec.SuspendedProcesses = nil // the obsolete ones that a loaded group came with
	}
	return c.send(g, &spec, capacity.Resume{Processes: asStrings[capacity.Process](in.ScalingProcesses)})
}
