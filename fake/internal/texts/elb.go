package texts

// Elastic Load Balancing's refusals of what does not exist. The rules LB-nn are in docs/balancers.md.
var (
	ELBTargetGroupNotFound       = fromAWS("LB-15", "TargetGroupNotFound", "Target groups '%s' not found")
	ELBTargetGroupsNotFound      = fromAWS("LB-15", "TargetGroupNotFound", "One or more target groups not found")
	ELBLoadBalancersNotFound     = fromAWS("LB-15", "LoadBalancerNotFound", "One or more load balancers not found")
	ELBLoadBalancerNamesNotFound = fromAWS("LB-15", "LoadBalancerNotFound", "Load balancers '[%s]' not found")
	ELBClassicNotFound           = fromAWS("LB-20", "LoadBalancerNotFound", "There is no ACTIVE Load Balancer named '%s'")
	ELBInstanceNotFound          = fromAWS("LB-18", "InvalidInstance", "Could not find EC2 instance %s.")
	ELBListenerNotFound          = ours("ListenerNotFound", "The listener '%s' does not exist.")
	ELBSubnetNotFound            = ours("SubnetNotFound", "The subnet '%s' does not exist.")
	ELBSecurityGroupNotFound     = ours("InvalidSecurityGroup", "The security group '%s' does not exist.")
	ELBVPCNotFound               = ours(validation, "The VPC '%s' does not exist.")
	ELBZoneNotFound              = ours(validation, "The Availability Zone '%s' does not exist.")
)

// Its refusals of malformed requests. The codes are the API model's.
var (
	ELBBadName             = ours(validation, "The name '%s' must be 1 to 32 letters, digits and inner hyphens.")
	ELBReservedName        = ours(validation, "The name '%s' must not begin with 'internal-'.")
	ELBBadARN              = ours(validation, "'%s' is not the ARN of a %s.")
	ELBBadMarker           = ours(validation, "The marker '%s' is not one that was issued.")
	ELBBadAttribute        = ours(validation, "The attribute %s must be %s, not '%s'.")
	ELBBadTarget           = ours(validation, "'%s' is not a target of the type %s.")
	ELBBadScheme           = ours("InvalidScheme", "The scheme must be internal or internet-facing, not '%s'.")
	ELBBadCheckProtocol    = ours(validation, "Health checks cannot use %s in a target group for %s.")
	ELBChecksAlwaysOn      = ours(validation, "Health checks cannot be disabled for targets of the type %s.")
	ELBBadMember           = ours(validation, "%s must be %s.")
	ELBTargetNotPrivate    = ours(validation, "'%s' is not a private %s address, nor one in the target group's VPC.")
	ELBMembersRequired     = ours(validation, "%s needs %s.")
	ELBOneFilter           = ours(validation, "Only one of %s may be given.")
	ELBUnsupportedProtocol = ours("UnsupportedProtocol", "This type of load balancer cannot listen for %s.")
	ELBDuplicateTagKey     = ours("DuplicateTagKeys", "The tag key '%s' is given twice.")
	ELBTooManyTags         = ours("TooManyTags", "A resource can have at most %d tags.")
	ELBInstanceProtocol    = ours("InvalidConfigurationRequest",
		"The instance protocol %.20s does not suit a listener for %s, or another listener to the instance port %d.")

	ELBCheckTimeoutTooLong = fromAWS("LB-21", validation, "Health check interval must be greater than the timeout.")
	ELBOneResource         = fromAWS("LB-22", validation, "Only one resource can be tagged at a time")
)

// Its refusals of what the state rules out.
var (
	ELBTargetsNotRunning = fromAWS("LB-14", "InvalidTarget",
		"The following targets are not in a running state and cannot be registered: %s")
	ELBTargetGroupInUse = fromAWS("hashicorp/terraform-provider-aws, which retries on it", "ResourceInUse",
		"Target group '%s' is currently in use by a listener or a rule")

	ELBTargetInOtherVPC      = ours("InvalidTarget", "The target '%s' is not in the target group's VPC, %s.")
	ELBInstanceUnfit         = ours("InvalidInstance", "'%s' is not a running instance in the load balancer's VPC.")
	ELBDuplicateTargetGroup  = ours("DuplicateTargetGroupName", "A target group named '%s' exists, with other settings.")
	ELBDuplicateLoadBalancer = ours("DuplicateLoadBalancerName", "A load balancer named '%s' exists, with other settings.")
	ELBDuplicateListener     = ours("DuplicateListener", "The load balancer has another listener on port %d.")
	ELBDeletionProtected     = ours("OperationNotPermitted", "The load balancer '%s' has deletion protection.")
	ELBIncompatibleProtocols = ours("IncompatibleProtocols", "A listener for %s cannot forward to '%s'.")
	ELBTargetGroupTaken      = ours("TargetGroupAssociationLimit", "Another load balancer forwards to '%s'.")
	ELBOtherVPC              = ours("InvalidConfigurationRequest", "'%s' is not in the load balancer's VPC.")
	ELBSubnetsShareZone      = ours("InvalidConfigurationRequest", "A load balancer takes one subnet in each Availability Zone.")
)

// Its descriptions of a target's health.
var (
	ELBTargetInitial       = fromAWS("LB-11", inReply, "Target registration is in progress")
	ELBTargetUnhealthy     = fromAWS("LB-11", inReply, "Health checks failed")
	ELBTargetDraining      = fromAWS("LB-11", inReply, "Target deregistration is in progress")
	ELBTargetNotRegistered = fromAWS("LB-11", inReply, "Target is not registered to the target group")
	ELBTargetInState       = fromAWS("LB-11", inReply, "Target is in the %s state")
	ELBTargetNotInUse      = fromAWS("LB-11", inReply,
		"Target group is not configured to receive traffic from the load balancer")
	ELBTargetZoneNotEnabled = fromAWS("LB-11", inReply,
		"Target is in an Availability Zone that is not enabled for the load balancer")

	ELBInstanceInitial       = fromAWS("LB-17", inReply, "Instance registration is still in progress.")
	ELBInstanceDraining      = fromAWS("LB-17", inReply, "Instance deregistration currently in progress.")
	ELBInstanceNotRegistered = fromAWS("LB-17", inReply, "Instance is not currently registered with the LoadBalancer.")
	ELBInstanceUnhealthy     = fromAWS("LB-17", inReply,
		"Instance has failed at least the UnhealthyThreshold number of health checks consecutively.")
	ELBInstanceInState        = ours(inReply, "Instance is %s.")
	ELBInstanceZoneNotEnabled = ours(inReply, "Instance is in an Availability Zone that the load balancer does not serve.")
)
