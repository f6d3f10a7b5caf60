package asgclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
)

// DeleteOptions configures [Client.Delete]. The zero value deletes only an empty group.
type DeleteOptions struct {
	// Force ends the group's instances too, even protected ones, and deletes its warm pool.
	Force bool

	_ struct{}
}

// Delete begins to delete a group. The instances are still there when it returns: see [Client.WaitDeleted]. A group that
// does not exist counts as done. Without force, instances give [ErrConflict] and an open activity [ErrBusy].
func (c *Client) Delete(ctx context.Context, group string, opts DeleteOptions) error {
	input := &autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: &group, ForceDelete: aws.Bool(opts.Force)}
	r := request{
		predict: func(size capacity.SizeRange) (capacity.SizeRange, error) {
			zero := capacity.Size{}.Range()
			if opts.Force {
				return zero, nil // DEL-05
			}
			return size.Union(zero), nil // nobody has recorded what a plain delete does to the size
		},
		call:         func(ctx context.Context, o option) error { return errorOf(c.api.DeleteAutoScalingGroup(ctx, input, o)) },
		acknowledged: func(g *cache) { g.known.Deleting = true },
		verify:       func(g *cache, _ *write, _ outcome) outcome { return appliedIf(!g.exists || g.known.Deleting) },
	}
	return c.write(group, call{ctx: ctx, method: "Delete", take: func(t *turn, ctx context.Context) error {
		if _, err := t.send(ctx, r); !errors.Is(err, ErrNotFound) {
			return err
		}
		return nil
	}}, &write{}, nil)
}

// WaitDeleted waits until a group has gone, which AWS allows only once its instances have. A new group of the same name
// is not mistaken for it. If the group is not being deleted, it fails with [ErrConflict].
func (c *Client) WaitDeleted(ctx context.Context, group string, opts WaitOptions) (err error) {
	defer explain(&err, "wait for deletion of %q", group)
	began := time.Now()
	var deleting View
	c.locked(func() { deleting = c.cacheOf(group).known })
	return c.poll(ctx, group, opts, func(v View, exists, settled bool) (bool, error) {
		replaced := deleting.Deleting && (!v.Deleting || deleting.ARN != "" && v.ARN != deleting.ARN)
		switch {
		case !exists || replaced:
			return settled, nil
		case v.Deleting:
			deleting = v
		case settled && c.window.passed(began, v.ReadAt):
			return true, fmt.Errorf("%w: it is not being deleted", ErrConflict)
		}
		opts.report(Progress{View: v})
		return false, nil
	})
}
