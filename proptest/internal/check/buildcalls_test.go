package check_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// operations holds the short names, and those that are not of Auto Scaling. Any other stands for itself.
var operations = map[string]trace.Call{
	"Describe":       {Operation: "DescribeAutoScalingGroups"},
	"SetDesired":     {Operation: "SetDesiredCapacity"},
	"Update":         {Operation: "UpdateAutoScalingGroup"},
	"Create":         {Operation: "CreateAutoScalingGroup"},
	"Delete":         {Operation: "DeleteAutoScalingGroup"},
	"Terminate":      {Operation: "TerminateInstanceInAutoScalingGroup"},
	"Detach":         {Operation: "DetachInstances"},
	"Attach":         {Operation: "AttachInstances"},
	"Suspend":        {Operation: "SuspendProcesses"},
	"Complete":       {Operation: "CompleteLifecycleAction"},
	"Protect":        {Operation: "SetInstanceProtection"},
	"EC2Run":         {Operation: "RunInstances", Service: "ec2"},
	"EC2Stop":        {Operation: "StopInstances", Service: "ec2"},
	"EC2Terminate":   {Operation: "TerminateInstances", Service: "ec2"},
	"ReceiveMessage": {Operation: "ReceiveMessage", Service: "sqs"},
}

// addCall takes "Operation ARGS: EFFECTS", with the effects that come before the reply. In place of a call, "later"
// gives effects of the last write, "later 1" of the first, and "others" those of no call. ARGS are:
//
//	a b                  the instances that it names; with "serving", they take traffic from a load balancer
//	Field=value          a field of the request; see addParams for those that go unasked
//	throttle, crash ...  the faults that it meets
//	refused, unmodelled  AWS refuses it, or the fake does
//	background, run      it comes from a goroutine that the step does not own; in a wait, Run makes it if it is going
//	agent                a second actor makes it
//	in=NAME, in=all      the group that it names, or none
//	slow                 the reply takes a second
//	fallback             the user's own handler answers it
func (b *builder) addCall(s *history.Step, clause string) {
	head, effects, _ := strings.Cut(clause, ":")
	word, args := firstWord(head)
	args, group := cutGroup(args, s.GroupName)
	switch {
	case word == "others":
		b.addEffects(nil, group, effects)
		return
	case word == "later":
		writes := slices.DeleteFunc(slices.Clone(b.Calls), func(c *history.Call) bool { return !c.IsWrite() })
		if len(args) > 0 {
			writes = writes[:number(args[0])]
		}
		b.addEffects(writes[len(writes)-1], group, effects)
		return
	case !unicode.IsUpper(rune(word[0])):
		panic("unknown clause: " + clause)
	}
	call := b.newCall(s, word, group)
	for _, arg := range args {
		b.addArgument(call, arg)
	}
	call.Applied = !call.ReadOnly && call.Status == http.StatusOK && !call.Met(trace.LateWrite)
	b.addParams(call, group, effects)
	b.Add(b.now, history.Send{Call: call})
	b.addShown(call)
	b.addEffects(call, group, effects)
	if slices.Contains(args, "slow") {
		b.now = b.now.Add(duration("1s"))
	}
	b.Add(b.now, history.Reply{Call: call})
}

// addParams has SetDesired send the size that its effects give or, with none, the present one. A Terminate asks for a
// decrement unless it says otherwise, and so does any call that has one.
func (b *builder) addParams(call *history.Call, group, effects string) {
	if call.Operation == "SetDesiredCapacity" && !call.Sent("DesiredCapacity") {
		desired := fmt.Sprint(b.GroupAt(group, b.Last()).Size.Desired)
		if word, args := firstWord(strings.ReplaceAll(effects, ",", " ") + " none"); word == "desired" {
			desired = args[0]
		}
		call.Params.Set("DesiredCapacity", desired)
	}
	if _, highest, ok := strings.Cut(effects, "max "); ok {
		call.Params.Set("MaxSize", highest)
	}
	const field = "ShouldDecrementDesiredCapacity"
	if (call.Operation == operations["Terminate"].Operation || strings.Contains(effects, "decrement")) && !call.Sent(field) {
		call.Params.Set(field, "true")
	}
}

