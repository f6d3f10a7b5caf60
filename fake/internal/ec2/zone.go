package ec2

import (
	"slices"
	"strconv"
	"strings"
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
func (s *Service) Zones() []Zone { return mapped(s.zones, func(z *zone) Zone { return z.Zone }) }

func (s *Service) zoneNames() []string {
	return mapped(s.zones, func(z *zone) string { return z.Name })
}

// Zone finds a zone by its name or its id.
func (s *Service) Zone(nameOrID string) (Zone, bool) {
	if z, ok := s.findZone(nameOrID); ok {
		return z.Zone, true
	}
	return Zone{}, false
}

func (s *Service) findZone(nameOrID string) (*zone, bool) {
	i := slices.IndexFunc(s.zones, func(z *zone) bool { return z.Name == nameOrID || z.ID == nameOrID })
	if i < 0 {
		return nil, false
	}
	return s.zones[i], true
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
	request
	Filters              []filter `wire:"Filter"`
	Names                []string `wire:"ZoneName"`
	IDs                  []string `wire:"ZoneId"`
	AllAvailabilityZones bool
}

type zoneXML struct {
	ZoneName, ZoneID, ZoneState, ZoneType, OptInStatus string
	RegionName, GroupName, NetworkBorderGroup          string
}

func (s *Service) describeAvailabilityZones(_ reading, in describeZonesInput) (any, error) {
	const state, zoneType, optIn = "available", "availability-zone", "opt-in-not-required"
	region := func(z *zone) string { return regionOf(z.Name) }
	zones, _, err := listing[*zone]{
		what: "zones", kind: zoneKind, find: s.findZone, from: fromSlice(s.zones),
		filters: filters[*zone]{fields: map[string]func(*zone) string{
			"group-name":    region,
			"opt-in-status": always[*zone](optIn),
			"region-name":   region,
			"state":         always[*zone](state),
			"zone-id":       func(z *zone) string { return z.ID },
			"zone-name":     func(z *zone) string { return z.Name },
			"zone-type":     always[*zone](zoneType),
		}},
	}.list(reading{}, listRequest{Filters: in.Filters}, slices.Concat(in.Names, in.IDs)) // this call has no pages
	return struct{ AvailabilityZoneInfo []zoneXML }{mapped(zones, func(z *zone) zoneXML {
		return zoneXML{z.Name, z.ID, state, zoneType, optIn, region(z), region(z), region(z)}
	})}, err
}
