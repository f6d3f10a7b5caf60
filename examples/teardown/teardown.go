package teardown

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"

	"github.com/asgkit/asgkit/asgclient"
)

const (
	clusterTag = "cluster"
	groupPoll  = time.Minute // a group of thousands is a large reply
	volumePoll = 10 * time.Second
	batchSize  = 100
)

// deleter deletes everything that carries one cluster's tag. It knows nothing of the fake.
type deleter struct {
	cluster string
	groups  *asgclient.Client
	ec2     *ec2.Client
}

func newDeleter(cfg aws.Config, cluster string) deleter {
	// Throttling is expected here, so outlast it.
	patient := func(o *ec2.Options) {
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts, o.RateLimiter = 100, ratelimit.None
			o.Backoff = retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) { return time.Second, nil })
		})
	}
	return deleter{
		cluster: cluster,
		groups:  asgclient.New(autoscaling.NewFromConfig(cfg), asgclient.Options{SkipStartupWait: true}),
		ec2:     ec2.NewFromConfig(cfg, patient),
	}
}

// terminateEach ends the instances one call at a time, and then deletes the groups. Until then the groups replace what
// they lose, and the replacements' volumes are on nobody's list.
func (d deleter) terminateEach(ctx context.Context) error {
	instances, err := d.liveInstances(ctx)
	if err != nil {
		return err
	}
	volumes, err := d.survivingVolumes(ctx)
	if err != nil {
		return err
	}
	if err := d.terminate(ctx, instances, 1); err != nil {
		return err
	}
	if err := d.deleteGroupsOnly(ctx); err != nil {
		return err
	}
	return d.deleteVolumes(ctx, volumes)
}

// deleteGroupsOnly leaves it all to Auto Scaling, which drains at its own pace and ends only its own instances.
func (d deleter) deleteGroupsOnly(ctx context.Context) error {
	groups, err := d.forceDeleteGroups(ctx)
	if err != nil {
		return err
	}
	return d.waitForGroups(ctx, groups)
}

// deleteGroupsThenBatches is the order that leaks nothing. A group that is being deleted launches no more, so a listing
// made after that is complete; and a volume can be deleted only once its instance has gone.
func (d deleter) deleteGroupsThenBatches(ctx context.Context) error {
	groups, err := d.forceDeleteGroups(ctx)
	if err != nil {
		return err
	}
	instances, err := d.liveInstances(ctx)
	if err != nil {
		return err
	}
	if err := d.terminate(ctx, instances, batchSize); err != nil {
		return err
	}
	volumes, err := d.survivingVolumes(ctx)
	if err != nil {
		return err
	}
	if err := d.deleteVolumes(ctx, volumes); err != nil {
		return err
	}
	return d.waitForGroups(ctx, groups)
}

func (d deleter) forceDeleteGroups(ctx context.Context) ([]asgclient.View, error) {
	groups, err := d.groups.Discover(ctx, map[string]string{clusterTag: d.cluster})
	for _, group := range groups {
		err = errors.Join(err, d.groups.Delete(ctx, group.Name, asgclient.DeleteOptions{Force: true}))
	}
	return groups, err
}

func (d deleter) waitForGroups(ctx context.Context, groups []asgclient.View) error {
	for _, group := range groups {
		if err := d.groups.WaitDeleted(ctx, group.Name, asgclient.WaitOptions{Interval: groupPoll}); err != nil {
			return err
		}
	}
	return nil
}

func (d deleter) inCluster() types.Filter {
	return types.Filter{Name: aws.String("tag:" + clusterTag), Values: []string{d.cluster}}
}

func (d deleter) liveInstances(ctx context.Context) (ids []string, err error) {
	pages := ec2.NewDescribeInstancesPaginator(d.ec2, &ec2.DescribeInstancesInput{
		MaxResults: aws.Int32(1000),
		Filters: []types.Filter{
			d.inCluster(),
			{Name: aws.String("instance-state-name"), Values: []string{"pending", "running", "stopping", "stopped"}},
		},
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, reservation := range page.Reservations {
			for _, instance := range reservation.Instances {
				ids = append(ids, *instance.InstanceId)
			}
		}
	}
	return ids, nil
}

func (d deleter) terminate(ctx context.Context, ids []string, perCall int) error {
	for batch := range slices.Chunk(ids, perCall) {
		if _, err := d.ec2.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: batch}); err != nil {
			return err
		}
	}
	return nil
}

// survivingVolumes lists the volumes that will not go with an instance.
func (d deleter) survivingVolumes(ctx context.Context) (ids []string, err error) {
	pages := ec2.NewDescribeVolumesPaginator(d.ec2, &ec2.DescribeVolumesInput{
		MaxResults: aws.Int32(500), Filters: []types.Filter{d.inCluster()},
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, volume := range page.Volumes {
			if len(volume.Attachments) == 0 || !*volume.Attachments[0].DeleteOnTermination {
				ids = append(ids, *volume.VolumeId)
			}
		}
	}
	return ids, nil
}

// deleteVolumes waits for each volume's instance to let go of it.
func (d deleter) deleteVolumes(ctx context.Context, ids []string) error {
	for len(ids) > 0 {
		_, err := d.ec2.DeleteVolume(ctx, &ec2.DeleteVolumeInput{VolumeId: &ids[0]})
		var refusal smithy.APIError
		switch {
		case err == nil:
			ids = ids[1:]
		case errors.As(err, &refusal) && refusal.ErrorCode() == "VolumeInUse":
			select {
			case <-time.After(volumePoll):
			case <-ctx.Done():
				return ctx.Err()
			}
		default:
			return err
		}
	}
	return nil
}
