package proptest_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// roster lists a group's instances, and a placeholder for each that is missing.
type roster struct {
	api
	members []string
}

func rosterSpec(rules proptest.Invariants, edit func(*proptest.Controller, *roster)) proptest.Spec {
	return proptest.Spec{Seed: 1, Hazards: proptest.NoHazards(), Invariants: rules, New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
		r := &roster{api: newAPI(env)}
		c := proptest.Controller{
			Grow: r.shift, Shrink: r.giveUp, Remove: r.remove, Refresh: r.refresh,
			Members: func() []string { return r.members },
		}
		if edit != nil {
			edit(&c, r)
		}
		return c, r.refresh(ctx)
	}}
}

func (r *roster) refresh(ctx context.Context) error {
	group, err := r.describe(ctx)
	if err != nil {
		return err
	}
	r.members = idsIn(group, capacity.State.IsCapacity)
	for len(r.members) < int(*group.DesiredCapacity) {
		r.members = append(r.members, fmt.Sprint("placeholder-", len(r.members)))
	}
	return nil
}

func (r *roster) remove(ctx context.Context, id string) error {
	if strings.HasPrefix(id, "placeholder") {
		return r.giveUp(ctx, 1)
	}
	return r.terminate(ctx, id)
}

// giveUp lowers desired capacity, but only by what is missing.
func (a api) giveUp(ctx context.Context, n int) error {
	group, err := a.describe(ctx)
	if err != nil {
		return err
	}
	if want := int(*group.DesiredCapacity) - n; want >= len(idsIn(group, capacity.State.IsCapacity)) {
		return a.set(ctx, want)
	}
	return errors.New("those instances have launched")
}

func TestAMethodThatNeverWorksIsIdle(t *testing.T) {
	if testing.Short() {
		t.Skip("a fifth of the traces ask too little")
	}
	setFlag(t, "rapid.checks", "60")
	for _, answer := range []error{errors.New("not today"), nil} {
		for method, disable := range map[string]func(*proptest.Controller){
			"Grow":   func(c *proptest.Controller) { c.Grow = func(context.Context, int) error { return answer } },
			"Shrink": func(c *proptest.Controller) { c.Shrink = func(context.Context, int) error { return answer } },
			"Remove": func(c *proptest.Controller) { c.Remove = func(context.Context, string) error { return answer } },
			"RemoveBatch": func(c *proptest.Controller) {
				c.RemoveBatch = func(context.Context, []string) error { return answer }
			},
			"Refresh": func(c *proptest.Controller) { c.Refresh = func(context.Context) error { return answer } },
			"Reconcile": func(c *proptest.Controller) {
				c.Reconcile = func(context.Context, proptest.Target) error { return answer }
			},
			"action tidy": func(c *proptest.Controller) {
				c.Actions = map[string]func(context.Context, int) error{"tidy": func(context.Context, int) error { return answer }}
			},
		} {
			if answer == nil && !slices.Contains([]string{"Grow", "Shrink", "Remove", "RemoveBatch"}, method) {
				continue // these may rightly have nothing to do
			}
			t.Run(fmt.Sprint(method, " returns ", answer), func(t *testing.T) {
				spec := rosterSpec(proptest.Invariants{}, func(c *proptest.Controller, _ *roster) { disable(c) })
				spec.Groups.Largest, spec.Hazards.LaunchFailures = 3, method == "Shrink"
				wantVerdict(t, proptest.Search(t, spec), proptest.Idle, method+" (")
			})
		}
	}
}

func TestIdleSaysWhatWouldGiveItWork(t *testing.T) {
	setFlag(t, "rapid.steps", "4")
	setFlag(t, "rapid.checks", "5")
	for _, d := range everyDriver {
		waiting := d.spec(proptest.Invariants{}, func(context.Context, api, proptest.Env) error { return nil })
		wantVerdict(t, proptest.Search(t, waiting), proptest.Idle, "rightly had nothing to do", "Groups.TerminationHooks")
	}
	full := removing(func(ctx context.Context, a api, id string) error { return a.terminate(ctx, id) })
	full.Groups.Constrain = func(capacity.Size) capacity.Size { return capacity.Size{Min: 2, Desired: 2, Max: 2} }
	wantVerdict(t, proptest.Search(t, full), proptest.Idle, "left no room", "Groups.Constrain")
}

