package asgclient

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
)

// rereadPause is the pause before a read that follows one which should have been accepted, and was not.
const rereadPause = 250 * time.Millisecond

// writer is one turn at writing to a group.
type writer struct {
	client *Client
	cache  *cache
	began  moment
}

// exclusively runs f while no other write to the group is running (rule 1). Callers take turns in the order they came.
func (c *Client) exclusively(ctx context.Context, group string, f func(writer) error) error {
	w := writer{client: c}
	c.locked(func() {
		w.cache = c.cacheOf(group)
		w.cache.users++
	})
	defer c.locked(func() { w.cache.users-- })

	if len(w.cache.gate) > 0 {
		c.log.DebugContext(ctx, "waiting for another write", "group", group)
	}
	select {
	case w.cache.gate <- struct{}{}:
		defer func() { <-w.cache.gate }()
	case <-ctx.Done():
		return fmt.Errorf("waiting for another write: %w", ctx.Err())
	}
	c.locked(func() { w.began = c.now() })
	return f(w)
}

// settleIfDue settles if the rules allow no write until then.
func (w writer) settleIfDue(ctx context.Context) error {
	var reason string
	w.client.locked(func() { reason = w.cache.reasonToSettle(time.Now()) })
	if reason == "" {
		return nil
	}
	return w.settle(ctx, reason)
}

// settle waits until reads show every write so far, and reads until a size is accepted.
func (w writer) settle(ctx context.Context, reason string) error {
	c, g := w.client, w.cache
	var since moment
	var pause time.Duration
	c.locked(func() { since, pause = c.now(), time.Until(g.trustAt) })
	for settled := false; !settled; pause = rereadPause {
		if err := c.sleep(ctx, pause, reason, g.name); err != nil {
			return err
		}
		if _, err := c.read(ctx, g.name); err != nil {
			return fmt.Errorf("reading the group: %w", err)
		}
		c.locked(func() { settled = g.lastAccepted > since.seq && !g.inDoubt })
	}
	return nil
}

// view returns the group's view, reading the group if it is not known.
func (w writer) view(ctx context.Context) (View, error) {
	if v, ok := w.client.View(w.cache.name); ok {
		return v, nil
	}
	return w.client.reread(ctx, w.cache.name)
}

// recentView returns a view whose instances were read in this turn or within the last window.
func (w writer) recentView(ctx context.Context) (View, error) {
	var v View
	var recent bool
	w.client.locked(func() {
		v = w.cache.view()
		recent = w.cache.exists && (w.cache.lastRead > w.began.seq || w.client.isRecent(v.ReadAt))
	})
	if recent {
		return v, nil
	}
	return w.client.reread(ctx, w.cache.name)
}

// currentView returns a view to work a new size out from: its desired capacity is exact, and rests on a read that was
// made in this turn (rule 7). A read that is too early to be accepted will do if it agrees with the cache.
func (w writer) currentView(ctx context.Context) (View, error) {
	if v, err := w.view(ctx); err != nil {
		return v, err
	}
	for first := true; ; first = false {
		var v View
		var exists, current bool
		w.client.locked(func() {
			v, exists, current = w.cache.view(), w.cache.exists, w.cache.lastAccepted > w.began.seq
		})
		switch {
		case !exists:
			return v, ErrNotFound
		case current:
			return v, nil
		case first:
			input := &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{v.Name}}
			if listed, err := w.client.describe(ctx, time.Time{}, input); err != nil || listed[v.Name].Size == v.Size {
				return listed[v.Name], err
			}
			continue
		}
		if err := w.settle(ctx, forCurrentSize); err != nil {
			return v, err
		}
	}
}

func (c *Client) isRecent(readAt time.Time) bool {
	return !c.window.passed(readAt, time.Now())
}

func (c *Client) reread(ctx context.Context, group string) (View, error) {
	if _, err := c.read(ctx, group); err != nil {
		return View{}, err
	}
	v, ok := c.View(group)
	if !ok {
		return v, ErrNotFound
	}
	return v, nil
}
