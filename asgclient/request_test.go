package asgclient_test

import (
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
)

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
				require.ErrorIs(t, err, tc.kind)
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
			require.ErrorIs(t, client.SetDesired(within(t, time.Second), groupName, 5), asgclient.ErrOutcomeUnknown)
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
		require.NoError(t, client.Refresh(t.Context(), groupName))
		expired = errors.New("credentials expired")
		err := client.SetDesired(t.Context(), groupName, 4)
		require.ErrorIs(t, err, expired)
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
		require.NoError(t, client.Grow(t.Context(), groupName, 2))
		wantSize(t, client, "1/5/9")
	})
}

func TestGrowAfterAnUnknownOutcomeWaitsAndReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newScriptedServer(setup{Desired: 3, Max: 9})
		client := asgclient.New(sdkFor(remote), asgclient.Options{})
		remote.arm(faults{Write: "late", Delay: window, Read: "stale", Staleness: window})
		require.NoError(t, client.Refresh(t.Context(), groupName))
		began := time.Now()
		require.ErrorIs(t, client.Grow(within(t, time.Second), groupName, 1), asgclient.ErrOutcomeUnknown)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := client.Grow(ctx, groupName, 2)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		want(t, "outcome of a write that was never sent is unknown", errors.Is(err, asgclient.ErrOutcomeUnknown), false)

		require.NoError(t, client.Grow(t.Context(), groupName, 2))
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

		ctx := within(t, 20*time.Second)
		require.NoError(t, client.Grow(ctx, "other", 1))
		require.ErrorIs(t, client.SetDesired(ctx, groupName, 1), context.DeadlineExceeded)
		want(t, "writes", len(remote.writes), 2)

		giveUp()
		err := <-result
		require.ErrorIs(t, err, asgclient.ErrOutcomeUnknown)
		require.ErrorIs(t, err, context.Canceled)
	})
}

func TestCachedBoundsRefuseNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := newCanned().client()
		require.NoError(t, client.SetDesired(t.Context(), groupName, 12))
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
			require.NoError(t, client.Update(t.Context(), groupName, tc.update))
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
		err := client.Update(within(t, time.Second), groupName, capacity.SizeUpdate{Min: aws.Int(4), Max: aws.Int(6)})
		require.ErrorIs(t, err, asgclient.ErrOutcomeUnknown)
		wantSize(t, client, "1..4/3..4/6..9")
		want(t, "removable", client.Views()[0].Size.Removable(), 0)
	})
}

func TestWritesThatAskForNothingSendNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned()
		client := remote.client()
		require.NoError(t, client.Grow(t.Context(), groupName, 0))
		require.NoError(t, client.Update(t.Context(), groupName, capacity.SizeUpdate{}))
		require.NoError(t, client.TerminateAndDecrement(t.Context(), groupName))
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
		_, negative := client.CancelUnlaunched(ctx, groupName, -1)
		_, noGroup := client.FailedLaunch(ctx, "")
		for _, err := range []error{
			noTags, noID, negative, noGroup,
			client.Protect(ctx, groupName, ""),
			client.Unprotect(ctx, ""),
			asgclient.New(sdkFor(newCanned()), asgclient.Options{AttemptTimeout: -1}).Grow(ctx, groupName, 1),
			asgclient.New((*autoscaling.Client)(nil), asgclient.Options{}).Refresh(ctx, groupName),
			client.Refresh(ctx, ""),
			client.Grow(ctx, "", 1),
			client.Grow(ctx, groupName, -1),
			client.Grow(ctx, groupName, math.MaxInt),
			client.Update(ctx, groupName, capacity.SizeUpdate{Min: aws.Int(2), Max: aws.Int(1)}),
			client.Update(ctx, groupName, capacity.SizeUpdate{Min: aws.Int(-1)}),
			client.TerminateAndReplace(ctx, groupName, "i-1", ""),
			client.Delete(ctx, "", asgclient.DeleteOptions{}),
			client.WaitDeleted(ctx, groupName, asgclient.WaitOptions{Interval: -1}),
			asgclient.New(sdkFor(newCanned()), asgclient.Options{MaxAttempts: -1}).Grow(ctx, groupName, 1),
			asgclient.New(nil, asgclient.Options{}).Refresh(ctx, groupName),
		} {
			require.ErrorIs(t, err, asgclient.ErrInvalid)
		}
		require.ErrorIs(t, client.SetDesired(ctx, groupName, -1), asgclient.ErrBelowMin)
		require.ErrorIs(t, client.SetDesired(ctx, groupName, math.MaxInt), asgclient.ErrAboveMax)
		want(t, "time taken", time.Since(began), 0)
	})
}
