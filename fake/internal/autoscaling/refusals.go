package autoscaling

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

// word puts a refusal of package capacity in AWS's words. Where those are not known, it keeps capacity's own.
// The command is what was refused, and may be nil.
func (c *call) word(g *group, command capacity.Command, err error) error {
	var r *capacity.Refusal
	if !errors.As(err, &r) {
		return err
	}
	w := wording{Refusal: r, call: c, group: g, command: command}
	return cmp.Or(w.ofSchedule(), w.ofSize(), w.ofInstance(), w.ofGroup(), texts.CoreRefusal.Err(sentence(r)))
}

// sentence returns an error's text, whether it was worded for the wire or by package capacity.
func sentence(err error) string {
	if worded := api.RefusalIn(err); worded != nil {
		return strings.TrimSuffix(worded.Message, ".") + "."
	}
	return strings.ToUpper(err.Error()[:1]) + err.Error()[1:] + "."
}

// wording chooses the text for one refusal. Each of its methods returns nil for a rule that is not its own.
type wording struct {
	*capacity.Refusal
	call    *call
	group   *group
	command capacity.Command
}

func (w wording) ofSize() error {
	size := w.Size
	switch w.Rule {
	case "GRP-02":
		return texts.DesiredOutOfBounds.Err(w.Value, size.Min, size.Max)
	case "GRP-03":
		return texts.MaxBelowMin.Err(size.Max, size.Min)
	case "GRP-04":
		return texts.MinNegative.Err(size.Min)
	case "SET-02":
		return texts.DesiredAboveMax.Err(w.Value, size.Max)
	case "SET-03":
		return texts.DesiredBelowMin.Err(w.Value, size.Min)
	case "SET-04":
		return texts.DesiredNegative.Err(w.Value)
	case "TERM-03":
		return texts.TerminateAtMin.Err(size.Min)
	case "MOVE-02", "MOVE-08", "MOVE-09", "MOVE-16":
		verb, count := moved(w.command)
		return texts.MoveOutOfBounds.Err(w.group.name, size.Min, size.Max, size.Desired, verb, instances(count))
	}
	return nil
}

// moved returns what a command does to its instances, and to how many.
func moved(command capacity.Command) (verb string, count int) {
	switch c := command.(type) {
	case asg.Attach[capacity.Instance]:
		return "attach", len(c.Instances)
	case capacity.Detach:
		return "detach", len(c.InstanceIDs)
	case capacity.EnterStandby:
		return "place into standby", len(c.InstanceIDs)
	case capacity.ExitStandby:
		return "move out of standby", len(c.InstanceIDs)
	case asg.SetProtection:
		return "protect", len(c.InstanceIDs)
	}
	return "", 0
}

func instances(count int) string {
	if count == 1 {
		return "1 instance"
	}
	return fmt.Sprintf("%d instances", count)
}

// requiredStates are those that an instance must be in for a command, by the rule that says so.
var requiredStates = map[string]string{
	"MOVE-10": "InService or Standby", "MOVE-13": "InService", "MOVE-15": "Standby",
	"MOVE-21": "InService or EnteringStandby or Standby",
}

func (w wording) ofInstance() error {
	id, name := w.InstanceID, w.group.name
	switch verb, count := moved(w.command); {
	case requiredStates[w.Rule] != "":
		return texts.InstanceNotInState.Err(id, requiredStates[w.Rule])
	case w.Rule == "TERM-04":
		return texts.InstanceUnmanaged.Err(id)
	case w.Rule == "TERM-18":
		return texts.InstanceRetained.Err(id)
	case w.Rule == "MOVE-04":
		return texts.InstanceInOtherZone.Err(strings.Join(w.group.spec.AvailabilityZones, ", "), name, id, w.Name)
	case w.Rule == "MOVE-11":
		return texts.InstanceNotInGroup.Err(id, name)
	case w.Rule == "MOVE-19" && verb == "detach" && count > 0:
		return texts.TooManyToDetach.Err()
	case w.Rule == "MOVE-19" && verb == "protect" && count > 0:
		return texts.TooManyToProtect.Err()
	case w.Rule == "HLTH-03":
		return texts.InstanceTooYoung.Err(w.Value, toInt(w.group.spec.HealthCheckGracePeriod))
	case w.Rule == "PROC-05" && verb == "attach":
		return texts.AttachWhileSuspended.Err(name)
	case w.Rule == "PROC-05" && verb == "move out of standby":
		return texts.ExitStandbyWhileSuspended.Err(name)
	case w.Rule == "SYNC-02" && errors.Is(w.Refusal, capacity.ErrConflict):
		return texts.LaunchWithPool.Err()
	case w.Rule == "TERM-09":
		return texts.InstanceIsBusy.Err(numberedID(w.group.key, w.Activity))
	case w.Rule == "HOOK-06" && id == "":
		return texts.NoActionWithToken.Err(w.Name)
	case w.Rule == "HOOK-06" && w.Name == "":
		return texts.NoActionOnInstance.Err(id)
	case w.Rule == "HOOK-06":
		return texts.NoActionOnHook.Err(id, w.Name)
	}
	return nil
}

