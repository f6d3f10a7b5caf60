package proptest_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// deepGrow reads so many times, writes a tag and then sets the size. The broken one swallows that last error.
func deepGrow(reads int, hazards proptest.Hazards) func(mended bool) proptest.Spec {
	return func(mended bool) proptest.Spec {
		spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
			return proptest.Controller{Grow: func(ctx context.Context, n int) error {
				group, err := a.describe(ctx)
				for i := 1; i < reads && err == nil; i++ {
					_, err = a.DescribeTags(ctx, &autoscaling.DescribeTagsInput{})
				}
				if err == nil {
					err = a.tag(ctx, "grown-by", fmt.Sprint(n))
				}
				if err != nil {
					return err
				}
				if err := a.set(ctx, int(*group.DesiredCapacity)+n); mended {
					return err
				}
				return nil
			}}
		})
		spec.Hazards, spec.Invariants.AsAsked = hazards, true
		return spec
	}
}

func TestFaultsReachTheLastCallOfAMethod(t *testing.T) {
	for _, reads := range []int{3, 11} {
		t.Run(fmt.Sprint(reads, " reads"), func(t *testing.T) {
			found := wantFound(t, deepGrow(reads, proptest.Hazards{Throttling: true}), proptest.AsAsked, "throttle 3")
			if found.Failure.Trace.Len() != 1 {
				t.Errorf("want one step: %v", found.Failure)
			}
		})
	}
}

func TestASwallowedThrottleIsFoundOnEverySeed(t *testing.T) {
	if testing.Short() {
		t.Skip("a fifth of the traces may not find it")
	}
	for seed := range uint64(5) {
		spec := deepGrow(1, proptest.Hazards{Throttling: true})(false)
		spec.Seed = seed + 1
		wantVerdict(t, proptest.Search(t, spec), proptest.AsAsked, "throttle 3")
	}
}

func TestFaultsReachCallsThatOnlyAnErrorLeadsTo(t *testing.T) {
	wantFound(t, func(mended bool) proptest.Spec {
		spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
			return proptest.Controller{Grow: func(ctx context.Context, n int) error {
				group, err := a.describe(ctx)
				if err != nil || a.set(ctx, int(*group.DesiredCapacity)+n) == nil {
					return err
				}
				want := *group.DesiredCapacity + int32(n)
				err = a.update(ctx, autoscaling.UpdateAutoScalingGroupInput{DesiredCapacity: &want})
				if mended {
					return err
				}
				return nil
			}}
		})
		spec.Hazards.Throttling, spec.Invariants.AsAsked = true, true
		return spec
	}, proptest.AsAsked, "UpdateAutoScalingGroup")
}

func TestCallSitesAreToldApartByTheirCode(t *testing.T) {
	setFlag(t, "rapid.checks", "10")
	for name, config := range map[string]func(aws.Config) aws.Config{
		"env.Config": func(c aws.Config) aws.Config { return c },
		"its HTTP client alone": func(c aws.Config) aws.Config {
			c.APIOptions = nil
			return c
		},
	} {
		t.Run(name, func(t *testing.T) {
			spec := specOf(func(_ api, env proptest.Env) proptest.Controller {
				a, odd := api{autoscaling.NewFromConfig(config(env.Config)), env.Group}, false
				return proptest.Controller{Refresh: func(ctx context.Context) error {
					if odd = !odd; odd {
						return a.look(ctx)
					}
					_, err := a.describe(ctx)
					return err
				}}
			})
			spec.Hazards.Throttling = true
			result := proptest.Search(t, spec)
			wantVerdict(t, result, "")
			require.Equal(t, 2, result.Pairs)
			require.Contains(t, result.String(), "pairs of call site and hazard tried: 2 of 2")
		})
	}
}

func TestAPairThatCannotBeReachedAgainIsNamed(t *testing.T) {
	setFlag(t, "rapid.checks", "10")
	runs := 0
	spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
		runs++
		return proptest.Controller{Refresh: func(ctx context.Context) error {
			err := a.look(ctx)
			if runs == 2 { // the first trace, after the run that probes the controller
				_, err = a.DescribeTags(ctx, &autoscaling.DescribeTagsInput{})
			}
			return err
		}}
	})
	spec.Hazards.Throttling = true
	result := proptest.Search(t, spec)
	wantVerdict(t, result, "")
	const pair = "Throttling at DescribeTags in Refresh after DescribeAutoScalingGroups"
	require.Equal(t, []string{pair}, result.Untried)
	require.Contains(t, result.String(), "tried: 1 of 2\nnot tried: "+pair)
}

