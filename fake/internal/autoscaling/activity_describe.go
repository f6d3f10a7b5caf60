package autoscaling

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

func (s *Service) describeActivity(g *group, a activityEntry, causes *causeTexts) types.Activity {
	state, message := "InService", statusMessage(a.Activity)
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

func description(a capacity.Activity, statusMessage string) string {
	text := texts.Descriptions[a.Kind].With()
	switch {
	case a.Kind == asg.ActivitySchedule && a.Status == asg.StatusCancelled:
		return texts.SkippingSchedule.With(a.Cause.Name)
	case a.Kind == asg.ActivitySchedule:
		text = texts.ExecutingSchedule.With(a.Cause.Name)
	case a.InstanceID != "":
		text += ": " + a.InstanceID
	}
	if a.Status == asg.StatusDraining {
		text += texts.TrafficDraining.With()
	}
	if statusMessage != "" {
		text = texts.WithStatusReason.With(text, statusMessage)
	}
	return text
}

func progress(a capacity.Activity) int {
	switch {
	case !a.End.IsZero():
		return 100
	case a.Status == asg.StatusPreInService:
		return 30
	case a.Status == asg.StatusLaunchHook:
		return 40
	case a.Status == asg.StatusTerminationHook:
		return 60
	case a.Status == asg.StatusDraining, a.Kind == asg.ActivityDetach, a.Kind == asg.ActivityEnterStandby:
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

func statusMessage(a capacity.Activity) string {
	switch p := a.Problem; {
	case a.Failure != nil && blamesBalancer(a.Failure):
		return a.Failure.Message
	case a.Failure != nil:
		return texts.LaunchFailed.With(a.Failure.Message)
	case p == nil:
		return ""
	case p.Refusal != nil:
		return texts.ScheduleChangedNothing.With(p.Refusal)
	case p.TimedOut:
		return texts.ActionTimedOut.With(p.Token)
	}
	return texts.ActionAbandoned.With(a.Problem.Token)
}

// launchError returns EC2's code for a failed launch, and the reason as a group words it (FAIL-02 to FAIL-06). That the
// prefix goes with a mixed policy is assumed.
func (s *Service) launchError(f *capacity.LaunchFailure, spec *spec) (code, reason string) {
	code, reason = s.machines.LaunchError(*f, spec.spotPrice())
	market, mixed := "On-Demand", spec.MixedInstancesPolicy != nil
	if f.SpotOnly {
		market = "Spot"
	}
	if f.SpotOnly && code == "InsufficientInstanceCapacity" {
		if code = "UnfulfillableCapacity"; mixed {
			reason = texts.SpotUnfulfillable.With()
		}
	}
	reason = strings.TrimSuffix(reason, ".") + "."
	if mixed || code == "VcpuLimitExceeded" {
		reason = texts.CouldNotLaunch.With(market, code, reason)
	}
	return code, reason
}

// spotPrice returns the most that the group offers for a Spot instance, or "" if it sets no limit.
func (p *spec) spotPrice() string {
	price := p.launch.sources[p.launch.Source].template.SpotPrice
	if mixed := p.MixedInstancesPolicy; mixed != nil {
		return cmp.Or(aws.ToString(mixed.InstancesDistribution.SpotMaxPrice), price)
	}
	return price
}
