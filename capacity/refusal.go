package capacity

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The kinds of [Refusal], for errors.Is.
var (
	// ErrBelowMin means that desired capacity would fall below min.
	ErrBelowMin = errors.New("below min size")
	// ErrAboveMax means that desired capacity would pass max.
	ErrAboveMax = errors.New("above max size")
	// ErrInvalid means that the request is malformed, whatever the state of the group.
	ErrInvalid = errors.New("invalid request")
	// ErrNotFound means that the group, or something named in it, does not exist.
	ErrNotFound = errors.New("not found")
	// ErrDeleting means that the group is being deleted.
	ErrDeleting = errors.New("group is being deleted")
	// ErrBusy means that an activity, a cooldown or a refresh is in the way. The same request may succeed later.
	ErrBusy = errors.New("group is busy")
	// ErrConflict means that the state or settings of the group or instance rule the request out.
	ErrConflict = errors.New("conflicts with current state")
	// ErrLimit means that the group would hold more of something than AWS allows.
	ErrLimit = errors.New("limit exceeded")
)

// Refusal says why a transition or command was refused. It matches one of this package's Err values with errors.Is.
// Which of the fields after Rule are set depends on the rule.
type Refusal struct {
	// Rule is the id of the rule in docs/fidelity.md, such as "TERM-03". It is empty for plain malformed input.
	Rule string
	// Size is the size that the request was judged against.
	Size Size
	// Value is the number that was refused.
	Value int
	// InstanceID is the instance that the refusal is about.
	InstanceID string
	// Name is the hook, token, policy, zone or other name that the refusal is about.
	Name string
	// Activity is the ID of the [Activity] that is in the way.
	Activity int

	kind   error
	reason string
}

// Error states the reason in this package's words, not in AWS's.
func (r *Refusal) Error() string { return r.reason }

// Unwrap returns the kind of refusal.
func (r *Refusal) Unwrap() error { return r.kind }

func refuse(kind error, rule, format string, args ...any) *Refusal {
	return &Refusal{Rule: rule, kind: kind, reason: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error {
	return refuse(ErrInvalid, "", format, args...)
}

func (r *Refusal) about(instanceID string) *Refusal {
	r.InstanceID = instanceID
	return r
}

func (r *Refusal) named(name string) *Refusal {
	r.Name = name
	return r
}

func anyOf[T ~string](values []T) string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = string(v)
	}
	return strings.Join(names, " or ")
}

// checkOneOf refuses a value that is not among the allowed ones. The empty value stands for a default, and passes.
func checkOneOf[T ~string](what string, value T, allowed ...T) error {
	if value != "" && !slices.Contains(allowed, value) {
		return invalid("%s must be %s, not %q", what, anyOf(allowed), value)
	}
	return nil
}
