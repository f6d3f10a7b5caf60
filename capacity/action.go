package capacity

import (
	"fmt"
	"iter"
	"slices"
	"time"
)

// LifecycleAction is one instance's wait on one [Hook].
type LifecycleAction struct {
	// Hook is the hook's name. It is empty for an instance that was already waiting in [Options.Instances].
	Hook       string
	On         Transition
	InstanceID string
	Token      string
	// Deadline is when the default result applies, unless there is a heartbeat.
	Deadline time.Time

	_ struct{}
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

	_ struct{}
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

// Heartbeat is RecordLifecycleActionHeartbeat: it starts the timeout again, up to [Hook.MaxWait].
// It needs the hook's name, and the instance's id or the token.
type Heartbeat struct {
	Hook, InstanceID, Token string

	_ struct{}
}

func (c Heartbeat) apply(d *draft) error {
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
		return nil, 0, refuse(ErrNotFound, "HOOK-06", "no lifecycle action has token %s", token).named(token)
	case m != nil && len(m.actions) > 0:
		return nil, 0, refuse(ErrNotFound, "HOOK-06", "instance %s does not wait on hook %s", instanceID, hook).
			about(instanceID).named(hook)
	}
	return nil, 0, refuse(ErrNotFound, "HOOK-06", "instance %s waits on no hook", instanceID).about(instanceID)
}

// wait holds m until every one of hooks is answered.
func (d *draft) wait(m *member, hooks []Hook) {
	r := routes[m.activity.Kind]
	m.State, m.phase, m.stepAt = r.wait, waiting, never
	if r.hooks == OnLaunch {
		d.setStatus(m, StatusLaunchHook)
	} else {
		d.setStatus(m, StatusTerminationHook)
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
			d.abandon(m, &Problem{Token: token, TimedOut: timedOut}, cause)
		case len(m.actions) == 0:
			d.proceed(m)
		}
	})
}

func (d *draft) abandon(m *member, problem *Problem, cause *Cause) {
	if m.State.IsTerminating() {
		d.dropActions(m)
		m.abandonment, m.phase, m.stepAt = problem, abandoned, d.after(d.world.timing.Hook)
		return
	}
	if d.settings.RetainAbandoned && m.activity.Kind == ActivityPoolReturn {
		d.retain(m, problem)
		return
	}
	if routes[m.activity.Kind].hooks == OnLaunch {
		d.backOffAfterAbandon(m.activity.Start)
	}
	d.endActivity(m, StatusCancelled, problem)
	d.depart(m, terminationOf(m), cause)
}

// retainOrProceed follows an abandoned termination hook. Unless the instance is retained, that leaves no trace.
func (d *draft) retainOrProceed(m *member) {
	if d.settings.RetainAbandoned {
		d.retain(m, clonePointer(m.abandonment))
		return
	}
	d.proceed(m)
}

func (d *draft) retain(m *member, problem *Problem) {
	state := retainedStates[m.activity.Kind]
	d.endActivity(m, StatusCancelled, problem)
	m.State = state
}

var retainedStates = map[ActivityKind]State{
	ActivityTerminate:     TerminatingRetained,
	ActivityPoolReturn:    WarmedPendingRetained,
	ActivityPoolTerminate: WarmedTerminatingRetained,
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
