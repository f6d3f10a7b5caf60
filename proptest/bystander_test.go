package proptest_test

import (
	"context"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// daemon runs act for ever, with a pause after each time.
func daemon(pause time.Duration, act func(context.Context, api, proptest.Env) error) proptest.Spec {
	spec := specOf(func(a api, env proptest.Env) proptest.Controller {
		return proptest.Controller{Run: func(ctx context.Context) error {
			for ctx.Err() == nil {
				_ = act(ctx, a, env)
				select {
				case <-time.After(pause):
				case <-ctx.Done():
				}
			}
			return nil
		}}
	})
	spec.Invariants.Quiet = true
	return spec
}

func TestPollingAnotherServiceIsNotAWrite(t *testing.T) {
	polls := 0
	spec := daemon(20*time.Second, func(ctx context.Context, _ api, env proptest.Env) error {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://queue.invalid/?Action=ReceiveCommand&Version=2020-01-01", nil)
		response, err := env.Cloud.Transport().RoundTrip(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	})
	spec.Fallback = func(proptest.Env) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			polls++
			_, _ = io.WriteString(w, "<ReceiveMessageResponse/>")
		})
	}
	wantVerdict(t, play(t, spec, "0/1/2; wait 1m"), "")
	if polls < 30 {
		t.Errorf("the queue was polled %d times, want ten minutes' worth", polls)
	}
}

func TestQuietSeesAWriteThatComesRoundSlowly(t *testing.T) {
	for _, pause := range []time.Duration{5 * time.Minute, 7 * time.Minute, 9 * time.Minute} {
		spec := daemon(pause, func(ctx context.Context, a api, _ proptest.Env) error { return a.set(ctx, 1) })
		wantVerdict(t, play(t, spec, "0/1/2; wait 90s"), proptest.Quiet)
	}
}

func TestSomeoneElsesStandbyIsNoOrphan(t *testing.T) {
	spec := specOf(func(_ api, env proptest.Env) proptest.Controller {
		return proptest.Controller{Remove: func(_ context.Context, id string) error {
			return env.Cloud.Apply(env.Group, capacity.EnterStandby{InstanceIDs: []string{id}})
		}}
	})
	spec.Invariants.NoOrphans = true
	wantVerdict(t, play(t, spec, "0/1/1; remove 1"), "")
}

func TestOverwritingTagsIsNotCreating(t *testing.T) {
	spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{Refresh: func(ctx context.Context) error {
			_, err := a.CreateOrUpdateTags(ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: []types.Tag{{ResourceId: &a.group, Key: aws.String("k")}}})
			return err
		}}
	})
	spec.Invariants.HandsOff = []string{"Tags"}
	wantVerdict(t, play(t, spec, "0/1/1; refresh"), proptest.HandsOff)
}
