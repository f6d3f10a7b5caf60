package autoscaling

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
)

func putHook(c *call, in *sdk.PutLifecycleHookInput) error {
	g, err := c.groupToChange(in.AutoScalingGroupName)
	if err != nil {
		return err
	}
	var hook types.LifecycleHook
	if existing := g.view().describeHooks([]string{*in.LifecycleHookName}); len(existing) > 0 {
		hook = existing[0]
	}
	overlay(&hook, in)
	if err := checkHook(hook); err != nil {
		return err
	}
	if err := c.sendTo(g, nil, capacity.PutHook{Hook: toHook(hook)}); err != nil {
		return err
	}
	hook.NotificationTargetARN = optionalString(aws.ToString(hook.NotificationTargetARN))
	put(&g.hooks, *in.LifecycleHookName, hook)
	return nil
}

// checkHook refuses the one bad timeout that package capacity would take for "not given".
func checkHook(hook types.LifecycleHook) error {
	if hook.HeartbeatTimeout != nil && *hook.HeartbeatTimeout == 0 {
		return invalid("The heartbeat timeout of hook %s must be from 30 to 7200 seconds, not 0.", *hook.LifecycleHookName)
	}
	return nil
}

func toHook(hook types.LifecycleHook) capacity.Hook {
	return capacity.Hook{
		Name: *hook.LifecycleHookName, On: capacity.Transition(aws.ToString(hook.LifecycleTransition)),
		Timeout: duration(hook.HeartbeatTimeout), Default: capacity.Result(aws.ToString(hook.DefaultResult)),
	}
}

func deleteHook(c *call, in *sdk.DeleteLifecycleHookInput) error {
	err := c.send(in.AutoScalingGroupName, capacity.DeleteHook{Name: *in.LifecycleHookName})
	if err == nil {
		delete(c.groups[*in.AutoScalingGroupName].hooks, *in.LifecycleHookName)
	}
	return err
}

func describeHooks(c *call, in *sdk.DescribeLifecycleHooksInput) (*sdk.DescribeLifecycleHooksOutput, error) {
	name := *in.AutoScalingGroupName
	if v := c.view(name); v != nil {
		return &sdk.DescribeLifecycleHooksOutput{LifecycleHooks: v.describeHooks(in.LifecycleHookNames)}, nil
	}
	if slices.ContainsFunc(c.departed, func(g *group) bool { return g.name == name }) { // NF-10
		return &sdk.DescribeLifecycleHooksOutput{LifecycleHooks: []types.LifecycleHook{}}, nil
	}
	return nil, invalid("Group %s not found", name)
}

func (v *view) describeHooks(names []string) []types.LifecycleHook {
	g := v.group
	hooks := slices.DeleteFunc(v.core.Hooks(), func(hook capacity.Hook) bool { return !selects(names, hook.Name) })
	return each(hooks, func(hook capacity.Hook) types.LifecycleHook {
		out := g.hooks[hook.Name]
		out.AutoScalingGroupName, out.LifecycleHookName = &g.name, &hook.Name
		out.LifecycleTransition, out.DefaultResult = aws.String(string(hook.On)), aws.String(string(hook.Default))
		out.HeartbeatTimeout, out.GlobalTimeout = seconds(hook.Timeout), seconds(hook.MaxWait())
		return out
	})
}

func completeAction(c *call, in *sdk.CompleteLifecycleActionInput) error {
	return c.send(in.AutoScalingGroupName, capacity.CompleteAction{
		Hook: *in.LifecycleHookName, InstanceID: aws.ToString(in.InstanceId), Token: aws.ToString(in.LifecycleActionToken),
		Result: capacity.Result(*in.LifecycleActionResult),
	})
}

func recordHeartbeat(c *call, in *sdk.RecordLifecycleActionHeartbeatInput) error {
	return c.send(in.AutoScalingGroupName, capacity.Heartbeat{
		Hook: *in.LifecycleHookName, InstanceID: aws.ToString(in.InstanceId), Token: aws.ToString(in.LifecycleActionToken),
	})
}

func (c *call) checkHook(hook types.LifecycleHook) error { return checkHook(hook) }

// testTargets sends the test message to the target of each of a new group's hooks (NOTE-01).
func (c *call) testTargets(*group) {}
