package fake

import (
	"net/url"

	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/elb"
	"github.com/asgkit/asgkit/fake/internal/eventbridge"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/sqs"
	"github.com/asgkit/asgkit/fake/internal/ssm"
	"github.com/asgkit/asgkit/fake/internal/sts"
)

// The names of the three services that every cloud answers for, even beside a fallback.
const (
	serviceAutoScaling = "autoscaling"
	serviceEC2         = "ec2"
	serviceSTS         = "sts"
)

// services is the table of APIs that the cloud has. A world opens them in this order, so that each can be connected to
// those above it.
var services = []service{
	{name: serviceEC2, version: ec2.Version, lags: true, open: openEC2},
	{name: serviceELB, version: elb.Version, open: openELB},
	{name: serviceELB, version: elb.ClassicVersion, open: openClassicELB},
	{name: serviceAutoScaling, version: autoscaling.Version, lags: true, open: openAutoScaling},

	{name: serviceSQS, version: sqs.Version, target: sqs.Target, errorType: sqs.ErrorType, open: openSQS},
	{name: "events", target: eventbridge.Target, open: openEventBridge},
	{name: "ssm", target: ssm.Target, open: openSSM},
	{name: serviceSTS, version: sts.Version, open: openSTS},
}

// serviceStates holds the services that the cloud's methods, or other services, reach directly.
type serviceStates struct {
	queues    *sqs.Service
	bus       *eventbridge.Service
	machines  *ec2.Service
	balancers *elb.Service
	groups    *autoscaling.Service
}

func openEC2(c *Cloud, w *world) backend {
	o := &c.options
	types := make([]ec2.InstanceType, len(o.InstanceTypes))
	for i, t := range o.InstanceTypes {
		types[i] = ec2.InstanceType{
			Name: t.Name, VCPUs: t.VCPUs, MemoryMiB: t.MemoryMiB, GPUs: t.GPUs, Architecture: t.Architecture,
		}
	}
	w.machines = ec2.New(ec2.Options{
		Region: o.Region, Account: o.Account, Seed: o.Seed, Quota: o.InstanceQuota, InstanceTypes: types,
		Boot: o.Timing.Boot, Shutdown: o.Timing.Shutdown,
	})
	return backend{query: w.machines}
}

func openAutoScaling(c *Cloud, w *world) backend {
	o := &c.options
	w.groups = autoscaling.New(autoscaling.Options{
		Region: o.Region, Account: o.Account, Seed: o.Seed, Quota: o.InstanceQuota,
		Timing: *o.Timing, Assume: o.Assume, Observe: c.observe, Balancers: w.balancers,
	}, w.machines)
	return backend{query: w.groups, timer: w.groups}
}

func openSTS(c *Cloud, _ *world) backend {
	return backend{query: identity{&c.options}}
}

type identity struct{ options *Options }

func (i identity) Prepare(action string, _ url.Values) (query.Operation, error) {
	return sts.Prepare(i.options.Account, action)
}
