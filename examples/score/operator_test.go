package score_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest"
)

const (
	omitsZeros        change = "takes a zero for unset"
	savesStatusFirst  change = "saves the revision before it has applied it"
	setsBoundsFirst   change = "lowers max before it has drained"
	alwaysUpdates     change = "updates the group in every pass"
	neverUncordons    change = "does not uncordon when the target rises again"
	failsIfConfigured change = "takes a configuration that exists for an error"

	emitsEvents   change = "emits an event before each update"
	listsTwice    change = "reads the group again for its status"
	removesOthers change = "removes the instances in the opposite order"
)

var operatorLoop = loop{
	name: "operator", spec: operatorSpec,
	regressions: []change{omitsZeros, savesStatusFirst, setsBoundsFirst, alwaysUpdates, neverUncordons, failsIfConfigured},
	harmless:    []change{emitsEvents, listsTwice, removesOthers},
}

func operatorSpec(c change) proptest.Spec {
	var applied *int
	return proptest.Spec{
		Groups: proptest.Groups{Largest: 3}, Workload: &proptest.Workload{},
		Invariants: proptest.Invariants{Quiet: true, NoOrphans: true, MaxDrained: aws.Int(1)},
		Setup: func(_ context.Context, env proptest.Env, group fake.Group) error {
			applied = new(int)
			return env.Cloud.Seed(group)
		},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			return proptest.Controller{Reconcile: operator{poolOf(env), c, applied}.reconcile, Goal: atTarget}, nil
		},
	}
}

func atTarget(s proptest.State) error {
	if size := s.Group.Size(); size != s.Target.Size {
		return fmt.Errorf("the group is %v, and not %v", size, s.Target.Size)
	}
	if got, want := s.Group.Settings().Launch.Source.ID, configuration(s.Target); s.Target.Revision > 0 && got != want {
		return fmt.Errorf("the group launches from %s, and not %s", got, want)
	}
	return nil
}

func configuration(target proptest.Target) string { return fmt.Sprint("v", target.Revision) }

// operator gives a node pool its target's size and launch configuration, and drains a node before it removes it.
type operator struct {
	pool
	change change
	// applied is the revision in its stored status.
	applied *int
}

func (o operator) reconcile(ctx context.Context, target proptest.Target) error {
	time.Sleep(2 * o.Lag) // its rate limit, which lets the last pass's writes land and show
	if o.change == listsTwice {
		defer func() { _, _ = o.list(ctx) }()
	}
	if *o.applied != target.Revision {
		return o.revise(ctx, target)
	}
	l, err := o.list(ctx)
	if err != nil {
		return err
	}
	want, cordoned := target.Size, only(l.inService, func(id string) bool { return l.nodes[id].Cordoned })
	switch shrinks := l.size.Desired > want.Desired; {
	case shrinks && o.change == setsBoundsFirst && l.size.Max != want.Max:
		return o.update(ctx, autoscaling.UpdateAutoScalingGroupInput{MinSize: o.field(want.Min), MaxSize: o.field(want.Max)})
	case shrinks && l.size.Min > want.Min:
		return o.update(ctx, autoscaling.UpdateAutoScalingGroupInput{MinSize: o.field(want.Min)})
	case shrinks:
		return o.removeOne(ctx, l, cordoned)
	case len(cordoned) > 0 && o.change != neverUncordons:
		return o.Cluster.Uncordon(ctx, cordoned[0])
	case l.size != want || o.change == alwaysUpdates:
		return o.resize(ctx, want)
	}
	return nil
}

func (o operator) field(n int) *int32 {
	if n == 0 && o.change == omitsZeros {
		return nil
	}
	return aws.Int32(int32(n))
}

func (o operator) resize(ctx context.Context, size capacity.Size) error {
	return o.update(ctx, autoscaling.UpdateAutoScalingGroupInput{
		MinSize: o.field(size.Min), DesiredCapacity: o.field(size.Desired), MaxSize: o.field(size.Max),
	})
}

func (o operator) update(ctx context.Context, input autoscaling.UpdateAutoScalingGroupInput) error {
	if o.change == emitsEvents {
		_ = o.Call(ctx, "emit event", nothing)
	}
	input.AutoScalingGroupName = &o.Group
	_, err := o.api.UpdateAutoScalingGroup(ctx, &input)
	return err
}

// removeOne goes on with a node that an earlier pass began to drain, if there is one.
func (o operator) removeOne(ctx context.Context, l listing, cordoned []string) error {
	if len(l.inService) == 0 {
		return nil
	}
	id := l.inService[0]
	if len(cordoned) > 0 {
		id = cordoned[0]
	} else if o.change == removesOthers {
		id = l.inService[len(l.inService)-1]
	}
	if err := o.Cluster.Drain(ctx, id); err != nil && !errors.Is(err, proptest.ErrNoNode) {
		return err
	}
	return o.terminate(ctx, id, true)
}

func (o operator) revise(ctx context.Context, target proptest.Target) error {
	if o.change == savesStatusFirst {
		if err := o.saveStatus(ctx, target); err != nil {
			return err
		}
	}
	name := configuration(target)
	_, err := o.api.CreateLaunchConfiguration(ctx, &autoscaling.CreateLaunchConfigurationInput{
		LaunchConfigurationName: &name, ImageId: aws.String("ami-0123456789abcdef0"), InstanceType: aws.String("m5.large"),
	})
	if exists := errors.As(err, new(*types.AlreadyExistsFault)); err != nil && (!exists || o.change == failsIfConfigured) {
		return err
	}
	if err := o.update(ctx, autoscaling.UpdateAutoScalingGroupInput{LaunchConfigurationName: &name}); err != nil {
		return err
	}
	return o.saveStatus(ctx, target)
}

func (o operator) saveStatus(ctx context.Context, target proptest.Target) error {
	return o.Call(ctx, "save status", func() error {
		*o.applied = target.Revision
		return nil
	})
}