func TestMoreHazardsDoNotThinOutTheOthers(t *testing.T) {
	setFlag(t, "rapid.checks", "15")
	setFlag(t, "rapid.steps", "6")
	fired := func(hazards proptest.Hazards) map[string]int {
		spec := deepGrow(3, hazards)(true)
		spec.KeepGoing = true
		return proptest.Search(t, spec).Fired
	}
	all := fired(proptest.AllHazards())
	for hazard, alone := range fired(proptest.Hazards{LostReplies: true, LateWrites: true}) {
		if alone == 0 || all[hazard] < alone/2 {
			t.Errorf("%s struck %d times beside every hazard, and %d times beside one", hazard, all[hazard], alone)
		}
	}
}

func TestTheSearchWaitsForHoursAndDays(t *testing.T) {
	for _, expiry := range []time.Duration{time.Hour, 24 * time.Hour} {
		t.Run(expiry.String(), func(t *testing.T) {
			wantFound(t, func(mended bool) proptest.Spec {
				return judgedBy(proptest.Invariants{Progress: true}, specOf(func(a api, _ proptest.Env) proptest.Controller {
					issued := time.Now()
					return proptest.Controller{Grow: func(ctx context.Context, n int) error {
						if time.Since(issued) > expiry && !mended {
							return errors.New("the token has expired")
						}
						return a.shift(ctx, n)
					}}
				}))
			}, proptest.Progress, "the token has expired")
		})
	}
}

func TestTheSearchHoldsAShortageForHours(t *testing.T) {
	wantFound(t, func(mended bool) proptest.Spec {
		spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
			var asked time.Time
			return proptest.Controller{
				Grow: func(ctx context.Context, n int) error {
					asked = time.Now()
					return a.shift(ctx, n)
				},
				Refresh: func(ctx context.Context) error {
					group, err := a.describe(ctx)
					if err == nil && len(group.Instances) < int(*group.DesiredCapacity) && time.Since(asked) > time.Hour && !mended {
						panic("no launch takes an hour")
					}
					return err
				},
			}
		})
		spec.Hazards.LaunchFailures = true
		return spec
	}, proptest.Panic, "no launch takes an hour")
}

// The controller starts one refresh for each revision, so the next revision hides one that a shortage has made fail.
func TestAGoalIsJudgedJustAfterALongShortage(t *testing.T) {
	if testing.Short() {
		t.Skip("a fifth of the traces may not find it")
	}
	spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
		var started int
		return proptest.Controller{
			Reconcile: func(ctx context.Context, target proptest.Target) error {
				if target.Revision == started {
					return nil
				}
				err := a.configure(ctx, fmt.Sprint("v", target.Revision))
				if err == nil {
					_, err = a.StartInstanceRefresh(ctx, &autoscaling.StartInstanceRefreshInput{AutoScalingGroupName: &a.group})
				}
				if err == nil {
					started = target.Revision
				}
				return err
			},
			Goal: func(s proptest.State) error {
				if refresh, ok := s.Group.Refresh(); ok && refresh.Status == capacity.RefreshFailed {
					return errors.New("the last refresh has failed")
				}
				return nil
			},
		}
	})
	spec.Groups.Largest, spec.Hazards.LaunchFailures = 3, true
	for spec.Seed = 1; spec.Seed <= 5; spec.Seed++ {
		wantVerdict(t, proptest.Search(t, spec), proptest.Converges, "the last refresh has failed")
	}
}

// listInstances returns the instances that DescribeAutoScalingInstances gives, on its first page or on all.
func (a api) listInstances(ctx context.Context, everyPage bool, ids ...string) (listed []string, err error) {
	pages := autoscaling.NewDescribeAutoScalingInstancesPaginator(a, &autoscaling.DescribeAutoScalingInstancesInput{InstanceIds: ids})
	for more := true; more; more = everyPage && pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, instance := range page.AutoScalingInstances {
			listed = append(listed, *instance.InstanceId)
		}
	}
	return listed, nil
}

func TestTheSearchGoesPastAPageOfInstances(t *testing.T) {
	found := wantFound(t, func(mended bool) proptest.Spec {
		spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
			var members []string
			return proptest.Controller{Members: func() []string { return members }, Refresh: func(ctx context.Context) (err error) {
				members, err = a.listInstances(ctx, mended)
				return errors.Join(err, a.look(ctx))
			}}
		})
		spec.Groups.Largest, spec.Invariants.MembersAgree = 60, true
		return spec
	}, proptest.MembersAgree)
	wantText(t, found.Failure.Trace.String(), "/51/")
}

