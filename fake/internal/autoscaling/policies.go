package autoscaling

import (
	"cmp"
	"math"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/query"
)

const mostPolicies = 50

// The types of policy. The last two are only stored: they need CloudWatch.
const (
	simpleScaling     = "SimpleScaling"
	stepScaling       = "StepScaling"
	targetTracking    = "TargetTrackingScaling"
	predictiveScaling = "PredictiveScaling"
)

func putPolicy(c *call, in *sdk.PutScalingPolicyInput) (*sdk.PutScalingPolicyOutput, error) {
	g, err := c.groupToChange(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	name := *in.PolicyName
	policy := types.ScalingPolicy{
		PolicyType: aws.String(simpleScaling), Enabled: aws.Bool(true),
		Alarms: []types.Alarm{}, StepAdjustments: []types.StepAdjustment{},
	}
	overlay(&policy, in)
	//nolint:staticcheck // old clients send the deprecated member
	policy.MinAdjustmentMagnitude = cmp.Or(in.MinAdjustmentMagnitude, in.MinAdjustmentStep)
	if err := checkPolicy(&policy); err != nil {
		return nil, c.word(g, nil, err)
	}
	if *policy.PolicyType == stepScaling {
		policy.MetricAggregationType = cmp.Or(policy.MetricAggregationType, aws.String("Average"))
	}
	existing, exists := g.policies[name]
	if !exists && len(g.policies) >= mostPolicies {
		return nil, limitExceeded("A group can have at most %d scaling policies.", mostPolicies)
	}
	policy.PolicyARN = cmp.Or(existing.PolicyARN,
		aws.String(c.arn("scalingPolicy:%s:autoScalingGroupName/%s:policyName/%s", uuid(c.newKey(name)), g.name, name)))
	put(&g.policies, name, policy)
	return &sdk.PutScalingPolicyOutput{PolicyARN: policy.PolicyARN, Alarms: policy.Alarms}, nil
}

func checkPolicy(p *types.ScalingPolicy) error {
	switch kind := *p.PolicyType; {
	case kind == simpleScaling && (p.ScalingAdjustment == nil || len(p.StepAdjustments) > 0):
		return invalid("A SimpleScaling policy needs a ScalingAdjustment, and takes no StepAdjustments.")
	case kind == stepScaling && len(p.StepAdjustments) == 0:
		return invalid("You should specify at least one StepAdjustment with a StepScaling policy.")
	case kind == simpleScaling, kind == stepScaling:
		return toPolicy(p).Validate()
	case kind == targetTracking && p.TargetTrackingConfiguration == nil:
		return invalid("A TargetTrackingScaling policy needs a TargetTrackingConfiguration.")
	case kind == predictiveScaling && p.PredictiveScalingConfiguration == nil:
		return invalid("A PredictiveScaling policy needs a PredictiveScalingConfiguration.")
	case kind != targetTracking && kind != predictiveScaling:
		return invalid("PolicyType must be %s, %s, %s or %s, not %s.",
			simpleScaling, stepScaling, targetTracking, predictiveScaling, query.Quote(kind))
	}
	return nil
}

func toPolicy(p *types.ScalingPolicy) capacity.ScalingPolicy {
	return capacity.ScalingPolicy{
		Name: *p.PolicyName, Adjustment: capacity.Adjustment(aws.ToString(p.AdjustmentType)),
		Amount: toInt(p.ScalingAdjustment), MinMagnitude: toInt(p.MinAdjustmentMagnitude),
		Cooldown: optionalDuration(p.Cooldown), Warmup: optionalDuration(p.EstimatedInstanceWarmup),
		Steps: each(p.StepAdjustments, func(step types.StepAdjustment) capacity.Step {
			return capacity.Step{
				Lower:  *cmp.Or(step.MetricIntervalLowerBound, aws.Float64(math.Inf(-1))),
				Upper:  *cmp.Or(step.MetricIntervalUpperBound, aws.Float64(math.Inf(+1))),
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
		return nil, nil, invalid("AutoScalingGroupName is required unless PolicyName is an ARN.")
	}
	g, err := c.groupToChange(groupName)
	if err != nil {
		return nil, nil, err
	}
	for name, policy := range g.policies {
		if name == nameOrARN || *policy.PolicyARN == nameOrARN {
			return g, &policy, nil
		}
	}
	return nil, nil, invalid("Policy %s not found", nameOrARN)
}

func deletePolicy(c *call, in *sdk.DeletePolicyInput) error {
	g, policy, err := c.policy(in.AutoScalingGroupName, *in.PolicyName)
	if err == nil {
		delete(g.policies, *policy.PolicyName)
	}
	return err
}

func executePolicy(c *call, in *sdk.ExecutePolicyInput) error {
	g, policy, err := c.policy(in.AutoScalingGroupName, *in.PolicyName)
	if err != nil {
		return err
	}
	switch kind := *policy.PolicyType; {
	case kind != simpleScaling && kind != stepScaling:
		return query.Unmodelled("the execution of a %s policy, which needs CloudWatch", kind)
	case !*policy.Enabled:
		return invalid("Policy %s is disabled.", *policy.PolicyName)
	case kind == stepScaling && in.MetricValue == nil:
		return invalid("Metric value must be specified for policy type StepScaling")
	case kind == stepScaling && in.BreachThreshold == nil:
		return invalid("Breach threshold must be specified for policy type StepScaling")
	}
	return c.sendTo(g, nil, capacity.ExecutePolicy{
		Policy: toPolicy(policy), Breach: aws.ToFloat64(in.MetricValue) - aws.ToFloat64(in.BreachThreshold),
		HonorCooldown: aws.ToBool(in.HonorCooldown),
	})
}

func describePolicies(c *call, in *sdk.DescribePoliciesInput) (*sdk.DescribePoliciesOutput, error) {
	views, groupErr := c.groupsToRead(in.AutoScalingGroupName)
	p, err := c.pager(in.NextToken, in.MaxRecords, usualPages)
	if err := cmp.Or(err, groupErr, checkCount("policy names", in.PolicyNames, mostNames)); err != nil {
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
	out := &sdk.DescribePoliciesOutput{}
	out.ScalingPolicies, out.NextToken = pageOf(p, found)
	return out, nil
}
