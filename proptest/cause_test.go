package proptest_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// nextLine returns the place of the line after its caller's.
func nextLine() string {
	_, _, line, _ := runtime.Caller(1)
	return fmt.Sprint("cause_test.go:", line+1)
}

func findAll(t *testing.T, spec proptest.Spec, hazards proptest.Hazards) (places []string) {
	t.Helper()
	setFlag(t, "rapid.checks", "10")
	setFlag(t, "test.short", "false")
	spec.KeepGoing, spec.Hazards, spec.Groups.Largest = true, hazards, 3
	for _, f := range proptest.Search(t, spec).Findings {
		places = append(places, string(f.Invariant)+" "+f.Place)
		require.Regexp(t, `^[^\n]*\(`+f.Place+`\)`, f.Error())
	}
	return places
}

func TestAPanicIsOneFindingAtItsTopFrame(t *testing.T) {
	var place string
	look := func(ctx context.Context, a api) error {
		group, _ := a.describe(ctx)
		place = nextLine()
		return a.set(ctx, int(*group.DesiredCapacity))
	}
	got := findAll(t, specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{
			Refresh:   func(ctx context.Context) error { return look(ctx, a) },
			Reconcile: func(ctx context.Context, _ proptest.Target) error { return look(ctx, a) },
		}
	}), proptest.Hazards{Throttling: true, Restarts: true})
	require.Equal(t, []string{"Panic " + place}, got)
}

func TestACrashWindowIsOneFindingAtTheLastMove(t *testing.T) {
	var place string
	got := findAll(t, byReconcile.spec(proptest.Invariants{NoOrphans: true}, func(ctx context.Context, a api, env proptest.Env) error {
		ids := inService(env)
		if len(ids) == 0 {
			return a.look(ctx)
		}
		place = nextLine()
		env.Drain(ids[int(time.Now().Unix()/10)%len(ids)]) // its successor may choose another
		return errors.Join(a.look(ctx), a.look(ctx), a.replace(ctx, ids[int(time.Now().Unix()/10)%len(ids)]))
	}), proptest.Hazards{Restarts: true})
	require.Equal(t, []string{"NoOrphans " + place}, got)
}

func TestAWriteBetweenTheDrainAndACrashMakesNoOtherBug(t *testing.T) {
	var place string
	spec := byRun.spec(proptest.Invariants{NoOrphans: true}, func(ctx context.Context, a api, env proptest.Env) error {
		if ids := inService(env); place == "" {
			place = nextLine()
			env.Drain(ids[0])
			_, _ = a.SetInstanceProtection(ctx, &autoscaling.SetInstanceProtectionInput{
				AutoScalingGroupName: &env.Group, InstanceIds: ids[:1], ProtectedFromScaleIn: new(bool),
			})
			return a.replace(ctx, ids[0])
		}
		return nil
	})
	result := play(t, spec, "0/1/1; wait 1m; TerminateInstanceInAutoScalingGroup 1: crash")
	wantVerdict(t, result, proptest.NoOrphans)
	require.Equal(t, place, result.Failure.Place)
}

func TestTwoBugsThatLeaveTheSameOrphanAreTwoFindings(t *testing.T) {
	spec := byRun.spec(proptest.Invariants{NoOrphans: true}, func(ctx context.Context, a api, env proptest.Env) error {
		ids := inService(env)
		if len(ids) == 0 || a.standby(ctx, false, ids[0]) != nil { // one: the reply may only have been lost
			return nil
		}
		_ = pauseFor(ctx, time.Minute)
		env.Drain(ids[0])
		_ = a.replace(ctx, ids[0]) // two: there is no second try
		return nil
	})
	got := findAll(t, spec, proptest.Hazards{Throttling: true, LostReplies: true})
	require.Len(t, got, 2)
	require.NotEqual(t, got[0], got[1])
}

func TestARetryThatAWSRefusesIsAnotherBugThanACrash(t *testing.T) {
	spec := byRun.spec(proptest.Invariants{NoOrphans: true}, func(ctx context.Context, a api, env proptest.Env) error {
		if ids := inService(env); len(ids) > 0 && a.standby(ctx, false, ids[0]) == nil {
			_ = a.replace(ctx, ids[0])
		}
		return nil
	})
	spec.Known = t.TempDir()
	crash := "asgkit trace v1\ngroup 0/1/1\nwait 1m\nEnterStandby 1: crash-after"
	require.NoError(t, os.WriteFile(filepath.Join(spec.Known, "crash.trace"), []byte(crash), 0o600))
	wantVerdict(t, play(t, spec, "0/1/1; wait 1m; TerminateInstanceInAutoScalingGroup 1: throttle 3"), "")
	wantVerdict(t, play(t, spec, "0/1/1; wait 1m; EnterStandby 1: lost-reply 1"), proptest.NoOrphans, "after EnterStandby failed")
}

