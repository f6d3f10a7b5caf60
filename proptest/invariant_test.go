package proptest_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// verdicts holds traces, each with the invariant that it breaks, or "".
type verdicts map[string]proptest.Invariant

func (v verdicts) check(t *testing.T, name string, spec proptest.Spec) {
	t.Helper()
	for trace, want := range v {
		t.Run(name+": "+trace, func(t *testing.T) { wantVerdict(t, play(t, spec, trace), want) })
	}
}

func removing(remove func(context.Context, api, string) error) proptest.Spec {
	return specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{
			Grow:   a.shift,
			Remove: func(ctx context.Context, id string) error { return remove(ctx, a, id) },
		}
	})
}

// edited returns a spec whose controller has been changed.
func edited(spec proptest.Spec, edit func(*proptest.Controller, api)) proptest.Spec {
	start := spec.New
	spec.New = func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
		c, err := start(ctx, env)
		edit(&c, newAPI(env))
		return c, err
	}
	return spec
}

func TestSizeAgrees(t *testing.T) {
	const broken = proptest.SizeAgrees
	verdicts{
		"0/3/9; other-grow 1; remove 1; wait 1m":                                 "",
		"0/3/9; remove 1; write 1: lost-reply 3; wait 1m":                        "",
		"0/3/9; remove 1; write 1: lost-reply 3; remove 2":                       broken,
		"0/3/9; remove 1; write 1: lost-reply 3; refresh; remove 2":              "",
		"0/3/9; remove 1; write 1: lost-reply 1; remove 2":                       "",
		"0/3/9; remove 1; refresh; call 1: stale-read 5s":                        broken,
		"0/3/9; wait 20s; other-grow 1; refresh; refresh; call 1: stale-read 5s": "",
		"0/3/9; remove 1; restart; call 1: stale-read 5s; remove 2":              "",
		"0/3/9; grow 1; write 1: late-write 5s; remove 1; wait 6s":               "",
		"0/3/9; interrupt 1; wait 70s; remove 1":                                 "",
		"0/3/9; remove 1; call 1: crash; remove 2":                               "",
	}.check(t, "plain", plainSpec(false))

	strict := plainSpec(false)
	strict.Invariants.StrictSize = true
	verdicts{
		"0/3/9; other-grow 1; remove 1":                            "",
		"0/3/9; remove 1; write 1: lost-reply 3":                   broken,
		"0/3/9; grow 1; write 1: late-write 5s; remove 1; wait 6s": broken,
	}.check(t, "strict", strict)

	verdicts{
		"0/3/9; other-grow 1; refresh":                    broken,
		"0/3/9; other-grow 1":                             broken, // by the refresh that ends every trace
		"0/3/9; interrupt 1; wait 70s; refresh; remove 1": broken,
		"0/3/9; remove 1; refresh":                        "",
	}.check(t, "a refresh that learns nothing", edited(plainSpec(false), func(c *proptest.Controller, a api) { c.Refresh = a.look }))

	verdicts{"0/3/9; remove 1": "", "0/3/9; other-grow 1": broken}.check(t, "a refresh that never reads",
		edited(plainSpec(false), func(c *proptest.Controller, _ api) { c.Refresh = func(context.Context) error { return nil } }))

	// A read just after its own write is one that the client distrusts.
	verdicts{"0/3/9; grow 1; other-grow 1; refresh": ""}.check(t, "asgclient", clientSpec())

	verdicts{"0/3/9; other-grow 1; grow 1": broken}.check(t, "a set ends the excuse",
		edited(plainSpec(false), func(c *proptest.Controller, a api) { c.Grow, c.Refresh = a.shift, nil }))

	verdicts{"0/3/9; other-grow 1; refresh; wait 20s; refresh": ""}.check(t, "a refresh that is skipped", providerSpec(false))

	verdicts{"0/3/9; wait 1m; refresh; grow 1": "", "0/3/9; grow 1": ""}.check(t, "read on first use",
		specOf(func(a api, _ proptest.Env) proptest.Controller {
			p := &plain{api: a, leaving: map[string]bool{}, dirty: true}
			return proptest.Controller{Grow: p.grow, Refresh: p.refresh, Desired: func() capacity.Range { return capacity.Exactly(p.size) }}
		}))

	verdicts{"3/3/3; remove 1": broken}.check(t, "a refusal is no excuse", specOf(func(a api, _ proptest.Env) proptest.Controller {
		size := 3
		return proptest.Controller{
			Remove: func(ctx context.Context, id string) error {
				size--
				return a.terminate(ctx, id)
			},
			Desired: func() capacity.Range { return capacity.Exactly(size) },
		}
	}))
}

