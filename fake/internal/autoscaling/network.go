package autoscaling

import (
	"cmp"
	"errors"
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

// A group does not hold the subnets, security groups and images that it names (NET-09). EC2 is asked about them when a
// request names them, and again at each launch.

// checkWithEC2 refuses a spec that EC2 would not launch (NET-10, NET-11, IMG-10, IMG-11).
func (s *Service) checkWithEC2(spec *spec) error {
	for _, zone := range spec.AvailabilityZones {
		for _, subnet := range s.subnetsIn(spec, zone) {
			for _, t := range spec.launch.Types {
				switch err := s.checkLaunch(spec, t, subnet); {
				case err == nil:
				case errors.Is(err, ec2.ErrSubnetDeleted) && len(spec.subnets[zone]) > 0:
					return texts.GroupSubnetDeleted.Err(subnet)
				case errors.Is(err, ec2.ErrOtherVPC):
					return texts.GroupInOtherVPC.Err()
				case errors.Is(err, ec2.ErrGroupsBesideInterface):
					return texts.GroupsBesideInterface.Err()
				default:
					return texts.UnusableTemplate.Err(api.RefusalIn(err).Message)
				}
			}
		}
	}
	if slices.ContainsFunc(spec.overrides(), byRequirements) {
		return spec.launch.refuseImageParameter("InstanceRequirements")
	}
	return nil
}

// ec2Failures returns the launches of a group that EC2 would refuse as things stand (NET-10, NET-12, IMG-06).
func (s *Service) ec2Failures(g *group) (failures []capacity.LaunchFailure) {
	if !s.machines.LaunchesMayFail() {
		return nil
	}
	spec := g.specInUse()
	for _, zone := range g.spec.AvailabilityZones {
		subnet := cmp.Or(g.pinnedSubnet, s.liveSubnets(g.spec, zone)[0])
		for _, t := range spec.launch.Types {
			if err := s.checkLaunch(spec, t, subnet); err != nil {
				failures = append(failures, capacity.LaunchFailure{Zone: zone, InstanceType: t.Name, Message: sentence(err)})
			}
		}
	}
	return failures
}

func (s *Service) checkLaunch(spec *spec, t asg.InstanceType, subnet string) error {
	template := cmp.Or(spec.launch.withImages[t.Name], spec.launch.sources[cmp.Or(t.Source, spec.launch.Source)].template)
	if slices.ContainsFunc(spec.overrides(), byRequirements) {
		t.Name = "" // AWS would choose only types that suit the image
	}
	return s.machines.CheckLaunch(template, t.Name, subnet)
}

// subnetsIn returns the subnets that a group names in a zone, or else the zone's default one.
func (s *Service) subnetsIn(spec *spec, zone string) []string {
	if subnets := spec.subnets[zone]; len(subnets) > 0 {
		return subnets
	}
	return []string{s.machines.DefaultSubnet(zone)}
}

// liveSubnets is subnetsIn without those that have been deleted, unless all have.
func (s *Service) liveSubnets(spec *spec, zone string) []string {
	subnets := s.subnetsIn(spec, zone)
	if !slices.ContainsFunc(subnets, s.machines.Deleted) {
		return subnets
	}
	if live := slices.DeleteFunc(slices.Clone(subnets), s.machines.Deleted); len(live) > 0 {
		return live
	}
	return subnets
}
