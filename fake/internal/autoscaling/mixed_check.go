package autoscaling

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

// Rules that the API model states only in prose. They hold for requests: a seeded or loaded group is taken as it comes.

const maxTemplates, maxRequirementSets = 20, 4

var (
	onDemandStrategies = []string{"prioritized", lowestPrice}
	spotStrategies     = []string{lowestPrice, "capacity-optimized", "capacity-optimized-prioritized", "price-capacity-optimized"}
)

// checkReferences refuses a template that a request names twice over, as a description does (GRP-17).
func checkReferences(template *types.LaunchTemplateSpecification, mixed *types.MixedInstancesPolicy) error {
	ambiguous := func(t *types.LaunchTemplateSpecification) bool {
		return t != nil && (t.LaunchTemplateId == nil) == (t.LaunchTemplateName == nil)
	}
	inPolicy := merged(nil, merged(nil, mixed).LaunchTemplate)
	if ambiguous(template) || ambiguous(inPolicy.LaunchTemplateSpecification) {
		return texts.TemplateIDOrName.Err()
	}
	for _, override := range inPolicy.Overrides {
		if ambiguous(override.LaunchTemplateSpecification) {
			return texts.OverrideTemplateIDOrName.Err()
		}
	}
	return nil
}

// checkMixed judges what a request leaves of a group's mixed instances policy, and the unit that goes with it.
func (p *spec) checkMixed() error {
	overrides, requirementSets := p.overrides(), 0
	for _, override := range overrides {
		if (override.WeightedCapacity == nil) != (overrides[0].WeightedCapacity == nil) {
			return texts.WeightsMissing.Err()
		}
		if override.InstanceRequirements != nil {
			requirementSets++
			if err := checkRequirements(&override); err != nil {
				return err
			}
		}
	}
	switch unit := aws.ToString(p.DesiredCapacityType); {
	case unit != "" && unit != "units" && requirementSets == 0:
		return texts.CapacityTypeNeedsAttributes.Err(unit)
	case p.MixedInstancesPolicy == nil:
		return nil
	case requirementSets > maxRequirementSets:
		return texts.TooManyRequirements.Err(maxRequirementSets)
	case len(p.launch.sources) > maxTemplates:
		return texts.TooManyTemplates.Err(maxTemplates)
	}
	return checkDistribution(p.MixedInstancesPolicy.InstancesDistribution, requirementSets > 0)
}

func checkRequirements(override *types.LaunchTemplateOverrides) error {
	r := override.InstanceRequirements
	switch {
	case override.InstanceType != nil:
		return texts.TypeAndRequirements.Err()
	case len(r.AllowedInstanceTypes) > 0 && len(r.ExcludedInstanceTypes) > 0:
		return texts.AllowedAndExcluded.Err()
	case r.SpotMaxPricePercentageOverLowestPrice != nil && r.MaxSpotPriceAsPercentageOfOptimalOnDemandPrice != nil:
		return texts.TwoSpotPriceLimits.Err()
	}
	// Each of the nine ranges has a struct of its own, with a Min and a Max.
	all, float := reflect.ValueOf(*r), reflect.TypeFor[float64]()
	for i := range all.NumField() {
		bounds := reflect.Indirect(all.Field(i))
		if bounds.Kind() != reflect.Struct {
			continue
		}
		low, high := reflect.Indirect(bounds.FieldByName("Min")), reflect.Indirect(bounds.FieldByName("Max"))
		if low.IsValid() && high.IsValid() && low.Convert(float).Float() > high.Convert(float).Float() {
			return texts.RequirementCrossed.Err(low, all.Type().Field(i).Name, high)
		}
	}
	return nil
}

func checkDistribution(d *types.InstancesDistribution, hasRequirements bool) error {
	if err := cmp.Or(
		checkStrategy("OnDemandAllocationStrategy", *d.OnDemandAllocationStrategy, onDemandStrategies, hasRequirements,
			texts.OnDemandStrategyUnknown),
		checkStrategy("SpotAllocationStrategy", *d.SpotAllocationStrategy, spotStrategies, hasRequirements,
			texts.SpotStrategyUnknown),
	); err != nil {
		return err
	}
	if d.SpotInstancePools != nil && *d.SpotAllocationStrategy != lowestPrice {
		return texts.SpotPoolsUnused.Err()
	}
	return checkSpotPrice("SpotMaxPrice", d.SpotMaxPrice)
}

// checkStrategy also refuses one that follows the order of the instance types, where requirements leave them in none.
func checkStrategy(member, strategy string, known []string, hasRequirements bool, unknown texts.Text) error {
	needsOrder := func(strategy string) bool { return strings.HasSuffix(strategy, "prioritized") }
	switch {
	case !slices.Contains(known, strategy):
		return unknown.Err(strings.Join(known, ", "))
	case hasRequirements && needsOrder(strategy):
		return texts.StrategyNeedsOrder.Err(member, strategy, strings.Join(slices.DeleteFunc(slices.Clone(known), needsOrder), ", "))
	}
	return nil
}

func checkSpotPrice(member string, text *string) error {
	const minPrice = 0.001
	if price, _ := strconv.ParseFloat(aws.ToString(text), 64); text != nil && (price < minPrice || math.IsNaN(price)) {
		return texts.SpotPriceInvalid.Err(member, query.Quote(*text))
	}
	return nil
}

// checkOnDemandBase refuses a base that the group could never hold.
func (p *spec) checkOnDemandBase(maxSize int) error {
	if base := p.launch.OnDemandBase; base > max(maxSize, 0) {
		return texts.MaxBelowOnDemandBase.Err(maxSize, base)
	}
	return nil
}

// checkNewWeights refuses a group's first weights unless they cover every type that it is running.
func (g *group) checkNewWeights(next *spec) error {
	if g.spec.launch.Weighted() || !next.launch.Weighted() || !slices.ContainsFunc(next.overrides(), hasTypeAndWeight) {
		return nil
	}
	for instance := range g.core.Instances() {
		listed := slices.ContainsFunc(next.launch.Types, func(t asg.InstanceType) bool { return t.Name == instance.Type })
		if !listed && instance.Type != "" && !instance.State.IsTerminating() {
			return texts.RunningTypeUnweighted.Err(instance.Type)
		}
	}
	return nil
}

func hasTypeAndWeight(o types.LaunchTemplateOverrides) bool {
	return o.InstanceType != nil && o.WeightedCapacity != nil
}
