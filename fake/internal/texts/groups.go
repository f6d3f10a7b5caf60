package texts

import "net/http"

// Sources that several texts share.
const (
	// preflight is a set of checks on CloudFormation templates, which keeps the answer that AWS gave to each. It quotes
	// some without their closing full stop.
	preflight    = "badmintoncryer/cdk-preflight"
	publicReport = "a public report"
)

// CoreRefusal carries a refusal in package capacity's own words.
var CoreRefusal = ours(validation, "{reason}")

// GroupNotFound refuses a group that does not exist. That has no code of its own, and its words depend on the operation.
func GroupNotFound(operation, name string) error {
	const nameNotFound = "AutoScalingGroup name not found - "
	switch operation {
	case "DeleteAutoScalingGroup":
		return fromAWS("NF-03", validation, nameNotFound+"AutoScalingGroup '%s' not found").Err(name)
	case "DescribeScalingActivities", "DescribePolicies", "DescribeScheduledActions", "DescribeInstanceRefreshes":
		return fromAWS("NF-04", validation, nameNotFound+"AutoScalingGroup %s not found").Err(name)
	case "SuspendProcesses", "ResumeProcesses":
		return fromAWS("NF-05", validation, nameNotFound+"no such group: %s").Err(name)
	case "AttachInstances":
		return fromAWS("NF-06", validation, nameNotFound+"AutoScalingGroup: %s not found").Err(name)
	case "DescribeWarmPool", "PutWarmPool":
		return fromAWS("NF-07", validation, nameNotFound+"No such Auto Scaling group: %s").Err(name)
	case "DescribeLoadBalancers", "DescribeLoadBalancerTargetGroups", "DescribeTrafficSources":
		return fromAWS("NF-08", validation, nameNotFound+"Could not find Auto Scaling group named '%s'").Err(name)
	case "CreateOrUpdateTags", "DeleteTags":
		return fromAWS("NF-09", validation, "AutoScalingGroup not found - AutoScaling Group %s not found").Err(name)
	}
	return fromAWS("NF-01", validation, nameNotFound+"null").Err()
}

const nameTaken = "AutoScalingGroup by this name already exists - A group with the name %s already exists"

// Creating and updating a group.
var (
	GroupExists            = fromAWS("GRP-07", "AlreadyExists", nameTaken)
	GroupExistsAndDeleting = fromAWS("GRP-08", "AlreadyExists", nameTaken+" and is pending delete.  Please wait until "+
		"Autoscaling completes the deletion process before creating another group with the same name.")
	GroupNameInvalid = ours(validation, "The group name %s must be 1 to 255 characters, with no colon or control character.")
	TooManyGroups    = ours(limitExceeded, "An account can have at most %d Auto Scaling groups in a Region.")
	GroupIsManaged   = ours("AccessDenied",
		"Group %s is managed by %s, and takes changes from nobody else.").withStatus(http.StatusForbidden)

	NoZoneOrSubnet  = fromAWS(publicReport, validation, "At least one Availability Zone or VPC Subnet is required.")
	ZoneInvalid     = fromAWS("GRP-22", validation, fullyFormed+"Invalid availability zone: [%s]")
	ZonesAndSubnets = fromAWS("GRP-18", validation,
		"The availability zones of the specified subnets and the Auto Scaling group do not match")
	ZonesByNameAndByID = fromAWS(preflight, validation,
		"AvailabilityZones and AvailabilityZoneIds can't be used together. Specify only one of these parameters.")

	HealthCheckUnknown = ours(validation, "The health check type must be EC2, EBS, ELB or VPC_LATTICE, not %s.")
	HealthCheckEC2     = fromAWS(preflight, validation, "Specifying EC2 in addition to other health check types is not "+
		"supported. Remove EC2 from HealthCheckType and try again.")
	GracePeriodNegative = fromAWS(preflight, validation, "Grace period must be a positive integer.")

	MaintenanceHalfOnCreate = fromAWS("HLTH-10", validation,
		"Both MinHealthyPercentage and MaxHealthyPercentage must be specified or not at all.")
	MaintenanceHalfOnUpdate = fromAWS("HLTH-10", validation,
		"Both MinHealthyPercentage and MaxHealthyPercentage must be specified (excluding -1) or not at all.")

	PoolNeedsEncryption     = fromAWS("WARM-51", validation, "For hibernation, the root device volume must be encrypted.")
	ReservationTargetUnused = fromAWS(preflight, validation, "You can't specify CapacityReservationPreference as default "+
		"or none and provide a CapacityReservationTarget in the same request.")

	TooManyFirstHooks = fromAWS(preflight, validation, "You cannot specify more than %d hooks")
	FirstHookTwice    = fromAWS(preflight, validation, "Multiple lifecycle hooks found for name '%s'")
)

