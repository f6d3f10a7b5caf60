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
	if kind, found := firstUnknown(kinds, known); found {
		return texts.PolicyBadType.Err(strings.Join(known, ", "), query.Quote(kind))
	}
	return nil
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

// checkAdjustments is for simple and step policies.
func checkAdjustments(p *types.ScalingPolicy) error {
	policy, aggregation := toPolicy(p), *cmp.Or(p.MetricAggregationType, aws.String("Average"))
	switch kind := *p.PolicyType; {
	case kind == simpleScaling && p.ScalingAdjustment == nil:
		return texts.PolicyNeedsAmount.Err()
	case kind == stepScaling && len(p.StepAdjustments) == 0:
		return texts.PolicyNeedsSteps.Err()
	case p.AdjustmentType == nil:
		return texts.PolicyNeedsAdjustmentType.Err(kind)
	case !slices.Contains(adjustments, policy.Adjustment):
		return texts.PolicyBadAdjustmentType.Err()
	case p.MinAdjustmentMagnitude != nil && policy.MinMagnitude <= 0:
		return texts.PolicyMagnitudeTooSmall.Err()
	case !slices.Contains([]string{"Minimum", "Maximum", "Average"}, aggregation):
		return texts.PolicyBadAggregation.Err(query.Quote(aggregation))
	}
	err := policy.Validate()
	if errors.Is(err, capacity.ErrLimit) {
		return err
	}
	openTwice, notOpen := checkOpenEnds(p.StepAdjustments)
	return cmp.Or(openTwice, err, notOpen)
}

// checkOpenEnds returns a refusal of too many open ends, and one of too few. A step that reaches away from the threshold
// needs an open one beyond it.
func checkOpenEnds(steps []types.StepAdjustment) (tooMany, tooFew error) {
	var openBelow, openAbove, reachesBelow, reachesAbove bool
	for _, step := range steps {
		switch lower, upper := step.MetricIntervalLowerBound, step.MetricIntervalUpperBound; {
		case lower == nil && upper == nil:
			return texts.PolicyStepUnbounded.Err(), nil
		case lower == nil && openBelow:
			return texts.PolicyStepsOpenTwice.Err("lower"), nil
		case upper == nil && openAbove:
			return texts.PolicyStepsOpenTwice.Err("upper"), nil
		default:
			openBelow, reachesBelow = openBelow || lower == nil, reachesBelow || aws.ToFloat64(lower) < 0
			openAbove, reachesAbove = openAbove || upper == nil, reachesAbove || aws.ToFloat64(upper) > 0
		}
	}
	switch {
	case reachesAbove && !openAbove:
		return nil, texts.PolicyStepsNotOpen.Err("upper", "positive")
	case reachesBelow && !openBelow:
		return nil, texts.PolicyStepsNotOpen.Err("lower", "negative")
	}
	return nil, nil
}

func checkTracking(p *types.ScalingPolicy) error {
	tracking := p.TargetTrackingConfiguration
	if tracking == nil {
		return texts.PolicyNeedsTracking.Err()
	}
	var err error
	switch predefined, custom := tracking.PredefinedMetricSpecification, tracking.CustomizedMetricSpecification; {
	case (predefined == nil) == (custom == nil):
		err = texts.PolicyOneMetric.Err()
	case custom != nil:
		err = checkCustomMetric(custom)
	case isALBMetric(predefined.PredefinedMetricType) && predefined.ResourceLabel == nil:
		err = texts.PolicyNeedsLabel.Err(predefined.PredefinedMetricType)
	case !isALBMetric(predefined.PredefinedMetricType) && predefined.ResourceLabel != nil:
		err = texts.PolicyNoLabel.Err(predefined.PredefinedMetricType)
	}
	if err != nil {
		return err
	}
	return toTrackingPolicy(p).Validate()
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
		return checkQueries(api.Each(m.Metrics, trackingQuery), texts.PolicyOneResult.Err())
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
	switch seconds := toInt(period); {
	case period == nil, seconds == 10, seconds == 30, seconds == 60:
		return nil
	case seconds > 60:
		return texts.PolicyPeriodTooLong.Err()
	default:
		return texts.PolicyBadPeriod.Err(seconds)
	}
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

// checkQueries returns notOneResult unless exactly one of the queries returns data.
func checkQueries(queries []metricQuery, notOneResult error) error {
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
	if results != 1 {
		return notOneResult
	}
	return checkPeriod(period)
}

func checkPredictive(p *types.PredictiveScalingConfiguration) error {
	const maxBufferTime = 3600
	if p == nil {
		return texts.PolicyNeedsPredictive.Err()
	}
	switch raisesMax := p.MaxCapacityBreachBehavior == types.PredictiveScalingMaxCapacityBreachBehaviorIncreaseMaxCapacity; {
	case len(p.MetricSpecifications) != 1:
		return texts.PolicyOneSpecification.Err()
	case raisesMax && p.MaxCapacityBuffer == nil:
		return texts.PolicyNeedsBuffer.Err()
	case !raisesMax && p.MaxCapacityBuffer != nil:
		return texts.PolicyNoBuffer.Err()
	case toInt(p.SchedulingBufferTime) > maxBufferTime:
		return texts.PolicyBufferTooLong.Err(*p.SchedulingBufferTime)
	}
	return checkPredictiveMetrics(&p.MetricSpecifications[0])
}

func checkPredictiveMetrics(m *types.PredictiveScalingMetricSpecification) error {
	var roles []string
	var refusal error
	predefined := func(role string, needsLabel bool, label *string) {
		if roles = append(roles, role); needsLabel && label == nil {
			refusal = texts.PolicyPredictiveLabel.Err()
		}
	}
	customized := func(queries []types.MetricDataQuery) {
		refusal = cmp.Or(refusal, checkQueries(api.Each(queries, predictiveQuery), texts.PolicyOneTimeSeries.Err()))
	}
	if s := m.PredefinedMetricPairSpecification; s != nil {
		predefined("pair", isALBMetric(s.PredefinedMetricType), s.ResourceLabel)
	}
	if s := m.PredefinedLoadMetricSpecification; s != nil {
		predefined("load", isALBMetric(s.PredefinedMetricType), s.ResourceLabel)
	}
	if s := m.CustomizedLoadMetricSpecification; s != nil {
		roles = append(roles, "load")
		customized(s.MetricDataQueries)
	}
	if s := m.PredefinedScalingMetricSpecification; s != nil {
		predefined("scaling", isALBMetric(s.PredefinedMetricType), s.ResourceLabel)
	}
	if s := m.CustomizedScalingMetricSpecification; s != nil {
		roles = append(roles, "scaling")
		customized(s.MetricDataQueries)
	}
	if s := m.CustomizedCapacityMetricSpecification; s != nil {
		if m.CustomizedLoadMetricSpecification == nil {
			return texts.PolicyCapacityNeedsLoad.Err()
		}
		customized(s.MetricDataQueries)
	}
	if !slices.Equal(roles, []string{"pair"}) && !slices.Equal(roles, []string{"load", "scaling"}) {
		return texts.PolicyPairOrBoth.Err()
	}
	return refusal
}
