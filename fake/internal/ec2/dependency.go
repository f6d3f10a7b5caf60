package ec2

import (
	"cmp"
	"slices"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// maxDeletions bounds the deleted ids that are remembered. An older one is accepted as given again.
const maxDeletions = 100_000

// remove deletes a resource, and remembers that its id is not one to accept as given.
func remove[T any](c call, t *table[T], item *T) {
	t.delete(item)
	c.deletions.put(resourceOf(item).id, c.Now, 1, maxDeletions)
}

// Deleted reports whether the fake knew a subnet, security group, VPC or image with that id, and it has been deleted.
func (s *Service) Deleted(id string) bool {
	_, deleted := s.deletions.entries[id]
	return deleted
}

// Use keeps subnets, security groups or VPCs from being deleted until release is called. Unknown ids do no harm.
func (s *Service) Use(ids ...string) (release func()) {
	ids = slices.Clone(ids)
	api.Put(&s.uses, &ids, true)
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
	hasID := func(g securityGroupRef) bool { return g.GroupID == id }
	for _, in := range s.instances.from(0) {
		if in.timeline.at(now) == Terminated {
			continue
		}
		if in.subnet.id == id || slices.Contains(in.template.secondary, id) || slices.ContainsFunc(s.groupsOf(in), hasID) {
			return true
		}
	}
	return false
}

// VPCOf returns the VPC that a subnet or security group is in, or a VPC itself. It returns "" if there is no such thing.
func (s *Service) VPCOf(id string) string {
	if s.vpcs.get(id) != nil {
		return id
	}
	if n := s.subnets.get(id); n != nil {
		return n.vpc.id
	}
	if g := s.securityGroups.get(id); g != nil {
		return g.vpc.id
	}
	return ""
}

// DefaultSecurityGroup returns the id of a VPC's default security group, or "" if there is no such VPC.
func (s *Service) DefaultSecurityGroup(vpcID string) string {
	if v := s.vpcs.get(vpcID); v != nil {
		return v.groups[0].id
	}
	return ""
}

func (c call) deleteSubnet(n *subnet, _ *api.None) (change, error) {
	return acknowledged(func() {
		n.vpc.subnets = api.Remove(n.vpc.subnets, n)
		n.vpc.disassociate(n.id)
		remove(c, &c.subnets, n)
	}), texts.EC2SubnetInUse.If(c.inUse(c.Now, n.id), n.id)
}

func (c call) deleteSecurityGroup(g *securityGroup, _ *securityGroupRef) (change, error) {
	refersToIt := func(other *securityGroup) bool {
		return other != g && slices.ContainsFunc(other.rules, func(r *rule) bool { return r.peerGroup == g.id })
	}
	inUse := c.inUse(c.Now, g.id) || slices.ContainsFunc(g.vpc.groups, refersToIt)
	refusal := cmp.Or(texts.EC2GroupIsDefault.If(g == g.vpc.groups[0], g.id), texts.EC2GroupInUse.If(inUse, g.id))
	return func() any {
		c.removeSecurityGroup(g)
		return struct {
			Return  bool
			GroupID string
		}{true, g.id}
	}, refusal
}

func (c call) removeSecurityGroup(g *securityGroup) {
	for _, r := range g.rules {
		c.rules.delete(r)
	}
	g.vpc.groups = api.Remove(g.vpc.groups, g)
	remove(c, &c.securityGroups, g)
}

func (c call) deleteVPC(v *vpc, _ *api.None) (change, error) {
	inUse := len(v.subnets) > 0 || len(v.groups) > 1 || len(v.routeTables) > 1 || v.gateway != nil || c.inUse(c.Now, v.id)
	refusal := cmp.Or(
		texts.EC2VPCInUse.If(inUse, v.id),
		api.UnmodelledIf(v == c.defaultVPC, "deleting the default VPC, where the subnets that it accepts as given are placed"),
	)
	return acknowledged(func() {
		c.removeSecurityGroup(v.groups[0])
		c.routeTables.delete(v.routeTables[0])
		remove(c, &c.vpcs, v)
	}), refusal
}
