package autoscaling

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

func (s *Service) describeActivity(g *group, a activityEntry, causes *causeTexts) types.Activity {
	state, message := "InService", statusMessage(a.Problem)
	if !g.core.Exists() {
		state = "Deleted"
	}
	return types.Activity{
		ActivityId:            aws.String(numberedID(g.key, a.ID)),
		AutoScalingGroupName:  &g.name,
		AutoScalingGroupARN:   &g.arn,
		AutoScalingGroupState: &state,
		Description:           aws.String(description(a.Activity, message)),
		Cause:                 causes.of(a.Activity),
		Details:               aws.String(s.details(a)),
		StartTime:             &a.Start,
		EndTime:               optionalTime(a.End.Truncate(time.Second)), // ACT-51
		StatusCode:            types.ScalingActivityStatusCode(a.Status),
		StatusMessage:         optionalString(message),
		Progress:              number(progress(a.Activity)),
	}
}

var descriptions = map[capacity.ActivityKind]string{
	capacity.ActivityLaunch:        "Launching a new EC2 instance",
	capacity.ActivityTerminate:     "Terminating EC2 instance",
	capacity.ActivityAttach:        "Attaching an existing EC2 instance",
	capacity.ActivityDetach:        "Detaching EC2 instance",
	capacity.ActivityEnterStandby:  "Moving EC2 instance to Standby",
	capacity.ActivityExitStandby:   "Moving EC2 instance out of Standby",
	capacity.ActivityPoolLaunch:    "Launching a new EC2 instance into warm pool",
	capacity.ActivityPoolLeave:     "Launching a new EC2 instance from warm pool",
	capacity.ActivityPoolReturn:    "Scaling in EC2 instance into warm pool",
	capacity.ActivityPoolTerminate: "Terminating EC2 instance from warm pool",
	capacity.ActivityAllProtected: "Could not scale to desired capacity because all remaining instances are protected " +
		"from scale-in.",
}

func description(a capacity.Activity, statusMessage string) string {
	text := descriptions[a.Kind]
	switch {
	case a.Kind == capacity.ActivitySchedule && a.Status == capacity.StatusCancelled:
		return "Skipping scheduled action " + a.Cause.Name + " since scheduled actions are suspended for the group."
	case a.Kind == capacity.ActivitySchedule:
		text = "Executing scheduled action " + a.Cause.Name
	case a.InstanceID != "":
		text += ": " + a.InstanceID
	}
	if a.Status == capacity.StatusDraining {
		text += texts.TrafficDraining.With()
	}
	if statusMessage != "" {
		text += ".  Status Reason: " + statusMessage
	}
	return text
}

func progress(a capacity.Activity) int {
	switch {
	case !a.End.IsZero():
		return 100
	case a.Status == capacity.StatusPreInService:
		return 30
	case a.Status == capacity.StatusLaunchHook:
		return 40
	case a.Status == capacity.StatusTerminationHook:
		return 60
	case a.Status == capacity.StatusDraining, a.Kind == capacity.ActivityDetach, a.Kind == capacity.ActivityEnterStandby:
		return 50
	}
	return 0
}

// details is a JSON object with its members in AWS's order (ACT-07).
func (s *Service) details(a activityEntry) string {
	if a.Zone == "" {
		return "{}"
	}
	text := `{"Availability Zone ID":` + strconv.Quote(s.zoneID(a.Zone))
	if a.subnet != "" {
		text += `,"Subnet ID":` + strconv.Quote(a.subnet)
	}
	return text + `,"Availability Zone":` + strconv.Quote(a.Zone) + "}"
}

func statusMessage(p *capacity.Problem) string {
	switch {
	case p == nil:
		return ""
	case p.Launch != nil && blamesBalancer(p.Launch):
		return p.Launch.Message
	case p.Launch != nil:
		return p.Launch.Message + " Launching EC2 instance failed."
	case p.Refusal != nil:
		return "The action changed nothing: " + p.Refusal.Error() + "."
	}
	how := "Lifecycle Action Completed with ABANDON Result"
	if p.TimedOut {
		how = "Heartbeat Timeout"
	}
	return "Instance failed to complete user's Lifecycle Action: Lifecycle Action with token " + p.Token + " was abandoned: " + how
}

// failureCode is EC2's code for a failed launch.
func failureCode(f *capacity.LaunchFailure) string {
	switch {
	case f.Kind == capacity.SpotPriceTooLow:
		return "SpotMaxPriceTooLow"
	case f.Kind == capacity.QuotaReached && f.SpotOnly:
		return "MaxSpotInstanceCountExceeded"
	case f.Kind == capacity.QuotaReached:
		return "VcpuLimitExceeded"
	case f.SpotOnly:
		return "UnfulfillableCapacity"
	}
	return "InsufficientInstanceCapacity"
}

// failureReason words a failed launch (FAIL-02 to FAIL-06). That the prefix goes with a mixed policy is assumed.
func (s *Service) failureReason(f *capacity.LaunchFailure, spec *spec) string {
	var reason string
	mixed := spec.MixedInstancesPolicy != nil
	market, prefixed := "On-Demand", mixed
	if f.SpotOnly {
		market = "Spot"
	}
	switch failureCode(f) {
	case "SpotMaxPriceTooLow":
		offered := spec.spotPrice() // there is no market here, so what it asks is made up
		reason = fmt.Sprintf("Your Spot request price of %s is lower than the minimum required Spot request fulfillment "+
			"price of %.4f.", strconv.FormatFloat(offered, 'f', -1, 64), 2*offered)
	case "MaxSpotInstanceCountExceeded":
		reason = "Max spot instance count exceeded."
	case "VcpuLimitExceeded":
		facts, _ := s.machines.InstanceType(f.InstanceType)
		prefixed, reason = true, fmt.Sprintf("You have requested more vCPU capacity than your current vCPU limit of %d allows "+
			"for the instance bucket that the specified instance type belongs to. Please visit "+
			"http://aws.amazon.com/contact-us/ec2-request to request an adjustment to this limit.",
			cmp.Or(s.options.Quota, capacity.DefaultQuota)*max(facts.VCPUs, 1))
	case "UnfulfillableCapacity":
		reason = "There is no Spot capacity available that matches your request."
		if mixed {
			reason = "Unable to fulfill capacity due to your request configuration. Please adjust your request and try again."
		}
	default:
		zones := each(s.machines.Zones(), func(z ec2.Zone) string { return z.Name })
		reason = fmt.Sprintf("We currently do not have sufficient %[1]s capacity in the Availability Zone you requested (%[2]s). "+
			"Our system will be working on provisioning additional capacity. You can currently get %[1]s capacity by not "+
			"specifying an Availability Zone in your request or choosing %[3]s.", f.InstanceType, f.Zone,
			strings.Join(slices.DeleteFunc(zones, func(zone string) bool { return zone == f.Zone }), ", "))
	}
	if prefixed {
		return "Could not launch " + market + " Instances. " + failureCode(f) + " - " + reason
	}
	return reason
}

// spotPrice returns the most that the group offers for a Spot instance, or a stand-in if it sets no limit.
func (p *spec) spotPrice() float64 {
	var text string
	if source := p.launch.sources[p.launch.Source]; source != nil {
		text = source.template.SpotPrice
	}
	if mixed := p.MixedInstancesPolicy; mixed != nil && mixed.InstancesDistribution != nil {
		text = cmp.Or(aws.ToString(mixed.InstancesDistribution.SpotMaxPrice), text)
	}
	if price, err := strconv.ParseFloat(text, 64); err == nil {
		return price
	}
	return 0.001
}
