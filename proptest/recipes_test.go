package proptest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

// These are the recipes in docs/guide.md and docs/harness.md.

func TestRecipeAutoscaler(t *testing.T) {
	setFlag(t, "rapid.checks", "20")
	spec := proptest.Spec{
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			nodes, err := newNodeGroup(env.Config, env.Group)
			if err != nil {
				return proptest.Controller{}, err
			}
			return proptest.Controller{
				Grow:    func(_ context.Context, n int) error { return nodes.IncreaseSize(n) },
				Remove:  func(_ context.Context, id string) error { return nodes.DeleteNode(id) },
				Refresh: func(context.Context) error { return nodes.Refresh() },
				Desired: func() capacity.Range { return capacity.Exactly(nodes.TargetSize()) },
				Members: nodes.Nodes,
				Close:   nodes.Cleanup,
			}, nil
		},
	}
	spec.Hazards = proptest.Hazards{Throttling: true, LaunchFailures: true, Races: true}
	spec.Known = "testdata/known"
	spec.Seed = 1
	proptest.Check(t, spec)

	proptest.Replay(t, spec, `
		asgkit trace v1
		group 0/1/1
		remove 1
		remove 1
	`)
}

func TestRecipeOperator(t *testing.T) {
	setFlag(t, "rapid.checks", "20")
	spec := proptest.Spec{
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			client := autoscaling.NewFromConfig(env.Config)
			return proptest.Controller{
				Reconcile: func(ctx context.Context, target proptest.Target) error {
					return reconcileBounds(ctx, client, env.Group, target.Size.Min, target.Size.Max)
				},
				Goal: func(s proptest.State) error {
					if got, want := s.Group.Size(), s.Target.Size; got.Min != want.Min || got.Max != want.Max {
						return fmt.Errorf("the group is %v, and should have the bounds of %v", got, want)
					}
					return nil
				},
			}, nil
		},
		Hazards:    proptest.AllHazards(),
		Invariants: proptest.Invariants{HandsOff: []string{"DesiredCapacity"}, Quiet: true, Recovers: true},
	}
	spec.Seed = 1
	proptest.Check(t, spec)
}

func TestRecipeRollingUpdate(t *testing.T) {
	setFlag(t, "rapid.checks", "20")
	var old map[string]bool // outlives a restart, as labels on nodes would
	spec := proptest.Spec{
		Setup: func(_ context.Context, env proptest.Env, group fake.Group) error {
			err := env.Cloud.Seed(group)
			old = map[string]bool{}
			for _, instance := range env.Cloud.Instances() {
				old[instance.ID] = true
			}
			return err
		},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			client := autoscaling.NewFromConfig(env.Config)
			return proptest.Controller{
				Run:    func(ctx context.Context) error { return rollGroup(ctx, client, env.Group, old, env.Drain) },
				Drains: true,
				Goal: func(s proptest.State) error {
					for instance := range s.Group.Instances() {
						if old[instance.ID] {
							return fmt.Errorf("%s has not been replaced", instance.ID)
						}
					}
					return nil
				},
			}, nil
		},
		Hazards:    proptest.Hazards{Throttling: true, LostReplies: true, LaunchFailures: true, Restarts: true},
		Invariants: proptest.Invariants{NoOrphans: true, MaxSurge: aws.Int(0), MaxUnavailable: aws.Int(1)},
	}
	spec.Seed, spec.Groups.Largest = 1, 4
	proptest.Check(t, spec)
}

func TestRecipeOwnRule(t *testing.T) {
	spec := plainSpec(true)
	spec.Invariants.Always = map[proptest.Invariant]func(proptest.State) error{
		"KeepsOne": func(s proptest.State) error {
			if s.ByController && s.Group.Counts().Capacity == 0 {
				return errors.New("the controller has removed the last instance")
			}
			return nil
		},
	}
	verdicts{"0/1/1; other-remove 1": "", "0/1/1; remove 1": "KeepsOne"}.check(t, "own rule", spec)
}

