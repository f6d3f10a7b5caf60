package ec2

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/sts"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// Errors of Service.Template.
var (
	ErrNoTemplate = errors.New("no such launch template")
	ErrNoVersion  = errors.New("no such launch template version")
)

const (
	latestAlias  = "$Latest"
	defaultAlias = "$Default"

	// StandInImage is the image of templates and launch configurations that stand in for real ones.
	StandInImage = "ami-0123456789abcdef0"
	// StandInType is their instance type, unless one is given.
	StandInType = "m5.large"
)

// Template is one version of a launch template. It never changes.
type Template struct {
	ID, Name               string
	Version                int
	ImageID, InstanceType  string
	Spot, RootEncrypted    bool
	SpotPrice              string // the most that is offered, if given
	Devices                []BlockDevice
	ByRequirements         bool // it has InstanceRequirements in place of a type
	KeyName                string
	SecurityGroups         []string // ids or names
	Profile                InstanceProfile
	NoTerminate, Monitored bool

	description, createdBy string
	created                time.Time
	data                   *query.Node
	xml                    query.XML

	instanceTags, volumeTags api.Tags
	zone, subnetID           string
	clientToken              string // of the RunInstances call that these settings were made for
	noStop, persistentSpot   bool
	secondary                []string    // the subnets and security groups of its other network interfaces
	imageRoot                BlockDevice // in the settings of a launch
	unlaunchable             error       // a fault in its data that EC2 finds only at a launch
}

// template is a launch template with its versions.
type template struct {
	resource
	name, createdBy string
	versions        map[int]*Template // nil for a deleted version up to implied
	defaultVersion  int
	latestVersion   int
	lastNumber      int // numbers are not used again after a version is deleted
	// Versions up to implied exist even without an entry, as copies of standIn: a loaded group may be on version 900.
	implied int
	standIn *Template
}

// number returns the number that a version or an alias stands for.
func (t *template) number(version string) (int, bool) {
	switch version {
	case "", defaultAlias:
		return t.defaultVersion, true
	case latestAlias:
		return t.latestVersion, true
	}
	n, err := strconv.ParseUint(version, 10, 31)
	return int(n), err == nil
}

func (t *template) version(n int) *Template {
	v, listed := t.versions[n]
	if !listed && n >= 1 && n <= t.implied {
		implied := *t.standIn
		implied.Version = n
		return &implied
	}
	return v
}

func (t *template) findVersion(version string) (*Template, error) {
	n, isNumber := t.number(version)
	if v := t.version(n); isNumber && v != nil {
		return v, nil
	}
	return nil, cmp.Or(texts.EC2BadVersion.If(!isNumber), texts.EC2VersionNotFound.Err(n, t.id))
}

// addVersion gives v, which nothing else has seen yet, its place as version n.
func (t *template) addVersion(now time.Time, n int, v *Template) {
	v.ID, v.Name, v.Version, v.created = t.id, t.name, n, now
	t.versions[n] = v
	t.defaultVersion = cmp.Or(t.defaultVersion, n)
	t.latestVersion, t.lastNumber = max(t.latestVersion, n), max(t.lastNumber, n)
}

func (t *template) deleteVersion(n int) {
	if delete(t.versions, n); n <= t.implied {
		t.versions[n] = nil
	}
	for t.version(t.latestVersion) == nil { // the default one is never deleted
		t.latestVersion--
	}
}

// addTemplate returns a template with no version yet. An empty id is made up; an empty name is the id.
func (s *Service) addTemplate(r resource, name, createdBy string) *template {
	if r.id == "" {
		r.id = newID(&s.ids, templateKind, &s.templates)
	}
	t := s.templates.add(&template{resource: r, name: cmp.Or(name, r.id), createdBy: createdBy, versions: map[int]*Template{}})
	s.templatesByName[t.name] = cmp.Or(s.templatesByName[t.name], t)
	return t
}

func (s *Service) lookUpTemplate(id, name string) *template {
	if id != "" {
		return s.templates.get(id)
	}
	return s.templatesByName[name]
}

// Template resolves a reference by id or, if that is empty, by name. version is "", "$Default", "$Latest" or a number.
func (s *Service) Template(id, name, version string) (*Template, error) {
	t := s.lookUpTemplate(id, name)
	if t == nil {
		return nil, fmt.Errorf("%w: %s", ErrNoTemplate, query.Quote(cmp.Or(id, name)))
	}
	v, err := t.findVersion(version)
	if err != nil {
		return nil, fmt.Errorf("%w: %s of %s", ErrNoVersion, query.Quote(version), t.id)
	}
	return v, nil
}

// EnsureTemplate returns a version for a seeded or loaded group, making a stand-in if it does not exist. Either id or
// name may be empty, and version 0 means the default. Every earlier version then resolves too, at no cost, though only
// those asked for here are listed. A new template's default is the first version asked for.
func (s *Service) EnsureTemplate(now time.Time, id, name string, version int, instanceType string) *Template {
	t := s.lookUpTemplate(id, name)
	if t == nil {
		t = s.addTemplate(resource{id: id, created: now}, name, sts.CallerARN(s.opts.Account, ""))
	}
	if version < 1 {
		version = max(t.defaultVersion, 1)
	}
	if v := t.versions[version]; v != nil {
		return v
	}
	v := newStandIn(cmp.Or(instanceType, StandInType))
	v.createdBy = t.createdBy
	t.addVersion(now, version, v)
	t.implied, t.standIn = max(t.implied, version), v
	return v
}

func newStandIn(instanceType string) *Template {
	xml := query.AppendElement(query.AppendElement(nil, "imageId", StandInImage), "instanceType", instanceType)
	return &Template{
		ImageID: StandInImage, InstanceType: instanceType, xml: query.XML(xml),
		data: &query.Node{Children: []*query.Node{
			{Name: "ImageId", Value: StandInImage}, {Name: "InstanceType", Value: instanceType},
		}},
	}
}
