package asgclient

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
)

// A throttled write is tried maxAttempts times, with pauses that double from firstPause: under 8 s in all.
const (
	maxAttempts = 6
	firstPause  = 250 * time.Millisecond
)

// writer is the right to write to one group.
type writer struct {
	client *Client
	cache  *cache
}

// write runs f once no other write to the group is running (rule 1) and none is in doubt (rule 4).
func (c *Client) write(ctx context.Context, group string, f func(writer) error) error {
	if err := c.check(ctx, group); err != nil {
		return err
	}
	w := writer{client: c}
	c.locked(func() {
		w.cache = c.cacheOf(group)
		w.cache.users++
	})
	defer c.locked(func() { w.cache.users-- })

	select {
	case w.cache.gate <- struct{}{}:
		defer func() { <-w.cache.gate }()
	case <-ctx.Done():
		return fmt.Errorf("waiting for another write: %w", ctx.Err())
	}

	var inDoubt bool
	c.locked(func() { inDoubt = w.cache.inDoubt })
	if inDoubt {
		if err := w.settle(ctx); err != nil {
			return err
		}
	}
	return f(w)
}

// settle waits until reads show every write so far, and reads until a size is accepted.
func (w writer) settle(ctx context.Context) error {
	c, g := w.client, w.cache
	var since moment
	var pause time.Duration
	c.locked(func() { since, pause = c.now(), time.Until(g.trustAt) })
	for settled := false; !settled; pause = firstPause {
		if err := sleep(ctx, pause); err != nil {
			return fmt.Errorf("waiting for an earlier write to show in reads: %w", err)
		}
		if _, err := c.read(ctx, g.name); err != nil {
			return fmt.Errorf("reading the result of an earlier write: %w", err)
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
	return w.reread(ctx)
}

// recentView is view for a write that is worked out from the cache. It reads the group if the last read is more than a
// window old, which leaves other writers less time to slip in.
func (w writer) recentView(ctx context.Context) (View, error) {
	if v, ok := w.client.View(w.cache.name); ok && w.client.isRecent(v) {
		return v, nil
	}
	return w.reread(ctx)
}

func (c *Client) isRecent(v View) bool {
	return !c.window.passed(v.ReadAt, time.Now())
}

func (w writer) reread(ctx context.Context) (View, error) {
	if _, err := w.client.read(ctx, w.cache.name); err != nil {
		return View{}, err
	}
	v, ok := w.client.View(w.cache.name)
	if !ok {
		return v, ErrNotFound
	}
	return v, nil
}

// request is one write to AWS.
type request struct {
	operation string
	// predict gives the size once AWS has accepted the request. It runs under the lock, at each attempt.
	predict func(capacity.SizeRange) (capacity.SizeRange, error)
	// call makes the SDK call, with the given option.
	call func(context.Context, func(*autoscaling.Options)) error
	// acknowledged, if set, records what else the reply proves. It runs under the lock.
	acknowledged func(*cache)
	// divisible is set if part of the request may take effect although the whole is refused.
	divisible bool
}

// send sends r, again only while it is throttled.
func (w writer) send(ctx context.Context, r request) (outcome, error) {
	pause := firstPause
	for attempts := 1; ; attempts++ {
		result, err := w.attempt(ctx, r)
		if !errors.Is(err, ErrThrottled) || attempts == maxAttempts {
			return result, err
		}
		if ended := sleep(ctx, pause); ended != nil {
			return result, fmt.Errorf("%w: %w", ended, err)
		}
		pause *= 2
	}
}

func (w writer) attempt(ctx context.Context, r request) (result outcome, err error) {
	c, g := w.client, w.cache
	if err := ctx.Err(); err != nil {
		return refused, err
	}
	var after capacity.SizeRange
	c.locked(func() {
		if after, err = r.predict(g.known.Size); err == nil {
			g.inFlight = &after
		}
	})
	if err != nil {
		return refused, err
	}

	result = unknown // stands if the caller's middleware panics
	defer func() { w.record(ctx, r, result, after, err) }()
	var transport watchedTransport
	err = r.call(ctx, func(o *autoscaling.Options) {
		o.Retryer = aws.NopRetryer{} // rule 1
		transport.next, o.HTTPClient = o.HTTPClient, &transport
	})
	return judge(err, transport.used, r.divisible)
}

// judge works out what a call's error says of its effect.
func judge(err error, sent, divisible bool) (outcome, error) {
	if err == nil {
		return applied, nil
	}
	if _, ok := refusal(err); !ok {
		if sent {
			return unknown, fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
		}
		return refused, err
	}
	err = classify(err)
	if divisible && !errors.Is(err, ErrThrottled) && !errors.Is(err, ErrNotFound) {
		return partial, err
	}
	return refused, err
}

func (w writer) record(ctx context.Context, r request, result outcome, after capacity.SizeRange, err error) {
	c, g := w.client, w.cache
	var size capacity.SizeRange
	c.locked(func() {
		now := c.now()
		g.endWrite(now, result, after)
		switch {
		case result == applied && r.acknowledged != nil:
			r.acknowledged(g)
		case errors.Is(err, ErrNotFound):
			g.vanish(now)
		}
		size = g.known.Size
	})
	level := slog.LevelDebug
	if result == unknown {
		level = slog.LevelWarn
	}
	c.log.Log(ctx, level, r.operation, "group", g.name, "outcome", result.String(), "size", size.String(), "error", err)
}

// watchedTransport tells a request that failed on its way from one that never left, as for want of credentials.
type watchedTransport struct {
	next autoscaling.HTTPClient
	used bool
}

func (t *watchedTransport) Do(r *http.Request) (*http.Response, error) {
	t.used = true
	return t.next.Do(r)
}
