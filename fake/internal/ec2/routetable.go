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
	vpc          *vpc
	routes       []route // the local one first
	associations []*association
}

// association gives a route table to a subnet or, if that is nil, makes it its VPC's main one.
type association struct {
	resource
	table  *routeTable
	subnet *subnet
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

func (s *Service) removeRouteTable(t *routeTable) {
	t.vpc.routeTables = without(t.vpc.routeTables, t)
	s.routeTables.delete(t)
}

func (s *Service) associate(t *routeTable, n *subnet) *association {
	a := s.associations.add(&association{resource{id: s.ids.format("rtbassoc-", s.associations.last+1)}, t, n})
	if t.associations = append(t.associations, a); n != nil {
		n.association = a
	}
	return a
}

func (s *Service) disassociate(a *association) {
	if a.table.associations = without(a.table.associations, a); a.subnet != nil {
		a.subnet.association = nil
	}
	s.associations.delete(a)
}

type (
	routeTableXML struct {
		RouteTableID, VpcID, OwnerID string
		RouteSet                     []routeXML
		AssociationSet               []associationXML
		TagSet                       api.Tags
	}
	routeXML struct {
		route
		Origin, State string
	}
	associationXML struct {
		RouteTableAssociationID, RouteTableID, SubnetID string
		Main                                            bool
		AssociationState                                struct{ State string }
	}
)

var associated = struct{ State string }{"associated"}

func (s *Service) routeTableXML(t *routeTable) routeTableXML {
	routes := api.Each(t.routes, func(r route) routeXML {
		if s.checkGateway(t, r.GatewayID) != nil {
			return routeXML{r, "CreateRoute", "blackhole"}
		}
		return routeXML{r, "CreateRoute", "active"}
	})
	routes[0].Origin = "CreateRouteTable"
	return routeTableXML{t.id, t.vpc.id, s.opts.Account.ID, routes, api.Each(t.associations, func(a *association) associationXML {
		return associationXML{a.id, t.id, api.ValueOr(a.subnet, subnet{}).id, a.subnet == nil, associated}
	}), t.tags}
}

func (c call) createRouteTable(v *vpc, in *tagOnCreate) (change, error) {
	if c.routeTables.len() >= maxRouteTables {
		return nil, texts.EC2LimitReached.Err(maxRouteTables, "route tables")
	}
	tags, err := in.tags(routeTableKind)
	return func() any {
		return struct{ RouteTable routeTableXML }{c.routeTableXML(c.addRouteTable(resource{created: c.Now, tags: tags}, v))}
	}, err
}

func (c call) describeRouteTables(in *listInput) (any, error) {
	l := tableListing(c, "RouteTableSet", routeTableKind, &c.routeTables, c.routeTableXML)
	l.limits.max = 100
	return l.describe(c, in)
}

func (c call) deleteRouteTable(t *routeTable, _ *api.None) (change, error) { // NET-15
	if len(t.associations) > 0 {
		return nil, texts.EC2RouteTableInUse.Err(t.id)
	}
	return acknowledged(func() { c.removeRouteTable(t) }), nil
}

type associationOutput struct {
	AssociationID, NewAssociationID string
	AssociationState                struct{ State string }
}

func (c call) associateRouteTable(t *routeTable, in *struct{ SubnetID string }) (change, error) {
	n, err := findOne(subnetKind, "SubnetId", in.SubnetID, c.subnets.find)
	switch {
	case err != nil:
		return nil, err
	case n.vpc != t.vpc:
		return nil, texts.EC2TableInOtherVPC.Err(t.id, n.id)
	case n.association != nil && n.association.table != t:
		return nil, texts.EC2SubnetHasTable.Err(t.id)
	}
	return func() any {
		if n.association == nil {
			c.associate(t, n)
		}
		return associationOutput{AssociationID: n.association.id, AssociationState: associated}
	}, nil
}

func (c call) replaceAssociation(t *routeTable, in *struct{ AssociationID string }) (change, error) {
	a, err := findOne(associationKind, "AssociationId", in.AssociationID, c.associations.find)
	if err == nil && a.table.vpc != t.vpc {
		err = texts.EC2TableInOtherVPC.Err(t.id, a.id)
	}
	return func() any {
		c.disassociate(a)
		return associationOutput{NewAssociationID: c.associate(t, a.subnet).id, AssociationState: associated}
	}, err
}

func (c call) disassociateRouteTable(in *struct{ AssociationID string }) (change, error) {
	a, err := findOne(associationKind, "AssociationId", in.AssociationID, c.associations.find)
	if err == nil && a.subnet == nil {
		err = texts.EC2MainAssociation.Err(a.id)
	}
	return acknowledged(func() { c.disassociate(a) }), err
}

// checkGateway refuses an internet gateway that is not attached to a table's VPC. Any other target is accepted as given.
func (s *Service) checkGateway(t *routeTable, id string) error {
	switch g := s.gateways.get(id); {
	case s.Deleted(id):
		return gatewayKind.absent(id)
	case g != nil && g.vpc != t.vpc:
		return texts.EC2GatewayInOtherVPC.Err(t.id, id)
	}
	return nil
}

// Validate also puts an address block in its canonical form.
func (d *routeDestination) Validate() (err error) {
	switch {
	case len(without([]string{d.DestinationCidrBlock, d.DestinationIpv6CidrBlock, d.DestinationPrefixListID}, "")) != 1:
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
	if len(without(targets, "")) != 1 {
		return texts.EC2RouteParts.Err("target")
	}
	return r.routeDestination.Validate()
}

// routeTo returns the index of the route to a destination, or -1, and the refusal of a change to that route.
func (t *routeTable) routeTo(d routeDestination) (i int, unchangeable error) {
	switch i = slices.IndexFunc(t.routes, func(r route) bool { return r.routeDestination == d }); i {
	case -1:
		return i, texts.EC2RouteNotFound.Err(d, t.id)
	case 0:
		return i, texts.EC2LocalRoute.Err(d)
	}
	return i, nil
}

func (c call) createRoute(t *routeTable, in *route) (change, error) { // NET-16
	switch i, _ := t.routeTo(in.routeDestination); {
	case i >= 0:
		return nil, texts.EC2RouteExists.Err(in.routeDestination)
	case len(t.routes) >= maxRoutesInATable:
		return nil, texts.EC2LimitReached.Err(maxRoutesInATable, "routes in a table")
	}
	return acknowledged(func() { t.routes = append(t.routes, *in) }), c.checkGateway(t, in.GatewayID)
}

func (c call) replaceRoute(t *routeTable, in *route) (change, error) {
	i, err := t.routeTo(in.routeDestination)
	return acknowledged(func() { t.routes[i] = *in }), cmp.Or(err, c.checkGateway(t, in.GatewayID))
}

func (call) deleteRoute(t *routeTable, in *routeDestination) (change, error) {
	i, err := t.routeTo(*in)
	return acknowledged(func() { t.routes = slices.Delete(t.routes, i, i+1) }), err
}
