package autoscaling

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/internal/asg"
)

// Load adds the groups of a listing as they are, or, if any is at fault, none of them.
func (s *Service) Load(now time.Time, groups []types.AutoScalingGroup) error {
	// A dry run in an empty account finds every fault but a clash with what is here.
	options := s.options
	options.Observe = nil
	dryRun := New(options, ec2.New(ec2.Options{
		Account: options.Account, Quota: options.Quota, InstanceTypes: s.machines.InstanceTypes(),
	}))
	if err := eachListed(groups, checkListed); err != nil {
		return err
	}
	for _, account := range []*Service{dryRun, s} {
		account.placeListed(groups)
		err := eachListed(groups, func(listed *types.AutoScalingGroup) error {
			if err := cmp.Or(s.checkNoClash(now, listed), account.checkNoClash(now, listed)); err != nil {
				return err
			}
			return account.load(now, listed)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// placeListed adds a listing's zones and subnets to EC2. A listing doesn't say which subnet is in which zone, so the
// groups with the fewest zones, which leave the least doubt, go first.
func (s *Service) placeListed(groups []types.AutoScalingGroup) {
	byZones := func(a, b types.AutoScalingGroup) int { return len(a.AvailabilityZones) - len(b.AvailabilityZones) }
	for _, listed := range slices.SortedStableFunc(slices.Values(groups), byZones) {
		for i, zone := range listed.AvailabilityZones {
			id := ""
			if len(listed.AvailabilityZoneIds) == len(listed.AvailabilityZones) {
				id = listed.AvailabilityZoneIds[i]
			}
			s.machines.EnsureZone(zone, id)
		}
		var placed spec
		s.spreadSubnets(&placed, splitSubnets(aws.ToString(listed.VPCZoneIdentifier)), listed.AvailabilityZones)
		s.adoptSubnets(&placed)
	}
}

// eachListed stops at the first error, and names the group in it.
func eachListed(groups []types.AutoScalingGroup, visit func(*types.AutoScalingGroup) error) error {
	for i := range groups {
		if err := visit(&groups[i]); err != nil {
			if name := aws.ToString(groups[i].AutoScalingGroupName); name != "" {
				return fmt.Errorf("group %s: %w", query.Quote(name), goError(err))
			}
			return fmt.Errorf("group %d: %w", i+1, goError(err))
		}
	}
	return nil
}

// checkListed makes sure of the members that load relies on.
func checkListed(listed *types.AutoScalingGroup) error {
	switch {
	case aws.ToString(listed.AutoScalingGroupName) == "":
		return errors.New("it has no AutoScalingGroupName")
	case listed.MinSize == nil:
		return errors.New("it has no MinSize")
	case listed.MaxSize == nil:
		return errors.New("it has no MaxSize")
	case listed.DesiredCapacity == nil:
		return errors.New("it has no DesiredCapacity")
	case len(listed.AvailabilityZones) == 0:
		return errors.New("it has no AvailabilityZones")
	case slices.ContainsFunc(listed.Tags, func(t types.TagDescription) bool { return aws.ToString(t.Key) == "" }):
		return errors.New("a tag has no Key")
	case slices.ContainsFunc(listed.SuspendedProcesses, func(p types.SuspendedProcess) bool {
		return aws.ToString(p.ProcessName) == ""
	}):
		return errors.New("a suspended process has no ProcessName")
	case slices.ContainsFunc(listed.TrafficSources, func(t types.TrafficSourceIdentifier) bool { return t.Identifier == nil }):
		return errors.New("a traffic source has no Identifier")
	}
	return nil
}

func (s *Service) checkNoClash(now time.Time, listed *types.AutoScalingGroup) error {
	if s.groups[*listed.AutoScalingGroupName] != nil {
		return errors.New("there is a group of that name already")
	}
	for _, instance := range listed.Instances {
		if _, exists := s.machines.Instance(now, aws.ToString(instance.InstanceId)); exists {
			return fmt.Errorf("instance %s exists already", *instance.InstanceId)
		}
	}
	return nil
}

func (s *Service) load(now time.Time, listed *types.AutoScalingGroup) error {
	g := s.newGroup(*listed.AutoScalingGroupName)
	g.arn = cmp.Or(aws.ToString(listed.AutoScalingGroupARN), g.arn)

	spec, err := s.loadSpec(now, listed)
	if err != nil {
		return err
	}
	opts := capacity.Options{
		Size: capacity.Size{Min: toInt(listed.MinSize), Desired: toInt(listed.DesiredCapacity), Max: toInt(listed.MaxSize)},
	}
	opts.Suspended, spec.SuspendedProcesses = loadSuspensions(listed.SuspendedProcesses)
	if pool := listed.WarmPoolConfiguration; pool != nil && pool.Status != types.WarmPoolStatusPendingDelete {
		opts.WarmPool, spec.reusePolicy = toPool(pool), pool.InstanceReusePolicy
	}
	for _, instance := range listed.Instances {
		if instance.LifecycleState == types.LifecycleStateTerminated || instance.LifecycleState == types.LifecycleStateDetached {
			continue // it has left
		}
		member, err := s.loadInstance(now, g, instance)
		if err != nil {
			return err
		}
		member.Spot = spec.launch.SpotPercent == 100 && spec.launch.OnDemandBase == 0 // a listing doesn't say
		opts.Instances = append(opts.Instances, member)
	}
	if err := s.create(now, g, spec, opts); err != nil || aws.ToString(listed.Status) == "" {
		return err
	}
	return s.apply(now, g, nil, asg.Delete{Force: len(opts.Instances) > 0})
}

func (s *Service) loadSpec(now time.Time, listed *types.AutoScalingGroup) (*spec, error) {
	spec := s.defaultSpec(now)
	spec.AutoScalingGroup = *merged(&spec.AutoScalingGroup, listed)
	spec.Instances, spec.Status, spec.WarmPoolSize = nil, nil, nil
	spec.dropCleared()
	spec.setTags(*listed.AutoScalingGroupName, listed.Tags)
	spec.setTrafficSources([]types.TrafficSourceIdentifier{})
	if err := spec.attach(sourceLists{listed.LoadBalancerNames, listed.TargetGroupARNs, listed.TrafficSources}.all()); err != nil {
		return nil, err
	}

	s.setZones(spec, listed.AvailabilityZones)
	s.spreadSubnets(spec, splitSubnets(*spec.VPCZoneIdentifier), listed.AvailabilityZones)

	for _, instance := range listed.Instances {
		weight, _ := strconv.Atoi(aws.ToString(instance.WeightedCapacity)) // loadInstance refuses a bad one
		api.Put(&spec.listedWeights, aws.ToString(instance.InstanceType), weight)
	}
	s.standInForSources(now, spec, listed.Instances)
	return spec, s.resolveLaunch(spec)
}

// loadSuspensions sets apart the processes that are obsolete or new (PROC-01), which are only shown.
func loadSuspensions(listed []types.SuspendedProcess) (known []capacity.Suspension, obsolete []types.SuspendedProcess) {
	for _, p := range listed {
		process, reason := capacity.Process(aws.ToString(p.ProcessName)), aws.ToString(p.SuspensionReason)
		// A name that differs from a known one only in case is a typo, which package capacity refuses.
		resembles := func(other string) bool { return strings.EqualFold(other, string(process)) }
		if !slices.ContainsFunc(processes, resembles) {
			obsolete = append(obsolete, p)
			continue
		}
		at, _ := query.ParseTime(reason[strings.LastIndexByte(reason, ' ')+1:]) // zero, for now, if there is none
		known = append(known, capacity.Suspension{Process: process, At: at, Automatic: strings.HasPrefix(reason, "Admin")})
	}
	return known, obsolete
}

func (s *Service) loadInstance(now time.Time, g *group, listed types.Instance) (capacity.Instance, error) {
	instance := capacity.Instance{
		ID: aws.ToString(listed.InstanceId), State: capacity.State(listed.LifecycleState),
		Zone: aws.ToString(listed.AvailabilityZone), Type: aws.ToString(listed.InstanceType),
		Protected: aws.ToBool(listed.ProtectedFromScaleIn),
		Unhealthy: strings.EqualFold(aws.ToString(listed.HealthStatus), "Unhealthy"),
	}
	if instance.State == capacity.Quarantined { // the API lists it but gives it no meaning, so there is none to model
		instance.State = capacity.InService
	}
	if text := listed.WeightedCapacity; text != nil {
		var err error
		if instance.Weight, err = strconv.Atoi(*text); err != nil {
			return instance, fmt.Errorf("instance %s has WeightedCapacity %s", instance.ID, query.Quote(*text))
		}
	}
	if instance.Zone != "" {
		s.machines.EnsureZone(instance.Zone, "")
	}
	var from *source
	switch name := aws.ToString(listed.LaunchConfigurationName); {
	case isNamed(listed.LaunchTemplate):
		instance.Source, from = templateSource(s.standInTemplate(now, listed.LaunchTemplate, instance.Type))
	case name != "":
		configuration := s.standInConfiguration(now, name, instance.Type)
		instance.Source, from = configuration.id, configuration.source
	}
	if from != nil {
		g.sources[instance.Source] = from
	}
	return instance, nil
}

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
