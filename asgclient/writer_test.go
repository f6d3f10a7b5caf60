package asgclient_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/smithy-go"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
)

// canned answers reads with a listing and writes with a reply, both of which a test can change.
type canned struct {
	listing string
	reply   func(*http.Request) (*http.Response, error)
	writes  []url.Values
}

func newCanned(members ...member) *canned {
	return &canned{listing: groupXML(groupName, "arn:1", time.Time{}, truth{min: 1, desired: 3, max: 9, members: members})}
}

func (c *canned) RoundTrip(r *http.Request) (*http.Response, error) {
	form := formOf(r)
	action := form.Get("Action")
	if strings.HasPrefix(action, "Describe") {
		return respond(http.StatusOK, resultXML(action, "<AutoScalingGroups>"+c.listing+"</AutoScalingGroups>")), nil
	}
	if c.writes = append(c.writes, form); c.reply == nil {
		return respond(http.StatusOK, resultXML(action, "")), nil
	}
	return c.reply(r)
}

func (c *canned) answer(status int, body string) {
	c.reply = func(*http.Request) (*http.Response, error) { return respond(status, body), nil }
}

func (c *canned) client() *asgclient.Client {
	return asgclient.New(sdkFor(c), asgclient.Options{SkipStartupWait: true})
}

// bubble runs a subtest on a virtual clock.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, kinds ...error) {
	t.Helper()
	for _, kind := range kinds {
		if !errors.Is(err, kind) {
			t.Fatalf("the error is %v, want %v", err, kind)
		}
	}
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantSize(t *testing.T, client *asgclient.Client, size string) {
	t.Helper()
	v, _ := client.View(groupName)
	want(t, "cached size", v.Size.String(), size)
}

func TestRefusalsAreTypedAndRestoreTheRange(t *testing.T) {
	const validation = "ValidationError"
	for _, tc := range []struct {
		code, message string
		kind          error
	}{
		{validation, "New SetDesiredCapacity value 5 is above max value 4 for the AutoScalingGroup.", asgclient.ErrAboveMax},
		{validation, "New SetDesiredCapacity value 5 is below min value 6 for the AutoScalingGroup.", asgclient.ErrBelowMin},
		{validation, "Desired capacity:5 must be between the specified min size:6 and max size:9", asgclient.ErrBelowMin},
		{validation, "Desired capacity:5 must be between the specified min size:0 and max size:4", asgclient.ErrAboveMax},
		{validation, "Max bound, 1, must be greater than or equal to min bound, 2", asgclient.ErrInvalid},
		{validation, "The AutoScaling group may not be modified while it is pending delete", asgclient.ErrDeleting},
		{"ScalingActivityInProgress", "Scaling activity 1 is in progress and blocks this action", asgclient.ErrBusy},
		{"Throttling", "Rate exceeded", asgclient.ErrThrottled},
		{"AccessDenied", "no", nil},
	} {
		bubble(t, tc.message, func(t *testing.T) {
			remote := newCanned()
			remote.answer(http.StatusBadRequest, errorXML(tc.code, tc.message))
			client := remote.client()
			err := client.SetDesired(t.Context(), groupName, 5)
			var answer smithy.APIError
			if !errors.As(err, &answer) || answer.ErrorCode() != tc.code || errors.Is(err, asgclient.ErrOutcomeUnknown) {
				t.Fatalf("the error is %v, want a definite %s", err, tc.code)
			}
			if tc.kind != nil {
				wantError(t, err, tc.kind)
			}
			wantSize(t, client, "1/3/9")
		})
	}
}

func TestAnythingButARefusalHasAnUnknownOutcome(t *testing.T) {
	for name, reply := range map[string]struct {
		status int
		body   string
	}{
		"server error":       {500, errorXML("ResourceContention", "")},
		"throttled with 503": {503, errorXML("RequestLimitExceeded", "")},
		"request timeout":    {400, errorXML("RequestTimeout", "")},
		"a proxy's timeout":  {408, errorXML("Timeout", "")},
		"a proxy's page":     {403, "<html><body>Forbidden</body></html>"},
		"no body":            {400, ""},
		"half a body":        {400, "<ErrorResponse><Error><Code>Valid"},
	} {
		bubble(t, name, func(t *testing.T) {
			remote := newCanned()
			remote.answer(reply.status, reply.body)
			client := remote.client()
			wantError(t, client.SetDesired(t.Context(), groupName, 5), asgclient.ErrOutcomeUnknown)
			wantSize(t, client, "1/3..5/9")
			want(t, "writes", len(remote.writes), 1)
		})
	}
}

