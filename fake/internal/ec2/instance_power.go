package ec2

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

type instancesInput struct{ InstanceID []string }

// transition is a move through one state to another.
type transition struct {
	through, to State
	takes       time.Duration
	check       func(in *instance, current State) error
}

// ErrPartlyApplied is wrapped with the one refusal that changes something.
var ErrPartlyApplied = errors.New("the call was refused, but part of it took effect")

// terminateInstances is all or nothing, except that a protected instance saves only those in its own zone.
func (c call) terminateInstances(in *instancesInput) (change, error) {
	apply, refusal := c.transit(in.InstanceID, c.termination())
	instances, unknown := findAll(c, instanceKind, in.InstanceID, c.instances.get)
	if refusal == nil || unknown != nil {
		return apply, refusal
	}
	saved := map[*Zone]bool{}
	for _, in := range instances {
		saved[in.subnet.zone] = saved[in.subnet.zone] || mayTerminate(in, c.stateOf(in)) != nil
	}
	instances = slices.DeleteFunc(instances, func(in *instance) bool { return saved[in.subnet.zone] })
	if len(instances) == 0 || c.dryRun {
		return nil, refusal
	}
	return func() any { return c.moveAll(c.Now, instances, c.termination()) }, errors.Join(refusal, ErrPartlyApplied)
}

func (s *Service) termination() transition {
	return transition{ShuttingDown, Terminated, s.opts.Shutdown, mayTerminate}
}

func (c call) stopInstances(in *instancesInput) (change, error) {
	return c.transit(in.InstanceID, transition{Stopping, Stopped, c.opts.Shutdown, mayStop})
}

func (c call) startInstances(in *instancesInput) (change, error) {
	return c.transit(in.InstanceID, transition{Pending, Running, c.opts.Boot, c.mayStart})
}

func mayTerminate(in *instance, current State) error {
	return cmp.Or(
		texts.EC2Protected.If(in.template.NoTerminate && !current.ending(), in.id, "terminated", "disableApiTermination"),
		texts.EC2Protected.If(in.template.noStop && !current.ending(), in.id, "terminated", "disableApiStop"),
	)
}

func mayStop(in *instance, current State) error {
	return cmp.Or(
		texts.EC2CannotStopPending.If(current == Pending, in.id),
		texts.EC2CannotStop.If(current.ending(), in.id),
		texts.EC2Protected.If(in.template.noStop, in.id, "stopped", "disableApiStop"),
		texts.EC2CannotStopSpot.If(in.spot && !in.template.persistentSpot, in.id),
	)
}

func (s *Service) mayStart(in *instance, current State) error {
	if current == Stopped && s.listener.StoppedByPool(in.id) {
		return query.Unmodelled("StartInstances on %s, which the warm pool of the group %s stopped", in.id, query.Quote(in.group))
	}
	return texts.EC2CannotStart.If(current == Stopping || current.ending(), in.id)
}

type stateChangeXML struct {
	InstanceID                  string
	CurrentState, PreviousState stateXML
}

// transit moves all of the instances or none.
func (c call) transit(ids []string, t transition) (change, error) {
	instances, err := findAll(c, instanceKind, ids, c.instances.get)
	refusal := cmp.Or(err, api.CheckEach(instances, func(in *instance) error { return t.check(in, c.stateOf(in)) }))
	return func() any { return struct{ InstancesSet []stateChangeXML }{c.moveAll(c.Now, instances, t)} }, refusal
}

// moveAll leaves alone an instance that is on its way already.
func (s *Service) moveAll(now time.Time, instances []*instance, t transition) []stateChangeXML {
	var members []*instance
	changes := api.Each(instances, func(in *instance) stateChangeXML {
		previous := in.timeline.at(now)
		if previous == t.through || previous == t.to {
			return stateChangeXML{in.id, previous.xml(), previous.xml()}
		}
		s.move(in, now, t.through)
		s.move(in, now.Add(t.takes), t.to)
		if in.group != "" {
			members = append(members, in)
		}
		return stateChangeXML{in.id, t.through.xml(), previous.xml()}
	})
	for _, in := range members {
		if t.to == Running {
			s.listener.MemberStarted(now, in.id)
		} else {
			s.listener.MemberEnded(now, in.group, in.id, t.to == Stopped)
		}
	}
	return changes
}
