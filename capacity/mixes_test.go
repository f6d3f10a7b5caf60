package capacity_test

import (
	"fmt"
	"go/ast"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

// The laws say little unless the scripts get everywhere. What they must reach is read from the source, so that a new
// command, state or reason fails this test until the generator produces it.
func TestScriptsReachEverything(t *testing.T) {
	seen := map[string]int{}
	for seed := range 2000 {
		scripts.Example(seed).play(t, func(s step) { s.count(seen) })
	}
	want := declared(t, "State", "Reason", "ActivityKind", "ActivityStatus", "RefreshStatus", "RefreshWait")
	for _, state := range listedOnlyStates {
		want = slices.DeleteFunc(want, func(name string) bool { return name == "capacity.State "+string(state) })
	}
	for _, put := range []any{asg.Put[capacity.Hook]{}, asg.Put[capacity.WarmPool]{}, asg.Put[asg.Schedule]{}} {
		want = append(want, fmt.Sprintf("%T", put))
	}
	for name := range mixes {
		want = append(want, name)
	}
	if len(want) < 90 {
		t.Fatalf("found only %d things to reach: %v", len(want), want)
	}
	for _, name := range want {
		if seen[name] == 0 {
			t.Errorf("no script reaches %s", name)
		}
	}
}

var mixes = map[string]func(step) bool{
	"a refresh with hooks": func(s step) bool {
		return s.moves(capacity.ReasonRefresh, capacity.PendingWait) || s.moves(capacity.ReasonRefresh, capacity.TerminatingWait)
	},
	"a refresh of a warm pool": func(s step) bool { return s.moves(capacity.ReasonRefresh, capacity.WarmedTerminating) },
	"weights with standby": func(s step) bool {
		return has(s.after, func(i capacity.Instance) bool { return i.State == capacity.Standby && i.Weight > 1 })
	},
	"a delete during a rebalance": func(s step) bool {
		return !s.before.Deleting() && s.after.Deleting() && has(s.before, func(i capacity.Instance) bool {
			a, open := s.before.OpenActivity(i.ID)
			return open && a.Cause.Reason == capacity.ReasonRebalance
		})
	},
	"a delete with a warm pool": func(s step) bool { return s.after.Deleting() && s.after.Counts().Warm > 0 },
	"a schedule during a refresh": func(s step) bool {
		refresh, _ := s.after.Refresh()
		return refresh.Status == capacity.RefreshInProgress && s.input == nil && s.before.Size() != s.after.Size()
	},
	"a scale-out by a tracking policy": func(s step) bool { return s.raisesAlarm("-high") },
	"a scale-in by a tracking policy":  func(s step) bool { return s.raisesAlarm("-low") },
	"a group that gives up launching": func(s step) bool {
		return slices.ContainsFunc(s.after.Suspensions(), func(s capacity.Suspension) bool { return s.Automatic })
	},
	"a repeated terminate that decrements": func(s step) bool {
		return s.terminates(capacity.State.IsTerminating) && s.before.Size() != s.after.Size()
	},
	"a repeated terminate that does not": func(s step) bool {
		return s.terminates(capacity.State.IsTerminating) && s.before.Size() == s.after.Size()
	},
	"a terminate of a pending instance": func(s step) bool { return s.terminates(capacity.State.IsPending) },
}

func (s step) count(seen map[string]int) {
	note := func(values ...any) {
		for _, v := range values {
			seen[fmt.Sprintf("%T %v", v, v)]++
		}
	}
	if s.err == nil {
		for _, input := range []any{s.input, s.command()} {
			name := fmt.Sprintf("%T", input)
			seen[name]++
			if generic, _, is := strings.Cut(name, "["); is {
				seen[generic]++
			}
		}
	}
	for _, event := range s.events {
		switch e := event.(type) {
		case capacity.Resized:
			note(e.Reason)
		case capacity.InstanceChanged:
			note(e.Instance.State, e.Cause.Reason)
		case capacity.Activity:
			note(e.Kind, e.Status)
		case capacity.Refresh:
			note(e.Status, e.Waiting)
		}
	}
	for name, reached := range mixes {
		if seen[name] == 0 && reached(s) {
			seen[name]++
		}
	}
}

func (s step) moves(reason capacity.Reason, to capacity.State) bool {
	return slices.ContainsFunc(eventsOf[capacity.InstanceChanged](s.events), func(e capacity.InstanceChanged) bool {
		return e.Cause.Reason == reason && e.Instance.State == to
	})
}

func (s step) raisesAlarm(suffix string) bool {
	return slices.ContainsFunc(eventsOf[capacity.Resized](s.events), func(e capacity.Resized) bool {
		return strings.HasSuffix(e.Alarm, suffix)
	})
}

// terminates reports whether the step is an accepted decrement of one instance in such a state.
func (s step) terminates(in func(capacity.State) bool) bool {
	c, ok := s.command().(capacity.Terminate)
	if !ok || s.err != nil || !c.Decrement || len(c.InstanceIDs) > 1 {
		return false
	}
	i, _ := s.before.Instance(c.InstanceIDs[0])
	return in(i.State)
}

func has(g capacity.Group, such func(capacity.Instance) bool) bool {
	return slices.ContainsFunc(slices.Collect(g.Members("")), such)
}

func isMark(field *ast.Field) bool { return strings.EqualFold(fmt.Sprint(field.Type), "mark") }

// declared lists the package's commands, and its constants of the given types.
func declared(t *testing.T, types ...string) (names []string) {
	for _, file := range parseSource(t, "*.go", "../internal/asg/*.go") {
		pkg := file.Name.Name + "."
		for node := range ast.Preorder(file) {
			switch n := node.(type) {
			case *ast.TypeSpec:
				if s, ok := n.Type.(*ast.StructType); ok && slices.ContainsFunc(s.Fields.List, isMark) {
					names = append(names, pkg+n.Name.Name)
				}
			case *ast.ValueSpec:
				if slices.Contains(types, fmt.Sprint(n.Type)) && len(n.Values) > 0 {
					value, _ := strconv.Unquote(n.Values[0].(*ast.BasicLit).Value)
					names = append(names, fmt.Sprintf("%s%s %s", pkg, n.Type, value))
				}
			}
		}
	}
	return names
}