func TestARequestThatNeverLeftIsNotInDoubt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var expired error
		client := asgclient.New(sdkFor(newCanned(), func(o *autoscaling.Options) {
			o.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
				return aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}, expired
			})
		}), asgclient.Options{})
		must(t, client.Refresh(t.Context(), groupName))
		expired = errors.New("credentials expired")
		err := client.Grow(t.Context(), groupName, 1)
		wantError(t, err, expired)
		want(t, "outcome unknown", errors.Is(err, asgclient.ErrOutcomeUnknown), false)
		wantSize(t, client, "1/3/9")
	})
}

func TestAPanicBeneathTheSDKLeavesTheWriteInDoubt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned()
		remote.reply = func(*http.Request) (*http.Response, error) { panic("middleware") }
		client := remote.client()
		func() {
			defer func() { want(t, "panic", recover(), "middleware") }()
			_ = client.Grow(t.Context(), groupName, 1)
		}()
		wantSize(t, client, "1/3..4/9")
		remote.reply = nil
		must(t, client.Grow(t.Context(), groupName, 2))
		wantSize(t, client, "1/5/9")
	})
}

func TestThrottledWritesBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned()
		remote.answer(http.StatusBadRequest, errorXML("Throttling", "Rate exceeded"))
		client, began := remote.client(), time.Now()
		wantError(t, client.Grow(t.Context(), groupName, 1), asgclient.ErrThrottled)
		want(t, "attempts", len(remote.writes), 6)
		want(t, "time taken", time.Since(began), 7750*time.Millisecond)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		wantError(t, client.Grow(ctx, groupName, 1), asgclient.ErrThrottled, context.DeadlineExceeded)
		wantSize(t, client, "1/3/9")
	})
}

func TestGrowAfterAnUnknownOutcomeWaitsAndReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newScriptedServer(setup{Desired: 3, Max: 9})
		client := asgclient.New(sdkFor(remote), asgclient.Options{})
		remote.arm(faults{Write: "late", Delay: window, Read: "stale", Staleness: window})
		wantError(t, client.Grow(t.Context(), groupName, 1), asgclient.ErrOutcomeUnknown)
		began := time.Now()

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := client.Grow(ctx, groupName, 2)
		wantError(t, err, context.DeadlineExceeded)
		want(t, "outcome of a write that was never sent is unknown", errors.Is(err, asgclient.ErrOutcomeUnknown), false)

		must(t, client.Grow(t.Context(), groupName, 2))
		want(t, "time taken", time.Since(began).Round(time.Millisecond), 2*window)
		want(t, "remote size", remote.truth().String(), "0/6/9")
		wantSize(t, client, "0/6/9")
	})
}

func TestAWriteInFlightHoldsUpOnlyWritesToItsGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned()
		remote.listing += groupXML("other", "arn:2", time.Time{}, truth{max: 9})
		remote.reply = func(r *http.Request) (*http.Response, error) {
			remote.reply = nil
			<-r.Context().Done()
			return nil, r.Context().Err()
		}
		client := remote.client()
		stuck, giveUp := context.WithCancel(t.Context())
		result := make(chan error)
		go func() { result <- client.Grow(stuck, groupName, 2) }()
		synctest.Wait()
		wantSize(t, client, "1/3..5/9")

		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		must(t, client.Grow(ctx, "other", 1))
		wantError(t, client.SetDesired(ctx, groupName, 1), context.DeadlineExceeded)
		want(t, "writes", len(remote.writes), 2)

		giveUp()
		wantError(t, <-result, asgclient.ErrOutcomeUnknown, context.Canceled)
	})
}

func TestCachedBoundsRefuseNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := newCanned().client()
		must(t, client.SetDesired(t.Context(), groupName, 12))
		wantSize(t, client, "1/12/12..2147483647")
	})
}

