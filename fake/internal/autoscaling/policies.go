package autoscaling

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const maxPolicies = 50

// The types of policy. The last is only stored: it needs days of metrics.
const (
	simpleScaling     = "SimpleScaling"
	stepScaling       = "StepScaling"
	targetTracking    = "TargetTrackingScaling"
	predictiveScaling = "PredictiveScaling"
)

func newPolicy() *types.ScalingPolicy {
	return &types.ScalingPolicy{
		PolicyType: aws.String(simpleScaling), Enabled: aws.Bool(true),
		Alarms: []types.Alarm{}, StepAdjustments: []types.StepAdjustment{},
	}
}

func putPolicy(c *call, g *group, in *sdk.PutScalingPolicyInput) (*sdk.PutScalingPolicyOutput, error) {
	policy := newPolicy()
	overlay(policy, in)
	//nolint:staticcheck // old clients send the deprecated member
	policy.MinAdjustmentMagnitude = cmp.Or(in.MinAdjustmentMagnitude, in.MinAdjustmentStep)
	if err := cmp.Or(checkPolicy(policy), c.checkLabels(g, policy)); err != nil {
		return nil, c.word(g, nil, err)
	}
	if *policy.PolicyType == stepScaling {
		policy.MetricAggregationType = cmp.Or(policy.MetricAggregationType, aws.String("Average"))
	}
	if err := c.storePolicy(c.Now, g, policy); err != nil {
		return nil, c.word(g, nil, err)
	}
	return &sdk.PutScalingPolicyOutput{PolicyARN: policy.PolicyARN, Alarms: policy.Alarms}, nil
}

// storePolicy gives a policy that has been checked its ARN and alarms, and puts it in place of any with its name.
func (s *Service) storePolicy(now time.Time, g *group, policy *types.ScalingPolicy) error {
	name := *policy.PolicyName
	existing, exists := g.policies[name]
	if !exists && len(g.policies) >= maxPolicies {
		return texts.PolicyLimit.Err(maxPolicies)
	}
	if *policy.PolicyType != targetTracking {
		s.stopTracking(now, g, name)
	} else if err := s.track(now, g, policy); err != nil {
		return err
	}
	policy.PolicyARN = cmp.Or(existing.PolicyARN,
		aws.String(s.arn("scalingPolicy:%s:autoScalingGroupName/%s:policyName/%s", uuid(s.newKey(name)), g.name, name)))
	policy.AutoScalingGroupName = &g.name
	api.Put(&g.policies, name, *policy)
	return nil
}

func toPolicy(p *types.ScalingPolicy) capacity.ScalingPolicy {
	return capacity.ScalingPolicy{
		Name: *p.PolicyName, Adjustment: capacity.Adjustment(aws.ToString(p.AdjustmentType)),
		Amount: toInt(p.ScalingAdjustment), MinMagnitude: toInt(p.MinAdjustmentMagnitude),
		Cooldown: optional(p.Cooldown, duration), Warmup: optional(p.EstimatedInstanceWarmup, duration),
		Steps: api.Each(p.StepAdjustments, func(step types.StepAdjustment) capacity.Step {
			return capacity.Step{
				Lower:  api.ValueOr(step.MetricIntervalLowerBound, math.Inf(-1)),
				Upper:  api.ValueOr(step.MetricIntervalUpperBound, math.Inf(+1)),
				Amount: toInt(step.ScalingAdjustment),
			}
		}),
	}
}

// policy finds the policy that a write names, by its name or its ARN.
func (c *call) policy(groupName *string, nameOrARN string) (*group, *types.ScalingPolicy, error) {
	if _, rest, isARN := strings.Cut(nameOrARN, ":autoScalingGroupName/"); isARN && groupName == nil {
		name, _, _ := strings.Cut(rest, ":")
		groupName = &name
	}
	if groupName == nil {
		return nil, nil, texts.PolicyNeedsGroup.Err()
	}
	g, err := c.groupToChange(*groupName)
	if err != nil {
		return nil, nil, err
	}
	for name, policy := range g.policies {
		if name == nameOrARN || *policy.PolicyARN == nameOrARN {
			return g, &policy, nil
		}
	}
	return nil, nil, texts.PolicyNotFound.Err(nameOrARN)
}

