package autoscaling

import (
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/query"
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

// memberList is a group's instances, ready to be written. Listings are the hot path and most instances look alike, so
// each look is encoded once.
type memberList []listedMember

type listedMember struct {
	id string
	*encodedLook
}

type encodedLook struct {
	look
	xml []byte
}

func (s *Service) listMembers(v *view) memberList {
	list := make(memberList, 0, v.core.Counts().Instances)
	looks := map[look]*encodedLook{}
	var last *encodedLook
	for i := range v.core.Instances() {
		if l := lookOf(&i); last == nil || l != last.look {
			if last = looks[l]; last == nil {
				last = &encodedLook{l, query.AppendMembers(make([]byte, 0, 512), s.describeLook(v, l))}
				looks[l] = last
			}
		}
		list = append(list, listedMember{i.ID, last})
	}
	return list
}

func (l memberList) appendXML(buf []byte) []byte {
	for _, m := range l {
		buf = query.AppendElement(append(buf, "<member>"...), "InstanceId", m.id)
		buf = append(append(buf, m.xml...), "</member>"...)
	}
	return buf
}
