package fake

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"github.com/asgkit/asgkit/fake/internal/shortcut"
)

const (
	defaultActor = "default"
	// endpoint is under a domain that never resolves, in case a client keeps it but swaps the transport.
	endpoint = "http://asgkit.invalid"
	backoff  = 100 * time.Millisecond
)

// Config returns a configuration for clients of aws-sdk-go-v2, for any service. They reach the cloud in process, with
// no socket, and so work in a synctest bubble. Their actor is "default".
//
// Its retryer is the SDK's standard one, with three attempts, but it has no retry quota and always backs off by 100 ms,
// so that runs repeat. If [Options.Now] is set, sleeping would not move the cloud's clock: the back-off then advances
// the cloud instead, and takes no real time.
//
// To save time, requests get a signature of zeros, and an Auto Scaling client gets a copy of its output without a trip
// through XML. Middleware, or a wrapped HTTPClient, that reads a reply's body still finds the XML there.
func (c *Cloud) Config() aws.Config {
	return c.ConfigFor(defaultActor)
}

// ConfigFor is [Cloud.Config] for a named actor, by which the call log, faults and events tell callers apart. The actor
// is the access key id, so a client in any language can name itself too.
func (c *Cloud) ConfigFor(actor string) aws.Config {
	credentials := shortcut.Credentials(cmp.Or(actor, defaultActor))
	return aws.Config{
		Region:       c.options.Region,
		BaseEndpoint: aws.String(endpoint),
		HTTPClient:   &http.Client{Transport: c.Transport()},
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return credentials, nil
		}),
		ServiceOptions: []func(string, any){shortcut.Install},
		Retryer: func() aws.Retryer {
			return retry.NewStandard(func(o *retry.StandardOptions) {
				o.RateLimiter = ratelimit.None
				o.Backoff = retry.BackoffDelayerFunc(c.backOff)
			})
		},
	}
}

func (c *Cloud) backOff(int, error) (time.Duration, error) {
	if c.options.Now == nil {
		return backoff, nil
	}
	return 0, c.Advance(backoff)
}

// Transport returns a transport that hands every request to the cloud in process, whatever its URL. Use it for clients
// that take no aws.Config, such as those of aws-sdk-go v1.
func (c *Cloud) Transport() http.RoundTripper {
	return transport{c}
}

type transport struct {
	cloud *Cloud
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		defer func() { _ = r.Body.Close() }()
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	x, err := t.cloud.exchange(r)
	if err != nil {
		return nil, err
	}
	response := &http.Response{
		Status: strconv.Itoa(x.call.Status) + " " + http.StatusText(x.call.Status), StatusCode: x.call.Status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: make(http.Header, 3), Request: r,
	}
	if x.output != nil {
		id := requestID(x.call.Seq)
		response.Header["Content-Type"], response.Header["X-Amzn-Requestid"] = []string{x.protocol.contentType()}, []string{id}
		response.Body = &shortcut.Body{Output: x.output, Encode: func() []byte {
			buf := buffers.Get().(*[]byte)
			defer buffers.Put(buf)
			*buf = x.reply((*buf)[:0], id)
			return bytes.Clone(*buf)
		}}
		response.ContentLength = -1
		return response, nil
	}
	t.cloud.answer(x, response.Header, func(body []byte) {
		response.Body = &responseBody{*bytes.NewReader(bytes.Clone(body))}
		response.ContentLength = int64(len(body))
	})
	return response, nil
}

type responseBody struct {
	bytes.Reader
}

func (*responseBody) Close() error { return nil }
