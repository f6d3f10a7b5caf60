package ec2

import (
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
	fleetXML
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
	r, err := c.newResource(fleetKind, "instance", "volume", "network-interface")
	if err != nil || c.dryRun { // EC2 does not look the template up first (FLEET-07)
		return nil, err
	}
	options, err := c.fleetOptions(in)
	return func() any {
		r.id = c.newFleetID()
		plan := c.planFleet(in, options)
		f := &fleet{r, fleetXML{
			fleetResultXML: fleetResultXML{FleetID: r.id, ErrorSet: plan.errors}, Type: "instant", FleetState: "active",
			ActivityStatus: "fulfilled", ClientToken: c.clientToken, CreateTime: c.Now,
			TargetCapacitySpecification: in.TargetCapacitySpecification,
		}}
		f.Instances = api.Each(plan.launches, func(l *fleetLaunch) fleetInstancesXML { return c.launchFor(f, l) })
		if f.FulfilledCapacity < float64(in.TargetCapacitySpecification.TotalTargetCapacity) {
			f.ActivityStatus = "error"
		}
		c.addFleet(f)
		return f.fleetResultXML
	}, err
}

func (c call) fleetOptions(in *createFleetInput) (options []*fleetOption, err error) {
	for _, config := range in.LaunchTemplateConfigs {
		base, err := config.LaunchTemplateSpecification.findVersion(c)
		if err != nil {
			return nil, err
		}
		overrides := config.Overrides
		if len(overrides) == 0 {
			overrides = []fleetOverride{{}}
		}
		for _, override := range overrides {
			t, err := override.settings(base, c.tagSpecs)
			if err != nil {
				return nil, err
			}
			version := versionRef{templateRef{LaunchTemplateID: base.ID}, strconv.Itoa(base.Version)}
			options = append(options, &fleetOption{templateAndOverridesXML{version, override.overrideXML}, t})
		}
	}
	return options, nil
}

func (s *Service) launchFor(f *fleet, l *fleetLaunch) fleetInstancesXML {
	if f.FulfilledCapacity += l.units(); l.market == onDemandMarket {
		f.FulfilledOnDemandCapacity += l.units()
	}
	launched := s.reserve(f.created, l.count, Launch{
		Subnet: l.subnet.id, Spot: l.market == spotMarket, Template: l.settings, Tags: api.Tags{{Key: fleetTagKey, Value: f.id}},
	})
	return fleetInstancesXML{
		&l.echo, l.market, l.settings.InstanceType, l.subnet.id, l.subnet.zone.Name, l.subnet.zone.ID,
		api.Each(launched, func(in *instance) string { return in.id }),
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
		s.fleetRecords -= oldest.records()
		s.fleets.delete(oldest)
	}
	s.fleets.add(f)
	s.fleetRecords += f.records()
}

type fleetXML struct {
	fleetResultXML
	Type, FleetState, ActivityStatus, ClientToken string
	CreateTime                                    time.Time
	FulfilledCapacity, FulfilledOnDemandCapacity  float64
	TargetCapacitySpecification                   fleetTarget
	TagSet                                        api.Tags
}

func (f *fleet) xml() fleetXML {
	x := f.fleetXML
	x.TagSet = f.tags
	return x
}

// describeFleets lists an instant fleet only when it is asked for by id (FLEET-11).
func (c call) describeFleets(in *listInput) (any, error) {
	l := tableListing("FleetSet", fleetKind, &c.fleets, (*fleet).xml)
	l.from = sourceOf[fleet](nil)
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
			if deletion := c.deleteFleet(id, in.TerminateInstances); deletion.Error != nil {
				out.UnsuccessfulFleetDeletionSet = append(out.UnsuccessfulFleetDeletionSet, deletion)
			} else {
				out.SuccessfulFleetDeletionSet = append(out.SuccessfulFleetDeletionSet, deletion)
			}
		}
		return out
	}, nil
}

func (c call) deleteFleet(id string, terminate bool) fleetDeletionXML {
	f := c.fleets.get(id)
	switch {
	case f == nil:
		return fleetDeletionXML{FleetID: id, Error: newResponseError(texts.EC2FleetToDeleteNotFound.Err(query.Quote(id)))}
	case !terminate:
		return fleetDeletionXML{FleetID: id, Error: newResponseError(texts.EC2FleetMustTerminate.Err())}
	}
	c.moveAll(c.Now, api.Remove(api.Each(f.instanceIDs(), c.instances.get), nil), c.termination())
	previous := f.FleetState
	f.FleetState = "deleted_terminating"
	return fleetDeletionXML{FleetID: id, CurrentFleetState: f.FleetState, PreviousFleetState: previous}
}
