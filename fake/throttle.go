package fake

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// EC2Throttles returns the token buckets that EC2 publishes for a new account (WIRE-15), to be injected one by one.
// Every operation has its own, given here as its size and what it regains each second:
//
//	                                                    requests  instances
//	TerminateInstances                                  100, 5    1000, 20
//	StopInstances                                       50, 5     1000, 20
//	RunInstances, StartInstances                        5, 2      1000, 2
//	CreateTags, DeleteTags                              100, 10
//	CreateLaunchTemplateVersion, ModifyLaunchTemplate,
//	  DeleteVolume                                      100, 5
//	each other write                                    50, 5
//	each Describe operation                             100, 20
//	  and a few of them, with no parameter at all       50, 10
//
// Auto Scaling has one bucket for all its calls, of a size that is not published (WIRE-14). For that, inject a
// [Throttle] aimed at the service "autoscaling".
func EC2Throttles() []Fault {
	var faults []Fault
	add := func(f Fault, operations ...string) {
		f.Kind, f.Service = Throttle, world.EC2
		for _, f.Operation = range operations {
			faults = append(faults, f)
		}
	}
	add(Fault{Burst: 100, PerSecond: 5}, "TerminateInstances", "CreateLaunchTemplateVersion", "ModifyLaunchTemplate", "DeleteVolume")
	add(Fault{Burst: 5, PerSecond: 2}, "RunInstances", "StartInstances")
	add(Fault{Burst: 100, PerSecond: 10}, "CreateTags", "DeleteTags")
	for _, operation := range ec2.Operations() {
		switch {
		case slices.ContainsFunc(faults, func(f Fault) bool { return f.Operation == operation }):
		case strings.HasPrefix(operation, "Describe"):
			add(Fault{Burst: 100, PerSecond: 20}, operation)
		default:
			add(Fault{Burst: 50, PerSecond: 5}, operation)
		}
	}
	add(Fault{Burst: 50, PerSecond: 10, Match: asksForEverything}, "DescribeInstances", "DescribeInstanceStatus", "DescribeVolumes")
	add(Fault{Burst: 1000, PerSecond: 20, PerInstance: true}, "TerminateInstances", "StopInstances")
	add(Fault{Burst: 1000, PerSecond: 2, PerInstance: true}, "RunInstances", "StartInstances")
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
		if strings.HasPrefix(key, "InstanceId") {
			instances++
		}
	}
	return float64(max(instances, 0))
}

// holds refills the fault's bucket up to now, and reports whether it has so many tokens.
func (f *activeFault) holds(tokens float64, now time.Time) bool {
	const rounding = 1e-9 // so that ten refills of a tenth make a token
	f.tokens, f.filled = min(float64(f.Burst), f.tokens+f.PerSecond*now.Sub(f.filled).Seconds()), now
	return f.tokens+rounding >= tokens
}
