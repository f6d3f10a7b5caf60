package asgclient

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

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
	// ErrOutcomeUnknown means that a write was sent and may have taken effect, or may yet. The group's view covers both
	// cases, and the next write finds out which holds before it is sent. After any other error, nothing is still to
	// take effect.
	ErrOutcomeUnknown = errors.New("outcome unknown")
)

// LaunchError is a launch that AWS tried and could not make.
type LaunchError struct {
	// Reason is AWS's explanation, the status message of the failed activity.
	Reason string
	// At is when the activity began, by AWS's clock.
	At time.Time

	_ struct{}
}

// Error gives AWS's reason.
func (e *LaunchError) Error() string { return "launch failed: " + e.Reason }

// errGone is AWS's answer about an instance that is in no group. Callers never see it: such an instance counts as done.
var errGone = errors.New("instance is in no group")

// errEmptyReply is a reply to a read that lacks its list, which the SDK gives as a nil slice and no error. A listing of
// nothing has an empty list.
var errEmptyReply = errors.New("the reply is empty")

// validationKinds sorts ValidationErrors, which only their texts tell apart.
var validationKinds = []struct {
	fragment string
	kind     error
}{
	{"AutoScalingGroup name not found", ErrNotFound},
	{"pending delete", ErrDeleting},
	{"No managed instance found", errGone},
	{"above max value", ErrAboveMax},
	{"below min value", ErrBelowMin},
	{"min size constraint", ErrBelowMin},
	{"Max bound", ErrInvalid},
	{"deletion protection", ErrConflict},
	{"retention trigger", ErrConflict},
}

// refusal returns AWS's answer if err proves that AWS turned the request down.
func refusal(err error) (smithy.APIError, bool) {
	var response *smithyhttp.ResponseError
	var answer smithy.APIError
	if !errors.As(err, &response) || !errors.As(err, &answer) {
		return nil, false
	}
	status, code := response.HTTPStatusCode(), answer.ErrorCode()
	_, timedOut := retry.DefaultRetryableErrorCodes[code]
	// The SDK says UnknownError when the body has no code, so the reply may be a proxy's.
	if status/100 != 4 || status == http.StatusRequestTimeout || timedOut || code == "" || code == "UnknownError" {
		return nil, false
	}
	return answer, true
}

// classify adds its kind, if it has one, to an error from the SDK.
func classify(err error) error {
	answer, ok := refusal(err)
	if !ok {
		return err
	}
	if kind := kindOf(answer.ErrorCode(), answer.ErrorMessage()); kind != nil {
		return fmt.Errorf("%w: %w", kind, err)
	}
	return err
}

func kindOf(code, message string) error {
	if _, ok := retry.DefaultThrottleErrorCodes[code]; ok || code == "RateExceeded" {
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
