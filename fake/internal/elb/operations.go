package elb

import (
	"net/url"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/internal/apitable"
)

// The versions that tell the two APIs apart (LB-10).
const (
	Version        = "2015-12-01"
	ClassicVersion = "2012-06-01"
)

var v2Operations = map[string]api.Handler[call]{
	"CreateTargetGroup":             api.Handle(createTargetGroup),
	"ModifyTargetGroup":             onTargetGroup(modifyTargetGroup),
	"DeleteTargetGroup":             api.Handle(deleteTargetGroup),
	"DescribeTargetGroups":          api.Handle(describeTargetGroups),
	"DescribeTargetGroupAttributes": onTargetGroup(describeAttributes[*targetGroup]),
	"ModifyTargetGroupAttributes":   onTargetGroup(modifyAttributes[*targetGroup]),

	"RegisterTargets":      onTargetGroup(registerTargets),
	"DeregisterTargets":    onTargetGroup(deregisterTargets),
	"DescribeTargetHealth": onTargetGroup(describeTargetHealth),

	"CreateLoadBalancer":             api.Handle(createLoadBalancer),
	"DeleteLoadBalancer":             api.Handle(deleteLoadBalancer),
	"DescribeLoadBalancers":          api.Handle(describeLoadBalancers),
	"DescribeLoadBalancerAttributes": onLoadBalancer(describeAttributes[*loadBalancer]),
	"ModifyLoadBalancerAttributes":   onLoadBalancer(modifyAttributes[*loadBalancer]),
	"DescribeCapacityReservation":    onLoadBalancer(describeCapacityReservation),
	"SetSecurityGroups":              onLoadBalancer(setSecurityGroups),

	"CreateListener":             onLoadBalancer(createListener),
	"ModifyListener":             onListener(modifyListener),
	"DeleteListener":             onListener(deleteListener),
	"DescribeListeners":          api.Handle(describeListeners),
	"DescribeListenerAttributes": onListener(describeAttributes[*listener]),
	"ModifyListenerAttributes":   onListener(modifyAttributes[*listener]),

	"AddTags":      api.Handle(putTags),
	"RemoveTags":   api.Handle(removeTags),
	"DescribeTags": api.Handle(describeTags),
}

var classicOperations = map[string]api.Handler[call]{
	"CreateLoadBalancer":             api.Handle(createClassic),
	"DeleteLoadBalancer":             api.Handle(deleteClassic),
	"DescribeLoadBalancers":          api.Handle(describeClassics),
	"ConfigureHealthCheck":           onClassic(configureHealthCheck),
	"DescribeLoadBalancerAttributes": onClassic(describeClassicAttributes),
	"ModifyLoadBalancerAttributes":   onClassic(modifyClassicAttributes),
	"CreateLoadBalancerListeners":    onClassic(createClassicListeners),
	"DeleteLoadBalancerListeners":    onClassic(deleteClassicListeners),

	"AttachLoadBalancerToSubnets":            onClassic(attachToSubnets),
	"EnableAvailabilityZonesForLoadBalancer": onClassic(enableZones),
	"ApplySecurityGroupsToLoadBalancer":      onClassic(applySecurityGroups),

	"RegisterInstancesWithLoadBalancer":   onClassic(registerInstances),
	"DeregisterInstancesFromLoadBalancer": onClassic(deregisterInstances),
	"DescribeInstanceHealth":              onClassic(describeInstanceHealth),

	"AddTags":      api.Handle(putTags),
	"RemoveTags":   api.Handle(removeTags),
	"DescribeTags": api.Handle(describeTags),
}

// Prepare decodes a request to the API of target groups, and of Application and Network Load Balancers.
func (s *Service) Prepare(action string, params url.Values) (query.Operation, error) {
	return api.Prepare(v2API.Query(action, params), v2Operations, s.serve)
}

// PrepareClassic decodes a request to the API of Classic Load Balancers.
func (s *Service) PrepareClassic(action string, params url.Values) (query.Operation, error) {
	return api.Prepare(classicAPI.Query(action, params), classicOperations, s.serve)
}

var v2API, classicAPI = newAPI(Version, apitable.ELBV2), newAPI(ClassicVersion, apitable.ClassicELB)

// newAPI assumes that these APIs word a violation as Auto Scaling does.
func newAPI(version string, model func() apitable.Table) *api.API {
	return &api.API{
		Title: "Elastic Load Balancing (" + version + ")", Model: model, Refuse: api.NameAll("ValidationError"),
		AppendXML: query.InNamespace("http://elasticloadbalancing.amazonaws.com/doc/" + version + "/"),
	}
}

// call is one request being carried out. An output is encoded outside the lock, so slices and pointers in the service's
// descriptions are replaced, never written to.
type call struct {
	*Service
	api.Call
}

func (s *Service) serve(c api.Call, run api.Run[call]) (any, error) { return run(call{s, c}) }

func onTargetGroup[In any](run func(call, *targetGroup, *In) (any, error)) api.Handler[call] {
	return api.On("TargetGroupArn", call.targetGroup, run)
}

func onLoadBalancer[In any](run func(call, *loadBalancer, *In) (any, error)) api.Handler[call] {
	return api.On("LoadBalancerArn", call.loadBalancer, run)
}

func onListener[In any](run func(call, *listener, *In) (any, error)) api.Handler[call] {
	return api.On("ListenerArn", call.listener, run)
}

func onClassic[In any](run func(call, *classicBalancer, *In) (any, error)) api.Handler[call] {
	return api.On("LoadBalancerName", call.classic, run)
}
