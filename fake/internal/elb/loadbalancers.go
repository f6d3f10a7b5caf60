package elb

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// The types of load balancer that are modelled.
const (
	application = "application"
	network     = "network"
)

// loadBalancer is an Application or Network Load Balancer. It is active from the start.
type loadBalancer struct {
	resource
	request createLoadBalancerInput
	place   *placement
	front
}

type createLoadBalancerInput struct {
	Name, Scheme, Type      string
	IPAddressType           string `wire:"IpAddressType"`
	Subnets, SecurityGroups []string
	SubnetMappings          []subnetMapping
	Tags                    api.Tags
}

type subnetMapping struct {
	SubnetID string `wire:"SubnetId"`
}

// withDefaults also leaves out the tags, and turns mappings into subnets, so that equal settings compare equal.
func (in createLoadBalancerInput) withDefaults() createLoadBalancerInput {
	in.Scheme, in.Type = cmp.Or(in.Scheme, "internet-facing"), cmp.Or(in.Type, application)
	in.IPAddressType = cmp.Or(in.IPAddressType, "ipv4")
	in.Subnets = slices.Concat(in.Subnets, api.Each(in.SubnetMappings, func(m subnetMapping) string { return m.SubnetID }))
	in.SubnetMappings, in.Tags = nil, nil
	return in
}

func (in createLoadBalancerInput) check() error {
	return cmp.Or(
		api.UnmodelledIf(in.Type != application && in.Type != network, "load balancers of the type %s", in.Type),
		texts.ELBReservedName.If(strings.HasPrefix(in.Name, "internal-"), in.Name),
		texts.ELBMembersRequired.If(len(in.Subnets) == 0, "A load balancer", "a subnet"),
		texts.ELBMembersRequired.If(len(in.Subnets) == 1 && in.Type == application,
			"An Application Load Balancer", "subnets in at least two Availability Zones"),
		checkName(in.Name),
	)
}

// createLoadBalancer, like the other creates, can be sent again as long as its settings are the same.
func createLoadBalancer(c call, in *createLoadBalancerInput) (any, error) {
	both := texts.ELBOneFilter.If(len(in.Subnets) > 0 && len(in.SubnetMappings) > 0, "Subnets and SubnetMappings")
	request := in.withDefaults()
	tags, err := addTags(nil, in.Tags)
	if err := cmp.Or(both, request.check(), c.checkPlacement(request.Subnets, request.SecurityGroups), err); err != nil {
		return nil, err
	}
	if b := named(c.loadBalancers, in.Name); b != nil {
		return b.result(), texts.ELBDuplicateLoadBalancer.If(!reflect.DeepEqual(b.request, request), in.Name)
	}
	b := c.addLoadBalancer(request, c.place(request.Subnets, request.SecurityGroups, request.Type == application))
	b.tags = tags
	return b.result(), nil
}

func (c call) addLoadBalancer(request createLoadBalancerInput, place *placement) *loadBalancer {
	arn := c.newARN("loadbalancer/" + request.Type[:len("app")] + "/" + request.Name)
	b := &loadBalancer{
		resource: resource{arn: arn, name: request.Name, attributes: loadBalancerDefaults(request.Type)},
		request:  request, place: place, front: c.newFront(request.Name, request.Scheme),
	}
	api.Put(&c.loadBalancers, b.arn, b)
	return b
}

type loadBalancerXML struct {
	front
	LoadBalancerArn, Type string
	HostedZone            string `wire:"CanonicalHostedZoneId"`
	VpcID                 string `wire:"VpcId"`
	IPAddressType         string `wire:"IpAddressType"`
	State                 struct{ Code string }
	AvailabilityZones     []zoneXML
	SecurityGroups        []string
}

type zoneXML struct {
	ZoneName string
	subnetMapping
}

func (b *loadBalancer) describe() loadBalancerXML {
	x := loadBalancerXML{
		front: b.front, LoadBalancerArn: b.arn, Type: b.request.Type, HostedZone: hostedZone, VpcID: b.place.vpc,
		IPAddressType: b.request.IPAddressType, SecurityGroups: b.place.securityGroups,
	}
	x.State.Code = "active"
	for i, subnet := range b.place.subnets {
		x.AvailabilityZones = append(x.AvailabilityZones, zoneXML{b.place.zones[i], subnetMapping{subnet}})
	}
	return x
}

func (b *loadBalancer) result() any {
	return struct{ LoadBalancers []loadBalancerXML }{[]loadBalancerXML{b.describe()}}
}

func (c call) loadBalancer(arn string) (*loadBalancer, error) {
	if b := c.loadBalancers[arn]; b != nil {
		return b, nil
	}
	return nil, cmp.Or(checkARN("loadbalancer", arn), texts.ELBLoadBalancersNotFound.Err())
}

func deleteLoadBalancer(c call, in *struct{ LoadBalancerArn string }) (any, error) {
	switch b := c.loadBalancers[in.LoadBalancerArn]; {
	case b == nil:
		return nil, checkARN("loadbalancer", in.LoadBalancerArn)
	case b.attributes[deletionProtectionKey] == "true":
		return nil, texts.ELBDeletionProtected.Err(b.arn)
	default:
		c.removeLoadBalancer(b)
		return nil, nil
	}
}

func (c call) removeLoadBalancer(b *loadBalancer) {
	delete(c.loadBalancers, b.arn)
	maps.DeleteFunc(c.listeners, func(_ string, l *listener) bool { return l.balancer == b })
	b.place.release()
	c.reroute()
}

func describeLoadBalancers(c call, in *listInput) (any, error) {
	return page(c, in, "LoadBalancers", c.loadBalancers, (*loadBalancer).describe, func(missing []string) error {
		if len(in.Names) > 0 {
			return texts.ELBLoadBalancerNamesNotFound.Err(strings.Join(missing, ", "))
		}
		return texts.ELBLoadBalancersNotFound.Err()
	})
}

// describeCapacityReservation finds none, since none can be made. OpenTofu reads it.
func describeCapacityReservation(call, *loadBalancer, *api.None) (any, error) {
	return struct{ CapacityReservationState []string }{[]string{}}, nil
}

func setSecurityGroups(c call, b *loadBalancer, in *securityGroupList) (any, error) {
	return struct {
		IDs []string `wire:"SecurityGroupIds"`
	}{in.SecurityGroups}, c.replaceSecurityGroups(b.place, in.SecurityGroups)
}
