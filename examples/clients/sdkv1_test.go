package clients

//nolint:staticcheck // SDK v1 is deprecated, but much of what the fake is for still uses it.
import (
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go/aws"
	"github.com/aws/aws-sdk-go/aws/awserr"
	"github.com/aws/aws-sdk-go/aws/credentials"
	"github.com/aws/aws-sdk-go/aws/session"
	"github.com/aws/aws-sdk-go/service/autoscaling"
	"github.com/aws/aws-sdk-go/service/ec2"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func newSession(cloud *fake.Cloud) (*session.Session, error) {
	return session.NewSessionWithOptions(session.Options{
		SharedConfigFiles: []string{},
		Config: aws.Config{
			Region:      aws.String("us-east-1"),
			Endpoint:    aws.String("http://asgkit.invalid"),
			Credentials: credentials.NewStaticCredentials("v1", "fake", ""),
			HTTPClient:  &http.Client{Transport: cloud.Transport()},
		},
	})
}

// clearAWSEnvironment is needed since a session always reads the environment, and AWS_CA_BUNDLE makes it refuse any
// transport but net/http's.
func clearAWSEnvironment(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
}

func TestSDKv1(t *testing.T) {
	clearAWSEnvironment(t)
	synctest.Test(t, func(t *testing.T) {
		cloud := fake.New(fake.Options{})
		check(t, cloud.Seed(fake.Group{Name: "web", Size: capacity.Size{Min: 1, Desired: 3, Max: 100}}))
		sess := must(newSession(cloud))(t)
		groups, machines := autoscaling.New(sess), ec2.New(sess)
		name := aws.String("web")

		// The SDK's own retryer gets past a throttled call.
		must(cloud.Inject(fake.Fault{Kind: fake.Refusal, Operation: "SetDesiredCapacity", Times: 1}))(t)
		must(groups.SetDesiredCapacity(&autoscaling.SetDesiredCapacityInput{
			AutoScalingGroupName: name, DesiredCapacity: aws.Int64(60),
		}))(t)
		time.Sleep(time.Minute)

		var ids []*string
		check(t, groups.DescribeAutoScalingInstancesPages(&autoscaling.DescribeAutoScalingInstancesInput{},
			func(page *autoscaling.DescribeAutoScalingInstancesOutput, _ bool) bool {
				for _, instance := range page.AutoScalingInstances {
					ids = append(ids, instance.InstanceId)
				}
				return true
			}))
		equal(t, "instances", len(ids), 60)
		check(t, machines.WaitUntilInstanceRunning(&ec2.DescribeInstancesInput{InstanceIds: ids}))

		activity := must(groups.TerminateInstanceInAutoScalingGroup(&autoscaling.TerminateInstanceInAutoScalingGroupInput{
			InstanceId: ids[0], ShouldDecrementDesiredCapacity: aws.Bool(true),
		}))(t).Activity
		equal(t, "description", *activity.Description, "Terminating EC2 instance: "+*ids[0])
		equal(t, "start", *activity.StartTime, time.Now().Truncate(time.Millisecond))
		check(t, machines.WaitUntilInstanceTerminated(&ec2.DescribeInstancesInput{InstanceIds: ids[:1]}))

		equal(t, "below min", v1CodeOf(groups.SetDesiredCapacity(&autoscaling.SetDesiredCapacityInput{
			AutoScalingGroupName: name, DesiredCapacity: aws.Int64(0),
		})), "ValidationError")
		equal(t, "past 32 bits", v1CodeOf(groups.SetDesiredCapacity(&autoscaling.SetDesiredCapacityInput{
			AutoScalingGroupName: name, DesiredCapacity: aws.Int64(1<<32 + 2),
		})), "ValidationError")
		equal(t, "unknown instance", v1CodeOf(machines.TerminateInstances(&ec2.TerminateInstancesInput{
			InstanceIds: aws.StringSlice([]string{"i-00000000"}),
		})), "InvalidInstanceID.NotFound")

		web := &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []*string{name}}
		equal(t, "desired", *must(groups.DescribeAutoScalingGroups(web))(t).AutoScalingGroups[0].DesiredCapacity, 59)
		must(groups.DeleteAutoScalingGroup(&autoscaling.DeleteAutoScalingGroupInput{
			AutoScalingGroupName: name, ForceDelete: aws.Bool(true),
		}))(t)
		check(t, groups.WaitUntilGroupNotExists(web))
		equal(t, "instances terminated", countInState(cloud, "terminated"), 60)
		check(t, cloud.Unmodelled())
	})
}

func v1CodeOf(_ any, err error) string {
	var refusal awserr.Error
	if errors.As(err, &refusal) {
		return refusal.Code()
	}
	return ""
}
