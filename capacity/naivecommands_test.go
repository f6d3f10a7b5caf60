package capacity_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/capacity"
)

func TestGroupAgreesWithANaiveModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o, size := rapid.Custom(drawNaiveOptions).Draw(t, "options"), rapid.Custom(drawSize).Draw(t, "size")
		m := &naive{
			fataler: t, naiveOptions: o, min: size.Min, desired: size.Desired, max: size.Max,
			passAt: -1, goneAt: -1, suspended: map[capacity.Process]bool{},
		}
		if size.Desired > 0 {
			m.passAt = min(o.firstLaunch, o.scaleOut)
		}
		g := create(t, o.real(size))
		tick := func(n int) {
			s := take(g, epoch.Add(seconds(m.now+n)))
			g = s.after
			m.follow(n, s.events)
			m.compare(g)
		}
		moves := rapid.SliceOf(rapid.SliceOf(rapid.SliceOfN(rapid.Custom(drawMainMove), 1, 4))).Draw(t, "moves")
		for _, move := range slices.Concat(slices.Concat(moves...)...) {
			input := move(g)
			if span, ok := input.(int); ok {
				for tick(0); span > 0; span-- {
					tick(1)
				}
				t.Log(describe(g))
				continue
			}
			s := take(g, input)
			t.Log(s)
			if want := m.apply(input); !errors.Is(s.err, want) {
				t.Fatalf("the answer is %v, want %v", s.err, want)
			}
			g = s.after
			m.compare(g)
		}
	})
}

func drawNaiveOptions(t *rapid.T) naiveOptions {
	o := naiveOptions{
		zones: zoneNames[:1+upTo(t, 2)], weight: pick(t, 1, 1, 2, 3), newestFirst: flip(t), assume: drawAssumptions(t),
		hooks: map[capacity.Transition]capacity.Result{
			capacity.OnLaunch: maybe(t, 2, capacity.Continue), capacity.OnTerminate: maybe(t, 2, drawResult(t)),
		},
	}
	for _, span := range []*int{
		&o.firstLaunch, &o.scaleOut, &o.scaleIn, &o.boot, &o.hook, &o.shutdown, &o.detach, &o.enterStandby,
		&o.exitStandby, &o.linger,
	} {
		*span = pick(t, 0, 1, 3, 8)
	}
	return o
}

func (o naiveOptions) real(size capacity.Size) capacity.Options {
	opts := capacity.Options{
		Size: size, Assume: o.assume, Suspended: []capacity.Suspension{{Process: capacity.ProcessAZRebalance}},
		Settings: capacity.Settings{
			Zones: o.zones, Launch: capacity.LaunchSpec{Types: []capacity.InstanceType{{Weight: o.weight}}},
			TerminationPolicies: []capacity.TerminationPolicy{capacity.PolicyOldestInstance},
		},
		Timing: &capacity.Timing{
			FirstLaunch: seconds(o.firstLaunch), ScaleOut: seconds(o.scaleOut), ScaleIn: seconds(o.scaleIn),
			Boot: seconds(o.boot), Hook: seconds(o.hook), Shutdown: seconds(o.shutdown), Detach: seconds(o.detach),
			EnterStandby: seconds(o.enterStandby), ExitStandby: seconds(o.exitStandby), Delete: seconds(o.linger),
		},
	}
	if o.newestFirst {
		opts.Settings.TerminationPolicies[0] = capacity.PolicyNewestInstance
	}
	for on, result := range o.hooks {
		if result != "" {
			opts.Hooks = append(opts.Hooks, capacity.Hook{Name: "hook " + string(on), On: on, Timeout: 30 * time.Second, Default: result})
		}
	}
	return opts
}

