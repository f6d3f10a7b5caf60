package autoscaling

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/internal/asg"
)

// Seed is a fake.Group, whose fields are described there.
type Seed struct {
	Name  string
	Size  capacity.Size
	Zones []string
	Tags  map[string]string

	InstanceType string
	Weights      map[string]int
	Spot         bool

	Hooks     []capacity.Hook
	HookQueue string
	Protected bool
	WarmPool  *capacity.WarmPool
	Suspended []capacity.Process
}

// Seed adds a group with its desired capacity in service, and a launch template of the same name.
func (s *Service) Seed(now time.Time, seed Seed) error {
	if err := s.checkNewName(seed.Name); err != nil {
		return goError(err)
	}
	if len(seed.Zones) == 0 {
		seed.Zones = []string{s.machines.Zones()[0].Name}
	}
	seed.InstanceType = cmp.Or(seed.InstanceType, ec2.StandInType)
	opts := capacity.Options{Size: seed.Size, Hooks: seed.Hooks, WarmPool: seed.WarmPool}
	for _, process := range seed.Suspended {
		opts.Suspended = append(opts.Suspended, capacity.Suspension{Process: process})
	}
	if err := s.checkSeed(now, &seed, opts); err != nil {
		return err
	}

	spec := s.defaultSpec(now)
	spec.NewInstancesProtectedFromScaleIn = &seed.Protected
	spec.setTags(seed.Name, api.Each(api.TagsOf(seed.Tags), func(tag api.Tag) types.TagDescription {
		return types.TagDescription{Key: &tag.Key, Value: &tag.Value, PropagateAtLaunch: aws.Bool(true)}
	}))
	subnets := api.Each(seed.Zones, func(zone string) string {
		return s.machines.DefaultSubnet(s.machines.EnsureZone(zone, "").Name)
	})
	spec.VPCZoneIdentifier = aws.String(strings.Join(subnets, ","))
	s.spreadSubnets(spec, subnets, seed.Zones)
	s.setZones(spec, slices.Clone(seed.Zones))
	seed.launchFrom(spec, s.machines.EnsureTemplate(now, "", seed.Name, 0, seed.InstanceType))
	if err := s.resolveLaunch(spec); err != nil {
		return goError(err)
	}
	opts.Settled = true
	g := s.newGroup(seed.Name)
	if err := s.create(now, g, spec, opts); err != nil || seed.HookQueue == "" {
		return err
	}
	queue, role := s.notifier.queues.ARN(seed.HookQueue), s.options.Account.IAM("role/lifecycle-hooks")
	for _, hook := range seed.Hooks {
		api.Put(&g.hooks, hook.Name, types.LifecycleHook{NotificationTargetARN: &queue, RoleARN: &role})
	}
	return nil
}

// checkSeed finds what is wrong with a seed before EC2 has been touched.
func (s *Service) checkSeed(now time.Time, seed *Seed, opts capacity.Options) error {
	if queues := s.notifier.queues; seed.HookQueue != "" && (len(seed.Hooks) == 0 || !queues.Has(queues.ARN(seed.HookQueue))) {
		return fmt.Errorf("%w: HookQueue %q needs Hooks, and a queue of that name", capacity.ErrInvalid, seed.HookQueue)
	}
	opts.Settings.Zones = seed.Zones
	if seed.Spot {
		opts.Settings.Launch.SpotPercent = 100
	}
	for _, name := range slices.Sorted(maps.Keys(seed.Weights)) {
		if weight := seed.Weights[name]; name == "" || weight < 1 || weight > maxWeight {
			return fmt.Errorf("%w: instance type %q needs a name and a weight from 1 to %d, not %d",
				capacity.ErrInvalid, name, maxWeight, weight)
		}
		opts.Settings.Launch.Types = append(opts.Settings.Launch.Types, asg.InstanceType{Name: name, Weight: seed.Weights[name]})
	}
	if _, _, err := capacity.New(now, opts); err != nil {
		return err
	}
	if _, blank := seed.Tags[""]; blank || len(seed.Weights) > maxOverrides {
		return fmt.Errorf("%w: tags need keys, and there can be at most %d weights", capacity.ErrInvalid, maxOverrides)
	}
	weight := 1
	if types := opts.Settings.Launch.Types; len(types) > 0 {
		weight = types[0].Weight
	}
	if room := cmp.Or(s.options.Quota, capacity.DefaultQuota) - s.machines.Alive(); seed.Size.Desired > room*weight {
		return fmt.Errorf("%w: desired capacity %d needs more than the %d instances that the quota leaves",
			capacity.ErrLimit, seed.Size.Desired, room)
	}
	return nil
}

func (seed *Seed) launchFrom(spec *spec, template *ec2.Template) {
	reference := templateReference(template, strconv.Itoa(template.Version))
	if !seed.Spot && len(seed.Weights) == 0 && template.InstanceType == seed.InstanceType {
		spec.LaunchTemplate = reference
		return
	}
	overrides := []types.LaunchTemplateOverrides{{InstanceType: &seed.InstanceType}}
	if len(seed.Weights) > 0 {
		overrides = api.Each(slices.Sorted(maps.Keys(seed.Weights)), func(name string) types.LaunchTemplateOverrides {
			return types.LaunchTemplateOverrides{InstanceType: &name, WeightedCapacity: aws.String(strconv.Itoa(seed.Weights[name]))}
		})
	}
	spec.MixedInstancesPolicy = &types.MixedInstancesPolicy{
		LaunchTemplate: &types.LaunchTemplate{LaunchTemplateSpecification: reference, Overrides: overrides},
	}
	if seed.Spot {
		spec.MixedInstancesPolicy.InstancesDistribution = &types.InstancesDistribution{OnDemandPercentageAboveBaseCapacity: number(0)}
	}
}
