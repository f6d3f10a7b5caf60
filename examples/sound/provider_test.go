package sound_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// provider is built as the cloud providers of autoscalers tend to be: provider ids, placeholders for missing instances,
// a refresh that is skipped for a minute at a time, one mutex held across calls, and no contexts.
func provider() proptest.Spec {
	return proptest.Spec{
		Groups: unweightedGroups(), Hazards: allButLag(),
		Invariants: proptest.Invariants{AsAsked: true, MembersAgree: true, NoOrphans: true, IgnoreHooks: true},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			g := &nodeGroup{cache: cache{group: groupOf(env)}, stop: make(chan struct{})}
			if err := g.Refresh(); err != nil {
				return proptest.Controller{}, err
			}
			go g.report()
			return proptest.Controller{
				Grow:    func(_ context.Context, n int) error { return g.IncreaseSize(n) },
				Shrink:  func(_ context.Context, n int) error { return g.DecreaseTargetSize(n) },
				Remove:  func(_ context.Context, id string) error { return g.DeleteNode(id) },
				Refresh: func(context.Context) error { return g.Refresh() },
				Desired: func() capacity.Range { return capacity.Exactly(g.TargetSize()) },
				Members: g.Nodes, Close: func() { close(g.stop) }, Concurrent: true,
			}, nil
		},
	}
}

type nodeGroup struct {
	stop chan struct{}

	mu        sync.Mutex
	cache     cache
	nodes     []string
	refreshed time.Time
}

// report stands for a goroutine that exports metrics, and that only Close stops.
func (g *nodeGroup) report() {
	for {
		select {
		case <-g.stop:
			return
		case <-time.After(10 * time.Minute):
			g.TargetSize()
		}
	}
}

func (g *nodeGroup) TargetSize() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.cache.size
}

func (g *nodeGroup) Nodes() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.nodes
}

func (g *nodeGroup) Refresh() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.refreshed) < time.Minute {
		return nil
	}
	now, err := g.cache.read(context.Background())
	if err != nil {
		return err
	}
	g.cache.take(now)
	g.nodes, g.refreshed = nil, time.Now()
	for _, instance := range now.Instances {
		g.nodes = append(g.nodes, fmt.Sprintf("aws:///%s/%s", *instance.AvailabilityZone, *instance.InstanceId))
	}
	for i := len(now.ids(capacity.State.IsCapacity)); i < now.desired(); i++ {
		g.nodes = append(g.nodes, fmt.Sprint("aws:///unknown/placeholder-", i))
	}
	if len(now.SuspendedProcesses) > 0 { // by a DecreaseTargetSize that did not get to the end
		return g.resumeLaunches()
	}
	return nil
}

func (g *nodeGroup) IncreaseSize(n int) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.cache.grow(context.Background(), n)
}

func (g *nodeGroup) DeleteNode(node string) error {
	id := node[strings.LastIndex(node, "/")+1:]
	if strings.HasPrefix(id, "placeholder") {
		return g.DecreaseTargetSize(1)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.nodes = slices.DeleteFunc(slices.Clone(g.nodes), func(other string) bool { return other == node })
	return g.cache.remove(context.Background(), id)
}

// DecreaseTargetSize gives up on instances that have not launched. It stops launches meanwhile, since one between the
// read and the write would have AWS pick an instance to end.
func (g *nodeGroup) DecreaseTargetSize(n int) (err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	ctx, c := context.Background(), &g.cache
	defer func() { err = errors.Join(err, g.resumeLaunches()) }()
	if _, err := c.SuspendProcesses(ctx, &autoscaling.SuspendProcessesInput{
		AutoScalingGroupName: &c.name, ScalingProcesses: []string{"Launch"},
	}); err != nil {
		return err
	}
	now, err := c.read(ctx)
	if err != nil {
		return err
	}
	if c.take(now); now.desired()-n < len(now.ids(capacity.State.IsCapacity)) {
		return errors.New("those instances have launched")
	}
	return c.grow(ctx, -n)
}

func (g *nodeGroup) resumeLaunches() error {
	_, err := g.cache.ResumeProcesses(context.Background(), &autoscaling.ResumeProcessesInput{
		AutoScalingGroupName: &g.cache.name, ScalingProcesses: []string{"Launch"},
	})
	return err
}
