package autoscaling

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// The types of traffic source. Classic load balancers and target groups are views of one list.
const (
	classic = "elb"
	elbv2   = "elbv2"
	lattice = "vpc-lattice"
)

const maxSourcesOfAType, maxSourcesAtOnce = 50, 10

// sourceTypes gives each type's name in AWS's messages, and the form of its identifiers.
var sourceTypes = map[string]struct {
	plural string
	form   *regexp.Regexp
}{
	classic: {"Load Balancers", regexp.MustCompile(`^[A-Za-z0-9-]{1,32}$`)},
	elbv2:   {"Target Groups", regexp.MustCompile(`^arn:[^:]+:elasticloadbalancing:[^:]*:[^:]*:targetgroup/.+$`)},
	lattice: {"Target Groups", regexp.MustCompile(`^arn:[^:]+:vpc-lattice:[^:]*:[^:]*:targetgroup/.+$`)},
}

func checkSourceType(kind *string) error {
	_, known := sourceTypes[aws.ToString(kind)]
	return texts.TrafficBadType.If(kind != nil && !known, query.Quote(aws.ToString(kind)))
}

func trafficSources(kind string, identifiers []string) []types.TrafficSourceIdentifier {
	return api.Each(identifiers, func(id string) types.TrafficSourceIdentifier {
		return types.TrafficSourceIdentifier{Identifier: &id, Type: &kind}
	})
}

// typed fills in a source's type, if it has none, from its identifier.
func typed(source types.TrafficSourceIdentifier) types.TrafficSourceIdentifier {
	switch id := *source.Identifier; {
	case source.Type != nil:
	case strings.Contains(id, ":vpc-lattice:"):
		source.Type = aws.String(lattice)
	case strings.HasPrefix(id, "arn:"):
		source.Type = aws.String(elbv2)
	default:
		source.Type = aws.String(classic)
	}
	return source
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
		switch err := checkSourceType(source.Type); {
		case err != nil:
			return err
		case p.sourceIndex(source) >= 0:
		case len(p.identifiers(*source.Type)) >= maxSourcesOfAType:
			return texts.TrafficTooMany.Err(sourceTypes[*source.Type].plural, maxSourcesOfAType)
		default:
			p.setTrafficSources(append(slices.Clip(p.TrafficSources), source))
		}
	}
	return nil
}

// sourceLists are the three lists in which a request or a listing names traffic sources.
type sourceLists struct {
	LoadBalancerNames, TargetGroupARNs []string
	TrafficSources                     []types.TrafficSourceIdentifier
}

// all returns the sources, each with its type.
func (l sourceLists) all() []types.TrafficSourceIdentifier {
	return slices.Concat(
		trafficSources(classic, l.LoadBalancerNames), trafficSources(elbv2, l.TargetGroupARNs), api.Each(l.TrafficSources, typed))
}

func (l sourceLists) check() error {
	return api.CheckEach(l.TrafficSources, func(source types.TrafficSourceIdentifier) error {
		untyped := source.Type == nil && *typed(source).Type == classic
		return cmp.Or(texts.TrafficNeedsType.If(untyped, query.Quote(*source.Identifier)), checkSourceType(source.Type))
	})
}

// withoutSources returns a copy of the spec that lacks the given sources.
func (p *spec) withoutSources(sources ...types.TrafficSourceIdentifier) *spec {
	next := *p
	for _, source := range sources {
		if at := next.sourceIndex(source); at >= 0 {
			next.setTrafficSources(slices.Delete(slices.Clone(next.TrafficSources), at, at+1))
		}
	}
	return &next
}

func (p *spec) setTrafficSources(sources []types.TrafficSourceIdentifier) {
	p.TrafficSources = sources
	p.LoadBalancerNames, p.TargetGroupARNs = p.identifiers(classic), p.identifiers(elbv2)
}

// attachToNew attaches the traffic sources of a group that is being created, and has been placed.
func (c *call) attachToNew(p *spec, in *sdk.CreateAutoScalingGroupInput) error {
	named := sourceLists{in.LoadBalancerNames, in.TargetGroupARNs, in.TrafficSources}
	if err := cmp.Or(named.check(), p.attach(named.all())); err != nil {
		return err
	}
	return c.checkAttachable(p, p.TrafficSources)
}

// checkAttachable refuses a source that is malformed, has been deleted or does not suit the group (LB-08). A well-formed
// one that the cloud never knew is accepted as given.
func (c *call) checkAttachable(p *spec, sources []types.TrafficSourceIdentifier) error {
	subnet, _, _ := strings.Cut(aws.ToString(p.VPCZoneIdentifier), ",")
	if subnet == "" && len(sources) > 0 {
		subnet = c.machines.DefaultSubnet(c.machines.Zones()[0].Name)
	}
	for _, source := range sources {
		id, kind := *source.Identifier, sourceTypes[*source.Type]
		switch r, deleted := c.options.Balancers.Find(id); {
		case deleted || !kind.form.MatchString(id):
			return texts.TrafficNotValid.Err(kind.plural)
		case r != nil && !r.Suits(subnet):
			return texts.TrafficUnsuitable.Err(id)
		}
	}
	return nil
}