func TestTheSearchReordersListings(t *testing.T) {
	wantFound(t, func(mended bool) proptest.Spec {
		spec := removing(func(ctx context.Context, a api, id string) error {
			group, err := a.describe(ctx)
			if err != nil {
				return err
			}
			asked := idsIn(group, capacity.State.IsCapacity)
			slices.Sort(asked)
			listed, err := a.listInstances(ctx, true, asked...)
			if mended {
				slices.Sort(listed)
			}
			if i := slices.Index(asked, id); err == nil && i >= 0 {
				return a.terminate(ctx, listed[i])
			}
			return err
		})
		spec.Hazards.ReorderedListings = true
		return spec
	}, proptest.NoCollateral, "reverse-order")
}

func TestTheSearchSlowsBoots(t *testing.T) {
	wantFound(t, func(mended bool) proptest.Spec {
		spec := byRun.spec(proptest.Invariants{MaxUnavailable: aws.Int(1)}, func(ctx context.Context, a api, env proptest.Env) error {
			old := inService(env)
			for _, id := range old {
				env.Drain(id)
				err := errors.Join(a.replace(ctx, id), pauseFor(ctx, 2*time.Minute)) // ample, as a rule
				for mended && err == nil && len(inService(env)) < len(old) {
					err = pauseFor(ctx, time.Minute)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		spec.Groups.Largest, spec.Hazards.SlowBoots = 3, true
		return spec
	}, proptest.MaxUnavailable, "slow-boots")
}

func TestARaceHoldsEveryGoroutine(t *testing.T) {
	var answered [3]time.Duration
	spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{Refresh: func(ctx context.Context) error {
			var calls sync.WaitGroup
			began := time.Now()
			for i := range answered {
				calls.Go(func() {
					_ = errors.Join(pauseFor(ctx, time.Duration(i)*time.Second), a.look(ctx))
					answered[i] = max(answered[i], time.Since(began))
				})
			}
			calls.Wait()
			return nil
		}}
	})
	wantVerdict(t, play(t, spec, "0/1/1; refresh; call 1: wait 20s"), "")
	if slices.Min(answered[:]) < 20*time.Second {
		t.Errorf("the calls were answered after %v, and all should have waited 20s", answered)
	}
}

func TestTheSearchFindsARaceInAnyGoroutine(t *testing.T) {
	wantFound(t, func(mended bool) proptest.Spec {
		spec := rosterSpec(proptest.Invariants{}, func(c *proptest.Controller, r *roster) {
			c.Remove, c.Shrink = nil, func(ctx context.Context, n int) (err error) {
				var calls sync.WaitGroup
				calls.Go(func() { _, _ = r.DescribeTags(ctx, &autoscaling.DescribeTagsInput{}) })
				calls.Go(func() {
					if mended { // with no launch between the look and the write
						err = r.suspend(ctx, "Launch")
						defer func() { err = errors.Join(err, r.resume(ctx, "Launch")) }()
					}
					err = errors.Join(err, r.giveUp(ctx, n))
				})
				calls.Wait()
				return err
			}
		})
		spec.Hazards.Races = true
		return spec
	}, proptest.NoCollateral, "before the next call")
}

func TestALateWriteIsOvertakenOnEverySeed(t *testing.T) {
	if testing.Short() {
		t.Skip("a fifth of the traces may not find it")
	}
	setFlag(t, "rapid.checks", "40")
	setFlag(t, "rapid.steps", "8")
	for seed := range uint64(3) {
		spec := specOf(func(a api, _ proptest.Env) proptest.Controller { return proptest.Controller{Grow: a.shift} })
		spec.Seed, spec.Hazards.LateWrites = seed+1, true
		wantVerdict(t, proptest.Search(t, spec), proptest.NoCollateral, "the late SetDesiredCapacity lands")
	}
}

func TestALateWriteLandsBetweenALookAndAWrite(t *testing.T) {
	setFlag(t, "rapid.checks", "10")
	setFlag(t, "rapid.steps", "4")
	spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{Reconcile: func(ctx context.Context, _ proptest.Target) error {
			found, err := a.DescribeLaunchConfigurations(ctx, &autoscaling.DescribeLaunchConfigurationsInput{
				LaunchConfigurationNames: []string{"mine"},
			})
			if err != nil || len(found.LaunchConfigurations) > 0 {
				return err
			}
			_, err = a.CreateLaunchConfiguration(ctx, &autoscaling.CreateLaunchConfigurationInput{
				LaunchConfigurationName: aws.String("mine"), ImageId: aws.String("ami-12345678"), InstanceType: aws.String("m5.large"),
			})
			if taken := new(types.AlreadyExistsFault); errors.As(err, &taken) {
				panic("someone else has taken the name")
			}
			return err
		}}
	})
	spec.Hazards = proptest.Hazards{LateWrites: true, Races: true}
	wantVerdict(t, proptest.Search(t, spec), proptest.Panic, "late-write", "before the next call")
}
