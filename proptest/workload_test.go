package proptest_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// jobScaler sizes a group by its jobs. It is sound unless it is given a flaw.
type jobScaler struct {
	api
	cluster *proptest.Cluster
	flaw    string

	unready          map[string]time.Time
	grew, shrank     time.Time
	stoppedRebalance bool
}

const slots = 2

func scalerSpec(flaw string, hazards proptest.Hazards) proptest.Spec {
	return proptest.Spec{
		Seed: 1, Hazards: hazards, Groups: proptest.Groups{Largest: 4},
		Workload:   &proptest.Workload{Slots: slots, MaxWait: 15 * time.Minute, MaxIdle: 30 * time.Minute},
		Invariants: proptest.Invariants{Cooldown: time.Minute, NoOrphans: true, IgnoreHooks: true},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			s := &jobScaler{api: newAPI(env), cluster: env.Cluster, flaw: flaw}
			return proptest.Controller{Run: func(ctx context.Context) error {
				for {
					_ = s.pass(ctx) // the next pass tries again
					if pauseFor(ctx, 30*time.Second) != nil {
						return nil
					}
				}
			}}, nil
		},
	}
}

func (s *jobScaler) pass(ctx context.Context) error {
	if !s.stoppedRebalance && s.flaw != "lets AWS rebalance" {
		input := &autoscaling.SuspendProcessesInput{AutoScalingGroupName: &s.group, ScalingProcesses: []string{"AZRebalance"}}
		if _, err := s.SuspendProcesses(ctx, input); err != nil {
			return err
		}
		s.stoppedRebalance = true
	}
	nodes, errNodes := s.cluster.Nodes(ctx)
	waiting, errWaiting := s.cluster.Waiting(ctx)
	group, err := s.describe(ctx)
	if err := errors.Join(errNodes, errWaiting, err); err != nil {
		return err
	}
	desired, spare := int(*group.DesiredCapacity), *group.DesiredCapacity > *group.MinSize
	members := idsIn(group, func(state capacity.State) bool {
		return state == capacity.InService || state == capacity.Standby && s.flaw == "picks from standby"
	})
	if replaced, err := s.replaceDead(ctx, members, nodes); replaced {
		return err
	}
	nodes = slices.DeleteFunc(nodes, func(n proptest.Node) bool { return !n.Ready || !slices.Contains(members, n.InstanceID) })
	jobs := waiting
	for _, n := range nodes {
		jobs += n.Jobs
	}
	if i := slices.IndexFunc(nodes, func(n proptest.Node) bool { return n.Cordoned }); i >= 0 && s.flaw != "forgets a cordon" {
		return s.cluster.Uncordon(ctx, nodes[i].InstanceID) // an earlier pass got no further
	}
	switch need := (jobs + slots - 1) / slots; {
	case need > desired && desired < int(*group.MaxSize):
		return s.grow(ctx, desired, min(need, int(*group.MaxSize)))
	case need < desired && spare && waiting == 0:
		return s.shrink(ctx, desired, slices.DeleteFunc(nodes, func(n proptest.Node) bool { return n.Cordoned }))
	}
	return nil
}

func (s *jobScaler) replaceDead(ctx context.Context, members []string, nodes []proptest.Node) (bool, error) {
	since := s.unready
	s.unready = map[string]time.Time{}
	for _, id := range members {
		if slices.ContainsFunc(nodes, func(n proptest.Node) bool { return n.InstanceID == id && n.Ready }) || s.flaw == "trusts InService" {
			continue
		}
		if s.unready[id] = since[id]; since[id].IsZero() {
			s.unready[id] = time.Now()
		}
	}
	for _, id := range members {
		if t, unready := s.unready[id]; unready && time.Since(t) > 3*time.Minute {
			if err := s.cluster.Drain(ctx, id); err != nil && !errors.Is(err, proptest.ErrNoNode) {
				return true, err
			}
			return true, s.replace(ctx, id)
		}
	}
	return false, nil
}

func (s *jobScaler) grow(ctx context.Context, from, to int) error {
	if s.flaw == "grows slowly" {
		if to = from + 1; time.Since(s.grew) < 20*time.Minute {
			return nil
		}
	}
	s.grew = time.Now()
	return s.set(ctx, to)
}

func (s *jobScaler) shrink(ctx context.Context, desired int, nodes []proptest.Node) error {
	cooldown := time.Minute
	if d, flawed := map[string]time.Duration{"idles": 50 * time.Minute, "flaps": 0}[s.flaw]; flawed {
		cooldown = d
	}
	if len(nodes) == 0 || time.Since(s.shrank) < cooldown {
		return nil
	}
	if s.flaw != "ignores a refresh" {
		out, err := s.DescribeInstanceRefreshes(ctx, &autoscaling.DescribeInstanceRefreshesInput{AutoScalingGroupName: &s.group})
		if err != nil || len(out.InstanceRefreshes) > 0 && out.InstanceRefreshes[0].EndTime == nil {
			return err
		}
	}
	defer func() { s.shrank = time.Now() }()
	victim := slices.MinFunc(nodes, func(a, b proptest.Node) int { return a.Jobs - b.Jobs })
	switch s.flaw {
	case "lets AWS pick":
		return s.set(ctx, desired-1)
	case "trusts a count of jobs":
		if victim.Jobs > 0 {
			return nil
		}
	case "ends long jobs":
		if err := inTurn(
			func() error { return s.cluster.Cordon(ctx, victim.InstanceID) }, func() error { return pauseFor(ctx, 5*time.Minute) },
		); err != nil {
			return err
		}
	default:
		if err := s.cluster.Drain(ctx, victim.InstanceID); err != nil && s.flaw != "ignores a failed drain" {
			return err
		}
	}
	return s.terminate(ctx, victim.InstanceID)
}

