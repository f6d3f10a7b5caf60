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

func (in createFleetInput) Validate() error {
	target, spot := in.TargetCapacitySpecification, in.SpotOptions
	switch market := target.DefaultTargetCapacityType; {
	case len(in.LaunchTemplateConfigs) == 0:
		return missing("LaunchTemplateConfigs")
	case in.Type != "instant":
		return query.Unmodelled("a fleet of type %s, but only one of type instant", query.Quote(cmp.Or(in.Type, "maintain")))
	case min(target.OnDemandTargetCapacity, target.SpotTargetCapacity) < 0 ||
		target.OnDemandTargetCapacity+target.SpotTargetCapacity > target.TotalTargetCapacity:
		return texts.EC2FleetTargets.Err()
	case market == "" && target.OnDemandTargetCapacity+target.SpotTargetCapacity < target.TotalTargetCapacity:
		return missing("DefaultTargetCapacityType")
	case market != "" && market != onDemandMarket && market != spotMarket:
		return query.Unmodelled("the DefaultTargetCapacityType %s", query.Quote(market))
	case cmp.Or(target.TargetCapacityUnitType, "units") != "units":
		return texts.EC2FleetUnit.Err()
	case in.ReplaceUnhealthyInstances:
		return texts.EC2FleetMaintainOnly.Err("ReplaceUnhealthyInstances")
	case in.ExcessCapacityTerminationPolicy != "":
		return texts.EC2FleetMaintainOnly.Err("ExcessCapacityTerminationPolicy")
	case cmp.Or(spot.InstanceInterruptionBehavior, "terminate") != "terminate":
		return query.Unmodelled("the InstanceInterruptionBehavior %s", query.Quote(spot.InstanceInterruptionBehavior))
	case spot.InstancePoolsToUseCount != nil && cmp.Or(spot.AllocationStrategy, "lowest-price") != "lowest-price":
		return texts.EC2FleetPools.Err()
	}
	err := cmp.Or(in.OnDemandOptions.check(), spot.check())
	for _, config := range in.LaunchTemplateConfigs {
		err = cmp.Or(err, config.check())
	}
	return err
}

func (o marketOptions) check() error {
	if o.MinTargetCapacity > 0 && !o.SingleInstanceType && !o.SingleAvailabilityZone {
		return texts.EC2FleetMinimum.Err()
	}
	return nil
}

func (c fleetConfig) check() error {
	if c.LaunchTemplateSpecification.Version == "" {
		return missing("LaunchTemplateSpecification.Version")
	}
	var err error
	for _, o := range c.Overrides {
		err = cmp.Or(err, o.check())
	}
	return cmp.Or(c.LaunchTemplateSpecification.check(), err)
}

func (o fleetOverride) check() error {
	switch {
	case o.AvailabilityZone != "" && o.AvailabilityZoneID != "":
		return texts.EC2NotBoth.Err("AvailabilityZone", "AvailabilityZoneId")
	case strings.Contains(o.SubnetID, ","):
		return texts.EC2FleetOneSubnet.Err(query.Quote(o.SubnetID))
	case o.WeightedCapacity != nil && *o.WeightedCapacity <= 0:
		return texts.EC2FleetWeight.Err(*o.WeightedCapacity)
	}
	return checkSpotPrice(o.MaxPrice)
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
