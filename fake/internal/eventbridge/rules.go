package eventbridge

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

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
	// These two are in order of name, and are copied on write, since replies share them.
	targets []target
	tags    []tag
}

type ruleOutput struct {
	Name, EventPattern, State, EventBusName string

	ARN         string `json:"Arn"`
	Description string `json:",omitempty"`
	RoleARN     string `json:"RoleArn,omitempty"`
}

func (r *rule) active() bool { return r.State != disabled && len(r.targets) > 0 }

// named is something that is kept, and paged, in order of name.
type named interface{ name() string }

func (r *rule) name() string { return r.Name }

func search[T named](list []T, name string) (int, bool) {
	return slices.BinarySearchFunc(list, name, func(item T, name string) int { return strings.Compare(item.name(), name) })
}

// with returns a copy of list that has the items, in place of any with their names.
func with[T named](list []T, items ...T) []T {
	list = slices.Clone(list)
	for _, item := range items {
		if at, found := search(list, item.name()); found {
			list[at] = item
		} else {
			list = slices.Insert(list, at, item)
		}
	}
	return list
}

// without returns a copy of list that lacks the items with the names.
func without[T named](list []T, names ...string) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return slices.Contains(names, item.name()) })
}

var plainName = regexp.MustCompile(`^[.\-_A-Za-z0-9]{1,64}$`)

func checkName(parameter, name string) error {
	if !plainName.MatchString(name) {
		return texts.EventsInvalid.Err(parameter, "1 to 64 letters, digits, dots, hyphens and underscores")
	}
	return nil
}

func (s *Service) find(parameter, name string) (*rule, error) {
	if at, found := search(s.rules, name); found {
		return s.rules[at], nil
	}
	return nil, cmp.Or(checkName(parameter, name), texts.EventsNoRule.Err(name))
}

type putRuleInput struct {
	onBus
	Name, EventPattern, ScheduleExpression, State, Description, RoleARN string
	Tags                                                                []tag
}

// putRule makes a rule, or replaces all of one but its targets and tags (NOTE-17).
func (s *Service) putRule(_ time.Time, in *putRuleInput) (any, error) {
	state := cmp.Or(in.State, enabled)
	at, exists := search(s.rules, in.Name)
	switch {
	case in.ScheduleExpression != "":
		return nil, query.Unmodelled("the parameter ScheduleExpression")
	case in.EventPattern == "":
		return nil, texts.EventsInvalid.Err("EventPattern", "given")
	case state != enabled && state != disabled && state != "ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS":
		return nil, texts.EventsInvalid.Err("State", "ENABLED, DISABLED or ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS")
	case !exists && len(s.rules) == maxRules:
		return nil, texts.EventsLimit.Err()
	}
	p, err := parsePattern(in.EventPattern)
	if err = cmp.Or(checkName("Name", in.Name), err, checkTags(in.Tags)); err != nil {
		return nil, err
	}
	if !exists {
		s.rules = slices.Insert(s.rules, at, &rule{tags: with(nil, in.Tags...)})
	}
	r := s.rules[at]
	r.pattern, r.ruleOutput = p, ruleOutput{
		Name: in.Name, ARN: s.account.ARN("events", "rule/"+in.Name), EventPattern: in.EventPattern, State: state,
		Description: in.Description, RoleARN: in.RoleARN, EventBusName: defaultBus,
	}
	return map[string]string{"RuleArn": r.ARN}, nil
}

// CheckSeed returns what is wrong with the patterns for [Service.Seed].
func (s *Service) CheckSeed(eventPatterns []string) error {
	if len(s.rules)+len(eventPatterns) > maxRules {
		return texts.EventsLimit.Err()
	}
	for _, text := range eventPatterns {
		if _, err := parsePattern(text); err != nil {
			return err
		}
	}
	return nil
}

// Seed adds a rule for each pattern, with a queue as its target. The rules are named after the queue, and numbered.
func (s *Service) Seed(now time.Time, queueName string, eventPatterns []string, queueARN string) {
	for n := 1; len(eventPatterns) > 0; n++ {
		name := fmt.Sprintf("%.50s-%d", queueName, n)
		if _, taken := search(s.rules, name); !taken { // all else has been checked
			_, _ = s.putRule(now, &putRuleInput{Name: name, EventPattern: eventPatterns[0]})
			_, _ = s.putTargets(now, &putTargetsInput{Rule: name, Targets: []target{{ID: "queue", ARN: queueARN}}})
			eventPatterns = eventPatterns[1:]
		}
	}
}

type ruleInput struct {
	onBus
	Name string
}

func (s *Service) describeRule(_ time.Time, in *ruleInput) (any, error) {
	r, err := s.find("Name", in.Name)
	if err != nil {
		return nil, err
	}
	return struct {
		ruleOutput
		CreatedBy string
	}{r.ruleOutput, s.account.ID}, nil
}

func setState(state string) func(*Service, time.Time, *ruleInput) (any, error) {
	return func(s *Service, _ time.Time, in *ruleInput) (any, error) {
		r, err := s.find("Name", in.Name)
		if err == nil {
			r.State = state
		}
		return struct{}{}, err
	}
}

// deleteRule succeeds for a rule that does not exist, as the API model says.
func (s *Service) deleteRule(_ time.Time, in *struct {
	ruleInput
	Force bool // it is for managed rules, and there are none
},
) (any, error) {
	if r, _ := s.find("Name", in.Name); r != nil && len(r.targets) > 0 {
		return nil, texts.EventsRuleHasTargets.Err()
	}
	s.rules = without(s.rules, in.Name)
	return struct{}{}, checkName("Name", in.Name)
}

// paged is embedded in the input of every listing.
type paged struct {
	onBus
	NextToken string
	Limit     *int
}

// page returns the reply that lists, under key, what show makes of the items after the token. It leaves out those that
// show refuses.
func page[T named, Out any](in paged, key string, items []T, show func(T) (Out, bool)) (any, error) {
	limit := 100
	after, err := base64.StdEncoding.DecodeString(in.NextToken)
	switch {
	case err != nil || in.NextToken != "" && !plainName.Match(after):
		return nil, texts.EventsInvalid.Err("NextToken", "one that this operation returned")
	case in.Limit != nil && (*in.Limit < 1 || *in.Limit > limit):
		return nil, texts.EventsInvalid.Err("Limit", "from 1 to 100")
	case in.Limit != nil:
		limit = *in.Limit
	}
	shown, last := []Out{}, string(after)
	for _, item := range items {
		if out, ok := show(item); ok && item.name() > last {
			if len(shown) == limit {
				return map[string]any{key: shown, "NextToken": base64.StdEncoding.EncodeToString([]byte(last))}, nil
			}
			shown, last = append(shown, out), item.name()
		}
	}
	return map[string]any{key: shown}, nil
}

func (s *Service) listRules(_ time.Time, in *struct {
	paged
	NamePrefix string
},
) (any, error) {
	return page(in.paged, "Rules", s.rules, func(r *rule) (ruleOutput, bool) {
		return r.ruleOutput, strings.HasPrefix(r.Name, in.NamePrefix)
	})
}
