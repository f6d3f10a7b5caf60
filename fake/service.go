package fake

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/sts"
)

// The services that the cloud answers for, by the names that requests are signed with.
const (
	serviceAutoScaling = "autoscaling"
	serviceEC2         = "ec2"
	serviceSTS         = "sts"
)

func services() []string {
	return []string{serviceAutoScaling, serviceEC2, serviceSTS}
}

// serviceOf returns the service with an API version, or "". Every service shares one endpoint, and the version tells
// them apart even in unsigned requests.
func serviceOf(version string) string {
	switch version {
	case autoscaling.Version:
		return serviceAutoScaling
	case ec2.Version:
		return serviceEC2
	case sts.Version:
		return serviceSTS
	}
	return ""
}

// prepare decodes a request for one of the cloud's services. It touches no state, and needs no lock.
func (c *Cloud) prepare(w *world, service, action string, params url.Values) (query.Operation, error) {
	switch service {
	case serviceAutoScaling:
		return w.groups.Prepare(action, params)
	case serviceEC2:
		return w.machines.Prepare(action, params)
	default:
		return sts.Prepare(c.options.Account, action)
	}
}

// owns reports whether a service has an operation. Without parameters, only the operation itself can be unmodelled.
func (c *Cloud) owns(service, action string) bool {
	_, err := c.prepare(c.world.Load(), service, action, url.Values{})
	return err == nil || !wireError(err).Unmodelled
}

// leavesToOthers reports whether a request that a service would not decode is about something that the cloud doesn't
// own. An unknown parameter of the cloud's own operation is not: a fallback could only answer from the wrong state.
func (c *Cloud) leavesToOthers(service, action string, err error) bool {
	if service == serviceEC2 && (action == "CreateTags" || action == "DeleteTags") {
		return wireError(err).Unmodelled // the tags are for a security group, an image or the like
	}
	return !c.owns(service, action)
}

// wireError returns the error that a caller is to see for err.
func wireError(err error) *query.Error {
	var e *query.Error
	if errors.As(err, &e) {
		return e
	}
	return query.Errorf(http.StatusInternalServerError, "InternalFailure", "asgkit failed: %v", err)
}

func appendError(buf []byte, service string, e *query.Error, requestID string) []byte {
	if service == serviceEC2 {
		return ec2.AppendError(buf, e, requestID)
	}
	return query.AppendError(buf, e, requestID)
}

// namesInstance reports whether a parameter holds an instance id, in the spelling of either service.
func namesInstance(key string) bool {
	return strings.HasPrefix(key, "InstanceId")
}

// groupsNamed returns the groups that a request names, directly or through their instances.
func (w *world) groupsNamed(params url.Values) []string {
	var groups []string
	for key, values := range params {
		var group string
		switch {
		case strings.HasPrefix(key, "AutoScalingGroupName"),
			strings.HasPrefix(key, "Tags.") && strings.HasSuffix(key, ".ResourceId"):
			group = values[0]
		case namesInstance(key), strings.HasPrefix(key, "ResourceId."):
			group = w.groups.GroupOf(values[0])
		}
		if group != "" && (len(groups) == 0 || groups[len(groups)-1] != group) {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}
