package asgclient

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
)

// terminateRequest ends the turn's instances, and lowers desired capacity by units.
func (t *turn) terminateRequest(units int) request {
	ids := idsOf(t.writes)
	input := &autoscaling.TerminateInstanceInAutoScalingGroupInput{ShouldDecrementDesiredCapacity: aws.Bool(units > 0)}
	if len(ids) == 1 { // the older form, which every endpoint has
		input.InstanceId = &ids[0]
	} else {
		input.AutoScalingGroupName, input.InstanceIds = &t.group.name, ids
	}
	var activities []types.Activity
	var accounted []string
	r := request{divisible: len(ids) > 1, verify: verifyTermination}
	r.call = func(ctx context.Context, o option) error {
		out, err := t.api.TerminateInstanceInAutoScalingGroup(ctx, input, o)
		if err != nil {
			return err
		}
		if activities = out.Activities; out.Activity != nil {
			activities = append(activities, *out.Activity)
		}
		if accounted = accountedFor(ids, activities); len(accounted) < len(ids) {
			return errUnaccounted
		}
		return nil
	}
	r.acknowledged = func(g *cache) {
		g.depart(accounted, true)
		if desired, ok := statedCapacity(g.name, ids, units, activities); ok { // rule 3
			g.known.Size, _ = g.known.Size.SetDesired(desired) // a refusal leaves the range wide
		}
	}
	if units > 0 {
		r.predict = func(size capacity.SizeRange) (capacity.SizeRange, error) { return size.Terminate(units), nil }
	}
	return r
}

// accountedFor returns the instances that a reply has an activity for.
func accountedFor(ids []string, activities []types.Activity) []string {
	var words []string
	for _, a := range activities {
		words = append(words, strings.Fields(aws.ToString(a.Description)+" "+aws.ToString(a.Cause))...)
	}
	return filter(ids, func(id string) bool { return slices.Contains(words, id) || len(ids) == 1 && len(activities) > 0 })
}

func verifyTermination(g *cache, w *write, reply outcome) outcome {
	in, listed := g.known.Instance(w.id)
	if listed && !isLeaving(in.State) {
		return refused
	}
	if listed || !g.known.pooled && g.isUnseen(w.id) { // one that is missing may be in the pool
		g.depart([]string{w.id}, listed)
	}
	if w.applied = listed || reply == unknown; listed {
		return applied
	}
	return unsent
}

// decrementCause is the sentence with which AWS reports a decrement (TERM-02). A scale-in also speaks of "shrinking the
// capacity", but its figures count instances, so nothing looser will do.
var decrementCause = regexp.MustCompile(`instance (\S+) was taken out of service in response to a user request, ` +
	`shrinking the capacity from (\d{1,9}) to (\d{1,9})\.`)

// statedCapacity returns the desired capacity that the reply to a decrement states, if it accounts for every instance.
func statedCapacity(group string, ids []string, units int, activities []types.Activity) (int, bool) {
	explained := map[string]bool{}
	from, to := 0, math.MaxInt
	for _, a := range activities {
		m := decrementCause.FindStringSubmatch(aws.ToString(a.Cause))
		if m == nil || aws.ToString(a.AutoScalingGroupName) != group {
			return 0, false
		}
		before, _ := strconv.Atoi(m[2]) // nine digits always fit
		after, _ := strconv.Atoi(m[3])
		explained[m[1]], from, to = true, max(from, before), min(to, after)
	}
	// No reply to a batch has been published. Its causes may chain in any order, or each give the whole fall. Either
	// way they must add up.
	addsUp := len(ids) == 1 || from-to == units
	return to, units > 0 && addsUp && !slices.ContainsFunc(ids, func(id string) bool { return !explained[id] })
}
