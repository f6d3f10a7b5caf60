package fake

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// service is a row of [services]: one API, and how to tell its requests. All of them share one endpoint.
type service struct {
	// name is the one that its requests are signed with. Two APIs may share it.
	name string
	// version is the Version of its Query requests, and target what X-Amz-Target begins with in its JSON requests.
	// Either tells the service even in an unsigned request.
	version, target string
	// lags is set if its reads honour the Stale, PageSize and Reverse of [query.Env].
	lags bool
	// errorType, for a JSON service that began as a Query one, returns the __type of an error code.
	errorType func(code string) string
	// open makes the service, empty, in a new world. Every cloud pays for it, so it does next to nothing.
	open func(c *Cloud, w *world) backend
}

// backend is a service in one world. It has a decoder for each protocol that it speaks; the rest is optional.
type backend struct {
	query    queryDecoder
	json     jsonDecoder
	timer    timer
	observer observer
}

// decoders touch no state, and run without the lock. For an operation that the service lacks, and for no other request
// that has no parameters, their error is an Unmodelled one.
type decoders struct {
	query queryDecoder
	json  jsonDecoder
}

type queryDecoder interface {
	Prepare(action string, params url.Values) (query.Operation, error)
}

type jsonDecoder interface {
	PrepareJSON(action string, body []byte) (query.Operation, error)
}

// timer is something that changes by itself, on the cloud's clock. Its methods are called under the lock.
type timer interface {
	// Next returns when it next has something to do.
	Next() (time.Time, bool)
	// CatchUp does all that is due by now. The groups have reached now already, and may be given commands.
	CatchUp(now time.Time)
}

// observer follows the groups' events, under the lock and in the midst of a group's change. To answer with a command,
// it makes its timer due at the event's time.
type observer interface {
	Observe(group string, e capacity.Event)
}

// route returns the service that a request is for, or nil.
func route(version, target string) *service {
	for i := range services {
		if s := &services[i]; target != "" && s.target == target || version != "" && s.version == version {
			return s
		}
	}
	return nil
}

func serviceNames() (names []string) {
	for _, s := range services {
		names = append(names, s.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// servicesNamed returns the services with a name, or all of them if it is empty.
func servicesNamed(name string) (named []*service) {
	for i := range services {
		if name == "" || services[i].name == name {
			named = append(named, &services[i])
		}
	}
	return named
}

func lags(name string) bool {
	return slices.ContainsFunc(services, func(s service) bool { return s.name == name && s.lags })
}

func (w *world) decodersOf(s *service) *decoders {
	i := 0
	for s != &services[i] {
		i++
	}
	return &w.decoders[i]
}

// has reports whether a service has an operation.
func (c *Cloud) has(s *service, action string) bool {
	var err error
	if b := c.world.Load().decodersOf(s); b.query != nil {
		_, err = b.query.Prepare(action, url.Values{})
	} else {
		_, err = b.json.PrepareJSON(action, nil)
	}
	return err == nil || !wireError(err).Unmodelled
}

// wireError returns the error that a caller is to see for err.
func wireError(err error) *query.Error {
	var e *query.Error
	if errors.As(err, &e) {
		return e
	}
	return query.Errorf(http.StatusInternalServerError, "InternalFailure", "asgkit failed: %v", err)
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
