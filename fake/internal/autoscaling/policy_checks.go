package autoscaling

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

func checkPolicyTypes(kinds ...string) error {
	known := []string{simpleScaling, stepScaling, targetTracking, predictiveScaling}
	kind, unknown := firstUnknown(kinds, known)
	return texts.PolicyBadType.If(unknown, strings.Join(known, ", "), query.Quote(kind))
}

// checkPolicy refuses what the API model's prose rules out. Some of its refusals are still package capacity's.
func checkPolicy(p *types.ScalingPolicy) error {
	if err := cmp.Or(checkPolicyTypes(*p.PolicyType), checkPolicyMembers(p)); err != nil {
		return err
	}
	switch *p.PolicyType {
	case targetTracking:
		return checkTracking(p)
	case predictiveScaling:
		return checkPredictive(p.PredictiveScalingConfiguration)
	}
	return checkAdjustments(p)
}

// checkPolicyMembers refuses a member that belongs to another type of policy. AWS lets any type have a Cooldown, and a
// tracking policy an AdjustmentType, to no effect.
func checkPolicyMembers(p *types.ScalingPolicy) error {
	for _, member := range []struct {
		name   string
		given  bool
		owners []string
	}{
		{"AdjustmentType", p.AdjustmentType != nil, []string{simpleScaling, stepScaling, targetTracking}},
		{"MinAdjustmentMagnitude", p.MinAdjustmentMagnitude != nil, []string{simpleScaling, stepScaling}},
		{"ScalingAdjustment", p.ScalingAdjustment != nil, []string{simpleScaling}},
		{"StepAdjustments", len(p.StepAdjustments) > 0, []string{stepScaling}},
		{"MetricAggregationType", p.MetricAggregationType != nil, []string{stepScaling}},
		{"EstimatedInstanceWarmup", p.EstimatedInstanceWarmup != nil, []string{stepScaling, targetTracking}},
		{"TargetTrackingConfiguration", p.TargetTrackingConfiguration != nil, []string{targetTracking}},
		{"PredictiveScalingConfiguration", p.PredictiveScalingConfiguration != nil, []string{predictiveScaling}},
	} {
		switch kind := strings.Replace(*p.PolicyType, targetTracking, "TargetTracking", 1); {
		case !member.given || slices.Contains(member.owners, *p.PolicyType):
		case kind == predictiveScaling:
			return texts.PolicyNotForPredictive.Err(member.name)
		case member.name == "StepAdjustments":
			return texts.PolicyStepsNotFor.Err(kind)
		default:
			return texts.PolicyMemberNotFor.Err(member.name, kind)
		}
	}
	return nil
}

var aggregations = []string{"Minimum", "Maximum", "Average"}

// checkAdjustments is for simple and step policies.
func checkAdjustments(p *types.ScalingPolicy) error {
	policy, kind, aggregation := toPolicy(p), *p.PolicyType, api.ValueOr(p.MetricAggregationType, "Average")
	var unbounded, openBelow, openAbove int
	var reachesBelow, reachesAbove bool
	for _, step := range p.StepAdjustments {
		lower, upper := step.MetricIntervalLowerBound, step.MetricIntervalUpperBound
		unbounded += count(lower == nil && upper == nil)
		openBelow, reachesBelow = openBelow+count(lower == nil), reachesBelow || aws.ToFloat64(lower) < 0
		openAbove, reachesAbove = openAbove+count(upper == nil), reachesAbove || aws.ToFloat64(upper) > 0
	}
	refusal := policy.Validate()
	tooMany := errors.Is(refusal, capacity.ErrLimit) // which AWS finds before it looks at the steps
	return cmp.Or(
		texts.PolicyNeedsAmount.If(kind == simpleScaling && p.ScalingAdjustment == nil),
		texts.PolicyNeedsSteps.If(kind == stepScaling && len(policy.Steps) == 0),
		texts.PolicyNeedsAdjustmentType.If(p.AdjustmentType == nil, kind),
		texts.PolicyBadAdjustmentType.If(!slices.Contains(adjustments, policy.Adjustment)),
		texts.PolicyMagnitudeTooSmall.If(p.MinAdjustmentMagnitude != nil && policy.MinMagnitude <= 0),
		texts.PolicyBadAggregation.If(!slices.Contains(aggregations, aggregation), query.Quote(aggregation)),
		texts.PolicyStepUnbounded.If(!tooMany && unbounded > 0),
		texts.PolicyStepsOpenTwice.If(!tooMany && openBelow > 1, "lower"),
		texts.PolicyStepsOpenTwice.If(!tooMany && openAbove > 1, "upper"),
		refusal,
		// A step that reaches away from the threshold needs an open one beyond it.
		texts.PolicyStepsNotOpen.If(reachesAbove && openAbove == 0, "upper", "positive"),
		texts.PolicyStepsNotOpen.If(reachesBelow && openBelow == 0, "lower", "negative"),
	)
}

