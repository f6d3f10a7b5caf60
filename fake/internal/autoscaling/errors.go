package autoscaling

import (
	"net/http"

	"github.com/asgkit/asgkit/fake/internal/query"
)

func invalid(format string, args ...any) error {
	return refuse("ValidationError", format, args...)
}

func limitExceeded(format string, args ...any) error {
	return refuse("LimitExceeded", format, args...)
}

func refuse(code, format string, args ...any) error {
	return query.Errorf(http.StatusBadRequest, code, format, args...)
}

// groupNotFound has no code of its own, and a text that depends on the operation (NF-01 to NF-11).
func groupNotFound(action, name string) error {
	const prefix = "AutoScalingGroup name not found - "
	switch action {
	case "DeleteAutoScalingGroup":
		return invalid(prefix+"AutoScalingGroup '%s' not found", name)
	case "DescribeScalingActivities", "DescribePolicies", "DescribeScheduledActions", "DescribeInstanceRefreshes":
		return invalid(prefix+"AutoScalingGroup %s not found", name)
	case "SuspendProcesses", "ResumeProcesses":
		return invalid(prefix+"no such group: %s", name)
	case "AttachInstances":
		return invalid(prefix+"AutoScalingGroup: %s not found", name)
	case "DescribeWarmPool", "PutWarmPool":
		return invalid(prefix+"No such Auto Scaling group: %s", name)
	case "DescribeLoadBalancers", "DescribeLoadBalancerTargetGroups", "DescribeTrafficSources":
		return invalid(prefix+"Could not find Auto Scaling group named '%s'", name)
	case "CreateOrUpdateTags", "DeleteTags":
		return invalid("AutoScalingGroup not found - AutoScaling Group %s not found", name)
	}
	return invalid(prefix + "null")
}

func invalidToken(action, token string) error {
	switch action {
	case "DescribeAutoScalingInstances":
		return refuse("InvalidNextToken", "The token '%s' is invalid", token)
	case "DescribePolicies":
		return refuse("InvalidNextToken", "The pagination token '%s' is invalid", token)
	case "DescribeTags":
		return invalid("NextToken: %s", token)
	}
	return refuse("InvalidNextToken", "The token '%s' was invalid", token)
}

// unmanagedInstance opens the refusal to terminate an instance that is in no group, or in another (TERM-04).
const unmanagedInstance = "Instance Id not found - No managed instance found for instance ID: "
