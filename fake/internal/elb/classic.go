package elb

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// classicBalancer is a Classic Load Balancer. It is its own target group, and is always in use.
type classicBalancer struct {
	resource
	front
	request   createClassicInput
	place     *placement
	listeners []classicListener
	check     classicCheck
	settings  classicAttributes
	registry  Registry
}

type classicListener struct {
	Protocol, InstanceProtocol     string
	LoadBalancerPort, InstancePort int
	SSLCertificateID               string `wire:"SSLCertificateId"`
}

type classicCheck struct {
	Target                                                  string
	Interval, Timeout, UnhealthyThreshold, HealthyThreshold int
}

type createClassicInput struct {
	LoadBalancerName, Scheme                   string
	Listeners                                  []classicListener
	AvailabilityZones, Subnets, SecurityGroups []string
	Tags                                       api.Tags
}

func createClassic(c call, in *createClassicInput) (any, error) {
	tags, tagsErr := addTags(nil, in.Tags)
	listeners, listenersErr := withListeners(nil, in.Listeners)
	subnets, zonesErr := c.defaultSubnets(in.AvailabilityZones)
	subnets = append(subnets, in.Subnets...)
	if err := cmp.Or(
		checkName(in.LoadBalancerName), tagsErr, listenersErr,
		texts.ELBMembersRequired.If((len(in.Subnets) == 0) == (len(in.AvailabilityZones) == 0),
			"A load balancer", "either AvailabilityZones or Subnets"),
		zonesErr, c.checkPlacement(subnets, in.SecurityGroups),
		texts.ELBMembersRequired.If(len(listeners) == 0, "A load balancer", "a listener"),
		texts.ELBBadScheme.If(in.Scheme != "" && in.Scheme != "internal" && in.Scheme != "internet-facing", in.Scheme),
	); err != nil {
		return nil, err
	}
	request, b := *in, c.classics[in.LoadBalancerName]
	request.Tags = nil // a repeat may have others
	if b == nil {
		b = c.addClassic(request, c.place(subnets, in.SecurityGroups, true), listeners)
		b.tags = tags
	}
	return struct{ DNSName string }{b.DNSName}, texts.ELBDuplicateLoadBalancer.If(!reflect.DeepEqual(b.request, request), b.name)
}

func (c call) addClassic(request createClassicInput, place *placement, listeners []classicListener) *classicBalancer {
	name := request.LoadBalancerName
	b := &classicBalancer{
		resource: resource{name: name}, request: request, place: place, listeners: listeners,
		front: c.newFront(name, request.Scheme), settings: defaultClassicAttributes(),
		registry: Registry{service: c.Service, classic: true, inUse: true, zones: place.trafficZones()},
	}
	if place.exact {
		b.registry.vpc = place.vpc
	}
	b.setCheck(classicCheck{
		Target: "TCP:" + strconv.Itoa(listeners[0].InstancePort), Interval: 30, Timeout: 5,
		UnhealthyThreshold: 2, HealthyThreshold: 10,
	})
	api.Put(&c.classics, name, b)
	api.Put(&c.registries, name, &b.registry)
	return b
}

func (b *classicBalancer) setCheck(check classicCheck) {
	b.check = check
	b.registry.setChecks(check.Interval, check.HealthyThreshold, check.UnhealthyThreshold)
}

func (c call) classic(name string) (*classicBalancer, error) {
	return c.classics[name], texts.ELBClassicNotFound.If(c.classics[name] == nil, name)
}

// deleteClassic succeeds if there is no such load balancer.
func deleteClassic(c call, in *struct{ LoadBalancerName string }) (any, error) {
	if b := c.classics[in.LoadBalancerName]; b != nil {
		c.removeClassic(b)
	}
	return nil, nil
}

func (c call) removeClassic(b *classicBalancer) {
	delete(c.classics, b.name)
	c.registries[b.name] = nil
	b.place.release()
}

