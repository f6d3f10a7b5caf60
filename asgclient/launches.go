package asgclient

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// launchWatch follows a group's launches for the length of one wait.
type launchWatch struct {
	api     *autoscaling.Client
	failure *LaunchError // the latest launch, if it failed and the group is short

	looked bool
	// old is the start of the launch that had already failed at the first look, whose cause may have been fixed since.
	// It is by AWS's clock, so ours need not agree.
	old time.Time
}

func (l *launchWatch) update(ctx context.Context, v View) error {
	var failure *LaunchError
	if v.Capacity() < v.Size.Desired.Hi {
		out, err := l.api.DescribeScalingActivities(ctx, &autoscaling.DescribeScalingActivitiesInput{
			AutoScalingGroupName: &v.Name,
		})
		if err != nil {
			return classify(err)
		}
		if out.Activities == nil {
			return errEmptyReply
		}
		failure = latestFailure(out.Activities)
	}
	if !l.looked && failure != nil {
		l.old = failure.At
	}
	l.failure, l.looked = failure, true
	return nil
}

// stalled reports whether a launch has failed since the first look, with none pending.
func (l *launchWatch) stalled(v View) bool {
	return l.failure != nil && l.failure.At.After(l.old) && v.InService() == v.Capacity()
}

// latestFailure returns the latest launch if it failed. AWS lists open activities first, then the newest.
func latestFailure(activities []types.Activity) *LaunchError {
	i := slices.IndexFunc(activities, func(a types.Activity) bool {
		description := aws.ToString(a.Description)
		return strings.HasPrefix(description, "Launching") && !strings.Contains(description, "into warm pool")
	})
	if i < 0 {
		return nil
	}
	a := activities[i]
	if a.StatusCode != types.ScalingActivityStatusCodeFailed && a.StatusCode != types.ScalingActivityStatusCodeCancelled {
		return nil
	}
	return &LaunchError{Reason: cmp.Or(aws.ToString(a.StatusMessage), *a.Description), At: aws.ToTime(a.StartTime)}
}
