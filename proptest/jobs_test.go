package proptest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/proptest"
)

// onFirstNode gives a workload to a controller whose one action, "do it 0", is about the oldest instance in service.
func onFirstNode(act func(ctx context.Context, a api, c *proptest.Cluster, id string) error) proptest.Spec {
	spec := specOf(func(a api, env proptest.Env) proptest.Controller {
		return proptest.Controller{Actions: map[string]func(context.Context, int) error{
			"it": func(ctx context.Context, _ int) error { return act(ctx, a, env.Cluster, inService(env)[0]) },
		}}
	})
	spec.Workload = &proptest.Workload{}
	return spec
}

func endNode(ctx context.Context, a api, _ *proptest.Cluster, id string) error {
	return a.terminate(ctx, id)
}

func drainAndReplace(ctx context.Context, a api, c *proptest.Cluster, id string) error {
	if err := c.Drain(ctx, id); err != nil {
		return err
	}
	return a.replace(ctx, id)
}

func TestBusyMeansRunningAJob(t *testing.T) {
	const lost = proptest.NoCollateral
	verdicts{
		"0/1/1; do it 0": "", "0/1/1; jobs 1 1m; wait 2m; do it 0": "", "0/1/1; jobs 1 1m; do it 0": lost,
		"0/1/1 termination-hook; jobs 1 1m; do it 0":                       "",
		"0/1/1 termination-hook; jobs 1 10m; do it 0":                      lost,
		"0/1/1 termination-hook; jobs 1 10m; do it 0; kill-node 1":         "",
		"0/1/1 termination-hook spot; jobs 1 10m; spot-warning 1; do it 0": "",
		"0/1/1; jobs 1 10m; other-shrink 1":                                "",
	}.check(t, "terminates", onFirstNode(endNode))

	drains := onFirstNode(drainAndReplace)
	all := verdicts{"0/1/1; jobs 2 10m; do it 0": "", "0/1/1; jobs 2 10m; slow-evictions 3m; do it 0": ""}
	all.check(t, "drains", drains)
	drains.ManualClock = true
	all.check(t, "drains by a manual clock", drains)

	verdicts{
		"0/1/1; jobs 1 1h; do it 0": lost, "0/1/1; do it 0; wait 1h; jobs 1 1h; other-refresh; wait 1h": "",
	}.check(t, "starts a refresh", onFirstNode(func(ctx context.Context, a api, _ *proptest.Cluster, _ string) error {
		_, err := a.StartInstanceRefresh(ctx, &autoscaling.StartInstanceRefreshInput{AutoScalingGroupName: &a.group})
		return err
	}))

	verdicts{
		"0/2/2 termination-hook; jobs 2 10m; other-remove 2; wait 1m; do it 0": lost,
		"0/2/2 termination-hook; jobs 2 30s; other-remove 2; wait 1m; do it 0": "",
	}.check(t, "completes a hook", onFirstNode(func(ctx context.Context, a api, c *proptest.Cluster, _ string) error {
		nodes, _ := c.Nodes(ctx)
		_, err := a.CompleteLifecycleAction(ctx, &autoscaling.CompleteLifecycleActionInput{
			AutoScalingGroupName: &a.group, InstanceId: &nodes[1].InstanceID,
			LifecycleHookName: aws.String("terminate"), LifecycleActionResult: aws.String("CONTINUE"),
		})
		return err
	}))
}

func TestNodesCountForRollingUpdates(t *testing.T) {
	spec := judgedBy(proptest.Invariants{MaxUnavailable: aws.Int(0), MaxDrained: aws.Int(0)}, onFirstNode(drainAndReplace))
	verdicts{"0/1/2; do it 0": proptest.MaxUnavailable, "0/1/2; kill-node 1; do it 0": ""}.check(t, "replaces", spec)

	looksFirst := judgedBy(proptest.Invariants{MaxUnavailable: aws.Int(0)},
		onFirstNode(func(ctx context.Context, a api, c *proptest.Cluster, id string) error {
			err := errors.Join(a.shift(ctx, 1), pauseFor(ctx, 2*time.Minute))
			_, errNodes := c.Nodes(ctx)
			return errors.Join(err, errNodes, a.look(ctx), c.Drain(ctx, id), a.terminate(ctx, id))
		}))
	verdicts{"0/1/2; do it 0; Drain 1: interrupt -1": ""}.check(t, "loses its surge unseen", looksFirst)

	for pause, want := range map[time.Duration]proptest.Invariant{30 * time.Second: proptest.MaxUnavailable, 2 * time.Minute: ""} {
		surge := onFirstNode(func(ctx context.Context, a api, c *proptest.Cluster, id string) error {
			return errors.Join(a.shift(ctx, 1), pauseFor(ctx, pause), c.Drain(ctx, id), a.terminate(ctx, id))
		})
		surge.Invariants.MaxUnavailable = aws.Int(0)
		verdicts{"0/1/2; do it 0": want}.check(t, fmt.Sprint("gives a new node ", pause), surge)
	}

	cordons := judgedBy(proptest.Invariants{NoOrphans: true},
		onFirstNode(func(ctx context.Context, _ api, c *proptest.Cluster, id string) error { return c.Cordon(ctx, id) }))
	wantVerdict(t, play(t, cordons, "0/1/1; do it 0"), proptest.NoOrphans, "the node of A is left cordoned")

	givesUp := onFirstNode(func(ctx context.Context, a api, c *proptest.Cluster, id string) error {
		return errors.Join(c.Drain(ctx, id), a.shift(ctx, 1))
	})
	givesUp.Invariants.NoOrphans = true
	wantVerdict(t, play(t, givesUp, "0/1/2; jobs 1 1m; refuse-drains 1m; do it 0"), proptest.NoOrphans, "left cordoned (jobs_test.go:")
}

