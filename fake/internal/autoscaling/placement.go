package autoscaling

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

func placesGroup(in *sdk.UpdateAutoScalingGroupInput) bool {
	return in.VPCZoneIdentifier != nil || len(in.AvailabilityZones) > 0 || len(in.AvailabilityZoneIds) > 0
}

// place works out a group's zones and subnets from a request that gives either. Nothing is merged (GRP-28).
func (s *Service) place(spec, before *spec, in *sdk.UpdateAutoScalingGroupInput) error {
	asked, err := s.zoneNames(in.AvailabilityZones, in.AvailabilityZoneIds)
	if err != nil {
		return err
	}
	subnets := splitSubnets(*spec.VPCZoneIdentifier)
	zones := s.spreadSubnets(spec, subnets, asked)
	// A loaded group's subnets were placed by guess, which must not move it when a client sends back what it read.
	sameSubnets := sameSet(subnets, splitSubnets(*before.VPCZoneIdentifier))
	switch {
	case len(asked) == 0 && (len(subnets) == 0 || sameSubnets), sameSubnets && sameSet(asked, before.AvailabilityZones):
		zones = before.AvailabilityZones
	case len(subnets) == 0:
		zones = asked
	case len(asked) > 0 && !sameSet(asked, zones):
		return texts.ZonesAndSubnets.Err()
	}
	spec.VPCZoneIdentifier = aws.String(strings.Join(subnets, ","))
	s.setZones(spec, zones)
	return nil
}

// zoneNames returns the zones that a request gives by name or by id.
func (s *Service) zoneNames(byName, byID []string) ([]string, error) {
	if len(byName) > 0 && len(byID) > 0 {
		return nil, texts.ZonesByNameAndByID.Err()
	}
	var names []string
	for _, given := range slices.Concat(byName, byID) {
		zone, known := s.machines.Zone(given)
		if !known {
			return nil, texts.ZoneInvalid.Err(given)
		}
		names = append(names, zone.Name)
	}
	return distinct(names), nil
}

func (s *Service) setZones(spec *spec, zones []string) {
	spec.AvailabilityZones, spec.AvailabilityZoneIds = zones, api.Each(zones, s.zoneID)
}

func (s *Service) zoneID(name string) string {
	zone, _ := s.machines.Zone(name)
	return zone.ID
}

func splitSubnets(list string) []string {
	return distinct(strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }))
}

// spreadSubnets sorts subnets into their zones, and returns those zones. A subnet that EC2 doesn't know is accepted,
// and is given whichever of the candidate zones, by default the region's, has the fewest.
func (s *Service) spreadSubnets(spec *spec, subnets, candidates []string) (zones []string) {
	if len(candidates) == 0 {
		candidates = api.Each(s.machines.Zones(), func(z ec2.Zone) string { return z.Name })
		turn := s.subnetsAdopted % len(candidates)
		candidates = slices.Concat(candidates[turn:], candidates[:turn])
	}
	spec.subnets = map[string][]string{}
	add := func(subnet, zone string) {
		spec.subnets[zone], zones = append(spec.subnets[zone], subnet), append(zones, zone)
	}
	var unknown []string
	for _, subnet := range subnets {
		if zone, known := s.machines.KnownSubnet(subnet); known {
			add(subnet, zone.Name)
		} else {
			unknown = append(unknown, subnet)
		}
	}
	for _, subnet := range unknown {
		add(subnet, slices.MinFunc(candidates, func(a, b string) int { return len(spec.subnets[a]) - len(spec.subnets[b]) }))
	}
	return distinct(zones)
}

// adoptSubnets has EC2 remember the zones that unknown subnets were given, once the request has been accepted.
func (s *Service) adoptSubnets(spec *spec) {
	for _, zone := range slices.Sorted(maps.Keys(spec.subnets)) {
		for _, subnet := range spec.subnets[zone] {
			if _, known := s.machines.KnownSubnet(subnet); !known {
				s.machines.EnsureSubnet(subnet, zone)
				s.subnetsAdopted++
			}
		}
	}
}