type classicXML struct {
	front
	HostedZone                                 string `wire:"CanonicalHostedZoneNameID"`
	VpcID                                      string `wire:"VPCId"`
	AvailabilityZones, Subnets, SecurityGroups []string
	ListenerDescriptions                       []classicListenerXML
	Instances                                  []instanceXML
	HealthCheck                                classicCheck
	Policies                                   struct{}
}

type classicListenerXML struct {
	Listener    classicListener
	PolicyNames []string
}

func describeClassics(c call, in *listInput) (any, error) {
	return page(c, in, "LoadBalancerDescriptions", c.classics, func(b *classicBalancer) classicXML {
		return classicXML{
			front: b.front, HostedZone: hostedZone, VpcID: b.place.vpc, AvailabilityZones: b.place.zones,
			Subnets: b.place.subnets, SecurityGroups: b.place.securityGroups, Instances: c.instancesOf(b), HealthCheck: b.check,
			ListenerDescriptions: api.Each(b.listeners, func(l classicListener) classicListenerXML {
				return classicListenerXML{l, []string{}}
			}),
		}
	}, func(missing []string) error { return texts.ELBClassicNotFound.Err(missing[0]) })
}

var checkTarget = regexp.MustCompile(`^(?i:(?:TCP|SSL):(\d+)|HTTPS?:(\d+)/.*)$`)

func configureHealthCheck(_ call, b *classicBalancer, in *struct{ HealthCheck classicCheck }) (any, error) {
	if m := checkTarget.FindStringSubmatch(in.HealthCheck.Target); m == nil || !inRanges(m[1]+m[2], "", 1, 65535) {
		return nil, texts.ELBBadMember.Err("A health check's Target", "like TCP:22, SSL:443 or, with a path, HTTP:80/ or HTTPS:443/")
	}
	if in.HealthCheck.Timeout >= in.HealthCheck.Interval {
		return nil, texts.ELBCheckTimeoutTooLong.Err()
	}
	b.setCheck(in.HealthCheck)
	return in, nil
}

var plainProtocols = map[string]string{"HTTP": "HTTP", "HTTPS": "HTTP", "TCP": "TCP", "SSL": "TCP"}

func (l classicListener) securesInstances() bool {
	return plainProtocols[l.InstanceProtocol] != l.InstanceProtocol
}

// withListeners returns a copy of listeners that has the added ones too. A port may be given again with equal settings.
func withListeners(listeners, added []classicListener) ([]classicListener, error) {
	listeners = slices.Clone(listeners)
	for _, l := range added {
		l.Protocol = strings.ToUpper(l.Protocol)
		plain, supported := plainProtocols[l.Protocol]
		l.InstanceProtocol = cmp.Or(strings.ToUpper(l.InstanceProtocol), plain)
		switch {
		case !supported:
			return nil, texts.ELBUnsupportedProtocol.Err(l.Protocol)
		case plainProtocols[l.InstanceProtocol] != plain, slices.ContainsFunc(listeners, func(other classicListener) bool {
			return other.InstancePort == l.InstancePort && other.securesInstances() != l.securesInstances()
		}):
			return nil, texts.ELBInstanceProtocol.Err(l.InstanceProtocol, l.Protocol, l.InstancePort)
		case slices.Contains(listeners, l):
		case slices.ContainsFunc(listeners, func(other classicListener) bool { return other.LoadBalancerPort == l.LoadBalancerPort }):
			return nil, texts.ELBDuplicateListener.Err(l.LoadBalancerPort)
		default:
			listeners = append(listeners, l)
		}
	}
	return listeners, nil
}

func createClassicListeners(_ call, b *classicBalancer, in *struct{ Listeners []classicListener }) (any, error) {
	listeners, err := withListeners(b.listeners, in.Listeners)
	if err == nil {
		b.listeners = listeners
	}
	return nil, err
}

func deleteClassicListeners(_ call, b *classicBalancer, in *struct{ LoadBalancerPorts []int }) (any, error) {
	b.listeners = slices.DeleteFunc(b.listeners, func(l classicListener) bool {
		return slices.Contains(in.LoadBalancerPorts, l.LoadBalancerPort)
	})
	return nil, nil
}
