package autoscaling

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
)

const (
	mostOverrides = 40
	mostWeight    = 999
	lowestPrice   = "lowest-price"
)

// resolveMixed fills in l from a mixed instances policy, and returns the policy as it reads back. There are no prices
// here, so every allocation strategy tries the instance types in their order.
func (s *Service) resolveMixed(l *launch, given *types.MixedInstancesPolicy) (*types.MixedInstancesPolicy, error) {
	template := merged(nil, given.LaunchTemplate)
	var err error
	if template.LaunchTemplateSpecification, l.Source, err = s.resolveTemplate(l, template.LaunchTemplateSpecification); err != nil {
		return nil, err
	}
	if len(template.Overrides) > mostOverrides {
		return nil, invalid("A mixed instances policy can have at most %d overrides.", mostOverrides)
	}
	template.Overrides = slices.Clone(template.Overrides)
	for i := range template.Overrides {
		if err := s.resolveOverride(l, &template.Overrides[i]); err != nil {
			return nil, err
		}
	}
	if len(template.Overrides) == 0 {
		l.launchPlainly()
	} else if len(l.Types) == 0 {
		l.broken = "No instance type that asgkit knows meets the instance requirements; add one to Options.InstanceTypes."
	}

	distribution := mergedDistribution(defaultDistribution(template.Overrides), given.InstancesDistribution)
	if err := checkDistribution(distribution); err != nil {
		return nil, err
	}
	l.Mixed, l.OnDemandBase = true, toInt(distribution.OnDemandBaseCapacity)
	l.SpotPercent = 100 - toInt(distribution.OnDemandPercentageAboveBaseCapacity)
	return &types.MixedInstancesPolicy{LaunchTemplate: template, InstancesDistribution: distribution}, nil
}

func (s *Service) resolveOverride(l *launch, override *types.LaunchTemplateOverrides) (err error) {
	var t capacity.InstanceType
	if override.LaunchTemplateSpecification != nil {
		override.LaunchTemplateSpecification, t.Source, err = s.resolveTemplate(l, override.LaunchTemplateSpecification)
		if err != nil {
			return err
		}
	}
	template := l.sources[cmp.Or(t.Source, l.Source)].template
	l.imageless = l.imageless || template.ImageID == "" && override.ImageId == nil
	if weight := override.WeightedCapacity; weight != nil {
		if t.Weight, err = strconv.Atoi(*weight); err != nil || t.Weight < 1 || t.Weight > mostWeight {
			return invalid("WeightedCapacity must be a whole number from 1 to %d, not %s.", mostWeight, query.Quote(*weight))
		}
	}
	if override.InstanceRequirements == nil {
		t.Name = cmp.Or(aws.ToString(override.InstanceType), template.InstanceType, ec2.DefaultInstanceType)
		l.Types = append(l.Types, t)
		return nil
	}
	for _, t.Name = range s.typesMeeting(override.InstanceRequirements) {
		if !slices.ContainsFunc(l.Types, func(other capacity.InstanceType) bool { return other.Name == t.Name }) {
			l.Types = append(l.Types, t)
		}
	}
	return nil
}

func checkDistribution(d *types.InstancesDistribution) error {
	if d.SpotMaxPrice != nil {
		if price, err := strconv.ParseFloat(*d.SpotMaxPrice, 64); err != nil || price < 0 {
			return invalid("SpotMaxPrice must be a price, not %s.", query.Quote(*d.SpotMaxPrice))
		}
	}
	spot := []string{lowestPrice, "capacity-optimized", "capacity-optimized-prioritized", "price-capacity-optimized"}
	return cmp.Or(
		checkKnown("On-Demand allocation strategy", []string{*d.OnDemandAllocationStrategy}, []string{lowestPrice, "prioritized"}),
		checkKnown("Spot allocation strategy", []string{*d.SpotAllocationStrategy}, spot),
	)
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
	return each(meeting, func(t ec2.InstanceType) string { return t.Name })
}

func within(n int, least, most *int32) bool {
	return n >= toInt(least) && (most == nil || n <= toInt(most))
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
		return matched
	})
}
