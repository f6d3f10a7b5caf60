package autoscaling

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

func putHook(c *call, g *group, in *sdk.PutLifecycleHookInput) error {
	var hook types.LifecycleHook
	if existing := g.view().describeHooks([]string{*in.LifecycleHookName}); len(existing) > 0 {
		hook = existing[0]
	}
	overlay(&hook, in)
	checked := hook
	if sent := cmp.Or(in.NotificationTargetARN, in.RoleARN); aws.ToString(sent) == "" { // it keeps or clears the target
		checked.NotificationTargetARN, checked.RoleARN = nil, nil
	}
	if err := c.checkHook(checked); err != nil {
		return err
	}
	if err := c.send(g, nil, asg.Put[capacity.Hook]{Value: toHook(hook)}); err != nil {
		return err
	}
	hook.NotificationTargetARN = optionalString(aws.ToString(hook.NotificationTargetARN))
	api.Put(&g.hooks, *in.LifecycleHookName, hook)
	c.notifier.sendTest(c.Now, g, in.NotificationTargetARN)
	return nil
}

// checkHook refuses what package capacity would word differently, take for "not given", or knows nothing of. It takes as
// given a well-formed target that the cloud never knew (NOTE-02, NOTE-03).
func (c *call) checkHook(hook types.LifecycleHook) error {
	h, target, role := toHook(hook), aws.ToString(hook.NotificationTargetARN), aws.ToString(hook.RoleARN)
	parts, malformed := arn.Parse(target)
	return cmp.Or(
		texts.HookTransition.If(hook.LifecycleTransition != nil && h.On != capacity.OnLaunch && h.On != capacity.OnTerminate),
		texts.HookDefaultResult.If(hook.DefaultResult != nil && h.Default != capacity.Continue && h.Default != capacity.Abandon),
		texts.HookTimeout.If(hook.HeartbeatTimeout != nil && (*hook.HeartbeatTimeout < 30 || *hook.HeartbeatTimeout > 7200)),
		texts.HookNeedsTarget.If(target == "" && role != ""),
		texts.HookTargetNotARN.If(target != "" && malformed != nil),
		texts.HookFunctionWithRole.If(parts.Service == "lambda" && role != ""),
		texts.HookNeedsRole.If(target != "" && parts.Service != "lambda" && role == ""),
		texts.HookTestFailed.If(strings.HasSuffix(target, ".fifo") || c.notifier.queues.Deleted(target), target, role),
	)
}

func toHook(hook types.LifecycleHook) capacity.Hook {
	return capacity.Hook{
		Name: *hook.LifecycleHookName, On: capacity.Transition(aws.ToString(hook.LifecycleTransition)),
		Timeout: duration(hook.HeartbeatTimeout), Default: capacity.Result(aws.ToString(hook.DefaultResult)),
	}
}

func deleteHook(c *call, g *group, in *sdk.DeleteLifecycleHookInput) error {
	err := c.send(g, nil, asg.Remove[capacity.Hook]{Name: *in.LifecycleHookName})
	if err == nil {
		delete(g.hooks, *in.LifecycleHookName)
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
	return nil, texts.HookGroupNotFound.Err(name)
}

func (v *view) describeHooks(names []string) []types.LifecycleHook {
	g := v.group
	hooks := slices.DeleteFunc(v.core.Hooks(), func(hook capacity.Hook) bool { return !selects(names, hook.Name) })
	return api.Each(hooks, func(hook capacity.Hook) types.LifecycleHook {
		out := g.hooks[hook.Name]
		out.AutoScalingGroupName, out.LifecycleHookName = &g.name, &hook.Name
		out.LifecycleTransition, out.DefaultResult = aws.String(string(hook.On)), aws.String(string(hook.Default))
		out.HeartbeatTimeout, out.GlobalTimeout = seconds(hook.Timeout), seconds(hook.MaxWait())
		return out
	})
}

func completeAction(c *call, g *group, in *sdk.CompleteLifecycleActionInput) error {
	return c.send(g, nil, capacity.CompleteAction{
		Hook: *in.LifecycleHookName, InstanceID: aws.ToString(in.InstanceId), Token: aws.ToString(in.LifecycleActionToken),
		Result: capacity.Result(*in.LifecycleActionResult),
	})
}

func recordHeartbeat(c *call, g *group, in *sdk.RecordLifecycleActionHeartbeatInput) error {
	return c.send(g, nil, asg.Heartbeat{
		Hook: *in.LifecycleHookName, InstanceID: aws.ToString(in.InstanceId), Token: aws.ToString(in.LifecycleActionToken),
	})
}
