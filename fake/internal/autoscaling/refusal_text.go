package autoscaling

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// word puts a refusal of package capacity in AWS's words. Where those are not known, it keeps capacity's own.
// The command is what was refused, and may be nil.
func (c *call) word(g *group, command capacity.Command, err error) error {
	var r *capacity.Refusal
	if !errors.As(err, &r) {
		return err
	}
	w := wording{Refusal: r, group: g, command: command}
	text := cmp.Or(w.ofSize(), w.ofInstance(), w.ofDeletion(), w.ofHook(), w.ofSetting(), w.ofRefresh(), w.ofScaling())
	return refuse(w.code(), "%s", cmp.Or(text, sentence(r)))
}

// sentence returns an error's text, whether it was worded for the wire or by package capacity.
func sentence(err error) string {
	var worded *query.Error
	if errors.As(err, &worded) {
		return strings.TrimSuffix(worded.Message, ".") + "."
	}
	return strings.ToUpper(err.Error()[:1]) + err.Error()[1:] + "."
}

// wording finds the text for one refusal. Each of its methods returns "" for a rule that is not its own.
type wording struct {
	*capacity.Refusal
	group   *group
	command capacity.Command
}

func (w wording) code() string {
	switch w.Rule {
	case "SET-06", "TERM-09", "DEL-03", "POL-08":
		return "ScalingActivityInProgress"
	case "DEL-01", "DEL-02", "WARM-05":
		return "ResourceInUse"
	case "WIRE-21":
		return "LimitExceeded"
	case "SCHD-02":
		return "AlreadyExists"
	case "REFR-01":
		return "InstanceRefreshInProgress"
	case "REFR-06", "REFR-12":
		return "ActiveInstanceRefreshNotFound"
	case "REFR-13":
		return "IrreversibleInstanceRefresh"
	}
	if w.Rule == "SYNC-02" && errors.Is(w.Refusal, capacity.ErrConflict) {
		return "UnsupportedOperation"
	}
	return "ValidationError"
}

func (w wording) ofSize() string {
	size := w.Size
	switch w.Rule {
	case "GRP-02":
		return fmt.Sprintf("Desired capacity:%d must be between the specified min size:%d and max size:%d",
			w.Value, size.Min, size.Max)
	case "GRP-03":
		return fmt.Sprintf("Max bound, %d, must be greater than or equal to min bound, %d", size.Max, size.Min)
	case "GRP-04":
		return fmt.Sprintf("Min bound, %d, must be non-negative", size.Min)
	case "SET-02":
		return fmt.Sprintf("New SetDesiredCapacity value %d is above max value %d for the AutoScalingGroup.", w.Value, size.Max)
	case "SET-03":
		return fmt.Sprintf("New SetDesiredCapacity value %d is below min value %d for the AutoScalingGroup.", w.Value, size.Min)
	case "SET-04":
		return fmt.Sprintf("New SetDesiredCapacity value %d is negative.", w.Value)
	case "TERM-03":
		return fmt.Sprintf("Currently, desiredSize equals minSize (%d). Terminating instance without replacement will "+
			"violate group's min size constraint. Either set shouldDecrementDesiredCapacity flag to false or lower "+
			"group's min size.", size.Min)
	case "MOVE-02", "MOVE-08", "MOVE-09", "MOVE-16":
		verb, count := moved(w.command)
		return fmt.Sprintf("AutoScalingGroup %s has min-size=%d, max-size=%d, and desired-size=%d. To %s %s, please update "+
			"the AutoScalingGroup sizes appropriately.", w.group.name, size.Min, size.Max, size.Desired, verb, instances(count))
	}
	return ""
}

// moved returns what a command does to its instances, and to how many.
func moved(command capacity.Command) (verb string, count int) {
	switch c := command.(type) {
	case capacity.Attach:
		return "attach", len(c.Instances)
	case capacity.Detach:
		return "detach", len(c.InstanceIDs)
	case capacity.EnterStandby:
		return "place into standby", len(c.InstanceIDs)
	case capacity.ExitStandby:
		return "move out of standby", len(c.InstanceIDs)
	}
	return "", 0
}

func instances(count int) string {
	if count == 1 {
		return "1 instance"
	}
	return fmt.Sprintf("%d instances", count)
}

func (w wording) ofInstance() string {
	id, name := w.InstanceID, w.group.name
	switch w.Rule {
	case "TERM-04":
		return unmanagedInstance + id
	case "TERM-18":
		return "The instance " + id + " is in a Retained state and can't be terminated while decreasing desired capacity. " +
			"To terminate these instances, retry without decreasing the Auto Scaling group's desired capacity."
	case "MOVE-04":
		return fmt.Sprintf("The list of availability zones [%s] for the group %s does not contain the zone occupied by the "+
			"instance %s [%s]", strings.Join(w.group.spec.AvailabilityZones, ", "), name, id, w.Name)
	case "MOVE-10":
		return "The instance " + id + " is not in InService or Standby."
	case "MOVE-11":
		return "The instance " + id + " is not part of Auto Scaling group " + name + "."
	case "MOVE-13":
		return "The instance " + id + " is not in InService."
	case "MOVE-15":
		return "The instance " + id + " is not in Standby."
	case "MOVE-21":
		return "The instance " + id + " is not in InService or EnteringStandby or Standby."
	case "HLTH-03":
		return fmt.Sprintf("The age of the instance (%d seconds) is less than the configured grace period of %d seconds",
			w.Value, toInt(w.group.spec.HealthCheckGracePeriod))
	case "PROC-05":
		switch w.command.(type) {
		case capacity.Attach:
			return "Cannot attach instances to AutoScalingGroup " + name + " while the Launch process is suspended"
		case capacity.ExitStandby:
			return "Cannot move instances out of Standby for AutoScalingGroup " + name + " while the Launch process is suspended"
		}
	}
	return ""
}

