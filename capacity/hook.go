package capacity

import (
	"cmp"
	"slices"
	"time"
)

const (
	mostHooks          = 50
	defaultHookTimeout = time.Hour
)

// Hook is a lifecycle hook: it holds an instance in a wait state until someone answers or it times out.
type Hook struct {
	Name string
	On   Transition
	// Timeout is the heartbeat timeout, from 30 seconds to 2 hours. Zero means an hour.
	Timeout time.Duration
	// Default is the result on a timeout. Empty means [Abandon].
	Default Result

	_ struct{}
}

// MaxWait returns how long heartbeats can hold an instance in all: 100 timeouts or 48 hours, whichever is less.
func (h Hook) MaxWait() time.Duration {
	return min(100*cmp.Or(h.Timeout, defaultHookTimeout), 48*time.Hour)
}

// Transition says when a [Hook] applies. The values are the API's.
type Transition string

// The transitions.
const (
	OnLaunch    Transition = "autoscaling:EC2_INSTANCE_LAUNCHING"
	OnTerminate Transition = "autoscaling:EC2_INSTANCE_TERMINATING"
)

// Result is the answer to a [LifecycleAction]. The values are the API's.
type Result string

// The results. At launch, Abandon ends the instance. At termination both end it, but see [Settings.RetainAbandoned].
const (
	Continue Result = "CONTINUE"
	Abandon  Result = "ABANDON"
)

// Hooks returns the group's hooks, with their defaults filled in.
func (g Group) Hooks() []Hook {
	return slices.Clone(g.hooks)
}

// PutHook is PutLifecycleHook. It replaces a hook of the same name; waits that have begun keep their terms.
type PutHook struct {
	Hook Hook

	_ struct{}
}

func (c PutHook) apply(d *draft) error {
	hook := c.Hook
	hook.Timeout, hook.Default = cmp.Or(hook.Timeout, defaultHookTimeout), cmp.Or(hook.Default, Abandon)
	if err := hook.validate(); err != nil {
		return err
	}
	hooks := slices.Clone(d.hooks)
	if at := d.hookIndex(hook.Name); at >= 0 {
		hooks[at] = hook
	} else if hooks = append(hooks, hook); len(hooks) > mostHooks {
		return refuse(ErrLimit, "WIRE-21", "a group can have at most %d hooks", mostHooks)
	}
	d.hooks = hooks
	return nil
}

func (h Hook) validate() error {
	switch {
	case h.Name == "":
		return invalid("a hook has no name")
	case h.On == "":
		return invalid("hook %s needs a lifecycle transition", h.Name)
	case h.Timeout < 30*time.Second || h.Timeout > 2*time.Hour:
		return refuse(ErrInvalid, "HOOK-02", "the heartbeat timeout of hook %s must be from 30 to 7200 seconds, not %.0f",
			h.Name, h.Timeout.Seconds())
	}
	return cmp.Or(
		checkOneOf("a hook's lifecycle transition", h.On, OnLaunch, OnTerminate),
		checkOneOf("a hook's default result", h.Default, Continue, Abandon),
	)
}

// DeleteHook is DeleteLifecycleHook. Launches that wait on the hook are abandoned, and terminations continue.
type DeleteHook struct {
	Name string

	_ struct{}
}

func (c DeleteHook) apply(d *draft) error {
	at := d.hookIndex(c.Name)
	if at < 0 {
		return refuse(ErrNotFound, "HOOK-11", "the group has no hook %s", c.Name).named(c.Name)
	}
	d.hooks = slices.Delete(slices.Clone(d.hooks), at, at+1)
	for _, open := range slices.Collect(d.LifecycleActions()) {
		if open.Hook != c.Name {
			continue
		}
		result := Continue
		if open.On == OnLaunch {
			result = Abandon
		}
		d.answer(d.member(open.InstanceID), open.Token, result, false)
	}
	return nil
}

func (g *Group) hookIndex(name string) int {
	return slices.IndexFunc(g.hooks, func(h Hook) bool { return h.Name == name })
}

func (g *Group) hooksOn(transition Transition) (hooks []Hook) {
	for _, hook := range g.hooks {
		if hook.On == transition {
			hooks = append(hooks, hook)
		}
	}
	return hooks
}
