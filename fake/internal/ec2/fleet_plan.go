package ec2

import (
	"cmp"
	"math"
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

// priority is lowest for what is launched first.
func (o *fleetOption) priority() float64 { return api.ValueOr(o.echo.Overrides.Priority, math.Inf(1)) }

// fleetPool is an option in one subnet. An option that names no place has a pool in each zone.
type fleetPool struct {
	*fleetOption
	subnet *subnet
	// invalid is why nothing can ever be launched here.
	invalid error
}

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
			if s.CheckInstanceType(t.InstanceType) != nil {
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

func (l *fleetLaunch) units() float64 { return float64(l.count) * l.echo.Overrides.weight() }

func byUnits(a, b *fleetLaunch) int { return cmp.Compare(a.units(), b.units()) }

// fleetPlan is what a fleet's one attempt comes to. It is worked out before anything is launched, since a fleet that
// misses its minimum launches nothing.
type fleetPlan struct {
	launches []*fleetLaunch
	errors   []fleetErrorXML
}

func (s *Service) planFleet(in *createFleetInput, options []*fleetOption) fleetPlan {
	plan := fleetPlan{errors: []fleetErrorXML{}}
	pools := s.fleetPools(options)
	onDemand, spot := in.TargetCapacitySpecification.units()
	spread := max(api.ValueOr(in.SpotOptions.InstancePoolsToUseCount, 1), 1)
	if in.SpotOptions.AllocationStrategy == "diversified" {
		spread = len(pools)
	}
	if !s.planMarket(&plan, marketNeed{in.OnDemandOptions.marketOptions, onDemandMarket, onDemand, 1}, pools) ||
		!s.planMarket(&plan, marketNeed{in.SpotOptions.marketOptions, spotMarket, spot, spread}, pools) {
		plan.cancel(0, texts.EC2FleetFailedElsewhere.Err())
	}
	return plan
}

// marketNeed is the units that a fleet wants of one market, spread evenly over so many pools (FLEET-12).
type marketNeed struct {
	marketOptions
	market        string
	units, spread int
}

// planMarket fills a need from the first set of pools that reaches the minimum, and returns false if none does.
func (s *Service) planMarket(plan *fleetPlan, need marketNeed, pools []fleetPool) bool {
	if need.units == 0 {
		return true
	}
	before := len(plan.launches)
	for _, set := range need.poolSets(pools) {
		if filled := s.fill(plan, need, set); filled > 0 && filled >= float64(need.MinTargetCapacity) {
			return true
		}
		plan.cancel(before, texts.EC2FleetBelowMinimum.Err())
	}
	return need.MinTargetCapacity == 0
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

// fill takes instances in turn from the first pools in which no launch has failed, and returns the units that they give.
func (s *Service) fill(plan *fleetPlan, need marketNeed, pools []fleetPool) (filled float64) {
	var open []*fleetLaunch
	for _, pool := range pools {
		if l := (&fleetLaunch{fleetPool: pool, market: need.market}); pool.invalid != nil {
			plan.fail(l, pool.invalid)
		} else {
			open = append(open, l)
		}
	}
	planned := 0
	for _, earlier := range plan.launches {
		planned += earlier.count
	}
	for filled < float64(need.units) && len(open) > 0 {
		l := slices.MinFunc(open[:min(need.spread, len(open))], byUnits)
		if err := s.tryLaunch(l, planned); err != nil {
			plan.fail(l, err)
			open = api.Remove(open, l)
			continue
		}
		if l.count++; l.count == 1 {
			plan.launches = append(plan.launches, l)
		}
		planned, filled = planned+1, math.Round((filled+l.echo.Overrides.weight())*1e9)/1e9 // so that ten tenths make one
	}
	return filled
}

// fail records why an option failed in a market. Each has one entry, with the latest reason (FLEET-03).
func (p *fleetPlan) fail(l *fleetLaunch, why error) {
	refusal := api.RefusalIn(why)
	entry := fleetErrorXML{&l.echo, l.market, refusal.Code, refusal.Message}
	p.errors = append(slices.DeleteFunc(p.errors, func(e fleetErrorXML) bool {
		return e.LaunchTemplateAndOverrides == entry.LaunchTemplateAndOverrides && e.Lifecycle == l.market
	}), entry)
}

// cancel takes back all but the first so many launches.
func (p *fleetPlan) cancel(kept int, why error) {
	for _, l := range p.launches[kept:] {
		p.fail(l, why)
	}
	p.launches = p.launches[:kept]
}
