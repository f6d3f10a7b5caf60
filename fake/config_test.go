package fake_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/stretchr/testify/require"
)

type httpFunc func(*http.Request) (*http.Response, error)

func (f httpFunc) Do(r *http.Request) (*http.Response, error) { return f(r) }

func TestWhatAListingAllocatesDoesNotGrowWithItsInstances(t *testing.T) {
	r := manualRig(t)
	r.seed("large", 500)
	next := r.Config().HTTPClient
	r.client = autoscaling.NewFromConfig(r.Config(), func(o *autoscaling.Options) { o.HTTPClient = httpFunc(next.Do) })
	small, large := testing.AllocsPerRun(5, func() { r.describe("web") }), testing.AllocsPerRun(5, func() { r.describe("large") })
	require.Less(t, large, small+100)
}

func TestWhoeverReadsAReplyFindsXMLAndMayChangeIt(t *testing.T) {
	r := manualRig(t)
	edit := func(response *http.Response) {
		body := strings.Replace(readAll(t, response.Body), "<DesiredCapacity>3<", "<DesiredCapacity>7<", 1)
		response.Body = io.NopCloser(strings.NewReader(body))
	}
	inner := middleware.DeserializeMiddlewareFunc("edit", func(
		ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
	) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		edit(out.RawResponse.(*smithyhttp.Response).Response)
		return out, metadata, err
	})
	for name, change := range map[string]func(*aws.Config){
		"an HTTP client": func(c *aws.Config) {
			next := c.HTTPClient
			c.HTTPClient = httpFunc(func(request *http.Request) (*http.Response, error) {
				response, err := next.Do(request)
				edit(response)
				return response, err
			})
		},
		"middleware": func(c *aws.Config) {
			c.APIOptions = append(c.APIOptions, func(s *middleware.Stack) error { return s.Deserialize.Add(inner, middleware.After) })
		},
	} {
		config := r.Config()
		change(&config)
		r.client = autoscaling.NewFromConfig(config)
		equal(t, name, *r.describe("web").DesiredCapacity, 7)
	}
}

func TestOnlyATestsOwnCredentialsGetARealSignature(t *testing.T) {
	r := manualRig(t)
	config, zeros := r.ConfigFor("dummy"), false
	next := config.HTTPClient
	config.HTTPClient = httpFunc(func(request *http.Request) (*http.Response, error) {
		zeros = strings.HasSuffix(request.Header.Get("Authorization"), "Signature="+strings.Repeat("0", 64))
		return next.Do(request)
	})
	must(t, setDesired(t.Context(), autoscaling.NewFromConfig(config), "web", 4))
	equal(t, "actor and zeros", []any{r.lastCall().Actor, zeros}, []any{"dummy", true})

	config.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: "own", SecretAccessKey: "secret"}, nil
	})
	must(t, setDesired(t.Context(), autoscaling.NewFromConfig(config), "web", 5))
	equal(t, "actor and zeros", []any{r.lastCall().Actor, zeros}, []any{"own", false})
}
