package autoscaling

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
)

func describeRefreshes(c *call, in *sdk.DescribeInstanceRefreshesInput) (*sdk.DescribeInstanceRefreshesOutput, error) {
	v, err := c.groupToRead(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	p, err := c.pager(in.NextToken, in.MaxRecords, usualPages)
	if err != nil {
		return nil, err
	}
	found := map[string]types.InstanceRefresh{}
	latest, _ := v.core.Refresh() // for a stale read, the latest at the time
	for _, stored := range v.group.refreshes {
		r := *stored
		if r.ID == latest.ID {
			r.Refresh = latest
		}
		if r.ID <= latest.ID && selects(in.InstanceRefreshIds, r.id) {
			newestFirst := fmt.Sprintf("%010d", math.MaxInt32-r.ID)
			found[newestFirst] = r.describe(v.group)
		}
	}
	out := &sdk.DescribeInstanceRefreshesOutput{}
	out.InstanceRefreshes, out.NextToken = pageOf(p, found)
	return out, nil
}

func (r *refresh) describe(g *group) types.InstanceRefresh {
	out := types.InstanceRefresh{
		AutoScalingGroupName: &g.name, InstanceRefreshId: &r.id, Strategy: types.RefreshStrategyRolling,
		Status: types.InstanceRefreshStatus(r.Status), StatusReason: optionalString(r.statusReason()),
		StartTime: optionalTime(r.Start.Truncate(time.Second)), EndTime: optionalTime(r.End.Truncate(time.Second)),
		Preferences: merged(&types.RefreshPreferences{ // REFR-02
			MinHealthyPercentage: number(r.MinHealthy), InstanceWarmup: seconds(r.Warmup),
			SkipMatching: aws.Bool(false), AutoRollback: aws.Bool(false), AlarmSpecification: &types.AlarmSpecification{},
		}, &r.preferences),
	}
	if !r.Start.IsZero() { // REFR-50
		out.PercentageComplete, out.InstancesToUpdate = number(r.Percent), number(r.Remaining)
	}
	if r.desired != nil {
		out.DesiredConfiguration = &types.DesiredConfiguration{
			LaunchTemplate: r.desired.LaunchTemplate, MixedInstancesPolicy: r.desired.MixedInstancesPolicy,
		}
	}
	if rollback := r.Rollback; rollback != nil {
		reason := "Rollback triggered due to user request."
		if rollback.Automatic {
			reason = "Rollback triggered because the instance refresh failed."
		}
		out.RollbackDetails = &types.RollbackDetails{
			RollbackReason: &reason, RollbackStartTime: optionalTime(rollback.Start.Truncate(time.Second)),
			PercentageCompleteOnRollback: number(rollback.Percent), InstancesToUpdateOnRollback: number(rollback.Remaining),
		}
	}
	return out
}

// statusReason has AWS's texts for protection, the health check and a cancellation that doesn't wait. The others are
// this package's own.
func (r *refresh) statusReason() string {
	const unavailable = "Waiting for remaining instances to be available. For example: "
	var waiting string
	switch r.Waiting {
	case capacity.WaitForProtected:
		waiting = unavailable + r.InstanceID + " is protected. Remove instance scale-in protection to continue."
	case capacity.WaitForStandby:
		waiting = unavailable + r.InstanceID + " is in standby. Return it to service to continue."
	case capacity.WaitForWarmup:
		waiting = "Waiting for a health check interval to pass before continuing."
	case capacity.WaitForLaunch:
		waiting = "Waiting for launches to succeed before continuing."
	case capacity.WaitForCheckpoint:
		waiting = "Waiting for the checkpoint delay to pass before continuing."
	case capacity.WaitForResume:
		waiting = "Paused while a process that the refresh needs is suspended."
	}
	switch {
	case r.Status == capacity.RefreshFailed, r.Status == capacity.RefreshRollbackFailed:
		return strings.TrimSpace("The instance refresh timed out. " + waiting)
	case r.Status == capacity.RefreshCancelled && r.cancelledAtOnce:
		return "Cancelled without waiting for ongoing instance launches and terminations due to user request."
	case r.Status == capacity.RefreshCancelled:
		return "Cancelled due to user request."
	}
	return waiting
}
