package autoscaling

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

const (
	maxOverrides = 40
	maxWeight    = 999
	lowestPrice  = "lowest-price"
)

// resolveMixed fills in l from a mixed instances policy, and returns the policy as it reads back. There are no prices
// here, so every allocation strategy tries the instance types in their order.
func (s *Service) resolveMixed(l *launch, given *types.MixedInstancesPolicy) (*types.MixedInstancesPolicy, error) {
	template := merged(nil, given.LaunchTemplate)
	var err error
	if template.LaunchTemplateSpecification, l.Source, err = s.resolveInPolicy(l, template.LaunchTemplateSpecification); err != nil {
		return nil, err
	}
	if len(template.Overrides) > maxOverrides {
		return nil, texts.TooManyOverrides.Err(maxOverrides)
	}
	template.Overrides = append([]types.LaunchTemplateOverrides{}, template.Overrides...) // present even if empty (MIX-09)
	for i := range template.Overrides {
		if err := s.resolveOverride(l, &template.Overrides[i]); err != nil {
			return nil, err
		}
	}
	if len(template.Overrides) == 0 {
		l.launchPlainly()
	} else if len(l.Types) == 0 {
		l.broken = texts.NoTypeMeetsRequest.With()
	}

	distribution := mergedDistribution(defaultDistribution(template.Overrides), given.InstancesDistribution)
	l.Mixed, l.OnDemandBase = true, toInt(distribution.OnDemandBaseCapacity)
	l.SpotPercent = 100 - toInt(distribution.OnDemandPercentageAboveBaseCapacity)
	return &types.MixedInstancesPolicy{LaunchTemplate: template, InstancesDistribution: distribution}, nil
}

// resolveInPolicy is resolveTemplate for a mixed policy, in which a missing version is taken to read back as $Default.
func (s *Service) resolveInPolicy(
	l *launch, given *types.LaunchTemplateSpecification,
) (*types.LaunchTemplateSpecification, asg.Source, error) {
	return s.resolveTemplate(l, merged(&types.LaunchTemplateSpecification{Version: aws.String("$Default")}, given))
}

func (s *Service) resolveOverride(l *launch, override *types.LaunchTemplateOverrides) (err error) {
	var t asg.InstanceType
	if override.LaunchTemplateSpecification != nil {
		override.LaunchTemplateSpecification, t.Source, err = s.resolveInPolicy(l, override.LaunchTemplateSpecification)
		if err != nil {
			return err
		}
	}
	template := l.sources[cmp.Or(t.Source, l.Source)].template
	l.imageless = l.imageless || template.ImageID == "" && override.ImageId == nil
	if weight := override.WeightedCapacity; weight != nil {
		if t.Weight, err = strconv.Atoi(*weight); err != nil || t.Weight < 1 || t.Weight > maxWeight {
			return texts.WeightInvalid.Err(maxWeight, query.Quote(*weight))
		}
	}
	names := []string{cmp.Or(aws.ToString(override.InstanceType), template.InstanceType, ec2.DefaultInstanceType)}
	if override.InstanceRequirements != nil {
		names = api.Without(s.typesMeeting(override.InstanceRequirements), func(name string) bool { return l.IndexOf(name) >= 0 })
	}
	for _, t.Name = range names {
		if l.Types = append(l.Types, t); override.ImageId != nil {
			withImage := *template
			withImage.ImageID = *override.ImageId
			api.Put(&l.withImages, t.Name, &withImage)
		}
	}
	return nil
}

func defaultDistribution(overrides []types.LaunchTemplateOverrides) *types.InstancesDistribution {
	strategy := "prioritized"
	if len(overrides) > 0 && overrides[0].InstanceRequirements != nil {
		strategy = lowestPrice
	}
	return &types.InstancesDistribution{
		OnDemandAllocationStrategy: &strategy, OnDemandBaseCapacity: number(0), OnDemandPercentageAboveBaseCapacity: number(100),
		SpotAllocationStrategy: aws.String(lowestPrice), SpotInstancePools: number(2),
	}
}

func mergedDistribution(base, change *types.InstancesDistribution) *types.InstancesDistribution {
	d := merged(base, change)
	if aws.ToString(d.SpotAllocationStrategy) != lowestPrice && (change == nil || change.SpotInstancePools == nil) {
		d.SpotInstancePools = nil
	}
	d.SpotMaxPrice = optionalString(aws.ToString(d.SpotMaxPrice))
	return d
}

// typesMeeting returns the known instance types that meet the requirements, smallest first. It judges vCPUs, memory,
// accelerators, bursting, architecture and the lists of names; the table knows nothing of the other attributes.
func (s *Service) typesMeeting(r *types.InstanceRequirements) []string {
	vcpus, memory := merged(nil, r.VCpuCount), merged(nil, r.MemoryMiB)
	accelerators := merged(nil, r.AcceleratorCount)
	wantsArm := len(r.CpuManufacturers) == 1 && r.CpuManufacturers[0] == types.CpuManufacturerAmazonWebServices
	meeting := slices.DeleteFunc(s.machines.InstanceTypes(), func(t ec2.InstanceType) bool {
		named := matchesAny(r.AllowedInstanceTypes, t.Name)
		fits := within(t.VCPUs, vcpus.Min, vcpus.Max) && within(t.MemoryMiB, memory.Min, memory.Max) &&
			within(t.GPUs, accelerators.Min, accelerators.Max) && !matchesAny(r.ExcludedInstanceTypes, t.Name) &&
			(named || len(r.AllowedInstanceTypes) == 0 && (t.Architecture == "arm64") == wantsArm) &&
			(r.BurstablePerformance == types.BurstablePerformanceIncluded ||
				t.Burstable() == (r.BurstablePerformance == types.BurstablePerformanceRequired))
		return !fits
	})
	slices.SortStableFunc(meeting, func(a, b ec2.InstanceType) int {
		return cmp.Or(a.GPUs-b.GPUs, a.VCPUs-b.VCPUs, a.MemoryMiB-b.MemoryMiB)
	})
	return api.Each(meeting, func(t ec2.InstanceType) string { return t.Name })
}

func within(n int, low, high *int32) bool {
	return n >= toInt(low) && (high == nil || n <= toInt(high))
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
		return matched
	})
}

func (p *spec) overrides() []types.LaunchTemplateOverrides {
	if p.MixedInstancesPolicy == nil || p.MixedInstancesPolicy.LaunchTemplate == nil {
		return nil
	}
	return p.MixedInstancesPolicy.LaunchTemplate.Overrides
}

func byRequirements(o types.LaunchTemplateOverrides) bool { return o.InstanceRequirements != nil }
