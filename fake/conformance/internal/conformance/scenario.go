package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
)

// scenario is a group, and the questions that are put to it in turn.
type scenario struct {
	size capacity.Size
	// hook, if set, holds instances still, so that no answer depends on how fast the endpoint is.
	hook      capacity.Transition
	questions []question
}

type question struct {
	rule string
	open bool
	text string
	put  func(*probe) Answer
}

const (
	hookName    = "hold"
	hookSeconds = 600

	poll = 5 * time.Second
	// maxWait bounds a wait for a state, and twice that a wait for a deletion.
	maxWait = 10 * time.Minute
	// callTimeout bounds the calls that go on after a cancellation.
	callTimeout = time.Minute
)

func (s scenario) covers(rule string) bool {
	return slices.ContainsFunc(s.questions, func(q question) bool { return q.rule == rule })
}

// put makes a group with the given name, puts the questions to it, and deletes it.
func (s scenario) put(ctx context.Context, e *endpoint, name string, answered func(question, Answer)) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	p := &probe{endpoint: e, ctx: ctx, name: name}
	defer func() { err = errors.Join(err, p.cleanUp()) }()

	if s.setUp(p); p.err != nil {
		return fmt.Errorf("setting up a group: %w", p.err)
	}
	for _, q := range s.questions {
		var answer Answer
		if p.err == nil {
			answer = q.put(p)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if p.err != nil {
			answer = Answer{Err: p.err}
		}
		answered(q, answer)
	}
	return nil
}

func (s scenario) setUp(p *probe) {
	in := p.newGroup(p.name, s.size)
	if s.hook != "" {
		in.LifecycleHookSpecificationList = []types.LifecycleHookSpecification{{
			LifecycleHookName: aws.String(hookName), LifecycleTransition: aws.String(string(s.hook)),
			HeartbeatTimeout: aws.Int32(hookSeconds), DefaultResult: aws.String(string(capacity.Continue)),
		}}
	}
	p.must(p.create(in))
	ready := capacity.InService
	if s.hook == capacity.OnLaunch {
		ready = capacity.PendingWait
	}
	p.await(fmt.Sprintf("%d instances in %s", s.size.Desired, ready), func(g *types.AutoScalingGroup) bool {
		p.ids = idsIn(g, ready)
		return len(p.ids) == s.size.Desired
	})
	// A launch's activity can outlast its arrival, and would block a terminate or a delete.
	p.wait(30 * time.Second)
}

func (p *probe) newGroup(name string, size capacity.Size) *autoscaling.CreateAutoScalingGroupInput {
	return &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: &name, VPCZoneIdentifier: &p.subnet,
		LaunchTemplate: &types.LaunchTemplateSpecification{LaunchTemplateName: &p.template},
		MinSize:        number(size.Min), DesiredCapacity: number(size.Desired), MaxSize: number(size.Max),
	}
}

// create notes the group for cleanUp. It sees the call through a cancellation, so as to know whether there is a group.
func (p *probe) create(in *autoscaling.CreateAutoScalingGroupInput) error {
	if p.stopped() {
		return p.err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(p.ctx), callTimeout)
	defer cancel()
	name := *in.AutoScalingGroupName
	if !slices.Contains(p.made, name) {
		p.track(name, true)
	}
	_, err := p.writer.CreateAutoScalingGroup(ctx, in)
	switch {
	case slices.Contains(p.made, name):
	case tookNoEffect(err):
		p.track(name, false)
	default:
		p.made, p.inDoubt = append(p.made, name), true
	}
	return err
}

func (p *probe) cleanUp() (err error) {
	ctx := context.WithoutCancel(p.ctx)
	if p.inDoubt {
		// The create may still be on its way, or too new for a read to show it.
		err = p.sleep(ctx, callTimeout)
	}
	for _, name := range p.made {
		if failure := p.remove(ctx, name); failure != nil {
			err = errors.Join(err, fmt.Errorf("group %s may be left, and must be deleted by hand: %w", name, failure))
		} else {
			p.track(name, false)
		}
	}
	return err
}

// remove deletes a group, and waits until it has gone. It carries on through errors, and returns the last.
func (e *endpoint) remove(ctx context.Context, name string) (err error) {
	for range 2 * maxWait / poll {
		if err = e.tryToRemove(ctx, name); err == nil {
			return nil
		}
		if failure := e.sleep(ctx, poll); failure != nil {
			return failure
		}
	}
	return err
}

func (e *endpoint) tryToRemove(ctx context.Context, name string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := e.reader.DeleteAutoScalingGroup(ctx, &autoscaling.DeleteAutoScalingGroupInput{
		AutoScalingGroupName: &name, ForceDelete: aws.Bool(true),
	})
	if _, refused := asRefusal(err); err != nil && !refused {
		return err
	}
	g, failure := e.describe(ctx, name)
	if failure != nil || g == nil {
		return failure
	}
	// A termination hook holds up even a forced delete (DEL-10). If there is none, or it stays, it times out.
	_, _ = e.reader.DeleteLifecycleHook(ctx, &autoscaling.DeleteLifecycleHookInput{
		AutoScalingGroupName: &name, LifecycleHookName: aws.String(hookName),
	})
	var ids []string
	for _, instance := range g.Instances {
		ids = append(ids, aws.ToString(instance.InstanceId))
	}
	return errors.Join(fmt.Errorf("it is still listed, with instances %v", ids), err)
}

// describe returns nil if there is no such group.
func (e *endpoint) describe(ctx context.Context, name string) (*types.AutoScalingGroup, error) {
	out, err := e.reader.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{
		AutoScalingGroupNames: []string{name},
	})
	switch {
	case err != nil:
		return nil, err
	case out.AutoScalingGroups == nil: // a listing of nothing has an empty list
		return nil, errors.New("the reply is empty")
	case len(out.AutoScalingGroups) == 0:
		return nil, nil
	}
	return &out.AutoScalingGroups[0], nil
}
