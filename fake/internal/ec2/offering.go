package ec2

import (
	"cmp"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
)

type describeOfferingsInput struct {
	listInput
	LocationType string
}

type offeringXML struct{ InstanceType, LocationType, Location string }

// describeOfferings offers every type in the table in every zone (IMG-12).
func (c call) describeOfferings(in *describeOfferingsInput) (any, error) {
	locationType := cmp.Or(in.LocationType, "region")
	var locations []string
	switch locationType {
	case "region":
		locations = []string{c.opts.Account.Region}
	case "availability-zone":
		locations = c.zoneNames()
	case "availability-zone-id":
		locations = api.Each(c.zones, func(z *zone) string { return z.ID })
	default:
		return nil, query.Unmodelled("the LocationType %s", query.Quote(locationType))
	}
	var all []offeringXML
	for _, location := range locations { // outermost, so that a zone added between pages moves nothing
		for _, t := range c.types {
			all = append(all, offeringXML{t.Name, locationType, location})
		}
	}
	return listing[offeringXML, offeringXML]{
		set: "InstanceTypeOfferingSet", limits: pageLimits{always: true}, from: fromSlice(all), show: itself[offeringXML],
	}.describe(c, &in.listInput)
}
