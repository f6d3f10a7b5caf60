package fake

import (
	"cmp"
	"context"
	"net/http"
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
// To save time, requests get a signature of zeros, and a client gets a copy of its output without decoding a reply: always
// for Auto Scaling, and otherwise if the reply repeats a recent one. Middleware, or a wrapped HTTPClient, that reads a
// reply's body still finds the XML or JSON there.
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
	return &c.pipeline
}

var _ http.Handler = (*Cloud)(nil)

// ServeHTTP answers requests at any path for every service of the cloud, in AWS's Query and JSON protocols. It refuses
// a form of over 1 MiB, and JSON of over 8 MiB or 20,000 tokens. Where a fault loses the reply, it closes the connection.
func (c *Cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) { c.pipeline.ServeHTTP(w, r) }
