package texts

// What the framework in front of Auto Scaling says of a request that breaks the API model. Where the source is another
// service, Auto Scaling is taken to say the same, as it does in every case that is known for both.
var (
	OneViolation      = fromAWS("GRP-15", validation, "1 validation error detected: %s")
	SeveralViolations = fromAWS("hashicorp/terraform-provider-aws#33377", validation, "%d validation errors detected: %s")
	Violation         = fromAWS("GRP-15", inReply, "Value %s at '%s' failed to satisfy constraint: %s")

	MustBePresent = fromAWS("GRP-15", inReply, "Member must not be null")
	MustBeShorter = fromAWS("WIRE-24", inReply, "Member must have length less than or equal to %v")
	MustBeLonger  = fromAWS("hashicorp/terraform-provider-aws#37523", inReply,
		"Member must have length greater than or equal to %v")
	MustBeSmaller    = fromAWS(preflight, inReply, "Member must have value less than or equal to %v")
	MustBeGreater    = fromAWS("WARM-51", inReply, "Member must have value greater than or equal to %v")
	MustBeInEnum     = fromAWS("WARM-51", inReply, "Member must satisfy enum value set: [%s]")
	MustMatch        = fromAWS(otherServices, inReply, "Member must satisfy regular expression pattern: %s")
	ItemsMustSatisfy = fromAWS(otherServices, inReply, "Member must satisfy constraint: [%s]")
)

const otherServices = "public reports of other AWS services' replies"
