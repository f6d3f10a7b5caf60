package asgclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
)

// errUnseen sends a call out of the queue to look for instances that the client has never seen, so that its wait holds
// up no other caller.
var errUnseen = fmt.Errorf("%w: the group does not list the instance yet", ErrBusy)

var instanceID = regexp.MustCompile(`^i-([0-9a-f]{8}|[0-9a-f]{17})$`)

// writeEach submits a write for each distinct instance. The error wraps the cause of every failure.
func (c *Client) writeEach(group string, by call, ids []string) (results []TerminateResult, err error) {
	began, byID := time.Now(), map[string]*write{}
	defer c.conclude(&err, group, by, began)
	ids, err = distinct(ids), c.check(by.ctx, ids, group)
	for todo := ids; len(todo) > 0; {
		var writes []*write
		for _, id := range todo {
			byID[id] = &write{id: id, err: err}
			writes = append(writes, byID[id])
		}
		if err != nil {
			break
		}
		c.submit(group, by, writes...)
		todo = filter(todo, func(id string) bool { return errors.Is(byID[id].err, errUnseen) && !by.searched })
		by.searched, err = c.findUnseen(by.ctx, group, todo, began)
	}
	errs, isFirst := []error{err}, firstTimes()
	for _, id := range ids {
		w := byID[id]
		results = append(results, TerminateResult{ID: id, Ended: w.applied && w.err == nil, Err: w.err})
		if w.err != nil && !errors.Is(w.err, err) && isFirst(w.err.Error()) {
			errs = append(errs, fmt.Errorf("%s: %w", id, w.err))
		}
	}
	return results, errors.Join(errs...)
}

// findUnseen asks where instances belong. One that existed when the caller named it has gone if a read a window later
// finds it nowhere. Before then it may have launched a moment ago, so findUnseen waits, and is not conclusive.
func (c *Client) findUnseen(ctx context.Context, group string, ids []string, namedAt time.Time) (conclusive bool, _ error) {
	c.locked(func() { ids = filter(ids, c.cacheOf(group).isUnseen) })
	conclusive = c.window.passed(namedAt, time.Now())
	places, err := c.locate(ctx, ids)
	for _, id := range ids {
		if p, found := places[id]; found && (p.group != group || !isMember(p.state)) {
			return false, fmt.Errorf("%w: %s is %s in %q", ErrNotMember, id, p.state, p.group)
		}
	}
	if err != nil || len(ids) == 0 {
		return false, err
	} else if !conclusive {
		return false, c.sleep(ctx, time.Until(c.window.after(namedAt)), forNewMember, group)
	}
	gone := filter(ids, func(id string) bool { return places[id].group == "" || isLeaving(places[id].state) })
	c.locked(func() { c.cacheOf(group).depart(false, gone...) })
	return true, nil
}

// members reads the group, and finishes the writes that can have no request. Those that AWS is likely to refuse are to
// go alone, so that they cannot fail the others.
func (t *turn) members(ctx context.Context, n need) (v View, err error) {
	if _, err = t.view(ctx, n); err != nil {
		return v, err
	}
	t.locked(func() {
		g := t.group
		v = g.view()
		stopped := map[*call]error{}
		var leaving []string
		for _, w := range filter(t.writes, isOpen) {
			switch in, listed := v.Instance(w.id); {
			case g.isUnseen(w.id) && !instanceID.MatchString(w.id):
				g.finish(w, fmt.Errorf("%w: %q is not an instance ID", ErrInvalid, w.id))
			case g.isUnseen(w.id) && w.call.searched:
				g.finish(w, errUnseen)
			case g.isUnseen(w.id):
				stopped[w.call] = errUnseen
			case isLeaving(in.State):
				leaving = append(leaving, w.id) // the caller hears that it is leaving, so it must stay so
				fallthrough
			case !listed:
				g.finish(w, w.call.ifLeft)
			case !isMember(in.State):
				stopped[w.call] = fmt.Errorf("%w: %s is %s", ErrNotMember, w.id, in.State)
			default:
				w.alone = w.alone || !isAtRest(in.State)
			}
		}
		g.depart(true, leaving...)
		for _, w := range filter(t.writes, func(w *write) bool { return stopped[w.call] != nil }) {
			g.finish(w, stopped[w.call])
		}
		isFirst := firstTimes() // a second caller for an instance waits, and finds it done
		t.writes = filter(t.writes, func(w *write) bool { return isOpen(w) && isFirst(w.id) })
	})
	return v, nil
}

func idsOf(writes []*write) (ids []string) {
	for _, w := range writes {
		ids = append(ids, w.id)
	}
	return ids
}

// isMember reports whether AWS takes calls for an instance that it lists under a group.
func isMember(s capacity.State) bool {
	return willEnd(s) && !s.IsWarm()
}

// isAtRest reports whether a member has no activity under way, for which AWS would refuse to terminate it.
func isAtRest(s capacity.State) bool {
	return s == capacity.InService || s == capacity.Standby || s == capacity.TerminatingRetained
}

// The limits of DescribeAutoScalingInstances. One ID that is too long fails the whole call.
const instancesPerDescribe, maxIDLength = 50, 19

// Split sorts instances into those that a group will end when it is force-deleted, by the name of that group, and the
// rest, which the caller must end through EC2 if they still run. Standby and warm instances go with their group; one
// that is being detached does not. The lists keep the order given.
//
// Instances in a view read within the last window cost nothing, so refresh large groups first. The others cost a call
// for each 50.
func (c *Client) Split(ctx context.Context, instanceIDs ...string) (byGroup map[string][]string, rest []string, err error) {
	defer explain(&err, "split instances by group")
	if err := c.check(ctx, instanceIDs); err != nil {
		return nil, nil, err
	}
	ids, cached := distinct(instanceIDs), map[string]place{}
	for _, v := range filter(c.Views(), func(v View) bool { return !c.window.passed(v.ReadAt, time.Now()) }) {
		for _, in := range v.instances {
			cached[in.ID] = place{group: v.Name, state: in.State}
		}
	}
	located, err := c.locate(ctx, filter(ids, func(id string) bool { return cached[id].group == "" }))
	if err != nil {
		return nil, nil, err
	}
	byGroup = map[string][]string{}
	for _, id := range ids {
		if p := cmp.Or(cached[id], located[id]); p.group != "" && willEnd(p.state) {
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
