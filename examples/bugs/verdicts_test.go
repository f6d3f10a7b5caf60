package bugs_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/asgkit/asgkit/proptest"
)

// These are the harness's own tests that need the EC2 SDK, which the root module does without.

// wantVerdict plays a group and its steps, with semicolons between the lines. A want of "" is a pass.
func wantVerdict(t *testing.T, spec proptest.Spec, lines string, want proptest.Invariant) {
	t.Helper()
	trace, err := proptest.ParseTrace("asgkit trace v1\ngroup " + strings.ReplaceAll(lines, ";", "\n"))
	if err != nil {
		t.Fatal(err)
	}
	switch failure := proptest.Play(t, spec, trace).Failure; {
	case failure == nil && want != "":
		t.Errorf("%s: passed, want %s", lines, want)
	case failure != nil && failure.Invariant != want:
		t.Errorf("%s: want %q, got %v", lines, want, failure)
	}
}

// unprompted returns a controller that does some work until it succeeds once, by the step that sets it off: one through
// Reconcile, and one through Run.
func unprompted(rules proptest.Invariants, work func(context.Context, api, proptest.Env) error) map[string]proptest.Spec {
	return map[string]proptest.Spec{
		"reconcile": {Invariants: rules, Patience: 20 * time.Minute, New: adapt(func(a api, env proptest.Env) proptest.Controller {
			err := errors.New("not yet tried")
			return proptest.Controller{Drains: true, Reconcile: func(ctx context.Context, _ proptest.Target) error {
				if err != nil {
					err = work(ctx, a, env)
				}
				return err
			}}
		})},
		"wait 2m": {Invariants: rules, New: adapt(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Drains: true, Run: func(ctx context.Context) error { return work(ctx, a, env) }}
		})},
	}
}

func (a api) detach(ctx context.Context, id string) error {
	_, err := a.DetachInstances(ctx, &autoscaling.DetachInstancesInput{
		AutoScalingGroupName: a.name, InstanceIds: []string{id}, ShouldDecrementDesiredCapacity: aws.Bool(true),
	})
	return err
}

func TestEveryRouteThroughEC2IsCollateral(t *testing.T) {
	for name, end := range map[string]func(context.Context, proptest.Env, string) error{
		"terminate": func(ctx context.Context, env proptest.Env, id string) error { return terminateMachines(ctx, env, id) },
		"stop": func(ctx context.Context, env proptest.Env, id string) error {
			_, err := ec2.NewFromConfig(env.Config).StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: []string{id}})
			return err
		},
		"detach, and terminate at once": func(ctx context.Context, env proptest.Env, id string) error {
			return errors.Join(connect(env).detach(ctx, id), terminateMachines(ctx, env, id))
		},
		"detach, and terminate later": func(ctx context.Context, env proptest.Env, id string) error {
			return errors.Join(connect(env).detach(ctx, id), sleep(ctx, 5*time.Minute), terminateMachines(ctx, env, id))
		},
		"terminate with other credentials": func(ctx context.Context, env proptest.Env, id string) error {
			env.Config = env.Cloud.ConfigFor("second")
			return terminateMachines(ctx, env, id)
		},
	} {
		t.Run(name, func(t *testing.T) {
			endOldest := func(ctx context.Context, env proptest.Env) error { return end(ctx, env, env.Cloud.Instances()[0].ID) }
			removing := proptest.Spec{Hazards: proptest.NoHazards(), New: adapt(func(_ api, env proptest.Env) proptest.Controller {
				return proptest.Controller{Remove: func(ctx context.Context, _ string) error { return endOldest(ctx, env) }}
			})}
			for i, want := range []proptest.Invariant{"", proptest.NoCollateral} {
				wantVerdict(t, removing, fmt.Sprint("0/2/9; remove ", i+1), want)
				for step, spec := range unprompted(proptest.Invariants{}, func(ctx context.Context, _ api, env proptest.Env) error {
					env.Drain(env.Cloud.Instances()[i].ID)
					return endOldest(ctx, env)
				}) {
					wantVerdict(t, spec, "0/2/9; "+step, want)
				}
			}
		})
	}
}

func TestAnInstanceThatIsRunAndNeverAttached(t *testing.T) {
	for fixed, want := range map[bool]proptest.Invariant{true: "", false: proptest.NoOrphans} {
		grow := func(ctx context.Context, a api, env proptest.Env) error {
			out, err := ec2.NewFromConfig(env.Config).RunInstances(ctx, &ec2.RunInstancesInput{
				ImageId: aws.String("ami-0123456789abcdef0"), MinCount: number(1), MaxCount: number(1),
				Placement: &ec2types.Placement{AvailabilityZone: aws.String("us-east-1a")},
			})
			if err != nil {
				return err
			}
			if id := *out.Instances[0].InstanceId; a.attachOnceRunning(ctx, id) != nil && fixed {
				return terminateMachines(ctx, env, id)
			}
			return nil
		}
		rules := proptest.Invariants{NoOrphans: true}
		specs := unprompted(rules, grow)
		specs["grow 1"] = proptest.Spec{Hazards: proptest.NoHazards(), Invariants: rules, New: adapt(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Grow: func(ctx context.Context, _ int) error { return grow(ctx, a, env) }}
		})}
		for step, spec := range specs {
			wantVerdict(t, spec, "0/1/2; "+step, "")
			wantVerdict(t, spec, "0/1/2; "+step+"; RunInstances 1: lost-reply 1", "") // the SDK's retry has the same token
			wantVerdict(t, spec, "0/1/1; "+step, want)
			wantVerdict(t, spec, "0/1/2; "+step+"; AttachInstances 1: throttle 3", want)
		}
	}
}

