// Package autoscaling translates between the Auto Scaling API and package capacity: a request becomes a command, and a
// state or an event becomes a reply in AWS's words. It keeps the settings that have no effect on capacity, and mirrors
// the groups' instances into the EC2 view.
//
// A request starts in operations.go, and reaches its group through apply in group.go. No capacity rule lives here.
package autoscaling

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/elb"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// Version is the API version that Auto Scaling requests carry.
const Version = "2011-01-01"

// Options configures a [Service].
type Options struct {
	Account query.Account
	// Quota is the most instances alive at once.
	Quota     int
	Timing    capacity.Timing
	Assume    capacity.Assumptions
	Balancers *elb.Service
	// Observe, if not nil, hears of every event, in order of time.
	Observe func(group string, e capacity.Event)
}

// Service is Auto Scaling in one account and region. Only [Service.Prepare] is safe for concurrent use.
type Service struct {
	options  Options
	machines *ec2.Service
	now      time.Time

	groups map[string]*group
	names  []string // of groups, sorted
	// departed are the groups that have gone, oldest first. Their activities and stale reads outlast them.
	departed []*group
	agenda   agenda
	members  map[string]membership // by instance id

	configurations        map[string]*configuration
	injections            []*injection
	subnetsAdopted        int
	notifier              *Notifier // set by Notify, before any request
	launchBeforeTerminate bool
	// made counts the things that need an id or a place in the order of creation.
	made int
	// activityChanges counts the changes to every group's activities.
	activityChanges int64
}

// New returns a Service with no groups, whose instances appear in machines.
func New(options Options, machines *ec2.Service) *Service {
	s := &Service{
		options: options, machines: machines,
		groups: map[string]*group{}, members: map[string]membership{}, configurations: map[string]*configuration{},
	}
	machines.Listen(listener{s})
	return s
}

// Group returns the true state of a group.
func (s *Service) Group(name string) (capacity.Group, bool) {
	g := s.groups[name]
	if g == nil {
		return capacity.Group{}, false
	}
	core, _ := g.core.Advance(s.now)
	return core, true
}

// Names returns the names of the groups, sorted.
func (s *Service) Names() []string {
	return slices.Clone(s.names)
}

// GroupOf returns the name of the group that an instance is a member of, or "".
func (s *Service) GroupOf(instanceID string) string {
	if g := s.members[instanceID].group; g != nil {
		return g.name
	}
	return ""
}

// Apply gives a command straight to a group, and has what the API keeps around the group follow it: the list of policies,
// EC2's status checks and the load balancers' health checks. Its refusals are package capacity's.
func (s *Service) Apply(now time.Time, name string, command capacity.Command) error {
	const needsAPI = "%w: this command involves EC2, so send it through the API, as %s"
	g := s.groups[name]
	if g == nil {
		return capacity.ErrNotFound
	}
	switch c := bare(command).(type) {
	case capacity.Update:
		if c.Settings != nil {
			return fmt.Errorf(needsAPI, capacity.ErrInvalid, "UpdateAutoScalingGroup")
		}
	case capacity.StartRefresh:
		if c.Launch != nil {
			return fmt.Errorf(needsAPI, capacity.ErrInvalid, "StartInstanceRefresh")
		}
	case capacity.PutTrackingPolicy:
		if err := c.Policy.Validate(); err != nil {
			return err
		}
		return goError(s.storePolicy(now, g, describeTrackingPolicy(&c.Policy)))
	}
	err := s.apply(now, g, nil, command)
	if c, ok := bare(command).(capacity.Disturb); ok && err == nil {
		s.mirrorChecks(now, c)
	}
	return err
}

// bare returns what a command does, without the pointers and senders around it.
func bare(command capacity.Command) capacity.Command {
	value := reflect.Indirect(reflect.ValueOf(command))
	if !value.IsValid() {
		return nil
	}
	command, _ = value.Interface().(capacity.Command)
	if by, ok := command.(capacity.By); ok {
		return bare(by.Command)
	}
	return command
}