// fixedTexts are for the rules whose text has no variable part.
var fixedTexts = map[string]texts.Text{
	"DEL-01":  texts.GroupHasInstances,
	"DEL-02":  texts.GroupHasWarmInstances,
	"DEL-03":  texts.GroupHasActivities,
	"DEL-07":  texts.UpdateWhileDeleting,
	"DEL-08":  texts.SuspendWhileDeleting,
	"DEL-13":  texts.GroupRetains,
	"HLTH-09": texts.HealthyRangeTooWide,
	"POL-03":  texts.TooManySteps,
	"POL-08":  texts.CooldownInTheWay,
	"POL-10":  texts.MagnitudeUnused,
	"REFR-01": texts.RefreshInProgress,
	"REFR-08": texts.MaxHealthyAlone,
	"REFR-10": texts.CheckpointsUnsorted,
	"REFR-55": texts.AutoRollbackAlone,
	"SCHD-05": texts.ScheduleNotFound,
	"WARM-03": texts.PoolWithSpotOrWeights,
	"WARM-05": texts.PoolHasInstances,
	"WIRE-21": texts.TooManyHooks,
}

func (w wording) ofGroup() error {
	switch w.Rule {
	case "DEL-12":
		return texts.GroupIsProtected.Err(w.Name)
	case "HOOK-11":
		return texts.NoHookWithName.Err(w.Name, w.group.name)
	case "LIFE-01":
		if w.call.creating() {
			return texts.LifetimeOnCreate.Err()
		}
		return texts.LifetimeOnUpdate.Err()
	case "PICK-12":
		return texts.TerminationPolicyUnknown.Err(w.Name, strings.Join(terminationPolicyTypes, ", "))
	case "PROC-02":
		names := api.Each(processes, func(p capacity.Process) string { return string(p) })
		return texts.ProcessUnknown.Err(w.Name, strings.Join(names, ", "))
	case "REFR-06":
		return texts.NoRefreshToCancel.Err(w.group.name)
	case "REFR-12":
		return texts.NoRefreshToRollBack.Err(w.group.name)
	case "REFR-13":
		if w.Name == "version" {
			return texts.RollbackToAlias.Err()
		}
		return texts.RollbackWithoutChange.Err()
	case "SET-06":
		return texts.ActivityInTheWay.Err(numberedID(w.group.key, w.Activity))
	case "WARM-04":
		return texts.PoolNotFound.Err(w.group.name)
	case "WT-05":
		return texts.OverrideTwice.Err(w.Name)
	}
	if text, ok := fixedTexts[w.Rule]; ok {
		return text.Err()
	}
	return nil
}

// ofSchedule comes first, since putting a schedule shares rules with other commands but has texts of its own.
func (w wording) ofSchedule() error {
	put, isPut := w.command.(asg.Put[asg.Schedule])
	switch s := put.Value; {
	case !isPut:
	case w.Rule == "SCHD-02":
		return texts.ScheduleStartTaken.Err()
	case w.Rule == "SCHD-04" && w.Name == "start":
		return texts.ScheduleStartInPast.Err()
	case w.Rule == "SCHD-04" && s.Start.IsZero() && s.End.Before(w.call.Now):
		return texts.ScheduleEndInPast.Err()
	case w.Rule == "SCHD-04":
		return texts.ScheduleEndBeforeStart.Err()
	case w.Rule == "WIRE-21":
		return texts.TooManySchedules.Err()
	case strings.HasPrefix(w.Rule, "GRP-"):
		return scheduledSizeRefusal(s.Size)
	case w.Rule == "" && s.Start.IsZero() && s.Recurrence == nil && s.Size != capacity.SizeUpdate{}:
		return texts.ScheduleWithoutStart.Err()
	}
	return nil
}

// scheduledSizeRefusal says what is wrong with sizes that package capacity has refused.
func scheduledSizeRefusal(size capacity.SizeUpdate) error {
	zero := new(int)
	below := func(a, b *int) bool { return a != nil && b != nil && *a < *b }
	switch {
	case below(size.Min, zero):
		return texts.ScheduledMinNegative.Err()
	case below(size.Desired, zero):
		return texts.ScheduledDesiredNegative.Err()
	case below(size.Max, zero):
		return texts.ScheduledMaxNegative.Err()
	case below(size.Desired, size.Min):
		return texts.ScheduledDesiredBelowMin.Err()
	case below(size.Max, size.Desired):
		return texts.ScheduledDesiredAboveMax.Err()
	}
	return texts.ScheduledMinAboveMax.Err()
}

// groupNotFound has no code of its own, and a text that depends on the operation (NF-01 to NF-11).
func groupNotFound(action, name string) error {
	switch action {
	case "DeleteAutoScalingGroup":
		return texts.GroupToDeleteNotFound.Err(name)
	case "DescribeScalingActivities", "DescribePolicies", "DescribeScheduledActions", "DescribeInstanceRefreshes":
		return texts.GroupToReadNotFound.Err(name)
	case "SuspendProcesses", "ResumeProcesses":
		return texts.GroupToSuspendNotFound.Err(name)
	case "AttachInstances":
		return texts.GroupToJoinNotFound.Err(name)
	case "DescribeWarmPool", "PutWarmPool":
		return texts.GroupOfPoolNotFound.Err(name)
	case "DescribeLoadBalancers", "DescribeLoadBalancerTargetGroups", "DescribeTrafficSources":
		return texts.GroupOfTrafficNotFound.Err(name)
	case "CreateOrUpdateTags", "DeleteTags":
		return texts.GroupToTagNotFound.Err(name)
	}
	return texts.GroupNotFound.Err()
}
