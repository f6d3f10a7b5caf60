package asgclient

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// LaunchError is a launch that AWS tried and could not make.
type LaunchError struct {
	// Reason is AWS's explanation, the status message of the failed activity.
	Reason string
	// At is when the activity began, by AWS's clock.
	At time.Time

	_ struct{}
}

// Error gives AWS's reason.
func (e *LaunchError) Error() string { return "launch failed: " + e.Reason }

// FailedLaunch returns the latest of a group's launches to have finished, if it failed, and otherwise nil. It reads the
// group's activities and does not wait. Ask while [View.Unlaunched] is above 0.
func (c *Client) FailedLaunch(ctx context.Context, group string) (failure *LaunchError, err error) {
	defer explain(&err, "read launches of %q", group)
	if err := c.check(ctx, nil, group); err != nil {
		return nil, err
	}
	input := &autoscaling.DescribeScalingActivitiesInput{AutoScalingGroupName: &group}
	pages := autoscaling.NewDescribeScalingActivitiesPaginator(c.api, input)
	err = eachPage(ctx, c.eachAttempt(group), pages, func(page *autoscaling.DescribeScalingActivitiesOutput) (bool, error) {
		for _, a := range page.Activities { // the open ones come first, and then the newest
			what := aws.ToString(a.Description)
			if !strings.HasPrefix(what, "Launching") || strings.Contains(what, "into warm pool") {
				continue
			}
			switch a.StatusCode {
			case types.ScalingActivityStatusCodeFailed, types.ScalingActivityStatusCodeCancelled:
				failure = &LaunchError{Reason: cmp.Or(aws.ToString(a.StatusMessage), what), At: aws.ToTime(a.StartTime)}
				return true, nil
			case types.ScalingActivityStatusCodeSuccessful:
				return true, nil
			}
		}
		return false, checkListed(page.Activities)
	})
	return failure, err
}
