package elb

import (
	"slices"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// placement is where a load balancer is.
type placement struct {
	vpc string
	// subnets and zones go together, one for one.
	subnets, zones []string
	// exact is set if EC2 knew every subnet. If not, some zones are made up, and traffic goes to any zone.
	exact          bool
	securityGroups []string
	// release lets EC2 delete the subnets and security groups.
	release func()
}

// checkPlacement refuses subnets and security groups that have been deleted, or that cannot go together.
func (s *Service) checkPlacement(subnets, securityGroups []string) error {
	var zones []string
	for i, id := range subnets {
		zone, known := s.machines.KnownSubnet(id)
		switch {
		case id == "" || s.machines.Deleted(id):
			return texts.ELBSubnetNotFound.Err(id)
		case slices.Contains(subnets[:i], id), known && slices.Contains(zones, zone.Name):
			return texts.ELBSubnetsShareZone.Err()
		case s.inOtherVPCs(s.machines.VPCOf(id), s.machines.VPCOf(subnets[0])):
			return texts.ELBOtherVPC.Err(id)
		}
		zones = append(zones, zone.Name)
	}
	deleted, found := api.Find(securityGroups, s.machines.Deleted)
	return texts.ELBSecurityGroupNotFound.If(found, deleted)
}

// inOtherVPCs reports whether two VPCs are known to differ. An id that EC2 never knew is accepted as given.
func (s *Service) inOtherVPCs(a, b string) bool {
	return a != b && s.machines.VPCOf(a) != "" && s.machines.VPCOf(b) != ""
}

// place takes the subnets and security groups, which have been checked, into use. A load balancer that needs a security
// group and has none gets its VPC's default one.
func (s *Service) place(subnets, securityGroups []string, needsGroup bool) *placement {
	p := &placement{exact: true, release: func() {}}
	s.extend(p, subnets)
	if id := s.machines.DefaultSecurityGroup(p.vpc); needsGroup && len(securityGroups) == 0 && id != "" {
		securityGroups = []string{id}
	}
	s.secure(p, securityGroups)
	return p
}

// extend adds subnets to a placement.
func (s *Service) extend(p *placement, subnets []string) {
	for _, id := range subnets {
		if _, known := s.machines.KnownSubnet(id); !known {
			p.exact = false
			s.machines.EnsureSubnet(id, "")
		}
		zone, _ := s.machines.KnownSubnet(id)
		p.subnets, p.zones, p.vpc = append(p.subnets, id), append(p.zones, zone.Name), s.machines.VPCOf(id)
	}
	s.secure(p, p.securityGroups)
}

// secure replaces a placement's security groups.
func (s *Service) secure(p *placement, securityGroups []string) {
	p.release()
	p.securityGroups, p.release = securityGroups, s.machines.Use(slices.Concat(p.subnets, securityGroups)...)
}

// replaceSecurityGroups is secure for groups that have not been checked.
func (s *Service) replaceSecurityGroups(p *placement, securityGroups []string) error {
	err := s.checkPlacement(nil, securityGroups)
	if err == nil {
		s.secure(p, securityGroups)
	}
	return err
}

// trafficZones returns the zones that the load balancer sends traffic to, or nil for all.
func (p *placement) trafficZones() []string {
	if !p.exact {
		return nil
	}
	return p.zones
}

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
func attachToSubnets(c call, b *classicBalancer, in *subnetList) (any, error) {
	added := api.Without(in.Subnets, func(id string) bool { return slices.Contains(b.place.subnets, id) })
	if err := c.checkPlacement(slices.Concat(b.place.subnets, added), nil); err != nil || len(added) == 0 {
		return subnetList{b.place.subnets}, err
	}
	c.extend(b.place, added)
	b.registry.zones = b.place.trafficZones()
	return subnetList{b.place.subnets}, nil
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
