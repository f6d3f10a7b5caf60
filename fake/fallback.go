package fake

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// coreOperations are the operations of EC2 and STS that the cloud keeps from a fallback. The list is closed: a program
// whose fallback answers any other goes on getting it when the fake learns that operation.
var coreOperations = map[string][]string{
	serviceSTS: {"GetCallerIdentity"},
	serviceEC2: {
		"DescribeInstances", "DescribeInstanceStatus", "RunInstances", "StartInstances", "StopInstances",
		"TerminateInstances", "CreateTags", "DeleteTags", "DescribeTags", "CreateLaunchTemplate",
		"CreateLaunchTemplateVersion", "DeleteLaunchTemplate", "DeleteLaunchTemplateVersions", "DescribeLaunchTemplates",
		"DescribeLaunchTemplateVersions", "ModifyLaunchTemplate", "DeleteVolume", "DescribeVolumes", "CreateSubnet",
		"CreateVpc", "DescribeAvailabilityZones", "DescribeInstanceTypes", "DescribeSubnets", "DescribeVpcs",
	},
}

// serves reports whether the options let the cloud answer an operation itself, if it has that operation.
func (o *Options) serves(service, action string) bool {
	return o.Fallback == nil || service == serviceAutoScaling || slices.Contains(coreOperations[service], action) ||
		o.names(service, action)
}

// names reports whether Serve covers an operation.
func (o *Options) names(service, action string) bool {
	return slices.ContainsFunc(o.Serve, func(entry string) bool {
		return entry == "*" || entry == service || entry == service+":"+action
	})
}

// servesPartOf reports whether they let it answer any operation of a service.
func (o *Options) servesPartOf(service string) bool {
	return coreOperations[service] != nil || o.serves(service, "") ||
		slices.ContainsFunc(o.Serve, func(entry string) bool { return strings.HasPrefix(entry, service+":") })
}

// leavesToFallback reports whether a request to one of the cloud's services goes to the fallback. A bad request for
// the cloud's own operation does not: the fallback could only answer it from the wrong state.
func (c *Cloud) leavesToFallback(x *exchange, refusal error) bool {
	o, action := &c.options, x.call.Operation
	switch {
	case o.Fallback == nil:
		return false
	case !o.serves(x.service.name, action):
		return action != "" || !o.servesPartOf(x.service.name)
	case x.service.name == serviceEC2 && (action == "CreateTags" || action == "DeleteTags"):
		return refusal != nil && wireError(refusal).Unmodelled || tagsBeyondCore(x.params) && !o.names(serviceEC2, action)
	}
	return refusal != nil && action != "" && !c.has(x.service, action)
}

// tagsBeyondCore reports whether a request tags something that no core operation makes, such as a security group.
func tagsBeyondCore(params url.Values) bool {
	for key, values := range params {
		kind, _, _ := strings.Cut(values[0], "-")
		if strings.HasPrefix(key, "ResourceId.") && !slices.Contains([]string{"i", "lt", "subnet", "vpc", "vol"}, kind) {
			return true
		}
	}
	return false
}

// checkServe refuses an entry of Options.Serve that names nothing that the cloud has.
func (c *Cloud) checkServe() error {
	for _, entry := range c.options.Serve {
		name, action, narrowed := strings.Cut(entry, ":")
		if entry != "*" && !slices.Contains(serviceNames(), name) {
			return fmt.Errorf("Options.Serve: the service %q is not one of %v", name, serviceNames())
		}
		if narrowed && !slices.ContainsFunc(servicesNamed(name), func(s *service) bool { return c.has(s, action) }) {
			return fmt.Errorf("Options.Serve: the cloud has no operation %q in %s", action, name)
		}
	}
	return nil
}
