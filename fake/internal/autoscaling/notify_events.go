package autoscaling

import (
	"cmp"
	"encoding/json"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

const eventSource = "aws.autoscaling"

// direction is the direction of a launch or a termination (NOTE-05).
type direction struct{ Origin, Destination, Action string }

var directions = map[asg.ActivityKind]direction{
	asg.ActivityLaunch:        {"EC2", "AutoScalingGroup", "Launch"},
	asg.ActivityPoolLaunch:    {"EC2", "WarmPool", "Launch"},
	asg.ActivityPoolLeave:     {"WarmPool", "AutoScalingGroup", "Launch"},
	asg.ActivityTerminate:     {"AutoScalingGroup", "EC2", "Terminate"},
	asg.ActivityPoolReturn:    {"AutoScalingGroup", "WarmPool", "Terminate"},
	asg.ActivityPoolTerminate: {"WarmPool", "EC2", "Terminate"},
}

// resultDetail is the detail of a launch or termination that has ended, in AWS's order (NOTE-08, NOTE-09).
type resultDetail struct {
	direction
	Description, EndTime string

	RequestID  string `json:"RequestId"`
	ActivityID string `json:"ActivityId"`
	StartTime  string
	InstanceID string `json:"EC2InstanceId"`

	StatusCode, StatusMessage   string
	Details                     json.RawMessage
	Cause, AutoScalingGroupName string
}

func (n *Notifier) activityEnded(g *group, a capacity.Activity) {
	m, reported := directions[a.Kind]
	entry := g.activities.find(a.ID)
	if !reported || entry == nil {
		return
	}
	listed := n.service.describeActivity(g, *entry, new(causeTexts))
	detail := resultDetail{
		direction: m, Description: *listed.Description, RequestID: *listed.ActivityId, ActivityID: *listed.ActivityId,
		StartTime: toTheMillisecond(a.Start), EndTime: toTheMillisecond(a.End), InstanceID: a.InstanceID,
		Details: json.RawMessage(*listed.Details), Cause: *listed.Cause, AutoScalingGroupName: g.name,
	}
	outcome := " Unsuccessful"
	switch {
	case a.Status == asg.StatusSuccessful:
		outcome, detail.StatusCode = " Successful", string(asg.StatusInProgress) // as AWS has it
	case a.Status == asg.StatusCancelled && m.Action == "Terminate":
		detail.StatusCode = string(asg.StatusTerminationHook)
	default:
		detail.StatusCode, detail.StatusMessage = string(asg.StatusFailed), aws.ToString(listed.StatusMessage)
	}
	resources := []string{g.arn}
	if a.InstanceID != "" {
		resources = append(resources, n.service.options.Account.ARN("ec2", "instance/"+a.InstanceID))
	}
	n.bus.Publish(a.End, eventSource, "EC2 Instance "+m.Action+outcome, resources, detail)
}

// refreshEvents holds the end of the type of event that each status raises (NOTE-10).
var refreshEvents = map[capacity.RefreshStatus]string{
	capacity.RefreshInProgress:     "Started",
	capacity.RefreshBaking:         "Started Baking",
	capacity.RefreshSuccessful:     "Succeeded",
	capacity.RefreshFailed:         "Failed",
	capacity.RefreshCancelled:      "Cancelled",
	capacity.RefreshRollingBack:    "Rollback Started",
	capacity.RefreshRolledBack:     "Rollback Succeeded",
	capacity.RefreshRollbackFailed: "Rollback Failed",
}

func (n *Notifier) refreshChanged(g *group, e capacity.Refresh) {
	r := g.latestRefresh()
	publish := func(what string, detail map[string]string) {
		detail["InstanceRefreshId"], detail["AutoScalingGroupName"] = r.id, g.name
		n.bus.Publish(e.At, eventSource, "EC2 Auto Scaling Instance Refresh "+what, []string{g.arn}, detail)
	}
	if what := refreshEvents[r.Status]; what != "" && r.Status != r.announced {
		publish(what, map[string]string{})
	}
	r.announced = r.Status
	for _, percent := range r.preferences.CheckpointPercentages {
		if r.Waiting == asg.WaitForCheckpoint && percent > r.checkpoint && int(percent) <= r.Percent {
			r.checkpoint = percent
			publish("Checkpoint Reached", map[string]string{
				"CheckpointPercentage": strconv.Itoa(int(percent)),
				"CheckpointDelay":      strconv.Itoa(toInt(cmp.Or(r.preferences.CheckpointDelay, number(3600)))),
			})
		}
	}
}

// SpotNotice returns the notice from EC2 that a command stands for, if it is one.
func SpotNotice(command capacity.Command) (notice capacity.Disturb, ok bool) {
	notice, ok = bare(command).(capacity.Disturb)
	return notice, ok && (notice.Kind == capacity.DisturbSpotWarning || notice.Kind == capacity.DisturbSpotInterruption)
}