func TestNoCollateral(t *testing.T) {
	const broken = proptest.NoCollateral
	setTo := func(n int) proptest.Spec {
		return edited(plainSpec(false), func(c *proptest.Controller, a api) {
			c.Grow, c.Desired = func(ctx context.Context, _ int) error { return a.set(ctx, n) }, nil
		})
	}
	verdicts{
		"0/3/9; grow 1":           broken,
		"0/3/9 protected; grow 1": "",
		"0/3/9; other-shrink 2":   "",
		// It has not seen the other writer's change, and then it has.
		"0/2/9; other-grow 2; wait 1m; grow 1":          "",
		"0/2/9; other-grow 2; wait 1m; refresh; grow 1": broken,
		// Its lowering leaves no surplus, and another's then makes one.
		"0/2/9; fail-launches; other-grow 2; refresh; grow 1; other-shrink 1": "",
		// Both make a surplus.
		"0/4/9; other-shrink 1; refresh; grow 1": broken,
		// Another writer takes the lowering back, and then makes its own.
		"0/3/9; grow 1; other-grow 1; other-shrink 1": "",
		"0/4/9; grow 1; other-grow 2; other-shrink 4": "",
		"0/3/9; grow 1; other-grow 1; other-shrink 3": "",
	}.check(t, "sets 2", setTo(2))

	verdicts{
		"0/1/9; remove 1":                      "", // AWS can pick only the one that was meant
		"0/0/9; grow 2; next-change; remove 1": "", // and here only one that is pending
	}.check(t, "lowers", removing(func(ctx context.Context, a api, _ string) error { return a.shift(ctx, -1) }))

	verdicts{"0/1/9; remove 1": ""}.check(t, "lowers, by provider id", specOf(func(a api, env proptest.Env) proptest.Controller {
		return proptest.Controller{
			Remove:  func(ctx context.Context, _ string) error { return a.shift(ctx, -1) },
			Members: func() []string { return []string{"aws:///us-east-1a/" + env.Cloud.Instances()[0].ID} },
		}
	}))

	verdicts{"0/6/9 zones=2; remove 1; remove 3; remove 5; wait 12m; interrupt 1": ""}.check(t, "AWS's own doing", plainSpec(false))

	verdicts{"0/2/9; remove 1": broken}.check(t, "the wrong instance", removing(func(ctx context.Context, a api, id string) error {
		group, err := a.describe(ctx)
		for _, instance := range group.Instances {
			if *instance.InstanceId != id {
				return a.terminate(ctx, *instance.InstanceId)
			}
		}
		return err
	}))

	for drains, want := range map[bool]proptest.Invariant{false: "", true: broken} {
		verdicts{"0/3/9; target 0/1/9; reconcile": want}.check(t, fmt.Sprint("reconciles, Drains ", drains),
			edited(reconciler(), func(c *proptest.Controller, _ api) { c.Drains = drains }))
	}
}

