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
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

const maxRefreshes = 100

// refresh is an instance refresh: its status in package capacity, and what was asked for.
type refresh struct {
	capacity.Refresh
	id          string
	preferences types.RefreshPreferences
	// desired holds the launch source that the group takes on if the refresh succeeds, or is nil.
	desired *spec
	// cancelledAtOnce is set if the cancellation did not wait.
	cancelledAtOnce bool
	// announced and checkpoint are the status and the percentage that have had their events.
	announced  capacity.RefreshStatus
	checkpoint int32
}

func startRefresh(c *call, g *group, in *sdk.StartInstanceRefreshInput) (*sdk.StartInstanceRefreshOutput, error) {
	desired, err := c.desiredSpec(g, in)
	if err != nil {
		return nil, err
	}
	preferences := merged(nil, in.Preferences)
	if preferences.CheckpointDelay != nil && len(preferences.CheckpointPercentages) == 0 {
		return nil, texts.CheckpointDelayAlone.Err()
	}
	if len(preferences.CheckpointPercentages) > 0 {
		preferences.CheckpointDelay = cmp.Or(preferences.CheckpointDelay, seconds(time.Hour))
	}
	command := toRefresh(preferences)
	if command.AutoRollback && g.spec.launch.usesParameter() {
		return nil, texts.RollbackToParameter.Err()
	}
	if desired != nil {
		command.Launch = &desired.launch.LaunchSpec
	}
	if err := c.send(g, nil, command); err != nil {
		return nil, err
	}
	started := g.latestRefresh()
	started.preferences, started.desired = *preferences, desired
	if desired != nil {
		g.addSources(desired)
	}
	return &sdk.StartInstanceRefreshOutput{InstanceRefreshId: &started.id}, nil
}

// desiredSpec returns the group's spec with the request's desired configuration, or nil if it has none.
func (s *Service) desiredSpec(g *group, in *sdk.StartInstanceRefreshInput) (*spec, error) {
	given := merged(nil, in.DesiredConfiguration)
	switch none := given.LaunchTemplate == nil && given.MixedInstancesPolicy == nil; {
	case in.Strategy == types.RefreshStrategyReplaceRootVolume && none:
		return nil, texts.RootVolumeAlone.Err()
	case in.Strategy == types.RefreshStrategyReplaceRootVolume:
		return nil, query.Unmodelled("the instance refresh strategy ReplaceRootVolume")
	case none && in.Preferences != nil && aws.ToBool(in.Preferences.SkipMatching):
		return nil, g.spec.launch.refuseImageParameter("SkipMatching")
	case none:
		return nil, nil
	case given.LaunchTemplate != nil && given.MixedInstancesPolicy != nil:
		return nil, texts.TwoDesiredSources.Err()
	}
	desired := *g.spec
	desired.setLaunchSource(nil, given.LaunchTemplate, given.MixedInstancesPolicy, g.spec.MixedInstancesPolicy)
	if err := s.resolveRequested(&desired, given.LaunchTemplate, given.MixedInstancesPolicy); err != nil {
		return nil, err
	}
	return &desired, cmp.Or(desired.checkOnDemandBase(g.core.Size().Max), s.checkWithEC2(&desired),
		desired.launch.refuseImageParameter("a desired configuration"))
}

func toRefresh(p *types.RefreshPreferences) capacity.StartRefresh {
	return capacity.StartRefresh{
		MinHealthy: optional(p.MinHealthyPercentage, toInt), MaxHealthy: optional(p.MaxHealthyPercentage, toInt),
		Warmup: optional(p.InstanceWarmup, duration), BakeTime: duration(p.BakeTime),
		SkipMatching: aws.ToBool(p.SkipMatching), AutoRollback: aws.ToBool(p.AutoRollback),
		Checkpoints:     api.Each(p.CheckpointPercentages, func(percent int32) int { return int(percent) }),
		CheckpointDelay: duration(p.CheckpointDelay),
		Protected:       string(p.ScaleInProtectedInstances), Standby: string(p.StandbyInstances),
	}
}

func cancelRefresh(c *call, g *group, in *sdk.CancelInstanceRefreshInput) (*sdk.CancelInstanceRefreshOutput, error) {
	atOnce := !api.ValueOr(in.WaitForTransitioningInstances, true)
	if err := c.send(g, nil, asg.CancelRefresh{AtOnce: atOnce}); err != nil {
		return nil, err
	}
	r := g.latestRefresh()
	r.cancelledAtOnce = r.cancelledAtOnce || atOnce
	return &sdk.CancelInstanceRefreshOutput{InstanceRefreshId: &r.id}, nil
}

func rollbackRefresh(c *call, g *group, _ *sdk.RollbackInstanceRefreshInput) (*sdk.RollbackInstanceRefreshOutput, error) {
	if g.spec.launch.usesParameter() {
		return nil, texts.RollbackToParameter.Err()
	}
	if err := c.send(g, nil, asg.RollbackRefresh{}); err != nil {
		return nil, err
	}
	return &sdk.RollbackInstanceRefreshOutput{InstanceRefreshId: &g.latestRefresh().id}, nil
}

// latestRefresh returns nil if the group has had none.
func (g *group) latestRefresh() *refresh {
	if len(g.refreshes) == 0 {
		return nil
	}
	return g.refreshes[len(g.refreshes)-1]
}

// specInUse returns the spec that the group launches from now (REFR-05).
func (g *group) specInUse() *spec {
	r := g.latestRefresh()
	if r != nil && r.desired != nil && (r.Status == capacity.RefreshInProgress || r.Status == capacity.RefreshBaking) {
		return r.desired
	}
	return g.spec
}

// recordRefresh reports whether the group has taken on a desired configuration.
func (g *group) recordRefresh(status capacity.Refresh) bool {
	r := g.latestRefresh()
	if r == nil || r.ID != status.ID {
		r = &refresh{id: numberedID(^g.key, status.ID)}
		g.refreshes = append(g.refreshes[max(len(g.refreshes)+1-maxRefreshes, 0):], r)
	}
	r.Refresh = status
	if r.desired == nil || status.Status != capacity.RefreshSuccessful {
		return false
	}
	next := *g.spec
	next.setLaunchSource(nil, r.desired.LaunchTemplate, r.desired.MixedInstancesPolicy, nil)
	next.launch = r.desired.launch
	g.setSpec(&next)
	return true
}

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
	records, token := pageOf(p, found)
	return &sdk.DescribeInstanceRefreshesOutput{InstanceRefreshes: records, NextToken: token}, nil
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