// addShown gives a Describe its reply.
func (b *builder) addShown(call *history.Call) {
	at, position := b.now, b.Last()
	if call.Met(trace.StaleRead) {
		at = at.Add(-b.Lag)
		position = b.PositionAt(at)
	}
	for _, group := range b.Driven {
		named := len(call.Groups) == 0 || call.Groups[0] == group
		if state := b.GroupAt(group, position); call.Operation == "DescribeAutoScalingGroups" && named && state.Exists {
			call.Shown = append(call.Shown, history.Shown{Group: group, Size: state.Size, At: at})
		}
	}
}

func (b *builder) newCall(s *history.Step, name, group string) *history.Call {
	call := &history.Call{
		Call: operations[name], Params: url.Values{}, Process: b.process, Status: http.StatusOK,
		Issued: b.now.Add(-b.held), Place: placeOf(name),
	}
	call.Operation, call.Service = cmp.Or(call.Operation, name), cmp.Or(call.Service, "autoscaling")
	call.ReadOnly = strings.HasPrefix(name, "Describe")
	if group != "all" {
		call.Groups = []string{group}
	}
	if s.Method != "" {
		call.Owner = s
	} else {
		call.FromRun = b.running
	}
	return call
}

func (b *builder) addArgument(call *history.Call, arg string) {
	key, value, isField := strings.Cut(arg, "=")
	switch fault := trace.Verb(arg); {
	case arg == "agent":
		call.SecondActor = true
	case isField:
		call.Params.Set(key, value)
	case fault.IsFault():
		call.Faults = append(call.Faults, fault)
		b.inject(trace.Step{Verb: fault})
		if fault == trace.Throttle || fault == trace.Crash {
			call.Status = http.StatusBadRequest
		}
		b.Current().Crashed = b.Current().Crashed || fault == trace.Crash
	case arg == "refused", arg == "unmodelled":
		call.Status, call.Unmodelled = http.StatusBadRequest, arg == "unmodelled"
	case arg == "background", arg == "run":
		call.Owner, call.FromRun = nil, arg == "run"
	case arg == "serving":
		call.Serving = call.Instances
	case arg == "fallback":
		call.Fallback = true
	case arg == "slow":
	case b.IsInstance(arg):
		call.Instances = append(call.Instances, arg)
	default:
		panic("unknown argument: " + arg)
	}
}

// disturb gives a step of the world its effects.
func (b *builder) disturb(s trace.Step, targets []string, group string) {
	switch desired := b.GroupAt(group, b.Last()).Size.Desired; s.Verb {
	case trace.OtherGrow:
		b.addEffects(nil, group, fmt.Sprint("desired ", desired+s.N))
	case trace.OtherShrink:
		b.addEffects(nil, group, fmt.Sprint("desired ", desired-s.N))
	case trace.OtherRemove:
		b.addEffects(nil, group, "decrement 1, "+targets[0]+" Terminating")
	case trace.Interrupt:
		b.addEffects(nil, group, targets[0]+" terminated")
	default:
	}
}

