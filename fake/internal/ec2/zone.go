package ec2

import (
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
)

// zoneLetters is as many as any region has, so that no real zone's name is refused.
const zoneLetters = "abcdef"

// Zone is an Availability Zone.
type Zone struct{ Name, ID string }

type zone struct {
	Zone
	defaultSubnet *subnet
}

// Zones returns the region's zones, then any that were added.
func (s *Service) Zones() []Zone { return api.Each(s.zones, func(z *zone) Zone { return z.Zone }) }

func (s *Service) zoneNames() []string {
	return api.Each(s.zones, func(z *zone) string { return z.Name })
}

// Zone finds a zone by its name or its id.
func (s *Service) Zone(nameOrID string) (Zone, bool) {
	if z, ok := s.findZone(nameOrID); ok {
		return z.Zone, true
	}
	return Zone{}, false
}

func (s *Service) findZone(nameOrID string) (*zone, bool) {
	return api.Find(s.zones, func(z *zone) bool { return z.Name == nameOrID || z.ID == nameOrID })
}

// EnsureZone adds a zone, from any region, if it is new. Each account pairs names with ids in its own way, so a given id
// overrules the made-up one, and a zone that had it takes the other in exchange.
func (s *Service) EnsureZone(name, id string) Zone {
	z := s.ensureZone(name)
	if id != "" {
		if other, ok := s.findZone(id); ok {
			other.ID = z.ID
		}
		z.ID = id
	}
	return z.Zone
}

func (s *Service) ensureZone(name string) *zone {
	if z, ok := s.findZone(name); ok {
		return z
	}
	z := &zone{Zone: Zone{Name: name}}
	prefix := zoneIDPrefix(regionOf(name))
	for n, taken := 1, true; taken; n++ {
		z.ID = prefix + strconv.Itoa(n)
		_, taken = s.findZone(z.ID)
	}
	s.zones = append(s.zones, z)
	z.defaultSubnet = s.addDefaultSubnet(z)
	return z
}

func regionOf(zoneName string) string {
	return strings.TrimRight(zoneName, "abcdefghijklmnopqrstuvwxyz")
}

var compassPoints = strings.NewReplacer(
	"north", "n", "south", "s", "east", "e", "west", "w", "central", "c", "gov", "g", "-", "")

// zoneIDPrefix turns ap-northeast-1 into apne1-az.
func zoneIDPrefix(region string) string { return compassPoints.Replace(region) + "-az" }

type describeZonesInput struct {
	listInput
	AllAvailabilityZones bool
}

type zoneXML struct {
	ZoneName, ZoneID, ZoneState, ZoneType, OptInStatus string
	RegionName, GroupName, NetworkBorderGroup          string
}

func (c call) describeAvailabilityZones(in *describeZonesInput) (any, error) {
	c.PageSize, c.Reverse = 0, false // this call has no pages
	return listing[*zone, zoneXML]{
		set: "AvailabilityZoneInfo", kind: zoneKind, find: c.findZone, from: fromSlice(c.zones),
		aliases: map[string]string{"state": "zone-state"},
		show: func(z *zone) zoneXML {
			region := regionOf(z.Name)
			return zoneXML{z.Name, z.ID, "available", "availability-zone", "opt-in-not-required", region, region, region}
		},
	}.describe(c, &in.listInput)
}
