package ec2

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const maxRouteTables, maxRoutesInATable = 10_000, 1_000

type routeTable struct {
	resource
	vpc    *vpc
	routes []route // the local one first
}

func (c call) routeTable(id string) (*routeTable, error) {
	return findOne(c, routeTableKind, "RouteTableId", id, c.routeTables.get)
}

// association gives a route table to a subnet or, if it has none, makes it its VPC's main one.
type association struct {
	ID                     string `wire:"routeTableAssociationId"`
	RouteTableID, SubnetID string
	Main                   bool
	AssociationState       status
}

// route has one destination and one target, in a request or a reply.
type route struct {
	routeDestination
	GatewayID, NatGatewayID, TransitGatewayID, VpcPeeringConnectionID, NetworkInterfaceID string
}

type routeDestination struct{ DestinationCidrBlock, DestinationIpv6CidrBlock, DestinationPrefixListID string }

func (d routeDestination) String() string {
	return d.DestinationCidrBlock + d.DestinationIpv6CidrBlock + d.DestinationPrefixListID
}

func (s *Service) addRouteTable(r resource, v *vpc) *routeTable {
	r.id = s.ids.format(routeTableKind.prefix, s.routeTables.last+1)
	local := route{routeDestination: routeDestination{DestinationCidrBlock: v.cidr.String()}, GatewayID: "local"}
	t := s.routeTables.add(&routeTable{resource: r, vpc: v, routes: []route{local}})
	v.routeTables = append(v.routeTables, t)
	return t
}

// associate returns the id of a new association, which replaces any that the subnet had.
func (s *Service) associate(t *routeTable, subnetID string) string {
	s.associationsMade++
	a := association{s.ids.format("rtbassoc-", s.associationsMade), t.id, subnetID, subnetID == "", associated}
	t.vpc.disassociate(subnetID)
	t.vpc.associations = append(t.vpc.associations, a)
	return a.ID
}

func (v *vpc) disassociate(subnetID string) {
	v.associations = slices.DeleteFunc(v.associations, func(a association) bool { return a.SubnetID == subnetID })
}

func (t *routeTable) associations() []association {
	return api.Without(t.vpc.associations, func(a association) bool { return a.RouteTableID != t.id })
}

func (s *Service) findAssociation(id string) (*vpc, association, error) {
	for _, v := range s.vpcs.from(0) {
		if a, found := api.Find(v.associations, func(a association) bool { return a.ID == id }); found {
			return v, a, nil
		}
	}
	return nil, association{}, cmp.Or(texts.EC2Missing.If(id == "", "AssociationId"), texts.EC2AssociationNotFound.Err(id))
}

type (
	routeTableXML struct {
		RouteTableID, VpcID, OwnerID string
		RouteSet                     []routeXML
		AssociationSet               []association
		TagSet                       api.Tags
	}
	routeXML struct {
		route
		Origin, State string
	}
)

var associated = status{"associated"}

func (s *Service) routeTableXML(t *routeTable) routeTableXML {
	routes := api.Each(t.routes, func(r route) routeXML {
		if s.checkGateway(t, r.GatewayID) != nil {
			return routeXML{r, "CreateRoute", "blackhole"}
		}
		return routeXML{r, "CreateRoute", "active"}
	})
	routes[0].Origin = "CreateRouteTable"
	return routeTableXML{t.id, t.vpc.id, s.opts.Account.ID, routes, t.associations(), t.tags}
}

func (c call) createRouteTable(v *vpc, _ *api.None) (change, error) {
	r, err := c.newResource(routeTableKind)
	return func() any {
		return struct{ RouteTable routeTableXML }{c.routeTableXML(c.addRouteTable(r, v))}
	}, cmp.Or(texts.EC2LimitReached.If(c.routeTables.len() >= maxRouteTables, maxRouteTables, "route tables"), err)
}

func (c call) describeRouteTables(in *listInput) (any, error) {
	l := tableListing("RouteTableSet", routeTableKind, &c.routeTables, c.routeTableXML)
	l.limits.max = 100
	return l.describe(c, in)
}

func (c call) deleteRouteTable(t *routeTable, _ *api.None) (change, error) { // NET-15
	return acknowledged(func() {
		t.vpc.routeTables = api.Remove(t.vpc.routeTables, t)
		c.routeTables.delete(t)
	}), texts.EC2RouteTableInUse.If(len(t.associations()) > 0, t.id)
}

