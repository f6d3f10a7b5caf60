package proptest_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// rolling replaces every instance, a batch at a time. It makes room for each batch first, if it is given a way to.
func rolling(batch int, surge func(context.Context, api, []string) error, end func(api, context.Context, string) error) task {
	return func(ctx context.Context, a api, env proptest.Env) (err error) {
		for ids := range slices.Chunk(inService(env), batch) {
			if surge != nil {
				err = errors.Join(err, surge(ctx, a, ids), pauseFor(ctx, time.Minute))
			}
			for _, id := range ids {
				env.Drain(id)
			}
			for _, id := range ids {
				err = errors.Join(err, end(a, ctx, id))
			}
			err = errors.Join(err, pauseFor(ctx, 2*time.Minute))
		}
		return err
	}
}

func surgeByDesired(ctx context.Context, a api, ids []string) error { return a.shift(ctx, len(ids)) }
func surgeByStandby(ctx context.Context, a api, ids []string) error {
	return a.standby(ctx, false, ids...)
}

func TestRollingUpdateRules(t *testing.T) {
	for _, c := range []struct {
		name                        string
		roll                        task
		surge, unavailable, drained int // the least that it stays within
		inTheEnd                    proptest.Invariant
	}{
		{"in place", rolling(1, nil, api.replace), 0, 1, 1, ""},
		{"in place, two at a time", rolling(2, nil, api.replace), 0, 2, 2, ""},
		{"surges", rolling(1, surgeByDesired, api.terminate), 1, 0, 1, ""},
		{"surges by two", rolling(2, surgeByDesired, api.terminate), 2, 0, 2, ""},
		{"surges through standby", rolling(2, surgeByStandby, api.replace), 2, 0, 2, ""},
		{"raises desired on every pass", rolling(1, surgeByDesired, api.replace), 4, 0, 1, proptest.MaxSurge},
		{"drains more than it replaces", rolling(2, func(ctx context.Context, a api, _ []string) error {
			return a.set(ctx, 5)
		}, api.replace), 1, 1, 2, proptest.MaxSurge},
	} {
		for _, d := range everyDriver {
			limits := proptest.Invariants{MaxSurge: &c.surge, MaxUnavailable: &c.unavailable, MaxDrained: &c.drained}
			d.check(t, c.name, d.spec(limits, c.roll), verdicts{"0/4/9; STEP": c.inTheEnd})
			for broken, limit := range map[proptest.Invariant]*int{
				proptest.MaxSurge: &c.surge, proptest.MaxUnavailable: &c.unavailable, proptest.MaxDrained: &c.drained,
			} {
				if *limit--; *limit >= 0 {
					d.check(t, fmt.Sprint(c.name, ", ", broken, " ", *limit), d.spec(limits, c.roll), verdicts{"0/4/9; STEP": broken})
				}
				*limit++
			}
		}
	}
}

func TestRollingUpdateRulesBlameNobodyElsesChange(t *testing.T) {
	none := proptest.Invariants{MaxSurge: aws.Int(0), MaxUnavailable: aws.Int(0), MaxDrained: aws.Int(0)}
	for _, d := range everyDriver {
		d.check(t, "only reads", d.spec(none, func(ctx context.Context, a api, _ proptest.Env) error { return a.look(ctx) }), verdicts{
			"0/2/9; other-grow 3; STEP": "", "0/2/9; other-shrink 2; STEP": "", "0/2/9; interrupt 1; STEP": "",
			"0/2/9; other-remove 1; STEP": "", "0/2/9 tracking; load 6; STEP; wait 12m": "",
		})
	}
	verdicts{"0/2/9; grow 3; remove 1": ""}.check(t, "does as it is asked", judgedBy(
		proptest.Invariants{MaxSurge: aws.Int(0), MaxUnavailable: aws.Int(4)}, plainSpec(true)))
	verdicts{"0/2/9; remove 1": "", "0/2/9; remove 1; remove 2": ""}.check(t, "removes what it is asked to", judgedBy(
		proptest.Invariants{MaxUnavailable: aws.Int(0)}, plainSpec(true)))
	verdicts{"0/2/9; target 0/5/9; reconcile": "", "0/4/9; target 0/1/9; reconcile": ""}.check(t, "follows its target",
		judgedBy(proptest.Invariants{MaxSurge: aws.Int(0), MaxUnavailable: aws.Int(0)}, reconciler()))
}

