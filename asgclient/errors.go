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
	// ErrConflict means that the group's state or settings, such as deletion protection, rule the request out. It also
	// means that an instance to be terminated with decrement is in a lifecycle state that this package does not know.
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

// checkListed refuses a reply that lacks its list, which the SDK gives as a nil slice and no error. A listing of nothing
// has an empty list.
func checkListed[T any](list []T) error {
	if list == nil {
		return errors.New("the reply is empty")
	}
	return nil
}

// validationKinds sorts ValidationErrors, which only their texts tell apart.
var validationKinds = []struct {
	fragment string
	kind     error
}{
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

// refusalStatus returns the reply's status if err proves that AWS turned the request down.
func refusalStatus(err error) (int, bool) {
	var response *smithyhttp.ResponseError
	var answer smithy.APIError
	if !errors.As(err, &response) || !errors.As(err, &answer) {
		return 0, false
	}
	status, code := response.HTTPStatusCode(), answer.ErrorCode()
	timedOut := status == http.StatusRequestTimeout || strings.HasPrefix(code, "RequestTimeout")
	// The SDK says UnknownError when the body has no code, so the reply may be a proxy's.
	return status, status/100 == 4 && !timedOut && code != "" && code != "UnknownError"
}

// concernsEveryInstance reports whether a refusal was of the request as a whole.
func concernsEveryInstance(status int, err error) bool {
	return status == http.StatusForbidden || errors.Is(err, ErrThrottled) || errors.Is(err, ErrNotFound) ||
		errors.Is(err, ErrDeleting)
}

func isPermanent(err error) bool {
	_, turnedDown := refusalStatus(err)
	return turnedDown && !errors.Is(err, ErrThrottled) && !errors.As(err, new(*retry.MaxAttemptsError))
}

// classify adds its kind, if it has one, to an error from the SDK.
func classify(err error) error {
	var answer smithy.APIError
	if _, turnedDown := refusalStatus(err); turnedDown && errors.As(err, &answer) {
		if kind := kindOf(answer); kind != nil {
			return fmt.Errorf("%w: %w", kind, err)
		}
	}
	return err
}

func kindOf(answer smithy.APIError) error {
	code, message := answer.ErrorCode(), answer.ErrorMessage()
	if retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(answer).Bool() || code == "RateExceeded" {
		return ErrThrottled
	}
	switch code {
	case "ScalingActivityInProgress":
		return ErrBusy
	case "ResourceInUse":
		return ErrConflict
	case "ValidationError":
		return validationKind(message)
	}
	return nil
}

func validationKind(message string) error {
	for _, v := range validationKinds {
		if strings.Contains(message, v.fragment) {
			return v.kind
		}
	}
	const outOfBounds = "Desired capacity:%d must be between the specified min size:%d and max size:%d"
	var size capacity.Size
	if _, err := fmt.Sscanf(message, outOfBounds, &size.Desired, &size.Min, &size.Max); err == nil {
		return errors.Unwrap(size.Validate())
	}
	return nil
}

// failed says what the client was doing when it met err, which may be nil.
func failed(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("asgclient: %s: %w", fmt.Sprintf(format, args...), err)
}
