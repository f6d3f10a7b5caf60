package ec2

import (
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
)

// zoneLetters is as many as any region has, so that no real zone's name is refused.
const zoneLetters = "abcdef"

// Zone is an Availability Zone.
type Zone struct {
	Name, ID      string
	defaultSubnet *subnet
}

// Zones returns the region's zones, then any that were added.
func (s *Service) Zones() []Zone { return api.Each(s.zones, itself) }

func (s *Service) zoneNames() []string {
	return api.Each(s.zones, func(z *Zone) string { return z.Name })
}

// Zone finds a zone by its name or its id.
func (s *Service) Zone(nameOrID string) (Zone, bool) {
	z := s.getZone(nameOrID)
	return api.ValueOr(z, Zone{}), z != nil
}

func (s *Service) getZone(nameOrID string) *Zone {
	z, _ := api.Find(s.zones, func(z *Zone) bool { return z.Name == nameOrID || z.ID == nameOrID })
	return z
}

// EnsureZone adds a zone, from any region, if it is new. Each account pairs names with ids in its own way, so a given id
// overrules the made-up one, and a zone that had it takes the other in exchange.
func (s *Service) EnsureZone(name, id string) Zone {
	z := s.ensureZone(name)
	if id != "" {
		if other := s.getZone(id); other != nil {
			other.ID = z.ID
		}
		z.ID = id
	}
	return *z
}

func (s *Service) ensureZone(name string) *Zone {
	if z := s.getZone(name); z != nil {
		return z
	}
	prefix, n := zoneIDPrefix(regionOf(name)), 1
	for s.getZone(prefix+strconv.Itoa(n)) != nil {
		n++
	}
	z := &Zone{Name: name, ID: prefix + strconv.Itoa(n)}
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

type zoneXML struct {
	ZoneName, ZoneID, ZoneState, ZoneType, OptInStatus string
	RegionName, GroupName, NetworkBorderGroup          string
}

func (c call) describeAvailabilityZones(in *listInput) (any, error) {
	c.PageSize, c.Reverse = 0, false // this call has no pages
	return listing[Zone, zoneXML]{
		set: "AvailabilityZoneInfo", kind: zoneKind, get: c.getZone, from: sourceOf(c.Zones()),
		aliases: map[string]string{"state": "zone-state"},
		show: func(z *Zone) zoneXML {
			region := regionOf(z.Name)
			return zoneXML{z.Name, z.ID, "available", "availability-zone", "opt-in-not-required", region, region, region}
		},
	}.describe(c, in)
}
