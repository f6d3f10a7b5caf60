package autoscaling

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

func describeRefreshes(c *call, in *sdk.DescribeInstanceRefreshesInput) (*sdk.DescribeInstanceRefreshesOutput, error) {
	v, groupErr := c.groupToRead(in.AutoScalingGroupName)
	p, err := c.pager(in.NextToken, in.MaxRecords, usualPages)
	if err := cmp.Or(groupErr, err); err != nil {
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
		reason := texts.RollbackOnRequest.With()
		if rollback.Automatic {
			reason = texts.RollbackOnFailure.With()
		}
		out.RollbackDetails = &types.RollbackDetails{
			RollbackReason: &reason, RollbackStartTime: optionalTime(rollback.Start.Truncate(time.Second)),
			PercentageCompleteOnRollback: number(rollback.Percent), InstancesToUpdateOnRollback: number(rollback.Remaining),
		}
	}
	return out
}

func (r *refresh) statusReason() string {
	waiting := texts.RefreshWaits[r.Waiting].Fill(map[string]any{"instance": r.InstanceID}).With()
	switch {
	case r.Status == capacity.RefreshFailed, r.Status == capacity.RefreshRollbackFailed:
		return strings.TrimSpace(texts.RefreshTimedOut.With(waiting))
	case r.Status == capacity.RefreshCancelled && r.cancelledAtOnce:
		return texts.RefreshCancelledAtOnce.With()
	case r.Status == capacity.RefreshCancelled:
		return texts.RefreshCancelled.With()
	}
	return waiting
}
