package ec2

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

var templatePages = pageLimits{min: 1, max: 200, always: true}

type templateXML struct {
	templateRef
	CreateTime                                time.Time
	CreatedBy                                 string
	DefaultVersionNumber, LatestVersionNumber int
	TagSet                                    api.Tags
}

func (t *template) xml() templateXML {
	return templateXML{templateRef{t.id, t.name}, t.created, t.createdBy, t.defaultVersion, t.latestVersion, t.tags}
}

type describeTemplatesInput struct {
	listInput
	LaunchTemplateName []string
}

func (c call) describeLaunchTemplates(in *describeTemplatesInput) (any, error) {
	if len(in.LaunchTemplateID) > 0 && len(in.LaunchTemplateName) > 0 {
		return nil, texts.EC2NotBoth.Err("LaunchTemplateId", "LaunchTemplateName")
	}
	asked := in.listInput
	for _, name := range in.LaunchTemplateName {
		t := c.templatesByName[name]
		if t == nil || !t.existedAt(c.asOf()) {
			return nil, cmp.Or(checkTemplateName(name), texts.EC2TemplateNamesNotFound.Err())
		}
		asked.LaunchTemplateID = append(asked.LaunchTemplateID, t.id)
	}
	l := tableListing("LaunchTemplates", templateKind, &c.templates, (*template).xml)
	l.limits = templatePages
	return l.describe(c, &asked)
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
	return s.templates.get(v.ID).defaultVersion == v.Version
}

func (s *Service) versionXML(v *Template, data query.XML) versionXML {
	return versionXML{templateRef{v.ID, v.Name}, v.Version, v.description, v.createdBy, v.created, s.isDefault(v), data}
}

type describeVersionsInput struct {
	pageInput
	aliasRequest
	templateRef
	Versions               []string `wire:"LaunchTemplateVersion"`
	MinVersion, MaxVersion string
}

func (c call) describeLaunchTemplateVersions(in *describeVersionsInput) (any, error) {
	from, err := c.versionsAskedFor(in)
	if err != nil {
		return nil, err
	}
	var aliasErr error
	output, err := listing[Template, versionXML]{
		set: "LaunchTemplateVersionSet", limits: templatePages, from: from,
		fields: map[string]func(*Template) string{
			"image-id":           func(v *Template) string { return v.ImageID },
			"instance-type":      func(v *Template) string { return v.InstanceType },
			"is-default-version": func(v *Template) string { return strconv.FormatBool(c.isDefault(v)) },
		},
		show: func(v *Template) versionXML {
			data, err := c.dataXML(v, in.aliasRequest)
			aliasErr = cmp.Or(aliasErr, err)
			return c.versionXML(v, data)
		},
	}.describe(c, &listInput{pageInput: in.pageInput})
	return output, cmp.Or(err, aliasErr)
}

func (c call) versionsAskedFor(in *describeVersionsInput) (source[Template], error) {
	if in.templateRef == (templateRef{}) {
		return c.aliasedVersions(in.Versions)
	}
	t, err := in.find(c)
	if err != nil {
		return nil, err
	}
	lowest, lowestOK := t.number(cmp.Or(in.MinVersion, "0"))
	highest, highestOK := t.number(cmp.Or(in.MaxVersion, latestAlias))
	if !lowestOK || !highestOK {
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
	var listed sequence[Template]
	for _, n := range slices.Backward(slices.Sorted(maps.Keys(chosen))) { // newest first
		if n >= lowest && n <= highest {
			listed.push(math.MaxUint32-uint64(n), chosen[n])
		}
	}
	return listed.from, nil
}

// aliasedVersions lists the default or the latest version, or both, of every template.
func (s *Service) aliasedVersions(aliases []string) (source[Template], error) {
	notAlias := func(version string) bool { return version != defaultAlias && version != latestAlias }
	refusal := cmp.Or(
		texts.EC2NoVersionsNamed.If(len(aliases) == 0),
		texts.EC2VersionsOfNoTemplate.If(slices.ContainsFunc(aliases, notAlias)),
	)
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
	}, refusal
}
