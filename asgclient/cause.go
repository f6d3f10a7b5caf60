package asgclient

import (
	"math"
	"regexp"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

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
