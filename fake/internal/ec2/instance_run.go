package ec2

import (
	"cmp"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// DefaultInstanceType is what EC2 launches when nothing names a type.
const DefaultInstanceType = "m1.small"

type runInstancesInput struct {
	MinCount, MaxCount int
	SubnetID           string
	LaunchTemplate     *versionRef
	Data               *query.Node `wire:"*"` // the other parameters are those of launch template data
}

func (in runInstancesInput) Validate() error {
	return cmp.Or(
		texts.EC2BadCounts.If(in.MinCount < 1 || in.MaxCount < in.MinCount, in.MinCount, in.MaxCount),
		texts.EC2InterfacesAndSubnet.If(in.SubnetID != "" && given(in.Data, "NetworkInterface")),
		texts.EC2GroupNamesAndSubnet.If(in.SubnetID != "" && given(in.Data, "SecurityGroup")),
		checkUserData(api.ValueOr(in.Data.Child("UserData"), query.Node{}).Value, texts.EC2UserDataTooLongToRun),
	)
}

func (c call) runInstances(in *runInstancesInput) (change, error) {
	t, err := c.settingsToRun(in)
	if err != nil {
		return nil, err
	}
	t.clientToken = c.clientToken
	subnetID, subnetErr := c.subnetToRun(t.zone, cmp.Or(in.SubnetID, t.subnetID))
	instanceType, room := cmp.Or(t.InstanceType, DefaultInstanceType), max(c.opts.Quota-c.alive, 0)
	refusal := cmp.Or(
		texts.EC2RunByRequirements.If(t.ByRequirements),
		subnetErr,
		c.CheckInstanceType(instanceType),
		c.CheckLaunch(t, instanceType, subnetID),
		texts.EC2InstanceLimit.If(room < in.MinCount, room, in.MinCount),
	)
	return func() any {
		launch := Launch{Zone: t.zone, Subnet: subnetID, Spot: t.Spot, Template: t}
		reservation := c.reservations(c.reserve(c.Now, min(in.MaxCount, room), launch))[0]
		for i := range reservation.Instances {
			reservation.Instances[i].InstanceState = Pending.xml() // even if it takes no time to boot
		}
		return reservation
	}, refusal
}

// reserve launches instances that belong to no group, as one reservation.
func (s *Service) reserve(now time.Time, count int, l Launch) []*instance {
	launched := make([]*instance, count)
	for i := range launched {
		l.ID = newID(&s.ids, instanceKind, &s.instances)
		in := s.add(now, l)
		in.launchIndex = int32(i)
		s.move(in, now.Add(s.opts.Boot), Running)
		launched[i] = in
	}
	return launched
}

// settingsToRun lays the request's own settings over those of the template that it names, if any.
func (c call) settingsToRun(in *runInstancesInput) (t *Template, err error) {
	t = &Template{}
	_, tagsErr := c.newResource(instanceKind, "volume", "spot-instances-request", "network-interface")
	if in.LaunchTemplate != nil {
		t, err = in.LaunchTemplate.findVersion(c)
	}
	if err := cmp.Or(tagsErr, err); err != nil {
		return nil, err
	}
	return t.overlaid(in.Data, c.tagSpecs)
}

// subnetToRun checks a zone against a subnet, and returns the subnet to launch in. Either may be empty.
func (s *Service) subnetToRun(zoneNameOrID, subnetID string) (string, error) {
	z, n := s.getZone(zoneNameOrID), s.subnets.get(subnetID)
	switch {
	case zoneNameOrID != "" && z == nil:
		return "", zoneKind.absent(zoneNameOrID)
	case z != nil && n != nil && n.zone != z:
		return "", texts.EC2SubnetInOtherZone.Err(zoneNameOrID, subnetID, n.zone.Name)
	case subnetID != "":
		return subnetID, nil
	case z != nil:
		return z.defaultSubnet.id, texts.EC2NoDefaultSubnet.If(s.Deleted(z.defaultSubnet.id), z.Name)
	}
	for _, z := range s.zones {
		if !s.Deleted(z.defaultSubnet.id) {
			return z.defaultSubnet.id, nil
		}
	}
	return "", texts.EC2NoDefaultSubnets.Err(s.defaultVPC.id)
}