func (w wording) ofDeletion() string {
	const inUse = "You cannot delete an AutoScalingGroup while there are instances or pending Spot instance request(s) " +
		"still in the group."
	switch w.Rule {
	case "DEL-01":
		return inUse
	case "DEL-02":
		return inUse + " Also, you can’t delete it while there are instances that are part of a warm pool."
	case "DEL-03":
		return "You cannot delete an AutoScalingGroup while there are scaling activities in progress for that group."
	case "DEL-07":
		return "The AutoScaling group may not be modified while it is pending delete"
	case "DEL-08":
		return "Processes may not be suspended while the AutoScaling group is pending delete"
	case "DEL-12":
		return "You cannot delete this group because its deletion protection is set to " + w.Name + ". If you are sure " +
			"that you want to delete this group, remove deletion protection for the group and try again."
	case "DEL-13":
		return "You can't force delete this Auto Scaling group because the TerminateHookAbandon retention trigger is set " +
			"to retain. Change the retention trigger to terminate and try again."
	case "WARM-04":
		return "No warm pool found for Auto Scaling group '" + w.group.name + "'."
	case "WARM-05":
		return "You cannot delete a warm pool while there are instances still in it unless you use the force delete option."
	}
	return ""
}

func (w wording) ofHook() string {
	const noAction = "No active Lifecycle Action found with "
	_, scheduling := w.command.(capacity.PutSchedule)
	switch {
	case w.Rule == "HOOK-06" && w.InstanceID == "":
		return noAction + "token " + w.Name
	case w.Rule == "HOOK-06" && w.Name == "":
		return noAction + "instance ID " + w.InstanceID
	case w.Rule == "HOOK-06":
		return noAction + "instance ID " + w.InstanceID + " and HookName " + w.Name
	case w.Rule == "HOOK-11":
		return "No Lifecycle Hook found with name '" + w.Name + "' for group '" + w.group.name + "'"
	case w.Rule == "WIRE-21" && !scheduling:
		return "You cannot have more than 50 hooks per Auto Scaling group"
	}
	return ""
}

func (w wording) ofSetting() string {
	switch w.Rule {
	case "HLTH-09":
		return "The difference between MaxHealthyPercentage and MinHealthyPercentage must be less than or equal to 100."
	case "PICK-12":
		return "[" + w.Name + "] is not a valid termination policy. Valid termination policies are: [" +
			strings.Join(terminationPolicyTypes(), ", ") + "]."
	case "WT-05":
		return "Cannot add same instance type override more than once. Remove these duplicates from the request and try " +
			"again: [" + w.Name + "]"
	case "PROC-02":
		return "Request contained illegal suspendable process names: [" + w.Name + "].Valid names are :[" +
			strings.Join(each(capacity.Processes(), func(p capacity.Process) string { return string(p) }), ", ") + "]."
	}
	return ""
}

func (w wording) ofRefresh() string {
	switch w.Rule {
	case "REFR-01":
		return "An Instance Refresh is already in progress and blocks the execution of this Instance Refresh."
	case "REFR-06":
		return "No in progress, baking, pending, or cancelling Instance Refresh found for Auto Scaling group " + w.group.name + "."
	case "REFR-08":
		return "MinHealthyPercentage is required to use MaxHealthyPercentage. Specify MinHealthyPercentage, or remove " +
			"MaxHealthyPercentage, and try again."
	case "REFR-10":
		return "Checkpoint percentages must be sorted in ascending order with no duplicates."
	case "REFR-12":
		return "No in progress or baking Instance Refresh found for Auto Scaling group " + w.group.name + "."
	case "REFR-13":
		if w.Name == "version" {
			return "This Auto Scaling group's launch template version isn't compatible with a rollback. Rollbacks are not " +
				"supported when the Auto Scaling group uses the launch template's '$Latest' or '$Default' version."
		}
	case "REFR-55":
		return "The request isn’t valid. The AutoRollback parameter cannot be set to true when the DesiredConfiguration " +
			"parameter is empty. Set AutoRollback to false or specify a desired configuration and try again."
	}
	return ""
}

func (w wording) ofScaling() string {
	switch w.Rule {
	case "SET-06", "TERM-09":
		return "Scaling activity " + numberedID(w.group.key, w.Activity) + " is in progress and blocks this action"
	case "POL-03":
		return "Your policies can have at most 20 StepAdjustments."
	case "POL-08":
		return "Scaling activity is in progress and blocks the execution of this policy"
	case "POL-10":
		return "MinAdjustmentMagnitude is not supported by the specified adjustment type."
	case "SCHD-02":
		return startTimeTaken
	case "SCHD-04":
		if w.Name == "start" {
			return "Given start time is in the past"
		}
		return "Given end time must be after start time"
	case "SCHD-05":
		return "Scheduled action name not found"
	case "WIRE-21":
		return "The maximum limit of 125 scheduled actions has been reached."
	}
	return ""
}

const startTimeTaken = "Scheduled action with this scheduled start time already exists"
