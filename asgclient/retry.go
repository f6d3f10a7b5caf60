package asgclient

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
)

func (c *Client) maxAttempts(ofSDK int) int {
	return cmp.Or(c.opts.MaxAttempts, max(6, ofSDK))
}

// attempt stands in for the SDK's retryer and HTTP client during one write. The SDK's own loop decides whether a failure
// is worth retrying, and backs off. It is stopped before it sends again, since a read may have to come first.
type attempt struct {
	aws.RetryerV2
	transport autoscaling.HTTPClient
	turn      *turn
	limit     int

	sent     bool
	failed   func(error)
	failedAt time.Time
}

// attempt sends a request once, and sets t.retryUpTo if the SDK would have sent it again.
func (t *turn) attempt(ctx context.Context, r request) (result outcome, err error) {
	a := &attempt{turn: t}
	end := func(failure error) {
		if result == unsent {
			err = classify(failure)
			result = outcomeOf(err, a.sent || a.transport == nil, r.divisible)
			t.record(ctx, r, result, err)
		}
	}
	a.failed = end // before the back-off, so that the view and a caller who leaves meanwhile have the news
	defer end(errNoReturn)
	final := r.call(ctx, func(o *autoscaling.Options) {
		a.limit = t.maxAttempts(o.Retryer.MaxAttempts())
		a.RetryerV2, _ = retry.AddWithMaxAttempts(o.Retryer, 2).(aws.RetryerV2)
		a.transport, o.HTTPClient, o.Retryer = o.HTTPClient, a, a
		t.eachAttempt(t.group.name)(o)
	})
	if end(final); final != nil && !errors.Is(final, errPlanAgain) {
		err = classify(final) // with all that the SDK adds
	}
	for _, w := range t.writes {
		w.attempts++
	}
	return result, err
}

func (a *attempt) GetAttemptToken(ctx context.Context) (_ func(error) error, err error) {
	t, q, began := a.turn, &a.turn.group.queue, time.Now()
	if !a.failedAt.IsZero() {
		t.retryUpTo = a.limit
		t.opts.Logger.InfoContext(ctx, "retrying", "group", t.group.name, "after", time.Since(a.failedAt))
		t.report(ctx, EventWait, t.group.name, forRetry, time.Since(a.failedAt), nil)
		return nil, errPlanAgain
	}
	if q.token == nil {
		if q.token, err = a.RetryerV2.GetAttemptToken(ctx); err != nil {
			q.token = nil
			return nil, err
		}
	}
	if waited := time.Since(began); waited > justNow { // the token is kept for a plan that rests on a new read
		t.report(ctx, EventWait, t.group.name, "for the SDK's rate limiter", waited, nil)
		return nil, errPlanAgain
	}
	token, refund := q.token, q.refund
	q.token, q.refund = nil, nil
	if refund == nil {
		return token, nil
	}
	return func(err error) error { return errors.Join(refund(err), token(err)) }, nil
}

func (a *attempt) IsErrorRetryable(err error) bool {
	a.failed(err)
	a.failedAt = time.Now()
	retryable := a.RetryerV2.IsErrorRetryable(err) &&
		slices.ContainsFunc(a.turn.writes, func(w *write) bool { return w.attempts+1 < a.limit })
	// This is how the SDK marks clock skew. It keeps its correction only if its loop ends with the reply that showed it.
	if retryable && (retry.RetryableError{}).IsErrorRetryable(err).Bool() {
		a.turn.retryUpTo = a.limit
		return false
	}
	return retryable
}

func (a *attempt) GetRetryToken(ctx context.Context, cause error) (_ func(error) error, err error) {
	a.turn.group.refund, err = a.RetryerV2.GetRetryToken(ctx, cause)
	return a.turn.group.refund, err
}

func (a *attempt) RetryDelay(n int, err error) (time.Duration, error) {
	return a.RetryerV2.RetryDelay(n+a.turn.writes[0].attempts, err)
}

// Do tells a request that failed on its way from one that never left: for want of credentials, when Do is not called,
// or for want of a connection.
func (a *attempt) Do(r *http.Request) (*http.Response, error) {
	var connecting, connected atomic.Bool
	a.sent = true // stands if the transport panics
	response, err := a.transport.Do(r.WithContext(httptrace.WithClientTrace(r.Context(), &httptrace.ClientTrace{
		GetConn: func(string) { connecting.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})))
	var op *net.OpError
	dialFailed := errors.As(err, &op) && op.Op == "dial" // all that a transport other than net/http's may tell
	a.sent = err == nil || connected.Load() || !connecting.Load() && !dialFailed
	return response, err
}
