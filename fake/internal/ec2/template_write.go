package ec2

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/sts"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// EC2's quotas and limits.
const (
	maxTemplates = 5_000
	maxVersions  = 10_000
)

var templateName = regexp.MustCompile(`^[a-zA-Z0-9().\-/_]{3,128}$`)

func checkTemplateName(name string) error {
	return texts.EC2TemplateNameMalformed.If(!templateName.MatchString(name))
}

type templateRef struct{ LaunchTemplateID, LaunchTemplateName string }

func (ref templateRef) check() error {
	return cmp.Or(
		texts.EC2NotBoth.If(ref.LaunchTemplateID != "" && ref.LaunchTemplateName != "", "LaunchTemplateId", "LaunchTemplateName"),
		texts.EC2Missing.If(ref == templateRef{}, "LaunchTemplateId or LaunchTemplateName"),
	)
}

func (ref templateRef) find(c call) (*template, error) {
	if err := ref.check(); err != nil {
		return nil, err
	}
	switch t := c.lookUpTemplate(ref.LaunchTemplateID, ref.LaunchTemplateName); {
	case t != nil:
		return t, nil
	case ref.LaunchTemplateID != "":
		return nil, templateKind.absent(ref.LaunchTemplateID)
	default: // the name is judged only now, since a seeded group's template may have any
		return nil, cmp.Or(checkTemplateName(ref.LaunchTemplateName), texts.EC2TemplateNameNotFound.Err(ref.LaunchTemplateName))
	}
}

type versionRef struct {
	templateRef
	Version string
}

func (ref versionRef) findVersion(c call) (*Template, error) {
	t, err := ref.find(c)
	if err != nil {
		return nil, err
	}
	return t.findVersion(ref.Version)
}

// versionInput is embedded in the inputs that make a version.
type versionInput struct {
	VersionDescription string
	LaunchTemplateData *query.Node
}

func (c call) newVersion(in versionInput, source *query.Node) (*Template, error) {
	if in.LaunchTemplateData == nil && source == nil {
		return nil, texts.EC2Missing.Err("LaunchTemplateData")
	}
	v, err := newTemplate(overlay(source, cmp.Or(in.LaunchTemplateData, &query.Node{})))
	if err != nil {
		return nil, err
	}
	_, err = c.resolveImage(v.ImageID) // IMG-06
	v.description, v.createdBy = in.VersionDescription, sts.CallerARN(c.opts.Account, c.Actor)
	return v, err
}

type createTemplateInput struct {
	versionInput
	LaunchTemplateName string
}

func (c call) createLaunchTemplate(in *createTemplateInput) (change, error) {
	refusal := cmp.Or(
		checkTemplateName(in.LaunchTemplateName),
		texts.EC2TemplateNameTaken.If(c.templatesByName[in.LaunchTemplateName] != nil),
		texts.EC2TooManyTemplates.If(c.templates.len() >= maxTemplates),
	)
	r, tagsErr := c.newResource(templateKind)
	v, err := c.newVersion(in.versionInput, nil)
	return func() any {
		t := c.addTemplate(r, in.LaunchTemplateName, v.createdBy)
		t.addVersion(c.Now, 1, v)
		return templateOutput{t.xml()}
	}, cmp.Or(refusal, tagsErr, err)
}

type templateOutput struct{ LaunchTemplate templateXML }

type createVersionInput struct {
	templateRef
	versionInput
	aliasRequest
	SourceVersion string
}

// aliasRequest asks for an image's id in place of the Systems Manager parameter that a template names.
type aliasRequest struct{ ResolveAlias bool }

// dataXML returns a version's data as a reply shows it.
func (s *Service) dataXML(v *Template, in aliasRequest) (query.XML, error) {
	if !in.ResolveAlias || !v.ByParameter() {
		return v.xml, nil
	}
	id, err := s.resolveImage(v.ImageID)
	err = cmp.Or(err, api.UnmodelledIf(id == v.ImageID, "ResolveAlias on %s, a parameter that it has never had", query.Quote(id)))
	element := func(image string) string { return string(query.AppendElement(nil, "imageId", image)) }
	return query.XML(strings.Replace(string(v.xml), element(v.ImageID), element(id), 1)), err
}

