package autoscaling

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/capacity"
)

const longestCause = 1023

// causeTexts words the causes of a page. The activities of one decision are neighbours, and share a long text.
type causeTexts struct {
	cause *capacity.Cause
	kind  capacity.ActivityKind
	text  *string
}

func (t *causeTexts) of(a capacity.Activity) *string {
	namesInstance := a.Cause.Reason == capacity.ReasonRequest || a.Cause.Reason == capacity.ReasonCreate
	if a.Cause != t.cause || a.Kind != t.kind || namesInstance {
		text := causeText(a)
		*t = causeTexts{a.Cause, a.Kind, &text}
	}
	return t.text
}

// causeText words why an activity began: what changed the size, what the group decided, and whom it chose.
func causeText(a capacity.Activity) string {
	cause := a.Cause
	at := "At " + stamp(cause.At) + " "
	text := at + decision(a, at)
	for _, opening := range slices.Backward(openings(cause)) {
		if len(opening)+len("  ")+len(text) > longestCause {
			break
		}
		text = opening + "  " + text
	}
	fate := " was selected for termination."
	if a.Kind == capacity.ActivityPoolReturn {
		fate = " was selected for scale in to warm pool."
	}
	for _, id := range cause.Selected {
		sentence := "  " + at + "instance " + id + fate
		if len(text)+len(sentence) > longestCause {
			break
		}
		text += sentence
	}
	return text
}

// openings are the sentences for the requests that led to an activity (ACT-02, ACT-09, WARM-57).
func openings(cause *capacity.Cause) (sentences []string) {
	for _, r := range cause.Resizes {
		constraints := fmt.Sprintf("update of AutoScalingGroup constraints to min: %d, max: %d, desired: %d",
			r.To.Min, r.To.Max, r.To.Desired)
		var who string
		switch r.Reason {
		case capacity.ReasonCreate:
			who = "a user request created an AutoScalingGroup"
		case capacity.ReasonUpdate:
			who = "a user request " + constraints
		case capacity.ReasonSetDesired:
			who = "a user request explicitly set group desired capacity"
		case capacity.ReasonDelete:
			who = "a user request force deleted AutoScaling group"
		case capacity.ReasonPolicy:
			who = "a user request executed policy " + r.Name
			if r.Alarm != "" {
				who = "a monitor alarm " + r.Alarm + " in state ALARM triggered policy " + r.Name
			}
		case capacity.ReasonSchedule:
			who = "a scheduled action " + constraints
		default:
			continue
		}
		sentences = append(sentences, fmt.Sprintf("At %s %s changing the desired capacity from %d to %d.",
			stamp(r.At), who, r.From.Desired, r.To.Desired))
	}
	if change := cause.Pool; change != nil {
		sentences = append(sentences, fmt.Sprintf("At %s a user request %s changing the capacity of WarmPool from %d to %d.",
			stamp(change.Resize.At), poolRequest(change), change.From, change.To))
	}
	return sentences
}

func poolRequest(change *capacity.PoolChange) string {
	prepared := func(pool *capacity.WarmPool) string {
		if pool.MaxPrepared == nil {
			return "null"
		}
		return strconv.Itoa(*pool.MaxPrepared)
	}
	before, after, size := change.Before, change.After, change.Resize
	switch {
	case before == nil:
		return fmt.Sprintf("put a new WarmPool with MinSize: %d and MaxGroupPreparedCapacity: %s", after.Min, prepared(after))
	case size.From.Max != size.To.Max:
		return fmt.Sprintf("update of AutoScalingGroup max capacity from max: %d to max: %d", size.From.Max, size.To.Max)
	case prepared(before) == prepared(after):
		return fmt.Sprintf("update of WarmPool MinSize from min: %d to min: %d", before.Min, after.Min)
	}
	return fmt.Sprintf("update of WarmPool MinSize and MaxGroupPreparedCapacity from min: %d to min: %d, max: %s to max: %s",
		before.Min, after.Min, prepared(before), prepared(after))
}