func deletePolicy(c *call, in *sdk.DeletePolicyInput) error {
	g, policy, err := c.policy(in.AutoScalingGroupName, *in.PolicyName)
	if err != nil {
		return err
	}
	delete(g.policies, *policy.PolicyName)
	c.stopTracking(c.Now, g, *policy.PolicyName)
	return nil
}

func executePolicy(c *call, in *sdk.ExecutePolicyInput) error {
	g, policy, err := c.policy(in.AutoScalingGroupName, *in.PolicyName)
	if err != nil {
		return err
	}
	switch kind := *policy.PolicyType; {
	case kind == targetTracking:
		return texts.PolicyNotExecutable.Err(kind)
	case kind == predictiveScaling:
		return query.Unmodelled("the execution of a %s policy, which needs CloudWatch", kind)
	case !*policy.Enabled:
		return texts.PolicyDisabled.Err(*policy.PolicyName)
	case kind == stepScaling && in.MetricValue == nil:
		return texts.PolicyNeedsMetric.Err()
	case kind == stepScaling && in.BreachThreshold == nil:
		return texts.PolicyNeedsThreshold.Err()
	case kind == simpleScaling && (in.MetricValue != nil || in.BreachThreshold != nil):
		return texts.PolicyNotForExecution.Err("MetricValue and BreachThreshold", stepScaling)
	case kind == stepScaling && aws.ToBool(in.HonorCooldown):
		return texts.PolicyNotForExecution.Err("HonorCooldown", simpleScaling)
	}
	return c.send(g, nil, capacity.ExecutePolicy{
		Policy: toPolicy(policy), Breach: aws.ToFloat64(in.MetricValue) - aws.ToFloat64(in.BreachThreshold),
		HonorCooldown: aws.ToBool(in.HonorCooldown),
	})
}

func describePolicies(c *call, in *sdk.DescribePoliciesInput) (*sdk.DescribePoliciesOutput, error) {
	views, groupErr := c.groupsToRead(in.AutoScalingGroupName)
	p, err := c.pager(in.NextToken, in.MaxRecords, usualPages)
	err = cmp.Or(err, groupErr, checkCount("policy names", in.PolicyNames, maxNames), checkPolicyTypes(in.PolicyTypes...))
	if err != nil {
		return nil, err
	}
	found := map[string]types.ScalingPolicy{}
	for _, v := range views {
		g := v.group
		for name, policy := range g.policies {
			named := selects(in.PolicyNames, name) || selects(in.PolicyNames, *policy.PolicyARN)
			if named && selects(in.PolicyTypes, *policy.PolicyType) {
				found[joinKey(g.name, name)] = policy
			}
		}
	}
	records, token := pageOf(p, found)
	return &sdk.DescribePoliciesOutput{ScalingPolicies: records, NextToken: token}, nil
}

// FireAlarm runs a group's stored policy as an alarm would. Its refusals are package capacity's.
func (s *Service) FireAlarm(now time.Time, groupName, policyName, alarm string, breach float64) error {
	g := s.groups[groupName]
	if g == nil {
		return capacity.ErrNotFound
	}
	switch policy, ok := g.policies[policyName]; {
	case !ok:
		return fmt.Errorf("%w: it has no policy %q", capacity.ErrNotFound, policyName)
	case *policy.PolicyType != simpleScaling && *policy.PolicyType != stepScaling:
		return fmt.Errorf("%w: %s is a %s policy, which follows a metric", capacity.ErrInvalid, policyName, *policy.PolicyType)
	case math.IsNaN(breach):
		return fmt.Errorf("%w: the breach is not a number", capacity.ErrInvalid)
	case !*policy.Enabled:
		return nil
	default:
		return s.apply(now, g, nil, capacity.ExecutePolicy{Policy: toPolicy(&policy), Breach: breach, Alarm: alarm})
	}
}
