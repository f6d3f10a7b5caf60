package proptest_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

// A second fake on 127.0.0.1 stands for the account that the developer's shell points at.
func TestNothingThatIsGeneratedReachesTheAmbientAccount(t *testing.T) {
	account := fake.New(fake.Options{})
	require.NoError(t, account.Seed(fake.Group{Name: "workers", Size: capacity.Size{Desired: 40, Max: 100}}))
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		account.ServeHTTP(w, r)
	}))
	defer server.Close()
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	t.Setenv("AWS_ENDPOINT_URL_AUTO_SCALING", server.URL)

	connect := func(variable string, client autoscaling.HTTPClient) *autoscaling.Client {
		endpoint, set := os.LookupEnv(variable)
		if !set {
			endpoint = os.Getenv("AWS_ENDPOINT_URL")
		}
		return autoscaling.New(autoscaling.Options{
			Region: "us-east-1", BaseEndpoint: &endpoint, Credentials: aws.AnonymousCredentials{}, HTTPClient: client,
		})
	}
	early, earlyOnDefault := connect("AWS_ENDPOINT_URL", nil), connect("AWS_ENDPOINT_URL", http.DefaultClient)
	for name, grow := range map[string]func(context.Context) error{
		"built in the run, with no context": func(context.Context) error {
			return api{connect("AWS_ENDPOINT_URL_AUTO_SCALING", nil), "workers"}.set(context.Background(), 2)
		},
		"built before it": func(ctx context.Context) error { return api{early, "workers"}.set(ctx, 2) },
		"built before it on the default transport, with no context": func(context.Context) error {
			return api{earlyOnDefault, "workers"}.set(context.Background(), 2)
		},
	} {
		for _, manual := range []bool{false, true} {
			spec := specOf(func(api, proptest.Env) proptest.Controller {
				return proptest.Controller{Grow: func(ctx context.Context, _ int) error { return grow(ctx) }}
			})
			spec.ManualClock = manual
			result := proptest.Search(t, spec)
			wantVerdict(t, result, proptest.Misuse, "env.Config")
			require.Zero(t, requests.Load(), name)
			require.Less(t, result.Traces, 5, name)
		}
	}
	require.Equal(t, server.URL, os.Getenv("AWS_ENDPOINT_URL_AUTO_SCALING"), "the environment is put back")
	require.NoError(t, api{earlyOnDefault, "workers"}.set(t.Context(), 41), "and other tests are left alone")
}
