package capacity

import (
	"slices"
	"time"
)

// Event is something that happened to a group: a [Resized], [InstanceChanged], [HookCalled] or [HookEnded], or the new
// status of an [Activity] or a [Refresh]. There are other kinds, so a type switch should pass over those that it doesn't
// know. A [Cause] is shared between events, and must not be written to.
type Event interface {
	// When returns the time of the event.
	When() time.Time
}

// Resized is a change of min, desired or max.
type Resized struct {
	At       time.Time
	From, To Size
	Reason   Reason
	// Actor sent the command; see [By]. It is empty if nobody was named or the group acted by itself.
	Actor string
	// Name is the policy or schedule, if that is the reason, and Alarm what triggered the policy, if not a user.
	Name, Alarm string
}

// InstanceChanged is a change of an instance's lifecycle state, machine, health, protection or weight.
type InstanceChanged struct {
	At time.Time
	// Instance is as it is after the change. Its State is [Gone] if it has left the group.
	Instance Instance
	// From is the lifecycle state before the change: [Gone] for a new member.
	From  State
	Cause *Cause
}

// HookCalled is the start of an instance's wait on a hook: what AWS would send as a lifecycle notification.
type HookCalled struct {
	At     time.Time
	Action LifecycleAction
}

// HookEnded is the end of an instance's wait on a hook.
type HookEnded struct {
	At     time.Time
	Action LifecycleAction
	// Result is empty if the wait was overtaken: by the instance's termination, or by another hook being abandoned.
	Result Result
	// TimedOut is set if nobody answered, and the hook's default result applied.
	TimedOut bool
}

// When implements [Event].
func (e Resized) When() time.Time { return e.At }

// When implements [Event].
func (e InstanceChanged) When() time.Time { return e.At }

// When implements [Event].
func (a Activity) When() time.Time { return a.At }

// When implements [Event].
func (e HookCalled) When() time.Time { return e.At }

// When implements [Event].
func (e HookEnded) When() time.Time { return e.At }

// When implements [Event].
func (r Refresh) When() time.Time { return r.At }

func (d *draft) emit(e Event) {
	if len(d.events) == cap(d.events) { // append alone grows a long slice by a quarter, and so copies it many times over
		d.events = slices.Grow(d.events, max(len(d.events), 4))
	}
	d.events = append(d.events, e)
}
