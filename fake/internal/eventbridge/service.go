// Package eventbridge is the default event bus: rules that match AWS's own events, and send them to queues.
package eventbridge

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// Target is how requests for EventBridge are told from others.
const Target = "AWSEvents"

// Outside is what the bus needs of the cloud around it.
type Outside interface {
	// Deliver puts a message on the queue with an ARN, if there is one.
	Deliver(now time.Time, arn, sender, body string)
	// Deleted reports whether the queue with an ARN existed once and is gone.
	Deleted(arn string) bool
	// Subscribe is called once, when a rule first gets a target. Until then nobody need publish anything.
	Subscribe(now time.Time)
}

// Service is EventBridge in one account and region. Only PrepareJSON is safe for concurrent use.
type Service struct {
	account    query.Account
	outside    Outside
	rules      []*rule // in order of name
	published  int
	subscribed bool
}

// New returns a Service with no rules.
func New(account query.Account, outside Outside) *Service {
	return &Service{account: account, outside: outside}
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
	for _, r := range s.rules {
		if !r.active() || !r.pattern.matches(event) {
			continue
		}
		for _, t := range r.targets {
			arn := t.ARN
			if t.DeadLetterConfig != nil && s.outside.Deleted(arn) { // NOTE-14
				arn = t.DeadLetterConfig.ARN
			}
			s.outside.Deliver(at, arn, "events.amazonaws.com", string(body))
		}
	}
}

// PublishInstance publishes one of EC2's events about an instance. Its detail has the instance's id, and one more
// member unless key is empty (NOTE-11 to NOTE-13).
func (s *Service) PublishInstance(at time.Time, detailType, instanceID, key, value string) {
	detail := map[string]string{"instance-id": instanceID}
	if key != "" {
		detail[key] = value
	}
	s.Publish(at, "aws.ec2", detailType, []string{s.account.ARN("ec2", "instance/"+instanceID)}, detail)
}

var operations = map[string]operation{
	"PutRule":          serve((*Service).putRule),
	"DescribeRule":     serve((*Service).describeRule),
	"ListRules":        serve((*Service).listRules),
	"EnableRule":       serve(setState(enabled)),
	"DisableRule":      serve(setState(disabled)),
	"DeleteRule":       serve((*Service).deleteRule),
	"TestEventPattern": serve(testPattern),

	"PutTargets":            serve((*Service).putTargets),
	"RemoveTargets":         serve((*Service).removeTargets),
	"ListTargetsByRule":     serve((*Service).listTargets),
	"ListRuleNamesByTarget": serve((*Service).listRuleNames),

	"TagResource":         serve((*Service).tagRule),
	"UntagResource":       serve((*Service).untagRule),
	"ListTagsForResource": serve((*Service).listTags),
}

// operation decodes a request, and returns what carries it out.
type operation func(s *Service, body []byte) (run func(query.Env) (query.Reply, error), err error)

func serve[In any](run func(*Service, time.Time, *In) (output any, err error)) operation {
	return func(s *Service, body []byte) (func(query.Env) (query.Reply, error), error) {
		in := new(In)
		err := awsjson.Decode(body, in)
		if named, ok := any(in).(interface{ checkBus(query.Account) error }); ok && err == nil {
			err = named.checkBus(s.account)
		}
		return func(env query.Env) (query.Reply, error) {
			output, err := run(s, env.Now, in)
			return awsjson.Reply(output), err
		}, err
	}
}

// onBus is embedded in the input of every operation that can name a bus.
type onBus struct{ EventBusName string }

const defaultBus = "default"

func (in onBus) checkBus(account query.Account) error {
	if name := in.EventBusName; name != "" && name != defaultBus && name != account.ARN("events", "event-bus/default") {
		return query.Unmodelled("the event bus %s, or any but the default one", query.Quote(name))
	}
	return nil
}

// PrepareJSON decodes a request. It touches no state, so it needs no lock.
func (s *Service) PrepareJSON(action string, body []byte) (query.Operation, error) {
	op, ok := operations[action]
	if !ok {
		return query.Operation{}, query.Unmodelled("the EventBridge operation %s", query.Quote(action))
	}
	run, err := op(s, body)
	readOnly := strings.HasPrefix(action, "List") || action == "DescribeRule" || action == "TestEventPattern"
	return query.Operation{ReadOnly: readOnly, Run: run}, err
}