// The scaler takes 20 minutes over each instance, and so fails if it is ever left in peace.
func TestNoTimeCountsInWhichAControllerCannotAct(t *testing.T) {
	slow := scalerSpec("grows slowly", proptest.NoHazards())
	slow.Workload.MaxIdle = 0
	verdicts{
		"0/0/2; jobs 4 19m":                            proptest.MaxWait,
		"0/0/1; jobs 4 19m":                            "",
		"0/0/2; jobs 4 19m; wait 10m; restart":         "",
		"0/0/2; shortage 2h; jobs 4 1m; wait 1h":       "",
		"0/0/2; zone-outage 1 2h; jobs 4 1m; wait 1h":  "",
		"0/0/2; suspend-launch 1h; jobs 1 1m; wait 1h": "",
	}.check(t, "MaxWait", slow)
	verdicts{
		"0/2/2": proptest.MaxIdle, "1/2/2": "", "0/1/1; suspend-terminate 40m; wait 40m; restart": "",
	}.check(t, "MaxIdle", scalerSpec("idles", proptest.NoHazards()))
	verdicts{
		"0/2/2; wait 10s": proptest.Cooldown, "0/2/2; wait 10s; restart": "",
		"0/2/2; wait 10s; TerminateInstanceInAutoScalingGroup 1: lost-reply 3": "",
	}.check(t, "Cooldown", scalerSpec("flaps", proptest.NoHazards()))

	batch := judgedBy(proptest.Invariants{Cooldown: time.Minute}, clientSpec())
	verdicts{
		"0/3/3; remove 1 2": "", "0/3/3; remove 1; remove 2": proptest.Cooldown, "0/3/3; remove 1; wait 1m; remove 1": "",
	}.check(t, "Cooldown without a workload", batch)
}

func TestPatienceOutlastsABacklog(t *testing.T) {
	spec := edited(scalerSpec("", proptest.NoHazards()), func(c *proptest.Controller, _ api) {
		c.Goal = func(s proptest.State) error {
			if len(s.Nodes) > 0 {
				return errors.New("it has not scaled to zero")
			}
			return nil
		}
	})
	verdicts{"0/1/1; jobs 30 10m": "", "1/1/1; jobs 30 10m": proptest.Converges}.check(t, "scales to zero", spec)
}

func TestARebalanceIsHeldAgainstWhoeverProvokedIt(t *testing.T) {
	spec := specOf(func(a api, env proptest.Env) proptest.Controller {
		return proptest.Controller{Remove: func(ctx context.Context, id string) error {
			return errors.Join(a.look(ctx), env.Cluster.Drain(ctx, id), a.terminate(ctx, id))
		}}
	})
	spec.Workload = &proptest.Workload{}
	const busy = "0/4/4 zones=2; jobs 8 1h; " // the first and the last share a zone
	for removals, want := range map[string]proptest.Invariant{
		"remove 1; wait 1m; remove -1":                proptest.NoCollateral,
		"remove 1; wait 1m; other-remove -1":          "",
		"remove 1; Drain 1: other-remove -1; wait 1m": "",
	} {
		result := play(t, spec, busy+removals+"; wait 20m")
		wantVerdict(t, result, want, "rebalanced")
		require.Greater(t, result.Service.Lost, strings.Count(removals, "other-remove")*2, "the rebalance ends a job")
	}
}

