package ec2

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const maxSubnetsPerVPC = 200

type subnet struct {
	resource
	vpc   *vpc
	zone  *Zone
	cidr  netip.Prefix
	hosts map[uint64]uint64 // by address, from 0: the number of the instance that took it last
	turns uint64            // how many addresses have been tried

	adopted     bool // its id was accepted as given, so its VPC and its block are made up
	mapPublicIP bool
}

func (c call) subnet(id string) (*subnet, error) {
	return findOne(c, subnetKind, "SubnetId", id, c.subnets.get)
}

func (n *subnet) isDefault() bool { return n.zone.defaultSubnet == n }

func (s *Service) addSubnet(n *subnet) *subnet {
	if n.id == "" {
		n.id = newID(&s.ids, subnetKind, &s.subnets)
	}
	n.vpc.subnets = append(n.vpc.subnets, n)
	return s.subnets.add(n)
}

func (s *Service) addDefaultSubnet(z *Zone) *subnet {
	return s.addSubnet(&subnet{vpc: s.defaultVPC, zone: z, cidr: defaultBlock(16*(len(s.zones)-1), 20), mapPublicIP: true})
}

// place returns the subnet for a launch. Either argument may be empty. A subnet that is not known is adopted into the
// default VPC, since the fake accepts the ids of what was made elsewhere.
func (s *Service) place(zoneName, subnetID string) *subnet {
	if n := s.subnets.get(subnetID); n != nil {
		return n
	}
	if subnetID == "" {
		return s.ensureZone(cmp.Or(zoneName, s.zones[0].Name)).defaultSubnet
	}
	z := s.ensureZone(cmp.Or(zoneName, s.zones[s.adopted%len(zoneLetters)].Name))
	n := &subnet{resource: resource{id: subnetID}, vpc: s.defaultVPC, zone: z, cidr: defaultBlock(255-s.adopted, 24), adopted: true}
	if s.Deleted(subnetID) { // it stays deleted, though a group goes on naming it
		return n
	}
	s.adopted++
	return s.addSubnet(n)
}

// KnownSubnet returns the zone of a subnet that exists.
func (s *Service) KnownSubnet(id string) (Zone, bool) {
	if n := s.subnets.get(id); n != nil {
		return *n.zone, true
	}
	return Zone{}, false
}

// EnsureSubnet adopts a subnet, if it is unknown, into the default VPC in that zone.
func (s *Service) EnsureSubnet(id, zone string) { s.place(zone, id) }

// DefaultSubnet returns the id of the default VPC's subnet in a zone.
func (s *Service) DefaultSubnet(zone string) string { return s.place(zone, "").id }

type createSubnetInput struct{ CidrBlock, AvailabilityZone, AvailabilityZoneID string }

func (c call) createSubnet(v *vpc, in *createSubnetInput) (change, error) {
	zoneName := cmp.Or(in.AvailabilityZone, in.AvailabilityZoneID, c.zones[0].Name)
	z := c.getZone(zoneName)
	block, blockErr := parseBlock(in.CidrBlock, texts.EC2SubnetRange)
	r, tagsErr := c.newResource(subnetKind)
	own := api.Without(v.subnets, func(n *subnet) bool { return n.adopted })
	refusal := cmp.Or(
		texts.EC2NotBoth.If(in.AvailabilityZone != "" && in.AvailabilityZoneID != "", "AvailabilityZone", "AvailabilityZoneId"),
		texts.EC2SubnetZone.If(z == nil, zoneName, strings.Join(c.zoneNames(), ", ")),
		blockErr,
		texts.EC2SubnetRange.If(block.Bits() < v.cidr.Bits() || !v.cidr.Contains(block.Addr()), in.CidrBlock),
		texts.EC2SubnetConflict.If(slices.ContainsFunc(own, func(n *subnet) bool { return n.cidr.Overlaps(block) }), in.CidrBlock),
		texts.EC2TooManySubnets.If(len(own) >= maxSubnetsPerVPC),
		tagsErr,
	)
	return func() any {
		n := c.addSubnet(&subnet{resource: r, vpc: v, zone: z, cidr: block})
		return struct{ Subnet subnetXML }{c.subnetXML(n)}
	}, refusal
}

type subnetXML struct {
	SubnetID, SubnetArn, VpcID, OwnerID, State, CidrBlock string
	AvailabilityZone, AvailabilityZoneID                  string
	AvailableAddresses                                    int `wire:"availableIpAddressCount"`
	DefaultForAz                                          bool
	MapPublicIP                                           bool `wire:"mapPublicIpOnLaunch"`
	TagSet                                                api.Tags
}

func (c call) subnetXML(n *subnet) subnetXML {
	return subnetXML{
		SubnetID: n.id, SubnetArn: c.arn(subnetKind, n.id),
		VpcID: n.vpc.id, OwnerID: c.opts.Account.ID, State: "available", CidrBlock: n.cidr.String(),
		AvailabilityZone: n.zone.Name, AvailabilityZoneID: n.zone.ID,
		AvailableAddresses: c.freeAddresses(n),
		DefaultForAz:       n.isDefault(), MapPublicIP: n.mapPublicIP, TagSet: n.tags,
	}
}

func (c call) describeSubnets(in *listInput) (any, error) {
	l := tableListing("SubnetSet", subnetKind, &c.subnets, c.subnetXML)
	l.aliases = cidrAliases
	return l.describe(c, in)
}

type subnetAttributes struct {
	MapPublicIP *flagXML `wire:"MapPublicIpOnLaunch"`
}

func (call) modifySubnetAttribute(n *subnet, in *subnetAttributes) (change, error) {
	return acknowledged(func() { n.mapPublicIP = in.MapPublicIP.Value }), texts.EC2OneAttribute.If(in.MapPublicIP == nil)
}
