package ec2

import (
	"strconv"

	"github.com/asgkit/asgkit/fake/internal/texts"
)

var networkPages = pageLimits{min: 5, max: 1000}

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
		visible: func(v *vpc) bool { return v.existedAt(r.at) }, badToken: texts.EC2BadVPCPageToken,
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
		SubnetID: n.id, SubnetArn: s.arn(subnetKind, n.id),
		VpcID: n.vpc.id, OwnerID: s.opts.Account, State: "available", CidrBlock: n.cidr.String(),
		AvailabilityZone: n.zone.Name, AvailabilityZoneID: n.zone.ID,
		AvailableAddresses: 1<<(32-n.cidr.Bits()) - reservedAddresses,
		DefaultForAz:       n.isDefault(), MapPublicIP: n.mapPublicIP, TagSet: n.tags,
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
				"default-for-az": isDefault, "defaultForAz": isDefault,
				"map-public-ip-on-launch": func(n *subnet) string { return strconv.FormatBool(n.mapPublicIP) },
				"owner-id":                always[*subnet](s.opts.Account),
				"state":                   always[*subnet]("available"),
				"subnet-id":               func(n *subnet) string { return n.id },
				"vpc-id":                  func(n *subnet) string { return n.vpc.id },
			},
		},
	}.list(r, in.listRequest, in.IDs)
	return struct {
		SubnetSet []subnetXML
		NextToken string
	}{mapped(subnets, s.subnetXML), next}, err
}
