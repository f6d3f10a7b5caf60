package texts

const (
	ec2InvalidValue       = "InvalidParameterValue"
	ec2InvalidCombination = "InvalidParameterCombination"
)

// Refusals that many of EC2's operations share.
var (
	EC2NotBoth    = ours(ec2InvalidCombination, "Specify either %s or %s, but not both.")
	EC2OutOfRange = ours(ec2InvalidValue, "%s must be from %d to %d, not %d.")
	EC2NotOneOf   = ours(ec2InvalidValue, "%s must be one of %s, not %s.")
	EC2SpotPrice  = ours(ec2InvalidValue, "MaxPrice must be a price of at least 0.001, not %s.")
)
