package asgclient

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
)

// The limits of DescribeAutoScalingInstances. One ID that is too long fails the whole call.
const instancesPerDescribe, maxIDLength = 50, 19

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
	if err := c.checkIDs(ctx, ids); err != nil {
		return nil, err
	}
	cached := map[string]place{}
	for _, v := range c.Views() {
		if !c.window.passed(v.ReadAt, time.Now()) {
			for _, in := range v.instances {
				cached[in.ID] = place{group: v.Name, state: in.State}
			}
		}
	}
	located, err := c.locate(ctx, filter(ids, func(id string) bool { return cached[id].group == "" }))
	maps.Copy(cached, located)
	return cached, err
}

// locate asks AWS where instances belong. Those in no group are left out.
func (c *Client) locate(ctx context.Context, ids []string) (map[string]place, error) {
	places := map[string]place{}
	for chunk := range slices.Chunk(filter(ids, func(id string) bool { return len(id) <= maxIDLength }), instancesPerDescribe) {
		input := &autoscaling.DescribeAutoScalingInstancesInput{InstanceIds: chunk}
		pages := autoscaling.NewDescribeAutoScalingInstancesPaginator(c.api, input)
		err := eachPage(ctx, c.eachAttempt(""), pages, func(page *autoscaling.DescribeAutoScalingInstancesOutput) (bool, error) {
			for _, in := range page.AutoScalingInstances {
				state := capacity.State(aws.ToString(in.LifecycleState))
				places[aws.ToString(in.InstanceId)] = place{group: aws.ToString(in.AutoScalingGroupName), state: state}
			}
			return false, checkListed(page.AutoScalingInstances)
		})
		if err != nil {
			return nil, err
		}
	}
	return places, nil
}
