package score_test

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// change is one edit to a loop, in the words of the scorecard.
type change string

const unchanged change = "unchanged"

type loop struct {
	name                  string
	spec                  func(change) proptest.Spec
	regressions, harmless []change
}

var loops = []loop{scalerLoop, updaterLoop, daemonLoop, operatorLoop}

// TestUnchangedLoopsPass makes a small search, unless -rapid.checks asks for more.
func TestUnchangedLoopsPass(t *testing.T) {
	defaultChecks(t, 2)
	for _, l := range loops {
		t.Run(l.name, func(t *testing.T) {
			spec := l.spec(unchanged)
			spec.Seed, spec.KeepGoing = 1, true
			proptest.Check(t, spec)
		})
	}
}

func defaultChecks(t *testing.T, n int) {
	t.Helper()
	given := false
	flag.Visit(func(f *flag.Flag) { given = given || f.Name == "rapid.checks" })
	if checks := flag.Lookup("rapid.checks").Value; !given {
		before := checks.String()
		t.Cleanup(func() { require.NoError(t, checks.Set(before)) })
		require.NoError(t, checks.Set(fmt.Sprint(n)))
	}
}

// poll makes passes until one is done. An error is left to the next pass.
func poll(ctx context.Context, every time.Duration, pass func(context.Context) (done bool, err error)) error {
	for {
		if done, err := pass(ctx); done && err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(every):
		}
	}
}

// pool is a group and its nodes, reached through the plain SDK.
type pool struct {
	proptest.Env
	api *autoscaling.Client
}

func poolOf(env proptest.Env) pool { return pool{env, autoscaling.NewFromConfig(env.Config)} }

// listing is a pool as it was read.
type listing struct {
	size      capacity.Size
	states    map[string]capacity.State
	inService []string // sorted
	nodes     map[string]proptest.Node
}

func (p pool) list(ctx context.Context) (listing, error) {
	out, err := p.api.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{p.Group}})
	if err != nil {
		return listing{}, err
	} else if len(out.AutoScalingGroups) == 0 {
		return listing{}, fmt.Errorf("%s is not listed", p.Group)
	}
	group := out.AutoScalingGroups[0]
	l := listing{
		size:   capacity.Size{Min: int(*group.MinSize), Desired: int(*group.DesiredCapacity), Max: int(*group.MaxSize)},
		states: map[string]capacity.State{},
	}
	for _, i := range group.Instances {
		if l.states[*i.InstanceId] = capacity.State(i.LifecycleState); l.states[*i.InstanceId] == capacity.InService {
			l.inService = append(l.inService, *i.InstanceId)
		}
	}
	slices.Sort(l.inService)
	l.nodes, err = nodesByID(ctx, p.Cluster)
	return l, err
}

func (p pool) setDesired(ctx context.Context, desired int) error {
	_, err := p.api.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{
		AutoScalingGroupName: &p.Group, DesiredCapacity: aws.Int32(int32(desired)),
	})
	return err
}

func (p pool) terminate(ctx context.Context, id string, decrement bool) error {
	_, err := p.api.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
		InstanceId: &id, ShouldDecrementDesiredCapacity: &decrement,
	})
	return err
}

func nodesByID(ctx context.Context, cluster *proptest.Cluster) (map[string]proptest.Node, error) {
	nodes, err := cluster.Nodes(ctx)
	byID := map[string]proptest.Node{}
	for _, n := range nodes {
		byID[n.InstanceID] = n
	}
	return byID, err
}

// unready remembers since when each instance in service has had no ready node.
type unready map[string]time.Time

// dead returns an instance that has been so for five minutes, or "".
func (u unready) dead(inService []string, nodes map[string]proptest.Node) string {
	for _, id := range inService {
		if nodes[id].Ready {
			delete(u, id)
		} else if u[id].IsZero() {
			u[id] = time.Now()
		}
	}
	for _, id := range inService {
		if since, ok := u[id]; ok && time.Since(since) >= 5*time.Minute {
			return id
		}
	}
	return ""
}

func only(ids []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !keep(id) })
}

func nothing() error { return nil }
