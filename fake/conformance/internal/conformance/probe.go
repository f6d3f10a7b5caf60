package conformance

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
)

// probe drives one group. After its first failure the group's state is unknown, so it does nothing more, and the
// questions need not check each step.
type probe struct {
	*endpoint
	ctx  context.Context
	name string
	err  error

	// ids are the group's first instances, and replies the activities that its terminates have returned.
	ids     []string
	replies []types.Activity

	// made are the groups to delete. The latest is in doubt until a read has followed it.
	made    []string
	inDoubt bool
}

func (p *probe) must(err error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *probe) stopped() bool {
	p.must(p.ctx.Err())
	return p.err != nil
}

func (p *probe) wait(d time.Duration) {
	if !p.stopped() {
		p.must(p.sleep(p.ctx, d))
	}
}

// call is an operation of the SDK's client.
type call[In, Out any] func(context.Context, *In, ...func(*autoscaling.Options)) (*Out, error)

// send returns an empty output in place of none.
func send[In, Out any](p *probe, operation call[In, Out], in *In) (*Out, error) {
	if p.stopped() {
		return new(Out), p.err
	}
	out, err := operation(p.ctx, in)
	if err != nil {
		return new(Out), err
	}
	return out, nil
}

// group returns an empty description if the group is not listed.
func (p *probe) group() *types.AutoScalingGroup {
	if !p.stopped() {
		g, err := p.describe(p.ctx, p.name)
		if p.must(err); g != nil {
			p.inDoubt = false
			return g
		}
	}
	return &types.AutoScalingGroup{}
}

func (p *probe) await(what string, holds func(*types.AutoScalingGroup) bool) {
	for range maxWait / poll {
		if g := p.group(); p.stopped() || g.AutoScalingGroupName != nil && holds(g) {
			return
		}
		p.wait(poll)
	}
	err := fmt.Errorf("waited %v for %s", maxWait, what)
	if reason := aws.ToString(p.latestActivity().StatusMessage); reason != "" {
		err = fmt.Errorf("%w: %s", err, reason)
	}
	p.must(err)
}

func (p *probe) awaitState(id string, state capacity.State) {
	p.await("an instance in "+string(state), func(g *types.AutoScalingGroup) bool { return stateOf(g, id) == state })
}

func (p *probe) latestActivity() types.Activity {
	out, err := send(p, p.reader.DescribeScalingActivities,
		&autoscaling.DescribeScalingActivitiesInput{AutoScalingGroupName: &p.name})
	if p.must(err); len(out.Activities) == 0 {
		return types.Activity{}
	}
	return out.Activities[0]
}

// try makes a write, and answers with whether it was accepted and how it moved the size. Moves are given as
// differences, so that one surprise does not colour the answers that follow.
func (p *probe) try(write func() error) Answer {
	before := p.group()
	answer := p.outcome(write())
	p.wait(poll)
	after := p.group()
	if after.AutoScalingGroupName == nil {
		p.must(errors.New("the group has gone"))
	}
	return answer.and(moves(before, after))
}

func (p *probe) outcome(err error) Answer {
	if r, ok := asRefusal(err); ok {
		return Answer{Behaviour: "refused with " + r.ErrorCode(), Text: p.scrub(r.ErrorMessage())}
	}
	p.must(err)
	return Answer{Behaviour: "accepted"}
}

func (a Answer) and(behaviour string) Answer {
	a.Behaviour += "; " + behaviour
	return a
}

func moves(before, after *types.AutoScalingGroup) string {
	var moved []string
	note := func(what string, from, to *int32) {
		if by := aws.ToInt32(to) - aws.ToInt32(from); by != 0 {
			moved = append(moved, fmt.Sprintf("%s %+d", what, by))
		}
	}
	note("min", before.MinSize, after.MinSize)
	note("desired", before.DesiredCapacity, after.DesiredCapacity)
	note("max", before.MaxSize, after.MaxSize)
	if len(moved) == 0 {
		return "size unchanged"
	}
	return strings.Join(moved, ", ")
}

var placeholders = map[string]*regexp.Regexp{
	"{id}":       regexp.MustCompile(`\bi-[0-9a-f]{8,17}\b`),
	"{activity}": regexp.MustCompile(`\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`),
	"{time}":     regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`),
}

// scrub takes out of a text what differs from run to run.
func (p *probe) scrub(text string) string {
	text = strings.ReplaceAll(text, p.name, "{group}")
	for placeholder, pattern := range placeholders {
		text = pattern.ReplaceAllLiteralString(text, placeholder)
	}
	return text
}

func stateOf(g *types.AutoScalingGroup, id string) capacity.State {
	at := slices.IndexFunc(g.Instances, func(i types.Instance) bool { return aws.ToString(i.InstanceId) == id })
	if at < 0 {
		return capacity.Gone
	}
	return capacity.State(g.Instances[at].LifecycleState)
}

func idsIn(g *types.AutoScalingGroup, state capacity.State) (ids []string) {
	for _, i := range g.Instances {
		if capacity.State(i.LifecycleState) == state {
			ids = append(ids, aws.ToString(i.InstanceId))
		}
	}
	return ids
}

func number(n int) *int32 { return aws.Int32(int32(n)) }
