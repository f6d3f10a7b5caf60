package ec2

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/sts"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// EC2's quotas and limits.
const (
	maxTemplates         = 5_000
	maxVersions          = 10_000
	maxVersionsInADelete = 200
	maxDescriptionLength = 255
)

var templateName = regexp.MustCompile(`^[a-zA-Z0-9().\-/_]{3,128}$`)

type templateRef struct{ LaunchTemplateID, LaunchTemplateName string }

func (ref templateRef) check() error {
	switch id, name := ref.LaunchTemplateID, ref.LaunchTemplateName; {
	case id != "" && name != "":
		return texts.EC2NotBoth.Err("LaunchTemplateId", "LaunchTemplateName")
	case id == "" && name == "":
		return missing("LaunchTemplateId or LaunchTemplateName")
	}
	return nil
}

func (s *Service) findTemplate(ref templateRef) (*template, error) {
	if err := ref.check(); err != nil {
		return nil, err
	}
	switch t := s.lookUpTemplate(ref.LaunchTemplateID, ref.LaunchTemplateName); {
	case t != nil:
		return t, nil
	case ref.LaunchTemplateID != "":
		return nil, templateKind.absent(ref.LaunchTemplateID)
	default:
		return nil, templateNameKind.absent(ref.LaunchTemplateName)
	}
}

type versionRef struct {
	templateRef
	Version string
}

func (s *Service) findVersion(ref versionRef) (*Template, error) {
	t, err := s.findTemplate(ref.templateRef)
	if err != nil {
		return nil, err
	}
	return t.findVersion(ref.Version)
}

// versionInput is embedded in the inputs that make a version.
type versionInput struct {
	idempotent
	VersionDescription string
	LaunchTemplateData *query.Node
}

func (s *Service) newVersion(env query.Env, in versionInput, source *query.Node) (*Template, error) {
	if in.LaunchTemplateData == nil && source == nil {
		return nil, missing("LaunchTemplateData")
	}
	if utf8.RuneCountInString(in.VersionDescription) > maxDescriptionLength {
		return nil, invalidValue("VersionDescription is longer than %d characters.", maxDescriptionLength)
	}
	v, err := newTemplate(overlay(source, cmp.Or(in.LaunchTemplateData, &query.Node{})))
	if err != nil {
		return nil, err
	}
	v.description, v.createdBy = in.VersionDescription, sts.CallerARN(s.opts.Account, env.Actor)
	return v, nil
}

type createTemplateInput struct {
	request
	versionInput
	tagOnCreate
	LaunchTemplateName string
}

func (s *Service) createLaunchTemplate(env query.Env, in createTemplateInput) (change, error) {
	switch name := in.LaunchTemplateName; {
	case name == "":
		return nil, missing("LaunchTemplateName")
	case !templateName.MatchString(name):
		return nil, refuse("InvalidLaunchTemplateName.MalformedException", "The launch template name %s is invalid. It "+
			"must be between 3 and 128 characters, and may contain letters, numbers, and the following characters: "+
			"- ( ) . / _.", query.Quote(name))
	case s.templatesByName[name] != nil:
		return nil, refuse("InvalidLaunchTemplateName.AlreadyExistsException",
			"Launch template name %s already in use.", name)
	case s.templates.len() >= maxTemplates:
		return nil, refuse("LaunchTemplateLimitExceeded", "A region holds at most %d launch templates.", maxTemplates)
	}
	tags, err := in.tags(templateKind)
	if err != nil {
		return nil, err
	}
	v, err := s.newVersion(env, in.versionInput, nil)
	if err != nil {
		return nil, err
	}
	return func() any {
		t := s.addTemplate(env.Now, "", in.LaunchTemplateName)
		t.tags, t.createdBy = tags, v.createdBy
		t.addVersion(env.Now, 1, v)
		return templateOutput{t.xml()}
	}, nil
}

type templateOutput struct{ LaunchTemplate templateXML }

type createVersionInput struct {
	request
	templateRef
	versionInput
	aliasRequest
	SourceVersion string
}

// aliasRequest asks for an image's id in place of the Systems Manager parameter that a template names.
type aliasRequest struct{ ResolveAlias bool }

func (in aliasRequest) checkAlias(v *Template) error {
	if in.ResolveAlias && strings.HasPrefix(v.ImageID, "resolve:ssm:") {
		return query.Unmodelled("ResolveAlias on %s, a Systems Manager parameter", query.Quote(v.ImageID))
	}
	return nil
}

