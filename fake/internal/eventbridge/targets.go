package eventbridge

import (
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/asgkit/asgkit/fake/internal/api"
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

type targetList struct{ Targets []target }

// Validate refuses a target that is not a queue.
func (in targetList) Validate() error {
	return api.CheckEach(in.Targets, func(t target) error {
		parts, err := arn.Parse(t.ARN)
		if err != nil {
			return texts.EventsInvalid.Err("Targets.Arn", "an ARN")
		}
		return api.UnmodelledIf(parts.Service != "sqs", "the target %s, or any but a queue", query.Quote(t.ARN))
	})
}

// noneFailed is the reply to PutTargets and RemoveTargets, which fail as a whole or not at all.
func noneFailed() any { return map[string]any{"FailedEntryCount": 0, "FailedEntries": []any{}} }

func (c call) putTargets(r *rule, in *targetList) (any, error) {
	const maxTargets = 5
	targets := maps.Clone(r.targets)
	for _, t := range in.Targets {
		api.Put(&targets, t.ID, t)
	}
	if len(targets) > maxTargets {
		return nil, texts.EventsLimit.Err()
	}
	r.targets = targets
	c.subscribe(c.Now)
	return noneFailed(), nil
}

func (call) removeTargets(r *rule, in *struct{ IDs []string }) (any, error) {
	for _, id := range in.IDs {
		delete(r.targets, id)
	}
	return noneFailed(), nil
}

func (c call) listTargets(r *rule, _ *api.None) (any, error) {
	return page(c, "Targets", api.Sorted(r.targets, nil), func(t target) target { return t })
}

func (c call) listRuleNames(in *struct{ TargetARN string }) (any, error) {
	rules := api.Sorted(c.rules, func(r *rule) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(r.targets)), func(t target) bool { return t.ARN == in.TargetARN })
	})
	return page(c, "RuleNames", rules, func(r *rule) string { return r.Name })
}