func TestOncePerRemoval(t *testing.T) {
	const broken = proptest.OncePerRemoval
	verdicts{
		"0/3/9 protected; remove 1":                 "",
		"0/3/9 protected; remove 1; remove 2":       "",
		"0/3/9 protected; remove 1; remove 1":       broken,
		"0/3/9 protected; other-remove 1; remove 1": broken,
		// The write puts back what the other writer added, which it could not know of.
		"0/3/9 protected; remove 1; write 1: other-grow 2": "",
	}.check(t, "lowers", removing(func(ctx context.Context, a api, _ string) error { return a.shift(ctx, -1) }))

	verdicts{"0/4/9 weight=2 protected; remove 1": "", "0/4/9 protected; remove 1": broken}.check(t, "lowers by 2",
		removing(func(ctx context.Context, a api, _ string) error { return a.shift(ctx, -2) }))

	verdicts{"0/3/9 protected; remove 1": broken}.check(t, "lowers, and then terminates",
		removing(func(ctx context.Context, a api, id string) error {
			return errors.Join(a.shift(ctx, -1), a.terminate(ctx, id))
		}))

	verdicts{"0/1/2; grow 1; remove 1 -1": ""}.check(t, "lowers for a placeholder, and terminates an instance",
		specOf(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{
				Grow:    a.shift,
				Members: func() []string { return []string{env.Cloud.Instances()[0].ID, "placeholder"} },
				RemoveBatch: func(ctx context.Context, ids []string) error {
					return errors.Join(a.shift(ctx, -1), a.terminate(ctx, ids[0]))
				},
			}
		}))

	unlucky := clientSpec()
	unlucky.Cloud.Assume = capacity.Assumptions{RepeatDecrements: true}
	verdicts{"0/2/2; remove 2; write 1: other-remove 2; write 1: late-write 1s": ""}.check(t, "asgclient", unlucky)

	// The SDK sends a terminate again after a lost reply, which is harmless only under the usual reading.
	const resent = "0/3/9; remove 1; write 1: lost-reply 1"
	spec := removing(func(ctx context.Context, a api, id string) error { return a.terminate(ctx, id) })
	verdicts{resent: "", "0/3/9; remove 1; remove 1": ""}.check(t, "terminates", spec)
	spec.Cloud.Assume.RepeatDecrements = true
	verdicts{resent: broken, "0/3/9; remove 1; remove 1": broken}.check(t, "terminates, and repeats decrement", spec)
}

// Desired does not count an instance in standby, so a decrement for it falls on another.
func TestDecrementsAndStandby(t *testing.T) {
	viaStandby := func(decrement, exit bool) proptest.Spec {
		return removing(func(ctx context.Context, a api, id string) error {
			_, err := a.EnterStandby(ctx, &autoscaling.EnterStandbyInput{
				AutoScalingGroupName: &a.group, InstanceIds: []string{id}, ShouldDecrementDesiredCapacity: &decrement,
			})
			if time.Sleep(time.Minute); exit {
				_, err = a.ExitStandby(ctx, &autoscaling.ExitStandbyInput{AutoScalingGroupName: &a.group, InstanceIds: []string{id}})
				time.Sleep(time.Minute)
			}
			return errors.Join(err, a.terminate(ctx, id))
		})
	}
	verdicts{"0/9/9; remove 1": proptest.NoCollateral}.check(t, "replaced in standby", viaStandby(false, false))
	verdicts{"0/9/9; remove 1": proptest.OncePerRemoval}.check(t, "counted in standby", viaStandby(true, false))
	verdicts{"0/9/9; remove 1": ""}.check(t, "back from standby", viaStandby(true, true))
}

