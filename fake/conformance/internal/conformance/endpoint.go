package conformance

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/smithy-go"
)

// ErrNotLocal means that the endpoint may be AWS, and [Options.AllowCharges] is not set. Nothing has been sent to it.
var ErrNotLocal = errors.New("the endpoint is not local and charges are not allowed: " +
	"a whole run launches about 15 instances, which cost up to two instance-hours")

// endpoint is where questions are put.
type endpoint struct {
	// writer resends only what was throttled: a write that took effect twice would spoil the answer.
	reader, writer   *autoscaling.Client
	template, subnet string
	sleep            func(context.Context, time.Duration) error
	track            func(group string, mayExist bool)
}

var throttling = retry.RetryableErrorCode{Codes: retry.DefaultThrottleErrorCodes}

func newEndpoint(client *autoscaling.Client, opts Options, sleep func(context.Context, time.Duration) error) (*endpoint, error) {
	options := client.Options()
	if !opts.AllowCharges {
		if base, err := url.Parse(aws.ToString(options.BaseEndpoint)); err != nil || !isLocal(base) {
			return nil, ErrNotLocal
		}
		options.HTTPClient = localOnly{options.HTTPClient}
	}
	e := &endpoint{
		reader: autoscaling.New(options), template: opts.LaunchTemplate, subnet: opts.Subnet,
		sleep: sleep, track: opts.Track,
	}
	e.writer = autoscaling.New(options, func(o *autoscaling.Options) {
		o.RetryMaxAttempts = 0
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts, o.Retryables = 8, []retry.IsErrorRetryable{throttling}
		})
	})
	if e.track == nil {
		e.track = func(string, bool) {}
	}
	return e, nil
}

// isLocal accepts loopback, and the domain that never resolves, which the in-process fake uses.
func isLocal(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	return err == nil && address.IsLoopback() || u.Hostname() == "localhost" || strings.HasSuffix(u.Hostname(), ".invalid")
}

// localOnly holds even if an endpoint resolver overrides the client's base endpoint.
type localOnly struct {
	next autoscaling.HTTPClient
}

func (l localOnly) Do(r *http.Request) (*http.Response, error) {
	if !isLocal(r.URL) {
		return nil, ErrNotLocal
	}
	return l.next.Do(r)
}

// asRefusal returns an error that answers the question, as one from the network, the server, throttling or IAM does not.
func asRefusal(err error) (r smithy.APIError, ok bool) {
	ok = statusOf(err) == http.StatusBadRequest && errors.As(err, &r) && !throttling.IsErrorRetryable(err).Bool()
	return r, ok
}

// tookNoEffect reports whether a write that returned err is sure to have changed nothing.
func tookNoEffect(err error) bool {
	status := statusOf(err)
	return status/100 == 4 && status != http.StatusRequestTimeout || errors.Is(err, ErrNotLocal)
}

func statusOf(err error) int {
	var response interface{ HTTPStatusCode() int }
	if errors.As(err, &response) {
		return response.HTTPStatusCode()
	}
	return 0
}
