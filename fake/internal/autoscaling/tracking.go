package autoscaling

import (
	"cmp"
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
	return capacity.TrackingPolicy{
		Name: *p.PolicyName, Metric: metricName(tracking), Target: *tracking.TargetValue,
		DisableScaleIn: aws.ToBool(tracking.DisableScaleIn), Warmup: optional(p.EstimatedInstanceWarmup, duration),
	}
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
func describeTrackingPolicy(p *capacity.TrackingPolicy) *types.ScalingPolicy {
	tracking := &types.TargetTrackingConfiguration{TargetValue: &p.Target, DisableScaleIn: &p.DisableScaleIn}
	metric := cmp.Or(types.MetricType(p.Metric), types.MetricTypeASGAverageCPUUtilization)
	if slices.Contains(metric.Values(), metric) {
		tracking.PredefinedMetricSpecification = &types.PredefinedMetricSpecification{PredefinedMetricType: metric}
	} else {
		tracking.CustomizedMetricSpecification = &types.CustomizedMetricSpecification{
			MetricName: &p.Metric, Namespace: aws.String("asgkit"), Statistic: types.MetricStatisticAverage,
		}
	}
	policy := newPolicy()
	policy.PolicyName, policy.PolicyType, policy.TargetTrackingConfiguration = &p.Name, aws.String(targetTracking), tracking
	if p.Warmup != nil {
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
	policy := toTrackingPolicy(p)
	p.TargetTrackingConfiguration, policy.HighAlarm = &tracking, s.addAlarm(g, p, "High")
	if !policy.DisableScaleIn {
		policy.LowAlarm = s.addAlarm(g, p, "Low")
	}
	if !*p.Enabled {
		s.stopTracking(now, g, *p.PolicyName)
		return nil
	}
	return s.apply(now, g, nil, capacity.PutTrackingPolicy{Policy: policy})
}

// addAlarm returns the name of the alarm that it adds to the policy.
func (s *Service) addAlarm(g *group, p *types.ScalingPolicy, side string) string {
	name := fmt.Sprintf("TargetTracking-%s-Alarm%s-%s", g.name, side, uuid(s.newKey(side)))
	arn := s.options.Account.ARN("cloudwatch", "alarm:"+name)
	p.Alarms = append(p.Alarms, types.Alarm{AlarmName: &name, AlarmARN: &arn})
	return name
}

// stopTracking takes the named policy from the group.
func (s *Service) stopTracking(now time.Time, g *group, name string) {
	_ = s.apply(now, g, nil, asg.Remove[capacity.TrackingPolicy]{Name: name}) // refused if the group doesn't have it
}
