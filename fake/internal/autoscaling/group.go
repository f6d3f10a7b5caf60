package autoscaling

import (
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/internal/asg"
)

// group is one Auto Scaling group: its state in package capacity, and what the API keeps around that.
type group struct {
	name, arn string
	// key makes the group's ids, and serial is its place in the order of creation.
	key    uint64
	serial int

	core capacity.Group
	spec *spec
	past timeline
	// listing is nil until the group is described, and after many changes.
	listing *memberCache

	// sources are the templates and configurations that the group has launched from.
	sources    map[asg.Source]*source
	activities activityLog
	refreshes  []*refresh // oldest first
	removals   []removal
	// corrections are for the drains of the current step whose length package capacity has wrong.
	corrections []asg.SetDrainTime

	// These hold what package capacity has no use for, by name.
	hooks         map[string]types.LifecycleHook
	schedules     map[string]types.ScheduledUpdateGroupAction
	policies      map[string]types.ScalingPolicy
	notifications map[string][]string // types, by topic
	launches      []launchReceipt     // oldest first
	// pinnedSubnet is where LaunchInstances wants its instances, while it runs.
	pinnedSubnet string

	due time.Time // its place in the agenda
}

// spec is a group's configuration. It is never written to once stored, since stale reads and replies share it.
type spec struct {
	// AutoScalingGroup is what Describe returns, less what the group's state supplies.
	types.AutoScalingGroup
	launch  launch
	subnets map[string][]string // by zone
	// propagated are the tags that new instances get.
	propagated api.Tags
	// listedWeights are those that a loaded group's instances showed, by type.
	listedWeights map[string]int
	// reusePolicy is the warm pool's, which reads back only if it was sent.
	reusePolicy *types.InstanceReusePolicy
}

func (s *Service) newGroup(name string) *group {
	key := s.newKey(name)
	return &group{
		name: name, key: key, serial: s.made,
		arn:     s.arn("autoScalingGroup:%s:autoScalingGroupName/%s", uuid(key), name),
		sources: map[asg.Source]*source{},
	}
}

// create makes g's state from its spec and the rest of opts, and adds it to the account.
func (s *Service) create(now time.Time, g *group, spec *spec, opts capacity.Options) error {
	opts.Settings, opts.Timing, opts.Assume, opts.Seed = spec.settings(), &s.options.Timing, s.options.Assume, g.key
	opts.Conditions = capacity.Conditions{Quota: s.options.Quota, InUse: s.machines.Alive()}
	core, events, err := capacity.New(now, opts)
	if err != nil {
		return err
	}
	spec.AutoScalingGroupName, spec.AutoScalingGroupARN = &g.name, &g.arn
	s.groups[g.name] = g
	at, _ := slices.BinarySearch(s.names, g.name)
	s.names = slices.Insert(s.names, at, g.name)
	g.setSpec(spec)
	s.commit(g, core, events)
	return nil
}

// apply is the one way in which a command reaches a group. If the command is accepted, the group also takes the new
// spec, unless that is nil.
func (s *Service) apply(now time.Time, g *group, spec *spec, command capacity.Command) error {
	core, overdue := s.underConditions(g).Advance(now)
	core, events, err := core.Apply(command)
	if err != nil {
		return err
	}
	if spec != nil {
		g.setSpec(spec)
	}
	s.commit(g, core, append(overdue, events...))
	return nil
}

// commit makes core the group's state, and passes its events on.
func (s *Service) commit(g *group, core capacity.Group, events []capacity.Event) {
	g.core = core
	s.countFailures(g)
	g.activities.reserve(events)
	refreshed := false
	for _, event := range events {
		switch e := event.(type) {
		case capacity.InstanceChanged:
			g.noteChanged(e.Instance.ID)
			s.mirror(g, e)
		case capacity.Activity:
			s.recordActivity(g, e)
		case capacity.Refresh:
			refreshed = g.recordRefresh(e) || refreshed
		case asg.Deleted:
			s.depart(g)
		}
		if s.options.Observe != nil {
			s.options.Observe(g.name, event)
		}
	}
	g.past.add(core.Now(), g)
	s.agenda.update(g)
	if refreshed { // $Latest, or the group's unit, may have moved since the refresh began
		s.followTemplates(core.Now(), g)
	}
	s.correctDrains(g)
}

func (g *group) setSpec(spec *spec) {
	g.spec = spec
	g.addSources(spec)
}

func (g *group) addSources(spec *spec) {
	maps.Copy(g.sources, spec.launch.sources)
	g.listing = nil // it names them
}

// storeSpec stores a spec whose change has no effect on capacity.
func (g *group) storeSpec(now time.Time, spec *spec) {
	g.spec = spec
	g.past.add(now, g)
}

// Bounds on what is remembered of groups that have gone.
const maxDeparted, maxDepartedActivities = 200, 500_000

func (s *Service) depart(g *group) {
	delete(s.groups, g.name)
	at, _ := slices.BinarySearch(s.names, g.name)
	s.names = slices.Delete(s.names, at, at+1)

	kept := 0
	for i, earlier := range slices.Backward(s.departed) {
		earlier.past.trim(g.core.Now())
		if kept += len(earlier.activities.entries); kept > maxDepartedActivities || len(s.departed)-i >= maxDeparted {
			s.departed = slices.Delete(s.departed, 0, i+1)
			break
		}
	}
	s.departed = append(s.departed, g)
}