func TestAsAsked(t *testing.T) {
	const broken = proptest.AsAsked
	spec := plainSpec(true)
	spec.Invariants.AsAsked = true
	verdicts{
		"1/2/3; grow 1; grow 1; remove 1; remove 1; remove 2": "",
		"0/2/9; other-grow 3; grow 1":                         "",
		"0/2/9; grow 1; write 1: lost-reply 3":                "",
	}.check(t, "plain", spec)
	verdicts{"0/2/9; other-shrink 1; remove 1": "", "0/2/9; other-shrink 1; remove 2": ""}.check(t, "leaves AWS's pick alone",
		edited(spec, func(c *proptest.Controller, _ api) {
			remove := c.Remove
			c.Remove = func(ctx context.Context, id string) error {
				time.Sleep(11 * time.Second)
				return errors.Join(c.Refresh(ctx), remove(ctx, id))
			}
		}))
	verdicts{
		"0/2/9; grow 1": "", "0/2/9; grow 1; write 1: lost-reply 3": broken, "0/2/9; remove 1": broken,
	}.check(t, "grows again after an error, and removes nothing", edited(spec, func(c *proptest.Controller, a api) {
		c.Desired, c.Remove = nil, func(context.Context, string) error { return nil }
		c.Grow = func(ctx context.Context, n int) error {
			if a.shift(ctx, n) == nil {
				return nil
			}
			return a.shift(ctx, n)
		}
	}))
}

func TestAPassSaysWhatItIsNotWorth(t *testing.T) {
	vague := edited(plainSpec(true), func(c *proptest.Controller, _ api) {
		c.Desired = func() capacity.Range { return capacity.Range{Hi: math.MaxInt32} }
	})
	text := play(t, vague, "0/1/1; remove 1; call 9: throttle 1").String()
	if !strings.Contains(text, "was a range") || !strings.Contains(text, `had no effect: "call 9: throttle 1"`) {
		t.Errorf("got %s", text)
	}
}

// reconciler sets desired capacity to the target's.
func reconciler() proptest.Spec {
	return specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{
			Reconcile: func(ctx context.Context, target proptest.Target) error {
				if group, err := a.describe(ctx); err != nil || int(*group.DesiredCapacity) == target.Size.Desired {
					return err
				}
				return a.set(ctx, target.Size.Desired)
			},
			Goal: func(s proptest.State) error {
				if n := s.Group.Counts().InService; n != s.Target.Size.Desired {
					return fmt.Errorf("%d are in service", n)
				}
				return nil
			},
		}
	})
}

func TestHandsOff(t *testing.T) {
	for field, want := range map[string]proptest.Invariant{
		"DesiredCapacity": proptest.HandsOff, "SetDesiredCapacity.DesiredCapacity": proptest.HandsOff,
		"UpdateAutoScalingGroup.DesiredCapacity": "", "MinSize": "", "AutoScalingGroupNames": "",
	} {
		spec := reconciler()
		spec.Invariants.HandsOff = []string{field}
		verdicts{"0/1/9; target 0/0/9": want}.check(t, field, spec)
	}
}

func TestConvergesAndQuiet(t *testing.T) {
	spec := reconciler()
	spec.Invariants.Quiet, spec.Patience = true, 30*time.Minute
	verdicts{
		"0/1/9 launch-hook; fail-launches; target 0/3/9; reconcile; wait 1h; other-shrink 2": "",
		"0/1/2; target 0/3/9": proptest.Converges,
	}.check(t, "reconciler", spec)

	writing := func(desired int) proptest.Spec {
		return edited(spec, func(c *proptest.Controller, a api) {
			c.Reconcile = func(ctx context.Context, _ proptest.Target) error { return a.set(ctx, desired) }
		})
	}
	verdicts{"0/1/2": proptest.Quiet}.check(t, "always writes", writing(1))
	verdicts{"0/1/2": proptest.Converges}.check(t, "always refused", writing(3))
}

func TestRunIsRestartedOnlyAfterAFault(t *testing.T) {
	spec := edited(reconciler(), func(c *proptest.Controller, a api) {
		c.Reconcile, c.Run = nil, func(ctx context.Context) error { return a.set(ctx, 2) }
	})
	verdicts{
		"0/0/2; target 0/2/2; wait 1s; call 1: throttle 3": "",
		"0/0/2; target 0/2/2; wait 1s; call 1: crash":      "",
		"0/0/2; target 0/2/2; wait 1s; other-shrink 1":     "", // the trace ends with Run
		"0/0/1; target 0/2/2; wait 1s":                     proptest.Converges,
	}.check(t, "one call", spec)
}

