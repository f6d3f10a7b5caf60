package world

import (
	"net/url"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/elb"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/sqs"
	"github.com/asgkit/asgkit/fake/internal/sts"
)

// The names that the services' requests are signed with.
const (
	AutoScaling = "autoscaling"
	EC2         = "ec2"
	ELB         = "elasticloadbalancing"
	EventBridge = "events"
	SQS         = "sqs"
	SSM         = "ssm"
	STS         = "sts"
)

// Service is one API, and how to tell its requests. All of them share one endpoint.
type Service struct {
	Name string // two APIs may share it
	// Version is the Version of its Query requests, and Target what X-Amz-Target begins with in its JSON requests.
	// Either tells the service even in an unsigned request.
	Version, Target string
	// Lags is set if its reads honour the Stale, PageSize and Reverse of [query.Env].
	Lags bool
	// ErrorType, for a JSON service that began as a Query one, returns the __type of an error code.
	ErrorType func(code string) string
	// Query and JSON return its decoders for the protocols that it speaks. These touch no state, and need no lock.
	Query func(*World) queryDecoder
	JSON  func(*World) jsonDecoder
}

type queryDecoder func(action string, params url.Values) (query.Operation, error)

type jsonDecoder func(action string, body *query.Node) (query.Operation, error)

var services = []*Service{
	{Name: AutoScaling, Version: autoscaling.Version, Lags: true, Query: func(w *World) queryDecoder { return w.Groups.Prepare }},
	{Name: EC2, Version: ec2.Version, Lags: true, Query: func(w *World) queryDecoder { return w.Machines.Prepare }},
	{Name: ELB, Version: elb.Version, Query: func(w *World) queryDecoder { return w.Balancers.Prepare }},
	{Name: ELB, Version: elb.ClassicVersion, Query: func(w *World) queryDecoder { return w.Balancers.PrepareClassic }},
	{Name: EventBridge, Target: "AWSEvents", JSON: func(w *World) jsonDecoder { return w.Bus.PrepareJSON }},
	{
		Name: SQS, Version: sqs.Version, Target: "AmazonSQS", ErrorType: sqs.ErrorType,
		Query: func(w *World) queryDecoder { return w.Queues.Prepare },
		JSON:  func(w *World) jsonDecoder { return w.Queues.PrepareJSON },
	},
	{Name: SSM, Target: "AmazonSSM", JSON: func(w *World) jsonDecoder { return w.parameters.PrepareJSON }},
	{Name: STS, Version: sts.Version, Query: func(w *World) queryDecoder { return w.prepareIdentity }},
}

func (w *World) prepareIdentity(action string, _ url.Values) (query.Operation, error) {
	return sts.Prepare(w.account, action)
}

// Route returns the service that a request is for, or nil.
func Route(version, target string) *Service {
	for _, s := range services {
		if target != "" && s.Target == target || version != "" && s.Version == version {
			return s
		}
	}
	return nil
}

// ServicesNamed returns a new list of the services with a name, or of all of them if it is empty, in order of name.
func ServicesNamed(name string) []*Service {
	return api.Without(services, func(s *Service) bool { return name != "" && s.Name != name })
}

// Has reports whether a service has an operation. It needs no lock. It relies on this rule of the decoders: a request
// with no parameters is unmodelled only if its operation is.
func (w *World) Has(s *Service, action string) bool {
	var err error
	if s.Query != nil {
		_, err = s.Query(w)(action, url.Values{})
	} else {
		_, err = s.JSON(w)(action, &query.Node{})
	}
	refusal := api.RefusalIn(err)
	return refusal == nil || !refusal.Unmodelled
}
