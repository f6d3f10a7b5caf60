// Package sqs is the standard queues of SQS, in its JSON and Query protocols.
//
// What a message does by itself, such as come back after a timeout, is worked out from the time of asking. Only a long
// poll needs a timer.
package sqs

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// Version is the API version that Query requests for SQS carry.
const Version = "2012-11-05"

// Service is SQS in one account and region. Only Prepare and PrepareJSON are safe for concurrent use.
type Service struct {
	account query.Account
	queues  map[string]*queue
	deleted map[string]time.Time // when each name was last given up
	polls   []*poll              // oldest first
	made    int                  // how many queues and messages there have been
}

// New returns a Service with no queues.
func New(account query.Account) *Service { return &Service{account: account} }

// URL returns the URL of a queue for those who reach the cloud at an endpoint. It is not AWS's, to which a client that
// sends to a queue's own host would go.
func (s *Service) URL(endpoint, name string) string {
	return endpoint + "/" + s.account.ID + "/" + name
}

// ARN returns the ARN of a queue.
func (s *Service) ARN(name string) string { return s.account.ARN("sqs", name) }

// nameIn returns the name in the ARN of a queue of this account and region, or "".
func (s *Service) nameIn(arn string) string {
	if name, ok := strings.CutPrefix(arn, s.ARN("")); ok {
		return name
	}
	return ""
}

// Has reports whether there is a queue with an ARN.
func (s *Service) Has(arn string) bool { return len(s.queues) > 0 && s.queues[s.nameIn(arn)] != nil }

// Deleted reports whether the queue with an ARN existed once and is gone.
func (s *Service) Deleted(arn string) bool {
	_, known := s.deleted[s.nameIn(arn)]
	return known
}

// Deliver puts a message from another service on the queue with an ARN, if there is one.
func (s *Service) Deliver(now time.Time, arn, sender, body string) {
	if q := s.queues[s.nameIn(arn)]; q != nil {
		s.add(q, now, q.seconds(delaySeconds), &message{body: body, sender: sender})
	}
}

// Bodies returns the bodies of the messages on a queue, hidden or not, oldest first.
func (s *Service) Bodies(now time.Time, name string) (bodies []string, ok bool) {
	q := s.queues[name]
	if q == nil {
		return nil, false
	}
	for _, m := range slices.SortedFunc(maps.Values(q.messages), byAge) {
		if !q.expired(m, now) {
			bodies = append(bodies, m.body)
		}
	}
	return bodies, true
}

// ErrorType returns the __type that goes with an error's code in the JSON protocol (SQS-03).
func ErrorType(code string) string {
	const own, general = "com.amazonaws.sqs#", "com.amazon.coral.service#"
	switch code = strings.TrimPrefix(code, "AWS.SimpleQueueService."); code {
	case "NonExistentQueue":
		return own + "QueueDoesNotExist"
	case "QueueAlreadyExists":
		return own + "QueueNameExists"
	case "InvalidParameterValue":
		return general + "InvalidParameterValueException"
	case "MissingParameter":
		return general + "MissingRequiredParameterException"
	}
	return own + code
}
