package capacity_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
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
		&o.exitStandby, &o.deletion,
	} {
		*span = pick(t, 0, 1, 3, 8)
	}
	return o
}

func (o naiveOptions) real(size capacity.Size) capacity.Options {
	opts := capacity.Options{
		Size: size, Assume: o.assume, Suspended: []capacity.Suspension{{Process: capacity.ProcessAZRebalance}},
		Settings: capacity.Settings{
			Zones: o.zones, Launch: asg.LaunchSpec{Types: []asg.InstanceType{{Weight: o.weight}}},
			TerminationPolicies: []string{asg.PolicyOldestInstance},
		},
		Timing: &capacity.Timing{
			FirstLaunch: seconds(o.firstLaunch), ScaleOut: seconds(o.scaleOut), ScaleIn: seconds(o.scaleIn),
			Boot: seconds(o.boot), Hook: seconds(o.hook), Shutdown: seconds(o.shutdown), Detach: seconds(o.detach),
			EnterStandby: seconds(o.enterStandby), ExitStandby: seconds(o.exitStandby), Delete: seconds(o.deletion),
		},
	}
	if o.newestFirst {
		opts.Settings.TerminationPolicies[0] = asg.PolicyNewestInstance
	}
	for on, result := range o.hooks {
		if result != "" {
			opts.Hooks = append(opts.Hooks, capacity.Hook{Name: string(on), On: on, Timeout: seconds(30), Default: result})
		}
	}
	return opts
}

// drawMainMove draws a command that the naive model knows, or a number of seconds to wait.
func drawMainMove(t *rapid.T) move {
	n, on, span := upTo(t, 15), flip(t), pick(t, 0, 1, 2, 5, 12, 40)
	desired, update := upTo(t, 11)-1, drawSizeUpdate(t)
	process := []capacity.Process{pick(t, capacity.ProcessLaunch, capacity.ProcessTerminate, capacity.ProcessReplaceUnhealthy)}
	kind, rare, result := upTo(t, 16), oneIn(t, 4), drawResult(t)
	return func(g capacity.Group) any {
		id, standby := nth(g, n, ""), nth(g, n, capacity.Standby)
		answer := capacity.CompleteAction{Hook: string(capacity.OnLaunch), InstanceID: id, Result: capacity.Continue}
		if i, _ := g.Instance(id); i.State.IsTerminating() {
			answer.Hook, answer.Result = string(capacity.OnTerminate), result
		}
		inputs := []any{
			capacity.SetDesired{Desired: desired}, capacity.Update{Size: update},
			capacity.Terminate{InstanceIDs: []string{id}, Decrement: on},
			capacity.Terminate{InstanceIDs: []string{id, nth(g, 0, capacity.Terminating)}, Decrement: true},
			capacity.Detach{InstanceIDs: []string{id}, Decrement: on},
			capacity.EnterStandby{InstanceIDs: []string{id}, Decrement: on}, capacity.ExitStandby{InstanceIDs: []string{standby}},
			asg.SetProtection{InstanceIDs: []string{id}, Protected: !rare},
			asg.SetHealth{InstanceID: id}, answer, capacity.Resume{Processes: process},
		}
		if rare {
			inputs = append(inputs, capacity.Suspend{Processes: process}, asg.Delete{Force: on})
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
