package autoscaling

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

// defaultSpec has the members of a group that was created with nothing optional (GRP-19).
func (s *Service) defaultSpec(now time.Time) *spec {
	role := s.options.Account.IAM("role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling")
	return &spec{AutoScalingGroup: types.AutoScalingGroup{
		CreatedTime:                      &now,
		DefaultCooldown:                  number(300),
		HealthCheckType:                  aws.String("EC2"),
		HealthCheckGracePeriod:           number(0),
		TerminationPolicies:              []string{asg.PolicyDefault},
		NewInstancesProtectedFromScaleIn: aws.Bool(false),
		ServiceLinkedRoleARN:             &role,
		VPCZoneIdentifier:                aws.String(""),
		LoadBalancerNames:                []string{},
		TargetGroupARNs:                  []string{},
		TrafficSources:                   []types.TrafficSourceIdentifier{},
		EnabledMetrics:                   []types.EnabledMetric{},
		Tags:                             []types.TagDescription{},
		AvailabilityZoneDistribution: &types.AvailabilityZoneDistribution{
			CapacityDistributionStrategy: types.CapacityDistributionStrategyBalancedBestEffort,
		},
		CapacityReservationSpecification: &types.CapacityReservationSpecification{
			CapacityReservationPreference: types.CapacityReservationPreferenceDefault,
		},
		InstanceLifecyclePolicy: &types.InstanceLifecyclePolicy{
			RetentionTriggers: &types.RetentionTriggers{TerminateHookAbandon: types.RetentionActionTerminate},
		},
	}}
}

// amend writes what a Create or an Update sends into a spec that is not yet stored. The rest stays (GRP-12).
func (c *call) amend(spec *spec, in *sdk.UpdateAutoScalingGroupInput) error {
	before := *spec
	overlay(&spec.AutoScalingGroup, in)
	spec.dropCleared()
	if err := c.checkSettings(in); err != nil {
		return err
	}
	if launchSourcesIn(in) == 1 {
		spec.setLaunchSource(in.LaunchConfigurationName, in.LaunchTemplate, in.MixedInstancesPolicy, before.MixedInstancesPolicy)
	}
	if launchSourcesIn(in) == 1 || in.DesiredCapacityType != nil {
		if err := c.resolveRequested(spec, in.LaunchTemplate, in.MixedInstancesPolicy); err != nil {
			return err
		}
	}
	if !placesGroup(in) {
		spec.AvailabilityZones, spec.AvailabilityZoneIds = before.AvailabilityZones, before.AvailabilityZoneIds
	} else if err := c.place(spec, &before, in); err != nil {
		return err
	}
	if launchSourcesIn(in) == 0 && !placesGroup(in) {
		return nil
	}
	return c.checkWithEC2(spec)
}

// dropCleared removes the members that a request has set to their "none" value.
func (p *spec) dropCleared() {
	if toInt(p.DefaultInstanceWarmup) == -1 {
		p.DefaultInstanceWarmup = nil
	}
	if toInt(p.MaxInstanceLifetime) == 0 {
		p.MaxInstanceLifetime = nil
	}
	if policy := p.InstanceMaintenancePolicy; policy != nil && api.ValueOr(policy.MinHealthyPercentage, -1) == -1 {
		p.InstanceMaintenancePolicy = nil
	}
	p.PlacementGroup = optionalString(aws.ToString(p.PlacementGroup))
	if len(p.TerminationPolicies) == 0 {
		p.TerminationPolicies = []string{asg.PolicyDefault}
	}
}

func isLambda(policy string) bool {
	return policy == "Lambda" || strings.HasPrefix(policy, "arn:")
}

func (c *call) checkSettings(in *sdk.UpdateAutoScalingGroupInput) error {
	if policy, found := api.Find(in.TerminationPolicies, isLambda); found {
		return query.Unmodelled("the termination policy %s, which needs Lambda", query.Quote(policy))
	}
	maintenance, reservations := merged(nil, in.InstanceMaintenancePolicy), merged(nil, in.CapacityReservationSpecification)
	half := (api.ValueOr(maintenance.MinHealthyPercentage, -1) == -1) != (api.ValueOr(maintenance.MaxHealthyPercentage, -1) == -1)
	checks := api.Each(strings.Split(api.ValueOr(in.HealthCheckType, "EC2"), ","), strings.TrimSpace)
	check, unknown := firstUnknown(checks, []string{"EC2", "EBS", "ELB", "VPC_LATTICE"})
	preference := reservations.CapacityReservationPreference
	untargeted := preference == types.CapacityReservationPreferenceDefault || preference == types.CapacityReservationPreferenceNone
	return cmp.Or(
		texts.MaintenanceHalfOnCreate.If(half && c.Action == "CreateAutoScalingGroup"),
		texts.MaintenanceHalfOnUpdate.If(half),
		texts.HealthCheckUnknown.If(unknown, query.Quote(check)),
		texts.HealthCheckEC2.If(len(distinct(checks)) > 1 && slices.Contains(checks, "EC2")),
		texts.GracePeriodNegative.If(toInt(in.HealthCheckGracePeriod) < 0),
		texts.ReservationTargetUnused.If(untargeted && reservations.CapacityReservationTarget != nil),
		texts.OneLaunchSource.If(launchSourcesIn(in) > 1),
	)
}

// settings returns the part of the spec that bears on capacity.
func (p *spec) settings() capacity.Settings {
	policies := slices.DeleteFunc(slices.Clone(p.TerminationPolicies), isLambda) // a loaded group may have one
	settings := capacity.Settings{
		Zones:               p.AvailabilityZones,
		Launch:              p.launch.LaunchSpec,
		TerminationPolicies: policies,
		ProtectNew:          aws.ToBool(p.NewInstancesProtectedFromScaleIn),
		GracePeriod:         duration(p.HealthCheckGracePeriod),
		LoadBalancerChecks:  strings.Contains(aws.ToString(p.HealthCheckType), "ELB"),
		Cooldown:            duration(p.DefaultCooldown),
		Warmup:              optional(p.DefaultInstanceWarmup, duration),
		MaxLifetime:         duration(p.MaxInstanceLifetime),
		CapacityRebalance:   aws.ToBool(p.CapacityRebalance),
		DeletionProtection:  asg.DeletionProtection(p.DeletionProtection),
		BalancedOnly: p.AvailabilityZoneDistribution.CapacityDistributionStrategy ==
			types.CapacityDistributionStrategyBalancedOnly,
	}
	if policy := p.InstanceMaintenancePolicy; policy != nil {
		settings.Maintenance = &capacity.Range{Lo: toInt(policy.MinHealthyPercentage), Hi: toInt(policy.MaxHealthyPercentage)}
	}
	if triggers := p.InstanceLifecyclePolicy.RetentionTriggers; triggers != nil {
		settings.RetainAbandoned = triggers.TerminateHookAbandon == types.RetentionActionRetain
	}
	return settings
}
