package asgclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

const (
	defaultInterval = 10 * time.Second
	// maxFailedPolls is how many polls in a row a wait lets fail for a reason that may pass.
	maxFailedPolls = 10
)

// WaitOptions configures [Client.WaitInService] and [Client.WaitDeleted]. The zero value works. The context sets how
// long to wait.
type WaitOptions struct {
	// Interval is the pause between polls. Zero means 10 seconds.
	Interval time.Duration
	// Progress, if set, is called on the waiting goroutine after each poll that finds the group.
	Progress func(Progress)
	// OutlastLaunchFailures makes WaitInService go on waiting while AWS retries failed launches.
	OutlastLaunchFailures bool

	_ struct{}
}

// Progress is the state of a wait.
type Progress struct {
	// View is the group as just read.
	View View
	// LaunchError is set by WaitInService while the group is short of capacity and its latest launch has failed.
	LaunchError *LaunchError

	_ struct{}
}

func (o WaitOptions) report(p Progress) {
	if o.Progress != nil {
		o.Progress(p)
	}
}

// WaitInService waits until a group has at least its desired capacity in service. It does not wait for a surplus to go.
//
// If a launch fails during the wait, and no other is under way, it returns a [*LaunchError] with AWS's reason. AWS goes
// on retrying. If the context ends while the latest launch is a failed one, the error wraps both.
func (c *Client) WaitInService(ctx context.Context, group string, opts WaitOptions) error {
	launches := launchWatch{api: c.api}
	err := c.poll(ctx, group, opts, func(v View, exists, accepted bool) (bool, error) {
		switch {
		case !exists:
			return true, ErrNotFound
		case v.Deleting:
			return true, ErrDeleting
		case slices.ContainsFunc(v.instances, func(in Instance) bool { return in.Weight == 0 }):
			return true, fmt.Errorf("%w: AWS does not give the weights of its instances", errors.ErrUnsupported)
		}
		if err := launches.update(ctx, v); err != nil {
			return false, err
		}
		opts.report(Progress{View: v, LaunchError: launches.failure})
		if launches.stalled(v) && !opts.OutlastLaunchFailures {
			return true, launches.failure
		}
		return accepted && v.InService() >= v.Size.Desired.Hi, nil
	})
	if ended := ctx.Err(); ended != nil && errors.Is(err, ended) && launches.failure != nil {
		err = fmt.Errorf("%w: %w", err, launches.failure)
	}
	return failed(err, "wait for capacity in %q", group)
}

// poll reads the group until step is done. Step is told whether the read's size was accepted. An error from a step that
// is not done is treated like a failed read.
func (c *Client) poll(
	ctx context.Context, group string, opts WaitOptions, step func(v View, exists, accepted bool) (done bool, err error),
) error {
	if err := c.check(ctx, group); err != nil {
		return err
	}
	if opts.Interval < 0 {
		return fmt.Errorf("%w: interval %v is negative", ErrInvalid, opts.Interval)
	}
	for failures := 0; ; {
		var since moment
		c.locked(func() { since = c.now() })
		done := false
		_, err := c.read(ctx, group)
		if err == nil {
			var v View
			var exists, accepted bool
			c.locked(func() {
				g := c.cacheOf(group)
				v, exists, accepted = g.view(), g.exists, g.lastAccepted > since.seq
			})
			done, err = step(v, exists, accepted)
		}
		if failures++; err == nil {
			failures = 0
		}
		if done || isPermanent(err) || failures == maxFailedPolls {
			return err
		}
		if ended := sleep(ctx, cmp.Or(opts.Interval, defaultInterval)); ended != nil {
			if err != nil && !errors.Is(err, ended) {
				return fmt.Errorf("%w: %w", ended, err)
			}
			return ended
		}
	}
}

func isPermanent(err error) bool {
	_, turnedDown := refusal(err)
	return turnedDown && !errors.Is(err, ErrThrottled)
}

// launchWatch follows a group's launches for the length of one wait.
type launchWatch struct {
	api     *autoscaling.Client
	failure *LaunchError // the latest launch, if it failed and the group is short
	// baseline is the start of the latest launch at the first look. Comparing with it, and not with our own clock, tells
	// a new failure from an old one whose cause may have been mended.
	baseline *time.Time
}

func (l *launchWatch) update(ctx context.Context, v View) error {
	if v.Capacity() >= v.Size.Desired.Hi {
		l.failure = nil
		return nil
	}
	out, err := l.api.DescribeScalingActivities(ctx, &autoscaling.DescribeScalingActivitiesInput{
		AutoScalingGroupName: &v.Name,
	})
	if err != nil {
		return classify(err)
	}
	l.failure = nil
	var latest time.Time
	for _, a := range out.Activities { // open ones first, then newest first
		description := aws.ToString(a.Description)
		if !strings.HasPrefix(description, "Launching") || strings.Contains(description, "into warm pool") {
			continue
		}
		latest = aws.ToTime(a.StartTime)
		if a.StatusCode == types.ScalingActivityStatusCodeFailed || a.StatusCode == types.ScalingActivityStatusCodeCancelled {
			l.failure = &LaunchError{Reason: cmp.Or(aws.ToString(a.StatusMessage), description), At: latest}
		}
		break
	}
	if l.baseline == nil {
		l.baseline = &latest
	}
	return nil
}

// stalled reports whether a launch has failed since the first look, with none pending.
func (l *launchWatch) stalled(v View) bool {
	return l.failure != nil && l.failure.At.After(*l.baseline) && v.InService() == v.Capacity()
}
