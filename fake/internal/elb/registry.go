package elb

import (
	"maps"
	"slices"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
)

// Registry holds the targets of a target group or of a classic load balancer.
type Registry struct {
	service *Service
	// port is the one that a target has unless it is given another.
	port int
	// vpc is empty if it is not known.
	vpc            string
	classic, byIP  bool
	deregistration time.Duration
	// firstCheck is how long a new target takes to turn healthy, toFail a failing one to turn unhealthy, and toRecover
	// that one to turn healthy again.
	firstCheck, toFail, toRecover time.Duration
	// inUse is set while a load balancer sends it traffic, to the given zones or, if they are nil, to all.
	inUse bool
	zones []string

	targets map[string][]*target // by id, one for each port
	sweepAt int
}

type target struct {
	id   string
	port int
	// health is what the checks have found, and next what they will have found from nextAt on.
	health, next state
	nextAt       time.Time
	// drainEnd is zero until the target is deregistered.
	drainEnd time.Time
}

// state is what either API says of a target, each in its own words.
type state int8

const (
	initial state = iota
	healthy
	unhealthy
	draining
	notInUse
	zoneNotEnabled
	stopped
	shuttingDown
	// A target in one of the last two states is not listed.
	notRegistered
	terminated
)

func (s state) listed() bool { return s < notRegistered }

func (r *Registry) setChecks(intervalSeconds, healthyCount, unhealthyCount int) {
	interval := time.Duration(intervalSeconds) * time.Second
	r.firstCheck, r.toFail, r.toRecover = interval, interval*time.Duration(unhealthyCount), interval*time.Duration(healthyCount)
}

// setUse says where load balancers send traffic. Checks start afresh when the first one does.
func (r *Registry) setUse(now time.Time, inUse bool, zones []string) {
	if inUse && !r.inUse {
		for _, ports := range r.targets {
			for _, t := range ports {
				r.startChecks(now, t)
			}
		}
	}
	r.inUse, r.zones = inUse, zones
}

func (r *Registry) find(id string, port int) *target {
	t, _ := api.Find(r.targets[id], func(t *target) bool { return t.port == port })
	return t
}

// register changes nothing for a target that is registered already, and ends the drain of one that is not (LB-14).
func (r *Registry) register(now time.Time, id string, port int) *target {
	t := r.find(id, port)
	switch {
	case t == nil:
		r.sweep(now)
		t = &target{id: id, port: port}
		api.Put(&r.targets, id, append(r.targets[id], t))
	case t.drainEnd.IsZero():
		return t
	}
	t.drainEnd = time.Time{}
	r.startChecks(now, t)
	return t
}

// deregister returns how long the target has left to drain. A repeat does not restart the delay (LB-12).
func (r *Registry) deregister(now time.Time, id string, port int) time.Duration {
	t := r.find(id, port)
	if t == nil {
		return 0
	}
	if t.drainEnd.IsZero() {
		t.drainEnd = now.Add(r.DeregistrationDelay())
	}
	return max(t.drainEnd.Sub(now), 0)
}

func (r *Registry) startChecks(now time.Time, t *target) {
	t.health, t.next, t.nextAt = initial, healthy, now.Add(r.firstCheck)
	if r.service.failing[t.id] {
		t.next, t.nextAt = unhealthy, now.Add(r.toFail)
	}
}

// followChecks has the checks of an instance's targets begin to fail, or to pass.
func (r *Registry) followChecks(now time.Time, instanceID string, failing bool) {
	for _, t := range r.targets[instanceID] {
		switch t.health = t.healthAt(now); {
		case failing:
			t.next, t.nextAt = unhealthy, now.Add(r.toFail)
		case t.health == initial:
			t.next, t.nextAt = healthy, now.Add(r.firstCheck)
		default:
			t.next, t.nextAt = healthy, now.Add(r.toRecover)
		}
	}
}

func (t *target) healthAt(now time.Time) state {
	if now.Before(t.nextAt) {
		return t.health
	}
	return t.next
}

func (t *target) drained(now time.Time) bool { return !t.drainEnd.IsZero() && !now.Before(t.drainEnd) }

// stateOf takes nil for a target that was never registered.
func (r *Registry) stateOf(now time.Time, t *target) state {
	if t == nil {
		return notRegistered
	}
	machine, known := ec2.Instance{State: ec2.Running}, true
	if !r.byIP {
		machine, known = r.service.machines.Instance(now, t.id)
	}
	switch {
	case !known || machine.State == ec2.Terminated:
		return terminated
	case t.drained(now):
		return notRegistered
	case !t.drainEnd.IsZero():
		return draining
	case !r.inUse:
		return notInUse
	case machine.State == ec2.ShuttingDown:
		return shuttingDown
	case machine.State == ec2.Stopping, machine.State == ec2.Stopped:
		return stopped
	case !r.byIP && r.zones != nil && !slices.Contains(r.zones, machine.Zone):
		return zoneNotEnabled
	case machine.State == ec2.Pending:
		return initial
	}
	return t.healthAt(now)
}

// list describes the targets that are registered or draining, in order of id.
func list[D any](now time.Time, r *Registry, describe func(id string, port int, s state) D) []D {
	described := make([]D, 0, len(r.targets))
	for _, id := range slices.Sorted(maps.Keys(r.targets)) {
		for _, t := range r.targets[id] {
			if s := r.stateOf(now, t); s.listed() {
				described = append(described, describe(id, t.port, s))
			}
		}
	}
	return described
}

// sweep forgets the targets that can make no difference, each time that their number has doubled. A classic load
// balancer remembers those that it has drained (LB-18).
func (r *Registry) sweep(now time.Time) {
	const smallest = 64
	if len(r.targets) < max(r.sweepAt, smallest) {
		return
	}
	for id, ports := range r.targets {
		_, known := r.service.machines.Instance(now, id)
		r.targets[id] = slices.DeleteFunc(ports, func(t *target) bool { return !known && !r.byIP || !r.classic && t.drained(now) })
		if len(r.targets[id]) == 0 {
			delete(r.targets, id)
		}
	}
	r.sweepAt = 2 * len(r.targets)
}
