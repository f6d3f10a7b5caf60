package clients

//nolint:staticcheck // SDK v1 is deprecated, but much of what the harness is for still uses it.
import (
	"context"
	"net/http/httptest"
	"testing"

	"github.com/aws/aws-sdk-go/aws"
	"github.com/aws/aws-sdk-go/aws/session"
	"github.com/aws/aws-sdk-go/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

// A second fake on 127.0.0.1 stands for the account that a default session would reach.
func TestADefaultSessionOfSDKV1IsStopped(t *testing.T) {
	account := fake.New(fake.Options{})
	server := httptest.NewServer(account)
	defer server.Close()

	result := proptest.Search(t, proptest.Spec{Seed: 1, New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
		forgetful, err := session.NewSession(&aws.Config{Endpoint: &server.URL})
		if err != nil {
			return proptest.Controller{}, err
		}
		return proptest.Controller{Grow: func(_ context.Context, n int) error {
			_, err := autoscaling.New(forgetful).SetDesiredCapacity(&autoscaling.SetDesiredCapacityInput{
				AutoScalingGroupName: &env.Group, DesiredCapacity: aws.Int64(int64(n)),
			})
			return err
		}}, nil
	}})
	require.Empty(t, account.Calls())
	require.Equal(t, proptest.Misuse, result.Failure.Invariant)
	require.Contains(t, result.Failure.Message, "env.Config")
}
