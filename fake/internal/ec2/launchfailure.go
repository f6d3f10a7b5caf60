package ec2

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// minSpotPrice is the least that EC2 lets a Spot request offer, in dollars an hour.
const minSpotPrice = 0.001

// FailFleets makes the launches of instant fleets fail, until stop is called.
func (s *Service) FailFleets(f capacity.LaunchFailure) (stop func()) {
	s.fleetFailures = append(s.fleetFailures, &f)
	return func() {
		s.fleetFailures = api.Remove(s.fleetFailures, &f)
	}
}

// tryLaunch counts one launch of a fleet against the failures in force, and returns the refusal of the first that stops it.
// planned is how many instances the fleet is already due to launch.
func (s *Service) tryLaunch(l *fleetLaunch, planned int) error {
	zone, instanceType, spot := l.subnet.zone.Name, l.settings.InstanceType, l.market == spotMarket
	var found *capacity.LaunchFailure
	for _, f := range s.fleetFailures {
		if cmp.Or(f.Zone, zone) != zone || cmp.Or(f.InstanceType, instanceType) != instanceType || f.SpotOnly && !spot {
			continue
		}
		if f.Matched++; found == nil && f.Matched > f.Skip && (f.Times == 0 || f.Matched-f.Skip <= f.Times) {
			found = f
		}
	}
	if found == nil && s.alive+planned >= s.opts.Quota {
		found = &capacity.LaunchFailure{Kind: capacity.QuotaReached}
	}
	if found == nil {
		return nil
	}
	failure := *found
	failure.Zone, failure.InstanceType, failure.SpotOnly = zone, instanceType, spot
	code, reason := s.LaunchError(failure, l.settings.SpotPrice)
	return &query.Error{Code: code, Message: reason}
}

// LaunchError returns EC2's code and reason for a launch that failed in f's zone, type and market. offeredPrice is the
// most that was offered for Spot, or "".
func (s *Service) LaunchError(f capacity.LaunchFailure, offeredPrice string) (code, reason string) {
	refusal := api.RefusalIn(s.launchError(f, offeredPrice))
	return refusal.Code, cmp.Or(f.Message, refusal.Message)
}

func (s *Service) launchError(f capacity.LaunchFailure, offeredPrice string) error {
	switch {
	case f.Kind == capacity.SpotPriceTooLow:
		offered, err := strconv.ParseFloat(offeredPrice, 64)
		if err != nil {
			offered = minSpotPrice
		}
		// There is no market here, so what it asks is made up.
		return texts.EC2SpotPriceTooLow.Err(strconv.FormatFloat(offered, 'f', -1, 64), 2*offered)
	case f.Kind == capacity.QuotaReached && f.SpotOnly:
		return texts.EC2SpotLimit.Err()
	case f.Kind == capacity.QuotaReached:
		t, _ := s.InstanceType(f.InstanceType)
		return texts.EC2VCPULimit.Err(s.opts.Quota * max(t.VCPUs, 1))
	case f.SpotOnly:
		return texts.EC2NoSpotCapacity.Err()
	}
	return texts.EC2NoCapacity.Err(f.InstanceType, f.Zone, strings.Join(api.Remove(s.zoneNames(), f.Zone), ", "))
}

func checkSpotPrice(price string) error {
	n, err := strconv.ParseFloat(price, 64)
	return texts.EC2SpotPrice.If(price != "" && (err != nil || !(n >= minSpotPrice)), query.Quote(price))
}