func TestProgress(t *testing.T) {
	const broken = proptest.Progress
	rules := proptest.Invariants{Progress: true}
	const missing = "0/1/9; fail-launches; grow 2; refresh; "
	verdicts{
		"0/1/9; remove 1": "", "1/1/9; remove 1": "", "0/1/1; grow 1": "", "0/1/9; shrink 1": "",
		missing + "remove -1": "", missing + "shrink 2": "", missing + "shrink 3": "",
		"0/1/9; grow 1; call 1: throttle 3": "", "0/1/9; refresh; call 1: throttle 3": "",
		"0/1/9; other-remove 1; wait 5m; remove 1": "", "0/1/2; other-grow 1; grow 1": "",
		"0/1/9; grow 1; refresh; wait 1m; remove -1": "", // the placeholder has launched since
	}.check(t, "mended", rosterSpec(rules, nil))

	verdicts{"0/1/9; remove 1": broken, "1/1/9; remove 1": "", "0/2/9; remove 1": ""}.check(t, "keeps the last instance",
		rosterSpec(rules, func(c *proptest.Controller, r *roster) {
			c.Remove = func(ctx context.Context, id string) error {
				if len(r.members) == 1 {
					return errors.New("it is the last")
				}
				return r.remove(ctx, id)
			}
		}))

	verdicts{missing + "remove -1": broken, missing + "remove 1": ""}.check(t, "ignores placeholders",
		rosterSpec(rules, func(c *proptest.Controller, r *roster) {
			c.Remove = func(ctx context.Context, id string) error {
				if strings.HasPrefix(id, "placeholder") {
					return nil
				}
				return r.remove(ctx, id)
			}
		}))

	verdicts{"0/3/9; remove 1 2": broken, "0/3/9; remove 1": ""}.check(t, "removes the first of a batch",
		rosterSpec(rules, func(c *proptest.Controller, r *roster) {
			c.RemoveBatch = func(ctx context.Context, ids []string) error { return r.remove(ctx, ids[0]) }
		}))

	for _, answer := range []error{errors.New("no"), nil} {
		verdicts{
			"0/1/2; grow 1": broken, "0/1/1; grow 1": "", "0/1/9; shrink 1": "",
			"0/1/9; fail-launches; other-grow 2; refresh; shrink 1": broken,
		}.check(t, fmt.Sprint("only returns ", answer), rosterSpec(rules, func(c *proptest.Controller, _ *roster) {
			c.Grow = func(context.Context, int) error { return answer }
			c.Shrink = c.Grow
		}))
	}

	verdicts{"0/1/9; refresh": broken}.check(t, "cannot refresh", rosterSpec(rules, func(c *proptest.Controller, _ *roster) {
		c.Refresh = func(context.Context) error { return errors.New("no") }
	}))
}

func TestProgressWaitsForWorkThatIsLeftForLater(t *testing.T) {
	for forgets, want := range map[bool]proptest.Invariant{false: "", true: proptest.Progress} {
		spec := rosterSpec(proptest.Invariants{Progress: true}, func(c *proptest.Controller, r *roster) {
			var marked []string
			c.Remove = func(_ context.Context, id string) error {
				marked = append(marked, id)
				return nil
			}
			c.Reconcile = func(ctx context.Context, _ proptest.Target) (err error) {
				for ; len(marked) > 0 && !forgets; marked = marked[1:] {
					err = errors.Join(err, r.remove(ctx, marked[0]))
				}
				return err
			}
		})
		verdicts{"0/2/9; remove 1": want, "0/2/9; remove 1; wait 1m; reconcile": want}.check(t, fmt.Sprint("forgets ", forgets), spec)
	}
}

func TestMembersAgree(t *testing.T) {
	const broken = proptest.MembersAgree
	rules := proptest.Invariants{MembersAgree: true}
	for _, step := range []string{"refresh", "reconcile"} {
		listing := func(refresh func(*roster, context.Context) error) proptest.Spec {
			return rosterSpec(rules, func(c *proptest.Controller, r *roster) {
				if c.Refresh = func(ctx context.Context) error { return refresh(r, ctx) }; step == "reconcile" {
					c.Refresh, c.Reconcile = nil, func(ctx context.Context, _ proptest.Target) error { return refresh(r, ctx) }
				}
			})
		}
		joined, left := "0/2/9; grow 1; wait 1m; "+step, "0/2/9; remove 1; wait 5m; "+step
		verdicts{
			joined: "", left: "", "0/2/9; interrupt 1; wait 5m; " + step: "", "0/2/9; grow 1; " + step: "",
			"0/2/9; grow 1; wait 16s; " + step + "; call 1: stale-read 5s": "", joined + "; call 1: throttle 3": "",
		}.check(t, "mended", listing((*roster).refresh))

		verdicts{joined: broken, left: broken, "0/2/9; " + step: ""}.check(t, "never updates", listing((*roster).look))

		verdicts{joined: "", left: broken}.check(t, "only adds", listing(func(r *roster, ctx context.Context) error {
			old := r.members
			err := r.refresh(ctx)
			r.members = slices.Compact(slices.Sorted(slices.Values(append(r.members, old...))))
			return err
		}))
	}
}

