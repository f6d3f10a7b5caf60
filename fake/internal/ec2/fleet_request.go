package ec2

import (
	"cmp"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const onDemandMarket, spotMarket = "on-demand", "spot"

type createFleetInput struct {
	Type                        string
	LaunchTemplateConfigs       []fleetConfig
	TargetCapacitySpecification fleetTarget
	OnDemandOptions             struct {
		marketOptions
		CapacityReservationOptions struct{ UsageStrategy string } // there are no reservations to use first
	}
	SpotOptions struct {
		marketOptions
		InstanceInterruptionBehavior string
		InstancePoolsToUseCount      *int
	}
	TerminateInstancesWithExpiration, ReplaceUnhealthyInstances bool
	ExcessCapacityTerminationPolicy                             string
}

type fleetTarget struct {
	TotalTargetCapacity, OnDemandTargetCapacity, SpotTargetCapacity int
	DefaultTargetCapacityType, TargetCapacityUnitType               string
}

// units splits the total between the markets (FLEET-02).
func (t fleetTarget) units() (onDemand, spot int) {
	if t.DefaultTargetCapacityType == spotMarket {
		return t.OnDemandTargetCapacity, t.TotalTargetCapacity - t.OnDemandTargetCapacity
	}
	return t.TotalTargetCapacity - t.SpotTargetCapacity, t.SpotTargetCapacity
}

// marketOptions are those that On-Demand and Spot share.
type marketOptions struct {
	AllocationStrategy                         string
	SingleInstanceType, SingleAvailabilityZone bool
	MinTargetCapacity                          int
}

type fleetConfig struct {
	LaunchTemplateSpecification versionRef
	Overrides                   []fleetOverride
}

type fleetOverride struct {
	overrideXML
	// These are laid over the template's data.
	BlockDeviceMapping, IamInstanceProfile, KeyName, MetadataOptions, Placement *query.Node
}

// overrideXML is the part of an override that the reply echoes.
type overrideXML struct {
	InstanceType, ImageID, MaxPrice                string
	SubnetID, AvailabilityZone, AvailabilityZoneID string
	WeightedCapacity, Priority                     *float64
}

func (o overrideXML) weight() float64 { return api.ValueOr(o.WeightedCapacity, 1) }

func (in createFleetInput) Validate() error {
	target, spot := in.TargetCapacitySpecification, in.SpotOptions
	market, strategy := target.DefaultTargetCapacityType, cmp.Or(spot.AllocationStrategy, "lowest-price")
	rest := target.TotalTargetCapacity - target.OnDemandTargetCapacity - target.SpotTargetCapacity
	fleetType, behaviour := cmp.Or(in.Type, "maintain"), cmp.Or(spot.InstanceInterruptionBehavior, "terminate")
	return cmp.Or(
		texts.EC2Missing.If(len(in.LaunchTemplateConfigs) == 0, "LaunchTemplateConfigs"),
		api.UnmodelledIf(fleetType != "instant", "a fleet of type %q, but only one of type instant", fleetType),
		texts.EC2FleetTargets.If(min(target.OnDemandTargetCapacity, target.SpotTargetCapacity, rest) < 0),
		texts.EC2Missing.If(market == "" && rest > 0, "DefaultTargetCapacityType"),
		api.UnmodelledIf(market != "" && market != onDemandMarket && market != spotMarket, "the DefaultTargetCapacityType %q", market),
		texts.EC2FleetUnit.If(cmp.Or(target.TargetCapacityUnitType, "units") != "units"),
		texts.EC2FleetMaintainOnly.If(in.ReplaceUnhealthyInstances, "ReplaceUnhealthyInstances"),
		texts.EC2FleetMaintainOnly.If(in.ExcessCapacityTerminationPolicy != "", "ExcessCapacityTerminationPolicy"),
		api.UnmodelledIf(behaviour != "terminate", "the InstanceInterruptionBehavior %q", behaviour),
		texts.EC2FleetPools.If(spot.InstancePoolsToUseCount != nil && strategy != "lowest-price"),
		in.OnDemandOptions.check(),
		spot.check(),
		api.CheckEach(in.LaunchTemplateConfigs, fleetConfig.check),
	)
}

func (o marketOptions) check() error {
	return texts.EC2FleetMinimum.If(o.MinTargetCapacity > 0 && !o.SingleInstanceType && !o.SingleAvailabilityZone)
}

func (c fleetConfig) check() error {
	return cmp.Or(
		texts.EC2Missing.If(c.LaunchTemplateSpecification.Version == "", "LaunchTemplateSpecification.Version"),
		c.LaunchTemplateSpecification.check(),
		api.CheckEach(c.Overrides, fleetOverride.check),
	)
}

func (o fleetOverride) check() error {
	return cmp.Or(
		texts.EC2NotBoth.If(o.AvailabilityZone != "" && o.AvailabilityZoneID != "", "AvailabilityZone", "AvailabilityZoneId"),
		texts.EC2FleetOneSubnet.If(strings.Contains(o.SubnetID, ","), query.Quote(o.SubnetID)),
		texts.EC2FleetWeight.If(o.weight() <= 0, o.weight()),
		checkSpotPrice(o.MaxPrice),
	)
}

// settings returns what is launched from an override of a template (FLEET-06).
func (o fleetOverride) settings(base *Template, specs []tagSpecification) (*Template, error) {
	data := api.Remove([]*query.Node{o.BlockDeviceMapping, o.IamInstanceProfile, o.KeyName, o.MetadataOptions, o.Placement}, nil)
	t, err := base.overlaid(&query.Node{Children: data}, specs)
	if err != nil {
		return nil, err
	}
	if t.ByRequirements && o.InstanceType == "" {
		return nil, query.Unmodelled("InstanceRequirements in a fleet; name the instance types as overrides")
	}
	t.InstanceType = cmp.Or(o.InstanceType, t.InstanceType, DefaultInstanceType)
	t.ImageID, t.SpotPrice = cmp.Or(o.ImageID, t.ImageID), cmp.Or(o.MaxPrice, t.SpotPrice)
	t.zone, t.subnetID = cmp.Or(o.AvailabilityZone, o.AvailabilityZoneID, t.zone), cmp.Or(o.SubnetID, t.subnetID)
	return t, nil
}
