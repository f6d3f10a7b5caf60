package autoscaling

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

// toTrackingPolicy takes a policy whose metric has been checked.
func toTrackingPolicy(p *types.ScalingPolicy) capacity.TrackingPolicy {
	tracking := p.TargetTrackingConfiguration
	policy := capacity.TrackingPolicy{
		Name: *p.PolicyName, Metric: metricName(tracking), Target: *tracking.TargetValue,
		DisableScaleIn: aws.ToBool(tracking.DisableScaleIn), Warmup: optional(p.EstimatedInstanceWarmup, duration),
	}
	if len(p.Alarms) > 0 {
		policy.HighAlarm = *p.Alarms[0].AlarmName
	}
	if len(p.Alarms) > 1 {
		policy.LowAlarm = *p.Alarms[1].AlarmName
	}
	return policy
}

// metricName is the name by which a test sets the metric: its predefined type, its own name, or the id of the query
// that returns data.
func metricName(tracking *types.TargetTrackingConfiguration) string {
	if predefined := tracking.PredefinedMetricSpecification; predefined != nil {
		return string(predefined.PredefinedMetricType)
	}
	for _, q := range tracking.CustomizedMetricSpecification.Metrics {
		if trackingQuery(q).returnsData() {
			return *q.Id
		}
	}
	return aws.ToString(tracking.CustomizedMetricSpecification.MetricName)
}

// describeTrackingPolicy is how a policy that did not come through the API reads back. Without a metric, it tracks CPU.
func describeTrackingPolicy(g *group, p *capacity.TrackingPolicy) types.ScalingPolicy {
	tracking := &types.TargetTrackingConfiguration{TargetValue: &p.Target, DisableScaleIn: &p.DisableScaleIn}
	switch metric := types.MetricType(p.Metric); {
	case metric == "":
		metric = types.MetricTypeASGAverageCPUUtilization
		fallthrough
	case slices.Contains(metric.Values(), metric):
		tracking.PredefinedMetricSpecification = &types.PredefinedMetricSpecification{PredefinedMetricType: metric}
	default:
		tracking.CustomizedMetricSpecification = &types.CustomizedMetricSpecification{
			MetricName: &p.Metric, Namespace: aws.String("asgkit"), Statistic: types.MetricStatisticAverage,
		}
	}
	policy := newPolicy()
	policy.AutoScalingGroupName, policy.PolicyName, policy.PolicyType = &g.name, &p.Name, aws.String(targetTracking)
	if policy.TargetTrackingConfiguration = tracking; p.Warmup != nil {
		policy.EstimatedInstanceWarmup = seconds(*p.Warmup)
	}
	return policy
}

// track gives a tracking policy its alarms (TRACK-01, TRACK-09), and, unless it is disabled, hands it to the group.
func (s *Service) track(now time.Time, g *group, p *types.ScalingPolicy) error {
	tracking := *p.TargetTrackingConfiguration
	tracking.DisableScaleIn = aws.Bool(aws.ToBool(tracking.DisableScaleIn))
	for name, other := range g.policies {
		if theirs := other.TargetTrackingConfiguration; theirs != nil && name != *p.PolicyName &&
			reflect.DeepEqual(theirs.PredefinedMetricSpecification, tracking.PredefinedMetricSpecification) &&
			reflect.DeepEqual(theirs.CustomizedMetricSpecification, tracking.CustomizedMetricSpecification) {
			return texts.PolicySameMetric.Err()
		}
	}
	p.TargetTrackingConfiguration, p.Alarms = &tracking, []types.Alarm{s.newAlarm(g, "High")}
	if !*tracking.DisableScaleIn {
		p.Alarms = append(p.Alarms, s.newAlarm(g, "Low"))
	}
	if !*p.Enabled {
		return s.stopTracking(now, g, *p.PolicyName)
	}
	return s.apply(now, g, nil, capacity.PutTrackingPolicy{Policy: toTrackingPolicy(p)})
}

func (s *Service) newAlarm(g *group, side string) types.Alarm {
	name := fmt.Sprintf("TargetTracking-%s-Alarm%s-%s", g.name, side, uuid(s.newKey(side)))
	arn := s.options.Account.ARN("cloudwatch", "alarm:"+name)
	return types.Alarm{AlarmName: &name, AlarmARN: &arn}
}

// stopTracking takes the named policy from the group, if the group has it.
func (s *Service) stopTracking(now time.Time, g *group, name string) error {
	if !slices.ContainsFunc(g.core.TrackingPolicies(), func(p capacity.TrackingPolicy) bool { return p.Name == name }) {
		return nil
	}
	return s.apply(now, g, nil, asg.DeleteTrackingPolicy{Name: name})
}
