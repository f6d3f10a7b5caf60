package ec2

import (
	"cmp"
	"net/netip"
	"strconv"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// maxVPCs is far above EC2's default quota, since tests that share a server may not delete theirs.
const maxVPCs = 1_000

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

// InVPC reports whether an address is in the block of a VPC that exists.
func (s *Service) InVPC(vpcID string, address netip.Addr) bool {
	v := s.vpcs.get(vpcID)
	return v != nil && v.cidr.Contains(address)
}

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

type flagXML struct{ Value bool }

// vpcAttributes only read back. In a request or a reply, all but one are nil.
type vpcAttributes struct {
	DNSSupport   *flagXML `wire:"EnableDnsSupport"`
	DNSHostnames *flagXML `wire:"EnableDnsHostnames"`
	UsageMetrics *flagXML `wire:"EnableNetworkAddressUsageMetrics"`
}

func (call) describeVPCAttribute(v *vpc, in *struct{ Attribute string }) (any, error) {
	out := struct {
		VpcID string
		vpcAttributes
	}{VpcID: v.id}
	switch in.Attribute {
	case "enableDnsSupport":
		out.DNSSupport = &flagXML{!v.noDNS}
	case "enableDnsHostnames":
		out.DNSHostnames = &flagXML{v.dnsHostnames}
	default: // the API model allows only one more
		out.UsageMetrics = &flagXML{v.usageMetrics}
	}
	return out, nil
}

func (call) modifyVPCAttribute(v *vpc, in *vpcAttributes) (change, error) {
	refusal := cmp.Or(
		texts.EC2OneAttribute.If(len(api.Remove([]*flagXML{in.DNSSupport, in.DNSHostnames, in.UsageMetrics}, nil)) != 1),
		texts.EC2HostnamesNeedDNS.If(in.DNSHostnames != nil && in.DNSHostnames.Value && v.noDNS),
	)
	return acknowledged(func() {
		v.noDNS = !api.ValueOr(in.DNSSupport, flagXML{!v.noDNS}).Value
		v.dnsHostnames = api.ValueOr(in.DNSHostnames, flagXML{v.dnsHostnames}).Value
		v.usageMetrics = api.ValueOr(in.UsageMetrics, flagXML{v.usageMetrics}).Value
	}), refusal
}
