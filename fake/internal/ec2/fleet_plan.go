package ec2

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// fleetOption is a template with one of its overrides.
type fleetOption struct {
	echo     templateAndOverridesXML
	settings *Template
}

func (o *fleetOption) weight() float64 { return api.ValueOr(o.echo.Overrides.WeightedCapacity, 1) }

// priority is lowest for what is launched first.
func (o *fleetOption) priority() float64 { return api.ValueOr(o.echo.Overrides.Priority, math.Inf(1)) }

// fleetPool is an option in one subnet. An option that names no place has a pool in each zone.
type fleetPool struct {
	*fleetOption
	subnet *subnet
	// invalid is why nothing can ever be launched here.
	invalid error
}

// typeName is the form of an instance type's name. Any such name is launched, since the table has only common types.
var typeName = regexp.MustCompile(`^[a-z][a-z0-9-]*\.(nano|micro|small|medium|\d*x?large|metal[a-z0-9-]*)$`)

func (s *Service) fleetPools(options []*fleetOption) (pools []fleetPool) {
	for _, option := range options {
		t := option.settings
		subnetID, invalid := s.subnetToRun(t.zone, t.subnetID)
		subnets := []*subnet{s.zones[0].defaultSubnet} // nothing is launched there: the option only needs its entry
		if invalid == nil {
			subnets[0] = s.place(t.zone, subnetID)
		}
		if invalid == nil && t.zone == "" && t.subnetID == "" {
			subnets = slices.DeleteFunc(slices.Clone(s.defaultVPC.subnets), func(n *subnet) bool { return !n.isDefault() })
		}
		for _, n := range subnets {
			pool := fleetPool{option, n, cmp.Or(invalid, s.CheckLaunch(t, t.InstanceType, n.id))}
			if _, known := s.InstanceType(t.InstanceType); !known && !typeName.MatchString(t.InstanceType) {
				pool.invalid = texts.EC2FleetTypeNotOffered.Err(t.InstanceType, n.zone.Name)
			}
			pools = append(pools, pool)
		}
	}
	return pools
}

// fleetLaunch is so many instances from one pool.
type fleetLaunch struct {
	fleetPool
	market string
	count  int
}

// fleetPlan is what a fleet's one attempt comes to. It is worked out before anything is launched, since a fleet that
// misses its minimum launches nothing.
type fleetPlan struct {
	launches []fleetLaunch
	errors   []fleetErrorXML
}

func (s *Service) planFleet(in *createFleetInput, options []*fleetOption) fleetPlan {
	plan := fleetPlan{errors: []fleetErrorXML{}}
	pools := s.fleetPools(options)
	onDemand, spot := in.TargetCapacitySpecification.units()
	if !s.planMarket(&plan, onDemandMarket, onDemand, in.OnDemandOptions.marketOptions, pools) ||
		!s.planMarket(&plan, spotMarket, spot, in.SpotOptions.marketOptions, pools) {
		plan.cancel(0, texts.EC2FleetFailedElsewhere.Err())
	}
	return plan
}

// planMarket fills units from the first set of pools that reaches the minimum, and returns false if none does.
func (s *Service) planMarket(plan *fleetPlan, market string, units int, o marketOptions, pools []fleetPool) bool {
	if units == 0 {
		return true
	}
	before := len(plan.launches)
	for _, set := range o.poolSets(pools) {
		filled := 0.0
		for _, pool := range set {
			filled += s.planPool(plan, fleetLaunch{fleetPool: pool, market: market}, float64(units)-filled)
		}
		if filled > 0 && filled >= float64(o.MinTargetCapacity) {
			return true
		}
		plan.cancel(before, texts.EC2FleetBelowMinimum.Err())
	}
	return o.MinTargetCapacity == 0
}

// poolSets sorts the pools into the sets that may be used together. There are no prices here, so a strategy that has no
// priorities takes them in the request's order (FLEET-06).
func (o marketOptions) poolSets(pools []fleetPool) (sets [][]fleetPool) {
	if strings.HasSuffix(o.AllocationStrategy, "prioritized") {
		pools = slices.SortedStableFunc(slices.Values(pools), func(a, b fleetPool) int {
			return cmp.Compare(a.priority(), b.priority())
		})
	}
	for _, pool := range pools {
		i := slices.IndexFunc(sets, func(set []fleetPool) bool {
			return (!o.SingleInstanceType || set[0].settings.InstanceType == pool.settings.InstanceType) &&
				(!o.SingleAvailabilityZone || set[0].subnet.zone == pool.subnet.zone)
		})
		if i < 0 {
			i, sets = len(sets), append(sets, nil)
		}
		sets[i] = append(sets[i], pool)
	}
	return sets
}

// planPool takes from a pool until it has given the wanted units or a launch fails, and returns the units it gave.
func (s *Service) planPool(plan *fleetPlan, l fleetLaunch, wanted float64) (units float64) {
	if l.invalid != nil {
		code, message := codeAndMessage(l.invalid)
		plan.fail(l, code, message)
		return 0
	}
	planned := 0
	for _, earlier := range plan.launches {
		planned += earlier.count
	}
	for ; units < wanted; units = float64(l.count) * l.weight() {
		if f := s.tryLaunch(l.subnet.zone.Name, l.settings.InstanceType, l.market == spotMarket, planned+l.count); f != nil {
			code, message := s.LaunchError(*f, l.settings.SpotPrice)
			plan.fail(l, code, message)
			break
		}
		l.count++
	}
	if l.count > 0 {
		plan.launches = append(plan.launches, l)
	}
	return units
}

// fail records why an option failed in a market. Each has one entry, with the latest reason (FLEET-03).
func (p *fleetPlan) fail(l fleetLaunch, code, message string) {
	entry := fleetErrorXML{&l.echo, l.market, code, message}
	p.errors = append(slices.DeleteFunc(p.errors, func(e fleetErrorXML) bool {
		return e.LaunchTemplateAndOverrides == entry.LaunchTemplateAndOverrides && e.Lifecycle == l.market
	}), entry)
}

// cancel takes back all but the first so many launches.
func (p *fleetPlan) cancel(kept int, why error) {
	code, message := codeAndMessage(why)
	for _, l := range p.launches[kept:] {
		p.fail(l, code, message)
	}
	p.launches = p.launches[:kept]
}
