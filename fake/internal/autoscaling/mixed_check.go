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

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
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
	inOverride := func(o types.LaunchTemplateOverrides) bool { return ambiguous(o.LaunchTemplateSpecification) }
	inPolicy := merged(nil, merged(nil, mixed).LaunchTemplate)
	return cmp.Or(
		texts.TemplateIDOrName.If(ambiguous(template) || ambiguous(inPolicy.LaunchTemplateSpecification)),
		texts.OverrideTemplateIDOrName.If(slices.ContainsFunc(inPolicy.Overrides, inOverride)),
	)
}

// checkMixed judges what a request leaves of a group's mixed instances policy, and the unit that goes with it.
func (p *spec) checkMixed() error {
	overrides, requirementSets := p.overrides(), 0
	for _, override := range overrides {
		unlike := (override.WeightedCapacity == nil) != (overrides[0].WeightedCapacity == nil)
		if err := cmp.Or(texts.WeightsMissing.If(unlike), checkRequirements(&override)); err != nil {
			return err
		}
		requirementSets += count(byRequirements(override))
	}
	unit := cmp.Or(aws.ToString(p.DesiredCapacityType), "units")
	unitErr := texts.CapacityTypeNeedsAttributes.If(unit != "units" && requirementSets == 0, unit)
	if unitErr != nil || p.MixedInstancesPolicy == nil {
		return unitErr
	}
	d, unordered := p.MixedInstancesPolicy.InstancesDistribution, requirementSets > 0
	return cmp.Or(
		texts.TooManyRequirements.If(requirementSets > maxRequirementSets, maxRequirementSets),
		texts.TooManyTemplates.If(len(p.launch.sources) > maxTemplates, maxTemplates),
		checkStrategy("OnDemandAllocationStrategy", *d.OnDemandAllocationStrategy, onDemandStrategies, unordered),
		checkStrategy("SpotAllocationStrategy", *d.SpotAllocationStrategy, spotStrategies, unordered),
		texts.SpotPoolsUnused.If(d.SpotInstancePools != nil && *d.SpotAllocationStrategy != lowestPrice),
		checkSpotPrice("SpotMaxPrice", d.SpotMaxPrice),
	)
}

func checkRequirements(override *types.LaunchTemplateOverrides) error {
	r := override.InstanceRequirements
	switch {
	case r == nil:
		return nil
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

// checkStrategy also refuses one that follows the order of the instance types, where requirements leave them in none.
func checkStrategy(member, strategy string, known []string, unordered bool) error {
	needsOrder := func(strategy string) bool { return strings.HasSuffix(strategy, "prioritized") }
	orderless := strings.Join(api.Without(known, needsOrder), ", ")
	return cmp.Or(
		texts.StrategyUnknown.If(!slices.Contains(known, strategy), member, strings.Join(known, ", ")),
		texts.StrategyNeedsOrder.If(unordered && needsOrder(strategy), member, strategy, orderless),
	)
}

func checkSpotPrice(member string, text *string) error {
	const minPrice = 0.001
	price, _ := strconv.ParseFloat(aws.ToString(text), 64)
	return texts.SpotPriceInvalid.If(text != nil && (price < minPrice || math.IsNaN(price)), member, query.Quote(aws.ToString(text)))
}

// checkOnDemandBase refuses a base that the group could never hold.
func (p *spec) checkOnDemandBase(maxSize int) error {
	return texts.MaxBelowOnDemandBase.If(p.launch.OnDemandBase > max(maxSize, 0), maxSize, p.launch.OnDemandBase)
}

// checkNewWeights refuses a group's first weights unless they cover every type that it is running.
func (g *group) checkNewWeights(next *spec) error {
	if g.spec.launch.Weighted() || !next.launch.Weighted() || !slices.ContainsFunc(next.overrides(), hasTypeAndWeight) {
		return nil
	}
	for instance := range g.core.Instances() {
		if next.launch.IndexOf(instance.Type) < 0 && instance.Type != "" && !instance.State.IsTerminating() {
			return texts.RunningTypeUnweighted.Err(instance.Type)
		}
	}
	return nil
}

func hasTypeAndWeight(o types.LaunchTemplateOverrides) bool {
	return o.InstanceType != nil && o.WeightedCapacity != nil
}
