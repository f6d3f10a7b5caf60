package eventbridge

import (
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// target lacks the members that would reshape an event, such as InputTransformer, so those are refused by name.
type target struct {
	ID      string `json:"Id"`
	ARN     string `json:"Arn"`
	RoleARN string `json:"RoleArn,omitempty"`

	RetryPolicy *struct {
		MaximumRetryAttempts     *int `json:",omitempty"`
		MaximumEventAgeInSeconds *int `json:",omitempty"`
	} `json:",omitempty"`
	DeadLetterConfig *struct {
		ARN string `json:"Arn"`
	} `json:",omitempty"`
}

func (t target) name() string { return t.ID }

func (t target) check() error {
	switch parts, err := arn.Parse(t.ARN); {
	case err != nil:
		return texts.EventsInvalid.Err("Targets.Arn", "an ARN")
	case parts.Service != "sqs":
		return query.Unmodelled("the target %s, or any but a queue", query.Quote(t.ARN))
	}
	return checkName("Targets.Id", t.ID)
}

// noneFailed is the reply to PutTargets and RemoveTargets, which fail as a whole or not at all.
func noneFailed() any { return map[string]any{"FailedEntryCount": 0, "FailedEntries": []any{}} }

type putTargetsInput struct {
	onBus
	Rule    string
	Targets []target
}

func (s *Service) putTargets(now time.Time, in *putTargetsInput) (any, error) {
	const maxTargets = 5
	if len(in.Targets) == 0 || len(in.Targets) > 100 {
		return nil, texts.EventsInvalid.Err("Targets", "a list of 1 to 100")
	}
	for _, t := range in.Targets {
		if err := t.check(); err != nil {
			return nil, err
		}
	}
	r, err := s.find("Rule", in.Rule)
	if err != nil {
		return nil, err
	}
	targets := with(r.targets, in.Targets...)
	if len(targets) > maxTargets {
		return nil, texts.EventsLimit.Err()
	}
	r.targets = targets
	if !s.subscribed {
		s.subscribed = true
		s.outside.Subscribe(now)
	}
	return noneFailed(), nil
}

func (s *Service) removeTargets(_ time.Time, in *struct {
	onBus
	Rule  string
	IDs   []string
	Force bool
},
) (any, error) {
	if len(in.IDs) == 0 || len(in.IDs) > 100 {
		return nil, texts.EventsInvalid.Err("Ids", "a list of 1 to 100")
	}
	r, err := s.find("Rule", in.Rule)
	if err == nil {
		r.targets = without(r.targets, in.IDs...)
	}
	return noneFailed(), err
}

func (s *Service) listTargets(_ time.Time, in *struct {
	paged
	Rule string
},
) (any, error) {
	r, err := s.find("Rule", in.Rule)
	if err != nil {
		return nil, err
	}
	return page(in.paged, "Targets", r.targets, func(t target) (target, bool) { return t, true })
}

func (s *Service) listRuleNames(_ time.Time, in *struct {
	paged
	TargetARN string
},
) (any, error) {
	if in.TargetARN == "" {
		return nil, texts.EventsInvalid.Err("TargetArn", "given")
	}
	return page(in.paged, "RuleNames", s.rules, func(r *rule) (string, bool) {
		return r.Name, slices.ContainsFunc(r.targets, func(t target) bool { return t.ARN == in.TargetARN })
	})
}

type tag struct{ Key, Value string }

func (t tag) name() string { return t.Key }

func checkTags(tags []tag) error {
	if len(tags) > 50 || slices.ContainsFunc(tags, func(t tag) bool { return t.Key == "" }) {
		return texts.EventsInvalid.Err("Tags", "at most 50 in all, each with a key")
	}
	return nil
}

type tagsInput struct{ ResourceARN string }

func (s *Service) tagged(in tagsInput) (*rule, error) {
	name, ok := strings.CutPrefix(in.ResourceARN, s.account.ARN("events", "rule/"))
	switch {
	case !arn.IsARN(in.ResourceARN):
		return nil, texts.EventsInvalid.Err("ResourceARN", "an ARN")
	case !ok:
		return nil, query.Unmodelled("tags on %s, which is not a rule of this account", query.Quote(in.ResourceARN))
	}
	return s.find("ResourceARN", name)
}

func (s *Service) tagRule(_ time.Time, in *struct {
	tagsInput
	Tags []tag
},
) (any, error) {
	r, err := s.tagged(in.tagsInput)
	if err != nil {
		return nil, err
	}
	if err := checkTags(in.Tags); err != nil {
		return nil, err
	}
	tags := with(r.tags, in.Tags...)
	if err = checkTags(tags); err == nil {
		r.tags = tags
	}
	return struct{}{}, err
}

func (s *Service) untagRule(_ time.Time, in *struct {
	tagsInput
	TagKeys []string
},
) (any, error) {
	r, err := s.tagged(in.tagsInput)
	if err == nil {
		r.tags = without(r.tags, in.TagKeys...)
	}
	return struct{}{}, err
}

func (s *Service) listTags(_ time.Time, in *tagsInput) (any, error) {
	r, err := s.tagged(*in)
	if err != nil {
		return nil, err
	}
	return struct{ Tags []tag }{append([]tag{}, r.tags...)}, nil
}
