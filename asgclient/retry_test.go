package asgclient_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/smithy-go/middleware"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/fake"
)

var throttled = errorXML("Throttling", "Rate exceeded")

// countingRetryer records what a write asks of the caller's retryer.
type countingRetryer struct {
	aws.RetryerV2
	tokenWait, delay time.Duration
	results          []error // of the attempts that took a token
}

func (c *countingRetryer) GetAttemptToken(ctx context.Context) (func(error) error, error) {
	if middleware.GetOperationName(ctx) == describeAction {
		return c.RetryerV2.GetAttemptToken(ctx)
	}
	time.Sleep(c.tokenWait)
	return func(err error) error {
		c.results = append(c.results, err)
		return nil
	}, nil
}

func (c *countingRetryer) RetryDelay(int, error) (time.Duration, error) { return c.delay, nil }

// pausing returns a retryer that backs off for one step after the first attempt, two after the second, and so on.
func pausing(step time.Duration, options ...func(*retry.StandardOptions)) aws.Retryer {
	return retry.NewStandard(append(options, func(o *retry.StandardOptions) {
		o.Backoff = retry.BackoffDelayerFunc(func(n int, _ error) (time.Duration, error) { return time.Duration(n) * step, nil })
	})...)
}

func clientWith(transport http.RoundTripper, retryer aws.Retryer, opts asgclient.Options) *asgclient.Client {
	opts.SkipStartupWait = true
	return asgclient.New(sdkFor(transport, func(o *autoscaling.Options) { o.Retryer, o.RetryMaxAttempts = retryer, 0 }), opts)
}

func TestThrottledWritesBackOff(t *testing.T) {
	quota := func(o *retry.StandardOptions) { o.RateLimiter, o.RetryCost = ratelimit.NewTokenRateLimit(10), 5 }
	for name, tc := range map[string]struct {
		retryer          aws.Retryer
		option, attempts int
		seconds          int
	}{
		"by default":           {pausing(time.Second), 0, 6, 15},
		"as configured":        {pausing(time.Second), 2, 2, 1},
		"not at all":           {pausing(time.Second), 1, 1, 0},
		"not if the SDK won't": {aws.NopRetryer{}, 0, 1, 0},
		"as often as the SDK":  {retry.AddWithMaxAttempts(pausing(time.Second), 9), 0, 9, 36},
		"within its quota":     {pausing(time.Second, quota), 0, 3, 3},
	} {
		bubble(t, name, func(t *testing.T) {
			remote, began := newCanned(), time.Now()
			remote.answer(http.StatusBadRequest, throttled)
			client := clientWith(remote, tc.retryer, asgclient.Options{MaxAttempts: tc.option})
			require.ErrorIs(t, client.Grow(t.Context(), groupName, 1), asgclient.ErrThrottled)
			want(t, "attempts", len(remote.writes), tc.attempts)
			want(t, "time taken", time.Since(began), time.Duration(tc.seconds)*time.Second)
			wantSize(t, client, "1/3/9")
		})
	}
	bubble(t, "until the context ends", func(t *testing.T) {
		remote := newCanned()
		remote.answer(http.StatusBadRequest, throttled)
		err := clientWith(remote, pausing(time.Minute), asgclient.Options{}).Grow(within(t, time.Second), groupName, 1)
		require.NotErrorIs(t, err, asgclient.ErrOutcomeUnknown)
		require.ErrorIs(t, err, asgclient.ErrThrottled)
		require.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestASuccessfulRetryGetsItsQuotaBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, workers(1))
		w.inject(fake.Fault{Kind: fake.Refusal, Operation: "SetDesiredCapacity", Every: 2})
		client := clientWith(w.Transport(), pausing(time.Second, func(o *retry.StandardOptions) {
			o.RateLimiter, o.NoRetryIncrement = ratelimit.NewTokenRateLimit(10), 0
		}), asgclient.Options{})
		for range 20 {
			require.NoError(t, client.Grow(t.Context(), groupName, 1))
		}
		want(t, "desired", w.desired(), 21)
	})
}