func TestComplete(t *testing.T) {
	spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
		var names []string
		return proptest.Controller{
			Groups: func() []string { return names },
			Refresh: func(ctx context.Context) error {
				page, err := a.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{})
				if err != nil {
					return err
				}
				names = nil
				for _, group := range page.AutoScalingGroups {
					names = append(names, *group.AutoScalingGroupName)
				}
				return nil
			},
		}
	})
	verdicts{
		"0/0/0 neighbours=2; refresh; call 1: throttle 3":    "",
		"0/0/0 neighbours=2; refresh; call 1: short-pages 2": proptest.Complete,
		"0/0/0 neighbours=49":                                "",
		"0/0/0 neighbours=50":                                proptest.Complete,
	}.check(t, "one page", spec)
}

func TestBudget(t *testing.T) {
	spec := removing(func(ctx context.Context, a api, id string) error { return a.terminate(ctx, id) })
	spec.Invariants.Budget = 1
	verdicts{"0/2/9; remove 1; call 1: throttle 2": "", "0/2/9; grow 1": proptest.Budget}.check(t, "of 1", spec)
}

func TestNoOrphans(t *testing.T) {
	const broken = proptest.NoOrphans
	with := func(remove func(context.Context, api, proptest.Env, string) error) proptest.Spec {
		spec := specOf(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Remove: func(ctx context.Context, id string) error { return remove(ctx, a, env, id) }}
		})
		spec.Invariants.NoOrphans = true
		return spec
	}
	verdicts{
		"0/1/1; remove 1":                           "",
		"1/1/1; remove 1":                           broken,
		"0/1/1; remove 1; call 1: throttle 3":       "",
		"0/1/1 termination-hook; remove 1":          broken,
		"0/1/1 termination-hook; remove 1; wait 6m": "", // it was never called
	}.check(t, "drains", with(func(ctx context.Context, a api, env proptest.Env, id string) error {
		env.Drain(id)
		return a.terminate(ctx, id)
	}))
	verdicts{"1/1/1; remove 1": ""}.check(t, "undrains", with(func(ctx context.Context, a api, env proptest.Env, id string) error {
		env.Drain(id)
		defer env.Undrain(id)
		return a.terminate(ctx, id)
	}))
	verdicts{"0/1/1; remove 1": broken}.check(t, "detaches", with(func(ctx context.Context, a api, _ proptest.Env, id string) error {
		_, err := a.DetachInstances(ctx, &autoscaling.DetachInstancesInput{
			AutoScalingGroupName: &a.group, InstanceIds: []string{id}, ShouldDecrementDesiredCapacity: aws.Bool(true),
		})
		return err
	}))
	verdicts{"0/1/1; remove 1": broken}.check(t, "parks", with(func(ctx context.Context, a api, _ proptest.Env, id string) error {
		_, err := a.EnterStandby(ctx, &autoscaling.EnterStandbyInput{
			AutoScalingGroupName: &a.group, InstanceIds: []string{id}, ShouldDecrementDesiredCapacity: aws.Bool(true),
		})
		return err
	}))
}

func TestOwnInvariants(t *testing.T) {
	rules := map[proptest.Invariant]func(proptest.State) error{"NeverEmpty": func(s proptest.State) error {
		if s.Group.Counts().InService == 0 {
			return errors.New("nothing is in service")
		}
		return nil
	}}
	// The group is empty only in the middle of the wait.
	const brief = "0/1/1; interrupt 1; wait 5m"

	always := plainSpec(true)
	always.Invariants.Always = rules
	verdicts{brief: "NeverEmpty", "0/2/2; interrupt 1; wait 5m": ""}.check(t, "after each change", always)
	verdicts{brief: "", "0/1/1; remove 1": "NeverEmpty"}.check(t, "after each step",
		edited(plainSpec(true), func(c *proptest.Controller, _ api) { c.Invariants = rules }))
}
