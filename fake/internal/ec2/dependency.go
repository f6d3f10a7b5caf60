package ec2

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// maxDeletions bounds the deleted ids that are remembered. An older one is accepted as given again.
const maxDeletions = 100_000

// deletions remembers the subnets, security groups, VPCs and images that have been deleted.
type deletions struct {
	at    map[string]time.Time
	order []string
}

func (d *deletions) add(id string, now time.Time) {
	if d.at == nil {
		d.at = map[string]time.Time{}
	}
	if len(d.order) == maxDeletions {
		delete(d.at, d.order[0])
		d.order = d.order[1:]
	}
	d.at[id], d.order = now, append(d.order, id)
}

// Deleted reports whether the fake knew a subnet, security group, VPC or image with that id, and it has been deleted.
func (s *Service) Deleted(id string) bool {
	_, deleted := s.deletions.at[id]
	return deleted
}

// Use keeps subnets, security groups or VPCs from being deleted until release is called. Unknown ids do no harm.
func (s *Service) Use(ids ...string) (release func()) {
	ids = slices.Clone(ids)
	if s.uses == nil {
		s.uses = map[*[]string]bool{}
	}
	s.uses[&ids] = true
	return func() { delete(s.uses, &ids) }
}

// inUse reports whether another service uses id, or an instance that has not yet terminated does (NET-04). It scans, so
// that launches pay nothing for the sake of a rare delete.
func (s *Service) inUse(now time.Time, id string) bool {
	for ids := range s.uses {
		if slices.Contains(*ids, id) {
			return true
		}
	}
	for _, in := range s.instances.from(0) {
		if in.timeline.at(now) == Terminated {
			continue
		}
		if in.subnet.id == id || slices.Contains(in.template.secondary, id) || slices.Contains(s.groupIDsOf(in), id) {
			return true
		}
	}
	return false
}

// VPCOf returns the VPC that a subnet or security group is in, or a VPC itself. It returns "" if there is no such thing.
func (s *Service) VPCOf(id string) string {
	if _, ok := s.vpcs.find(id); ok {
		return id
	}
	if n, ok := s.subnets.find(id); ok {
		return n.vpc.id
	}
	if g, ok := s.securityGroups.find(id); ok {
		return g.vpc.id
	}
	return ""
}

// DefaultSecurityGroup returns the id of a VPC's default security group, or "" if there is no such VPC.
func (s *Service) DefaultSecurityGroup(vpcID string) string {
	if v, ok := s.vpcs.find(vpcID); ok {
		return v.groups[0].id
	}
	return ""
}

type deleteSubnetInput struct {
	request
	SubnetID string
}

func (s *Service) deleteSubnet(env query.Env, in deleteSubnetInput) (change, error) {
	n, err := findOne(subnetKind, "SubnetId", in.SubnetID, s.subnets.find)
	if err != nil {
		return nil, err
	}
	if s.inUse(env.Now, n.id) {
		return nil, texts.EC2SubnetInUse.Err(n.id)
	}
	return func() any {
		n.vpc.subnets = without(n.vpc.subnets, n)
		s.subnets.delete(&n.resource)
		s.deletions.add(n.id, env.Now)
		return done()
	}, nil
}

type deleteGroupInput struct {
	request
	securityGroupRef
}

func (s *Service) deleteSecurityGroup(env query.Env, in deleteGroupInput) (change, error) {
	g, err := s.findSecurityGroup(in.securityGroupRef)
	if err != nil {
		return nil, err
	}
	refersToIt := func(other *securityGroup) bool {
		return other != g && slices.ContainsFunc(other.rules, func(r *rule) bool { return r.peerGroup == g.id })
	}
	switch {
	case g == g.vpc.groups[0]:
		return nil, texts.EC2GroupIsDefault.Err(g.id)
	case s.inUse(env.Now, g.id) || slices.ContainsFunc(g.vpc.groups, refersToIt):
		return nil, texts.EC2GroupInUse.Err(g.id)
	}
	return func() any {
		s.removeSecurityGroup(env.Now, g)
		return struct {
			Return  bool
			GroupID string
		}{true, g.id}
	}, nil
}

func (s *Service) removeSecurityGroup(now time.Time, g *securityGroup) {
	for _, r := range g.rules {
		s.rules.delete(&r.resource)
	}
	g.vpc.groups = without(g.vpc.groups, g)
	s.securityGroups.delete(&g.resource)
	s.deletions.add(g.id, now)
}

type deleteVPCInput struct {
	request
	VpcID string
}

func (s *Service) deleteVPC(env query.Env, in deleteVPCInput) (change, error) {
	v, err := findOne(vpcKind, "VpcId", in.VpcID, s.vpcs.find)
	switch {
	case err != nil:
		return nil, err
	case len(v.subnets) > 0 || len(v.groups) > 1 || s.inUse(env.Now, v.id):
		return nil, texts.EC2VPCInUse.Err(v.id)
	case v == s.defaultVPC:
		return nil, query.Unmodelled("deleting the default VPC, where the subnets that it accepts as given are placed")
	}
	return func() any {
		s.removeSecurityGroup(env.Now, v.groups[0])
		s.vpcs.delete(&v.resource)
		s.deletions.add(v.id, env.Now)
		return done()
	}, nil
}

func without[T comparable](items []T, item T) []T {
	return slices.DeleteFunc(items, func(other T) bool { return other == item })
}
