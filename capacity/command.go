package capacity

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/internal/asg"
)

// Command is a request to a [Group]. The types in this package that implement it are named for the API operation that
// they model; [Disturb] is what EC2 does from outside. More may be added.
type Command interface {
	asg.Command
}

// mark makes a type a [Command], and keeps callers from writing it as a positional literal.
type mark = asg.Mark

// By is a command together with who sent it. The events that it leads to, at once or later, name the actor.
type By struct {
	Actor   string
	Command Command

	mark
}

func (c By) apply(d *draft) error {
	d.actor = c.Actor
	return d.run(c.Command)
}

// Apply carries out a command at the group's current time. What the group does about it in the background, such as
// launching, happens in [Group.Advance], even if it takes no time. A refusal is a [*Refusal], and returns g unchanged.
func (g Group) Apply(c Command) (Group, []Event, error) {
	if !g.exists {
		return g, nil, refuse(ErrNotFound, "NF-01", "the group does not exist")
	}
	d := g.draft()
	if err := d.run(c); err != nil {
		return g, nil, err
	}
	d.afterChange()
	return d.Group, d.events, nil
}

func (d *draft) run(c Command) error {
	if v := reflect.ValueOf(c); c == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return invalid("the command is nil")
	}
	switch c := c.(type) {
	case interface{ apply(*draft) error }:
		return c.apply(d)
	case asg.Put[Hook]:
		return d.putHook(c.Value)
	case asg.Put[WarmPool]:
		return d.putWarmPool(&c.Value)
	case asg.Put[asg.Schedule]:
		return d.putSchedule(c.Value)
	case asg.Attach[Instance]:
		return d.attach(c)
	case asg.Delete:
		return d.deleteGroup(c)
	case asg.Remove[Hook]:
		return d.deleteHook(c)
	case asg.Heartbeat:
		return d.heartbeat(c)
	case asg.DeleteWarmPool:
		return d.deleteWarmPool(c)
	case asg.Remove[asg.Schedule]:
		return d.deleteSchedule(c)
	case asg.Remove[TrackingPolicy]:
		return d.deleteTrackingPolicy(c)
	case asg.LaunchNow:
		return d.launchNow(c)
	case asg.SetHealth:
		return d.setHealth(c)
	case asg.SetProtection:
		return d.setProtection(c)
	case asg.SetDrainTime:
		return d.setDrainTime(c)
	case asg.CancelRefresh:
		return d.cancelRefresh(c)
	case asg.RollbackRefresh:
		return d.rollbackRefresh()
	}
	return invalid("%T is not a command that a group takes", c)
}

// named returns the members with the given ids, each once. It refuses under rule if one is not a member.
func (d *draft) named(ids []string, limit int, rule string) ([]*member, error) {
	if err := checkBatch(len(ids), limit); err != nil {
		return nil, err
	}
	members := make([]*member, 0, len(ids))
	seen := make(map[string]bool, len(ids))
	for _, id := range ids {
		m := d.member(id)
		if m == nil {
			return nil, refuse(ErrNotFound, rule, "instance %s is not in the group", id).about(id)
		}
		if !seen[id] {
			seen[id] = true
			members = append(members, m)
		}
	}
	return members, nil
}

func (d *draft) namedOne(id, rule string) (*member, error) {
	members, err := d.named([]string{id}, 1, rule)
	if err != nil {
		return nil, err
	}
	return members[0], nil
}

func checkBatch(n, limit int) error {
	const format = "the request names %d instances, but must name from 1 to %d"
	switch {
	case n == 0:
		return invalid(format, n, limit)
	case n > limit:
		return refuse(ErrInvalid, "MOVE-19", format, n, limit)
	}
	return nil
}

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
	// Case, if set, tells this refusal from the others of its rule, such as "past start".
	Case string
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

func invalid(format string, args ...any) *Refusal {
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

func (r *Refusal) as(kind string) *Refusal {
	r.Case = kind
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
