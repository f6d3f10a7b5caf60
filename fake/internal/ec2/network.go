package ec2

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// maxVPCs is far above EC2's default quota, since tests that share a server cannot delete theirs.
const (
	maxVPCs          = 1_000
	maxSubnetsPerVPC = 200
)

type vpc struct {
	resource
	cidr    netip.Prefix
	tenancy string
	blocks  []netip.Prefix // of its created and default subnets
}

type subnet struct {
	resource
	vpc  *vpc
	zone *zone
	cidr netip.Prefix
}

func (n *subnet) isDefault() bool { return n.zone.defaultSubnet == n }

func defaultBlock(thirdByte, bits int) netip.Prefix {
	return netip.PrefixFrom(netip.AddrFrom4([4]byte{172, 31, byte(thirdByte), 0}), bits)
}

func (s *Service) createDefaultNetwork() {
	s.defaultVPC = s.addVPC(resource{}, defaultBlock(0, 16), "default")
	for _, letter := range zoneLetters {
		s.ensureZone(s.opts.Region + string(letter))
	}
}

func (s *Service) addVPC(r resource, cidr netip.Prefix, tenancy string) *vpc {
	r.id = newID(&s.ids, vpcKind, &s.vpcs)
	v := &vpc{resource: r, cidr: cidr, tenancy: tenancy}
	s.vpcs.add(v, &v.resource)
	return v
}

func (s *Service) addSubnet(n *subnet) *subnet {
	if n.id == "" {
		n.id = newID(&s.ids, subnetKind, &s.subnets)
		n.vpc.blocks = append(n.vpc.blocks, n.cidr)
	}
	s.subnets.add(n, &n.resource)
	return n
}

func (s *Service) addDefaultSubnet(z *zone) *subnet {
	return s.addSubnet(&subnet{vpc: s.defaultVPC, zone: z, cidr: defaultBlock(16*(len(s.zones)-1), 20)})
}

// place returns the subnet for a launch. Either argument may be empty. A subnet that is not known is adopted into the
// default VPC, since the fake accepts the ids of what was made elsewhere.
func (s *Service) place(zoneName, subnetID string) *subnet {
	if n, ok := s.subnets.find(subnetID); ok {
		return n
	}
	if subnetID == "" {
		return s.ensureZone(cmp.Or(zoneName, s.zones[0].Name)).defaultSubnet
	}
	z := s.ensureZone(cmp.Or(zoneName, s.zones[s.adopted%len(zoneLetters)].Name))
	s.adopted++
	return s.addSubnet(&subnet{
		resource: resource{id: subnetID}, vpc: s.defaultVPC, zone: z, cidr: defaultBlock(256-s.adopted, 24),
	})
}

// KnownSubnet returns the zone of a subnet that exists.
func (s *Service) KnownSubnet(id string) (Zone, bool) {
	if n, ok := s.subnets.find(id); ok {
		return n.zone.Zone, true
	}
	return Zone{}, false
}

// EnsureSubnet adopts a subnet, if it is unknown, into the default VPC in that zone.
func (s *Service) EnsureSubnet(id, zone string) { s.place(zone, id) }

// DefaultSubnet returns the id of the default VPC's subnet in a zone.
func (s *Service) DefaultSubnet(zone string) string { return s.place(zone, "").id }

func parseBlock(text, rangeCode string) (netip.Prefix, error) {
	block, err := netip.ParsePrefix(text)
	switch {
	case text == "":
		return block, missing("CidrBlock")
	case err != nil || !block.Addr().Is4():
		return block, invalidValue("Value (%s) for parameter cidrBlock is invalid. This is not a valid CIDR block.",
			query.Quote(text))
	case block.Bits() < 16 || block.Bits() > 28:
		return block, refuse(rangeCode, "The CIDR '%s' is invalid.", text)
	}
	return block.Masked(), nil
}

type createVPCInput struct {
	request
	tagOnCreate
	CidrBlock, InstanceTenancy  string
	AmazonProvidedIpv6CidrBlock bool
}

