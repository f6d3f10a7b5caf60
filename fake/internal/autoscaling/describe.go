package autoscaling

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
)

func describeGroups(c *call, in *sdk.DescribeAutoScalingGroupsInput) (*sdk.DescribeAutoScalingGroupsOutput, error) {
	p, err := c.pager(in.NextToken, in.MaxRecords, usualPages)
	names, most := in.AutoScalingGroupNames, max(mostNames, toInt(in.MaxRecords)) // WIRE-04
	if err := cmp.Or(err, checkCount("group names", names, most), readGroupFilters(in)); err != nil {
		return nil, err
	}
	views, token := page(p, func(yield func(string, *view) bool) {
		for name, v := range c.views(names, p.after) {
			if v.spec.passes(in.Filters) && !yield(name, v) {
				return
			}
		}
	})
	withInstances := in.IncludeInstances == nil || *in.IncludeInstances
	return &sdk.DescribeAutoScalingGroupsOutput{
		AutoScalingGroups: each(views, func(v *view) types.AutoScalingGroup { return c.describeGroup(v, withInstances) }),
		NextToken:         token,
	}, nil
}

func (s *Service) describeGroup(v *view, withInstances bool) types.AutoScalingGroup {
	out, size, counts := v.spec.AutoScalingGroup, v.core.Size(), v.core.Counts()
	out.MinSize, out.DesiredCapacity, out.MaxSize = number(size.Min), number(size.Desired), number(size.Max)
	out.SuspendedProcesses = append(each(v.core.Suspensions(), describeSuspension), out.SuspendedProcesses...)
	if v.core.Deleting() {
		out.Status = aws.String(statusDeleting)
	}
	if out.WarmPoolConfiguration = describePool(v); out.WarmPoolConfiguration != nil {
		out.WarmPoolSize = number(counts.Warm)
	}
	out.Instances = []types.Instance{}
	if withInstances {
		out.Instances = s.describeMembers(v, counts.Instances, v.core.Instances())
	}
	return out
}

const (
	statusDeleting  = "Delete in progress"
	suspendedByUser = "User suspended at "
	suspendedByAWS  = "Administrative suspension after repeated launch failures at "
)

func describeSuspension(s capacity.Suspension) types.SuspendedProcess {
	reason := suspendedByUser
	if s.Automatic {
		reason = suspendedByAWS
	}
	return types.SuspendedProcess{ProcessName: aws.String(string(s.Process)), SuspensionReason: aws.String(reason + stamp(s.At))}
}

// memberText is what the description of one instance points into. Listings are the hot path, and one slice of these
// takes the place of several allocations for each instance.
type memberText struct {
	id, zone, zoneID, instanceType, health string
	protected                              bool
}

// describeMembers describes count instances of a group.
func (s *Service) describeMembers(v *view, count int, instances iter.Seq[capacity.Instance]) []types.Instance {
	out, texts := make([]types.Instance, 0, count), make([]memberText, count)
	weighted := v.spec.launch.weighted()
	var from *source
	var fromID capacity.Source
	for i := range instances {
		text := &texts[len(out)]
		*text = memberText{i.ID, i.Zone, s.zoneIDIn(v.spec, i.Zone), i.Type, "Healthy", i.Protected}
		if i.Unhealthy {
			text.health = "Unhealthy"
		}
		described := types.Instance{
			InstanceId: &text.id, AvailabilityZone: &text.zone, AvailabilityZoneId: &text.zoneID,
			HealthStatus: &text.health, ProtectedFromScaleIn: &text.protected, LifecycleState: types.LifecycleState(i.State),
		}
		if i.Type != "" {
			described.InstanceType = &text.instanceType
		}
		if i.Source != fromID {
			from, fromID = v.group.sources[i.Source], i.Source
		}
		if from != nil {
			described.LaunchTemplate, described.LaunchConfigurationName = from.reference, from.configuration
		}
		if weighted || i.Weight > 1 {
			described.WeightedCapacity = aws.String(strconv.Itoa(i.Weight))
		}
		out = append(out, described)
	}
	return out
}

// zoneIDIn is zoneID, with a short cut for the group's own zones.
func (s *Service) zoneIDIn(spec *spec, zone string) string {
	if at := slices.Index(spec.AvailabilityZones, zone); at >= 0 {
		return spec.AvailabilityZoneIds[at]
	}
	return s.zoneID(zone)
}

// located is an instance and the group that it is in.
type located struct {
	*view
	instance capacity.Instance
}

func describeInstances(c *call, in *sdk.DescribeAutoScalingInstancesInput) (*sdk.DescribeAutoScalingInstancesOutput, error) {
	p, err := c.pager(in.NextToken, in.MaxRecords, instancePages)
	if err := cmp.Or(err, checkCount("instance ids", in.InstanceIds, mostNames)); err != nil {
		return nil, err
	}
	var found []located
	out := &sdk.DescribeAutoScalingInstancesOutput{}
	if len(in.InstanceIds) > 0 {
		found, out.NextToken = pageOf(p, c.locate(in.InstanceIds))
	} else {
		found, out.NextToken = page(p, c.everyInstance(p.after))
	}
	out.AutoScalingInstances = each(found, func(l located) (details types.AutoScalingInstanceDetails) {
		i := c.describeMembers(l.view, 1, slices.Values([]capacity.Instance{l.instance}))[0]
		return types.AutoScalingInstanceDetails{
			AutoScalingGroupName: &l.group.name, InstanceId: i.InstanceId, InstanceType: i.InstanceType,
			AvailabilityZone: i.AvailabilityZone, AvailabilityZoneId: i.AvailabilityZoneId,
			LifecycleState: aws.String(string(i.LifecycleState)), ProtectedFromScaleIn: i.ProtectedFromScaleIn,
			LaunchTemplate: i.LaunchTemplate, LaunchConfigurationName: i.LaunchConfigurationName,
			WeightedCapacity: i.WeightedCapacity,
			HealthStatus:     aws.String(strings.ToUpper(*i.HealthStatus)), // WIRE-10
		}
	})
	return out, nil
}

// locate finds those of the instances that this read sees in a group.
func (c *call) locate(ids []string) map[string]located {
	var names []string
	if c.Stale == 0 { // a stale read may find an instance in a group that it has since left
		names = each(ids, c.GroupOf)
	}
	found := map[string]located{}
	for name, v := range c.views(names, "") {
		for _, id := range ids {
			if instance, member := v.core.Instance(id); member {
				found[joinKey(name, id)] = located{v, instance}
			}
		}
	}
	return found
}

func (c *call) everyInstance(after string) iter.Seq2[string, located] {
	fromGroup, afterID := splitKey(after)
	return func(yield func(string, located) bool) {
		for name, v := range c.views(nil, fromGroup) {
			if name != fromGroup {
				afterID = ""
			}
			for instance := range v.core.Members(afterID) {
				if !yield(joinKey(name, instance.ID), located{v, instance}) {
					return
				}
			}
		}
	}
}