func (c call) createLaunchTemplateVersion(t *template, in *createVersionInput) (_ change, err error) {
	source := &Template{}
	if in.SourceVersion != "" {
		if source, err = t.findVersion(in.SourceVersion); err != nil {
			return nil, err
		}
	}
	v, err := c.newVersion(in.versionInput, source.data)
	if err != nil {
		return nil, err
	}
	data, err := c.dataXML(v, in.aliasRequest)
	return func() any {
		t.addVersion(c.Now, t.lastNumber+1, v)
		c.templateChanged(c.Now, t)
		return struct{ LaunchTemplateVersion versionXML }{c.versionXML(v, data)}
	}, cmp.Or(texts.EC2TooManyVersions.If(len(t.versions) >= maxVersions, maxVersions), err)
}

type modifyTemplateInput struct {
	templateRef
	SetDefaultVersion string
}

func (in modifyTemplateInput) Validate() error {
	return texts.EC2ModifyByIDAndName.If(in.LaunchTemplateID != "" && in.LaunchTemplateName != "")
}

func (c call) modifyLaunchTemplate(t *template, in *modifyTemplateInput) (change, error) {
	n, isNumber := t.number(in.SetDefaultVersion)
	v := t.version(n)
	return func() any {
		if t.defaultVersion != v.Version {
			t.defaultVersion, t.versions[v.Version] = v.Version, v
			c.templateChanged(c.Now, t)
		}
		return templateOutput{t.xml()}
	}, cmp.Or(texts.EC2BadVersion.If(!isNumber), texts.EC2NewDefaultNotFound.If(v == nil, n))
}

func (c call) deleteLaunchTemplate(t *template, _ *templateRef) (change, error) {
	return func() any {
		c.templates.delete(t)
		if c.templatesByName[t.name] == t {
			delete(c.templatesByName, t.name)
		}
		c.templateChanged(c.Now, t)
		return templateOutput{t.xml()}
	}, nil
}

type deleteVersionsInput struct {
	templateRef
	Versions []string `wire:"LaunchTemplateVersion"`
}

type deletedVersionXML struct {
	templateRef
	VersionNumber int
	ResponseError *responseErrorXML
}

type responseErrorXML struct{ Code, Message string }

func newResponseError(err error) *responseErrorXML {
	refusal := api.RefusalIn(err)
	return &responseErrorXML{refusal.Code, refusal.Message}
}

// deleteLaunchTemplateVersions reports by itself a version that does not exist, but fails whole on the default one.
func (c call) deleteLaunchTemplateVersions(t *template, in *deleteVersionsInput) (_ change, err error) {
	numbers := make([]int, len(in.Versions))
	for i, version := range in.Versions {
		if numbers[i], err = strconv.Atoi(version); err != nil {
			return nil, texts.EC2BadVersionToDelete.Err(query.Quote(version))
		}
		if numbers[i] == t.defaultVersion {
			return nil, texts.EC2DeleteDefaultVersion.Err()
		}
	}
	return func() any {
		var out struct {
			Deleted []deletedVersionXML `wire:"successfullyDeletedLaunchTemplateVersionSet"`
			Kept    []deletedVersionXML `wire:"unsuccessfullyDeletedLaunchTemplateVersionSet"`
		}
		for _, n := range numbers {
			x := deletedVersionXML{templateRef{t.id, t.name}, n, nil}
			if t.version(n) == nil {
				x.ResponseError = newResponseError(texts.EC2NoVersionToDelete.Err())
				out.Kept = append(out.Kept, x)
				continue
			}
			t.deleteVersion(n)
			out.Deleted = append(out.Deleted, x)
		}
		if len(out.Deleted) > 0 {
			c.templateChanged(c.Now, t)
		}
		return out
	}, nil
}

// templateChanged tells the groups, which follow $Latest and $Default.
func (s *Service) templateChanged(now time.Time, t *template) {
	s.templatesChanged = true
	s.listener.TemplateChanged(now, t.id)
}
