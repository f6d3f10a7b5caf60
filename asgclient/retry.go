package asgclient

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/internal/clock"
)

// Pauses between attempts double from firstPause, and jitter adds up to as much again. By default they come to between
// 7.75 and 15.5 s, long enough for a bucket to refill that many clients have drained.
const (
	defaultMaxAttempts = 6
	firstPause         = 250 * time.Millisecond
	maxDoublings       = 6
)

// retryPolicy applies the SDK client's retryer to writes. The SDK's own loop won't do: it would resend a request that
// may have taken effect, and keep the group's other callers waiting while it backs off.
type retryPolicy struct {
	retryer     aws.Retryer
	maxAttempts int
}

func newRetryPolicy(retryer aws.Retryer, maxAttempts int) retryPolicy {
	if retryer == nil { // only an SDK client that was not made by its constructor has none
		retryer = aws.NopRetryer{}
	}
	if maxAttempts == 0 {
		maxAttempts = max(defaultMaxAttempts, retryer.MaxAttempts())
	}
	return retryPolicy{retryer: retryer, maxAttempts: maxAttempts}
}

// write sends the request that plan gives, and tries again while that is safe and may help. It returns the outcome of
// the last attempt.
func (c *Client) write(ctx context.Context, group string, plan planner) (result outcome, err error) {
	if err := c.check(ctx, group); err != nil {
		return unsent, err
	}
	release := func(error) error { return nil }
	failures := map[outcome]int{} // so that a throttled read does not use up the attempts of the write after it
	for attempt := 1; ; attempt++ {
		result = unsent
		err = c.exclusively(ctx, group, func(w writer) (err error) {
			result, err = w.attempt(ctx, plan)
			return err
		})
		_ = release(err) // the outcome stands, whatever the retry quota makes of it
		if failures[result]++; failures[result] >= c.retries.maxAttempts || !c.retries.allows(result, err) {
			return result, err
		}
		var stop error
		if release, stop = c.retries.retryer.GetRetryToken(ctx, err); stop == nil {
			pause := c.retries.pause(attempt, err)
			c.log.InfoContext(ctx, "retrying", "group", group, "attempt", attempt, "after", pause, "error", err)
			stop = clock.Sleep(ctx, pause)
		}
		if stop != nil {
			return result, fmt.Errorf("%w: %w", stop, err)
		}
	}
}

// allows reports whether an attempt may be followed by another. The SDK has corrected for clock skew by then.
func (p retryPolicy) allows(result outcome, err error) bool {
	switch result {
	case unsent: // a read that the write needed was throttled
		return errors.Is(err, ErrThrottled)
	case refused:
		return errors.Is(err, ErrThrottled) || p.retryer.IsErrorRetryable(err)
	default:
		return false
	}
}

// attemptToken waits for the retryer's rate limiter, which is to be told the attempt's result.
func (p retryPolicy) attemptToken(ctx context.Context) (release func(error) error, err error) {
	if limiter, ok := p.retryer.(aws.RetryerV2); ok {
		return limiter.GetAttemptToken(ctx)
	}
	return p.retryer.GetInitialToken(), nil
}

// pause returns how long to back off after an attempt: the retryer's delay, or ours if that is longer.
func (p retryPolicy) pause(attempt int, err error) time.Duration {
	least := firstPause << min(attempt-1, maxDoublings)
	theirs, _ := p.retryer.RetryDelay(attempt, err) // one that has no delay to give leaves ours
	return max(theirs, least+time.Duration(jitter(err)*float64(least)))
}

// jitter returns a number from 0 up to 1. It follows from the id of the failed request, which AWS picks at random and a
// fake does not, so that a test's run can be replayed.
func jitter(err error) float64 {
	var reply interface{ ServiceRequestID() string }
	if !errors.As(err, &reply) || reply.ServiceRequestID() == "" {
		return rand.Float64()
	}
	return rand.New(rand.NewChaCha8(sha256.Sum256([]byte(reply.ServiceRequestID())))).Float64()
}
