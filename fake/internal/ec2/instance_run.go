package ec2

import (
	"cmp"
	"time"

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
	switch {
	case in.MinCount < 1 || in.MaxCount < in.MinCount:
		return texts.EC2BadCounts.Err(in.MinCount, in.MaxCount)
	case in.SubnetID != "" && given(in.Data, "NetworkInterface"):
		return texts.EC2InterfacesAndSubnet.Err()
	case in.SubnetID != "" && given(in.Data, "SecurityGroup"):
		return texts.EC2GroupNamesAndSubnet.Err()
	}
	var data settings
	if err := query.DecodeEC2Node(in.Data, &data); err != nil {
		return err
	}
	return cmp.Or(checkUserData(data.UserData, texts.EC2UserDataTooLongToRun),
		checkTagged(data.TagSpecification, []string{"instance", "volume", "spot-instances-request", "network-interface"}))
}

func (c call) runInstances(in *runInstancesInput) (change, error) {
	t, err := c.settingsToRun(in)
	if err != nil {
		return nil, err
	}
	t.clientToken = c.clientToken
	subnetID, err := c.subnetToRun(t.zone, cmp.Or(in.SubnetID, t.subnetID))
	instanceType := cmp.Or(t.InstanceType, DefaultInstanceType)
	if err := cmp.Or(err, c.CheckInstanceType(instanceType), c.CheckLaunch(t, instanceType, subnetID)); err != nil {
		return nil, err
	}
	room := max(c.opts.Quota-c.alive, 0)
	if room < in.MinCount {
		return nil, texts.EC2InstanceLimit.Err(room, in.MinCount)
	}
	return func() any {
		launch := Launch{Zone: t.zone, Subnet: subnetID, Spot: t.Spot, Template: t}
		return c.reservations(c.reserve(c.Now, min(in.MaxCount, room), launch))[0]
	}, nil
}

// reserve launches instances that belong to no group, as one reservation.
func (s *Service) reserve(now time.Time, count int, l Launch) []instanceAt {
	launched := make([]instanceAt, count)
	for i := range launched {
		l.ID = newID(&s.ids, instanceKind, &s.instances)
		in := s.add(now, l)
		in.launchIndex = int32(i)
		s.move(in, now.Add(s.opts.Boot), Running)
		launched[i] = instanceAt{in, Pending}
	}
	return launched
}

// settingsToRun lays the request's own settings over those of the template that it names, if any.
func (s *Service) settingsToRun(in *runInstancesInput) (t *Template, err error) {
	t = &Template{}
	if in.LaunchTemplate != nil {
		if t, err = s.findVersion(*in.LaunchTemplate); err != nil {
			return nil, err
		}
	}
	if t, err = t.overlaid(in.Data); err != nil {
		return nil, err
	}
	if t.ByRequirements {
		return nil, texts.EC2RunByRequirements.Err()
	}
	return t, nil
}

// subnetToRun checks a zone against a subnet, and returns the subnet to launch in. Either may be empty.
func (s *Service) subnetToRun(zoneNameOrID, subnetID string) (string, error) {
	z, zoneExists := s.findZone(zoneNameOrID)
	n, subnetExists := s.subnets.find(subnetID)
	switch {
	case zoneNameOrID != "" && !zoneExists:
		return "", zoneKind.absent(zoneNameOrID)
	case zoneExists && subnetExists && n.zone != z:
		return "", texts.EC2SubnetInOtherZone.Err(zoneNameOrID, subnetID, n.zone.Name)
	case subnetID != "":
		return subnetID, nil
	case zoneExists && s.Deleted(z.defaultSubnet.id):
		return "", texts.EC2NoDefaultSubnet.Err(z.Name)
	case zoneExists:
		return z.defaultSubnet.id, nil
	}
	for _, z := range s.zones {
		if !s.Deleted(z.defaultSubnet.id) {
			return z.defaultSubnet.id, nil
		}
	}
	return "", texts.EC2NoDefaultSubnets.Err(s.defaultVPC.id)
}