func TestACrashBetweenDetachAndTerminate(t *testing.T) {
	// It takes the group down to one instance. The fix marks the instance first, so that the next process can find it.
	retire := func(fixed bool) func(context.Context, api, proptest.Env) error {
		return func(ctx context.Context, a api, env proptest.Env) error {
			machines, mark := ec2.NewFromConfig(env.Config), aws.String("retiring")
			g, err := a.describe(ctx)
			if err != nil {
				return err
			}
			var ids []string
			if g.size().Desired > 1 {
				ids = g.ids(isInService)[:1]
				env.Drain(ids[0])
				input := &ec2.CreateTagsInput{Resources: ids, Tags: []ec2types.Tag{{Key: mark}}}
				if _, err := machines.CreateTags(ctx, input); err != nil {
					return err
				}
				err = a.detach(ctx, ids[0])
			} else if fixed {
				ids, err = describeMachines(ctx, env, &ec2.DescribeInstancesInput{
					Filters: []ec2types.Filter{{Name: aws.String("tag-key"), Values: []string{*mark}}},
				})
				for _, id := range ids {
					env.Drain(id)
				}
			}
			if err != nil || len(ids) == 0 {
				return err
			}
			return terminateMachines(ctx, env, ids...)
		}
	}
	for broken, rules := range map[proptest.Invariant]proptest.Invariants{
		proptest.NoOrphans: {NoOrphans: true}, proptest.Recovers: {Recovers: true},
	} {
		for fixed, want := range map[bool]proptest.Invariant{true: "", false: broken} {
			for step, spec := range unprompted(rules, retire(fixed)) {
				wantVerdict(t, spec, "0/2/2; "+step+"; DetachInstances 1: crash", "")
				wantVerdict(t, spec, "0/2/2; "+step+"; DetachInstances 1: lost-reply 3", want)
				wantVerdict(t, spec, "0/2/2; "+step+"; TerminateInstances 1: crash", want)
			}
		}
	}
}

// describeMachines returns the ids on the first page, in the order of the reply.
func describeMachines(ctx context.Context, env proptest.Env, input *ec2.DescribeInstancesInput) (ids []string, err error) {
	out, err := ec2.NewFromConfig(env.Config).DescribeInstances(ctx, input)
	if err != nil {
		return nil, err
	}
	for _, reservation := range out.Reservations {
		for _, instance := range reservation.Instances {
			ids = append(ids, *instance.InstanceId)
		}
	}
	return ids, nil
}

var deepBugs = []bug{
	{"A late call fails and a volume leaks", "", leaksOnALateCall, proptest.NoOrphans, 2},
	{"DescribeInstances is taken to answer in the order asked", "", trustsTheOrder, proptest.NoCollateral, 1},
}

func TestTheSearchReachesIntoEC2(t *testing.T) {
	skipIfShort(t)
	for _, b := range deepBugs {
		t.Run(b.title, func(t *testing.T) { b.find(t, 1) })
	}
}

// leaksOnALateCall polls until its group has gone, and only then lists the volumes. It takes an error for an empty list.
func leaksOnALateCall(fixed bool) proptest.Spec {
	return proptest.Spec{
		Groups: proptest.Groups{Largest: 2}, Hazards: proptest.Hazards{Throttling: true},
		Invariants: proptest.Invariants{NoOrphans: true}, Setup: withDataVolumes,
		New: adapt(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Run: func(ctx context.Context) error {
				for {
					names, err := a.list(ctx, env.Groups, 1)
					if err != nil {
						return err
					} else if len(names) == 0 {
						break
					}
					_ = errors.Join(a.forceDelete(ctx), sleep(ctx, 10*time.Second)) // the next listing tells
				}
				machines := ec2.NewFromConfig(env.Config)
				out, err := machines.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{})
				if err != nil && !fixed {
					return nil
				}
				for i := 0; err == nil && i < len(out.Volumes); i++ {
					_, err = machines.DeleteVolume(ctx, &ec2.DeleteVolumeInput{VolumeId: out.Volumes[i].VolumeId})
				}
				return err
			}}
		}),
	}
}

// trustsTheOrder looks an instance up by its position in the request.
func trustsTheOrder(fixed bool) proptest.Spec {
	return proptest.Spec{
		Groups: proptest.Groups{Largest: 3}, Hazards: proptest.Hazards{ReorderedListings: true},
		New: adapt(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Remove: func(ctx context.Context, id string) error {
				var asked []string
				for _, node := range env.Cloud.Instances() { // stands in for the nodes, oldest first
					asked = append(asked, node.ID)
				}
				listed, err := describeMachines(ctx, env, &ec2.DescribeInstancesInput{InstanceIds: asked})
				at := slices.Index(asked, id)
				if fixed {
					at = slices.Index(listed, id)
				}
				if err != nil || at < 0 {
					return err
				}
				return a.terminate(ctx, listed[at], true)
			}}
		}),
	}
}
