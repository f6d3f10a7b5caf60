package proptest_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// nodeGroup is built as the providers of autoscalers tend to be: placeholders for missing instances, a refresh that is
// skipped for a minute at a time, one mutex held across calls, no contexts, and a goroutine that only Cleanup stops.
type nodeGroup struct {
	// keepsPlaceholders turns off the removal of a placeholder by lowering desired, which races with the launch.
	keepsPlaceholders bool
	stop              chan struct{}

	mu        sync.Mutex
	cache     plain
	members   []string
	refreshed time.Time
}

func providerSpec(racy bool) proptest.Spec {
	return proptest.Spec{Seed: 1, Hazards: proptest.NoHazards(), New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
		g, err := newNodeGroup(env.Config, env.Group)
		if err != nil {
			return proptest.Controller{}, err
		}
		g.keepsPlaceholders = !racy
		return proptest.Controller{
			Grow:    func(_ context.Context, n int) error { return g.IncreaseSize(n) },
			Remove:  func(_ context.Context, id string) error { return g.DeleteNode(id) },
			Refresh: func(context.Context) error { return g.Refresh() },
			Desired: func() capacity.Range { return capacity.Exactly(g.TargetSize()) },
			Members: g.Nodes, Close: g.Cleanup,
		}, nil
	}}
}

func newNodeGroup(config aws.Config, name string) (*nodeGroup, error) {
	g := &nodeGroup{
		cache: plain{api: api{autoscaling.NewFromConfig(config), name}, wary: true, leaving: map[string]bool{}},
		stop:  make(chan struct{}),
	}
	if err := g.Refresh(); err != nil {
		return nil, err
	}
	go func() {
		for {
			select {
			case <-g.stop:
				return
			case <-time.After(30 * time.Second):
				g.TargetSize() // for metrics, say
			}
		}
	}()
	return g, nil
}

func (g *nodeGroup) Cleanup() {
	close(g.stop)
}

func (g *nodeGroup) TargetSize() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.cache.size
}

func (g *nodeGroup) Nodes() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.members
}

func (g *nodeGroup) IncreaseSize(n int) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.cache.grow(context.Background(), n)
}

func (g *nodeGroup) Refresh() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.refreshed) < time.Minute {
		return nil
	}
	ctx, c := context.Background(), &g.cache
	group, err := c.describe(ctx)
	if err != nil {
		return err
	}
	if _, err := c.DescribeScalingActivities(ctx, &autoscaling.DescribeScalingActivitiesInput{
		AutoScalingGroupName: &c.group, MaxRecords: aws.Int32(2),
	}); err != nil {
		return err
	}
	c.size, g.members, g.refreshed = int(*group.DesiredCapacity), nil, time.Now()
	for _, instance := range group.Instances {
		g.members = append(g.members, *instance.InstanceId)
		c.leaving[*instance.InstanceId] = capacity.State(instance.LifecycleState).IsTerminating()
	}
	for i := len(group.Instances); i < c.size; i++ {
		g.members = append(g.members, fmt.Sprint("placeholder-", i))
	}
	return nil
}

func (g *nodeGroup) DeleteNode(id string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	ctx, c := context.Background(), &g.cache
	if !strings.HasPrefix(id, "placeholder") {
		return c.remove(ctx, id)
	}
	g.members = slices.DeleteFunc(g.members, func(member string) bool { return member == id })
	group, err := c.describe(ctx)
	if err != nil || g.keepsPlaceholders || len(group.Instances) >= int(*group.DesiredCapacity) {
		return err
	}
	return c.write(ctx, func() error {
		err := c.set(ctx, len(group.Instances))
		if err == nil {
			c.size = len(group.Instances)
		}
		return err
	})
}