// drawMainMove draws a command that the naive model knows, or a number of seconds to wait.
func drawMainMove(t *rapid.T) move {
	n, on, span := upTo(t, 15), flip(t), pick(t, 0, 1, 2, 5, 12, 40)
	desired, update := upTo(t, 11)-1, drawSizeUpdate(t)
	process := []capacity.Process{pick(t, capacity.ProcessLaunch, capacity.ProcessTerminate, capacity.ProcessReplaceUnhealthy)}
	kind, rare := upTo(t, 16), oneIn(t, 4)
	return func(g capacity.Group) any {
		id, standby := nth(g, n, ""), nth(g, n, capacity.Standby)
		answer := capacity.CompleteAction{Hook: "hook " + string(capacity.OnLaunch), InstanceID: id, Result: capacity.Continue}
		if i, _ := g.Instance(id); i.State.IsTerminating() {
			answer.Hook, answer.Result = "hook "+string(capacity.OnTerminate), map[bool]capacity.Result{true: capacity.Abandon, false: capacity.Continue}[on]
		}
		inputs := []any{
			capacity.SetDesired{Desired: desired}, capacity.Update{Size: update},
			capacity.Terminate{InstanceIDs: []string{id}, Decrement: on},
			capacity.Terminate{InstanceIDs: []string{id, nth(g, 0, capacity.Terminating)}, Decrement: true},
			capacity.Detach{InstanceIDs: []string{id}, Decrement: on},
			capacity.EnterStandby{InstanceIDs: []string{id}, Decrement: on}, capacity.ExitStandby{InstanceIDs: []string{standby}},
			capacity.SetProtection{InstanceIDs: []string{id}, Protected: !rare},
			capacity.SetHealth{InstanceID: id}, answer, capacity.Resume{Processes: process},
		}
		if rare {
			inputs = append(inputs, capacity.Suspend{Processes: process}, capacity.Delete{Force: on})
		}
		if kind < len(inputs) {
			return inputs[kind]
		}
		return span
	}
}

// follow lets the given seconds pass, making the free choices that the real group's events show.
func (m *naive) follow(seconds int, events []capacity.Event) {
	for _, e := range eventsOf[capacity.InstanceChanged](events) {
		switch {
		case e.From == capacity.Gone:
			m.launches = append(m.launches, e.Instance)
		case e.From.IsCapacity() && e.Cause.Reason == capacity.ReasonScaleIn && !m.deleting:
			m.victims = append(m.victims, e.Instance)
		}
	}
	m.now += seconds
	m.run()
}

func (m *naive) compare(g capacity.Group) {
	got := []string{fmt.Sprint(g.Exists(), g.Deleting(), g.Size(), g.Counts().Capacity)}
	want := []string{fmt.Sprint(!m.gone, m.deleting, capacity.Size{Min: m.min, Desired: m.desired, Max: m.max}, m.units())}
	for i := range g.Instances() {
		got = append(got, fmt.Sprint(i.ID, " ", i.State, i.Protected, i.Unhealthy))
	}
	for _, n := range m.nodes {
		want = append(want, fmt.Sprint(n.id, " ", n.state, n.protected, n.unhealthy))
	}
	if slices.Sort(want[1:]); !slices.Equal(got, want) || len(m.launches)+len(m.victims) > 0 {
		m.Fatalf("at %ds\n got %q\nwant %q", m.now, got, want)
	}
}

// apply returns the kind of refusal, or nil.
func (m *naive) apply(command any) error {
	if m.gone {
		return capacity.ErrNotFound
	}
	err := m.carryOut(command)
	if err == nil {
		m.notice()
	}
	return err
}