func checkTracking(p *types.ScalingPolicy) error {
	tracking := merged(nil, p.TargetTrackingConfiguration)
	predefined, custom := tracking.PredefinedMetricSpecification, tracking.CustomizedMetricSpecification
	switch {
	case p.TargetTrackingConfiguration == nil:
		return texts.PolicyNeedsTracking.Err()
	case (predefined == nil) == (custom == nil):
		return texts.PolicyOneMetric.Err()
	case custom != nil:
		return cmp.Or(checkCustomMetric(custom), toTrackingPolicy(p).Validate())
	}
	metric, labelled := predefined.PredefinedMetricType, predefined.ResourceLabel != nil
	return cmp.Or(
		texts.PolicyNeedsLabel.If(isALBMetric(metric) && !labelled, metric),
		texts.PolicyNoLabel.If(!isALBMetric(metric) && labelled, metric),
		toTrackingPolicy(p).Validate(),
	)
}

// checkLabels refuses a policy on the requests of a target group that the group has not attached (TRACK-12). One that
// the cloud never knew is accepted as given.
func (s *Service) checkLabels(g *group, p *types.ScalingPolicy) error {
	labels := []*string{merged(nil, merged(nil, p.TargetTrackingConfiguration).PredefinedMetricSpecification).ResourceLabel}
	for _, m := range merged(nil, p.PredictiveScalingConfiguration).MetricSpecifications {
		labels = append(labels, merged(nil, m.PredefinedMetricPairSpecification).ResourceLabel,
			merged(nil, m.PredefinedLoadMetricSpecification).ResourceLabel,
			merged(nil, m.PredefinedScalingMetricSpecification).ResourceLabel)
	}
	for _, label := range labels {
		_, name, _ := strings.Cut(aws.ToString(label), "/targetgroup/")
		arn := s.options.Account.ARN("elasticloadbalancing", "targetgroup/"+name)
		if r, deleted := s.options.Balancers.Find(arn); (r != nil || deleted) && !slices.Contains(g.spec.TargetGroupARNs, arn) {
			return texts.PolicyTargetGroupNotAttached.Err()
		}
	}
	return nil
}

func isALBMetric[T ~string](metric T) bool { return strings.HasPrefix(string(metric), "ALB") }

func checkCustomMetric(m *types.CustomizedMetricSpecification) error {
	const path = "targetTrackingConfiguration.customizedMetricSpecification."
	plain := len(m.Dimensions) > 0 || cmp.Or(m.MetricName, m.Namespace, m.Unit) != nil || m.Statistic != "" || m.Period != nil
	switch {
	case len(m.Metrics) > 0 && plain:
		return texts.PolicyMetricsAlone.Err()
	case len(m.Metrics) > 0:
		return checkQueries(api.Each(m.Metrics, trackingQuery), texts.PolicyOneResult)
	case m.MetricName == nil:
		return api.Missing(path + "metricName")
	case m.Namespace == nil:
		return api.Missing(path + "namespace")
	case m.Statistic == "":
		return api.Missing(path + "statistic")
	}
	return checkPeriod(m.Period)
}

func checkPeriod(period *int32) error {
	seconds := api.ValueOr(period, 60)
	return cmp.Or(
		texts.PolicyPeriodTooLong.If(seconds > 60),
		texts.PolicyBadPeriod.If(seconds != 10 && seconds != 30 && seconds != 60, seconds),
	)
}

// metricQuery is what the metric data queries of tracking and of predictive policies have in common.
type metricQuery struct {
	id                     string
	hasExpression, hasStat bool
	returnData             *bool
	period                 *int32
}

func (q metricQuery) returnsData() bool { return q.returnData == nil || *q.returnData }

