package ec2

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// maxVPCs is far above EC2's default quota, since tests that share a server may not delete theirs.
const (
	maxVPCs          = 1_000
	maxSubnetsPerVPC = 200
)

type vpc struct {
	resource
	cidr          netip.Prefix
	tenancy       string
	subnets       []*subnet
	gateway       *gateway
	routeTables   []*routeTable
	associations  []association
	groups        []*securityGroup   // the default one first
	defaultGroups []securityGroupRef // of an instance that names none; shared, so that a listing makes no copies

	noDNS, dnsHostnames, usageMetrics bool
}

func (c call) vpc(id string) (*vpc, error) { return findOne(c, vpcKind, "VpcId", id, c.vpcs.get) }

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

func defaultBlock(thirdByte, bits int) netip.Prefix {
	return netip.PrefixFrom(netip.AddrFrom4([4]byte{172, 31, byte(thirdByte), 0}), bits)
}

func (s *Service) createDefaultNetwork() {
	s.defaultVPC = s.addVPC(resource{}, defaultBlock(0, 16), "default")
	g, main := s.addGateway(resource{}), s.defaultVPC.routeTables[0]
	g.vpc, s.defaultVPC.gateway, s.defaultVPC.dnsHostnames = s.defaultVPC, g, true
	main.routes = append(main.routes, route{routeDestination: routeDestination{DestinationCidrBlock: "0.0.0.0/0"}, GatewayID: g.id})
	// Not through ensureZone, whose search for a free id every new cloud would pay for.
	prefix, zones := zoneIDPrefix(regionOf(s.opts.Account.Region+"a")), make([]Zone, len(zoneLetters))
	s.zones, s.defaultVPC.subnets = make([]*Zone, 0, len(zones)), make([]*subnet, 0, len(zones))
	s.subnets.slots = make([]slot[subnet], 0, len(zones))
	for i := range zones {
		z := &zones[i]
		z.Name, z.ID = s.opts.Account.Region+zoneLetters[i:i+1], prefix+strconv.Itoa(i+1)
		s.zones = append(s.zones, z)
		z.defaultSubnet = s.addDefaultSubnet(z)
	}
}

func (s *Service) addVPC(r resource, cidr netip.Prefix, tenancy string) *vpc {
	r.id = newID(&s.ids, vpcKind, &s.vpcs)
	v := s.vpcs.add(&vpc{resource: r, cidr: cidr, tenancy: tenancy})
	s.addDefaultSecurityGroup(v)
	s.associate(s.addRouteTable(resource{created: r.created}, v), "")
	return v
}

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

// InVPC reports whether an address is in the block of a VPC that exists.
func (s *Service) InVPC(vpcID string, address netip.Addr) bool {
	v := s.vpcs.get(vpcID)
	return v != nil && v.cidr.Contains(address)
}

// EnsureSubnet adopts a subnet, if it is unknown, into the default VPC in that zone.
func (s *Service) EnsureSubnet(id, zone string) { s.place(zone, id) }

// DefaultSubnet returns the id of the default VPC's subnet in a zone.
func (s *Service) DefaultSubnet(zone string) string { return s.place(zone, "").id }

func parseBlock(text string, outOfRange texts.Text) (netip.Prefix, error) {
	block, err := netip.ParsePrefix(text)
	return block.Masked(), cmp.Or(
		texts.EC2Missing.If(text == "", "CidrBlock"),
		texts.EC2BadCIDR.If(err != nil || !block.Addr().Is4(), query.Quote(text), "CidrBlock"),
		outOfRange.If(block.Bits() < 16 || block.Bits() > 28, text),
	)
}

type createVPCInput struct {
	CidrBlock, InstanceTenancy  string
	AmazonProvidedIpv6CidrBlock bool
}

func (c call) createVPC(in *createVPCInput) (change, error) {
	block, blockErr := parseBlock(in.CidrBlock, texts.EC2VPCRange)
	r, tagsErr := c.newResource(vpcKind)
	tenancy := cmp.Or(in.InstanceTenancy, "default")
	refusal := cmp.Or(
		blockErr,
		api.UnmodelledIf(in.AmazonProvidedIpv6CidrBlock, "IPv6, which AmazonProvidedIpv6CidrBlock asks for"),
		texts.EC2HostTenancy.If(tenancy == "host"),
		texts.EC2TooManyVPCs.If(c.vpcs.len() >= maxVPCs),
		tagsErr,
	)
	return func() any { return struct{ Vpc vpcXML }{c.vpcXML(c.addVPC(r, block, tenancy))} }, refusal
}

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

var cidrAliases = map[string]string{"cidr": "cidr-block", "cidr-block": "cidr-block", "cidrBlock": "cidr-block"}

type vpcXML struct {
	VpcID, OwnerID, State, CidrBlock, InstanceTenancy string
	IsDefault                                         bool
	CidrBlockAssociationSet                           []blockAssociationXML
	TagSet                                            api.Tags
}

type blockAssociationXML struct {
	AssociationID, CidrBlock string
	CidrBlockState           status
}

func (s *Service) vpcXML(v *vpc) vpcXML {
	blocks := []blockAssociationXML{{s.ids.format("vpc-cidr-assoc-", v.seq), v.cidr.String(), associated}}
	return vpcXML{v.id, s.opts.Account.ID, "available", v.cidr.String(), v.tenancy, v == s.defaultVPC, blocks, v.tags}
}

func (c call) describeVPCs(in *listInput) (any, error) {
	l := tableListing("VpcSet", vpcKind, &c.vpcs, c.vpcXML)
	l.aliases, l.badToken = cidrAliases, texts.EC2BadVPCPageToken
	return l.describe(c, in)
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
