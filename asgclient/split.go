package asgclient

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
)

// instancesPerDescribe is the most that DescribeAutoScalingInstances takes.
const instancesPerDescribe = 50

// Split sorts instances into those that a group will end when it is force-deleted, by the name of that group, and the
// rest, which the caller must end through EC2 if they still run. Standby and warm instances go with their group; one
// that is being detached does not. The lists keep the order given.
//
// Instances in a view read within the last window cost nothing, so refresh large groups first. The others cost a call
// for each 50.
func (c *Client) Split(
	ctx context.Context, instanceIDs ...string,
) (byGroup map[string][]string, rest []string, err error) {
	ids := distinct(instanceIDs)
	places, err := c.places(ctx, ids)
	if err != nil {
		return nil, nil, failed(err, "split instances by group")
	}
	byGroup = map[string][]string{}
	for _, id := range ids {
		if p, ok := places[id]; ok && willEnd(p.state) {
			byGroup[p.group] = append(byGroup[p.group], id)
		} else {
			rest = append(rest, id)
		}
	}
	return byGroup, rest, nil
}

// willEnd reports whether a listed instance is still its group's to end.
func willEnd(s capacity.State) bool {
	return s != capacity.Detaching && s != capacity.Detached
}

// place is where an instance belongs.
type place struct {
	group string
	state capacity.State
}

// places finds the instances in recent views, and asks AWS about the others.
func (c *Client) places(ctx context.Context, ids []string) (map[string]place, error) {
	if err := c.check(ctx); err != nil {
		return nil, err
	}
	if err := checkIDs(ids); err != nil {
		return nil, err
	}
	cached := map[string]place{}
	for _, v := range c.Views() {
		if c.isRecent(v.ReadAt) {
			for _, in := range v.instances {
				cached[in.ID] = place{group: v.Name, state: in.State}
			}
		}
	}
	others := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return cached[id].group != "" })
	located, err := c.locate(ctx, others)
	maps.Copy(cached, located)
	return cached, err
}

// locate asks AWS where instances belong. Those in no group are left out.
func (c *Client) locate(ctx context.Context, ids []string) (map[string]place, error) {
	places := map[string]place{}
	for chunk := range slices.Chunk(ids, instancesPerDescribe) {
		input := &autoscaling.DescribeAutoScalingInstancesInput{InstanceIds: chunk}
		for pages := autoscaling.NewDescribeAutoScalingInstancesPaginator(c.api, input); pages.HasMorePages(); {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return nil, classify(err)
			}
			if page.AutoScalingInstances == nil {
				return nil, errEmptyReply
			}
			for _, in := range page.AutoScalingInstances {
				places[aws.ToString(in.InstanceId)] = place{
					group: aws.ToString(in.AutoScalingGroupName),
					state: capacity.State(aws.ToString(in.LifecycleState)),
				}
			}
		}
	}
	return places, nil
}
