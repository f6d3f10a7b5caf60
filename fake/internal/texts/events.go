package texts

const (
	eventsValidation = "ValidationException"
	eventsBadPattern = "InvalidEventPatternException"
	eventsNotValid   = "Event pattern is not valid. Reason: "
)

// The refusals of EventBridge.
var (
	EventsNoRule = fromAWS("NOTE-17", "ResourceNotFoundException", "Rule %.200s does not exist on EventBus default.")
	EventsLimit  = fromAWS("NOTE-17", "LimitExceededException",
		"The requested resource exceeds the maximum number allowed.")
	EventsRuleHasTargets = fromAWS("NOTE-17", eventsValidation, "Rule can't be deleted since it has targets.")
	EventsBadEvent       = fromAWS("NOTE-16", eventsValidation, "Parameter Event is not valid.")
	EventsInvalid        = ours(eventsValidation, "The parameter %s must be %s.")
	EventsBadToken       = ours(eventsValidation, "The NextToken %.200q is not one that this operation returned.")
	EventsTooManyTags    = ours(eventsValidation, "A rule can have at most %d tags.")

	EventsPatternEmptyList = fromAWS("NOTE-16", eventsBadPattern, eventsNotValid+"Empty arrays are not allowed")
	EventsPatternLeaf      = fromAWS("NOTE-16", eventsBadPattern, eventsNotValid+"%s must be an object or an array")
	EventsPatternOperator  = fromAWS("NOTE-16", eventsBadPattern, eventsNotValid+"Unrecognized match type %.200s")
	EventsPatternShape     = ours(eventsBadPattern, eventsNotValid+"%s")
)
