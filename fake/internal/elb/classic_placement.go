package elb

import (
	"cmp"
	"slices"

	"github.com/asgkit/asgkit/fake/internal/texts"
)

// defaultSubnets returns the subnets that a classic load balancer takes when it is given zones.
func (c call) defaultSubnets(zones []string) (subnets []string, err error) {
	for _, name := range zones {
		zone, known := c.machines.Zone(name)
		if !known {
			return nil, texts.ELBZoneNotFound.Err(name)
		}
		subnets = append(subnets, c.machines.DefaultSubnet(zone.Name))
	}
	return subnets, nil
}

// addSubnets puts the named load balancer in more subnets, and passes over those that it is in already.
func (c call) addSubnets(name string, subnets []string) (*placement, error) {
	b, err := c.classic(name)
	if err != nil {
		return nil, err
	}
	before := b.place
	added := slices.DeleteFunc(slices.Clone(subnets), func(id string) bool { return slices.Contains(before.subnets, id) })
	subnets = slices.Concat(before.subnets, added)
	if err := c.checkPlacement(subnets, nil); err != nil || len(added) == 0 {
		return before, err
	}
	before.release()
	b.place = c.place(subnets, before.securityGroups)
	b.place.exact = b.place.exact && before.exact
	b.registry.zones = b.place.trafficZones()
	return b.place, nil
}

type attachToSubnetsInput struct {
	classicRef
	Subnets []string
}

func attachToSubnets(c call, in attachToSubnetsInput) (any, error) {
	place, err := c.addSubnets(in.LoadBalancerName, in.Subnets)
	if err != nil {
		return nil, err
	}
	return struct{ Subnets []string }{place.subnets}, nil
}

type enableZonesInput struct {
	classicRef
	AvailabilityZones []string
}

func enableZones(c call, in enableZonesInput) (any, error) {
	subnets, err := c.defaultSubnets(in.AvailabilityZones)
	if err != nil {
		return nil, err
	}
	place, err := c.addSubnets(in.LoadBalancerName, subnets)
	if err != nil {
		return nil, err
	}
	return struct{ AvailabilityZones []string }{place.zones}, nil
}

type applySecurityGroupsInput struct {
	classicRef
	SecurityGroups []string
}

func applySecurityGroups(c call, in applySecurityGroupsInput) (any, error) {
	b, err := c.classic(in.LoadBalancerName)
	if err := cmp.Or(err, c.checkPlacement(nil, in.SecurityGroups)); err != nil {
		return nil, err
	}
	c.secure(b.place, in.SecurityGroups)
	return struct{ SecurityGroups []string }{in.SecurityGroups}, nil
}
