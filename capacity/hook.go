package capacity

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/asgkit/asgkit/internal/asg"
)

const (
	maxHooks           = 50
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

func (d *draft) putHook(hook Hook) error {
	hook.Timeout, hook.Default = cmp.Or(hook.Timeout, defaultHookTimeout), cmp.Or(hook.Default, Abandon)
	if err := hook.validate(); err != nil {
		return err
	}
	hooks := slices.Clone(d.hooks)
	if at := d.hookIndex(hook.Name); at >= 0 {
		hooks[at] = hook
	} else if hooks = append(hooks, hook); len(hooks) > maxHooks {
		return refuse(ErrLimit, "WIRE-21", "a group can have at most %d hooks", maxHooks)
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

func (d *draft) deleteHook(c asg.Remove[Hook]) error {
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

// LifecycleAction is one instance's wait on one [Hook].
type LifecycleAction struct {
	// Hook is the hook's name. It is empty for an instance that was already waiting in [Options.Instances].
	Hook       string
	On         Transition
	InstanceID string
	Token      string
	// Deadline is when the default result applies, unless there is a heartbeat.
	Deadline time.Time
}

type action struct {
	hook            Hook
	token           string
	deadline, limit instant
}

// LifecycleActions yields the waits that are open.
func (g Group) LifecycleActions() iter.Seq[LifecycleAction] {
	return func(yield func(LifecycleAction) bool) {
		for ref := range g.index.tokens.All() {
			m := g.member(ref.instanceID)
			if !yield(g.describeAction(m, m.actions[m.actionIndex(ref.token)])) {
				return
			}
		}
	}
}

// CompleteAction is CompleteLifecycleAction. It needs the hook's name, and the instance's id or the token.
type CompleteAction struct {
	Hook, InstanceID, Token string
	Result                  Result

	mark
}

func (c CompleteAction) apply(d *draft) error {
	if c.Result != Continue && c.Result != Abandon {
		return invalid("a lifecycle action's result must be %s or %s, not %q", Continue, Abandon, c.Result)
	}
	m, at, err := d.findAction(c.Hook, c.InstanceID, c.Token)
	if err != nil {
		return err
	}
	d.answer(m, m.actions[at].token, c.Result, false)
	return nil
}

func (d *draft) heartbeat(c asg.Heartbeat) error {
	m, at, err := d.findAction(c.Hook, c.InstanceID, c.Token)
	if err != nil {
		return err
	}
	d.change(m, nil, func(m *member) {
		m.actions = slices.Clone(m.actions)
		a := &m.actions[at]
		a.deadline = min(d.after(a.hook.Timeout), a.limit)
	})
	return nil
}

func (d *draft) findAction(hook, instanceID, token string) (*member, int, error) {
	if instanceID == "" && token == "" {
		return nil, 0, invalid("a lifecycle action needs an instance id or a token")
	}
	if instanceID == "" {
		instanceID = d.index.tokens.Seek(func(r tokenRef) bool { return r.token >= token }).instanceID
	}
	m := d.member(instanceID)
	if m != nil {
		for at, a := range m.actions {
			if (a.hook.Name == hook || a.hook.Name == "") && (token == "" || a.token == token) {
				return m, at, nil
			}
		}
	}
	switch {
	case token != "":
		return nil, 0, refuse(ErrNotFound, "HOOK-06", "no lifecycle action has token %s", token).named(token).as("unknown token")
	case m != nil && len(m.actions) > 0:
		return nil, 0, refuse(ErrNotFound, "HOOK-06", "instance %s does not wait on hook %s", instanceID, hook).
			about(instanceID).named(hook).as("other hook")
	}
	return nil, 0, refuse(ErrNotFound, "HOOK-06", "instance %s waits on no hook", instanceID).about(instanceID)
}

// wait holds m until every one of hooks is answered.
func (d *draft) wait(m *member, hooks []Hook) {
	r := routes[m.activity.Kind]
	m.State, m.phase, m.stepAt = r.wait, waiting, never
	if r.hooks == OnLaunch {
		d.setStatus(m, asg.StatusLaunchHook)
	} else {
		d.setStatus(m, asg.StatusTerminationHook)
	}
	for _, hook := range hooks {
		a := action{hook: hook, token: d.newToken(), deadline: d.after(hook.Timeout), limit: d.after(hook.MaxWait())}
		m.actions = append(slices.Clip(m.actions), a)
		d.emit(HookCalled{At: d.time(), Action: d.describeAction(m, a)})
	}
}

func (d *draft) timeOutAction(m *member) {
	a := m.actions[slices.IndexFunc(m.actions, func(a action) bool { return a.deadline <= d.now })]
	d.answer(m, a.token, a.hook.Default, true)
}

// answer ends the wait that has the given token.
func (d *draft) answer(m *member, token string, result Result, timedOut bool) {
	at := m.actionIndex(token)
	d.emit(HookEnded{At: d.time(), Action: d.describeAction(m, m.actions[at]), Result: result, TimedOut: timedOut})
	var cause *Cause
	if result == Abandon && !m.State.IsTerminating() {
		cause = d.cause(ReasonAbandoned)
	}
	d.change(m, cause, func(m *member) {
		m.actions = slices.Delete(slices.Clone(m.actions), at, at+1)
		switch {
		case result == Abandon:
			d.abandon(m, &asg.Problem{Token: token, TimedOut: timedOut}, cause)
		case len(m.actions) == 0:
			d.proceed(m)
		}
	})
}

func (d *draft) abandon(m *member, problem *asg.Problem, cause *Cause) {
	if m.State.IsTerminating() {
		d.dropActions(m)
		m.abandonment, m.phase, m.stepAt = problem, abandoned, d.after(d.constants.timing.Hook)
		return
	}
	if d.settings.RetainAbandoned && m.activity.Kind == asg.ActivityPoolReturn {
		d.retain(m, problem)
		return
	}
	if routes[m.activity.Kind].hooks == OnLaunch {
		d.backOffAfterAbandon(m.activity.Start)
	}
	d.endActivity(m, asg.StatusCancelled, problem)
	d.beginActivity(m, terminationOf(m), cause)
}

// retainOrProceed follows an abandoned termination hook. Unless the instance is retained, that leaves no trace.
func (d *draft) retainOrProceed(m *member) {
	if d.settings.RetainAbandoned {
		d.retain(m, clonePointer(m.abandonment))
		return
	}
	d.proceed(m)
}

func (d *draft) retain(m *member, problem *asg.Problem) {
	state := retainedStates[m.activity.Kind]
	d.endActivity(m, asg.StatusCancelled, problem)
	m.State = state
}

var retainedStates = map[asg.ActivityKind]State{
	asg.ActivityTerminate:     TerminatingRetained,
	asg.ActivityPoolReturn:    WarmedPendingRetained,
	asg.ActivityPoolTerminate: WarmedTerminatingRetained,
}

func (d *draft) dropActions(m *member) {
	for _, a := range m.actions {
		d.emit(HookEnded{At: d.time(), Action: d.describeAction(m, a)})
	}
	m.actions = nil
}

func (d *draft) newToken() string {
	d.tokensMade++
	hi, lo := d.draw(saltToken, 2*d.tokensMade), d.draw(saltToken, 2*d.tokensMade+1)
	return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", hi>>32, hi>>16&0xffff, hi&0xffff, lo>>48, lo&(1<<48-1))
}

func (g *Group) describeAction(m *member, a action) LifecycleAction {
	return LifecycleAction{Hook: a.hook.Name, On: a.hook.On, InstanceID: m.ID, Token: a.token, Deadline: g.timeOf(a.deadline)}
}

func (m *member) actionIndex(token string) int {
	return slices.IndexFunc(m.actions, func(a action) bool { return a.token == token })
}

func (m *member) actionsDue() instant {
	due := never
	for _, a := range m.actions {
		due = min(due, a.deadline)
	}
	return due
}
