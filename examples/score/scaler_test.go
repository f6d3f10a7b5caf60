package score_test

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

const (
	ignoresRunningJobs change = "sizes for the waiting jobs alone"
	roundsDown         change = "rounds the nodes needed down"
	forgetsScaleIn     change = "does not note the time of a scale-in"
	lowersDesired      change = "scales in by lowering desired"
	trustsOldListing   change = "does not look again after it cordons"
	keepsDeadNodes     change = "does not replace a dead node"

	publishesMetrics change = "publishes a metric in each pass"
	pollsFaster      change = "polls every 45 seconds"
	readsQueueFirst  change = "reads the queue before the nodes"
)

var scalerLoop = loop{
	name: "scaler", spec: scalerSpec,
	regressions: []change{ignoresRunningJobs, roundsDown, forgetsScaleIn, lowersDesired, trustsOldListing, keepsDeadNodes},
	harmless:    []change{publishesMetrics, pollsFaster, readsQueueFirst},
}

const (
	slots    = 2
	cooldown = 3 * time.Minute
)

func scalerSpec(c change) proptest.Spec {
	return proptest.Spec{
		Groups:     proptest.Groups{Largest: 3},
		Workload:   &proptest.Workload{Slots: slots, JobTime: 20 * time.Minute, MaxWait: 15 * time.Minute, MaxIdle: time.Hour},
		Invariants: proptest.Invariants{Cooldown: cooldown, NoOrphans: true},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			client := asgclient.New(autoscaling.NewFromConfig(env.Config), asgclient.Options{})
			s := &scaler{Env: env, change: c, client: client, unready: unready{}, lastScaleIn: time.Now()}
			interval := time.Minute
			if c == pollsFaster {
				interval = 45 * time.Second
			}
			return proptest.Controller{Run: func(ctx context.Context) error {
				return poll(ctx, interval, func(ctx context.Context) (bool, error) { return false, s.pass(ctx) })
			}}, nil
		},
	}
}

// scaler fits a group to a queue of jobs, and removes one idle node at a time.
type scaler struct {
	proptest.Env
	change      change
	client      *asgclient.Client
	unready     unready
	lastScaleIn time.Time
}

func (s *scaler) pass(ctx context.Context) error {
	if err := s.client.Refresh(ctx, s.Group); err != nil {
		return err
	}
	nodes, jobs, err := s.readCluster(ctx)
	if err != nil {
		return err
	}
	if s.change == publishesMetrics {
		_ = s.Call(ctx, "publish metric", nothing)
	}
	view, _ := s.client.View(s.Group)
	var inService []string
	for _, i := range view.Instances() {
		if i.State == capacity.InService {
			if inService = append(inService, i.ID); s.change != ignoresRunningJobs {
				jobs += nodes[i.ID].Jobs
			}
		}
	}
	for _, id := range only(inService, func(id string) bool { return nodes[id].Cordoned }) { // by a pass that was cut short
		if err := s.Cluster.Uncordon(ctx, id); err != nil {
			return err
		}
	}

	need := (jobs + slots - 1) / slots
	if s.change == roundsDown {
		need = jobs / slots
	}
	size, exact := view.Size.Exact()
	dead := s.unready.dead(inService, nodes)
	idle := view.Removable(only(inService, func(id string) bool { return nodes[id].Ready && nodes[id].Jobs == 0 })...)
	switch need = min(need, size.Max); {
	case !exact:
	case need > size.Desired:
		return s.client.Grow(ctx, s.Group, need-size.Desired)
	case dead != "" && s.change != keepsDeadNodes:
		if empty, err := s.cordon(ctx, dead); !empty {
			return err
		}
		return s.client.TerminateAndReplace(ctx, s.Group, dead)
	case need < size.Desired && len(idle) > 0 && time.Since(s.lastScaleIn) >= cooldown:
		return s.scaleIn(ctx, idle[0], size)
	}
	return nil
}

func (s *scaler) readCluster(ctx context.Context) (nodes map[string]proptest.Node, waiting int, err error) {
	reads := []func(){
		func() { nodes, err = nodesByID(ctx, s.Cluster) },
		func() { waiting, err = s.Cluster.Waiting(ctx) },
	}
	if s.change == readsQueueFirst {
		slices.Reverse(reads)
	}
	for _, read := range reads {
		if read(); err != nil {
			break
		}
	}
	return nodes, waiting, err
}

// cordon reports whether the node is empty, now that it takes no jobs.
func (s *scaler) cordon(ctx context.Context, id string) (empty bool, err error) {
	if err := s.Cluster.Cordon(ctx, id); err != nil || s.change == trustsOldListing {
		return err == nil || errors.Is(err, proptest.ErrNoNode), err
	}
	nodes, err := nodesByID(ctx, s.Cluster)
	return err == nil && nodes[id].Jobs == 0, err
}

func (s *scaler) scaleIn(ctx context.Context, id string, size capacity.Size) error {
	if empty, err := s.cordon(ctx, id); !empty {
		return err
	}
	if s.change != forgetsScaleIn {
		defer func() { s.lastScaleIn = time.Now() }()
	}
	if s.change == lowersDesired {
		return s.client.SetDesired(ctx, s.Group, size.Desired-1)
	}
	return s.client.TerminateAndDecrement(ctx, s.Group, id)
}