func TestSoundScalerPasses(t *testing.T) {
	setFlag(t, "rapid.checks", "3")
	setFlag(t, "rapid.steps", "10")
	spec := scalerSpec("", proptest.AllHazards())
	spec.Groups = proptest.Groups{Largest: 4, Zones: 3, TerminationHooks: true, Spot: true}
	spec.KeepGoing = true
	result := proptest.Search(t, spec)
	wantVerdict(t, result, "")
	t.Log(result)
}

// Each flaw is shown by a trace that the sound scaler passes, and is found by a search.
func TestWorkloadShowsFlaws(t *testing.T) {
	calm, operators := proptest.NoHazards(), proptest.Hazards{Operators: true}
	for flaw, c := range map[string]struct {
		hazards    proptest.Hazards
		want       proptest.Invariant
		trace, why string
	}{
		"grows slowly":     {calm, proptest.MaxWait, "0/0/9; jobs 16 1h", "with the group below max"},
		"idles":            {calm, proptest.MaxIdle, "0/2/2", "has had no job for 3"},
		"flaps":            {calm, proptest.Cooldown, "0/2/2", "only 30s after the last scale-in"},
		"ends long jobs":   {calm, proptest.NoCollateral, "0/2/2; jobs 2 10m", "ended the instance"},
		"lets AWS pick":    {calm, proptest.NoCollateral, "0/2/2; jobs 2 10m", "left AWS to pick"},
		"forgets a cordon": {proptest.Hazards{Restarts: true}, proptest.MaxWait, "0/1/2; wait 1s; Drain 1: crash-after; jobs 1 1m", "is cordoned and empty"},
		"lets AWS rebalance": {
			calm, proptest.NoCollateral, "0/6/6 zones=3; jobs 6 10m; wait 1h", "left the zones uneven",
		},
		"trusts InService": {
			proptest.Hazards{DeadNodes: true}, proptest.MaxWait, "0/0/2; kill-next-node; jobs 1 1m", "in service with a dead agent",
		},
		"ignores a failed drain": {
			proptest.Hazards{StuckDrains: true}, proptest.NoCollateral, "0/2/2; jobs 2 10m; refuse-drains 3m", "cannot be evicted now",
		},
		"trusts a count of jobs": {
			proptest.Hazards{Races: true}, proptest.NoCollateral, "0/1/1; wait 1s; DescribeInstanceRefreshes 1: jobs 1 10m", "a job starts on A",
		},
		"ignores a refresh":  {operators, "Meddles", "0/2/2; other-refresh; wait 1m", "during a refresh"},
		"picks from standby": {operators, "Meddles", "0/1/1; other-standby 1; wait 1m", "from standby"},
	} {
		t.Run(flaw, func(t *testing.T) {
			spec := func(flaw string) proptest.Spec {
				spec := scalerSpec(flaw, c.hazards)
				spec.Invariants.Always = map[proptest.Invariant]func(proptest.State) error{"Meddles": meddling()}
				if c.want == proptest.MaxWait {
					spec.Workload.MaxIdle, spec.Invariants.NoOrphans = 0, false
				}
				if c.why == "left the zones uneven" {
					spec.Groups = proptest.Groups{Largest: 8, Zones: 3}
				}
				return spec
			}
			wantVerdict(t, play(t, spec(""), c.trace), "")
			wantVerdict(t, play(t, spec(flaw), c.trace), c.want, c.why, "_test.go:")
			if !testing.Short() {
				wantVerdict(t, proptest.Search(t, spec(flaw)), c.want)
			}
		})
	}
}

// meddling returns a rule against scaling in during someone's refresh, and against ending their instance in standby.
func meddling() func(proptest.State) error {
	var before capacity.Group
	return func(s proptest.State) error {
		defer func() { before = s.Group }()
		if !s.ByController || !s.Hazards.Operators {
			return nil
		}
		if refresh, ok := s.Group.Refresh(); ok && refresh.End.IsZero() && s.Group.Size().Desired < before.Size().Desired {
			return errors.New("it scaled in during a refresh")
		}
		for was := range before.Instances() {
			if now, _ := s.Group.Instance(was.ID); was.State == capacity.Standby && now.State.IsTerminating() {
				return fmt.Errorf("it took %s from standby", was.ID)
			}
		}
		return nil
	}
}
