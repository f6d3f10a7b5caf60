package texts

// Systems Manager's refusals.
var (
	SSMNotFound = fromAWS("IMG-03", "ParameterNotFound", "")

	SSMNoVersion = ours("ParameterVersionNotFound", "The parameter %s has no version %d.")
	SSMExists    = ours("ParameterAlreadyExists", "The parameter %s already exists. To replace its value, set Overwrite.")
	SSMBadName   = ours("ValidationException", "The parameter name %s must be up to 15 levels of letters, digits "+
		"and _.-, at most 1,011 characters with the rest of its ARN, and begin with a slash if it has one.")
	SSMReservedName = ours("ValidationException", "The parameter name %s must not begin with aws or ssm.")
	SSMBadValue     = ours("ValidationException", "Value must have from 1 to %d bytes, and no parameter in double braces.")
	SSMNeedsType    = ours("ValidationException", "A new parameter needs a Type.")
	SSMNotShared    = ours("AccessDeniedException", "The parameter %s is not of this account and Region, nor shared with it.")
	SSMTooMany      = ours("ParameterLimitExceeded", "An account has at most %d parameters in a Region.")
)
