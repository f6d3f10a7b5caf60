package texts

// Refusals to attach or detach traffic sources. The first part of some is "Load Balancers" or "Target Groups".
var (
	TrafficNotValid    = fromAWS("LB-08", validation, "Provided %s may not be valid. Please ensure they exist and try again.")
	TrafficNotAttached = fromAWS("LB-08", validation, "Trying to remove %s that are not part of the group: %s")
	TrafficTooMany     = fromAWS("zalando-incubator/kube-ingress-aws-controller#444", validation,
		"Too many %s specified for this group. The limit is %d")
	TrafficTooManyAtOnce = fromAWS("ansible/ansible#39525", validation,
		"Trying to update too many Load Balancers/Target Groups at once. The limit is %d")
	TrafficTokenNeedsSize = fromAWS("WIRE-26", validation, "Cannot specify NextToken without MaxRecords")
	TrafficBadType        = ours(validation, "A traffic source's type must be elb, elbv2 or vpc-lattice, not %s.")
	TrafficNeedsType      = ours(validation, "The traffic source %s is not an ARN, so it needs the type elb.")
	TrafficUnsuitable     = ours(validation, "%s must be in the group's VPC, and have targets of the type instance.")
)

// What an activity says of load balancers.
var (
	TrafficDraining         = fromAWS("LB-02", inReply, " - Waiting For ELB Connection Draining.")
	TrafficTargetGroupGone  = fromAWS("LB-09", inReply, "One or more target groups not found.")
	TrafficLoadBalancerGone = fromAWS("LB-09", inReply, "Cannot find Load Balancer %s.")
	TrafficValidationFailed = fromAWS("LB-09", inReply, " Validating load balancer configuration failed.")
)
