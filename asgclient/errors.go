package asgclient

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/asgkit/asgkit/capacity"
)

// The kinds of error, for errors.Is. An error that came from AWS also wraps the SDK's, for errors.As, and one that came
// from a context wraps the context's. Those that package capacity has too are the same values.
var (
	// ErrBelowMin means that desired capacity would fall below min.
	ErrBelowMin = capacity.ErrBelowMin
	// ErrAboveMax means that desired capacity would pass max.
	ErrAboveMax = capacity.ErrAboveMax
	// ErrInvalid means that the request is malformed, or would put min above max.
	ErrInvalid = capacity.ErrInvalid
	// ErrNotFound means that the group does not exist.
	ErrNotFound = capacity.ErrNotFound
	// ErrDeleting means that the group is being deleted.
	ErrDeleting = capacity.ErrDeleting
	// ErrBusy means that an activity, such as an instance's own launch, is in the way. Try again later.
	ErrBusy = capacity.ErrBusy
	// ErrConflict means that the group's state or settings, such as deletion protection, rule the request out.
	ErrConflict = capacity.ErrConflict

	// ErrNotMember means that an instance is in another group or a warm pool, or is being detached.
	ErrNotMember = errors.New("not a member of the group")
	// ErrThrottled means that AWS throttled every attempt.
	ErrThrottled = errors.New("throttled")
	// ErrOutcomeUnknown means that a write was sent, and the client could not find out whether it took effect: the
	// context ended, reads failed, or another writer changed the size. After any other error, nothing is still to happen.
	ErrOutcomeUnknown = errors.New("outcome unknown")
)

// errGone is AWS's answer about an instance that is in no group. Callers never see it: such an instance counts as done.
var errGone = errors.New("instance is in no group")

// kinds sorts AWS's refusals by a fragment of "code: message". Only their texts tell ValidationErrors apart.
var kinds = []struct {
	fragment string
	kind     error
}{
	{"RateExceeded:", ErrThrottled},
	{"ScalingActivityInProgress:", ErrBusy},
	{"ResourceInUse:", ErrConflict},
	{"AutoScalingGroup name not found", ErrNotFound},
	{"pending delete", ErrDeleting},
	{"No managed instance found", errGone},
	{"is not part of Auto Scaling group", errGone},
	{"is not in InService", ErrBusy},
	{"above max value", ErrAboveMax},
	{"below min value", ErrBelowMin},
	{"min size constraint", ErrBelowMin},
	{"Max bound", ErrInvalid},
	{"deletion protection", ErrConflict},
	{"retention trigger", ErrConflict},
}

// refusal returns AWS's answer and its status if err proves that AWS turned the request down, and otherwise status 0.
func refusal(err error) (answer smithy.APIError, status int) {
	var response *smithyhttp.ResponseError
	if !errors.As(err, &response) || !errors.As(err, &answer) {
		return nil, 0
	}
	status, code := response.HTTPStatusCode(), answer.ErrorCode()
	timedOut := status == http.StatusRequestTimeout || strings.HasPrefix(code, "RequestTimeout")
	// The SDK says UnknownError when the body has no code, so the reply may be a proxy's.
	if status/100 != 4 || timedOut || code == "" || code == "UnknownError" {
		return nil, 0
	}
	return answer, status
}

func isPermanent(err error) bool {
	_, status := refusal(err)
	return status != 0 && !errors.Is(err, ErrThrottled) && !errors.As(err, new(*retry.MaxAttemptsError))
}

// classify adds its kind, if it has one, to an error from the SDK.
func classify(err error) error {
	answer, status := refusal(err)
	if status == 0 {
		return err
	} else if retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool() {
		return fmt.Errorf("%w: %w", ErrThrottled, err)
	}
	for _, k := range kinds {
		if strings.Contains(answer.ErrorCode()+": "+answer.ErrorMessage(), k.fragment) {
			return fmt.Errorf("%w: %w", k.kind, err)
		}
	}
	const outOfBounds = "Desired capacity:%d must be between the specified min size:%d and max size:%d"
	var s capacity.Size
	if n, _ := fmt.Sscanf(answer.ErrorMessage(), outOfBounds, &s.Desired, &s.Min, &s.Max); n == 3 && s.Validate() != nil {
		return fmt.Errorf("%w: %w", errors.Unwrap(s.Validate()), err)
	}
	return err
}

// explain adds to an error, if there is one, what the client was doing.
func explain(err *error, format string, args ...any) {
	if *err != nil {
		*err = fmt.Errorf("asgclient: %s: %w", fmt.Sprintf(format, args...), *err)
	}
}

func errorOf[T any](_ T, err error) error { return err }