func (m *naive) carryOut(command any) error {
	switch c := command.(type) {
	case capacity.SetDesired:
		return m.resize(m.min, c.Desired, m.max)
	case capacity.Update: // GRP-09, GRP-10
		least, most := *cmp.Or(c.Size.Min, &m.min), *cmp.Or(c.Size.Max, &m.max)
		return m.resize(least, *cmp.Or(c.Size.Desired, ptr(min(max(m.desired, least), most))), most)
	case capacity.Terminate:
		return m.terminateAll(c)
	case capacity.Detach:
		return m.move(c.InstanceIDs[0], c.Decrement, capacity.Detaching, m.detach, capacity.InService, capacity.Standby)
	case capacity.EnterStandby:
		return m.move(c.InstanceIDs[0], c.Decrement, capacity.EnteringStandby, m.enterStandby, capacity.InService)
	case capacity.ExitStandby:
		return m.leaveStandby(c.InstanceIDs[0])
	case capacity.SetProtection:
		n, err := m.named(c.InstanceIDs[0], capacity.InService, capacity.EnteringStandby, capacity.Standby)
		if err == nil {
			n.protected = c.Protected
		}
		return err
	case capacity.SetHealth:
		n, err := m.named(c.InstanceID, allStates...)
		if err == nil {
			n.unhealthy = true
		}
		return err
	case capacity.CompleteAction:
		n, err := m.named(c.InstanceID, capacity.PendingWait, capacity.TerminatingWait)
		if err != nil || !n.hooked {
			return capacity.ErrNotFound // HOOK-06
		}
		m.answer(n, c.Result)
	case capacity.Suspend:
		if m.deleting {
			return capacity.ErrDeleting // DEL-08
		}
		m.suspended[c.Processes[0]] = true
	case capacity.Resume:
		delete(m.suspended, c.Processes[0])
	case capacity.Delete:
		return m.delete(c.Force)
	}
	return nil
}

func (m *naive) resize(least, desired, most int) error {
	switch {
	case m.deleting:
		return capacity.ErrDeleting
	case most < least:
		return capacity.ErrInvalid
	case desired < least:
		return capacity.ErrBelowMin
	case desired > most:
		return capacity.ErrAboveMax
	}
	m.min, m.desired, m.max = least, desired, most
	return nil
}

func (m *naive) named(id string, states ...capacity.State) (*node, error) {
	switch n := m.find(id); {
	case n == nil:
		return nil, capacity.ErrNotFound
	case !n.in(states...):
		return nil, capacity.ErrConflict
	default:
		return n, nil
	}
}

func (m *naive) terminateAll(c capacity.Terminate) error {
	nodes := m.where(func(n *node) bool { return slices.Contains(c.InstanceIDs, n.id) })
	switch {
	case len(nodes) == 0:
		return capacity.ErrNotFound
	case c.Decrement && m.deleting:
		return capacity.ErrDeleting
	}
	units := 0
	for _, n := range nodes {
		if n.launching() && !m.assume.TerminatePending || n.in(capacity.EnteringStandby, capacity.Detaching) {
			return capacity.ErrBusy // TERM-09, TERM-10
		}
		if !n.terminating() || n.decremented && m.assume.RepeatDecrements || !n.decremented && m.assume.LateDecrements {
			units += m.weight // TERM-06, TERM-07, TERM-19
		}
	}
	if c.Decrement {
		if err := m.resize(m.min, m.desired-units, m.max); err != nil {
			return err
		}
	}
	for _, n := range nodes {
		if n.decremented = n.decremented || c.Decrement; !n.terminating() {
			m.terminate(n)
		}
	}
	return nil
}

func (m *naive) move(id string, decrement bool, to capacity.State, lasts int, from ...capacity.State) error {
	n, err := m.named(id, from...)
	if err == nil && decrement {
		err = m.resize(m.min, m.desired-m.weight, m.max)
	}
	if err == nil {
		m.enter(n, to, lasts)
	}
	return err
}

func (m *naive) leaveStandby(id string) error {
	n, err := m.named(id, capacity.Standby)
	if err == nil && m.suspended[capacity.ProcessLaunch] && !m.deleting {
		return capacity.ErrConflict // PROC-05
	}
	if err == nil {
		err = m.resize(m.min, m.desired+m.weight, m.max) // MOVE-14
	}
	if err == nil {
		m.enter(n, capacity.Pending, m.exitStandby)
	}
	return err
}

func (m *naive) delete(force bool) error {
	switch {
	case !force && slices.ContainsFunc(m.nodes, func(n *node) bool { return n.next >= 0 }):
		return capacity.ErrBusy // DEL-03
	case !force && len(m.nodes) > 0:
		return capacity.ErrConflict // DEL-01
	case m.deleting:
		return nil // DEL-09
	}
	m.deleting, m.min, m.desired, m.max = true, 0, 0, 0
	for _, n := range m.nodes {
		if n.hooked && n.in(capacity.PendingWait, capacity.TerminatingWait) { // DEL-10
			m.answer(n, capacity.Continue)
		}
	}
	return nil
}
