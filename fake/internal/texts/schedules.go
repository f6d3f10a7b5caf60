package texts

// Scheduled actions.
var (
	ScheduleNotFound   = fromAWS("SCHD-05", validation, "Scheduled action name not found")
	ScheduleStartTaken = fromAWS("SCHD-02", "AlreadyExists",
		"Scheduled action with this scheduled start time already exists")
	TooManySchedules = fromAWS("WIRE-21", limitExceeded, "The maximum limit of 125 scheduled actions has been reached.")

	ScheduleStartInPast    = fromAWS("SCHD-04", validation, "Given start time is in the past")
	ScheduleEndBeforeStart = fromAWS("SCHD-04", validation, "Given end time must be after start time")
	ScheduleEndInPast      = fromAWS(preflight, validation, "Given end time is in the past")
	ScheduleWithoutStart   = fromAWS(preflight, validation,
		"Scheduled start time must be specified for non-recurrent future group action")
	RecurrenceInvalid = fromAWS("SCHD-04", validation, "Given recurrence string: %s is invalid")
	TimeZoneInvalid   = fromAWS(preflight, validation,
		"Time zone specified does not conform to standardized time zones found in IANA Time Zone Database")

	ScheduledMinNegative     = fromAWS(preflight, validation, "Min size must be non-negative")
	ScheduledDesiredNegative = fromAWS(preflight, validation, "Desired capacity must be non-negative")
	ScheduledMaxNegative     = ours(validation, "Max size must be non-negative")
	ScheduledMinAboveMax     = fromAWS(preflight, validation, "Min size must be less than or equal to max size")
	ScheduledDesiredAboveMax = fromAWS(preflight, validation, "Desired capacity must be less than or equal to max size")
	ScheduledDesiredBelowMin = fromAWS("buildkite/terraform-buildkite-elastic-ci-stack-for-aws#146", validation,
		"Desired capacity must be greater than or equal to min size")
)

// Scaling policies that package capacity refuses.
var (
	TooManySteps    = fromAWS("POL-03", validation, "Your policies can have at most 20 StepAdjustments.")
	MagnitudeUnused = fromAWS("POL-10", validation,
		"MinAdjustmentMagnitude is not supported by the specified adjustment type.")
)
