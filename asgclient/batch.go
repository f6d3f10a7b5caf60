package asgclient

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
)

// batch is the instances of one request.
type batch struct {
	instances []Instance
	decrement bool
}

// nextBatch picks the instances for one request from todo, which is not empty. Those that AWS is likely to refuse, such
// as one that is still launching, go last and alone, so that they cannot fail the others.
func nextBatch(todo []Instance, decrement bool, limit int) batch {
	lowers := func(in Instance) bool { return decrement && in.State.IsCapacity() }
	ready := slices.DeleteFunc(slices.Clone(todo), func(in Instance) bool {
		return in.State != capacity.InService && in.State != capacity.Standby && !in.State.IsRetained()
	})
	if len(ready) == 0 {
		ready = todo[:1]
	}
	b := batch{decrement: slices.ContainsFunc(ready, lowers)}
	for _, in := range ready {
		if lowers(in) == b.decrement && len(b.instances) < limit {
			b.instances = append(b.instances, in)
		}
	}
	return b
}

func (b batch) ids() []string {
	ids := make([]string, len(b.instances))
	for i, in := range b.instances {
		ids[i] = in.ID
	}
	return ids
}

func (w writer) terminateRequest(b batch) *request {
	ids := b.ids()
	input := &autoscaling.TerminateInstanceInAutoScalingGroupInput{ShouldDecrementDesiredCapacity: &b.decrement}
	if len(ids) == 1 { // the older form, which every endpoint has
		input.InstanceId = &ids[0]
	} else {
		input.AutoScalingGroupName, input.InstanceIds = aws.String(w.cache.name), ids
	}
	var activities []types.Activity
	r := &request{
		operation: "TerminateInstanceInAutoScalingGroup",
		divisible: len(ids) > 1,
		call: func(ctx context.Context, option func(*autoscaling.Options)) error {
			out, err := w.client.api.TerminateInstanceInAutoScalingGroup(ctx, input, option)
			if err != nil {
				return err
			}
			activities = out.Activities
			if out.Activity != nil {
				activities = append(activities, *out.Activity)
			}
			return nil
		},
		acknowledged: func(g *cache) {
			g.depart(ids, true)
			if desired, ok := b.statedCapacity(g.name, activities); ok { // rule 3
				g.known.Size, _ = g.known.Size.SetDesired(desired) // a refusal leaves the range wide
			}
		},
	}
	if b.decrement {
		r.predict = b.predict
	}
	return r
}

// units returns the batch's weight, and false if that is not known.
func (b batch) units() (int, bool) {
	total := 0
	for _, in := range b.instances {
		if in.Weight == 0 {
			return 0, false
		}
		total += in.Weight
	}
	return total, true
}

func (b batch) predict(size capacity.SizeRange) (capacity.SizeRange, error) {
	units, known := b.units()
	if !known {
		units = size.Desired.Hi
	}
	return size.Terminate(units), nil
}

// decrementCause is the sentence with which AWS reports a decrement (TERM-02). A scale-in also speaks of "shrinking the
// capacity", but its figures count instances, so nothing looser will do.
var decrementCause = regexp.MustCompile(`instance (\S+) was taken out of service in response to a user request, ` +
	`shrinking the capacity from (\d{1,9}) to (\d{1,9})\.`)

// statedCapacity returns the desired capacity that the reply to b states, if it accounts for every instance.
func (b batch) statedCapacity(group string, activities []types.Activity) (int, bool) {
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
	for _, in := range b.instances {
		if !explained[in.ID] {
			return 0, false
		}
	}
	// No reply to a batch has been published. Its causes may chain in any order, or each give the whole fall. Either
	// way they must add up.
	units, known := b.units()
	return to, b.decrement && (len(b.instances) == 1 || known && from-to == units)
}
