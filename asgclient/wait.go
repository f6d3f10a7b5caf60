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
func (c *Client) WaitInService(ctx context.Context, group string, opts WaitOptions) (err error) {
	defer explain(&err, "wait for capacity in %q", group)
	var failure *LaunchError // the latest launch, if it failed and the group is short
	// old is the start of the launch that had already failed at the first look, whose cause may have been fixed since. It
	// is by AWS's clock, so ours need not agree.
	var old *time.Time
	err = c.poll(ctx, group, opts, func(v View, exists, settled bool) (bool, error) {
		switch {
		case !exists:
			return true, ErrNotFound
		case v.Deleting:
			return true, ErrDeleting
		case slices.ContainsFunc(v.instances, func(in Instance) bool { return in.Weight == 0 }):
			return true, fmt.Errorf("%w: AWS does not give the weights of its instances", errors.ErrUnsupported)
		case v.Capacity() >= v.Size.Desired.Hi:
			failure = nil
		default:
			latest, err := c.FailedLaunch(ctx, group)
			if err != nil {
				return false, err
			}
			failure = latest
		}
		old = cmp.Or(old, &cmp.Or(failure, &LaunchError{}).At)
		opts.report(Progress{View: v, LaunchError: failure})
		if failure != nil && failure.At.After(*old) && v.InService() == v.Capacity() && !opts.OutlastLaunchFailures {
			return true, failure
		}
		return settled && v.InService() >= v.Size.Desired.Hi, nil
	})
	if ended := ctx.Err(); ended != nil && errors.Is(err, ended) && failure != nil {
		err = fmt.Errorf("%w: %w", err, failure)
	}
	return err
}

// poll reads the group until step is done. Step is told whether the read shows every write. An error from a step that
// is not done is treated like a failed read.
func (c *Client) poll(
	ctx context.Context, group string, opts WaitOptions, step func(v View, exists, settled bool) (done bool, err error),
) error {
	if err := c.check(ctx, nil, group); err != nil {
		return err
	}
	if opts.Interval < 0 {
		return fmt.Errorf("%w: interval %v is negative", ErrInvalid, opts.Interval)
	}
	settledAt := time.Now()
	for failures := 0; ; {
		done := false
		v, settled, err := c.pollOnce(ctx, group, c.window.passed(settledAt, time.Now()))
		if settled {
			settledAt = time.Now()
		}
		if err == nil {
			done, err = step(v, !v.ReadAt.IsZero(), settled)
		}
		if failures++; err == nil {
			failures = 0
		}
		if done || isPermanent(err) || failures == maxFailedPolls {
			return err
		}
		if ended := clock.Sleep(ctx, cmp.Or(opts.Interval, defaultInterval)); ended != nil {
			if err != nil {
				return errors.Join(ended, err)
			}
			return fmt.Errorf("%w with %v", ended, v)
		}
	}
}

// pollOnce reads the group. If the read may not show every write, and one that does is overdue, it holds the group's
// writes back for one: on a busy client there would be none otherwise (rule 6).
func (c *Client) pollOnce(ctx context.Context, group string, overdue bool) (v View, settled bool, err error) {
	since := c.now()
	snapshot := func() {
		g := c.cacheOf(group)
		if v, settled = g.view(), g.lastSettled > since.seq; settled {
			v = g.settled
		}
	}
	err = c.read(ctx, true, group)
	if c.locked(snapshot); err == nil && !settled && overdue {
		w := &write{}
		c.submit(group, call{ctx: ctx, take: func(t *turn, ctx context.Context) error { return t.settle(ctx, forCurrentRead) }}, w)
		c.locked(snapshot)
		err = w.err
	}
	return v, settled && err == nil, err
}
