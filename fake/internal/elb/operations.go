package elb

import (
	"net/url"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/apimodel"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// The versions that tell the two APIs apart (LB-10).
const (
	Version        = "2015-12-01"
	ClassicVersion = "2012-06-01"
)

var v2Operations = map[string]operation{
	"CreateTargetGroup":             handle(createTargetGroup),
	"ModifyTargetGroup":             handle(modifyTargetGroup),
	"DeleteTargetGroup":             handle(deleteTargetGroup),
	"DescribeTargetGroups":          handle(describeTargetGroups),
	"DescribeTargetGroupAttributes": handle(describeTargetGroupAttributes),
	"ModifyTargetGroupAttributes":   handle(modifyTargetGroupAttributes),

	"RegisterTargets":      handle(registerTargets),
	"DeregisterTargets":    handle(deregisterTargets),
	"DescribeTargetHealth": handle(describeTargetHealth),

	"CreateLoadBalancer":             handle(createLoadBalancer),
	"DeleteLoadBalancer":             handle(deleteLoadBalancer),
	"DescribeLoadBalancers":          handle(describeLoadBalancers),
	"DescribeLoadBalancerAttributes": handle(describeLoadBalancerAttributes),
	"ModifyLoadBalancerAttributes":   handle(modifyLoadBalancerAttributes),
	"DescribeCapacityReservation":    handle(describeCapacityReservation),
	"SetSecurityGroups":              handle(setSecurityGroups),

	"CreateListener":             handle(createListener),
	"ModifyListener":             handle(modifyListener),
	"DeleteListener":             handle(deleteListener),
	"DescribeListeners":          handle(describeListeners),
	"DescribeListenerAttributes": handle(describeListenerAttributes),
	"ModifyListenerAttributes":   handle(modifyListenerAttributes),

	"AddTags":      handle(addTags),
	"RemoveTags":   handle(removeTags),
	"DescribeTags": handle(describeTags),
}

var classicOperations = map[string]operation{
	"CreateLoadBalancer":             handle(createClassic),
	"DeleteLoadBalancer":             handle(deleteClassic),
	"DescribeLoadBalancers":          handle(describeClassics),
	"ConfigureHealthCheck":           handle(configureHealthCheck),
	"DescribeLoadBalancerAttributes": handle(describeClassicAttributes),
	"ModifyLoadBalancerAttributes":   handle(modifyClassicAttributes),
	"CreateLoadBalancerListeners":    handle(createClassicListeners),
	"DeleteLoadBalancerListeners":    handle(deleteClassicListeners),

	"AttachLoadBalancerToSubnets":            handle(attachToSubnets),
	"EnableAvailabilityZonesForLoadBalancer": handle(enableZones),
	"ApplySecurityGroupsToLoadBalancer":      handle(applySecurityGroups),

	"RegisterInstancesWithLoadBalancer":   handle(registerInstances),
	"DeregisterInstancesFromLoadBalancer": handle(deregisterInstances),
	"DescribeInstanceHealth":              handle(describeInstanceHealth),

	"AddTags":      handle(addClassicTags),
	"RemoveTags":   handle(removeClassicTags),
	"DescribeTags": handle(describeClassicTags),
}

// V2 is the API of target groups, and of Application and Network Load Balancers.
type V2 struct{ *Service }

// Prepare decodes a request and checks its form.
func (api V2) Prepare(action string, params url.Values) (query.Operation, error) {
	return api.prepare(Version, v2Operations[action], action, params)
}

// Classic is the API of Classic Load Balancers.
type Classic struct{ *Service }

// Prepare decodes a request and checks its form.
func (api Classic) Prepare(action string, params url.Values) (query.Operation, error) {
	return api.prepare(ClassicVersion, classicOperations[action], action, params)
}

// call is one request being carried out.
type call struct {
	*Service
	query.Env
}

// operation decodes a request into the function that carries it out. What that returns is encoded outside the lock, so
// slices and pointers in the service's descriptions are replaced, never written to.
type operation func(request *query.Node) (func(call) (any, error), error)

func handle[In any](run func(call, In) (any, error)) operation {
	return func(request *query.Node) (func(call) (any, error), error) {
		var in In
		err := query.DecodeTree(request, &in)
		return func(c call) (any, error) { return run(c, in) }, err
	}
}

// noResult is the result of an operation whose reply is empty.
type noResult struct{}

func (s *Service) prepare(version string, op operation, action string, params url.Values) (query.Operation, error) {
	if op == nil {
		return query.Operation{}, query.Unmodelled("the Elastic Load Balancing (%s) operation %s", version, query.Quote(action))
	}
	request, err := query.Tree(params)
	if err != nil {
		return query.Operation{}, err
	}
	run, err := op(request)
	if err != nil {
		return query.Operation{}, err
	}
	if err := apimodel.CheckELB(version, action, request); err != nil {
		return query.Operation{}, err
	}
	namespace := "http://elasticloadbalancing.amazonaws.com/doc/" + version + "/"
	return query.Operation{
		ReadOnly: strings.HasPrefix(action, "Describe"),
		Run: func(env query.Env) (query.Reply, error) {
			out, err := run(call{s, env})
			if err != nil {
				return nil, err
			}
			return func(buf []byte, requestID string) []byte {
				return query.AppendResultIn(buf, namespace, action, requestID, out)
			}, nil
		},
	}, nil
}