func TestARuleCanTellWhoCausedAChange(t *testing.T) {
	rules := proptest.Invariants{Always: map[proptest.Invariant]func(proptest.State) error{
		"NeverShort": func(s proptest.State) error {
			if short := s.Group.Size().Desired - s.Group.Counts().InService; s.ByController && short > 1 {
				return fmt.Errorf("%d are unavailable", short)
			}
			return nil
		},
	}}
	for _, d := range everyDriver {
		d.check(t, "only reads", d.spec(rules, func(ctx context.Context, a api, _ proptest.Env) error { return a.look(ctx) }), verdicts{
			"0/2/9; other-grow 3; STEP": "", "0/2/9; STEP; call 1: other-grow 3": "", "0/2/9; interrupt 1; interrupt 2; STEP": "",
		})
		d.check(t, "one at a time", d.spec(rules, rolling(1, nil, api.replace)), verdicts{"0/4/9; STEP": ""})
		d.check(t, "two at a time", d.spec(rules, rolling(2, nil, api.replace)), verdicts{"0/4/9; STEP": "NeverShort"})
	}

	// AWS ends the instance seconds after the call, and it is still the call's doing.
	spec := plainSpec(true)
	spec.Invariants.Always = map[proptest.Invariant]func(proptest.State) error{"EndsNothing": func(s proptest.State) error {
		for instance := range s.Group.Instances() {
			if s.ByController && instance.State.IsTerminating() {
				return errors.New("an instance is terminating")
			}
		}
		return nil
	}}
	verdicts{"0/1/9; remove 1": "EndsNothing", "0/1/9; other-shrink 1": ""}.check(t, "later",
		edited(spec, func(c *proptest.Controller, a api) {
			c.Desired, c.Remove = nil, func(ctx context.Context, _ string) error { return a.shift(ctx, -1) }
		}))
}

// besideRun adds a loop that polls, and that raises desired once, while the first method is under way.
func besideRun(rules proptest.Invariants, grow func(context.Context, api, int) error) proptest.Spec {
	return judgedBy(rules, specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{
			Grow: func(ctx context.Context, n int) error {
				return errors.Join(pauseFor(ctx, 30*time.Second), grow(ctx, a, n))
			},
			Run: func(ctx context.Context) error {
				_ = errors.Join(pauseFor(ctx, 5*time.Second), a.shift(ctx, 2))
				for pauseFor(ctx, 5*time.Second) == nil {
					_ = a.look(ctx)
				}
				return nil
			},
		}
	}))
}

func TestAMethodAnswersOnlyForItsOwnCallsBesideRun(t *testing.T) {
	const trace = "0/1/9; wait 1s; grow 1"
	rules := proptest.Invariants{AsAsked: true, Budget: 2}
	for want, grow := range map[proptest.Invariant]func(context.Context, api, int) error{
		"":               func(ctx context.Context, a api, n int) error { return a.shift(ctx, n) },
		proptest.AsAsked: func(ctx context.Context, a api, n int) error { return a.shift(ctx, n+1) },
		proptest.Budget:  func(ctx context.Context, a api, n int) error { return errors.Join(a.look(ctx), a.shift(ctx, n)) },
	} {
		verdicts{trace: want}.check(t, "with its context", besideRun(rules, grow))
		verdicts{trace: want}.check(t, "with none", besideRun(rules, func(_ context.Context, a api, n int) error {
			return grow(context.Background(), a, n)
		}))
	}
}

func TestBudgetJudgesARunThatReturns(t *testing.T) {
	for pause, want := range map[time.Duration]proptest.Invariant{20 * time.Second: "", time.Second: proptest.Budget} {
		byRun.check(t, fmt.Sprint("polls every ", pause), byRun.spec(proptest.Invariants{Budget: 5},
			func(ctx context.Context, a api, _ proptest.Env) error {
				for err := a.set(ctx, 1); err == nil; err = pauseFor(ctx, pause) {
					group, _ := a.describe(ctx)
					if len(idsIn(group, func(s capacity.State) bool { return s == capacity.InService })) > 0 {
						break
					}
				}
				return nil
			}), verdicts{"0/0/9; STEP": want})
	}
}
