package ec2

import (
	"cmp"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// DefaultInstanceType is what EC2 launches when nothing names a type.
const DefaultInstanceType = "m1.small"

type runInstancesInput struct {
	request
	idempotent
	MinCount, MaxCount *int
	SubnetID           string
	LaunchTemplate     *struct {
		templateRef
		Version string
	}
	Data *query.Node `wire:"*"` // the other parameters are those of launch template data
}

func (in runInstancesInput) validate() error {
	switch {
	case in.MinCount == nil:
		return missing("MinCount")
	case in.MaxCount == nil:
		return missing("MaxCount")
	case *in.MinCount < 1 || *in.MaxCount < *in.MinCount:
		return invalidValue("MinCount (%d) must be at least 1, and at most MaxCount (%d).", *in.MinCount, *in.MaxCount)
	}
	return nil
}

func (s *Service) runInstances(env query.Env, in runInstancesInput) (change, error) {
	t, err := s.settingsToRun(in)
	if err != nil {
		return nil, err
	}
	subnetID := cmp.Or(in.SubnetID, t.subnetID)
	zoneName, err := s.zoneToRun(t.zone, subnetID)
	if err != nil {
		return nil, err
	}
	room := max(s.opts.Quota-s.alive, 0)
	if room < *in.MinCount {
		return nil, refuse("InstanceLimitExceeded",
			"Your quota allows for %d more running instance(s). You requested at least %d", room, *in.MinCount)
	}
	return func() any {
		launched := make([]instanceAt, min(*in.MaxCount, room))
		for i := range launched {
			id := newID(&s.ids, instanceKind, &s.instances)
			machine := s.add(env.Now, Launch{ID: id, Zone: zoneName, Subnet: subnetID, Spot: t.Spot, Template: t})
			machine.launchIndex = int32(i)
			s.move(machine, env.Now.Add(s.opts.Boot), Running)
			launched[i] = instanceAt{machine, Pending}
		}
		return s.reservations(launched)[0]
	}, nil
}

// settingsToRun lays the request's own settings over those of the template that it names, if any.
func (s *Service) settingsToRun(in runInstancesInput) (*Template, error) {
	base := &Template{}
	if ref := in.LaunchTemplate; ref != nil {
		named, err := s.findTemplate(ref.templateRef)
		if err != nil {
			return nil, err
		}
		if base, err = named.findVersion(ref.Version); err != nil {
			return nil, err
		}
	}
	t, err := newTemplate(overlay(base.data, in.Data))
	if err != nil {
		return nil, err
	}
	if t.ImageID == "" {
		return nil, missing("ImageId")
	}
	t.ID, t.Name, t.Version, t.clientToken = base.ID, base.Name, base.Version, in.ClientToken
	t.instanceTags = mergeTags(base.instanceTags, t.instanceTags)
	t.volumeTags = mergeTags(base.volumeTags, t.volumeTags)
	return t, nil
}

// zoneToRun checks a placement against the subnet, and returns the zone's name, or "" if the choice is EC2's.
func (s *Service) zoneToRun(nameOrID, subnetID string) (string, error) {
	if nameOrID == "" {
		return "", nil
	}
	z, ok := s.Zone(nameOrID)
	if !ok {
		return "", zoneKind.absent(nameOrID)
	}
	if actual, ok := s.KnownSubnet(subnetID); ok && actual != z {
		return "", invalidValue("Value (%s) for parameter availabilityZone is invalid. "+
			"Subnet '%s' is in the availability zone %s", nameOrID, subnetID, actual.Name)
	}
	return z.Name, nil
}