func TestUpdateSendsOnlyTheFieldsGiven(t *testing.T) {
	for _, tc := range []struct {
		update     capacity.SizeUpdate
		sent, size string
	}{
		{capacity.SizeUpdate{Min: aws.Int(0)}, "MinSize=0", "0/3/9"},
		{capacity.SizeUpdate{Min: aws.Int(5)}, "MinSize=5", "5/5/9"},
		{capacity.SizeUpdate{Max: aws.Int(2)}, "MaxSize=2", "1/2/2"},
		{capacity.SizeUpdate{Min: aws.Int(0), Max: aws.Int(0)}, "MaxSize=0&MinSize=0", "0/0/0"},
		{capacity.SizeUpdate{Min: aws.Int(0), Desired: aws.Int(0)}, "DesiredCapacity=0&MinSize=0", "0/0/9"},
	} {
		bubble(t, tc.sent, func(t *testing.T) {
			remote := newCanned()
			client := remote.client()
			must(t, client.Update(t.Context(), groupName, tc.update))
			for _, key := range []string{"Action", "Version", "AutoScalingGroupName"} {
				remote.writes[0].Del(key)
			}
			want(t, "sent", remote.writes[0].Encode(), tc.sent)
			wantSize(t, client, tc.size)
		})
	}
}

func TestBoundsAreUncertainAfterALostUpdate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned()
		remote.reply = func(*http.Request) (*http.Response, error) { return nil, io.EOF }
		client := remote.client()
		err := client.Update(t.Context(), groupName, capacity.SizeUpdate{Min: aws.Int(4), Max: aws.Int(6)})
		wantError(t, err, asgclient.ErrOutcomeUnknown)
		wantSize(t, client, "1..4/3..4/6..9")
		want(t, "removable", client.Views()[0].Size.Removable(), 0)
	})
}

func TestWritesThatAskForNothingSendNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned()
		client := remote.client()
		must(t, client.Grow(t.Context(), groupName, 0))
		must(t, client.Update(t.Context(), groupName, capacity.SizeUpdate{}))
		must(t, client.TerminateAndDecrement(t.Context(), groupName))
		want(t, "writes", len(remote.writes), 0)
	})
}

func TestBadInputIsRefusedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, began := t.Context(), time.Now()
		client := asgclient.New(sdkFor(roundTripFunc(func(*http.Request) (*http.Response, error) {
			t.Error("a request was sent")
			return nil, io.EOF
		})), asgclient.Options{})
		_, noTags := client.Discover(ctx, nil)
		_, _, noID := client.Split(ctx, "")
		for _, err := range []error{
			noTags, noID,
			client.Refresh(ctx, ""),
			client.Grow(ctx, "", 1),
			client.Grow(ctx, groupName, -1),
			client.Grow(ctx, groupName, math.MaxInt),
			client.Update(ctx, groupName, capacity.SizeUpdate{Min: aws.Int(2), Max: aws.Int(1)}),
			client.Update(ctx, groupName, capacity.SizeUpdate{Min: aws.Int(-1)}),
			client.TerminateAndReplace(ctx, groupName, "i-1", ""),
			client.Delete(ctx, "", asgclient.DeleteOptions{}),
			client.WaitDeleted(ctx, groupName, asgclient.WaitOptions{Interval: -1}),
			asgclient.New(nil, asgclient.Options{}).Refresh(ctx, groupName),
		} {
			wantError(t, err, asgclient.ErrInvalid)
		}
		wantError(t, client.SetDesired(ctx, groupName, -1), asgclient.ErrBelowMin)
		wantError(t, client.SetDesired(ctx, groupName, math.MaxInt), asgclient.ErrAboveMax)
		want(t, "time taken", time.Since(began), 0)
	})
}

func TestLogs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		remote := newCanned()
		client := asgclient.New(sdkFor(remote), asgclient.Options{Logger: slog.New(slog.NewTextHandler(&out, nil))})
		remote.answer(http.StatusBadGateway, "")
		wantError(t, client.Grow(t.Context(), groupName, 1), asgclient.ErrOutcomeUnknown)
		remote.listing = groupXML(groupName, "arn:1", time.Time{}, truth{min: 1, desired: 7, max: 9})
		time.Sleep(time.Minute)
		must(t, client.Refresh(t.Context()))
		for _, line := range []string{
			"level=WARN msg=SetDesiredCapacity group=workers outcome=unknown size=1/3..4/9",
			`level=INFO msg="size changed by another writer" group=workers cached=1/3..4/9 read=1/7/9`,
		} {
			if !strings.Contains(out.String(), line) {
				t.Errorf("the log lacks %s:\n%s", line, &out)
			}
		}
	})
}
