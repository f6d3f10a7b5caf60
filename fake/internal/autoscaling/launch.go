package autoscaling

import (
	"cmp"
	"errors"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

// launch is what a group launches, with its templates looked up and its versions resolved.
type launch struct {
	asg.LaunchSpec
	sources map[asg.Source]*source
	// imageless is set if some instance type would have no image to boot, and typeless if the template leaves the type to
	// its own InstanceRequirements.
	imageless, typeless bool
	// broken, if set, is why every launch fails.
	broken string
	// misspelt fail the launches of the instance types whose names EC2 cannot have.
	misspelt []capacity.LaunchFailure
	// withImages holds, by instance type, the templates whose image an override replaces.
	withImages map[string]*ec2.Template
}

// source is a launch template version or a launch configuration, for EC2 and as an instance's description names it.
type source struct {
	template      *ec2.Template
	reference     *types.LaunchTemplateSpecification
	configuration *string
}

func (l *launch) uses(templateID string) bool {
	for id := range l.sources {
		if id.ID == templateID && !id.IsConfiguration {
			return true
		}
	}
	return false
}

// usesParameter reports whether an image is named by a Systems Manager parameter, which a rollback cannot undo (REFR-15).
func (l *launch) usesParameter() bool {
	for _, from := range l.sources {
		if from.template.ByParameter() {
			return true
		}
	}
	return false
}

// suits refuses a warm pool that the template can't serve (WARM-51).
func (l *launch) suits(pool capacity.WarmPool) error {
	unencrypted := pool.State == capacity.WarmedHibernated && !l.sources[l.Source].template.RootEncrypted
	return cmp.Or(texts.PoolNeedsEncryption.If(unencrypted), l.refuseImageParameter("a warm pool"))
}

func launchSourcesIn(in *sdk.UpdateAutoScalingGroupInput) int {
	return count(in.LaunchConfigurationName != nil, in.LaunchTemplate != nil, in.MixedInstancesPolicy != nil)
}

// setLaunchSource replaces the spec's source by the one of the three that is not nil. A mixed policy keeps the parts of
// the one before that it omits.
func (p *spec) setLaunchSource(
	configuration *string, template *types.LaunchTemplateSpecification, mixed, mixedBefore *types.MixedInstancesPolicy,
) {
	if mixed != nil && mixedBefore != nil {
		mixed = &types.MixedInstancesPolicy{
			LaunchTemplate:        merged(mixedBefore.LaunchTemplate, mixed.LaunchTemplate),
			InstancesDistribution: mergedDistribution(mixedBefore.InstancesDistribution, mixed.InstancesDistribution),
		}
	}
	p.LaunchConfigurationName, p.LaunchTemplate, p.MixedInstancesPolicy = configuration, template, mixed
}

// launchesLike reports whether two specs name the same launch source.
func (p *spec) launchesLike(other *spec) bool {
	return reflect.DeepEqual(
		[]any{p.LaunchConfigurationName, p.LaunchTemplate, p.MixedInstancesPolicy},
		[]any{other.LaunchConfigurationName, other.LaunchTemplate, other.MixedInstancesPolicy})
}

// resolveRequested is resolveLaunchable for a request, which sent the template or the policy if they are not nil.
func (s *Service) resolveRequested(
	spec *spec, template *types.LaunchTemplateSpecification, mixed *types.MixedInstancesPolicy,
) error {
	if err := cmp.Or(checkReferences(template, mixed), s.resolveLaunchable(spec)); err != nil {
		return err
	}
	return spec.checkMixed()
}

// resolveLaunchable is resolveLaunch, and refuses templates that the group could not launch from (GRP-29).
func (s *Service) resolveLaunchable(spec *spec) error {
	if err := s.resolveLaunch(spec); err != nil {
		return err
	}
	if spec.launch.typeless {
		return query.Unmodelled("InstanceRequirements in a launch template; give them as an override of a mixed instances policy")
	}
	if spec.launch.imageless {
		return texts.TemplateWithoutImage.Err()
	}
	for _, t := range spec.launch.Types {
		if err := s.machines.CheckInstanceType(t.Name); err != nil { // FAIL-09
			spec.launch.misspelt = append(spec.launch.misspelt,
				capacity.LaunchFailure{InstanceType: t.Name, Message: api.RefusalIn(err).Message})
		}
	}
	for _, from := range spec.launch.sources {
		if spec.launch.Mixed && from.template.Spot {
			return texts.MixedWithSpotTemplate.Err()
		}
	}
	return nil
}

// resolveLaunch looks up what a spec that is not yet stored launches from, and completes its references (GRP-24).
func (s *Service) resolveLaunch(spec *spec) (err error) {
	l := launch{sources: map[asg.Source]*source{}}
	switch {
	case spec.MixedInstancesPolicy != nil:
		spec.MixedInstancesPolicy, err = s.resolveMixed(&l, spec.MixedInstancesPolicy)
	case spec.LaunchTemplate != nil:
		if spec.LaunchTemplate, l.Source, err = s.resolveTemplate(&l, spec.LaunchTemplate); err == nil {
			l.launchPlainly()
		}
	default:
		name := aws.ToString(spec.LaunchConfigurationName)
		if s.configurations[name] == nil {
			return texts.ConfigurationNotFound.Err(name)
		}
		l = s.configurations[name].launch()
	}
	if err != nil {
		return err
	}
	spec.launch = l
	return s.weigh(spec)
}

// launchPlainly has the launch take its instance type and market from its source.
func (l *launch) launchPlainly() {
	template := l.sources[l.Source].template
	l.Types = []asg.InstanceType{{Name: cmp.Or(template.InstanceType, ec2.DefaultInstanceType)}}
	l.imageless, l.typeless = template.ImageID == "", template.ByRequirements
	if template.Spot {
		l.SpotPercent = 100
	}
}

var templateID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^lt-([0-9a-f]{8}|[0-9a-f]{17})$`) })

// resolveTemplate adds a template to the launch's sources, and returns the reference with its id and name filled in.
func (s *Service) resolveTemplate(
	l *launch, given *types.LaunchTemplateSpecification,
) (*types.LaunchTemplateSpecification, asg.Source, error) {
	given = cmp.Or(given, &types.LaunchTemplateSpecification{})
	id, name := aws.ToString(given.LaunchTemplateId), aws.ToString(given.LaunchTemplateName)
	version := cmp.Or(aws.ToString(given.Version), "$Default")
	template, err := s.machines.Template(id, name, version)
	switch {
	case id == "" && name == "":
		err = texts.TemplateIDOrName.Err()
	case version != "$Default" && version != "$Latest" && strings.Trim(version, "0123456789") != "":
		err = texts.TemplateVersionInvalid.Err()
	case err == nil:
	case id != "" && (!templateID().MatchString(id) || strings.Trim(id[len("lt-"):], "0") == ""):
		err = texts.TemplateIDMalformed.Err(id)
	case errors.Is(err, ec2.ErrNoVersion):
		err = texts.TemplateVersionNotFound.Err(cmp.Or(id, name), version)
	default:
		err = texts.TemplateNotFound.Err(cmp.Or(id, name))
	}
	if err != nil {
		return nil, asg.Source{}, err
	}
	l.Floating = l.Floating || strings.HasPrefix(version, "$")
	key, from := templateSource(template)
	l.sources[key] = from
	return templateReference(template, aws.ToString(given.Version)), key, nil
}

func templateSource(t *ec2.Template) (asg.Source, *source) {
	reference := templateReference(t, strconv.Itoa(t.Version))
	id := asg.Source{ID: t.ID, Version: t.Version, TerminationProtected: t.NoTerminate}
	return id, &source{template: t, reference: reference}
}

func templateReference(t *ec2.Template, version string) *types.LaunchTemplateSpecification {
	return &types.LaunchTemplateSpecification{LaunchTemplateId: &t.ID, LaunchTemplateName: &t.Name, Version: optionalString(version)}
}

// weigh gives each instance type its vCPUs or memory as its weight, if that is the group's unit (WT-04).
func (s *Service) weigh(spec *spec) error {
	l, unit := &spec.launch, aws.ToString(spec.DesiredCapacityType)
	if unit == "" || unit == "units" {
		return nil
	}
	if unit != "vcpu" && unit != "memory-mib" {
		return texts.CapacityTypeUnknown.Err(query.Quote(unit))
	}
	for i, t := range l.Types {
		facts, known := s.machines.InstanceType(t.Name)
		switch {
		case !known && spec.listedWeights[t.Name] > 0:
			l.Types[i].Weight = spec.listedWeights[t.Name]
		case !known:
			return query.Unmodelled("the size of instance type %s; add it to Options.InstanceTypes", query.Quote(t.Name))
		case unit == "vcpu":
			l.Types[i].Weight = facts.VCPUs
		default:
			l.Types[i].Weight = facts.MemoryMiB
		}
	}
	return nil
}

// refuseImageParameter refuses a feature that cannot go with an image named by a Systems Manager parameter (IMG-07).
func (l *launch) refuseImageParameter(feature string) error {
	return texts.ImageParameterWith.If(l.usesParameter(), feature)
}
