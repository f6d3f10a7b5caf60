package eventbridge

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const (
	enabled  = "ENABLED"
	disabled = "DISABLED"
)

const maxRules = 300

type rule struct {
	ruleOutput
	pattern pattern
	targets map[string]target // by id
	tags    api.Tags
}

type ruleOutput struct {
	Name, EventPattern, State, EventBusName string

	ARN         string `json:"Arn"`
	Description string `json:",omitempty"`
	RoleARN     string `json:"RoleArn,omitempty"`
}

func (r *rule) active() bool { return r.State != disabled && len(r.targets) > 0 }

func (c call) rule(name string) (*rule, error) {
	r, found := c.rules[name]
	return r, texts.EventsNoRule.If(!found, name)
}

func (c call) ruleByARN(text string) (*rule, error) {
	name, ok := strings.CutPrefix(text, c.account.ARN("events", "rule/"))
	switch {
	case !arn.IsARN(text):
		return nil, texts.EventsInvalid.Err("ResourceARN", "an ARN")
	case !ok:
		return nil, query.Unmodelled("tags on %s, which is not a rule of this account", query.Quote(text))
	}
	return c.rule(name)
}

// putRuleInput lacks ScheduleExpression, so that is refused by name.
type putRuleInput struct {
	Name, EventPattern, State, Description, RoleARN string
	Tags                                            api.Tags
}

// putRule makes a rule, or replaces all of one but its targets and tags (NOTE-17).
func (c call) putRule(in *putRuleInput) (any, error) {
	p, patternErr := parsePattern(in.EventPattern)
	tags, tagsErr := api.Tags(nil).Add(in.Tags, texts.EventsTooManyTags)
	if err := cmp.Or(
		texts.EventsInvalid.If(in.EventPattern == "", "EventPattern", "given"), patternErr, tagsErr,
		texts.EventsLimit.If(c.rules[in.Name] == nil && len(c.rules) == maxRules),
	); err != nil {
		return nil, err
	}
	r := cmp.Or(c.rules[in.Name], &rule{tags: tags})
	r.pattern, r.ruleOutput = p, ruleOutput{
		Name: in.Name, ARN: c.account.ARN("events", "rule/"+in.Name), EventPattern: in.EventPattern,
		State: cmp.Or(in.State, enabled), Description: in.Description, RoleARN: in.RoleARN, EventBusName: defaultBus,
	}
	api.Put(&c.rules, in.Name, r)
	return map[string]string{"RuleArn": r.ARN}, nil
}

// CheckSeed returns what is wrong with the patterns for [Service.Seed].
func (s *Service) CheckSeed(eventPatterns []string) error {
	err := texts.EventsLimit.If(len(s.rules)+len(eventPatterns) > maxRules)
	for _, text := range eventPatterns {
		_, invalid := parsePattern(text)
		err = cmp.Or(err, invalid)
	}
	return err
}

// Seed adds a rule for each pattern, with a queue as its target. The rules are named after the queue, and numbered.
func (s *Service) Seed(now time.Time, queueName string, eventPatterns []string, queueARN string) {
	c := call{Service: s, Call: api.Call{Env: query.Env{Now: now}}}
	for n := 1; len(eventPatterns) > 0; n++ {
		if name := fmt.Sprintf("%.50s-%d", queueName, n); s.rules[name] == nil { // all else has been checked
			_, _ = c.putRule(&putRuleInput{Name: name, EventPattern: eventPatterns[0]})
			_, _ = c.putTargets(s.rules[name], &targetList{[]target{{ID: "queue", ARN: queueARN}}})
			eventPatterns = eventPatterns[1:]
		}
	}
}

func (c call) describeRule(r *rule, _ *api.None) (any, error) {
	return struct {
		ruleOutput
		CreatedBy string
	}{r.ruleOutput, c.account.ID}, nil
}

func setState(state string) func(call, *rule, *api.None) (any, error) {
	return func(_ call, r *rule, _ *api.None) (any, error) {
		r.State = state
		return nil, nil
	}
}

// deleteRule succeeds for a rule that does not exist, as the API model says.
func (c call) deleteRule(in *struct{ Name string }) (any, error) {
	if r := c.rules[in.Name]; r != nil && len(r.targets) > 0 {
		return nil, texts.EventsRuleHasTargets.Err()
	}
	delete(c.rules, in.Name)
	return nil, nil
}

func (c call) listRules(in *struct{ NamePrefix string }) (any, error) {
	rules := api.Sorted(c.rules, func(r *rule) bool { return strings.HasPrefix(r.Name, in.NamePrefix) })
	return page(c, "Rules", rules, func(r *rule) ruleOutput { return r.ruleOutput })
}

func (call) tagRule(r *rule, in *struct{ Tags api.Tags }) (_ any, err error) {
	r.tags, err = r.tags.Add(in.Tags, texts.EventsTooManyTags)
	return nil, err
}

func (call) untagRule(r *rule, in *struct{ TagKeys []string }) (any, error) {
	r.tags = r.tags.Without(in.TagKeys...)
	return nil, nil
}

func (call) listTags(r *rule, _ *api.None) (any, error) {
	return struct{ Tags api.Tags }{append(api.Tags{}, r.tags...)}, nil
}