func TestALostReplyIsTriedBothOnceAndForEveryRetry(t *testing.T) {
	setFlag(t, "rapid.checks", "1")
	var refused, unanswered bool
	spec := byRun.spec(proptest.Invariants{}, func(ctx context.Context, a api, env proptest.Env) error {
		if ids := inService(env); len(ids) > 0 {
			for _, name := range []string{"a", "b", "c"} { // other writes, which share the further tries
				_ = env.Call(ctx, "save "+name, func() error { return nil })
			}
			var refusal smithy.APIError
			if err := a.standby(ctx, false, ids[0]); err != nil {
				refused, unanswered = refused || errors.As(err, &refusal), unanswered || !errors.As(err, &refusal)
			}
		}
		return nil
	})
	spec.Hazards = proptest.Hazards{LostReplies: true}
	spec.Groups.Constrain = func(capacity.Size) capacity.Size { return capacity.Size{Desired: 1, Max: 1} }
	proptest.Check(t, spec)
	require.Equal(t, []bool{true, true}, []bool{refused, unanswered})
}

func TestWhatOneCallBreaksIsOneFinding(t *testing.T) {
	spec := edited(judgedBy(proptest.Invariants{AsAsked: true}, plainSpec(true)), func(c *proptest.Controller, a api) {
		c.Remove = func(ctx context.Context, _ string) error { return a.set(ctx, 0) }
	})
	spec.KeepGoing = true
	result := play(t, spec, "0/3/3; remove 1")
	require.Len(t, result.Findings, 1, result)
	wantVerdict(t, result, proptest.OncePerRemoval, "The same cause breaks SizeAgrees, AsAsked and NoCollateral too.")
}

func TestAFailureThatComesAndGoesRestsOnNoAssumption(t *testing.T) {
	coin := rand.New(rand.NewPCG(1, 1))
	spec := removing(func(ctx context.Context, a api, id string) error {
		if err := a.terminate(ctx, id); err != nil || coin.IntN(3) == 0 {
			return err
		}
		panic("now and then")
	})
	for spec.Seed = 1; spec.Seed <= 10; spec.Seed++ {
		result := proptest.Search(t, spec)
		wantVerdict(t, result, proptest.Panic)
		require.NotContains(t, result.Failure.Error(), "assumed rule")
	}
}

func TestAShrunkTraceStartsWithAGroupThatTheSpecAllows(t *testing.T) {
	spec := plainSpec(true)
	spec.Groups.Largest = 2
	spec.Invariants.Always = map[proptest.Invariant]func(proptest.State) error{"AtMostTwo": func(s proptest.State) error {
		if s.Group.Size().Desired > 2 {
			return errors.New("it has grown")
		}
		return nil
	}}
	result := proptest.Search(t, spec)
	wantVerdict(t, result, "AtMostTwo")
	require.Regexp(t, `group \d/[0-2]/\d+\ngrow`, result.Failure.Trace.String())
}

func TestManyRemovalsInDoubtGetAVerdict(t *testing.T) {
	spec := byRun.spec(proptest.Invariants{}, func(ctx context.Context, a api, env proptest.Env) error {
		ids := inService(env)
		_ = a.look(ctx)
		for _, id := range ids {
			env.Drain(id)
			_ = a.terminate(ctx, id)
		}
		return nil
	})
	result := play(t, spec, "0/40/40; wait 1m; write 1: lost-reply 120")
	wantVerdict(t, result, "")
	require.Equal(t, 120, result.Fired["LostReplies"])
}

func TestTheClientIsNotBlamedForWhatOthersDidSinceItsLastReply(t *testing.T) {
	const terminate, describe = "TerminateInstanceInAutoScalingGroup", "DescribeAutoScalingGroups"
	for name, lines := range map[string]string{
		"a reply stated the size": "0/1/3; grow 1; wait 12s; remove 1 -1; " +
			terminate + " 1: other-grow 1; " + terminate + " 2: other-shrink 1",
		"a read began too soon, and timed out": "0/0/1; grow 1; refresh; " + describe + " 1: wait 40s; " + describe + " 1: other-remove 1",
	} {
		t.Run(name, func(t *testing.T) { wantVerdict(t, play(t, clientSpec(), lines), "") })
	}
}