func trackingQuery(q types.TargetTrackingMetricDataQuery) metricQuery {
	period := q.Period
	if q.MetricStat != nil {
		period = cmp.Or(q.MetricStat.Period, period)
	}
	return metricQuery{*q.Id, q.Expression != nil, q.MetricStat != nil, q.ReturnData, period}
}

func predictiveQuery(q types.MetricDataQuery) metricQuery {
	return metricQuery{*q.Id, q.Expression != nil, q.MetricStat != nil, q.ReturnData, nil}
}

var queryIDPattern = regexp.MustCompile(`^[a-z]\w*$`)

// checkQueries refuses with notOneResult unless exactly one of the queries returns data.
func checkQueries(queries []metricQuery, notOneResult texts.Text) error {
	var period *int32
	results, seen := 0, map[string]bool{}
	for _, q := range queries {
		switch {
		case seen[q.id] || !queryIDPattern.MatchString(q.id):
			return texts.PolicyBadQueryID.Err(query.Quote(q.id))
		case q.hasExpression && q.hasStat:
			return texts.PolicyQueryHasBoth.Err()
		case !q.hasExpression && !q.hasStat:
			return texts.PolicyQueryHasNeither.Err(q.id)
		case period != nil && q.period != nil && *period != *q.period:
			return texts.PolicyPeriodsDiffer.Err()
		case q.returnsData():
			results++
		}
		seen[q.id], period = true, cmp.Or(period, q.period)
	}
	return cmp.Or(notOneResult.If(results != 1), checkPeriod(period))
}

func checkPredictive(p *types.PredictiveScalingConfiguration) error {
	const maxBufferTime = 3600
	switch {
	case p == nil:
		return texts.PolicyNeedsPredictive.Err()
	case len(p.MetricSpecifications) != 1:
		return texts.PolicyOneSpecification.Err()
	}
	raisesMax := p.MaxCapacityBreachBehavior == types.PredictiveScalingMaxCapacityBreachBehaviorIncreaseMaxCapacity
	return cmp.Or(
		texts.PolicyNeedsBuffer.If(raisesMax && p.MaxCapacityBuffer == nil),
		texts.PolicyNoBuffer.If(!raisesMax && p.MaxCapacityBuffer != nil),
		texts.PolicyBufferTooLong.If(toInt(p.SchedulingBufferTime) > maxBufferTime, toInt(p.SchedulingBufferTime)),
		checkPredictiveMetrics(&p.MetricSpecifications[0]),
	)
}

func checkPredictiveMetrics(m *types.PredictiveScalingMetricSpecification) error {
	pair, load, scaling := m.PredefinedMetricPairSpecification, m.PredefinedLoadMetricSpecification,
		m.PredefinedScalingMetricSpecification
	ownLoad, ownScaling, ownCapacity := m.CustomizedLoadMetricSpecification, m.CustomizedScalingMetricSpecification,
		m.CustomizedCapacityMetricSpecification
	loads, scalings, wanted := count(load != nil, ownLoad != nil), count(scaling != nil, ownScaling != nil), count(pair == nil)
	queried := func(given bool, queries []types.MetricDataQuery) error {
		if !given {
			return nil
		}
		return checkQueries(api.Each(queries, predictiveQuery), texts.PolicyOneTimeSeries)
	}
	return cmp.Or(
		texts.PolicyCapacityNeedsLoad.If(ownCapacity != nil && ownLoad == nil),
		texts.PolicyPairOrBoth.If(loads != wanted || scalings != wanted),
		texts.PolicyPredictiveLabel.If(pair != nil && isALBMetric(pair.PredefinedMetricType) && pair.ResourceLabel == nil),
		texts.PolicyPredictiveLabel.If(load != nil && isALBMetric(load.PredefinedMetricType) && load.ResourceLabel == nil),
		texts.PolicyPredictiveLabel.If(scaling != nil && isALBMetric(scaling.PredefinedMetricType) && scaling.ResourceLabel == nil),
		queried(ownLoad != nil, merged(nil, ownLoad).MetricDataQueries),
		queried(ownScaling != nil, merged(nil, ownScaling).MetricDataQueries),
		queried(ownCapacity != nil, merged(nil, ownCapacity).MetricDataQueries),
	)
}
