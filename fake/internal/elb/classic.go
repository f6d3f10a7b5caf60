package elb

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// classicBalancer is a Classic Load Balancer. It is its own target group, and is always in use.
type classicBalancer struct {
	resource
	request   createClassicInput
	place     *placement
	dnsName   string
	created   time.Time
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

func createClassic(c call, sent *createClassicInput) (any, error) {
	in := *sent
	tags, tagsErr := addTags(nil, in.Tags)
	in.Tags = nil
	listeners, listenersErr := withListeners(nil, in.Listeners)
	subnets, zonesErr := c.classicSubnets(&in)
	err := cmp.Or(checkName(in.LoadBalancerName), tagsErr, listenersErr, zonesErr, c.checkPlacement(subnets, in.SecurityGroups))
	switch {
	case err != nil:
		return nil, err
	case len(listeners) == 0:
		return nil, texts.ELBMembersRequired.Err("A load balancer", "a listener")
	case in.Scheme != "" && in.Scheme != "internal" && in.Scheme != "internet-facing":
		return nil, texts.ELBBadScheme.Err(in.Scheme)
	}
	b := c.classics[in.LoadBalancerName]
	if b == nil {
		b = c.addClassic(in, c.place(subnets, in.SecurityGroups), listeners)
		b.tags = tags
		c.orDefaultGroup(b.place)
	}
	return struct{ DNSName string }{b.dnsName}, checkRepeat(b.request, in, texts.ELBDuplicateLoadBalancer.Err(b.name()))
}

// classicSubnets returns the subnets that a request names, or the default ones of its zones.
func (c call) classicSubnets(in *createClassicInput) ([]string, error) {
	if (len(in.Subnets) == 0) == (len(in.AvailabilityZones) == 0) {
		return nil, texts.ELBMembersRequired.Err("A load balancer", "either AvailabilityZones or Subnets")
	}
	defaults, err := c.defaultSubnets(in.AvailabilityZones)
	return slices.Concat(in.Subnets, defaults), err
}

func (c call) addClassic(request createClassicInput, place *placement, listeners []classicListener) *classicBalancer {
	name := request.LoadBalancerName
	b := &classicBalancer{
		resource: resource{label: name}, request: request, place: place, listeners: listeners,
		dnsName: c.newDNSName(name, request.Scheme), created: c.Now, settings: defaultClassicAttributes(),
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
	return b
}

func (b *classicBalancer) setCheck(check classicCheck) {
	b.check = check
	b.registry.setChecks(check.Interval, check.HealthyThreshold, check.UnhealthyThreshold)
}

func (c call) classic(name string) (*classicBalancer, error) {
	if b := c.classics[name]; b != nil {
		return b, nil
	}
	return nil, texts.ELBClassicNotFound.Err(name)
}

// deleteClassic succeeds if there is no such load balancer.
func deleteClassic(c call, in *struct{ LoadBalancerName string }) (any, error) {
	if b := c.classics[in.LoadBalancerName]; b != nil {
		c.removeClassic(b)
	}
	return nil, nil
}

func (c call) removeClassic(b *classicBalancer) {
	delete(c.classics, b.name())
	api.Put(&c.deleted, b.name(), true)
	b.place.release()
}

type classicXML struct {
	LoadBalancerName, DNSName, Scheme string

	HostedZone                                 string `wire:"CanonicalHostedZoneNameID"`
	VpcID                                      string `wire:"VPCId"`
	CreatedTime                                time.Time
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

type describeClassicsInput struct {
	paging
	LoadBalancerNames []string
}

func describeClassics(c call, in *describeClassicsInput) (any, error) {
	found, missing := pick(c.classics, in.LoadBalancerNames, (*classicBalancer).name)
	if len(missing) > 0 {
		return nil, texts.ELBClassicNotFound.Err(missing[0])
	}
	return page(c, in.paging, "LoadBalancerDescriptions", found, nil, func(b *classicBalancer) classicXML {
		return classicXML{
			LoadBalancerName: b.name(), DNSName: b.dnsName, Scheme: cmp.Or(b.request.Scheme, "internet-facing"),
			HostedZone: hostedZone, VpcID: b.place.vpc, CreatedTime: b.created, AvailabilityZones: b.place.zones,
			Subnets: b.place.subnets, SecurityGroups: b.place.securityGroups, Instances: c.instancesOf(b), HealthCheck: b.check,
			ListenerDescriptions: api.Each(b.listeners, func(l classicListener) classicListenerXML {
				return classicListenerXML{l, []string{}}
			}),
		}
	})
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