// decision is the main sentence of a cause, after its "At {time} ".
func decision(a capacity.Activity, at string) string {
	cause := a.Cause
	switch {
	case cause.Reason == capacity.ReasonCreate:
		return "instance " + a.InstanceID + " was loaded in the middle of this activity."
	case cause.Reason == capacity.ReasonRequest:
		return requested(a)
	case a.Kind == capacity.ActivityAllProtected:
		return "group reached equilibrium."
	case a.Kind == capacity.ActivitySchedule && a.Status == capacity.StatusSuccessful:
		return "the scheduled action " + cause.Name + " executed."
	case a.Kind == capacity.ActivitySchedule:
		return "the scheduled action " + cause.Name + " was due."
	case a.Kind == capacity.ActivityLaunch, a.Kind == capacity.ActivityPoolLaunch, a.Kind == capacity.ActivityPoolLeave:
		return launched(cause)
	}
	return removed(cause, at)
}

func requested(a capacity.Activity) string {
	from, to := a.Cause.From, a.Cause.To
	subject, verb := "instance "+a.InstanceID, "taken out of service"
	switch a.Kind {
	case capacity.ActivityAttach:
		return fmt.Sprintf("an instance was added in response to user request. Keeping the capacity at the new %d.", to)
	case capacity.ActivityLaunch:
		subject, verb = "an instance", "launched"
	case capacity.ActivityDetach:
		verb = "detached"
	case capacity.ActivityEnterStandby:
		verb = "moved to standby"
	case capacity.ActivityExitStandby:
		verb = "moved out of standby"
	default:
	}
	return subject + " was " + verb + " in response to a user request" + movement(from, to)
}

// movement ends a sentence, with the change of capacity if there is one.
func movement(from, to int) string {
	switch {
	case to < from:
		return fmt.Sprintf(", shrinking the capacity from %d to %d.", from, to)
	case to > from:
		return fmt.Sprintf(", increasing the capacity from %d to %d.", from, to)
	}
	return "."
}

const difference = "in response to a difference between desired and actual capacity"

// triggers name what a replacement answers (ACT-05, ACT-52, SPOT-02). Those for a lifetime and for new shares are this
// package's own.
var triggers = map[capacity.Reason]string{
	capacity.ReasonMarkedUnhealthy:  "a user health-check",
	capacity.ReasonMachineLost:      "an EC2 health check indicating it has been terminated or stopped",
	capacity.ReasonImpaired:         "an EC2 instance status checks failure",
	capacity.ReasonLoadBalancer:     "an ELB system health check failure",
	capacity.ReasonAbandoned:        "a launch failure",
	capacity.ReasonRefresh:          "an instance refresh",
	capacity.ReasonLifetime:         "the maximum instance lifetime",
	capacity.ReasonNewShares:        "a change of the group's purchase options",
	capacity.ReasonSpotWarning:      "an EC2 instance rebalance recommendation",
	capacity.ReasonSpotInterruption: "an EC2 Spot Instance interruption notice",
}

func launched(cause *capacity.Cause) string {
	switch cause.Reason {
	case capacity.ReasonScaleOut, capacity.ReasonWarmPool:
		return "an instance was started " + difference + movement(cause.From, cause.To)
	case capacity.ReasonMarkedUnhealthy, capacity.ReasonMachineLost, capacity.ReasonImpaired, capacity.ReasonLoadBalancer:
		return "an instance was launched in response to an unhealthy instance needing to be replaced."
	case capacity.ReasonRebalance:
		counts := each(cause.Zones, func(z capacity.ZoneCount) string { return strconv.Itoa(z.Instances) })
		return "availability zones " + zoneList(cause) + " had " + strings.Join(counts, " ") + " instances respectively. " +
			"An instance was launched to aid in balancing the group's zones."
	default:
		return "an instance was launched in response to " + triggers[cause.Reason] + "."
	}
}

func removed(cause *capacity.Cause, at string) string {
	const takenOut = "an instance was taken out of service "
	switch cause.Reason {
	case capacity.ReasonScaleIn:
		return takenOut + difference + movement(cause.From, cause.To)
	case capacity.ReasonWarmPool:
		return takenOut + difference + ", shrinking the capacity."
	case capacity.ReasonRebalance:
		return "instances were launched to balance instances in zones " + zoneList(cause) + " with other zones resulting in " +
			"more than desired number of instances in the group.  " + at + takenOut + difference + movement(cause.From, cause.To)
	default:
		return takenOut + "in response to " + triggers[cause.Reason] + "."
	}
}

func zoneList(cause *capacity.Cause) string {
	return strings.Join(each(cause.Zones, func(z capacity.ZoneCount) string { return z.Zone }), " ")
}