func TestRecipeNodes(t *testing.T) {
	var nodes sync.Map
	spec := plainSpec(true)
	spec.Setup = func(_ context.Context, env proptest.Env, group fake.Group) error {
		err := env.Cloud.Seed(group)
		mirror := func(fake.Event) {
			nodes.Clear() // or create and delete Node objects in a fake clientset
			for _, instance := range env.Cloud.Instances() {
				if instance.Machine == capacity.MachineRunning {
					nodes.Store(instance.PrivateDNSName, "aws:///"+instance.Zone+"/"+instance.ID)
				}
			}
		}
		mirror(fake.Event{})
		env.Cloud.Follow(mirror)
		return err
	}
	wantVerdict(t, play(t, spec, "0/2/9; grow 2; remove 1"), "")
	names := 0
	for name := range nodes.Range {
		names++
		require.Regexp(t, `^ip-10-.*\.ec2\.internal$`, name)
	}
	require.Equal(t, 3, names)
}

func TestRecipeSecondActor(t *testing.T) {
	spec := specOf(func(a api, env proptest.Env) proptest.Controller {
		p := &plain{api: a, leaving: map[string]bool{}}
		agent := api{autoscaling.NewFromConfig(env.Cloud.ConfigFor("agent")), env.Group}
		remove := func(ctx context.Context, id string) error {
			time.AfterFunc(30*time.Second, func() { _ = agent.terminate(ctx, id) }) // it finishes its job first
			return nil
		}
		return proptest.Controller{Remove: remove, Refresh: p.refresh, Desired: func() capacity.Range { return capacity.Exactly(p.size) }}
	})
	wantVerdict(t, play(t, spec, "0/2/2; refresh; remove 1; wait 1m"), "")
}

func TestRecipeSockets(t *testing.T) {
	setFlag(t, "rapid.checks", "20")
	spec := proptest.Spec{
		ManualClock: true,
		Cloud:       fake.Options{Timing: &capacity.Timing{}}, // nothing takes time, so waiters return at once
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			server := httptest.NewServer(env.Cloud)
			config := env.Config
			config.BaseEndpoint, config.HTTPClient = &server.URL, server.Client()
			client := autoscaling.NewFromConfig(config)
			return proptest.Controller{
				Reconcile: func(ctx context.Context, target proptest.Target) error {
					return reconcileBounds(ctx, client, env.Group, target.Size.Min, target.Size.Max)
				},
				Close: server.Close,
			}, nil
		},
	}
	spec.Invariants.Quiet = true
	proptest.Replay(t, spec, "asgkit trace v1\ngroup 0/1/2\ntarget 2/2/3\nreconcile\nwrite 1: lost-reply 3")
}

func reconcileBounds(ctx context.Context, client *autoscaling.Client, name string, lo, hi int) error {
	group, err := api{client, name}.describe(ctx)
	if err != nil || int(*group.MinSize) == lo && int(*group.MaxSize) == hi {
		return err
	}
	_, err = client.UpdateAutoScalingGroup(ctx, &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: &name, MinSize: aws.Int32(int32(lo)), MaxSize: aws.Int32(int32(hi)),
	})
	return err
}

// rollGroup replaces the old instances one at a time, each once the group is whole.
func rollGroup(ctx context.Context, client *autoscaling.Client, name string, old map[string]bool, drain func(string)) error {
	for ; ; time.Sleep(30 * time.Second) {
		group, err := api{client, name}.describe(ctx)
		if err != nil {
			return err
		}
		serving, next := 0, ""
		for _, instance := range group.Instances {
			if capacity.State(instance.LifecycleState) == capacity.InService {
				if serving++; old[*instance.InstanceId] {
					next = *instance.InstanceId
				}
			}
		}
		if next == "" {
			return nil
		}
		if serving < int(*group.DesiredCapacity) {
			continue
		}
		drain(next)
		if _, err := client.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
			InstanceId: &next, ShouldDecrementDesiredCapacity: aws.Bool(false),
		}); err != nil {
			return err
		}
	}
}
