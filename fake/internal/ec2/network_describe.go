package ec2

import (
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

var cidrAliases = map[string]string{"cidr": "cidr-block", "cidr-block": "cidr-block", "cidrBlock": "cidr-block"}

type vpcXML struct {
	VpcID, OwnerID, State, CidrBlock, InstanceTenancy string
	IsDefault                                         bool
	CidrBlockAssociationSet                           []blockAssociationXML
	TagSet                                            api.Tags
}

type blockAssociationXML struct {
	AssociationID, CidrBlock string
	CidrBlockState           struct{ State string }
}

func (s *Service) vpcXML(v *vpc) vpcXML {
	block := blockAssociationXML{AssociationID: s.ids.format("vpc-cidr-assoc-", v.seq), CidrBlock: v.cidr.String()}
	block.CidrBlockState.State = "associated"
	return vpcXML{
		v.id, s.opts.Account.ID, "available", block.CidrBlock, v.tenancy, v == s.defaultVPC,
		[]blockAssociationXML{block}, v.tags,
	}
}

func (c call) describeVPCs(in *listInput) (any, error) {
	l := tableListing(c, "VpcSet", vpcKind, &c.vpcs, c.vpcXML)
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
	l := tableListing(c, "SubnetSet", subnetKind, &c.subnets, c.subnetXML)
	l.aliases = cidrAliases
	return l.describe(c, in)
}
