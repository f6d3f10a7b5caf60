package asgclient

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
)

// maxTokenWait is how long the SDK's rate limiter may hold a request back before it is worked out afresh.
const maxTokenWait = time.Second

// request is one write to AWS.
type request struct {
	operation string
	// predict gives the size once AWS has accepted the request. It runs under the lock. It is nil if the request cannot
	// change the size.
	predict func(capacity.SizeRange) (capacity.SizeRange, error)
	// call makes the SDK call, with the given option.
	call func(context.Context, func(*autoscaling.Options)) error
	// acknowledged, if set, records what else the reply proves. It runs under the lock.
	acknowledged func(*cache)
	// divisible is set if part of the request may take effect although the whole is refused.
	divisible bool
}

// planner works out the request to send, or nil for none. It runs again for each attempt, since other callers may have
// written in between.
type planner func(writer) (*request, error)

// attempt plans one request and sends it once.
func (w writer) attempt(ctx context.Context, plan planner) (result outcome, err error) {
	if err := w.settleIfDue(ctx); err != nil {
		return unsent, err
	}
	r, err := plan(w)
	if r == nil {
		return unsent, err
	}

	c, planned := w.client, time.Now()
	release, err := c.retries.attemptToken(ctx)
	if err != nil {
		return unsent, fmt.Errorf("waiting for the SDK's rate limiter: %w", err)
	}
	defer func() { _ = release(err) }() // the outcome stands, whatever the limiter makes of it
	if waited := time.Since(planned); waited > maxTokenWait {
		c.log.InfoContext(ctx, "waited for the SDK's rate limiter", "group", w.cache.name, "for", waited)
		c.locked(func() { w.began = c.now() })
		if r, err = plan(w); r == nil {
			return unsent, err
		}
	}
	return w.send(ctx, r)
}

func (w writer) send(ctx context.Context, r *request) (result outcome, err error) {
	if err = ctx.Err(); err == nil && r.predict != nil {
		w.client.locked(func() {
			var after capacity.SizeRange
			if after, err = r.predict(w.cache.known.Size); err == nil {
				w.cache.beginWrite(after)
			}
		})
	}
	if err != nil {
		return unsent, err
	}

	result = unknown // stands if the caller's middleware panics
	defer func() { w.record(ctx, r, result, err) }()
	var transport watchedTransport
	err = r.call(ctx, func(o *autoscaling.Options) {
		o.Retryer = aws.NopRetryer{} // rule 1; retryPolicy does the caller's retryer's work
		transport.next, o.HTTPClient = o.HTTPClient, &transport
	})
	return outcomeOf(err, transport.sent, r.divisible)
}

// outcomeOf works out what a call's error says of its effect.
func outcomeOf(err error, sent, divisible bool) (outcome, error) {
	switch _, answered := refusal(err); {
	case err == nil:
		return applied, nil
	case !sent:
		return refused, err
	case !answered:
		return unknown, fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	err = classify(err)
	clockSkew := retry.RetryableError{}.IsErrorRetryable(err).Bool()
	if divisible && !clockSkew && !errors.Is(err, ErrThrottled) && !errors.Is(err, ErrNotFound) {
		return partial, err
	}
	return refused, err
}

func (w writer) record(ctx context.Context, r *request, result outcome, err error) {
	c, g := w.client, w.cache
	var size capacity.SizeRange
	c.locked(func() {
		now := c.now()
		g.endWrite(now, result)
		switch {
		case result == applied && r.acknowledged != nil:
			r.acknowledged(g)
		case errors.Is(err, ErrNotFound):
			g.markGone(now)
		}
		size = g.known.Size
	})
	level := slog.LevelDebug
	if _, exact := size.Desired.Exact(); result == unknown {
		level = slog.LevelWarn
	} else if result != refused && !exact {
		level = slog.LevelInfo
	}
	c.log.Log(ctx, level, r.operation, "group", g.name, "outcome", result.String(), "size", size.String(), "error", err)
}

// watchedTransport tells a request that failed on its way from one that never left: for want of credentials, when Do is
// not called, or for want of a connection.
type watchedTransport struct {
	next autoscaling.HTTPClient
	sent bool
}

func (t *watchedTransport) Do(r *http.Request) (*http.Response, error) {
	var connecting, connected atomic.Bool
	response, err := t.next.Do(r.WithContext(httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{
		GetConn: func(string) { connecting.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})))
	var op *net.OpError
	dialFailed := errors.As(err, &op) && op.Op == "dial" // all that a transport other than net/http's may tell
	t.sent = t.sent || err == nil || connected.Load() || !connecting.Load() && !dialFailed
	return response, err
}
