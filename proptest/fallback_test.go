package proptest_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/asgkit/asgkit/proptest"
)

// publish sends an SNS call through the controller's own HTTP client, which ends at the cloud.
func publish(ctx context.Context, env proptest.Env, key string) error {
	form := url.Values{"Action": {"Publish"}, "Version": {"2010-03-31"}, "Message": {key}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://sns.invalid/", strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := env.Config.HTTPClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("publish: %s", response.Status)
	}
	return nil
}

// announcing has a task announce itself to a topic, which the fallback plays. Its goal is one distinct message.
func announcing(d driver, hazards proptest.Hazards, announce task) proptest.Spec {
	var messages map[string]bool
	spec := edited(d.spec(proptest.Invariants{}, announce), func(c *proptest.Controller, _ api) {
		c.Goal = func(proptest.State) error {
			if len(messages) != 1 {
				return fmt.Errorf("the topic has %d messages", len(messages))
			}
			return nil
		}
	})
	spec.Hazards = hazards
	spec.Fallback = func(env proptest.Env) http.Handler {
		messages = map[string]bool{}
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, exists := env.Cloud.Group(env.Group); exists { // a handler may call the cloud
				messages[r.FormValue("Message")] = true
			}
			_, _ = io.WriteString(w, "<PublishResponse/>")
		})
	}
	return spec
}

func TestFaultsReachTheFallback(t *testing.T) {
	for _, d := range []driver{byReconcile, byRun} {
		t.Run("throttle, by "+d.name, func(t *testing.T) {
			found := wantFound(t, func(mended bool) proptest.Spec {
				return announcing(d, proptest.Hazards{Throttling: true}, func(ctx context.Context, _ api, env proptest.Env) error {
					if err := publish(ctx, env, "scaled"); mended {
						return err
					}
					return nil
				})
			}, proptest.Converges, "has 0 messages")
			wantText(t, found.Failure.Story, "Publish -> Throttling")
		})
		t.Run("lost reply, by "+d.name, func(t *testing.T) {
			found := wantFound(t, func(mended bool) proptest.Spec {
				attempts := 0
				return announcing(d, proptest.Hazards{LostReplies: true}, func(ctx context.Context, _ api, env proptest.Env) error {
					if !mended {
						attempts++ // a new key for each
					}
					return publish(ctx, env, fmt.Sprint("scaled-", attempts))
				})
			}, proptest.Converges, "has 2 messages")
			wantText(t, found.Failure.Story, "Publish", "lost")
		})
	}
}

func TestACrashStopsCallsToTheFallback(t *testing.T) {
	starts := 0
	spec := announcing(byReconcile, proptest.Hazards{}, func(ctx context.Context, _ api, env proptest.Env) error {
		starts++
		return publish(context.WithoutCancel(ctx), env, fmt.Sprint("scaled-", starts))
	})
	verdicts{"0/1/1; reconcile; Publish 1: crash": "", "0/1/1; reconcile; restart": proptest.Converges}.check(t, "announces", spec)
}
