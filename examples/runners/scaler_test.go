package runners_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/examples/runners"
	"github.com/asgkit/asgkit/proptest"
)

func scalerSpec() proptest.Spec {
	return proptest.Spec{
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			client := asgclient.New(autoscaling.NewFromConfig(env.Config), asgclient.Options{})
			scaler := runners.New(client, env.Group, scheduler{env.Cluster}, runners.Options{Slots: 2})
			return proptest.Controller{Run: scaler.Run, Goal: backAtMin}, nil
		},
		Workload:   &proptest.Workload{Slots: 2, MaxWait: 15 * time.Minute, MaxIdle: 30 * time.Minute},
		Invariants: proptest.Invariants{Cooldown: 2 * time.Minute, NoOrphans: true, Quiet: true},
		Groups:     proptest.Groups{Largest: 4, Zones: 3, Spot: true, ChangingBounds: true},
	}
}

// scheduler puts the harness's cluster in the place of the CI service.
type scheduler struct{ *proptest.Cluster }

func (s scheduler) Runners(ctx context.Context) (map[string]runners.Runner, error) {
	nodes, err := s.Nodes(ctx)
	byID := map[string]runners.Runner{}
	for _, n := range nodes {
		byID[n.InstanceID] = runners.Runner{Ready: n.Ready, Cordoned: n.Cordoned, Jobs: n.Jobs}
	}
	return byID, err
}

// backAtMin is the goal once the jobs have run out.
func backAtMin(s proptest.State) error {
	if have, size := s.Group.Counts().Capacity, s.Group.Size(); max(have, size.Desired) > size.Min {
		return fmt.Errorf("the group is %v, with %d instances", size, have)
	}
	return nil
}

func TestScaler(t *testing.T) {
	spec := scalerSpec()
	spec.Known = "testdata/known"
	proptest.Check(t, spec)
}
