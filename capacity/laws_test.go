package capacity_test

import (
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

func TestRefusedCommandChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// A draft shares memory with the group, so the group is hashed before the command can write to it.
		var before uint64
		scripts.Draw(t, "group").play(t, func(s step) {
			if s.err != nil {
				checkRefusal(t, s.err)
				if fingerprint(s.before) != before || fingerprint(s.after) != before || len(s.events) > 0 {
					t.Fatalf("the group changed, or reported %d events", len(s.events))
				}
			}
			if s.input != nil {
				before = fingerprint(s.after)
			}
		})
	})
}

func checkRefusal(t *rapid.T, err error) {
	kinds := []error{
		capacity.ErrBelowMin, capacity.ErrAboveMax, capacity.ErrInvalid, capacity.ErrNotFound,
		capacity.ErrDeleting, capacity.ErrBusy, capacity.ErrConflict, capacity.ErrLimit,
	}
	kinds = slices.DeleteFunc(kinds, func(kind error) bool { return !errors.Is(err, kind) })
	if refusal := new(*capacity.Refusal); !errors.As(err, refusal) || len(kinds) != 1 || err.Error() == "" {
		t.Fatalf("%#v is not a Refusal of one kind with a reason", err)
	}
}

func TestDesiredStaysWithinBounds(t *testing.T) {
	forEveryStep(t, func(t *rapid.T, s step) {
		sizes := []capacity.Size{s.after.Size()}
		for _, e := range eventsOf[capacity.Resized](s.events) {
			sizes = append(sizes, e.To)
		}
		for _, size := range sizes {
			if size.Min < 0 || size.Desired < size.Min || size.Desired > size.Max {
				t.Fatalf("the size is %v", size)
			}
		}
	})
}

// The script takes a wait one timer at a time, which is the finest way to split it.
func TestAdvancingInStagesEqualsAdvancingAtOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var start capacity.Group
		var events []capacity.Event
		share := rapid.Float64Range(0, 1).Draw(t, "share")
		scripts.Draw(t, "group").play(t, func(s step) {
			events = append(events, s.events...)
			if s.input == nil {
				return
			}
			if end, ok := s.input.(time.Time); ok {
				atOnce := take(start, end)
				first := take(start, start.Now().Add(time.Duration(share*float64(end.Sub(start.Now())))))
				second := take(first.after, end)
				want := fingerprint(atOnce.after, atOnce.events)
				if fingerprint(second.after, slices.Concat(first.events, second.events)) != want {
					t.Fatalf("at once: %v\nin two stages: %v", atOnce, second)
				}
				if fingerprint(s.after, events) != want {
					t.Fatalf("at once: %v\ntimer by timer: %v", atOnce, s)
				}
			}
			start, events = s.after, nil
		})
	})
}

func TestNothingHappensBeforeNext(t *testing.T) {
	forEveryStep(t, func(t *rapid.T, s step) {
		g := s.after
		next, busy := g.Next()
		if !busy {
			next = g.Now().AddDate(100, 0, 0)
		}
		if next.Before(g.Now()) {
			t.Fatalf("Next is %v ago", g.Now().Sub(next))
		}
		if early := take(g, next.Add(-1)); len(early.events) > 0 || early.after.Now().Before(g.Now()) {
			t.Fatalf("just before Next: %v", early)
		}
	})
}

func TestOldValuesNeverChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var steps []step
		var prints []uint64
		script := scripts.Draw(t, "group")
		script.play(t, func(s step) {
			if s.input != nil {
				steps, prints = append(steps, s), append(prints, fingerprint(s.after, s.events))
			}
		})
		// Give each old state another future, which would show an append to a shared slice.
		for i, m := range script.moves {
			for _, old := range []step{steps[i/2], steps[len(steps)-1-i]} {
				if input := m(old.after); reflect.TypeOf(input) != reflect.TypeFor[time.Time]() {
					advance(take(old.after, input).after, time.Minute)
				}
			}
		}
		for i, s := range steps {
			if fingerprint(s.after, s.events) != prints[i] {
				t.Fatalf("this state, or its events, changed later: %v", s)
			}
		}
	})
}

func TestEqualInputsGiveEqualResults(t *testing.T) {
	forEveryStep(t, func(t *rapid.T, s step) {
		if s.input == nil {
			return
		}
		if again := take(s.before, s.input); !reflect.DeepEqual(again.after, s.after) ||
			!reflect.DeepEqual(again.events, s.events) {
			t.Fatalf("the second time: %v", again)
		}
	})
}

