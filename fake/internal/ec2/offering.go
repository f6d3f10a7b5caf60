package ec2

import (
	"cmp"

	"github.com/asgkit/asgkit/fake/internal/query"
)

type describeOfferingsInput struct {
	listRequest
	LocationType string
}

type offeringXML struct{ InstanceType, LocationType, Location string }

// describeOfferings offers every type in the table in every zone (IMG-12).
func (s *Service) describeOfferings(r reading, in describeOfferingsInput) (any, error) {
	locationType := cmp.Or(in.LocationType, "region")
	var locations []string
	switch locationType {
	case "region":
		locations = []string{s.opts.Region}
	case "availability-zone":
		locations = s.zoneNames()
	case "availability-zone-id":
		locations = mapped(s.zones, func(z *zone) string { return z.ID })
	default:
		return nil, query.Unmodelled("the LocationType %s", query.Quote(locationType))
	}
	var all []offeringXML
	for _, location := range locations { // outermost, so that a zone added between pages moves nothing
		for _, t := range s.types {
			all = append(all, offeringXML{t.Name, locationType, location})
		}
	}
	offerings, next, err := listing[offeringXML]{
		what: "offerings", limits: pageLimits{min: 5, max: 1000, always: true}, from: fromSlice(all),
		filters: filters[offeringXML]{fields: map[string]func(offeringXML) string{
			"instance-type": func(o offeringXML) string { return o.InstanceType },
			"location":      func(o offeringXML) string { return o.Location },
		}},
	}.list(r, in.listRequest, nil)
	return struct {
		InstanceTypeOfferingSet []offeringXML
		NextToken               string
	}{append([]offeringXML{}, offerings...), next}, err
}
