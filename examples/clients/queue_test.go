package clients

//nolint:staticcheck // SDK v1 is deprecated, but the best-known hook daemons use it.
import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	eventtypes "github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/aws/aws-sdk-go/aws/awserr"
	ecsv1 "github.com/aws/aws-sdk-go/service/ecs"
	eventsv1 "github.com/aws/aws-sdk-go/service/eventbridge"
	sqsv1 "github.com/aws/aws-sdk-go/service/sqs"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

const (
	hooksARN     = "arn:aws:sqs:us-east-1:123456789012:hooks"
	whenEndedEC2 = `{"source":["aws.ec2"],"detail":{"state":["terminated"]}}`
)

func TestAHookDaemonWithSDKv2(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cloud := t.Context(), fake.New(fake.Options{})
		check(t, cloud.Seed(fake.Group{Name: "web", Size: capacity.Size{Desired: 2, Max: 2}}))
		groups, queues := autoscaling.NewFromConfig(cloud.Config()), sqs.NewFromConfig(cloud.Config())
		bus, web, drain := eventbridge.NewFromConfig(cloud.Config()), aws.String("web"), aws.String("drain")

		url := must(queues.CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: aws.String("hooks")}))(t).QueueUrl
		must(groups.PutLifecycleHook(ctx, &autoscaling.PutLifecycleHookInput{
			AutoScalingGroupName: web, LifecycleHookName: drain, LifecycleTransition: aws.String(string(capacity.OnTerminate)),
			NotificationTargetARN: aws.String(hooksARN), RoleARN: aws.String("arn:aws:iam::123456789012:role/hooks"),
		}))(t)
		must(bus.PutRule(ctx, &eventbridge.PutRuleInput{Name: drain, EventPattern: aws.String(whenEndedEC2)}))(t)
		must(bus.PutTargets(ctx, &eventbridge.PutTargetsInput{
			Rule: drain, Targets: []eventtypes.Target{{Id: aws.String("1"), Arn: aws.String(hooksARN)}},
		}))(t)
		must(groups.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{
			AutoScalingGroupName: web, DesiredCapacity: aws.Int32(1),
		}))(t)

		var heard []string
		for start := time.Now(); time.Since(start) < 5*time.Minute; {
			out := must(queues.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: url, WaitTimeSeconds: 20}))(t)
			for _, m := range out.Messages {
				var body struct {
					Event, LifecycleTransition, LifecycleActionToken string
					Detail                                           struct{ State string }
				}
				check(t, json.Unmarshal([]byte(*m.Body), &body))
				heard = append(heard, body.Event+body.LifecycleTransition+body.Detail.State)
				if body.LifecycleActionToken != "" {
					must(groups.CompleteLifecycleAction(ctx, &autoscaling.CompleteLifecycleActionInput{
						AutoScalingGroupName: web, LifecycleHookName: drain,
						LifecycleActionToken: &body.LifecycleActionToken, LifecycleActionResult: aws.String("CONTINUE"),
					}))(t)
				}
				must(queues.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: url, ReceiptHandle: m.ReceiptHandle}))(t)
			}
		}
		equal(t, "messages", heard,
			[]string{"autoscaling:TEST_NOTIFICATION", "autoscaling:EC2_INSTANCE_TERMINATING", "terminated"})
		check(t, cloud.Unmodelled())
	})
}

func TestQueuesAndTheirErrorsWithSDKv2(t *testing.T) {
	ctx, cloud := t.Context(), fake.New(fake.Options{Now: manualClock})
	queues, bus := sqs.NewFromConfig(cloud.Config()), eventbridge.NewFromConfig(cloud.Config())
	url := aws.String(must(cloud.SeedQueue(fake.Queue{Name: "hooks"}))(t))

	for _, service := range []string{"sqs", "events"} { // each has its own code, and the SDK must retry both
		must(cloud.Inject(fake.Fault{Kind: fake.Refusal, Service: service, Times: 1}))(t)
	}
	must(queues.SendMessageBatch(ctx, &sqs.SendMessageBatchInput{QueueUrl: url, Entries: []sqstypes.SendMessageBatchRequestEntry{{
		Id: aws.String("a"), MessageBody: aws.String("<é\r\n>"),
		MessageAttributes: map[string]sqstypes.MessageAttributeValue{"raw": {DataType: aws.String("Binary"), BinaryValue: []byte{0, 255}}},
	}}}))(t)
	m := must(queues.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: url, MessageAttributeNames: []string{".*"}}))(t).Messages[0]
	equal(t, "body", *m.Body, "<é\r\n>")
	equal(t, "attribute", m.MessageAttributes["raw"].BinaryValue, []byte{0, 255})

	_, err := queues.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: aws.String("none")})
	require.ErrorAs(t, err, new(*sqstypes.QueueDoesNotExist))
	equal(t, "code", codeOf(nil, err), "AWS.SimpleQueueService.NonExistentQueue")
	_, err = bus.DescribeRule(ctx, &eventbridge.DescribeRuleInput{Name: aws.String("none")})
	require.ErrorAs(t, err, new(*eventtypes.ResourceNotFoundException))
	equal(t, "unmodelled", codeOf(bus.ListEventBuses(ctx, nil)), "UnsupportedOperation")
}