// Parts of a group's description.
var (
	StatusDeleting  = fromAWS("DEL-04", inReply, "Delete in progress")
	SuspendedByUser = fromAWS("PROC-01", inReply, "User suspended at %s")
	SuspendedByAWS  = ours(inReply, "Administrative suspension after repeated launch failures at %s")
)

// Tags, metrics and notifications.
var (
	TagResourceType = fromAWS("WIRE-28", validation, "Invalid resourceType: %s. Valid resource types are: %s ")
	TooManyTags     = fromAWS("WIRE-23", limitExceeded, "You tried to create more tags than allowed")
	TagKeyReserved  = ours(validation, "The tag key %s begins with aws:, which is reserved.")
	TagsIncomplete  = fromAWS("boto/boto3#3098", validation, "Incomplete tags information for these tags. %s")
	IncompleteTag   = fromAWS("boto/boto3#3098", inReply,
		"Tag - 'Key:%s,PropagateAtLaunch:%s,ResourceId:%s,ResourceType:%s' , ")

	GranularityUnknown      = fromAWS("MON-01", validation, "Valid metrics granularity type is: [%s].")
	MetricUnknown           = fromAWS(preflight, validation, "Valid metrics collection types are: [%s].")
	NotificationTypeUnknown = fromAWS(preflight, validation, `"%s" is not a valid Notification Type.`)
	TopicInvalid            = fromAWS("MON-03", validation, "Invalid TopicARN: %s")
	TopicNotFound           = fromAWS("MON-04", validation, "Notification Topic '%s' doesn't exist for '%s'")
	TooManyTopics           = fromAWS(preflight, limitExceeded, "Your AutoScaling Group:%s can't have more than %d topics")
)

// Paging and filters.
var (
	PageTooLarge = fromAWS("WIRE-03", validation, "The number of records returned is limited to %d")
	TooManyNames = fromAWS("WIRE-04, WIRE-05", validation, "The number of %s that may be passed in is limited to %d")

	TokenInvalid = fromAWS("WIRE-09", invalidToken, "The token '%s' was invalid")

	GroupFilterUnknown = fromAWS("WIRE-07", validation, "The filter criteria isn't valid. Valid filter types for the Name "+
		"attribute of filters are: tag-key, tag-value and tag:<key>.")
	GroupFilterByName = fromAWS("WIRE-08", validation,
		"The filter criteria isn't valid. Filtering Auto Scaling groups by group name isn't supported.")
	GroupFilterTooLong = fromAWS("aws-solutions/instance-scheduler-on-aws#549", validation, "The request isn't valid. The "+
		"number of values specified for the %[1]s filter type exceeds the maximum of %[2]d %[1]s.")
	TagFilterUnknown = ours(validation,
		"The filter %s isn't valid. Use auto-scaling-group, key, value or propagate-at-launch.")

	ActivityFilterUnknown = ours(validation,
		"The filter %s isn't valid. Use StartTimeLowerBound, StartTimeUpperBound or Status.")
	StatusFilterAlone = ours(validation, "The Status filter needs an AutoScalingGroupName.")
	TimeFilterCount   = ours(validation, "The filter %s takes one time.")
	TimeFilterInvalid = fromAWS("WIRE-31", validation,
		"The filter configuration isn't valid. The specified timestamp isn't valid.")
)

// TokenInvalidIn holds the operations that have words of their own for [TokenInvalid].
var TokenInvalidIn = map[string]Text{
	"DescribeAutoScalingInstances": fromAWS("WIRE-09", invalidToken, "The token '%s' is invalid"),
	"DescribeWarmPool":             fromAWS("WIRE-09", invalidToken, "The token '%s' is invalid"),
	"DescribeInstanceRefreshes":    fromAWS("WIRE-09", invalidToken, "The token '%s' is invalid."),
	"DescribePolicies":             fromAWS("WIRE-09", invalidToken, "The pagination token '%s' is invalid"),
	"DescribeTags":                 fromAWS("WIRE-09", validation, "NextToken: %s"),
}

const invalidToken = "InvalidNextToken"

// Refusals about account settings.
var (
	AccountSettingUnknown = ours(validation, "There is no account setting %s. The only one is launchBeforeTerminate.")
	AccountSettingValue   = ours(validation, "An account setting must be enabled or disabled, not %s.")
)
