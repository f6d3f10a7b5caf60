package ec2

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const (
	fleetTagKey = "aws:ec2:fleet-id"
	// maxFleetRecords bounds the fleets that can be described, counting one for each and one for each of its instances.
	maxFleetRecords = 20_000
)

// fleet is the record of an instant fleet. It never launches again, and does not follow its instances.
type fleet struct {
	resource
	result               fleetResultXML
	target               fleetTarget
	clientToken          string
	units, onDemandUnits float64
	deleted              bool
}

type (
	fleetResultXML struct {
		FleetID   string
		Instances []fleetInstancesXML `wire:"fleetInstanceSet"`
		ErrorSet  []fleetErrorXML
	}
	fleetInstancesXML struct {
		LaunchTemplateAndOverrides                     *templateAndOverridesXML
		Lifecycle, InstanceType                        string
		SubnetID, AvailabilityZone, AvailabilityZoneID string
		InstanceIDs                                    []string
	}
	fleetErrorXML struct {
		LaunchTemplateAndOverrides         *templateAndOverridesXML
		Lifecycle, ErrorCode, ErrorMessage string
	}
	templateAndOverridesXML struct {
		LaunchTemplateSpecification versionRef
		Overrides                   overrideXML
	}
)

func (r fleetResultXML) instanceIDs() (ids []string) {
	for _, set := range r.Instances {
		ids = append(ids, set.InstanceIDs...)
	}
	return ids
}

func (r fleetResultXML) records() int { return 1 + len(r.instanceIDs()) }

func (c call) createFleet(in *createFleetInput) (change, error) {
	if c.dryRun { // EC2 does not look the template up first (FLEET-07)
		return nil, nil
	}
	tags, tagsErr := tagsFor(fleetKind, in.TagSpecification)
	options, err := c.fleetOptions(in)
	if err := cmp.Or(tagsErr, err); err != nil {
		return nil, err
	}
	return func() any {
		f := &fleet{
			resource: resource{id: c.newFleetID(), created: c.Now, tags: tags},
			target:   in.TargetCapacitySpecification, clientToken: c.clientToken,
		}
		plan := c.planFleet(in, options)
		f.result = fleetResultXML{FleetID: f.id, ErrorSet: plan.errors}
		f.result.Instances = api.Each(plan.launches, func(l *fleetLaunch) fleetInstancesXML { return c.launchFor(f, l) })
		c.addFleet(f)
		return f.result
	}, nil
}

func (s *Service) fleetOptions(in *createFleetInput) (options []*fleetOption, err error) {
	for _, config := range in.LaunchTemplateConfigs {
		base, err := s.findVersion(config.LaunchTemplateSpecification)
		if err != nil {
			return nil, err
		}
		overrides := config.Overrides
		if len(overrides) == 0 {
			overrides = []fleetOverride{{}}
		}
		for _, override := range overrides {
			t, err := override.settings(base)
			if err != nil {
				return nil, err
			}
			if err := t.addTags(in.TagSpecification); err != nil {
				return nil, err
			}
			version := versionRef{templateRef{LaunchTemplateID: base.ID}, strconv.Itoa(base.Version)}
			options = append(options, &fleetOption{templateAndOverridesXML{version, override.overrideXML}, t})
		}
	}
	return options, nil
}

func (s *Service) launchFor(f *fleet, l *fleetLaunch) fleetInstancesXML {
	if f.units += l.units(); l.market == onDemandMarket {
		f.onDemandUnits += l.units()
	}
	launched := s.reserve(f.created, l.count, Launch{
		Subnet: l.subnet.id, Spot: l.market == spotMarket, Template: l.settings, Tags: api.Tags{{Key: fleetTagKey, Value: f.id}},
	})
	return fleetInstancesXML{
		&l.echo, l.market, l.settings.InstanceType, l.subnet.id, l.subnet.zone.Name, l.subnet.zone.ID,
		api.Each(launched, func(in instanceAt) string { return in.id }),
	}
}

func (s *Service) newFleetID() string {
	n := s.fleets.last + 1
	hex := s.ids.format("", 2*n)[1:] + s.ids.format("", 2*n+1)[1:]
	return fmt.Sprintf("fleet-%s-%s-%s-%s-%s", hex[:8], hex[8:12], hex[12:16], hex[16:20], hex[20:])
}

// addFleet forgets the oldest fleets to make room.
func (s *Service) addFleet(f *fleet) {
	for s.fleetRecords >= maxFleetRecords {
		oldest := s.fleets.at(s.fleets.last + 1 - uint64(s.fleets.len()))
		s.fleetRecords -= oldest.result.records()
		s.fleets.delete(oldest)
	}
	s.fleets.add(f)
	s.fleetRecords += f.result.records()
}

type fleetXML struct {
	fleetResultXML
	Type, FleetState, ActivityStatus, ClientToken string
	CreateTime                                    time.Time
	FulfilledCapacity, FulfilledOnDemandCapacity  float64
	TargetCapacitySpecification                   fleetTarget
	TagSet                                        api.Tags
}

func (f *fleet) state() string {
	if f.deleted {
		return "deleted_terminating"
	}
	return "active"
}

func (f *fleet) xml() fleetXML {
	activity := "fulfilled"
	if f.units < float64(f.target.TotalTargetCapacity) {
		activity = "error"
	}
	return fleetXML{
		f.result, "instant", f.state(), activity, f.clientToken, f.created, f.units, f.onDemandUnits, f.target, f.tags,
	}
}

// describeFleets lists an instant fleet only when it is asked for by id (FLEET-11).
func (c call) describeFleets(in *listInput) (any, error) {
	l := tableListing(c, "FleetSet", fleetKind, &c.fleets, (*fleet).xml)
	l.from = fromSlice[*fleet](nil)
	return l.describe(c, in)
}

type deleteFleetsInput struct {
	IDs                []string `wire:"FleetId"`
	TerminateInstances bool
}

type fleetDeletionXML struct {
	FleetID, CurrentFleetState, PreviousFleetState string
	Error                                          *responseErrorXML
}

// deleteFleets succeeds or fails for each fleet by itself.
func (c call) deleteFleets(in *deleteFleetsInput) (change, error) {
	return func() any {
		out := struct{ SuccessfulFleetDeletionSet, UnsuccessfulFleetDeletionSet []fleetDeletionXML }{
			[]fleetDeletionXML{}, []fleetDeletionXML{},
		}
		for _, id := range in.IDs {
			if deletion, err := c.deleteFleet(c.Now, id, in.TerminateInstances); err != nil {
				out.UnsuccessfulFleetDeletionSet = append(out.UnsuccessfulFleetDeletionSet,
					fleetDeletionXML{FleetID: id, Error: newResponseError(err)})
			} else {
				out.SuccessfulFleetDeletionSet = append(out.SuccessfulFleetDeletionSet, deletion)
			}
		}
		return out
	}, nil
}

func (s *Service) deleteFleet(now time.Time, id string, terminate bool) (fleetDeletionXML, error) {
	f, ok := s.fleets.find(id)
	switch {
	case !ok:
		return fleetDeletionXML{}, texts.EC2FleetToDeleteNotFound.Err(query.Quote(id))
	case !terminate:
		return fleetDeletionXML{}, texts.EC2FleetMustTerminate.Err()
	}
	var listed []*instance
	for _, id := range f.result.instanceIDs() {
		listed = append(listed, s.instances.get(id))
	}
	s.moveAll(now, without(listed, nil), s.termination())
	previous := f.state()
	f.deleted = true
	return fleetDeletionXML{FleetID: id, CurrentFleetState: f.state(), PreviousFleetState: previous}, nil
}
