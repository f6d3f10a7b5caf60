package elb

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// Seed adds a load balancer that listens for HTTP on port 80, in every zone and in no subnet. Unless it is a classic
// one, it forwards to a target group of the same name. Seed returns the id by which [Service.Find] finds it.
func (s *Service) Seed(now time.Time, name string, classic bool, deregistration time.Duration) (string, error) {
	switch {
	case deregistration < 0 || deregistration > maxDeregistration || deregistration%time.Second != 0:
		return "", fmt.Errorf("the deregistration delay must be whole seconds from 0 to %v, not %v",
			maxDeregistration, deregistration)
	case !namePattern.MatchString(name):
		return "", errors.New("the name must be 1 to 32 letters, digits and inner hyphens")
	case s.classics[name] != nil || named(s.loadBalancers, name) != nil || named(s.targetGroups, name) != nil:
		return "", errors.New("a load balancer or target group has that name already")
	}
	const protocol, port = "HTTP", 80
	vpc := s.machines.VPCOf(s.machines.DefaultSubnet(""))
	c, everywhere := call{s, api.Call{Env: query.Env{Now: now}}}, &placement{vpc: vpc, release: func() {}}
	seconds := int(deregistration / time.Second)
	if classic {
		b := c.addClassic(createClassicInput{LoadBalancerName: name}, everywhere,
			[]classicListener{{Protocol: protocol, LoadBalancerPort: port, InstanceProtocol: protocol, InstancePort: port}})
		b.setDraining(connectionDraining{Enabled: seconds > 0, Timeout: cmp.Or(seconds, defaultDrainingTimeout)})
		return name, nil
	}
	settings := targetGroupSettings{Protocol: protocol, Port: port, VpcID: vpc}.withDefaults()
	g := c.addTargetGroup(name, settings)
	g.attributes[deregistrationKey], g.registry.deregistration = strconv.Itoa(seconds), deregistration
	g.registry.vpc = "" // it suits a group in any
	b := c.addLoadBalancer(createLoadBalancerInput{Name: name}.withDefaults(), everywhere)
	forward := action{Type: "forward", TargetGroupArn: g.arn}.completed()
	c.addListener(b, listenerSettings{Protocol: protocol, Port: port, DefaultActions: []action{forward}}, nil)
	return g.arn, nil
}

// Remove deletes the load balancers and the target group with a name, whatever protects or uses them. It returns false
// if there is none.
func (s *Service) Remove(now time.Time, name string) bool {
	c := call{s, api.Call{Env: query.Env{Now: now}}}
	classic, balancer, group := s.classics[name], named(s.loadBalancers, name), named(s.targetGroups, name)
	if classic != nil {
		c.removeClassic(classic)
	}
	if balancer != nil {
		c.removeLoadBalancer(balancer)
	}
	if group != nil {
		c.removeTargetGroup(group)
	}
	return classic != nil || balancer != nil || group != nil
}