// The SDK's versions differ on these, so the plain SDK is the judge.
func TestAWriteIsRetriedAsTheSDKWouldRetryIt(t *testing.T) {
	for name, tc := range map[string]struct {
		status           int
		code, retryAfter string
	}{
		"an expired token":   {403, "ExpiredToken", ""},
		"an invalid token":   {403, "InvalidToken", ""},
		"access denied":      {403, "AccessDenied", ""},
		"a throttle":         {400, "Throttling", ""},
		"told when to retry": {400, "Throttling", "4000"},
	} {
		bubble(t, name, func(t *testing.T) {
			remote := newCanned()
			remote.reply = func(r *http.Request) (*http.Response, error) {
				if len(remote.writes) > 1 {
					return accept(formOf(r)), nil
				}
				response := respond(tc.status, errorXML(tc.code, "no"))
				response.Header.Set("X-Amz-Retry-After", tc.retryAfter)
				return response, nil
			}
			api, began := sdkFor(remote), time.Now()
			_, plain := api.SetDesiredCapacity(t.Context(),
				&autoscaling.SetDesiredCapacityInput{AutoScalingGroupName: aws.String(groupName), DesiredCapacity: aws.Int32(3)})
			took, attempts := time.Since(began), len(remote.writes)

			remote.writes, began = nil, time.Now()
			client := asgclient.New(api, asgclient.Options{SkipStartupWait: true})
			err := client.SetDesired(t.Context(), groupName, 3)
			want(t, "succeeded", err == nil, plain == nil)
			want(t, "attempts", len(remote.writes), attempts)
			require.NoError(t, client.SetDesired(t.Context(), groupName, 4))
			want(t, "time taken, with a second write", time.Since(began), took)
		})
	}
}

func TestAnAttemptHasATimeLimit(t *testing.T) {
	for _, operation := range []string{describeAction, "SetDesiredCapacity"} {
		bubble(t, operation, func(t *testing.T) {
			w := newWorld(t, workers(3))
			require.NoError(t, w.client.Refresh(t.Context(), groupName))
			w.inject(fake.Fault{Kind: fake.Latency, Operation: operation, Delay: 4 * time.Minute, Times: 1})
			errs, took := together(2, func(int) error { return w.client.Grow(t.Context(), groupName, 1) })
			require.NoError(t, errors.Join(errs...))
			require.Less(t, took, 30*time.Second+2*window+time.Second)
			time.Sleep(time.Hour)
			want(t, "desired", w.desired(), 5)
		})
	}
}

func TestBackOffAgainstTheFakeCanBeReplayed(t *testing.T) {
	var took [2]time.Duration
	for i := range took {
		synctest.Test(t, func(t *testing.T) {
			w, began := newWorld(t, workers(1)), time.Now()
			w.inject(fake.Fault{Kind: fake.Refusal, Operation: "SetDesiredCapacity"})
			require.ErrorIs(t, w.client.Grow(t.Context(), groupName, 1), asgclient.ErrThrottled)
			took[i] = time.Since(began)
		})
	}
	want(t, "time taken", took[1], took[0])
}

func TestEachAttemptGoesThroughTheCallersRateLimiter(t *testing.T) {
	for name, last := range map[string]func() (*http.Response, error){
		"success":      func() (*http.Response, error) { return respond(http.StatusOK, ""), nil },
		"server error": func() (*http.Response, error) { return respond(500, errorXML("InternalFailure", "")), nil },
		"lost reply":   func() (*http.Response, error) { return nil, io.ErrUnexpectedEOF },
	} {
		bubble(t, name, func(t *testing.T) {
			remote, retryer := newCanned(), &countingRetryer{RetryerV2: retry.NewStandard()}
			remote.reply = func(*http.Request) (*http.Response, error) {
				if len(remote.writes) <= 2 {
					return respond(http.StatusBadRequest, throttled), nil
				}
				return last()
			}
			err := clientWith(remote, retryer, asgclient.Options{}).SetDesired(within(t, time.Second), groupName, 5)
			want(t, "outcome unknown", errors.Is(err, asgclient.ErrOutcomeUnknown), name != "success")
			want(t, "writes", len(remote.writes), 3)
			require.Len(t, retryer.results, 3)
			for i, result := range retryer.results {
				want(t, "seen as a throttle", retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(result).Bool(), i < 2)
			}
			want(t, "seen as a success", retryer.results[2] == nil, name == "success")
		})
	}
}