func (s *Service) createVPC(env query.Env, in createVPCInput) (change, error) {
	block, err := parseBlock(in.CidrBlock, "InvalidVpc.Range")
	tenancy := cmp.Or(in.InstanceTenancy, "default")
	switch {
	case err != nil:
		return nil, err
	case in.AmazonProvidedIpv6CidrBlock:
		return nil, query.Unmodelled("IPv6, which AmazonProvidedIpv6CidrBlock asks for")
	case tenancy != "default" && tenancy != "dedicated":
		return nil, invalidValue("InstanceTenancy must be default or dedicated, not %s.", query.Quote(tenancy))
	case s.vpcs.len() >= maxVPCs:
		return nil, refuse("VpcLimitExceeded", "The maximum number of VPCs has been reached.")
	}
	tags, err := in.tags(vpcKind)
	return func() any {
		return struct{ Vpc vpcXML }{s.vpcXML(s.addVPC(resource{created: env.Now, tags: tags}, block, tenancy))}
	}, err
}

type createSubnetInput struct {
	request
	tagOnCreate
	VpcID, CidrBlock, AvailabilityZone, AvailabilityZoneID string
}

func (s *Service) createSubnet(env query.Env, in createSubnetInput) (change, error) {
	v, vpcExists := s.vpcs.find(in.VpcID)
	zoneName := cmp.Or(in.AvailabilityZone, in.AvailabilityZoneID, s.zones[0].Name)
	z, zoneExists := s.findZone(zoneName)
	block, err := parseBlock(in.CidrBlock, "InvalidSubnet.Range")
	switch {
	case in.VpcID == "":
		return nil, missing("VpcId")
	case !vpcExists:
		return nil, vpcKind.absent(in.VpcID)
	case in.AvailabilityZone != "" && in.AvailabilityZoneID != "":
		return nil, invalidCombination("Specify either AvailabilityZone or AvailabilityZoneId, but not both.")
	case !zoneExists:
		return nil, zoneKind.absent(zoneName)
	case err != nil:
		return nil, err
	case block.Bits() < v.cidr.Bits() || !v.cidr.Contains(block.Addr()):
		return nil, refuse("InvalidSubnet.Range", "The CIDR '%s' is invalid.", in.CidrBlock)
	case slices.ContainsFunc(v.blocks, block.Overlaps):
		return nil, refuse("InvalidSubnet.Conflict", "The CIDR '%s' conflicts with another subnet", in.CidrBlock)
	case len(v.blocks) >= maxSubnetsPerVPC:
		return nil, refuse("SubnetLimitExceeded", "The maximum number of subnets has been reached.")
	}
	tags, err := in.tags(subnetKind)
	return func() any {
		n := s.addSubnet(&subnet{resource: resource{created: env.Now, tags: tags}, vpc: v, zone: z, cidr: block})
		return struct{ Subnet subnetXML }{s.subnetXML(n)}
	}, err
}

var networkPages = pageLimits{least: 5, most: 1000}

type vpcXML struct {
	VpcID, OwnerID, State, CidrBlock, InstanceTenancy string
	IsDefault                                         bool
	CidrBlockAssociationSet                           []blockAssociationXML
	TagSet                                            []Tag
}

type blockAssociationXML struct {
	AssociationID, CidrBlock string
	CidrBlockState           struct{ State string }
}

func (s *Service) vpcXML(v *vpc) vpcXML {
	block := blockAssociationXML{AssociationID: s.ids.format("vpc-cidr-assoc-", v.seq), CidrBlock: v.cidr.String()}
	block.CidrBlockState.State = "associated"
	return vpcXML{
		v.id, s.opts.Account, "available", block.CidrBlock, v.tenancy, v == s.defaultVPC,
		[]blockAssociationXML{block}, v.tags,
	}
}

type describeVPCsInput struct {
	listRequest
	IDs []string `wire:"VpcId"`
}

