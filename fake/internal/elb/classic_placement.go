package elb

import (
	"slices"

	"github.com/asgkit/asgkit/fake/internal/api"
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

// attachToSubnets passes over the subnets that the load balancer is in already.
func attachToSubnets(c call, b *classicBalancer, in *subnetList) (*subnetList, error) {
	before := b.place
	added := api.Without(in.Subnets, func(id string) bool { return slices.Contains(before.subnets, id) })
	subnets := slices.Concat(before.subnets, added)
	if err := c.checkPlacement(subnets, nil); err != nil || len(added) == 0 {
		return &subnetList{subnets}, err
	}
	before.release()
	b.place = c.place(subnets, before.securityGroups)
	b.place.exact = b.place.exact && before.exact
	b.registry.zones = b.place.trafficZones()
	return &subnetList{subnets}, nil
}

type (
	subnetList        struct{ Subnets []string }
	zoneList          struct{ AvailabilityZones []string }
	securityGroupList struct{ SecurityGroups []string }
)

func enableZones(c call, b *classicBalancer, in *zoneList) (any, error) {
	subnets, err := c.defaultSubnets(in.AvailabilityZones)
	if err == nil {
		_, err = attachToSubnets(c, b, &subnetList{subnets})
	}
	return zoneList{b.place.zones}, err
}

func applySecurityGroups(c call, b *classicBalancer, in *securityGroupList) (any, error) {
	return in, c.replaceSecurityGroups(b.place, in.SecurityGroups)
}