func TestAGrowThatTheRateLimiterHeldBackIsWorkedOutAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, workers(3))
		retryer := &countingRetryer{RetryerV2: retry.NewStandard(), tokenWait: time.Minute}
		time.AfterFunc(time.Second, func() { w.otherSets(20) })
		require.NoError(t, clientWith(w.Transport(), retryer, asgclient.Options{}).Grow(t.Context(), groupName, 1))
		want(t, "desired", w.desired(), 21)
	})
}

func TestWritesCorrectForClockSkew(t *testing.T) {
	for name, write := range map[string]func(context.Context, *asgclient.Client) error{
		"set": func(ctx context.Context, client *asgclient.Client) error { return client.SetDesired(ctx, groupName, 5) },
		"batch": func(ctx context.Context, client *asgclient.Client) error {
			return client.TerminateAndDecrement(ctx, groupName, "i-a", "i-b")
		},
	} {
		bubble(t, name, func(t *testing.T) {
			remote := newCanned(member{"i-a", "InService", 1}, member{"i-b", "InService", 1})
			remote.reply = func(r *http.Request) (*http.Response, error) {
				now := time.Now().Add(-20 * time.Minute)
				response := accept(formOf(r))
				if signed, _ := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date")); signed.Sub(now).Abs() > time.Minute {
					response = respond(http.StatusForbidden, errorXML("SignatureDoesNotMatch", "Signature not yet current"))
				}
				response.Header.Set("Date", now.UTC().Format(http.TimeFormat))
				return response, nil
			}
			require.NoError(t, write(t.Context(), remote.client()))
			want(t, "writes", len(remote.writes), 2)
		})
	}
}

func TestARequestThatHadNoConnectionWasNotSent(t *testing.T) {
	refused := &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	// through returns net/http's transport, with a peer in memory in place of the network.
	through := func(scheme string, peer func(net.Conn)) roundTripFunc {
		return func(r *http.Request) (*http.Response, error) {
			r.URL.Scheme = scheme
			return (&http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
				near, far := net.Pipe()
				go func() {
					peer(far)
					_ = far.Close()
				}()
				return near, nil
			}}).RoundTrip(r)
		}
	}
	readSome := func(c net.Conn) { _, _ = c.Read(make([]byte, 1<<16)) }
	for name, tc := range map[string]struct {
		reply    func(*http.Request) (*http.Response, error)
		size     string
		attempts int
	}{
		"connection refused": {func(*http.Request) (*http.Response, error) { return nil, refused }, "1/3/9", 6},
		"no such host": {func(*http.Request) (*http.Response, error) {
			return nil, &net.OpError{Op: "dial", Err: &net.DNSError{Err: "no such host", IsNotFound: true}}
		}, "1/3/9", 1},
		"closed during the TLS handshake": {through("https", readSome), "1/3/9", 6},
		"closed after the request":        {through("http", readSome), "1/3..5/9", 1},
		"refused, after a transport's own first try": {func(r *http.Request) (*http.Response, error) {
			_, _ = through("http", readSome)(r)
			return nil, refused
		}, "1/3..5/9", 1},
	} {
		bubble(t, name, func(t *testing.T) {
			remote := newCanned()
			remote.reply = tc.reply
			client := remote.client()
			err := client.Grow(within(t, time.Second), groupName, 2)
			require.Error(t, err)
			want(t, "outcome unknown", errors.Is(err, asgclient.ErrOutcomeUnknown), tc.size != "1/3/9")
			want(t, "attempts", len(remote.writes), tc.attempts)
			wantSize(t, client, tc.size)
		})
	}
}
