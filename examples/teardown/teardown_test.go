package teardown

import (
	"context"
	"fmt"
	"os"
	"testing"
	"testing/synctest"
	"text/tabwriter"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	asgtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/asgkit/asgkit/fake"
)

const (
	cluster = "prod"
	masters = 3 // each has a data volume that survives it
	workers = 4996
	total   = masters + workers + 1 // and a NAT instance, in no group

	// drainInterval is an input, not a finding: AWS publishes no rate at which a deleted group ends its instances. It
	// is taken from a public report that 5,000 nodes took about 50 minutes (kubernetes/kops#16246).
	drainInterval = 50 * time.Minute / 5000
)

// outcome is what one way of deleting the cluster cost.
type outcome struct {
	took                       time.Duration
	calls, throttled           int
	replacements               int
	instancesLeft, volumesLeft int
	runningWhenDeletesReturned int
}

func TestTeardown(t *testing.T) {
	each := measure(t, deleter.terminateEach)
	groupsOnly := measure(t, deleter.deleteGroupsOnly)
	batches := measure(t, deleter.deleteGroupsThenBatches)

	fmt.Printf("Deleting %d instances: %d workers, %d masters with a data volume each, and a NAT instance in no group.\n",
		total, workers, masters)
	fmt.Printf("EC2's published throttles are on. A group ends one instance every %v: an input, from public reports.\n\n",
		drainInterval)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "way\tvirtual time\tcalls\tthrottled\treplacements\tinstances left\tvolumes left")
	row := func(way string, o outcome) {
		fmt.Fprintf(table, "%s\t%v\t%d\t%d\t%d\t%d\t%d\n",
			way, o.took.Round(time.Second), o.calls, o.throttled, o.replacements, o.instancesLeft, o.volumesLeft)
	}
	row("terminate each instance", each)
	row("delete only the groups", groupsOnly)
	row("delete the groups, terminate in batches", batches)
	check(t, table.Flush())
	fmt.Printf("\nAre the instances gone when the delete returns? No: %d of %d were still running.\n",
		groupsOnly.runningWhenDeletesReturned, total)
	fmt.Print(`Terminating first is slow twice over: the calls are throttled, and then the replacements have to drain.
The order that leaks nothing:
  1. Force-delete the groups, so that nothing is replaced.
  2. List the instances by tag, and terminate them in batches.
  3. Delete the surviving volumes as they come free.
  4. Wait for the groups to go.
`)

	for claim, holds := range map[string]bool{
		"a call for each instance is throttled":     each.calls > total && each.throttled > batches.throttled,
		"live groups replace what is terminated":    each.replacements > 0,
		"the replacements' volumes leak":            each.instancesLeft == 0 && each.volumesLeft == masters,
		"the delete returns with all still running": groupsOnly.runningWhenDeletesReturned == total,
		"the groups drain at the given rate":        groupsOnly.took >= (workers-1)*drainInterval,
		"the groups leave the NAT and the data":     groupsOnly.instancesLeft == 1 && groupsOnly.volumesLeft == masters+1,
		"the last way leaks nothing":                batches.instancesLeft+batches.volumesLeft+batches.replacements == 0,
		"the last way is much the quickest":         2*batches.took < min(each.took, groupsOnly.took),
	} {
		if !holds {
			t.Errorf("it is not true that %s", claim)
		}
	}
}

func measure(t *testing.T, way func(deleter, context.Context) error) (o outcome) {
	synctest.Test(t, func(t *testing.T) {
		cloud := newCluster(t)
		for _, fault := range append(fake.EC2Throttles(), fake.Fault{Kind: fake.SlowDrain, Delay: drainInterval}) {
			_, err := cloud.Inject(fault)
			check(t, err)
		}
		cloud.Intercept(func(_ context.Context, _ fake.Call, proceed func() fake.Call) {
			call := proceed()
			o.calls++
			if call.Code == "RequestLimitExceeded" {
				o.throttled++
			}
			if call.Operation == "DeleteAutoScalingGroup" {
				o.runningWhenDeletesReturned = count(cloud, func(state string) bool { return state == "running" })
			}
		})

		start := time.Now()
		check(t, way(newDeleter(cloud.Config(), cluster), t.Context()))
		o.took = time.Since(start)

		o.instancesLeft = count(cloud, func(state string) bool { return state != "terminated" })
		o.volumesLeft = len(cloud.Volumes())
		for _, instance := range cloud.Instances() {
			if instance.Launched.After(start) {
				o.replacements++
			}
		}
		if groups := cloud.Groups(); len(groups) > 0 {
			t.Errorf("the groups %v are left", groups)
		}
		check(t, cloud.Unmodelled())
	})
	return o
}

func count(cloud *fake.Cloud, wanted func(state string) bool) (n int) {
	for _, instance := range cloud.Instances() {
		if wanted(string(instance.Machine)) {
			n++
		}
	}
	return n
}

// newCluster builds the cluster through the API, as its installer would.
func newCluster(t *testing.T) *fake.Cloud {
	ctx, cloud := t.Context(), fake.New(fake.Options{})
	groups, machines := autoscaling.NewFromConfig(cloud.Config()), ec2.NewFromConfig(cloud.Config())
	image := aws.String("ami-12345678")
	tags := []types.Tag{{Key: aws.String(clusterTag), Value: aws.String(cluster)}}

	addGroup := func(name string, size int32, devices ...types.LaunchTemplateBlockDeviceMappingRequest) {
		_, err := machines.CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
			LaunchTemplateName: &name,
			LaunchTemplateData: &types.RequestLaunchTemplateData{
				ImageId: image, InstanceType: types.InstanceTypeM5Large, BlockDeviceMappings: devices,
				TagSpecifications: []types.LaunchTemplateTagSpecificationRequest{{ResourceType: "volume", Tags: tags}},
			},
		})
		check(t, err)
		_, err = groups.CreateAutoScalingGroup(ctx, &autoscaling.CreateAutoScalingGroupInput{
			AutoScalingGroupName: &name, MinSize: &size, MaxSize: &size,
			AvailabilityZones: []string{"us-east-1a", "us-east-1b", "us-east-1c"},
			LaunchTemplate:    &asgtypes.LaunchTemplateSpecification{LaunchTemplateName: &name},
			Tags:              []asgtypes.Tag{{Key: tags[0].Key, Value: tags[0].Value, PropagateAtLaunch: aws.Bool(true)}},
		})
		check(t, err)
	}
	addGroup("masters", masters, types.LaunchTemplateBlockDeviceMappingRequest{
		DeviceName: aws.String("/dev/sdb"),
		Ebs:        &types.LaunchTemplateEbsBlockDeviceRequest{DeleteOnTermination: aws.Bool(false)},
	})
	addGroup("workers", workers)
	_, err := machines.RunInstances(ctx, &ec2.RunInstancesInput{
		ImageId: image, MinCount: aws.Int32(1), MaxCount: aws.Int32(1),
		TagSpecifications: []types.TagSpecification{{ResourceType: "instance", Tags: tags}},
	})
	check(t, err)
	time.Sleep(time.Hour)
	return cloud
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
