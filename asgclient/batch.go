package asgclient

import (
	"math"
	"regexp"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
)

// batch is the instances of one request.
type batch struct {
	instances []Instance
	decrement bool
}

// nextBatch takes as many instances from the front of todo as can share a request.
func nextBatch(todo []Instance, decrement bool) batch {
	lowers := func(in Instance) bool { return decrement && in.State.IsCapacity() }
	n := 1
	for n < min(len(todo), capacity.MaxTerminate) && lowers(todo[n]) == lowers(todo[0]) {
		n++
	}
	return batch{instances: todo[:n], decrement: lowers(todo[0])}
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
	if !b.decrement {
		return size, nil
	}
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
