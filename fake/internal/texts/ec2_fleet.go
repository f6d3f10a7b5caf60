package texts

// Why EC2 launches no instance. A fleet gives these as entries in its reply, and a group in a failed activity.
var (
	EC2NoCapacity = fromAWS("FAIL-02", "InsufficientInstanceCapacity", "We currently do not have sufficient %[1]s "+
		"capacity in the Availability Zone you requested (%[2]s). Our system will be working on provisioning additional "+
		"capacity. You can currently get %[1]s capacity by not specifying an Availability Zone in your request or "+
		"choosing %[3]s.")
	EC2NoSpotCapacity = fromAWS("FAIL-04, FLEET-04", "InsufficientInstanceCapacity",
		"There is no Spot capacity available that matches your request.")
	EC2SpotPriceTooLow = fromAWS("FAIL-05", "SpotMaxPriceTooLow",
		"Your Spot request price of %s is lower than the minimum required Spot request fulfillment price of %.4f.")
	EC2VCPULimit = fromAWS("FAIL-06", "VcpuLimitExceeded", "You have requested more vCPU capacity than your current "+
		"vCPU limit of %d allows for the instance bucket that the specified instance type belongs to. Please visit "+
		"http://aws.amazon.com/contact-us/ec2-request to request an adjustment to this limit.")
	EC2SpotLimit = fromAWS("FLEET-04", "MaxSpotInstanceCountExceeded", "Max spot instance count exceeded")
)

// Entries in the reply to a fleet.
var (
	EC2FleetTypeNotOffered = fromAWS("FLEET-04", "InvalidFleetConfiguration",
		"Your requested instance type (%s) is not supported in your requested Availability Zone (%s).")
	EC2FleetBelowMinimum = fromAWS("FLEET-05", "UnfulfillableCapacity",
		"Unable to fulfill request due to MinTargetCapacity constraints. Please adjust your request.")
	EC2FleetFailedElsewhere = fromAWS("FLEET-05", "UnfulfillableCapacity",
		"Failed to fulfill capacity. Please review errors in the response.")
	EC2FleetMustTerminate = fromAWS("FLEET-11", "NoTerminateInstancesNotSupported",
		"NoTerminateInstances option is not supported for instant fleet")
	EC2FleetToDeleteNotFound = ours("fleetIdDoesNotExist", "The fleet %s does not exist.")
)

// Refusals of a fleet.
var (
	EC2FleetNotFound = ours("InvalidFleetId.NotFound", "The fleet ID '%.200s' does not exist")
	EC2FleetTargets  = ours(ec2InvalidValue, "The target capacities must not be negative, and the On-Demand and Spot "+
		"ones must add up to at most TotalTargetCapacity.")
	EC2FleetMaintainOnly = ours(ec2InvalidValue, "%s is supported only for fleets of type maintain.")
	EC2FleetMinimum      = ours(ec2InvalidCombination, "MinTargetCapacity needs SingleInstanceType or SingleAvailabilityZone.")
	EC2FleetPools        = ours(ec2InvalidCombination, "InstancePoolsToUseCount needs the lowest-price allocation strategy.")
	EC2FleetUnit         = ours(ec2InvalidCombination, "TargetCapacityUnitType needs InstanceRequirements.")
	EC2FleetOneSubnet    = ours(ec2InvalidValue, "An override of an instant fleet takes one subnet, not %s.")
	EC2FleetWeight       = ours(ec2InvalidValue, "WeightedCapacity must be above 0, not %v.")
)
