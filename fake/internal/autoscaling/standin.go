package autoscaling

import (
	"cmp"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
)

// A listing names its groups' launch templates and configurations, but doesn't hold them. These make stand-ins.

// standInForSources makes sure that what a listed group launches from exists. Its instances suggest the instance type,
// and the version that $Latest or $Default stands for.
func (s *Service) standInForSources(now time.Time, spec *spec, instances []types.Instance) {
	var instanceType string
	if len(instances) > 0 {
		instanceType = aws.ToString(instances[0].InstanceType)
	}
	standIn := func(listed *types.LaunchTemplateSpecification) *types.LaunchTemplateSpecification {
		if !isNamed(listed) {
			return listed
		}
		numbered := *listed
		if versionOf(listed) == 0 {
			numbered.Version = aws.String(strconv.Itoa(newestVersion(listed, instances)))
		}
		return templateReference(s.standInTemplate(now, &numbered, instanceType), aws.ToString(listed.Version))
	}
	switch mixed := spec.MixedInstancesPolicy; {
	case mixed != nil:
		template := merged(nil, mixed.LaunchTemplate)
		template.LaunchTemplateSpecification = standIn(template.LaunchTemplateSpecification)
		template.Overrides = api.Each(template.Overrides, func(o types.LaunchTemplateOverrides) types.LaunchTemplateOverrides {
			o.LaunchTemplateSpecification = standIn(o.LaunchTemplateSpecification)
			return o
		})
		spec.MixedInstancesPolicy = merged(mixed, &types.MixedInstancesPolicy{LaunchTemplate: template})
	case spec.LaunchTemplate != nil:
		spec.LaunchTemplate = standIn(spec.LaunchTemplate)
	default:
		name := cmp.Or(aws.ToString(spec.LaunchConfigurationName), *spec.AutoScalingGroupName)
		spec.LaunchConfigurationName = s.standInConfiguration(now, name, instanceType).LaunchConfigurationName
	}
}

// newestVersion returns the greatest version of a template among the instances, or 0.
func newestVersion(template *types.LaunchTemplateSpecification, instances []types.Instance) (newest int) {
	for _, instance := range instances {
		used := instance.LaunchTemplate
		if used != nil && aws.ToString(used.LaunchTemplateId) == aws.ToString(template.LaunchTemplateId) {
			newest = max(newest, versionOf(used))
		}
	}
	return newest
}

func isNamed(t *types.LaunchTemplateSpecification) bool {
	return t != nil && aws.ToString(t.LaunchTemplateId)+aws.ToString(t.LaunchTemplateName) != ""
}

// versionOf is 0 unless the version is a number.
func versionOf(t *types.LaunchTemplateSpecification) int {
	version, _ := strconv.ParseUint(aws.ToString(t.Version), 10, 31)
	return int(version)
}

func (s *Service) standInTemplate(now time.Time, t *types.LaunchTemplateSpecification, instanceType string) *ec2.Template {
	id, name := aws.ToString(t.LaunchTemplateId), aws.ToString(t.LaunchTemplateName)
	return s.machines.EnsureTemplate(now, id, name, versionOf(t), instanceType)
}

func (s *Service) standInConfiguration(now time.Time, name, instanceType string) *configuration {
	if s.configurations[name] == nil {
		s.configurations[name] = s.completeConfiguration(now, &types.LaunchConfiguration{
			LaunchConfigurationName: &name, ImageId: aws.String(ec2.StandInImage),
			InstanceType: aws.String(cmp.Or(instanceType, ec2.StandInType)),
		})
	}
	return s.configurations[name]
}
