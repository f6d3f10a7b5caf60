package elb

import (
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// anyPort is the port of every target of a classic load balancer, whose listeners choose the real ones.
const anyPort = 0

type instanceXML struct {
	ID string `wire:"InstanceId"`
}

type instanceList struct{ Instances []instanceXML }

func (c call) instancesOf(b *classicBalancer) []instanceXML {
	return list(c.Now, &b.registry, func(id string, _ int, _ state) instanceXML { return instanceXML{id} })
}

func registerInstances(c call, b *classicBalancer, in *instanceList) (any, error) {
	for _, i := range in.Instances {
		if machine, _ := c.machines.Instance(c.Now, i.ID); machine.State != ec2.Running || !b.registry.Suits(machine.Subnet) {
			return nil, texts.ELBInstanceUnfit.Err(i.ID)
		}
	}
	for _, i := range in.Instances {
		b.registry.register(c.Now, i.ID, anyPort)
	}
	return instanceList{c.instancesOf(b)}, nil
}

// checkKnown refuses an instance that has never been registered (LB-18, LB-19).
func (b *classicBalancer) checkKnown(in *instanceList) error {
	return api.CheckEach(in.Instances, func(i instanceXML) error {
		return texts.ELBInstanceNotFound.If(b.registry.find(i.ID, anyPort) == nil, i.ID)
	})
}

func deregisterInstances(c call, b *classicBalancer, in *instanceList) (any, error) {
	if err := b.checkKnown(in); err != nil {
		return nil, err
	}
	for _, i := range in.Instances {
		b.registry.deregister(c.Now, i.ID, anyPort)
	}
	return instanceList{c.instancesOf(b)}, nil
}

type instanceHealthXML struct {
	instanceXML
	instanceHealth
}

type instanceHealth struct{ State, ReasonCode, Description string }

// instanceHealths says InService of a draining instance, as AWS does (LB-17).
var instanceHealths = [...]instanceHealth{
	initial:        {"OutOfService", "ELB", texts.ELBInstanceInitial.With()},
	healthy:        {"InService", "N/A", "N/A"},
	unhealthy:      {"OutOfService", "Instance", texts.ELBInstanceUnhealthy.With()},
	draining:       {"InService", "N/A", texts.ELBInstanceDraining.With()},
	zoneNotEnabled: {"OutOfService", "Instance", texts.ELBInstanceZoneNotEnabled.With()},
	stopped:        {"OutOfService", "Instance", texts.ELBInstanceInState.With("stopped")},
	shuttingDown:   {"OutOfService", "Instance", texts.ELBInstanceInState.With("shutting down")},
	notRegistered:  {"OutOfService", "Instance", texts.ELBInstanceNotRegistered.With()},
}

func describeInstanceHealth(c call, b *classicBalancer, in *instanceList) (any, error) {
	describe := func(id string, _ int, s state) instanceHealthXML {
		return instanceHealthXML{instanceXML{id}, instanceHealths[s]}
	}
	described := []instanceHealthXML{}
	for _, i := range in.Instances {
		if s := b.registry.stateOf(c.Now, b.registry.find(i.ID, anyPort)); s != terminated {
			described = append(described, describe(i.ID, anyPort, s))
		}
	}
	if len(in.Instances) == 0 {
		described = list(c.Now, &b.registry, describe)
	}
	return struct{ InstanceStates []instanceHealthXML }{described}, b.checkKnown(in)
}