func (s *Service) describeVPCs(r reading, in describeVPCsInput) (any, error) {
	cidr := func(v *vpc) string { return v.cidr.String() }
	isDefault := func(v *vpc) string { return strconv.FormatBool(v == s.defaultVPC) }
	vpcs, next, err := listing[*vpc]{
		what: "VPCs", kind: vpcKind, limits: networkPages, find: s.vpcs.find, from: s.vpcs.from,
		visible: func(v *vpc) bool { return v.existedAt(r.at) },
		filters: filters[*vpc]{
			tags: func(v *vpc) []Tag { return v.tags },
			fields: map[string]func(*vpc) string{
				"cidr": cidr, "cidr-block": cidr, "cidrBlock": cidr, "cidr-block-association.cidr-block": cidr,
				"is-default": isDefault, "isDefault": isDefault,
				"owner-id": always[*vpc](s.opts.Account),
				"state":    always[*vpc]("available"),
				"vpc-id":   func(v *vpc) string { return v.id },
			},
		},
	}.list(r, in.listRequest, in.IDs)
	return struct {
		VpcSet    []vpcXML
		NextToken string
	}{mapped(vpcs, s.vpcXML), next}, err
}

type subnetXML struct {
	SubnetID, SubnetArn, VpcID, OwnerID, State, CidrBlock string
	AvailabilityZone, AvailabilityZoneID                  string
	AvailableAddresses                                    int `wire:"availableIpAddressCount"`
	DefaultForAz                                          bool
	MapPublicIP                                           bool `wire:"mapPublicIpOnLaunch"`
	TagSet                                                []Tag
}

func (s *Service) subnetXML(n *subnet) subnetXML {
	const reservedAddresses = 5
	return subnetXML{
		SubnetID: n.id, SubnetArn: "arn:aws:ec2:" + s.opts.Region + ":" + s.opts.Account + ":subnet/" + n.id,
		VpcID: n.vpc.id, OwnerID: s.opts.Account, State: "available", CidrBlock: n.cidr.String(),
		AvailabilityZone: n.zone.Name, AvailabilityZoneID: n.zone.ID,
		AvailableAddresses: 1<<(32-n.cidr.Bits()) - reservedAddresses,
		DefaultForAz:       n.isDefault(), MapPublicIP: n.isDefault(), TagSet: n.tags,
	}
}

type describeSubnetsInput struct {
	listRequest
	IDs []string `wire:"SubnetId"`
}

func (s *Service) describeSubnets(r reading, in describeSubnetsInput) (any, error) {
	cidr := func(n *subnet) string { return n.cidr.String() }
	isDefault := func(n *subnet) string { return strconv.FormatBool(n.isDefault()) }
	zoneName := func(n *subnet) string { return n.zone.Name }
	zoneID := func(n *subnet) string { return n.zone.ID }
	subnets, next, err := listing[*subnet]{
		what: "subnets", kind: subnetKind, limits: networkPages, find: s.subnets.find, from: s.subnets.from,
		visible: func(n *subnet) bool { return n.existedAt(r.at) },
		filters: filters[*subnet]{
			tags: func(n *subnet) []Tag { return n.tags },
			fields: map[string]func(*subnet) string{
				"availability-zone": zoneName, "availabilityZone": zoneName,
				"availability-zone-id": zoneID, "availabilityZoneId": zoneID,
				"cidr": cidr, "cidr-block": cidr, "cidrBlock": cidr,
				"default-for-az": isDefault, "defaultForAz": isDefault, "map-public-ip-on-launch": isDefault,
				"owner-id":  always[*subnet](s.opts.Account),
				"state":     always[*subnet]("available"),
				"subnet-id": func(n *subnet) string { return n.id },
				"vpc-id":    func(n *subnet) string { return n.vpc.id },
			},
		},
	}.list(r, in.listRequest, in.IDs)
	return struct {
		SubnetSet []subnetXML
		NextToken string
	}{mapped(subnets, s.subnetXML), next}, err
}
