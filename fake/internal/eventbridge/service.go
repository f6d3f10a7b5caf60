// Package eventbridge is the default event bus: rules that match AWS's own events, and send them to queues.
package eventbridge

import (
	"encoding/json"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/sqs"
)

// Service is EventBridge in one account and region. Only PrepareJSON is safe for concurrent use.
type Service struct {
	account   query.Account
	queues    *sqs.Service
	subscribe func(now time.Time)
	rules     map[string]*rule
	published int
}

// New returns a Service with no rules. It calls subscribe whenever a rule gets targets: until then nobody need publish
// anything.
func New(account query.Account, queues *sqs.Service, subscribe func(now time.Time)) *Service {
	return &Service{account: account, queues: queues, subscribe: subscribe}
}

// Listening reports whether an event could reach a target, and so is worth putting together.
func (s *Service) Listening() bool {
	for _, r := range s.rules {
		if r.active() {
			return true
		}
	}
	return false
}

// envelope has its members in AWS's order (NOTE-06).
type envelope struct {
	Version    string   `json:"version"`
	ID         string   `json:"id"`
	DetailType string   `json:"detail-type"`
	Source     string   `json:"source"`
	Account    string   `json:"account"`
	Time       string   `json:"time"`
	Region     string   `json:"region"`
	Resources  []string `json:"resources"`
	Detail     any      `json:"detail"`
}

// Publish sends an event to each target of each rule that it matches. Its detail is anything that encodes as JSON.
func (s *Service) Publish(at time.Time, source, detailType string, resources []string, detail any) {
	if !s.Listening() {
		return
	}
	s.published++
	body := awsjson.Append(nil, envelope{
		Version: "0", ID: s.account.UUID("event", s.published), DetailType: detailType, Source: source,
		Account: s.account.ID, Time: at.UTC().Format(time.RFC3339), Region: s.account.Region,
		Resources: resources, Detail: detail,
	})
	var event map[string]any
	_ = json.Unmarshal(body, &event) // it was encoded just now
	for _, r := range api.Sorted(s.rules, func(r *rule) bool { return r.active() && matches(r.pattern, event) }) {
		for _, t := range api.Sorted(r.targets, nil) {
			arn := t.ARN
			if t.DeadLetterConfig != nil && s.queues.Deleted(arn) { // NOTE-14
				arn = t.DeadLetterConfig.ARN
			}
			s.queues.Deliver(at, arn, "events.amazonaws.com", string(body))
		}
	}
}
