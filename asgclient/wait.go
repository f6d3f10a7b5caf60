package asgclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/asgkit/asgkit/internal/clock"
)

const (
	defaultInterval = 10 * time.Second
	// maxFailedPolls is how many polls in a row a wait lets fail for a reason that may pass.
	maxFailedPolls = 10
)

// WaitOptions configures [Client.WaitInService] and [Client.WaitDeleted]. The zero value works. The context sets how
// long to wait.
type WaitOptions struct {
	// Interval is the pause between polls. Zero means 10 seconds. Each poll lists every instance, so raise it for a
	// group of thousands.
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
	acceptedAt := time.Now()
	for failures := 0; ; {
		done := false
		v, exists, accepted, err := c.pollOnce(ctx, group, c.window.passed(acceptedAt, time.Now()))
		if accepted {
			acceptedAt = time.Now()
		}
		if err == nil {
			done, err = step(v, exists, accepted)
		}
		if failures++; err == nil {
			failures = 0
		}
		if done || isPermanent(err) || failures == maxFailedPolls {
			return err
		}
		if ended := clock.Sleep(ctx, cmp.Or(opts.Interval, defaultInterval)); ended != nil {
			if err != nil && !errors.Is(err, ended) {
				return fmt.Errorf("%w: %w", ended, err)
			}
			if v, ok := c.View(group); ok {
				return fmt.Errorf("%w with %v", ended, v)
			}
			return ended
		}
	}
}

// pollOnce reads the group. If the size is not accepted, and one is overdue, it holds the group's writes back until a
// read is accepted: on a busy client none would be otherwise (rule 6).
func (c *Client) pollOnce(ctx context.Context, group string, overdue bool) (v View, exists, accepted bool, err error) {
	var since moment
	c.locked(func() { since = c.now() })
	snapshot := func() {
		g := c.cacheOf(group)
		v, exists, accepted = g.view(), g.exists, g.lastAccepted > since.seq
	}
	if _, err = c.read(ctx, group); err != nil {
		return v, false, false, err
	}
	if c.locked(snapshot); accepted || !overdue {
		return v, exists, accepted, nil
	}
	err = c.exclusively(ctx, group, func(w writer) error {
		if err := w.settle(ctx, forCurrentSize); err != nil {
			return err
		}
		c.locked(snapshot)
		return nil
	})
	return v, exists, accepted, err
}

func isPermanent(err error) bool {
	_, turnedDown := refusal(err)
	return turnedDown && !errors.Is(err, ErrThrottled)
}
