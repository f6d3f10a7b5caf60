package ec2

import (
	"cmp"
	"time"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// DefaultInstanceType is what EC2 launches when nothing names a type.
const DefaultInstanceType = "m1.small"

type runInstancesInput struct {
	request
	idempotent
	MinCount, MaxCount *int
	SubnetID           string
	LaunchTemplate     *versionRef
	Data               *query.Node `wire:"*"` // the other parameters are those of launch template data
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
	if err := cmp.Or(err, s.CheckLaunch(t, t.InstanceType, subnetID)); err != nil {
		return nil, err
	}
	room := max(s.opts.Quota-s.alive, 0)
	if room < *in.MinCount {
		return nil, refuse("InstanceLimitExceeded",
			"Your quota allows for %d more running instance(s). You requested at least %d", room, *in.MinCount)
	}
	return func() any {
		launch := Launch{Zone: zoneName, Subnet: subnetID, Spot: t.Spot, Template: t}
		return s.reservations(s.reserve(env.Now, min(*in.MaxCount, room), launch))[0]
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
func (s *Service) settingsToRun(in runInstancesInput) (t *Template, err error) {
	t = &Template{}
	if in.LaunchTemplate != nil {
		if t, err = s.findVersion(*in.LaunchTemplate); err != nil {
			return nil, err
		}
	}
	if t, err = t.overlaid(in.Data); err != nil {
		return nil, err
	}
	t.clientToken = in.ClientToken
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