func (s *Service) createLaunchTemplateVersion(env query.Env, in createVersionInput) (change, error) {
	t, err := s.findTemplate(in.templateRef)
	if err != nil {
		return nil, err
	}
	if len(t.versions) >= maxVersions {
		return nil, refuse("LaunchTemplateVersionLimitExceeded", "A launch template has at most %d versions.", maxVersions)
	}
	source := &Template{}
	if in.SourceVersion != "" {
		if source, err = t.findVersion(in.SourceVersion); err != nil {
			return nil, err
		}
	}
	v, err := s.newVersion(env, in.versionInput, source.data)
	if err != nil {
		return nil, err
	}
	if err := in.checkAlias(v); err != nil {
		return nil, err
	}
	return func() any {
		t.addVersion(env.Now, t.lastNumber+1, v)
		s.listener.TemplateChanged(env.Now, t.id)
		return struct{ LaunchTemplateVersion versionXML }{s.versionXML(v)}
	}, nil
}

type modifyTemplateInput struct {
	request
	idempotent
	templateRef
	SetDefaultVersion string
}

func (s *Service) modifyLaunchTemplate(env query.Env, in modifyTemplateInput) (change, error) {
	t, err := s.findTemplate(in.templateRef)
	if err != nil {
		return nil, err
	}
	v, err := t.findVersion(in.SetDefaultVersion)
	if err != nil {
		return nil, err
	}
	return func() any {
		if t.defaultVersion != v.Version {
			t.defaultVersion, t.versions[v.Version] = v.Version, v
			s.listener.TemplateChanged(env.Now, t.id)
		}
		return templateOutput{t.xml()}
	}, nil
}

type deleteTemplateInput struct {
	request
	templateRef
}

func (s *Service) deleteLaunchTemplate(env query.Env, in deleteTemplateInput) (change, error) {
	t, err := s.findTemplate(in.templateRef)
	if err != nil {
		return nil, err
	}
	return func() any {
		s.templates.delete(&t.resource)
		if s.templatesByName[t.name] == t {
			delete(s.templatesByName, t.name)
		}
		s.listener.TemplateChanged(env.Now, t.id)
		return templateOutput{t.xml()}
	}, nil
}

type deleteVersionsInput struct {
	request
	templateRef
	Versions []string `wire:"LaunchTemplateVersion"`
}

func (in deleteVersionsInput) validate() error {
	if len(in.Versions) == 0 {
		return missing("LaunchTemplateVersion")
	}
	if len(in.Versions) > maxVersionsInADelete {
		return invalidValue("At most %d versions can be deleted in one call.", maxVersionsInADelete)
	}
	return nil
}

type deletedVersionXML struct {
	templateRef
	VersionNumber int
	ResponseError *responseErrorXML
}

type responseErrorXML struct{ Code, Message string }

// deleteLaunchTemplateVersions succeeds or fails for each version by itself.
func (s *Service) deleteLaunchTemplateVersions(env query.Env, in deleteVersionsInput) (change, error) {
	t, err := s.findTemplate(in.templateRef)
	if err != nil {
		return nil, err
	}
	numbers := make([]int, len(in.Versions))
	for i, version := range in.Versions {
		if numbers[i], err = strconv.Atoi(version); err != nil {
			return nil, invalidValue("The version to delete must be a number, not %s.", query.Quote(version))
		}
	}
	return func() any {
		var out struct {
			Deleted []deletedVersionXML `wire:"successfullyDeletedLaunchTemplateVersionSet"`
			Kept    []deletedVersionXML `wire:"unsuccessfullyDeletedLaunchTemplateVersionSet"`
		}
		for _, n := range numbers {
			x := deletedVersionXML{templateRef{t.id, t.name}, n, t.whyKeep(n)}
			if x.ResponseError != nil {
				out.Kept = append(out.Kept, x)
				continue
			}
			t.deleteVersion(n)
			out.Deleted = append(out.Deleted, x)
		}
		if len(out.Deleted) > 0 {
			s.listener.TemplateChanged(env.Now, t.id)
		}
		return out
	}, nil
}

func (t *template) whyKeep(n int) *responseErrorXML {
	switch {
	case t.version(n) == nil:
		return &responseErrorXML{"launchTemplateVersionDoesNotExist", "The launch template version does not exist."}
	case n == t.defaultVersion:
		return &responseErrorXML{"unexpectedError", "The default version cannot be deleted."}
	}
	return nil
}
