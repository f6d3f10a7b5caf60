package ec2

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
)

const groupTagKey = "aws:autoscaling:groupName"

// A terminated instance stays listed for an hour, as in EC2, unless so many follow it that memory would grow.
const (
	rememberFor   = time.Hour
	maxRemembered = 10_000
)

type instance struct {
	resource
	group    string
	typ      string
	subnet   *subnet
	template *Template
	timeline timeline
	volumes  map[int]volumeEdit // by disk; nil until a volume is tagged or deleted
	// launchIndex is its place in its reservation, whose instances are numbered one after another.
	launchIndex int32
	address     [4]byte
	spot        bool
	impaired    bool // its status checks fail, until it stops or recovers
}

// Instance is a copy of what EC2 knows of a machine. Tags and Template are shared: read them only.
type Instance struct {
	ID, Group, Type, Zone, Subnet, ImageID string
	State                                  State
	Spot                                   bool
	Launched                               time.Time
	Template                               *Template
	Tags                                   api.Tags
	PrivateIP, PrivateDNSName              string // only in [Service.Instances]
}

// Launch describes a machine that a group launches.
type Launch struct {
	ID, Group, Type, Zone, Subnet string
	Spot                          bool
	State                         State     // "" means Pending
	Template                      *Template // a launch configuration is a literal with no ID
	Tags                          api.Tags  // never written
}

// Launch records a group's launch in O(1). The instance gets the template's volumes and tags, the given tags, which
// win over the template's, and the tag that names its group. It replaces any instance with the same id.
func (s *Service) Launch(now time.Time, l Launch) {
	s.forget(now)
	if old := s.instances.get(l.ID); old != nil {
		s.move(old, now, Terminated)
		s.instances.delete(old)
	}
	s.add(now, l)
}

func (s *Service) add(now time.Time, l Launch) *instance {
	if l.Template == nil {
		l.Template = &Template{ImageID: StandInImage}
	}
	l.Template = s.withImage(l.Template)
	in := &instance{
		resource: resource{id: l.ID, created: now, tags: s.lastTags.merge(l)},
		group:    l.Group,
		typ:      cmp.Or(l.Type, l.Template.InstanceType, DefaultInstanceType),
		subnet:   s.place(l.Zone, l.Subnet),
		template: l.Template,
		spot:     l.Spot,
	}
	s.instances.add(in)
	s.takeAddress(now, in)
	s.diskOwners.push(in.seq, in)
	s.alive++
	in.timeline.enter(now, Pending)
	s.move(in, now, cmp.Or(l.State, Pending))
	return in
}

// launchTags remembers the tags of the last launch, so that a burst of launches shares one slice.
type launchTags struct {
	group         string
	template      *Template
	given, merged api.Tags
}

func (t *launchTags) merge(l Launch) api.Tags {
	if t.group == l.Group && t.template == l.Template && slices.Equal(t.given, l.Tags) {
		return t.merged
	}
	var system api.Tags
	if l.Group != "" {
		system = append(system, api.Tag{Key: groupTagKey, Value: l.Group})
	}
	if l.Template.ID != "" {
		system = append(system,
			api.Tag{Key: "aws:ec2launchtemplate:id", Value: l.Template.ID},
			api.Tag{Key: "aws:ec2launchtemplate:version", Value: strconv.Itoa(l.Template.Version)})
	}
	*t = launchTags{l.Group, l.Template, l.Tags, l.Template.instanceTags.With(l.Tags...).With(system...)}
	return t.merged
}

// move is the one place where an instance changes state, so that the count of the living stays true.
func (s *Service) move(in *instance, at time.Time, to State) {
	from, _ := in.timeline.last()
	if to.ending() && !from.ending() {
		s.alive--
	}
	if to == Terminated && from != Terminated {
		s.ended = append(s.ended, in)
	}
	in.impaired = in.impaired && to == Running
	in.timeline.enter(at, to)
	s.Feed.note(in, at, to)
}

// SetImpaired makes an instance's status checks fail, or pass again.
func (s *Service) SetImpaired(id string, impaired bool) {
	if in := s.instances.get(id); in != nil {
		last, _ := in.timeline.last()
		in.impaired = impaired && last != Stopped
	}
}

// Mirror records that a group has moved a machine. It is ignored where EC2's own termination has gone further.
func (s *Service) Mirror(now time.Time, id string, state State) {
	in := s.instances.get(id)
	if in == nil {
		return
	}
	current := in.timeline.at(now)
	last, _ := in.timeline.last()
	overtaken := current == Terminated || last.ending() && state != Terminated
	if state != current && !overtaken {
		s.move(in, now, state)
		s.forget(now)
	}
}

// Join records that a group has attached an instance, which takes the given tags.
func (s *Service) Join(id, group string, tags api.Tags) {
	if in := s.instances.get(id); in != nil {
		in.group, in.tags = group, in.tags.With(tags...).With(api.Tag{Key: groupTagKey, Value: group})
	}
}

// Leave records that a group has detached an instance. It keeps running, and loses the tag that names the group.
func (s *Service) Leave(id string) {
	if in := s.instances.get(id); in != nil {
		in.group, in.tags = "", in.tags.Without(groupTagKey)
	}
}

// Alive counts, in O(1), the instances that count against the quota: all but the shutting-down and the terminated.
func (s *Service) Alive() int { return s.alive }

// Instance returns the instance with that id.
func (s *Service) Instance(now time.Time, id string) (Instance, bool) {
	s.forget(now)
	if in := s.instances.get(id); in != nil {
		return in.snapshot(now), true
	}
	return Instance{}, false
}

// Instances returns every instance in order of launch, the recently terminated included.
func (s *Service) Instances(now time.Time) []Instance {
	s.forget(now)
	all := make([]Instance, 0, s.instances.len())
	for _, in := range s.instances.from(0) {
		one := in.snapshot(now)
		if one.State != Terminated {
			one.PrivateIP, one.PrivateDNSName = s.addressOf(in)
		}
		all = append(all, one)
	}
	return all
}

func (in *instance) snapshot(now time.Time) Instance {
	return Instance{
		ID: in.id, Group: in.group, Type: in.typ, Zone: in.subnet.zone.Name, Subnet: in.subnet.id,
		ImageID: in.template.ImageID, State: in.timeline.at(now), Spot: in.spot, Launched: in.created,
		Template: in.template, Tags: in.tags,
	}
}

// forget drops the terminated instances that EC2 would no longer list, in amortised O(log n).
func (s *Service) forget(now time.Time) {
	for len(s.ended) > 0 && s.mayForget(now, s.ended[0]) {
		in := s.ended[0]
		s.ended[0], s.ended = nil, s.ended[1:]
		s.instances.delete(in)
		s.releaseDisks(in)
	}
}

func (s *Service) mayForget(now time.Time, in *instance) bool {
	_, terminated := in.timeline.last()
	excess := len(s.ended) - maxRemembered
	if terminated.After(now) {
		return excess > s.opts.Quota // on a clock that stands still, none ever finishes shutting down
	}
	return excess > 0 || now.Sub(terminated) >= rememberFor
}
