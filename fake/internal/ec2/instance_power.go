package ec2

import (
	"time"

	"github.com/asgkit/asgkit/fake/internal/query"
)

const maxIDsInAWrite = 1000

type instancesInput struct {
	request
	IDs []string `wire:"InstanceId"`
}

func (in instancesInput) validate() error { return checkIDCount("InstanceId", in.IDs, maxIDsInAWrite) }

func checkIDCount(parameter string, ids []string, maxIDs int) error {
	if len(ids) == 0 {
		return missing(parameter)
	}
	return checkRange("The number of values of "+parameter, len(ids), 1, maxIDs)
}

// terminateInput accepts Force and SkipOsShutdown, which make no difference: there is no operating system to wait for.
type terminateInput struct {
	instancesInput
	Force, SkipOsShutdown bool
}

type stopInput struct {
	terminateInput
	Hibernate bool
}

// transition is a move through one state to another.
type transition struct {
	through, to State
	takes       time.Duration
	check       func(in *instance, current State) error
}

func (s *Service) terminateInstances(env query.Env, in terminateInput) (change, error) {
	return s.transit(env.Now, in.IDs, s.termination())
}

func (s *Service) termination() transition {
	return transition{ShuttingDown, Terminated, s.opts.Shutdown, mayTerminate}
}

func (s *Service) stopInstances(env query.Env, in stopInput) (change, error) {
	return s.transit(env.Now, in.IDs, transition{Stopping, Stopped, s.opts.Shutdown, mayStop})
}

func (s *Service) startInstances(env query.Env, in instancesInput) (change, error) {
	return s.transit(env.Now, in.IDs, transition{Pending, Running, s.opts.Boot, mayStart})
}

func mayTerminate(in *instance, current State) error {
	if in.template.NoTerminate && !current.ending() {
		return protected(in, "terminated", "disableApiTermination")
	}
	return nil
}

func mayStop(in *instance, current State) error {
	switch {
	case current == Pending || current.ending():
		return wrongState(in, "stopped")
	case in.template.noStop:
		return protected(in, "stopped", "disableApiStop")
	case in.spot:
		return refuse("UnsupportedOperation",
			"You can't stop the Spot Instance '%s' because it is associated with a one-time Spot Instance request.", in.id)
	}
	return nil
}

func mayStart(in *instance, current State) error {
	switch {
	case current == Stopping || current.ending():
		return wrongState(in, "started")
	case current == Stopped && in.group != "" && !in.held:
		return query.Unmodelled("StartInstances on %s, which the warm pool of the group %s stopped", in.id, query.Quote(in.group))
	}
	return nil
}

func wrongState(in *instance, done string) error {
	return refuse("IncorrectInstanceState", "The instance '%s' is not in a state from which it can be %s.", in.id, done)
}

func protected(in *instance, done, attribute string) error {
	return refuse("OperationNotPermitted",
		"The instance '%s' may not be %s. Modify its '%s' instance attribute and try again.", in.id, done, attribute)
}

type stateChangeXML struct {
	InstanceID                  string
	CurrentState, PreviousState stateXML
}

// transit moves all of the instances or none.
func (s *Service) transit(now time.Time, ids []string, t transition) (change, error) {
	instances, err := findAll(instanceKind, ids, s.instances.find)
	if err != nil {
		return nil, err
	}
	for _, in := range instances {
		if err := t.check(in, in.timeline.at(now)); err != nil {
			return nil, err
		}
	}
	return func() any { return struct{ InstancesSet []stateChangeXML }{s.moveAll(now, instances, t)} }, nil
}

// moveAll leaves alone an instance that is on its way already.
func (s *Service) moveAll(now time.Time, instances []*instance, t transition) []stateChangeXML {
	var members []*instance
	changes := mapped(instances, func(in *instance) stateChangeXML {
		previous := in.timeline.at(now)
		if previous == t.through || previous == t.to {
			return stateChangeXML{in.id, previous.xml(), previous.xml()}
		}
		s.move(in, now, t.through)
		s.move(in, now.Add(t.takes), t.to)
		in.held = t.to == Stopped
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
