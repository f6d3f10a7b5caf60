package autoscaling

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// groupsOutput and groupOutput are the SDK's types, but for how the instances are encoded.
type (
	groupsOutput struct {
		AutoScalingGroups []groupOutput
		NextToken         *string
	}
	groupOutput struct {
		types.AutoScalingGroup
		Instances query.Content
	}
)

func describeGroups(c *call, in *sdk.DescribeAutoScalingGroupsInput) (*groupsOutput, error) {
	p, err := c.pager(in.NextToken, in.MaxRecords, usualPages)
	names, limit := in.AutoScalingGroupNames, max(maxNames, toInt(in.MaxRecords)) // WIRE-04
	if err := cmp.Or(err, checkCount("group names", names, limit), readGroupFilters(in)); err != nil {
		return nil, err
	}
	views, token := page(p, func(yield func(string, *view) bool) {
		for name, v := range c.views(names, p.After) {
			if v.spec.passes(in.Filters) && !yield(name, v) {
				return
			}
		}
	})
	if c.Reverse {
		slices.Reverse(views)
	}
	for _, v := range views {
		c.Caller.Show(v.group.name, v.core)
	}
	withInstances := api.ValueOr(in.IncludeInstances, true)
	return &groupsOutput{
		AutoScalingGroups: api.Each(views, func(v *view) groupOutput { return c.describeGroup(v, withInstances) }),
		NextToken:         token,
	}, nil
}

func (c *call) describeGroup(v *view, withInstances bool) groupOutput {
	out, size, counts := v.spec.AutoScalingGroup, v.core.Size(), v.core.Counts()
	out.MinSize, out.DesiredCapacity, out.MaxSize = number(size.Min), number(size.Desired), number(size.Max)
	out.SuspendedProcesses = append(api.Each(v.core.Suspensions(), describeSuspension), out.SuspendedProcesses...)
	if v.core.Deleting() {
		out.Status = aws.String(texts.StatusDeleting.With())
	}
	if out.WarmPoolConfiguration = describePool(v); out.WarmPoolConfiguration != nil {
		out.WarmPoolSize = number(counts.Warm)
	}
	var members memberList
	if withInstances {
		members = c.listMembers(v)
	}
	if c.Reverse {
		members = slices.Clone(members)
		slices.Reverse(members)
	}
	return groupOutput{out, members}
}

func describeSuspension(s capacity.Suspension) types.SuspendedProcess {
	reason := texts.SuspendedByUser
	if s.Automatic {
		reason = texts.SuspendedByAWS
	}
	return types.SuspendedProcess{
		ProcessName: aws.String(string(s.Process)), SuspensionReason: aws.String(reason.With(stamp(s.At))),
	}
}

// located is an instance and the group that it is in.
type located struct {
	*view
	instance capacity.Instance
}

func describeInstances(c *call, in *sdk.DescribeAutoScalingInstancesInput) (*sdk.DescribeAutoScalingInstancesOutput, error) {
	p, err := c.pager(in.NextToken, in.MaxRecords, instancePages)
	if err := cmp.Or(err, checkCount("instance ids", in.InstanceIds, maxNames)); err != nil {
		return nil, err
	}
	found, token := page(p, c.instances(in.InstanceIds, p.After))
	if c.Reverse {
		slices.Reverse(found)
	}
	for i, l := range found {
		if i == 0 || l.view != found[i-1].view { // they are in order of group
			c.Caller.Show(l.group.name, l.core)
		}
	}
	details := api.Each(found, func(l located) types.AutoScalingInstanceDetails {
		i := c.describeMember(l.view, l.instance)
		return types.AutoScalingInstanceDetails{
			AutoScalingGroupName: &l.group.name, InstanceId: i.InstanceId, InstanceType: i.InstanceType,
			AvailabilityZone: i.AvailabilityZone, AvailabilityZoneId: i.AvailabilityZoneId,
			LifecycleState: aws.String(string(i.LifecycleState)), ProtectedFromScaleIn: i.ProtectedFromScaleIn,
			LaunchTemplate: i.LaunchTemplate, LaunchConfigurationName: i.LaunchConfigurationName,
			WeightedCapacity: i.WeightedCapacity,
			HealthStatus:     aws.String(strings.ToUpper(*i.HealthStatus)), // WIRE-10
		}
	})
	return &sdk.DescribeAutoScalingInstancesOutput{AutoScalingInstances: details, NextToken: token}, nil
}

// instances yields those with the given ids, or all, that this read sees in a group. It starts at about the given key.
func (c *call) instances(ids []string, after string) iter.Seq2[string, located] {
	fromGroup, afterID := splitKey(after)
	ids = sortedSet(ids)
	var names []string
	if c.Stale == 0 { // a stale read may find an instance in a group that it has since left
		names = api.Each(ids, c.GroupOf)
	}
	return func(yield func(string, located) bool) {
		for name, v := range c.views(names, fromGroup) {
			if name != fromGroup {
				afterID = ""
			}
			for _, id := range ids {
				if instance, member := v.core.Instance(id); member && !yield(joinKey(name, id), located{v, instance}) {
					return
				}
			}
			if len(ids) > 0 {
				continue
			}
			for instance := range v.core.Members(afterID) {
				if !yield(joinKey(name, instance.ID), located{v, instance}) {
					return
				}
			}
		}
	}
}
