package autoscaling

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/elb"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

// removal is a traffic source that has been detached, and drains until the given time.
type removal struct {
	source types.TrafficSourceIdentifier
	until  time.Time
}

// registries yields those of the sources that exist. One that the cloud never knew is only a name in a list.
func (s *Service) registries(sources []types.TrafficSourceIdentifier) iter.Seq[*elb.Registry] {
	return func(yield func(*elb.Registry) bool) {
		for _, source := range sources {
			if r, _ := s.options.Balancers.Find(*source.Identifier); r != nil && !yield(r) {
				return
			}
		}
	}
}

// withBalancers adds to conditions what g's load balancers do to it. They drain in parallel, the first to fail an
// instance is enough (LB-06), and one that has been deleted fails every launch (LB-09).
func (s *Service) withBalancers(g *group, conditions capacity.Conditions) capacity.Conditions {
	for _, source := range g.spec.TrafficSources {
		switch r, deleted := s.options.Balancers.Find(*source.Identifier); {
		case r != nil:
			conditions.DeregistrationDelay = max(conditions.DeregistrationDelay, r.DeregistrationDelay())
			if delay, checks := r.UnhealthyDelay(); checks && (conditions.UnhealthyDelay == 0 || delay < conditions.UnhealthyDelay) {
				conditions.UnhealthyDelay = delay
			}
		case deleted:
			message := texts.TrafficTargetGroupGone.With()
			if *source.Type == classic {
				message = texts.TrafficLoadBalancerGone.With(*source.Identifier)
			}
			failure := capacity.LaunchFailure{Message: message + texts.TrafficValidationFailed.With()}
			conditions.Failures = append(conditions.Failures, failure)
		}
	}
	return conditions
}

// blamesBalancer reports whether withBalancers made the failure, whose message is then complete.
func blamesBalancer(f *capacity.LaunchFailure) bool {
	return strings.HasSuffix(f.Message, texts.TrafficValidationFailed.With())
}

// mirrorTargets registers an instance that enters service, and deregisters one that leaves it (LB-01, LB-02, LB-04).
func (s *Service) mirrorTargets(g *group, e capacity.InstanceChanged) {
	switch id, was, is := e.Instance.ID, e.From == capacity.InService, e.Instance.State == capacity.InService; {
	case is && !was:
		seeded := e.From == capacity.Gone
		stopsRegistration := func(s capacity.Suspension) bool { return s.Process == capacity.ProcessAddToLoadBalancer }
		if !seeded && slices.ContainsFunc(g.core.Suspensions(), stopsRegistration) { // LB-05
			return
		}
		for r := range s.registries(g.spec.TrafficSources) {
			r.Register(e.At, id, seeded)
		}
	case was && !is:
		var usual, remaining time.Duration
		for r := range s.registries(g.spec.TrafficSources) {
			usual, remaining = max(usual, r.DeregistrationDelay()), max(remaining, r.Deregister(e.At, id))
		}
		if remaining != usual {
			g.corrections = append(g.corrections, asg.SetDrainTime{InstanceID: id, Remaining: remaining})
		}
	}
}

// correctDrains follows a step, in the midst of which the group could take no command.
func (s *Service) correctDrains(g *group) {
	corrections := g.corrections
	g.corrections = nil
	for _, c := range corrections {
		_ = s.apply(g.core.Now(), g, nil, c) // refused if the usual delay is zero, and the instance has not waited
	}
}

// setSources stores a spec with other traffic sources, and has the instances in service follow (LB-07).
func (s *Service) setSources(now time.Time, g *group, next *spec, seeded bool) {
	before := g.spec
	g.storeSpec(now, next)
	g.removals = slices.DeleteFunc(g.removals, func(r removal) bool {
		return !r.until.After(now) || next.sourceIndex(r.source) >= 0
	})
	for _, source := range slices.Concat(before.TrafficSources, next.TrafficSources) {
		r, _ := s.options.Balancers.Find(*source.Identifier)
		was, is := before.sourceIndex(source) >= 0, next.sourceIndex(source) >= 0
		if r == nil || was == is {
			continue
		}
		var drain time.Duration
		for i := range g.core.Instances() {
			switch {
			case i.State != capacity.InService:
			case is:
				r.Register(now, i.ID, seeded)
			default:
				drain = max(drain, r.Deregister(now, i.ID))
			}
		}
		if drain > 0 {
			g.removals = append(g.removals, removal{source, now.Add(drain)})
		}
	}
}

// stateOf says how far an attached source has got. Registering takes no time, so none is ever Adding.
func (c *call) stateOf(v *view, source types.TrafficSourceIdentifier) string {
	if r, _ := c.options.Balancers.Find(*source.Identifier); r != nil {
		for i := range v.core.Instances() {
			if r.IsHealthy(c.Now, i.ID) {
				return "InService"
			}
		}
	}
	return "Added"
}

// SeedAttachment puts groups behind the load balancer that create makes, with their instances already healthy. It calls
// create only if every group exists.
func (s *Service) SeedAttachment(now time.Time, names []string, create func() (string, error)) (string, error) {
	for _, name := range names {
		if s.groups[name] == nil {
			return "", fmt.Errorf("group %q: %w", name, capacity.ErrNotFound)
		}
	}
	id, err := create()
	if err != nil {
		return "", fmt.Errorf("%w: %w", capacity.ErrInvalid, err)
	}
	source := typed(types.TrafficSourceIdentifier{Identifier: &id})
	for _, name := range names {
		// The group may have had a classic load balancer's name in its list before there was one.
		g := s.groups[name]
		g.spec = g.spec.withoutSources(source)
		next := *g.spec
		next.setTrafficSources(append(slices.Clip(next.TrafficSources), source))
		s.setSources(now, g, &next, true)
	}
	return id, nil
}
