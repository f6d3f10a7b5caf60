package ec2

import (
	"cmp"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const maxGateways = 1_000

// gateway is an internet gateway. Like a route, it carries no traffic: it reads back, and holds up a VPC's deletion.
type gateway struct {
	resource
	vpc *vpc // nil while it is detached
}

func (c call) gateway(id string) (*gateway, error) {
	return findOne(c, gatewayKind, "InternetGatewayId", id, c.gateways.get)
}

func (s *Service) addGateway(r resource) *gateway {
	r.id = s.ids.format(gatewayKind.prefix, s.gateways.last+1)
	return s.gateways.add(&gateway{resource: r})
}

type (
	gatewayXML struct {
		InternetGatewayID, OwnerID string
		AttachmentSet              []gatewayAttachmentXML
		TagSet                     api.Tags
	}
	gatewayAttachmentXML struct{ VpcID, State string }
)

func (s *Service) gatewayXML(g *gateway) gatewayXML {
	x := gatewayXML{g.id, s.opts.Account.ID, []gatewayAttachmentXML{}, g.tags}
	if g.vpc != nil {
		x.AttachmentSet = append(x.AttachmentSet, gatewayAttachmentXML{g.vpc.id, "available"})
	}
	return x
}

func (c call) createGateway(*api.None) (change, error) {
	r, err := c.newResource(gatewayKind)
	return func() any {
		return struct{ InternetGateway gatewayXML }{c.gatewayXML(c.addGateway(r))}
	}, cmp.Or(texts.EC2LimitReached.If(c.gateways.len() >= maxGateways, maxGateways, "internet gateways"), err)
}

func (c call) describeGateways(in *listInput) (any, error) {
	return tableListing("InternetGatewaySet", gatewayKind, &c.gateways, c.gatewayXML).describe(c, in)
}

func (c call) attachGateway(g *gateway, in *struct{ VpcID string }) (change, error) { // NET-14
	v, err := c.vpc(in.VpcID)
	if err != nil {
		return nil, err
	}
	if g.vpc != nil {
		return nil, texts.EC2GatewayAttached.Err(g.id, g.vpc.id)
	}
	return acknowledged(func() { g.vpc, v.gateway = v, g }), texts.EC2VPCHasGateway.If(v.gateway != nil, v.id)
}

func (call) detachGateway(g *gateway, in *struct{ VpcID string }) (change, error) {
	refusal := texts.EC2GatewayNotAttached.If(g.vpc == nil || g.vpc.id != in.VpcID, g.id, in.VpcID)
	return acknowledged(func() { g.vpc.gateway, g.vpc = nil, nil }), refusal
}

func (c call) deleteGateway(g *gateway, _ *api.None) (change, error) {
	return acknowledged(func() { remove(c, &c.gateways, g) }), texts.EC2GatewayInUse.If(g.vpc != nil, g.id)
}
