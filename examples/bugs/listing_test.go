package bugs_test

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/proptest"
)

// list describes groups by name, so many to a call, and returns the names that it got back.
func (a api) list(ctx context.Context, names []string, perCall int) (found []string, err error) {
	for chunk := range slices.Chunk(names, perCall) {
		pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(a, &autoscaling.DescribeAutoScalingGroupsInput{
			AutoScalingGroupNames: chunk, IncludeInstances: aws.Bool(false),
		})
		for pages.HasMorePages() {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return nil, err
			}
			for _, g := range page.AutoScalingGroups {
				found = append(found, *g.AutoScalingGroupName)
			}
		}
	}
	return found, nil
}

func tooManyNames(fixed bool) proptest.Spec {
	return proptest.Spec{
		Groups:  proptest.Groups{Largest: 2, Neighbours: 60},
		Hazards: proptest.Hazards{ShortPages: true},
		New: adapt(func(a api, env proptest.Env) proptest.Controller {
			perCall := len(env.Groups)
			if fixed {
				perCall = 50
			}
			var known []string
			var listed time.Time
			return proptest.Controller{
				Groups: func() []string { return known },
				Refresh: func(ctx context.Context) (err error) {
					if time.Since(listed) > 10*time.Minute {
						listed = time.Now()
						known, err = a.list(ctx, env.Groups, perCall)
					}
					return err
				},
			}
		}),
	}
}

func refreshesPerNode(fixed bool) proptest.Spec {
	return proptest.Spec{
		Hazards:    proptest.NoHazards(),
		Groups:     proptest.Groups{Largest: 5, Neighbours: 2},
		Invariants: proptest.Invariants{Budget: 2}, // a write and a listing
		New: adapt(func(a api, env proptest.Env) proptest.Controller {
			return proptest.Controller{Grow: a.grow, RemoveBatch: func(ctx context.Context, ids []string) error {
				_, err := a.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
					AutoScalingGroupName: a.name, InstanceIds: ids, ShouldDecrementDesiredCapacity: aws.Bool(true),
				})
				listings := len(ids) // the cache is dropped for each node, and filled again for the next
				if fixed {
					listings = 1
				}
				for range listings {
					_, failed := a.list(ctx, env.Groups, 50)
					err = errors.Join(err, failed)
				}
				return err
			}}
		}),
	}
}
