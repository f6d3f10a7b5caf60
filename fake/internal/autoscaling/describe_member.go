package autoscaling

import (
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
)

// look is all that a description says of an instance, but for its id.
type look struct {
	zone, instanceType   string
	state                capacity.State
	source               capacity.Source
	weight               int
	protected, unhealthy bool
}

func lookOf(i *capacity.Instance) look {
	return look{i.Zone, i.Type, i.State, i.Source, i.Weight, i.Protected, i.Unhealthy}
}

func (s *Service) describeMember(v *view, i capacity.Instance) types.Instance {
	described := s.describeLook(v, lookOf(&i))
	described.InstanceId = aws.String(i.ID)
	return described
}

func (s *Service) describeLook(v *view, l look) types.Instance {
	described := types.Instance{
		AvailabilityZone: &l.zone, AvailabilityZoneId: aws.String(s.zoneIDIn(v.spec, l.zone)),
		InstanceType: optionalString(l.instanceType), LifecycleState: types.LifecycleState(l.state),
		HealthStatus: aws.String("Healthy"), ProtectedFromScaleIn: &l.protected,
	}
	if l.unhealthy {
		described.HealthStatus = aws.String("Unhealthy")
	}
	if from := v.group.sources[l.source]; from != nil {
		described.LaunchTemplate, described.LaunchConfigurationName = from.reference, from.configuration
	}
	if v.spec.launch.weighted() || l.weight > 1 {
		described.WeightedCapacity = aws.String(strconv.Itoa(l.weight))
	}
	return described
}

// zoneIDIn is zoneID, with a short cut for the group's own zones.
func (s *Service) zoneIDIn(spec *spec, zone string) string {
	if at := slices.Index(spec.AvailabilityZones, zone); at >= 0 {
		return spec.AvailabilityZoneIds[at]
	}
	return s.zoneID(zone)
}