type associationOutput struct {
	AssociationID, NewAssociationID string
	AssociationState                status
}

func (c call) associateRouteTable(t *routeTable, in *struct{ SubnetID string }) (change, error) {
	n, err := c.subnet(in.SubnetID)
	if err != nil {
		return nil, err
	}
	a, has := api.Find(t.vpc.associations, func(a association) bool { return a.SubnetID == n.id })
	taken := texts.EC2SubnetHasTable.If(has && a.RouteTableID != t.id, t.id)
	return func() any {
		if !has {
			a.ID = c.associate(t, n.id)
		}
		return associationOutput{AssociationID: a.ID, AssociationState: associated}
	}, cmp.Or(texts.EC2TableInOtherVPC.If(n.vpc != t.vpc, t.id, n.id), taken)
}

func (c call) replaceAssociation(t *routeTable, in *struct{ AssociationID string }) (change, error) {
	v, a, err := c.findAssociation(in.AssociationID)
	return func() any {
		return associationOutput{NewAssociationID: c.associate(t, a.SubnetID), AssociationState: associated}
	}, cmp.Or(err, texts.EC2TableInOtherVPC.If(v != t.vpc, t.id, a.ID))
}

func (c call) disassociateRouteTable(in *struct{ AssociationID string }) (change, error) {
	v, a, err := c.findAssociation(in.AssociationID)
	return acknowledged(func() { v.disassociate(a.SubnetID) }), cmp.Or(err, texts.EC2MainAssociation.If(a.Main, a.ID))
}

// checkGateway refuses an internet gateway that is not attached to a table's VPC. Any other target is accepted as given.
func (s *Service) checkGateway(t *routeTable, id string) error {
	if s.Deleted(id) {
		return gatewayKind.absent(id)
	}
	g := s.gateways.get(id)
	return texts.EC2GatewayInOtherVPC.If(g != nil && g.vpc != t.vpc, t.id, id)
}

// Validate also puts an address block in its canonical form.
func (d *routeDestination) Validate() (err error) {
	switch {
	case len(api.Remove([]string{d.DestinationCidrBlock, d.DestinationIpv6CidrBlock, d.DestinationPrefixListID}, "")) != 1:
		err = texts.EC2RouteParts.Err("destination")
	case d.DestinationCidrBlock != "":
		d.DestinationCidrBlock, err = canonicalCIDR("DestinationCidrBlock", d.DestinationCidrBlock, netip.Addr.Is4)
	case d.DestinationIpv6CidrBlock != "":
		d.DestinationIpv6CidrBlock, err = canonicalCIDR("DestinationIpv6CidrBlock", d.DestinationIpv6CidrBlock, netip.Addr.Is6)
	}
	return err
}

func (r *route) Validate() error {
	targets := []string{r.GatewayID, r.NatGatewayID, r.TransitGatewayID, r.VpcPeeringConnectionID, r.NetworkInterfaceID}
	return cmp.Or(texts.EC2RouteParts.If(len(api.Remove(targets, "")) != 1, "target"), r.routeDestination.Validate())
}

// routeTo returns the index of the route to a destination, or -1, and the refusal of a change to that route.
func (t *routeTable) routeTo(d routeDestination) (i int, unchangeable error) {
	i = slices.IndexFunc(t.routes, func(r route) bool { return r.routeDestination == d })
	return i, cmp.Or(texts.EC2RouteNotFound.If(i < 0, d, t.id), texts.EC2LocalRoute.If(i == 0, d))
}

func (c call) createRoute(t *routeTable, in *route) (change, error) { // NET-16
	i, _ := t.routeTo(in.routeDestination)
	return acknowledged(func() { t.routes = append(t.routes, *in) }), cmp.Or(
		texts.EC2RouteExists.If(i >= 0, in.routeDestination),
		texts.EC2LimitReached.If(len(t.routes) >= maxRoutesInATable, maxRoutesInATable, "routes in a table"),
		c.checkGateway(t, in.GatewayID),
	)
}

func (c call) replaceRoute(t *routeTable, in *route) (change, error) {
	i, err := t.routeTo(in.routeDestination)
	return acknowledged(func() { t.routes[i] = *in }), cmp.Or(err, c.checkGateway(t, in.GatewayID))
}

func (call) deleteRoute(t *routeTable, in *routeDestination) (change, error) {
	i, err := t.routeTo(*in)
	return acknowledged(func() { t.routes = slices.Delete(t.routes, i, i+1) }), err
}
