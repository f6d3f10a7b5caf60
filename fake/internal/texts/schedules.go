package texts

// Scheduled actions.
var (
	ScheduleStartTaken = fromAWS("SCHD-02", "AlreadyExists",
		"Scheduled action with this scheduled start time already exists")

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
