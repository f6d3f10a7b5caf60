package autoscaling

import "github.com/asgkit/asgkit/fake/internal/texts"

// groupNotFound has no code of its own, and a text that depends on the operation (NF-01 to NF-11).
func groupNotFound(action, name string) error {
	switch action {
	case "DeleteAutoScalingGroup":
		return texts.GroupToDeleteNotFound.Err(name)
	case "DescribeScalingActivities", "DescribePolicies", "DescribeScheduledActions", "DescribeInstanceRefreshes":
		return texts.GroupToReadNotFound.Err(name)
	case "SuspendProcesses", "ResumeProcesses":
		return texts.GroupToSuspendNotFound.Err(name)
	case "AttachInstances":
		return texts.GroupToJoinNotFound.Err(name)
	case "DescribeWarmPool", "PutWarmPool":
		return texts.GroupOfPoolNotFound.Err(name)
	case "DescribeLoadBalancers", "DescribeLoadBalancerTargetGroups", "DescribeTrafficSources":
		return texts.GroupOfTrafficNotFound.Err(name)
	case "CreateOrUpdateTags", "DeleteTags":
		return texts.GroupToTagNotFound.Err(name)
	}
	return texts.GroupNotFound.Err()
}