func TestQueuesWithSDKv1(t *testing.T) {
	clearAWSEnvironment(t)
	synctest.Test(t, func(t *testing.T) {
		cloud := fake.New(fake.Options{})
		check(t, cloud.Seed(fake.Group{Name: "web", Size: capacity.Size{Desired: 1, Max: 1}}))
		sess := must(newSession(cloud))(t)
		queues, bus, name := sqsv1.New(sess), eventsv1.New(sess), aws.String("hooks")
		url := must(queues.CreateQueue(&sqsv1.CreateQueueInput{QueueName: name}))(t).QueueUrl
		must(bus.PutRule(&eventsv1.PutRuleInput{Name: name, EventPattern: aws.String(whenEndedEC2)}))(t)
		must(bus.PutTargets(&eventsv1.PutTargetsInput{Rule: name, Targets: []*eventsv1.Target{{Id: name, Arn: aws.String(hooksARN)}}}))(t)

		check(t, cloud.Apply("web", capacity.SetDesired{}))
		time.Sleep(5 * time.Minute)
		m := must(queues.ReceiveMessage(&sqsv1.ReceiveMessageInput{QueueUrl: url}))(t).Messages[0] // it checks the digest
		require.Contains(t, *m.Body, `"state":"terminated"`)

		code := func(_ any, err error) string {
			var refusal awserr.RequestFailure
			require.ErrorAs(t, err, &refusal)
			require.Equal(t, http.StatusBadRequest, refusal.StatusCode())
			return refusal.Code()
		}
		equal(t, "no queue", code(queues.GetQueueUrl(&sqsv1.GetQueueUrlInput{QueueName: aws.String("none")})),
			sqsv1.ErrCodeQueueDoesNotExist)
		equal(t, "another service", code(ecsv1.New(sess).ListClusters(nil)), "UnsupportedOperation")
	})
}

func TestQueuesWithTheCLI(t *testing.T) {
	t.Parallel()
	cloud := fake.New(fake.Options{Timing: &capacity.Timing{}})
	check(t, cloud.Seed(fake.Group{Name: "web", Size: capacity.Size{Desired: 1, Max: 1}}))
	cli := newCLI(t, cloud)
	url := cli.run(t, "sqs create-queue --queue-name hooks")
	equal(t, "URL", url, cli.endpoint+"/123456789012/hooks")
	cli.run(t, "events put-rule --name ended --event-pattern "+whenEndedEC2)
	cli.run(t, "events put-targets --rule ended --targets Id=1,Arn="+hooksARN)

	go func() { // once the poll is waiting
		for t.Context().Err() == nil && len(cloud.CallsAfter(3)) == 0 {
			time.Sleep(10 * time.Millisecond)
		}
		_ = cloud.Apply("web", capacity.SetDesired{})
	}()
	require.Contains(t, cli.run(t, "sqs receive-message --wait-time-seconds 20 --query Messages[0].Body --queue-url "+url),
		`"state":"terminated"`)

	for command, want := range map[string]string{
		"sqs get-queue-url --queue-name none": "(AWS.SimpleQueueService.NonExistentQueue)",
		"ecs list-clusters":                   "(UnsupportedOperation)",
		"eks list-clusters":                   "(UnsupportedOperation)",
		"s3api list-buckets":                  "(UnsupportedOperation)",
	} {
		_, err := cli.try(t, strings.Fields(command)...)
		require.ErrorContains(t, err, want)
	}
}
