// Package conformance puts questions to an Auto Scaling endpoint, and reports each answer beside the fake's. The
// questions cover the main rules, and those assumed rules that a few instances can settle, the repeated terminate
// first. Rule ids are those of docs/fidelity.md. The command asgconform runs it, and ../../README.md says what a run on AWS
// costs.
package conformance

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/internal/clock"
)

// Options configures a run. LaunchTemplate and Subnet are required.
type Options struct {
	// LaunchTemplate is the name of a launch template whose default version gives an image and an On-Demand instance
	// type. The smallest will do. Its volumes should be deleted on termination, since a run does not call EC2.
	LaunchTemplate string
	// Subnet is the id of the subnet to launch in.
	Subnet string
	// AllowCharges permits an endpoint other than a loopback address or an in-process fake, such as AWS.
	AllowCharges bool

	// Rules, if not empty, narrows the run to the questions on these rules, and the others put to the same groups.
	Rules []string
	// Progress, if set, is told of each finding as it is made.
	Progress func(Finding)
	// Track, if set, is told of each group before the request to create it is sent, and again, with false, once the group
	// is known not to exist. So a caller that is killed can have named what it leaves behind.
	Track func(group string, mayExist bool)
}

// Run puts the questions to the client's endpoint. An answer that differs from the fake's is no error, and nor is a
// question that got no answer: see [Report.Agrees].
//
// An error means that the run stopped early: it was refused or cancelled, a group could not be set up, or one could not
// be deleted, in which case the error names it. The report then holds what was found so far. After a cancellation, Run
// returns once the current group has been deleted, which takes minutes on AWS.
func Run(ctx context.Context, client *autoscaling.Client, opts Options) (report Report, err error) {
	chosen, err := opts.scenarios()
	if err != nil {
		return report, err
	}
	target, err := newEndpoint(client, opts, clock.Sleep)
	if err != nil {
		return report, err
	}
	model, err := newModel()
	if err != nil {
		return report, err
	}
	for _, s := range chosen {
		name := "asgkit-conformance-" + rand.Text()
		var expected []Answer
		if err := s.put(ctx, model, name, func(_ question, a Answer) { expected = append(expected, a) }); err != nil {
			return report, err
		}
		err := s.put(ctx, target, name, func(q question, saw Answer) {
			f := Finding{Rule: q.rule, Question: q.text, Open: q.open, Saw: saw, Fake: expected[0]}
			report.Findings, expected = append(report.Findings, f), expected[1:]
			if opts.Progress != nil {
				opts.Progress(f)
			}
		})
		if err != nil {
			return report, err
		}
	}
	return report, nil
}

// scenarios checks the options, and returns the scenarios that they ask for.
func (o *Options) scenarios() ([]scenario, error) {
	if o.LaunchTemplate == "" || o.Subnet == "" {
		return nil, errors.New("a launch template and a subnet are required")
	}
	for _, rule := range o.Rules {
		if !slices.ContainsFunc(scenarios, func(s scenario) bool { return s.covers(rule) }) {
			return nil, fmt.Errorf("there is no question on rule %q", rule)
		}
	}
	return slices.DeleteFunc(slices.Clone(scenarios), func(s scenario) bool {
		return len(o.Rules) > 0 && !slices.ContainsFunc(o.Rules, s.covers)
	}), nil
}

// newModel returns the fake to compare with, on a clock of its own.
func newModel() (*endpoint, error) {
	start := time.Now()
	cloud := fake.New(fake.Options{Now: func() time.Time { return start }})
	// A seeded group brings a launch template of its name.
	const template = "model"
	if err := cloud.Seed(fake.Group{Name: template}); err != nil {
		return nil, err
	}
	return newEndpoint(autoscaling.NewFromConfig(cloud.Config()), Options{
		LaunchTemplate: template, Subnet: "subnet-0123456789abcdef0",
	}, func(_ context.Context, d time.Duration) error { return cloud.Advance(d) })
}
