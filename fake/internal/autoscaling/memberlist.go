package autoscaling

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/internal/asg"
)

// memberList is a group's instances in order of id, ready to be written. Listings are the hot path and most instances
// look alike, so each look is encoded once.
type memberList []listedMember

type listedMember struct {
	id string
	*encodedLook
}

type encodedLook struct {
	look
	described types.Instance // with no id, and shared with nothing that changes
	xml       func() []byte
}

func (l memberList) AppendXML(buf []byte) []byte {
	for _, m := range l {
		buf = query.AppendElement(append(buf, "<member>"...), "InstanceId", m.id)
		buf = append(append(buf, m.xml()...), "</member>"...)
	}
	return buf
}

// Copy puts all that the instances point to in one array.
func (l memberList) Copy() any {
	instances := make([]types.Instance, len(l))
	owned := make([]struct {
		id, zone, zoneID, instanceType, health, weight, configuration, templateID, templateName, version string

		template  types.LaunchTemplateSpecification
		protected bool
	}, len(l))
	for n, m := range l {
		i, o := &instances[n], &owned[n]
		*i, o.id = m.described, query.WireText(m.id)
		i.InstanceId = &o.id
		move(&i.AvailabilityZone, &o.zone)
		move(&i.AvailabilityZoneId, &o.zoneID)
		move(&i.InstanceType, &o.instanceType)
		move(&i.HealthStatus, &o.health)
		move(&i.WeightedCapacity, &o.weight)
		move(&i.LaunchConfigurationName, &o.configuration)
		move(&i.ProtectedFromScaleIn, &o.protected)
		move(&i.LaunchTemplate, &o.template)
		move(&o.template.LaunchTemplateId, &o.templateID)
		move(&o.template.LaunchTemplateName, &o.templateName)
		move(&o.template.Version, &o.version)
	}
	return instances
}

// move makes a pointer that is not nil point to a copy in room.
func move[T any](pointer **T, room *T) {
	if *pointer != nil {
		*room, *pointer = **pointer, room
	}
}

// memberCache is a group's latest listing. Controllers poll, and few instances change between two polls.
type memberCache struct {
	spec    *spec      // the one that it is good for
	members memberList // replaced rather than written, since replies share it
	looks   map[look]*encodedLook
	changed []string // the ids of the instances that have changed since
}

// maxChanged is the most changes that are patched into a listing. Each may move all the other members.
const maxChanged = 32

func (g *group) noteChanged(instanceID string) {
	switch cache := g.listing; {
	case cache == nil:
	case len(cache.changed) == maxChanged:
		g.listing = nil
	default:
		cache.changed = append(cache.changed, instanceID)
	}
}

// listMembers returns a list that must not be written to.
func (s *Service) listMembers(v *view) memberList {
	g := v.group
	switch {
	case v != g.past.latest():
		return s.newMemberCache(v).members
	case g.listing == nil || g.listing.spec != v.spec:
		g.listing = s.newMemberCache(v)
	case len(g.listing.changed) > 0:
		s.patchMembers(g.listing, v)
	}
	return g.listing.members
}

func (s *Service) newMemberCache(v *view) *memberCache {
	cache := &memberCache{
		spec: v.spec, members: make(memberList, 0, v.core.Counts().Instances), looks: map[look]*encodedLook{},
	}
	var last *encodedLook
	for i := range v.core.Instances() {
		if l := lookOf(&i); last == nil || l != last.look {
			last = s.encodeLook(cache, v, l)
		}
		cache.members = append(cache.members, listedMember{i.ID, last})
	}
	return cache
}

func (s *Service) patchMembers(cache *memberCache, v *view) {
	changed := slices.Compact(cache.changed) // an instance often changes several times in a row
	members := append(make(memberList, 0, len(cache.members)+len(changed)), cache.members...)
	for _, id := range changed {
		at, found := slices.BinarySearchFunc(members, id, func(m listedMember, id string) int {
			return strings.Compare(m.id, id)
		})
		if found {
			members = slices.Delete(members, at, at+1)
		}
		if i, ok := v.core.Instance(id); ok && !i.State.IsWarm() {
			members = slices.Insert(members, at, listedMember{id, s.encodeLook(cache, v, lookOf(&i))})
		}
	}
	cache.members, cache.changed = members, changed[:0]
}

func (s *Service) encodeLook(cache *memberCache, v *view, l look) *encodedLook {
	encoded := cache.looks[l]
	if encoded == nil {
		encoded = &encodedLook{look: l}
		query.CopyResult(&encoded.described, s.describeLook(v, l))
		encoded.xml = sync.OnceValue(func() []byte { return query.AppendMembers(make([]byte, 0, 512), &encoded.described) })
		cache.looks[l] = encoded
		if !slices.Contains(v.spec.AvailabilityZones, l.zone) {
			cache.spec = nil // the zone's id is then EC2's, which a load may change
		}
	}
	return encoded
}

// look is all that a description says of an instance, but for its id.
type look struct {
	zone, instanceType   string
	state                capacity.State
	source               asg.Source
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
	if v.spec.launch.Weighted() || l.weight > 1 {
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
