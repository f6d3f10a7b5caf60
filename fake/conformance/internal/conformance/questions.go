package conformance

import (
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

const (
	open    = true
	settled = false

	// unknownID is an id in no group.
	unknownID = "i-0123456789abcdef0"
	// reaction is longer than any group has been seen to take over a change (SET-09).
	reaction = 2 * time.Minute
)

// scenarios are in order of how much their answers matter.
var scenarios = []scenario{
	repeatedTerminate, lateDecrement, batchTerminate, pendingTerminate, standby, weighted,
	deletion, deletionOfPending, pendingScaleIn, launchOnRequest, sizes,
}

var repeatedTerminate = scenario{capacity.Size{Desired: 2, Max: 2}, capacity.OnTerminate, []question{
	{"TERM-06", open, "Terminate with decrement, repeated while the instance is leaving", func(p *probe) Answer {
		p.must(p.terminate(p.ids[0], withDecrement)())
		p.awaitState(p.ids[0], capacity.TerminatingWait)
		return p.try(p.terminate(p.ids[0], withDecrement))
	}},
	{"TERM-05", open, "The activity that the repeat returned", func(p *probe) Answer {
		if aws.ToString(p.replies[0].ActivityId) == aws.ToString(p.replies[1].ActivityId) {
			return p.activity(p.replies[1]).and("the first call's id")
		}
		return p.activity(p.replies[1]).and("not the first call's id")
	}},
	{"TERM-02", settled, "The activity that the first call returned", func(p *probe) Answer { return p.activity(p.replies[0]) }},
}}

var lateDecrement = scenario{capacity.Size{Desired: 1, Max: 1}, capacity.OnTerminate, []question{
	{"TERM-01", settled, "Terminate without decrement", func(p *probe) Answer {
		return p.try(p.terminate(p.ids[0], withoutDecrement))
	}},
	{"HOOK-08", settled, "The replacement, while the old instance waits on its hook", func(p *probe) Answer {
		p.wait(reaction)
		g := p.group()
		return Answer{Behaviour: fmt.Sprintf("%d listed; the old one is %s", len(g.Instances), stateOf(g, p.ids[0]))}
	}},
	{"TERM-07", open, "Terminate with decrement, of an instance that is leaving for another reason", func(p *probe) Answer {
		return p.try(p.terminate(p.ids[0], withDecrement))
	}},
}}

var batchTerminate = scenario{capacity.Size{Min: 1, Desired: 2, Max: 2}, "", []question{
	{"TERM-04", settled, "Terminate of an id in no group", func(p *probe) Answer {
		return p.try(p.terminate(unknownID, withDecrement))
	}},
	{"TERM-16", open, "A batch terminate of a member and an id in no group", func(p *probe) Answer {
		return p.try(p.terminateBatch(p.ids[0], unknownID))
	}},
	{"TERM-16", open, "A batch terminate that would cross min", func(p *probe) Answer {
		return p.try(p.terminateBatch(p.ids...))
	}},
	{"TERM-16", open, "A batch terminate that names one instance twice", func(p *probe) Answer {
		return p.try(p.terminateBatch(p.ids[0], p.ids[0]))
	}},
	{"TERM-03", settled, "Terminate with decrement at min", func(p *probe) Answer {
		p.must(p.update(update{MinSize: p.group().DesiredCapacity})())
		return p.try(p.terminate(p.ids[1], withDecrement))
	}},
}}

var pendingTerminate = scenario{capacity.Size{Desired: 1, Max: 1}, capacity.OnLaunch, []question{
	{"MOVE-13", settled, "EnterStandby of a pending instance", func(p *probe) Answer { return p.try(p.enterStandby(p.ids[0])) }},
	{"TERM-09", open, "Terminate with decrement, of a pending instance", func(p *probe) Answer {
		return p.try(p.terminate(p.ids[0], withDecrement))
	}},
}}

var standby = scenario{capacity.Size{Desired: 2, Max: 2}, "", []question{
	{"MOVE-12", settled, "EnterStandby with decrement", func(p *probe) Answer { return p.try(p.enterStandby(p.ids[0])) }},
	{"MOVE-16", open, "ExitStandby past max", func(p *probe) Answer {
		p.awaitState(p.ids[0], capacity.Standby)
		p.must(p.update(update{MaxSize: number(1)})())
		return p.try(write(p, p.writer.ExitStandby,
			&autoscaling.ExitStandbyInput{AutoScalingGroupName: &p.name, InstanceIds: p.ids[:1]}))
	}},
	{"TERM-11", open, "Terminate with decrement, of an instance in standby", func(p *probe) Answer {
		return p.try(p.terminate(p.ids[0], withDecrement))
	}},
}}

var weighted = scenario{capacity.Size{Desired: 1, Max: 2}, "", []question{
	{"TERM-19", open, "Terminate with decrement, of an instance of weight 2", func(p *probe) Answer {
		policy := &types.LaunchTemplate{
			LaunchTemplateSpecification: &types.LaunchTemplateSpecification{LaunchTemplateName: &p.template},
		}
		if listed := p.group().Instances; len(listed) > 0 {
			policy.Overrides = []types.LaunchTemplateOverrides{{InstanceType: listed[0].InstanceType, WeightedCapacity: aws.String("2")}}
		}
		p.must(p.update(update{
			DesiredCapacity: number(2), MixedInstancesPolicy: &types.MixedInstancesPolicy{LaunchTemplate: policy},
		})())
		p.await("the instance to weigh 2", func(g *types.AutoScalingGroup) bool {
			return len(g.Instances) == 1 && aws.ToString(g.Instances[0].WeightedCapacity) == "2"
		})
		return p.try(p.terminate(p.ids[0], withDecrement))
	}},
}}

var deletion = scenario{capacity.Size{Min: 1, Desired: 1, Max: 2}, capacity.OnTerminate, []question{
	{"DEL-01", settled, "Delete of a group with an instance", func(p *probe) Answer { return p.try(p.deleteGroup(withoutForce)) }},
	{"DEL-05", open, "Force delete of a group of size 1/1/2", func(p *probe) Answer { return p.try(p.deleteGroup(withForce)) }},
	{"DEL-10", settled, "The termination hook after a force delete", func(p *probe) Answer { return p.fateOf(p.ids[0]) }},
	{"DEL-07", settled, "Update during deletion", func(p *probe) Answer { return p.try(p.update(update{MaxSize: number(1)})) }},
	{"DEL-09", open, "SetDesiredCapacity during deletion", func(p *probe) Answer { return p.try(p.setDesired(0)) }},
	{"DEL-09", open, "Terminate with decrement during deletion", func(p *probe) Answer {
		return p.try(p.terminate(p.ids[0], withDecrement))
	}},
	{"DEL-09", open, "Terminate without decrement during deletion", func(p *probe) Answer {
		return p.try(p.terminate(p.ids[0], withoutDecrement))
	}},
	{"DEL-09", open, "Delete without force during deletion", func(p *probe) Answer {
		return p.outcome(p.deleteGroup(withoutForce)())
	}},
	{"DEL-09", settled, "Force delete, repeated", func(p *probe) Answer { return p.outcome(p.deleteGroup(withForce)()) }},
}}

var deletionOfPending = scenario{capacity.Size{Desired: 1, Max: 1}, capacity.OnLaunch, []question{
	{"DEL-10", open, "An instance that waits on a launch hook, after a force delete", func(p *probe) Answer {
		p.must(p.deleteGroup(withForce)())
		return p.fateOf(p.ids[0])
	}},
}}

var pendingScaleIn = scenario{capacity.Size{Desired: 1, Max: 2}, capacity.OnLaunch, []question{
	{"PICK-11", open, "An instance in service, after a scale-in by age beside a newer, pending one", func(p *probe) Answer {
		p.must(write(p, p.writer.CompleteLifecycleAction, &autoscaling.CompleteLifecycleActionInput{
			AutoScalingGroupName: &p.name, InstanceId: &p.ids[0],
			LifecycleHookName: aws.String(hookName), LifecycleActionResult: aws.String(string(capacity.Continue)),
		})())
		p.awaitState(p.ids[0], capacity.InService)
		p.must(p.update(update{DesiredCapacity: number(2), TerminationPolicies: []string{asg.PolicyOldestInstance}})())
		p.await("a second instance", func(g *types.AutoScalingGroup) bool { return len(idsIn(g, capacity.PendingWait)) == 1 })
		p.must(p.setDesired(1)())
		return p.fateOf(p.ids[0]).and(fmt.Sprint(len(idsIn(p.group(), capacity.PendingWait)), " pending"))
	}},
}}

var launchOnRequest = scenario{capacity.Size{Max: 1}, "", []question{
	{"SYNC-05", open, "LaunchInstances of one instance", func(p *probe) Answer { return p.try(p.launch("-1")) }},
	{"SYNC-03", settled, "LaunchInstances, repeated with its token", func(p *probe) Answer { return p.try(p.launch("-1")) }},
	{"SYNC-05", open, "LaunchInstances past max", func(p *probe) Answer { return p.try(p.launch("-2")) }},
}}

// These cost nothing: Launch is suspended before desired rises.
var sizes = scenario{capacity.Size{Max: 4}, "", []question{
	{"SET-02", settled, "SetDesiredCapacity above max", func(p *probe) Answer {
		p.must(write(p, p.writer.SuspendProcesses, &autoscaling.SuspendProcessesInput{
			AutoScalingGroupName: &p.name, ScalingProcesses: []string{string(capacity.ProcessLaunch)},
		})())
		return p.try(p.setDesired(5))
	}},
	{"SET-04", settled, "SetDesiredCapacity below zero", func(p *probe) Answer { return p.try(p.setDesired(-1)) }},
	{"GRP-09", settled, "Update of min, from 0/0/4 to 3", func(p *probe) Answer {
		return p.try(p.update(update{MinSize: number(3)}))
	}},
	{"SET-03", settled, "SetDesiredCapacity below min", func(p *probe) Answer { return p.try(p.setDesired(2)) }},
	{"GRP-02", settled, "Update of desired below min", func(p *probe) Answer {
		return p.try(p.update(update{DesiredCapacity: number(2)}))
	}},
	{"GRP-03", settled, "Update of min above max", func(p *probe) Answer { return p.try(p.update(update{MinSize: number(5)})) }},
	{"GRP-10", settled, "Update of the bounds, from 3/3/4 to 0 and 1", func(p *probe) Answer {
		return p.try(p.update(update{MinSize: number(0), MaxSize: number(1)}))
	}},
	{"GRP-05", open, "Update of max below zero", func(p *probe) Answer { return p.try(p.update(update{MaxSize: number(-1)})) }},
	{"GRP-07", settled, "Create with a name in use", func(p *probe) Answer {
		return p.outcome(p.create(p.newGroup(p.name, capacity.Size{})))
	}},
	{"GRP-14", open, "Create with a colon in the name", func(p *probe) Answer {
		return p.outcome(p.create(p.newGroup(p.name+":x", capacity.Size{})))
	}},
	{"MOVE-19", open, "EnterStandby with 21 ids", func(p *probe) Answer {
		ids := make([]string, 21)
		for n := range ids {
			ids[n] = fmt.Sprintf("i-%017x", n+1)
		}
		return p.try(p.enterStandby(ids...))
	}},
	{"SCHD-03", open, "A scheduled action that sets desired above max", (*probe).scheduleAboveMax},
	{"DEL-18", open, "Delete of a group with desired 1 and no instance", func(p *probe) Answer {
		return p.outcome(p.deleteGroup(withoutForce)())
	}},
}}

func (p *probe) scheduleAboveMax() Answer {
	before, name := p.group(), aws.String("above-max")
	p.must(write(p, p.writer.PutScheduledUpdateGroupAction, &autoscaling.PutScheduledUpdateGroupActionInput{
		AutoScalingGroupName: &p.name, ScheduledActionName: name, Recurrence: aws.String("* * * * *"), DesiredCapacity: number(2),
	})())
	p.wait(2 * reaction)
	p.must(write(p, p.writer.DeleteScheduledAction,
		&autoscaling.DeleteScheduledActionInput{AutoScalingGroupName: &p.name, ScheduledActionName: name})())
	activity := p.latestActivity()
	text := p.scrub(aws.ToString(activity.StatusMessage))
	return Answer{Behaviour: fmt.Sprintf("activity %q", activity.StatusCode), Text: text}.and(moves(before, p.group()))
}

func (p *probe) activity(a types.Activity) Answer {
	if a.ActivityId == nil {
		return Answer{Behaviour: "none"}
	}
	status := fmt.Sprintf("%s at %d%%", a.StatusCode, aws.ToInt32(a.Progress))
	return Answer{Behaviour: status, Text: p.scrub(aws.ToString(a.Cause))}
}

// fateOf waits for the group to act, and answers with what has become of the instance.
func (p *probe) fateOf(id string) Answer {
	p.wait(reaction)
	switch state := stateOf(p.group(), id); state {
	case capacity.Gone, capacity.Terminating, capacity.TerminatingProceed:
		return Answer{Behaviour: "ended"}
	default:
		return Answer{Behaviour: "held in " + string(state)}
	}
}
