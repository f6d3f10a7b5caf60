package texts

// Refusals of a scaling policy of any type.
var (
	PolicyNotFound         = fromAWS("POL-09", validation, "Policy %s not found")
	PolicyMemberNotFor     = fromAWS(preflight, validation, "%s is not supported for a %s policy")
	PolicyNotForPredictive = fromAWS(preflight, validation, "You can't specify %s for policy type: PredictiveScaling")
	PolicyStepsNotFor      = fromAWS(preflight, validation, "StepAdjustments are not supported for a %s policy")
	PolicyBadType          = ours(validation, "A policy's type must be one of %s, not %s.")
	PolicyNeedsGroup       = fromAWS("POL-13", validation,
		"The AutoScaling Group name is required when specifying a policy by its name")
	PolicyTargetGroupNotAttached = fromAWS("TRACK-12", validation, "Target group not attached to the Auto Scaling group")
	PolicyLimit                  = ours(limitExceeded, "A group can have at most %d scaling policies.")
)

// Refusals of ExecutePolicy.
var (
	PolicyNotExecutable   = fromAWS("TRACK-12", validation, "ExecutePolicy is not allowed for policy type %s")
	PolicyNeedsMetric     = fromAWS("POL-07", validation, "Metric value must be specified for policy type StepScaling")
	PolicyNeedsThreshold  = ours(validation, "Breach threshold must be specified for policy type StepScaling")
	PolicyNotForExecution = ours(validation, "%s can be given only for policy type %s.")
	PolicyDisabled        = ours(validation, "Policy %s is disabled.")
)

// Refusals of simple and step policies.
var (
	PolicyNeedsAmount = fromAWS("Netflix/asgard#704", validation,
		"Scaling increment must be specified for a SimpleScaling policy")
	PolicyNeedsSteps = fromAWS("POL-10", validation,
		"You should specify at least one StepAdjustment with a StepScaling policy.")
	PolicyBadAdjustmentType = fromAWS("aws/aws-emulator-evaluation-suite", validation,
		"Valid adjustment types are: [PercentChangeInCapacity, ChangeInCapacity, ExactCapacity].")
	PolicyNeedsAdjustmentType = fromAWS(preflight, validation, "You must specify an AdjustmentType for policy type: %s")
	PolicyMagnitudeTooSmall   = fromAWS(preflight, validation, "If specified, MinAdjustmentMagnitude must be greater than zero")
	PolicyBadAggregation      = ours(validation, "MetricAggregationType must be Minimum, Maximum or Average, not %s.")

	PolicyStepUnbounded = fromAWS(preflight, validation,
		"Both lower and upper bounds of a StepAdjustment cannot be left unspecified")
	PolicyStepsOpenTwice = fromAWS(preflight, validation, "At most one StepAdjustment may have an unspecified %s bound")
	PolicyStepsNotOpen   = fromAWS("hashicorp/terraform-provider-aws#9077", validation, "There must be a StepAdjustment "+
		"with an unspecified %[1]s bound (i.e., %[1]s bound is null) when one StepAdjustment has a %[2]s %[1]s bound")
)

// Refusals of target tracking policies.
var (
	PolicyNeedsTracking = fromAWS(preflight, validation, "You should provide a TargetTrackingConfiguration")
	PolicyOneMetric     = fromAWS(preflight, validation,
		"You should provide either a CustomizedMetricSpecification or a PredefinedMetricSpecification")
	PolicyNeedsLabel = fromAWS("TRACK-12", validation, "Resource label should be specified for predefined metric type %s")
	PolicyNoLabel    = fromAWS(preflight, validation, "Resource label should not be specified for predefined metric type %s")
	PolicySameMetric = fromAWS("TRACK-08", validation,
		"Only one TargetTrackingScaling policy for a given metric specification is allowed.")
	PolicyMetricsAlone = fromAWS(preflight, validation, "A customized metric specification with 'Metrics' specified cannot "+
		"have any of ['Dimensions', 'MetricName', 'Namespace', 'Statistic', 'Unit', 'Period'] specified as well")
	PolicyPeriodTooLong = fromAWS(preflight, validation, "A metric period greater than 60 isn't supported")
	PolicyPeriodsDiffer = fromAWS(preflight, validation, "All metrics in the alarm should have the same period")
	PolicyOneResult     = fromAWS(preflight, validation, "Exactly one element of the metrics list should return data")
	PolicyQueryHasBoth  = fromAWS(preflight, validation,
		"The parameters MetricDataQuery Expression and MetricStat are mutually exclusive and you have specified both")
	PolicyQueryHasNeither = ours(validation, "The metric data query %s needs an Expression or a MetricStat.")
	PolicyBadQueryID      = ours(validation,
		"The id %s must be unique, begin with a lowercase letter, and have only letters, digits and underscores.")
	PolicyBadPeriod = ours(validation, "A metric's period must be 10, 30 or 60, not %d.")
)

// Refusals of predictive policies.
var (
	PolicyNeedsPredictive  = fromAWS(preflight, validation, "You must specify PredictiveScalingConfiguration")
	PolicyOneSpecification = fromAWS(preflight, validation, "You must specify one metric specification")
	PolicyNeedsBuffer      = fromAWS(preflight, validation, "You must specify max capacity buffer when using IncreaseMaxCapacity")
	PolicyNoBuffer         = fromAWS(preflight, validation, "You must not specify max capacity buffer when using HonorMaxCapacity")
	PolicyPairOrBoth       = fromAWS(preflight, validation,
		"A policy must have either one scaling metric and one load metric or one metric pair")
	PolicyCapacityNeedsLoad = fromAWS(preflight, validation,
		"Capacity metric can only be used when you use customized load metric.")
	PolicyPredictiveLabel = fromAWS(preflight, validation, "A resource label is required")
	PolicyOneTimeSeries   = fromAWS(preflight, validation, "Any expressions used must create exactly one time series")
	PolicyBufferTooLong   = ours(validation, "SchedulingBufferTime must be at most 3600 seconds, not %d.")
)