func TestARulesNameIsOneLine(t *testing.T) {
	spec := plainSpec(true)
	spec.Invariants.Always = map[proptest.Invariant]func(proptest.State) error{"Two\nLines": func(proptest.State) error { return nil }}
	wantVerdict(t, proptest.Search(t, spec), proptest.Misuse, `"Two\nLines"`)
}

func TestASpecThatNamesNoHazardGetsAll(t *testing.T) {
	setFlag(t, "rapid.checks", "15")
	setFlag(t, "test.short", "false")
	spec := plainSpec(false)
	require.Contains(t, proptest.Search(t, spec).String(), "hazards on: none")

	spec.Hazards = proptest.Hazards{Lag: time.Second}
	spec.KeepGoing = true
	result := proptest.Search(t, spec)
	require.Contains(t, result.String(), "hazards on: all")
	require.NotEmpty(t, result.Findings)
}

func TestAWriteThroughTheClientHasItsCallersPlace(t *testing.T) {
	var place string
	result := play(t, specOf(func(a api, env proptest.Env) proptest.Controller {
		client := asgclient.New(a.Client, asgclient.Options{})
		return proptest.Controller{Grow: func(ctx context.Context, n int) error {
			place = nextLine()
			return client.SetDesired(ctx, env.Group, n)
		}}
	}), "0/3/3; grow 1")
	wantVerdict(t, result, proptest.NoCollateral)
	require.Equal(t, place, result.Failure.Place)
}

func TestAHookThatTimesOutIsPlacedAtTheLastCallAboutItsInstance(t *testing.T) {
	var place string
	spec := specOf(func(a api, env proptest.Env) proptest.Controller {
		client := autoscaling.NewFromConfig(env.Config)
		return proptest.Controller{Run: func(ctx context.Context) error {
			time.Sleep(time.Minute)
			place = nextLine()
			_, err := client.DescribeAutoScalingInstances(ctx, &autoscaling.DescribeAutoScalingInstancesInput{InstanceIds: []string{env.Cloud.Instances()[0].ID}})
			err = errors.Join(err, a.set(ctx, 1))
			<-ctx.Done()
			return err
		}}
	})
	spec.Invariants.NoOrphans = true
	trace, err := proptest.ParseTrace("asgkit trace v1\ngroup 0/1/1 termination-hook\nother-remove 1\nwait 10m")
	require.NoError(t, err)
	failure := proptest.Play(t, spec, trace).Failure
	require.Contains(t, failure.Message, "waited on the hook")
	require.Equal(t, place, failure.Place)
}

func TestAHookOfAnInstanceThatIsOfNoUseIsAnotherBug(t *testing.T) {
	spec := byRun.spec(proptest.Invariants{NoOrphans: true}, func(ctx context.Context, a api, _ proptest.Env) error {
		for pauseFor(ctx, time.Minute) == nil {
			_ = a.look(ctx)
		}
		return nil
	})
	spec.Workload, spec.KeepGoing = &proptest.Workload{}, true
	for steps, ending := range map[string]string{
		"0/1/1 termination-hook; other-remove 1":                                        "timed out",
		"0/1/1 termination-hook; interrupt 1":                                           "with its machine gone",
		"0/0/1 termination-hook; kill-next-node; other-grow 1; wait 2m; other-shrink 1": "with no node",
	} {
		result := play(t, spec, steps+"; wait 10m")
		wantVerdict(t, result, proptest.NoOrphans)
		require.Regexp(t, ending+"$", result.Failure.Message)
	}
}

func TestALaunchHookMayTimeOutIfItsNodeNeverJoins(t *testing.T) {
	spec := specOf(func(a api, _ proptest.Env) proptest.Controller {
		return proptest.Controller{Run: func(ctx context.Context) error {
			err := a.look(ctx)
			<-ctx.Done()
			return err
		}}
	})
	spec.Invariants.NoOrphans, spec.Workload = true, &proptest.Workload{}
	for hazard, fails := range map[string]bool{"": true, "kill-next-node": false, "wait 1s\nother-grow 1\nwait 12s\nzone-outage 1 20m": false} {
		trace, err := proptest.ParseTrace("asgkit trace v1\ngroup 0/0/1 launch-hook\n" + hazard + "\nother-grow 1\nwait 10m")
		require.NoError(t, err)
		require.Equal(t, fails, proptest.Play(t, spec, trace).Failure != nil, hazard)
	}
}
