package fake

import (
	"net/url"
	"strconv"
	"time"
)

// EC2Throttles returns the token buckets that EC2 publishes for a new account (WIRE-15), to be injected one by one:
//
//	                                      requests         instances
//	TerminateInstances                    100, 5 a second  1000, 20 a second
//	RunInstances                          5, 2 a second    1000, 2 a second
//	each Describe operation               100, 20 a second
//	  with no filter, id or page size     50, 10 a second
//
// Auto Scaling has one bucket for all its calls, of a size that is not published (WIRE-14). For that, inject a
// [Throttle] aimed at the service "autoscaling".
func EC2Throttles() []Fault {
	faults := []Fault{
		{Operation: "TerminateInstances", Burst: 100, PerSecond: 5},
		{Operation: "TerminateInstances", Burst: 1000, PerSecond: 20, PerInstance: true},
		{Operation: "RunInstances", Burst: 5, PerSecond: 2},
		{Operation: "RunInstances", Burst: 1000, PerSecond: 2, PerInstance: true},
	}
	for _, operation := range []string{
		"DescribeAvailabilityZones", "DescribeInstances", "DescribeInstanceStatus", "DescribeInstanceTypes",
		"DescribeLaunchTemplates", "DescribeLaunchTemplateVersions", "DescribeSubnets", "DescribeTags",
		"DescribeVolumes", "DescribeVpcs",
	} {
		faults = append(faults,
			Fault{Operation: operation, Burst: 100, PerSecond: 20},
			Fault{Operation: operation, Burst: 50, PerSecond: 10, Match: asksForEverything})
	}
	for i := range faults {
		faults[i].Kind, faults[i].Service = Throttle, serviceEC2
	}
	return faults
}

func asksForEverything(call Call) bool {
	for key := range call.Params {
		if key != "Action" && key != "Version" {
			return false
		}
	}
	return true
}

// cost returns how many tokens a call takes from the fault's bucket.
func (f *activeFault) cost(params url.Values) float64 {
	if !f.PerInstance {
		return 1
	}
	instances, _ := strconv.Atoi(params.Get("MaxCount")) // only RunInstances has it
	for key := range params {
		if namesInstance(key) {
			instances++
		}
	}
	return float64(max(instances, 0))
}

type bucket struct {
	size, perSecond float64
	tokens          float64
	at              time.Time // when tokens was right
}

// holds refills the bucket up to now, and reports whether it has so many tokens.
func (b *bucket) holds(tokens float64, now time.Time) bool {
	const rounding = 1e-9 // so that ten refills of a tenth make a token
	b.tokens, b.at = min(b.size, b.tokens+b.perSecond*now.Sub(b.at).Seconds()), now
	return b.tokens+rounding >= tokens
}

func (b *bucket) take(tokens float64) {
	b.tokens -= tokens
}