func TestARuleCanTellWhichHazardsAreInForce(t *testing.T) {
	for _, allows := range []bool{false, true} {
		spec := scalerSpec("", proptest.NoHazards())
		spec.Invariants.Always = map[proptest.Invariant]func(proptest.State) error{"NeverShort": func(s proptest.State) error {
			if s.Waiting > 0 && len(s.Nodes) == 0 && s.Cloud.Now().Sub(s.Start.Now()) > 5*time.Minute && (!allows || !s.Hazards.LaunchFailures) &&
				s.Group.Counts().Capacity == 0 {
				return errors.New("a job has nowhere to run")
			}
			return nil
		}}
		want := map[bool]proptest.Invariant{false: "NeverShort"}[allows]
		verdicts{"0/0/1; shortage 12m; jobs 1 1m; wait 1h": want}.check(t, fmt.Sprint("allows for it: ", allows), spec)
	}

	for step, field := range map[string]string{
		"kill-node 1": "DeadNodes", "slow-evictions 1m": "StuckDrains", "spot-warning 1": "SpotWarnings", "zone-outage 1 1m": "ZoneOutages",
		"other-refresh": "Operators", "other-standby 1": "Operators", "suspend-launch 1m": "Operators",
	} {
		var seen []bool
		spec := edited(onFirstNode(endNode), func(c *proptest.Controller, _ api) {
			c.Invariants = map[proptest.Invariant]func(proptest.State) error{"Log": func(s proptest.State) error {
				seen = append(seen, strings.Contains(fmt.Sprintf("%+v", s.Hazards), field+":true"))
				return nil
			}}
		})
		wantVerdict(t, play(t, spec, "0/1/1 spot; "+step+"; wait 1m; other-shrink 1; wait 1h"), "")
		require.Equal(t, []bool{false, true, false}, []bool{seen[0], seen[1], seen[len(seen)-1]}, step)
	}
}

func TestAnOperatorsStandbyIsNoTrap(t *testing.T) {
	asked := judgedBy(proptest.Invariants{AsAsked: true}, plainSpec(true))
	verdicts{"0/1/1; other-standby 1; wait 1s; refresh; remove 1": ""}.check(t, "removes as asked", asked)
	// The decrement then falls on another instance, which is busy.
	verdicts{
		"0/2/2; jobs 2 1h; slow-evictions 3m; wait 1s; other-standby 1; wait 5m": "",
	}.check(t, "is draining it", scalerSpec("", proptest.NoHazards()))
}

// The guard makes the write vanish, and the baseline must keep a trace in which the controller wanted to make it.
func TestABaselineCatchesALostGuard(t *testing.T) {
	setFlag(t, "rapid.checks", "15")
	setFlag(t, "rapid.steps", "4")
	setFlag(t, "test.short", "false")
	folder := t.TempDir()
	spec := func(flaw string) proptest.Spec {
		spec := scalerSpec(flaw, proptest.Hazards{Operators: true})
		spec.Known, spec.Invariants.Always = folder, map[proptest.Invariant]func(proptest.State) error{"Meddles": meddling()}
		return spec
	}
	t.Setenv("ASGKIT_UPDATE_KNOWN", "1")
	proptest.Check(t, spec(""))
	t.Setenv("ASGKIT_UPDATE_KNOWN", "")
	for _, flaw := range []string{"ignores a refresh", "picks from standby"} {
		wantVerdict(t, proptest.Search(t, spec(flaw)), "Meddles")
	}
}

func TestAnOperatorChangesTheTemplate(t *testing.T) {
	spec := edited(plainSpec(true), func(c *proptest.Controller, _ api) {
		c.Goal = func(s proptest.State) error {
			if was, now := s.Start.Settings().Launch, s.Group.Settings().Launch; now.Source.Version != was.Source.Version+1 ||
				now.SpotPercent != was.SpotPercent || len(now.Types) != len(was.Types) {
				return fmt.Errorf("it launched %v, and launches %v", was, now)
			}
			return nil
		}
	})
	verdicts{
		"0/1/1": proptest.Converges, "0/1/1; other-template": "", "0/2/2 spot weight=2; other-template": "",
	}.check(t, "wants a new version", spec)
}

func TestATerminationHandlerMeetsSpotWarnings(t *testing.T) {
	wantFound(t, func(mended bool) proptest.Spec {
		heeds := map[bool]string{false: "Rebalance Recommendation", true: "Interruption Warning"}[mended]
		spec := daemon(30*time.Second, func(ctx context.Context, _ api, env proptest.Env) error {
			nodes, err := env.Cluster.Nodes(ctx)
			messages, _ := env.Cloud.Messages(env.Group)
			for _, n := range nodes {
				warns := func(body string) bool { return strings.Contains(body, heeds) && strings.Contains(body, n.InstanceID) }
				if !n.Cordoned && slices.ContainsFunc(messages, warns) {
					go func() { _ = env.Cluster.Drain(ctx, n.InstanceID) }()
				}
			}
			return err
		})
		spec.Workload, spec.Groups.Queue, spec.Hazards = &proptest.Workload{}, true, proptest.Hazards{SpotWarnings: true}
		spec.Invariants.Always = map[proptest.Invariant]func(proptest.State) error{"LosesNothing": func(s proptest.State) error {
			if s.Lost > 0 {
				return errors.New("a job was lost")
			}
			return nil
		}}
		return spec
	}, "LosesNothing", "spot-warning")
}