func TestIndexesAgreeWithAScan(t *testing.T) {
	forEveryStep(t, func(t *rapid.T, s step) {
		if err := capacity.CheckIndexes(s.after); err != nil {
			t.Fatal(err)
		}
	})
}

func TestVictimAgreesWithAScan(t *testing.T) {
	forEveryStep(t, func(t *rapid.T, s step) {
		if err := capacity.CheckVictim(s.after); err != nil {
			t.Fatal(err)
		}
	})
}

// Only a request moves desired: the group's own work, scheduled actions and tracking policies aside, never does.
func TestBackgroundWorkKeepsTheSize(t *testing.T) {
	forEveryStep(t, func(t *rapid.T, s step) {
		_, disturbed := s.command().(capacity.Disturb)
		for _, e := range eventsOf[capacity.Resized](s.events) {
			if disturbed || s.input == nil && e.Reason != capacity.ReasonSchedule && !tracked(s.before, e) {
				t.Fatalf("%v became %v because of %s", e.From, e.To, e.Reason)
			}
		}
	})
}

// tracked reports whether the change is one that a tracking policy of g may make.
func tracked(g capacity.Group, e capacity.Resized) bool {
	return !suspended(g, capacity.ProcessAlarmNotification) &&
		slices.ContainsFunc(g.TrackingPolicies(), func(p capacity.TrackingPolicy) bool {
			value, hasData := g.Metric(p.Metric)
			up := e.Alarm == p.HighAlarm && value > p.Target && e.To.Desired > e.From.Desired
			down := e.Alarm == p.LowAlarm && value < p.Target && e.To.Desired < e.From.Desired && !p.DisableScaleIn
			return hasData && (up || down)
		})
}

func TestProtectionAndSuspensionHold(t *testing.T) {
	forEveryStep(t, func(t *rapid.T, s step) {
		if s.input != nil || s.before.Deleting() {
			return
		}
		for _, e := range eventsOf[capacity.InstanceChanged](s.events) {
			left := e.From.IsCapacity() && !e.Instance.State.IsCapacity()
			chosen := slices.Contains([]capacity.Reason{
				capacity.ReasonScaleIn, capacity.ReasonRebalance, capacity.ReasonLifetime, capacity.ReasonNewShares,
			}, e.Cause.Reason)
			switch {
			case left && chosen && e.From == capacity.InService && e.Instance.Protected:
				t.Fatalf("protected #%d was ended by %s", e.Instance.Serial, e.Cause.Reason)
			case left && e.Cause.Reason != capacity.ReasonAbandoned && suspended(s.before, capacity.ProcessTerminate):
				t.Fatalf("#%d was ended by %s while Terminate was suspended", e.Instance.Serial, e.Cause.Reason)
			case !e.From.IsCapacity() && e.Instance.State.IsCapacity() && suspended(s.before, capacity.ProcessLaunch):
				t.Fatalf("#%d was launched while Launch was suspended", e.Instance.Serial)
			}
		}
	})
}

func suspended(g capacity.Group, p capacity.Process) bool {
	return slices.ContainsFunc(g.Suspensions(), func(s capacity.Suspension) bool { return s.Process == p })
}

func TestLaunchesFollowTheSettings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var planned *asg.LaunchSpec
		scripts.Draw(t, "group").play(t, func(s step) {
			if c, ok := s.command().(capacity.StartRefresh); ok && s.err == nil {
				planned = c.Launch
			}
			settings := s.after.Settings()
			if _, pooled := s.after.WarmPool(); pooled && (settings.Launch.SpotPercent > 0 || weighted(settings.Launch)) {
				t.Fatalf("a group with Spot instances or weights has a warm pool")
			}
			spot := s.before.Settings().Launch.SpotPercent > 0 || planned != nil && planned.SpotPercent > 0
			for _, e := range eventsOf[capacity.InstanceChanged](s.events) {
				switch i := e.Instance; {
				case s.input != nil || e.From != capacity.Gone:
				case !slices.Contains(settings.Zones, i.Zone), i.Spot && !spot:
					t.Fatalf("launched %+v under %+v", i, settings)
				case alive(s.after) > s.after.Conditions().Quota && s.after.Conditions().Quota > 0:
					t.Fatalf("launched past the quota of %d", s.after.Conditions().Quota)
				}
			}
		})
	})
}

func weighted(l asg.LaunchSpec) bool { return len(l.Types) > 0 && l.Types[0].Weight > 0 }

func alive(g capacity.Group) (n int) {
	for i := range g.Members("") {
		if i.Machine != capacity.MachineShuttingDown && i.Machine != capacity.MachineTerminated {
			n++
		}
	}
	return n
}
