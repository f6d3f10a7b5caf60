package autoscaling

import (
	"cmp"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/internal/asg"
)

// membership is the group that an instance is in, and the state of its machine that EC2 last heard of.
type membership struct {
	group   *group
	machine capacity.Machine
}

// mirror keeps the EC2 view and the load balancers in step with a change in a group.
func (s *Service) mirror(g *group, e capacity.InstanceChanged) {
	i, was := e.Instance, s.members[e.Instance.ID]
	switch {
	case e.From == capacity.Gone && i.Source == (asg.Source{}) && e.Cause.Reason == capacity.ReasonRequest:
		s.machines.Join(i.ID, g.name, g.spec.propagated)
	case e.From == capacity.Gone:
		template := &ec2.Template{}
		if source := g.sources[i.Source]; source != nil {
			template = cmp.Or(g.specInUse().launch.withImages[i.Type], source.template)
		}
		s.machines.Launch(e.At, ec2.Launch{
			ID: i.ID, Group: g.name, Type: i.Type, Zone: i.Zone, Subnet: s.subnetFor(g, i.ID, i.Zone), Spot: i.Spot,
			State: ec2.State(i.Machine), Template: template, Tags: g.spec.propagated,
		})
	case i.Machine != was.machine:
		s.machines.Mirror(e.At, i.ID, ec2.State(i.Machine))
	}
	if len(g.spec.TrafficSources) > 0 {
		s.mirrorTargets(g, e)
	}
	if i.State == capacity.Gone || was.machine == capacity.MachineStopped && i.Machine == capacity.MachineRunning {
		s.options.Balancers.SetFailing(e.At, i.ID, false)
	}
	switch {
	case i.State == capacity.Gone:
		delete(s.members, i.ID)
		if e.From == capacity.Detaching {
			s.machines.Leave(i.ID)
		}
	case was.machine != i.Machine:
		s.members[i.ID] = membership{g, i.Machine}
	}
}

// mirrorChecks has EC2's status checks and the load balancers' health checks follow a disturbance.
func (s *Service) mirrorChecks(now time.Time, c capacity.Disturb) {
	recovers := c.Kind == capacity.DisturbRecover
	if recovers || c.Kind == capacity.DisturbImpair {
		s.machines.SetImpaired(c.InstanceID, !recovers)
	}
	if recovers || c.Kind == capacity.DisturbLoadBalancer {
		s.options.Balancers.SetFailing(now, c.InstanceID, !recovers)
	}
}

// subnetFor returns the subnet that a new instance lands in.
func (s *Service) subnetFor(g *group, instanceID, zone string) string {
	subnets := s.liveSubnets(g.spec, zone)
	if len(subnets) > 1 {
		subnets = subnets[hash(instanceID)%uint64(len(subnets)):]
	}
	return cmp.Or(g.pinnedSubnet, subnets[0])
}

// listener carries changes the other way: from EC2 to the groups.
type listener struct{ *Service }

func (l listener) MemberEnded(now time.Time, _, instanceID string, stopped bool) {
	if stopped {
		l.disturb(now, instanceID, capacity.DisturbStop, capacity.MachineStopped)
	} else {
		l.disturb(now, instanceID, capacity.DisturbTerminate, capacity.MachineTerminated)
	}
}

func (l listener) MemberStarted(now time.Time, instanceID string) {
	l.options.Balancers.SetFailing(now, instanceID, false) // a restart mends it, as it does in package capacity
	l.disturb(now, instanceID, capacity.DisturbStart, capacity.MachineRunning)
}

func (l listener) disturb(now time.Time, instanceID string, kind capacity.Disturbance, machine capacity.Machine) {
	g := l.members[instanceID].group
	if g == nil {
		return
	}
	// EC2 takes the machine there by itself, in its own time.
	l.members[instanceID] = membership{g, machine}
	_ = l.apply(now, g, nil, capacity.Disturb{InstanceID: instanceID, Kind: kind}) // a member can always be disturbed
}

// StoppedByPool reports whether a stopped instance is stopped because its warm pool keeps it so.
func (l listener) StoppedByPool(instanceID string) bool {
	g := l.members[instanceID].group
	if g == nil {
		return false
	}
	instance, _ := g.core.Instance(instanceID)
	return instance.State == capacity.WarmedStopped || instance.State == capacity.WarmedHibernated
}
