package ec2

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

var templatePages = pageLimits{min: 1, max: 200, always: true}

type templateXML struct {
	templateRef
	CreateTime                                time.Time
	CreatedBy                                 string
	DefaultVersionNumber, LatestVersionNumber int
	TagSet                                    []Tag
}

func (t *template) xml() templateXML {
	return templateXML{templateRef{t.id, t.name}, t.created, t.createdBy, t.defaultVersion, t.latestVersion, t.tags}
}

type describeTemplatesInput struct {
	listRequest
	managedRequest
	IDs   []string `wire:"LaunchTemplateId"`
	Names []string `wire:"LaunchTemplateName"`
}

func (in describeTemplatesInput) validate() error {
	if len(in.IDs) > 0 && len(in.Names) > 0 {
		return texts.EC2NotBoth.Err("LaunchTemplateId", "LaunchTemplateName")
	}
	return nil
}

func (s *Service) describeLaunchTemplates(r reading, in describeTemplatesInput) (any, error) {
	l := listing[*template]{
		what: "launch templates", kind: templateKind, limits: templatePages,
		filters: filters[*template]{
			tags:   func(t *template) []Tag { return t.tags },
			fields: map[string]func(*template) string{"launch-template-name": func(t *template) string { return t.name }},
		},
		find: s.templates.find, from: s.templates.from,
		visible: func(t *template) bool { return t.existedAt(r.at) },
	}
	ids := slices.Clone(in.IDs)
	for _, name := range in.Names {
		t := s.templatesByName[name]
		if t == nil || !t.existedAt(r.at) {
			return nil, cmp.Or(checkTemplateName(name), texts.EC2TemplateNamesNotFound.Err())
		}
		ids = append(ids, t.id)
	}
	templates, next, err := l.list(r, in.listRequest, ids)
	return struct {
		LaunchTemplates []templateXML
		NextToken       string
	}{mapped(templates, (*template).xml), next}, err
}

type versionXML struct {
	templateRef
	VersionNumber                 int
	VersionDescription, CreatedBy string
	CreateTime                    time.Time
	DefaultVersion                bool
	LaunchTemplateData            query.XML `wire:",keepempty"`
}

func (s *Service) isDefault(v *Template) bool {
	t, ok := s.templates.find(v.ID)
	return ok && t.defaultVersion == v.Version
}

func (s *Service) versionXML(v *Template, data query.XML) versionXML {
	return versionXML{templateRef{v.ID, v.Name}, v.Version, v.description, v.createdBy, v.created, s.isDefault(v), data}
}

type describeVersionsInput struct {
	listRequest
	managedRequest
	aliasRequest
	templateRef
	Versions               []string `wire:"LaunchTemplateVersion"`
	MinVersion, MaxVersion string
}

func (s *Service) describeLaunchTemplateVersions(r reading, in describeVersionsInput) (any, error) {
	from, err := s.versionsAskedFor(in)
	if err != nil {
		return nil, err
	}
	versions, next, err := listing[*Template]{
		what: "launch template versions", limits: templatePages, from: from,
		filters: filters[*Template]{fields: map[string]func(*Template) string{
			"image-id":           func(v *Template) string { return v.ImageID },
			"instance-type":      func(v *Template) string { return v.InstanceType },
			"is-default-version": func(v *Template) string { return strconv.FormatBool(s.isDefault(v)) },
		}},
	}.list(r, in.listRequest, nil)
	described := make([]versionXML, len(versions))
	for i, v := range versions {
		data, aliasErr := s.dataXML(v, in.aliasRequest)
		described[i], err = s.versionXML(v, data), cmp.Or(err, aliasErr)
	}
	return struct {
		LaunchTemplateVersionSet []versionXML
		NextToken                string
	}{described, next}, err
}

type versionSource func(start uint64) iter.Seq2[uint64, *Template]

func (s *Service) versionsAskedFor(in describeVersionsInput) (versionSource, error) {
	if in.templateRef == (templateRef{}) {
		return s.aliasedVersions(in.Versions)
	}
	t, err := s.findTemplate(in.templateRef)
	if err != nil {
		return nil, err
	}
	lowest, ok := t.number(cmp.Or(in.MinVersion, "0"))
	if !ok {
		return nil, texts.EC2BadVersion.Err()
	}
	highest, ok := t.number(cmp.Or(in.MaxVersion, latestAlias))
	if !ok {
		return nil, texts.EC2BadVersion.Err()
	}
	chosen := t.versions
	if len(in.Versions) > 0 {
		chosen = map[int]*Template{}
		for _, version := range in.Versions {
			v, err := t.findVersion(version)
			if err != nil {
				return nil, err
			}
			chosen[v.Version] = v
		}
	}
	return func(start uint64) iter.Seq2[uint64, *Template] {
		return func(yield func(uint64, *Template) bool) {
			for _, n := range slices.Backward(slices.Sorted(maps.Keys(chosen))) { // newest first
				position := math.MaxUint32 - uint64(n)
				if v := chosen[n]; v != nil && position >= start && n >= lowest && n <= highest && !yield(position, v) {
					return
				}
			}
		}
	}, nil
}

// aliasedVersions lists the default or the latest version, or both, of every template.
func (s *Service) aliasedVersions(aliases []string) (versionSource, error) {
	notAlias := func(version string) bool { return version != defaultAlias && version != latestAlias }
	if len(aliases) == 0 {
		return nil, texts.EC2NoVersionsNamed.Err()
	}
	if slices.ContainsFunc(aliases, notAlias) {
		return nil, texts.EC2VersionsOfNoTemplate.Err()
	}
	wantDefault, wantLatest := slices.Contains(aliases, defaultAlias), slices.Contains(aliases, latestAlias)
	return func(start uint64) iter.Seq2[uint64, *Template] {
		return func(yield func(uint64, *Template) bool) {
			for seq, t := range s.templates.from(start / 2) {
				if wantDefault && 2*seq >= start && !yield(2*seq, t.version(t.defaultVersion)) {
					return
				}
				listed := wantDefault && 2*seq >= start && t.latestVersion == t.defaultVersion
				if wantLatest && !listed && !yield(2*seq+1, t.version(t.latestVersion)) {
					return
				}
			}
		}
	}, nil
}