func TestADetachedInstanceKeepsItsNodeUntilItEnds(t *testing.T) {
	for _, drains := range []bool{false, true} {
		spec := specOf(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Remove: func(ctx context.Context, id string) error {
				_, err := a.DetachInstances(ctx, &autoscaling.DetachInstancesInput{
					AutoScalingGroupName: &a.group, InstanceIds: []string{id}, ShouldDecrementDesiredCapacity: aws.Bool(true),
				})
				if err = errors.Join(err, pauseFor(ctx, 2*time.Minute)); drains {
					require.NoError(t, env.Cluster.Drain(ctx, id))
				}
				request := httptest.NewRequest(http.MethodGet, "/?Action=TerminateInstances&Version=2016-11-15&InstanceId.1="+id, nil)
				env.Cloud.ServeHTTP(httptest.NewRecorder(), request.WithContext(ctx))
				return err
			}, Goal: func(s proptest.State) error {
				if len(s.Nodes) > 0 {
					return errors.New("its node stays")
				}
				return nil
			}}
		})
		spec.Workload = &proptest.Workload{}
		wantVerdict(t, play(t, spec, "0/1/1; jobs 1 10m; remove 1"), map[bool]proptest.Invariant{false: proptest.NoCollateral}[drains],
			"TerminateInstances ended the instance")
	}
}

func TestJobsAreShown(t *testing.T) {
	result := play(t, onFirstNode(endNode), "0/1/1; jobs 3 10m; wait 1m; do it 0")
	wantVerdict(t, result, proptest.NoCollateral, "job 1 was lost on A", "jobs: 2 on A, 1 waiting", "a job starts on A (x2)")
	wantText(t, draw(t, result.WriteSVG, "waiting", "job 1 is lost on A"), "<title>2 jobs</title>")
}

func TestAPassSaysHowWellJobsWereServed(t *testing.T) {
	// The first node runs jobs for 20 minutes, and the second, which is lost with two, for one. Each is first idle for 3.
	result := play(t, onFirstNode(endNode), "0/2/2; wait 3m; jobs 5 10m; wait 1m; kill-node 2")
	want := proptest.Service{Jobs: 5, Lost: 2, LongestWait: 10 * time.Minute, Idle: result.Service.Idle}
	require.Equal(t, want, result.Service)
	require.InDelta(t, 6.5, result.Service.Idle.Minutes(), 0.5) // the run ends within a minute of the last job
	wantText(t, result.String(), "workload: 5 jobs, 2 lost to any cause; longest wait for any cause 10m, median 0s;")

	setFlag(t, "rapid.checks", "6")
	setFlag(t, "rapid.steps", "8")
	setFlag(t, "test.short", "false")
	var served []proptest.Service
	for _, flaw := range []string{"", "idles"} {
		spec := scalerSpec(flaw, proptest.NoHazards())
		spec.Workload.MaxIdle = 0
		served = append(served, proptest.Search(t, spec).Service)
	}
	require.Equal(t, served[0].Jobs, served[1].Jobs)
	require.Less(t, served[0].Idle, served[1].Idle)
}

func TestWorkloadMisuse(t *testing.T) {
	for message, edit := range map[string]func(*proptest.Spec){
		"Workload.Slots is -1":      func(s *proptest.Spec) { s.Workload.Slots = -1 },
		"Workload.MaxWait is -1s":   func(s *proptest.Spec) { s.Workload.MaxWait = -time.Second },
		"Patience must be longer":   func(s *proptest.Spec) { s.Workload.MaxIdle, s.Patience = time.Hour, time.Hour },
		`"jobs 1 1m" needs Spec.Wo`: func(s *proptest.Spec) { s.Workload = nil },
	} {
		spec := onFirstNode(endNode)
		edit(&spec)
		wantVerdict(t, play(t, spec, "0/1/1; jobs 1 1m"), proptest.Misuse, message)
	}
	spec := plainSpec(true)
	spec.Hazards = proptest.Hazards{DeadNodes: true}
	wantVerdict(t, proptest.Search(t, spec), proptest.Misuse, "need Spec.Workload")
}