// sourcesInput is the input of each operation that attaches or detaches. The API model keeps each to its own members.
type sourcesInput struct {
	sourceLists
	SkipZonalShiftValidation bool // there are no zonal shifts
}

// Validate is called before the handler.
func (in *sourcesInput) Validate() error {
	return cmp.Or(texts.TrafficTooManyAtOnce.If(len(in.all()) > maxSourcesAtOnce, maxSourcesAtOnce), in.check())
}

func attachSources(c *call, g *group, in *sourcesInput) error {
	sources, next := in.all(), *g.spec
	if err := cmp.Or(c.checkAttachable(&next, sources), next.attach(sources)); err != nil {
		return err
	}
	c.setSources(c.Now, g, &next, false)
	return nil
}

func detachSources(c *call, g *group, in *sourcesInput) error {
	sources := in.all()
	strangers := api.Without(sources, func(s types.TrafficSourceIdentifier) bool {
		return slices.Contains(g.spec.identifiers(*s.Type), *s.Identifier)
	})
	if len(strangers) > 0 {
		ids := api.Each(strangers, func(s types.TrafficSourceIdentifier) string { return *s.Identifier })
		return texts.TrafficNotAttached.Err(sourceTypes[*strangers[0].Type].plural, strings.Join(ids, ", "))
	}
	c.setSources(c.Now, g, g.spec.withoutSources(sources...), false)
	return nil
}

// attached returns a page of the group's traffic sources of one kind, or of all kinds if kind is nil.
func (c *call) attached(
	name, kind, token *string, maxRecords *int32, sizes pageSizes,
) ([]types.TrafficSourceState, *string, error) {
	v, err := c.groupToRead(name)
	if err := cmp.Or(err, checkSourceType(kind)); err != nil {
		return nil, nil, err
	}
	if token != nil && maxRecords == nil && c.PageSize == 0 && c.Action != "DescribeLoadBalancerTargetGroups" {
		return nil, nil, texts.TrafficTokenNeedsSize.Err()
	}
	if maxRecords == nil { // no token could be sent back, so one page holds everything
		sizes = pageSizes{math.MaxInt32, math.MaxInt32}
	}
	p, err := c.pager(token, maxRecords, sizes)
	found := map[string]types.TrafficSourceState{}
	list := func(source types.TrafficSourceIdentifier, state string) {
		if kind == nil || *source.Type == *kind {
			found[*source.Identifier] = types.TrafficSourceState{Identifier: source.Identifier, Type: source.Type, State: &state}
		}
	}
	for _, r := range v.group.removals {
		if r.until.After(c.Now) {
			list(r.source, "Removing")
		}
	}
	for _, source := range v.spec.TrafficSources {
		list(source, c.stateOf(v, source))
	}
	sources, next := pageOf(p, found)
	return sources, next, err
}

func describeLoadBalancers(c *call, in *sdk.DescribeLoadBalancersInput) (*sdk.DescribeLoadBalancersOutput, error) {
	sources, token, err := c.attached(in.AutoScalingGroupName, aws.String(classic), in.NextToken, in.MaxRecords, largePages)
	states := api.Each(sources, func(s types.TrafficSourceState) types.LoadBalancerState {
		return types.LoadBalancerState{LoadBalancerName: s.Identifier, State: s.State}
	})
	return &sdk.DescribeLoadBalancersOutput{LoadBalancers: states, NextToken: token}, err
}

func describeTargetGroups(
	c *call, in *sdk.DescribeLoadBalancerTargetGroupsInput,
) (*sdk.DescribeLoadBalancerTargetGroupsOutput, error) {
	sources, token, err := c.attached(in.AutoScalingGroupName, aws.String(elbv2), in.NextToken, in.MaxRecords, largePages)
	states := api.Each(sources, func(s types.TrafficSourceState) types.LoadBalancerTargetGroupState {
		return types.LoadBalancerTargetGroupState{LoadBalancerTargetGroupARN: s.Identifier, State: s.State}
	})
	return &sdk.DescribeLoadBalancerTargetGroupsOutput{LoadBalancerTargetGroups: states, NextToken: token}, err
}

func describeTrafficSources(c *call, in *sdk.DescribeTrafficSourcesInput) (*sdk.DescribeTrafficSourcesOutput, error) {
	sources, token, err := c.attached(in.AutoScalingGroupName, in.TrafficSourceType, in.NextToken, in.MaxRecords, pageSizes{50, 50})
	return &sdk.DescribeTrafficSourcesOutput{TrafficSources: sources, NextToken: token}, err
}
