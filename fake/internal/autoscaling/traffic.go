package autoscaling

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// The types of traffic source. Classic load balancers and target groups are views of one list.
const (
	classic = "elb"
	elbv2   = "elbv2"
	lattice = "vpc-lattice"
)

const (
	mostSourcesOfAType = 50
	// sourceAdded is the state of every attachment: there is no load balancer to say more.
	sourceAdded = "Added"
)

func trafficSources(kind string, identifiers []string) []types.TrafficSourceIdentifier {
	return each(identifiers, func(id string) types.TrafficSourceIdentifier {
		return types.TrafficSourceIdentifier{Identifier: &id, Type: &kind}
	})
}

func kindOf(source types.TrafficSourceIdentifier) string {
	switch id := *source.Identifier; {
	case source.Type != nil:
		return *source.Type
	case strings.Contains(id, ":vpc-lattice:"):
		return lattice
	case strings.HasPrefix(id, "arn:"):
		return elbv2
	}
	return classic
}

func (p *spec) sourceIndex(source types.TrafficSourceIdentifier) int {
	return slices.IndexFunc(p.TrafficSources, func(s types.TrafficSourceIdentifier) bool {
		return *s.Identifier == *source.Identifier
	})
}

func (p *spec) identifiers(kind string) []string {
	ids := []string{}
	for _, source := range p.TrafficSources {
		if *source.Type == kind {
			ids = append(ids, *source.Identifier)
		}
	}
	return ids
}

func (p *spec) attach(sources []types.TrafficSourceIdentifier) error {
	for _, source := range sources {
		kind := kindOf(source)
		switch {
		case kind != classic && kind != elbv2 && kind != lattice:
			return invalid("A traffic source's type must be elb, elbv2 or vpc-lattice, not %s.", query.Quote(kind))
		case p.sourceIndex(source) >= 0:
			continue
		case len(p.identifiers(kind)) == mostSourcesOfAType:
			return limitExceeded("A group can have at most %d traffic sources of type %s.", mostSourcesOfAType, kind)
		}
		source.Type = &kind
		p.setTrafficSources(append(slices.Clip(p.TrafficSources), source))
	}
	return nil
}

// attachAll attaches the three lists in which a new or loaded group names its traffic sources.
func (p *spec) attachAll(loadBalancers, targetGroups []string, others []types.TrafficSourceIdentifier) error {
	return p.attach(slices.Concat(trafficSources(classic, loadBalancers), trafficSources(elbv2, targetGroups), others))
}

func (p *spec) detach(sources []types.TrafficSourceIdentifier) error {
	for _, source := range sources {
		at := p.sourceIndex(source)
		if at < 0 {
			return invalid("%s is not attached to the group.", *source.Identifier)
		}
		p.setTrafficSources(slices.Delete(slices.Clone(p.TrafficSources), at, at+1))
	}
	return nil
}

func (p *spec) setTrafficSources(sources []types.TrafficSourceIdentifier) {
	p.TrafficSources = sources
	p.LoadBalancerNames, p.TargetGroupARNs = p.identifiers(classic), p.identifiers(elbv2)
}

func attachLoadBalancers(c *call, in *sdk.AttachLoadBalancersInput) error {
	return c.store(in.AutoScalingGroupName, func(p *spec) error { return p.attach(trafficSources(classic, in.LoadBalancerNames)) })
}

func detachLoadBalancers(c *call, in *sdk.DetachLoadBalancersInput) error {
	return c.store(in.AutoScalingGroupName, func(p *spec) error { return p.detach(trafficSources(classic, in.LoadBalancerNames)) })
}

func attachTargetGroups(c *call, in *sdk.AttachLoadBalancerTargetGroupsInput) error {
	return c.store(in.AutoScalingGroupName, func(p *spec) error { return p.attach(trafficSources(elbv2, in.TargetGroupARNs)) })
}

func detachTargetGroups(c *call, in *sdk.DetachLoadBalancerTargetGroupsInput) error {
	return c.store(in.AutoScalingGroupName, func(p *spec) error { return p.detach(trafficSources(elbv2, in.TargetGroupARNs)) })
}

func attachTrafficSources(c *call, in *sdk.AttachTrafficSourcesInput) error {
	return c.store(in.AutoScalingGroupName, func(p *spec) error { return p.attach(in.TrafficSources) })
}

func detachTrafficSources(c *call, in *sdk.DetachTrafficSourcesInput) error {
	return c.store(in.AutoScalingGroupName, func(p *spec) error { return p.detach(in.TrafficSources) })
}

// attached returns a page of the group's traffic sources of one kind, or of all kinds if kind is "".
func (c *call) attached(
	name *string, kind string, token *string, maxRecords *int32,
) ([]types.TrafficSourceIdentifier, *string, error) {
	v, err := c.groupToRead(name)
	if err != nil {
		return nil, nil, err
	}
	if token != nil && maxRecords == nil && c.PageSize == 0 && c.action != "DescribeLoadBalancerTargetGroups" { // WIRE-26
		return nil, nil, invalid("Cannot specify NextToken without MaxRecords")
	}
	// Without MaxRecords no token could be sent back, so one page holds everything.
	sizes := largePages
	if maxRecords == nil {
		sizes = pageSizes{3 * mostSourcesOfAType, 3 * mostSourcesOfAType}
	}
	p, err := c.pager(token, maxRecords, sizes)
	found := map[string]types.TrafficSourceIdentifier{}
	for _, source := range v.spec.TrafficSources {
		if kind == "" || *source.Type == kind {
			found[*source.Identifier] = source
		}
	}
	sources, next := pageOf(p, found)
	return sources, next, err
}

func describeLoadBalancers(c *call, in *sdk.DescribeLoadBalancersInput) (*sdk.DescribeLoadBalancersOutput, error) {
	sources, token, err := c.attached(in.AutoScalingGroupName, classic, in.NextToken, in.MaxRecords)
	states := each(sources, func(s types.TrafficSourceIdentifier) types.LoadBalancerState {
		return types.LoadBalancerState{LoadBalancerName: s.Identifier, State: aws.String(sourceAdded)}
	})
	return &sdk.DescribeLoadBalancersOutput{LoadBalancers: states, NextToken: token}, err
}

func describeTargetGroups(
	c *call, in *sdk.DescribeLoadBalancerTargetGroupsInput,
) (*sdk.DescribeLoadBalancerTargetGroupsOutput, error) {
	sources, token, err := c.attached(in.AutoScalingGroupName, elbv2, in.NextToken, in.MaxRecords)
	states := each(sources, func(s types.TrafficSourceIdentifier) types.LoadBalancerTargetGroupState {
		return types.LoadBalancerTargetGroupState{LoadBalancerTargetGroupARN: s.Identifier, State: aws.String(sourceAdded)}
	})
	return &sdk.DescribeLoadBalancerTargetGroupsOutput{LoadBalancerTargetGroups: states, NextToken: token}, err
}

func describeTrafficSources(c *call, in *sdk.DescribeTrafficSourcesInput) (*sdk.DescribeTrafficSourcesOutput, error) {
	sources, token, err := c.attached(in.AutoScalingGroupName, aws.ToString(in.TrafficSourceType), in.NextToken, in.MaxRecords)
	states := each(sources, func(s types.TrafficSourceIdentifier) types.TrafficSourceState {
		return types.TrafficSourceState{Identifier: s.Identifier, Type: s.Type, State: aws.String(sourceAdded)}
	})
	return &sdk.DescribeTrafficSourcesOutput{TrafficSources: states, NextToken: token}, err
}