func TestNoRequestMovesDesiredTheWrongWay(t *testing.T) {
	for mended, want := range map[bool]proptest.Invariant{true: "", false: proptest.AsAsked} {
		// It works out desired capacity from the instances that are listed.
		recount := func(ctx context.Context, a api, by int) error {
			group, err := a.describe(ctx)
			if err != nil {
				return err
			}
			return a.set(ctx, by+len(idsIn(group, func(s capacity.State) bool { return s.IsCapacity() || !mended })))
		}
		spec := rosterSpec(proptest.Invariants{AsAsked: true}, func(c *proptest.Controller, r *roster) {
			c.Shrink = func(ctx context.Context, _ int) error { return recount(ctx, r.api, 0) }
			c.Remove = func(ctx context.Context, _ string) error { return recount(ctx, r.api, 0) }
		})
		const leaving = "0/3/9; fail-launches; other-remove 1; other-remove 2; grow 1; refresh; "
		verdicts{leaving + "remove -1": want, leaving + "shrink 1": want}.check(t, fmt.Sprint("mended ", mended), spec)
	}
}

func TestShrink(t *testing.T) {
	const missing = "0/2/9; fail-launches; grow 2; "
	rules := proptest.Invariants{AsAsked: true}
	verdicts{missing + "shrink 2": "", missing + "shrink 3": "", "0/2/9; shrink 1": ""}.check(t, "mended", rosterSpec(rules, nil))

	lowering := func(by func(n int) int) proptest.Spec {
		return rosterSpec(rules, func(c *proptest.Controller, r *roster) {
			c.Shrink = func(ctx context.Context, n int) error { return r.shift(ctx, -by(n)) }
		})
	}
	verdicts{missing + "shrink 2": "", missing + "shrink 3": proptest.NoCollateral}.check(t, "does not look",
		lowering(func(n int) int { return n }))
	verdicts{missing + "shrink 1": "", missing + "shrink 2": proptest.AsAsked}.check(t, "always by one",
		lowering(func(int) int { return 1 }))
}

func TestASkippedStepIsNotJudged(t *testing.T) {
	rules := proptest.Invariants{Progress: true, AsAsked: true}
	refusing := func(answer error) proptest.Spec {
		return rosterSpec(rules, func(c *proptest.Controller, _ *roster) {
			c.Grow = func(context.Context, int) error { return answer }
			c.Remove = func(context.Context, string) error { return answer }
			c.Refresh = func(context.Context) error { return answer }
		})
	}
	for _, trace := range []string{"0/2/9; grow 1", "0/2/9; remove 1", "0/2/9; refresh"} {
		verdicts{trace: ""}.check(t, "skips", refusing(fmt.Errorf("too early: %w", proptest.ErrSkip)))
		verdicts{trace: proptest.Progress}.check(t, "fails", refusing(errors.New("too early")))
	}

	// An instance whose removal was skipped is still busy.
	verdicts{"0/1/9; remove 1; shrink 1": proptest.NoCollateral}.check(t, "skips, then lowers",
		edited(refusing(proptest.ErrSkip), func(c *proptest.Controller, a api) {
			c.Shrink = func(ctx context.Context, n int) error { return a.shift(ctx, -n) }
		}))

	setFlag(t, "rapid.checks", "5")
	wantVerdict(t, proptest.Search(t, refusing(proptest.ErrSkip)), proptest.Idle)
}

func TestACallThatIsNotModelledIsNoPass(t *testing.T) {
	forecast := func(ctx context.Context, a api, _ proptest.Env) error {
		_, _ = a.GetPredictiveScalingForecast(ctx, unmodelledForecast(a))
		return a.look(ctx)
	}
	for _, d := range everyDriver {
		result := play(t, d.spec(proptest.Invariants{}, forecast), "0/1/1; "+d.step)
		wantVerdict(t, result, proptest.Unmodelled, "GetPredictiveScalingForecast", "Spec.Fallback")
	}
}

func unmodelledForecast(a api) *autoscaling.GetPredictiveScalingForecastInput {
	now := time.Now()
	return &autoscaling.GetPredictiveScalingForecastInput{
		AutoScalingGroupName: &a.group, PolicyName: &a.group, StartTime: &now, EndTime: &now,
	}
}

func TestAMisspeltNameIsMisuse(t *testing.T) {
	for wrong, right := range map[string]string{
		"DesiredCapcity": "DesiredCapacity", "UpdateAutoScalingGroup.MinSise": "UpdateAutoScalingGroup.MinSize",
		"UpdateAutoscalingGroup.MinSize": "UpdateAutoScalingGroup",
	} {
		spec := judgedBy(proptest.Invariants{HandsOff: []string{wrong}}, plainSpec(true))
		wantVerdict(t, play(t, spec, "0/1/2"), proptest.Misuse, fmt.Sprintf("%q", wrong), `nearest is "`+right)
	}
}

func TestAFixMayDoAwayWithACallToAnyService(t *testing.T) {
	for _, line := range []string{"ReceiveMessage 1: duplicate-message", "CreateFleet 1: crash", "DeregisterTargets 1: crash"} {
		wantVerdict(t, play(t, plainSpec(true), "0/1/2; grow 1; "+line), "")
	}
}
