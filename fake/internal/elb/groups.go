package elb

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
)

// This file is what Auto Scaling and the cloud's own methods need of load balancers.

// Find returns the registry of a target group, by ARN, or of a classic load balancer, by name. If there is none, it
// says whether there once was.
func (s *Service) Find(id string) (r *Registry, deleted bool) {
	r, known := s.registries[id]
	return r, known && r == nil
}

// Suits reports whether a group with the given subnet may attach the registry's owner (LB-08).
func (r *Registry) Suits(subnet string) bool {
	return !r.byIP && !r.service.inOtherVPCs(r.vpc, r.service.machines.VPCOf(subnet))
}

// DeregistrationDelay returns how long a target drains: not at all, if nothing sends it traffic (LB-12).
func (r *Registry) DeregistrationDelay() time.Duration {
	if !r.inUse {
		return 0
	}
	return r.deregistration
}

// UnhealthyDelay returns how long a failing target takes to turn unhealthy, or false if no checks run.
func (r *Registry) UnhealthyDelay() (time.Duration, bool) { return r.toFail, r.inUse }

// Register makes an instance a target. One that has been there all along needs no first check.
func (r *Registry) Register(now time.Time, instanceID string, allAlong bool) {
	if t := r.register(now, instanceID, r.port); allAlong {
		t.nextAt = now
	}
}

// Deregister returns how long the instance has left to drain.
func (r *Registry) Deregister(now time.Time, instanceID string) time.Duration {
	return r.deregister(now, instanceID, r.port)
}

// IsHealthy reports whether an instance is registered and passes its checks.
func (r *Registry) IsHealthy(now time.Time, instanceID string) bool {
	return r.stateOf(now, r.find(instanceID, r.port)) == healthy
}

// SetFailing makes an instance fail every load balancer's health checks, or pass them again.
func (s *Service) SetFailing(now time.Time, instanceID string, failing bool) {
	switch {
	case s.failing[instanceID] == failing:
		return
	case failing:
		api.Put(&s.failing, instanceID, true)
	default:
		delete(s.failing, instanceID)
	}
	for _, r := range s.registries {
		if r != nil {
			r.followChecks(now, instanceID, failing)
		}
	}
}

// TakesTraffic reports whether a running instance is healthy or draining behind any load balancer.
func (s *Service) TakesTraffic(now time.Time, instanceID string) bool {
	for _, r := range s.registries {
		if r != nil && r.inUse && slices.ContainsFunc(r.targets[instanceID], func(t *target) bool {
			state := r.stateOf(now, t)
			return state == healthy || state == draining
		}) {
			machine, _ := s.machines.Instance(now, instanceID)
			return machine.State == ec2.Running
		}
	}
	return false
}
