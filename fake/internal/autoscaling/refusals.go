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
	if put, ok := command.(asg.Put[asg.Schedule]); ok && strings.HasPrefix(r.Rule, "GRP-") {
		return scheduledSizeRefusal(put.Value.Size)
	}
	settings := g.core.Settings()
	text := cmp.Or(texts.ByRule[r.Case], texts.ByRule[r.Rule+" "+c.Action], texts.ByRule[r.Rule], texts.CoreRefusal)
	return text.Fill(map[string]any{
		"reason": sentence(r), "instance": r.InstanceID, "name": r.Name, "activity": numberedID(g.key, r.Activity),
		"value": r.Value, "min": r.Size.Min, "desired": r.Size.Desired, "max": r.Size.Max, "count": countMoved(command),
		"group": g.name, "zones": strings.Join(settings.Zones, ", "), "grace": *seconds(settings.GracePeriod),
		"policies": strings.Join(terminationPolicyTypes, ", "), "processes": strings.Join(processes, ", "),
	}).Err()
}

// countMoved says how many instances a command moves into or out of service.
func countMoved(command capacity.Command) string {
	var count int
	switch c := command.(type) {
	case asg.Attach[capacity.Instance]:
		count = len(c.Instances)
	case capacity.Detach:
		count = len(c.InstanceIDs)
	case capacity.EnterStandby:
		count = len(c.InstanceIDs)
	case capacity.ExitStandby:
		count = len(c.InstanceIDs)
	}
	if count == 1 {
		return "1 instance"
	}
	return fmt.Sprintf("%d instances", count)
}

// sentence returns an error's text, whether it was worded for the wire or by package capacity.
func sentence(err error) string {
	if worded := api.RefusalIn(err); worded != nil {
		return strings.TrimSuffix(worded.Message, ".") + "."
	}
	return strings.ToUpper(err.Error()[:1]) + err.Error()[1:] + "."
}

// scheduledSizeRefusal says what is wrong with sizes that package capacity has refused. AWS words that in another way for a
// scheduled action.
func scheduledSizeRefusal(size capacity.SizeUpdate) error {
	zero := new(int)
	below := func(a, b *int) bool { return a != nil && b != nil && *a < *b }
	return cmp.Or(
		texts.ScheduledMinNegative.If(below(size.Min, zero)),
		texts.ScheduledDesiredNegative.If(below(size.Desired, zero)),
		texts.ScheduledMaxNegative.If(below(size.Max, zero)),
		texts.ScheduledDesiredBelowMin.If(below(size.Desired, size.Min)),
		texts.ScheduledDesiredAboveMax.If(below(size.Max, size.Desired)),
		texts.ScheduledMinAboveMax.Err(),
	)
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

// goError turns a refusal that was worded for the wire into an error for a caller in Go.
func goError(err error) error {
	if refusal := api.RefusalIn(err); refusal != nil {
		return fmt.Errorf("%w: %s", capacity.ErrInvalid, refusal.Message)
	}
	return err
}