// addEffects takes a list of these, with commas between them:
//
//	desired 2, max 9          a change of size
//	decrement 1, increment 1  one that goes with the instance that is changed next
//	a Standby, a stopped      an instance's state, its machine's, "unhealthy" or "protected", or several of these
//	picks a b                 a scale-in begins to terminate them
//	hook a continued          the end of a wait on the hook "terminate"; or "timed-out", and with "launch" on that one
//	deleting, deleted         the start and the end of the group's deletion
//	activity launch-failed    an activity that fails for lack of capacity; or "failed" otherwise, or "done"
//	drain a                   Env.Drain, by another goroutine
//	others: ...               the rest are the effects of no call
func (b *builder) addEffects(by *history.Call, group, effects string) {
	if own, others, found := strings.Cut(effects, ", others:"); found {
		b.addEffects(by, group, own)
		b.addEffects(nil, group, others)
		return
	}
	if strings.TrimSpace(effects) == "" {
		return
	}
	add := func(e capacity.Event) { b.Add(b.now, &history.Event{Group: group, Event: e, By: by}) }
	var cause *capacity.Cause
	for _, effect := range split(effects, ",") {
		size := b.GroupAt(group, b.Last()).Size
		resize := capacity.Resized{At: b.now, From: size, To: size, Reason: capacity.ReasonSetDesired}
		if by != nil {
			resize.Actor = "controller"
		}
		switch word, args := firstWord(effect); word {
		case "desired":
			resize.To.Desired = number(args[0])
		case "max":
			resize.To.Max = number(args[0])
		case "decrement", "increment":
			resize.To.Desired += map[string]int{"decrement": -1, "increment": 1}[word] * number(args[0])
			resize.Reason = capacity.ReasonRequest
			cause = &capacity.Cause{Reason: resize.Reason, At: b.now, From: size.Desired, To: resize.To.Desired}
		case "deleting":
			resize.To, resize.Reason = capacity.Size{}, capacity.ReasonDelete
		case "deleted":
			add(asg.Deleted{At: b.now})
		case "activity":
			add(capacity.Activity{At: b.now, Failure: activityFailures[args[0]]})
		case "drain":
			b.Add(b.now, history.Drain{ID: args[0]})
		case "hook":
			add(b.hookEnded(args))
		case "picks":
			units := size.Desired - b.Shortfall(group, b.Last())
			scaleIn := &capacity.Cause{Reason: capacity.ReasonScaleIn, At: b.now, From: units, Resizes: b.unfollowed[group]}
			for _, id := range args {
				b.change(by, group, scaleIn, id, []string{"Terminating"})
			}
		default:
			b.change(by, group, cause, word, args)
			cause = nil
		}
		if resize.To != size {
			add(resize)
			b.unfollowed[group] = append(b.unfollowed[group], resize)
		} else if b.Shortfall(group, b.Last()) == 0 {
			b.unfollowed[group] = nil
		}
	}
}

var activityFailures = map[string]*capacity.LaunchFailure{"failed": nil, "launch-failed": {}}

func (b *builder) hookEnded(args []string) capacity.HookEnded {
	action := capacity.LifecycleAction{InstanceID: args[0], Hook: "terminate", On: capacity.OnTerminate}
	if slices.Contains(args, "launch") {
		action.Hook, action.On = "launch", capacity.OnLaunch
	}
	return capacity.HookEnded{At: b.now, Action: action, Result: capacity.Continue, TimedOut: args[1] == "timed-out"}
}

// change without a cause gives the one that the call has given the instance before, or else that of a request.
func (b *builder) change(by *history.Call, group string, cause *capacity.Cause, id string, words []string) {
	last := b.InstanceAt(id, b.Last())
	i, from := last.Instance, last.State
	switch {
	case cause != nil || by == nil:
	case by == last.By() && last.Change != nil:
		cause = last.Change.Event.(capacity.InstanceChanged).Cause
	default:
		cause = &capacity.Cause{Reason: capacity.ReasonRequest, At: b.now}
	}
	i.ID, i.Weight, i.Machine = id, cmp.Or(i.Weight, 1), cmp.Or(i.Machine, capacity.MachineRunning)
	for _, word := range words {
		switch state := capacity.State(word); {
		case word == "Gone":
			i.State = capacity.Gone
		case state.IsKnown():
			i.State = state
		case word == "unhealthy":
			i.Unhealthy = true
		case word == "protected":
			i.Protected = true
		case slices.Contains([]string{"pending", "running", "stopped", "terminated"}, word):
			i.Machine = capacity.Machine(word)
		default:
			panic("unknown effect: " + id + " " + word)
		}
	}
	if from == capacity.Gone && i.State == capacity.Gone {
		b.Add(b.now, &history.Machine{ID: id, State: i.Machine, By: by})
		return
	}
	event := capacity.InstanceChanged{At: b.now, Instance: i, From: from, Cause: cause}
	b.Add(b.now, &history.Event{Group: group, Event: event, By: by})
}
