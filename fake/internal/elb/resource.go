package elb

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const defaultPageSize = 400

// resource is what target groups, listeners and load balancers of every kind have in common.
type resource struct {
	// A classic load balancer has no arn, and a listener no name.
	arn, name  string
	tags       api.Tags
	attributes map[string]string
	// balancer is the one that a listener belongs to, or that forwards to a target group.
	balancer *loadBalancer
}

// record is a pointer to anything that embeds a resource.
type record interface {
	comparable
	base() *resource
}

func (r *resource) base() *resource { return r }

// checkARN refuses what cannot be the ARN of a resource of that type.
func checkARN(resourceType string, arns ...string) error {
	return api.CheckEach(arns, func(arn string) error {
		wellFormed := strings.HasPrefix(arn, "arn:") && strings.HasPrefix(resourceOf(arn), resourceType+"/")
		return texts.ELBBadARN.If(!wellFormed, arn, resourceType)
	})
}

func (c call) byARN(arn string) (*resource, error) {
	switch kind, _, _ := strings.Cut(resourceOf(arn), "/"); {
	case c.targetGroups[arn] != nil:
		return &c.targetGroups[arn].resource, nil
	case c.loadBalancers[arn] != nil:
		return &c.loadBalancers[arn].resource, nil
	case c.listeners[arn] != nil:
		return &c.listeners[arn].resource, nil
	case kind == "targetgroup":
		return nil, texts.ELBTargetGroupsNotFound.Err()
	case kind == "listener":
		return nil, texts.ELBListenerNotFound.Err(arn)
	}
	return nil, cmp.Or(checkARN("loadbalancer", arn), texts.ELBLoadBalancersNotFound.Err())
}

// named returns the record with the given name, or nil.
func named[R record](records map[string]R, name string) (none R) {
	for _, r := range records {
		if r.base().name == name {
			return r
		}
	}
	return none
}

// listInput is the input of each listing, in either API (LB-16). The API model keeps each to its own members.
type listInput struct {
	Marker, LoadBalancerArn                         string
	PageSize                                        int
	Names, LoadBalancerNames                        []string
	LoadBalancerArns, TargetGroupArns, ListenerArns []string
}

func (in *listInput) Validate() error {
	given := map[string]int{
		"LoadBalancerArn": len(in.LoadBalancerArn), "Names": len(in.Names), "LoadBalancerArns": len(in.LoadBalancerArns),
		"TargetGroupArns": len(in.TargetGroupArns), "ListenerArns": len(in.ListenerArns),
	}
	maps.DeleteFunc(given, func(_ string, length int) bool { return length == 0 })
	if len(given) > 1 {
		return texts.ELBOneFilter.Err(strings.Join(slices.Sorted(maps.Keys(given)), " and "))
	}
	return cmp.Or(checkARN("loadbalancer", in.LoadBalancerArns...), checkARN("targetgroup", in.TargetGroupArns...),
		checkARN("listener", in.ListenerArns...))
}

// page returns the output that lists, under a name, one page of the records that a request asks for. notFound words the
// refusal of the ARNs or names that no record has.
func page[R record, D any](
	c call, in *listInput, name string, records map[string]R, describe func(R) D, notFound func(missing []string) error,
) (any, error) {
	balancer, err := c.loadBalancer(in.LoadBalancerArn)
	if err != nil && in.LoadBalancerArn != "" {
		return nil, err
	}
	arns := slices.Concat(in.LoadBalancerArns, in.TargetGroupArns, in.ListenerArns)
	names := slices.Concat(in.Names, in.LoadBalancerNames)
	var none R
	missing := slices.Concat(
		api.Without(arns, func(arn string) bool { return records[arn] != none }),
		api.Without(names, func(name string) bool { return named(records, name) != none }))
	if len(missing) > 0 {
		return nil, notFound(missing)
	}
	pager, err := c.Pager(in.Marker, cmp.Or(in.PageSize, defaultPageSize), texts.ELBBadMarker)
	found, marker := api.Page(pager, api.Sorted(records, func(one R) bool {
		r := one.base()
		asked := len(arns)+len(names) == 0 || slices.Contains(arns, r.arn) || slices.Contains(names, r.name)
		return asked && (balancer == nil || r.balancer == balancer)
	}))
	return api.Listed(name, api.Each(found, describe), "NextMarker", marker), err
}
