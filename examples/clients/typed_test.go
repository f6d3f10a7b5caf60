package clients

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/smithy-go/middleware"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// The newest SDK has other deserializers than the oldest, with which the main module tests every operation.
func TestTypedRepliesEqualWhatTheNewestSDKDecodes(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 123456789, time.UTC)
	read := func(op reflect.Method, change func(*aws.Config)) any {
		cloud := fake.New(fake.Options{Now: func() time.Time { return now }})
		check(t, cloud.Seed(fake.Group{
			Name: "web", Size: capacity.Size{Desired: 3, Max: 9}, Tags: map[string]string{"empty": "", "odd": "<é>\r\n"},
			WarmPool: &capacity.WarmPool{},
		}))
		check(t, cloud.Apply("web", capacity.SetDesired{Desired: 5}))
		check(t, cloud.Advance(time.Minute))
		config := cloud.Config()
		change(&config)
		input := reflect.New(op.Type.In(2).Elem())
		if name := input.Elem().FieldByName("AutoScalingGroupName"); name.IsValid() {
			name.Set(reflect.ValueOf(aws.String("web")))
		}
		results := op.Func.Call([]reflect.Value{reflect.ValueOf(autoscaling.NewFromConfig(config)), reflect.ValueOf(t.Context()), input})
		if results[0].IsNil() {
			return fmt.Sprint(results[1])
		}
		results[0].Elem().FieldByName("ResultMetadata").SetZero()
		return results[0].Interface()
	}
	for _, op := range operationsOf[*autoscaling.Client]() {
		if strings.HasPrefix(op.Name, "Describe") {
			require.Equal(t, read(op, func(c *aws.Config) { c.ServiceOptions = nil }), read(op, func(*aws.Config) {}), op.Name)
		}
	}
}

// Each round has a new cloud, whose replies repeat those of the round before under other request ids.
func TestRememberedRepliesEqualWhatTheSDKDecodes(t *testing.T) {
	for round := range 3 {
		want := readEverything(t, round, func(c *aws.Config) { c.ServiceOptions = nil })
		require.Equal(t, want, readEverything(t, round, func(*aws.Config) {}))
	}
}

// readEverything returns the outputs, request ids and errors of a series of calls, and spoils each output once it is noted.
func readEverything(t *testing.T, skippedIDs int, change func(*aws.Config)) (seen []string) {
	ctx, b := t.Context(), newBalanced(t)
	note := func(output any, err error) {
		if err != nil {
			seen = append(seen, err.Error())
			return
		}
		v := reflect.ValueOf(output)
		id, _ := awsmiddleware.GetRequestIDMetadata(v.Elem().FieldByName("ResultMetadata").Interface().(middleware.Metadata))
		require.NotEmpty(t, id)
		seen = append(seen, fmt.Sprintf("%T %s %s", output, id, must(json.Marshal(output))(t)))
		spoil(v)
	}
	for range skippedIDs {
		b.health(b.first)
	}
	config := b.cloud.Config()
	change(&config)
	machines, balancers := ec2.NewFromConfig(config), elb.NewFromConfig(config)
	queues, parameters := sqs.NewFromConfig(config), ssm.NewFromConfig(config)
	queue := must(queues.CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: aws.String("jobs")}))(t).QueueUrl
	must(parameters.PutParameter(ctx, &ssm.PutParameterInput{Name: aws.String("odd"), Type: "String", Value: aws.String("<é>\x01")}))(t)
	for desired := range 3 {
		b.apply(capacity.SetDesired{Desired: 2 + desired})
		b.wait(time.Minute)
		for _, client := range []any{machines, balancers} {
			for i := range reflect.TypeOf(client).NumMethod() {
				if op := reflect.TypeOf(client).Method(i); desired == 0 && strings.HasPrefix(op.Name, "Describe") {
					results := op.Func.Call([]reflect.Value{reflect.ValueOf(client), reflect.ValueOf(ctx), reflect.New(op.Type.In(2).Elem())})
					err, _ := reflect.TypeAssert[error](results[1])
					note(results[0].Interface(), err)
				}
			}
		}
		remove := must(b.cloud.Inject(fake.Fault{Kind: fake.ShortPages, PageSize: 1}))(t)
		for pages := ec2.NewDescribeInstancesPaginator(machines, &ec2.DescribeInstancesInput{MaxResults: aws.Int32(5)}); pages.HasMorePages(); {
			note(must(pages.NextPage(ctx))(t), nil)
		}
		remove()
		note(ec2.NewInstanceRunningWaiter(machines).WaitForOutput(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{b.first}}, time.Hour))
		note(balancers.DescribeTargetHealth(ctx, &elb.DescribeTargetHealthInput{TargetGroupArn: b.arn}))
		note(parameters.GetParameter(ctx, &ssm.GetParameterInput{Name: aws.String("odd")}))
		note(queues.SendMessage(ctx, &sqs.SendMessageInput{
			QueueUrl: queue, MessageBody: aws.String("job"),
			MessageAttributes: map[string]sqstypes.MessageAttributeValue{"raw": {DataType: aws.String("Binary"), BinaryValue: []byte{1}}},
		}))
		note(queues.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: queue, AttributeNames: []sqstypes.QueueAttributeName{"All"}}))
		note(queues.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: queue, MessageAttributeNames: []string{"All"}}))
		// These two have the same reply, and outputs of different types.
		note(queues.TagQueue(ctx, &sqs.TagQueueInput{QueueUrl: queue, Tags: map[string]string{"a": "b"}}))
		note(queues.UntagQueue(ctx, &sqs.UntagQueueInput{QueueUrl: queue, TagKeys: []string{"a"}}))
	}
	return seen
}

// spoil zeroes everything that can be reached from v.
func spoil(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		spoil(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanInterface() {
				spoil(v.Field(i))
			}
		}
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			spoil(item)
		}
		v.Clear()
	default:
	}
	if v.CanSet() {
		v.SetZero()
	}
}

func listingOf(t testing.TB, instances int, change func(*aws.Config)) func() {
	cloud := fake.New(fake.Options{Now: manualClock})
	require.NoError(t, cloud.Seed(fake.Group{Name: "web", Size: capacity.Size{Desired: instances, Max: instances}}))
	cloud.Intercept(func(_ context.Context, _ fake.Call, proceed func() fake.Call) { proceed() })
	config := cloud.Config()
	change(&config)
	client := ec2.NewFromConfig(config)
	return func() {
		_, err := client.DescribeInstances(t.Context(), nil)
		require.NoError(t, err)
	}
}

func TestARepeatedReplyIsNotDecodedAgain(t *testing.T) {
	decoded := testing.AllocsPerRun(1, listingOf(t, 50, func(c *aws.Config) { c.ServiceOptions = nil }))
	require.Less(t, testing.AllocsPerRun(1, listingOf(t, 50, func(*aws.Config) {})), decoded/2)
}

func BenchmarkRepeatedEC2Listing(b *testing.B) {
	for _, instances := range []int{5, 100} {
		b.Run(fmt.Sprint(instances), func(b *testing.B) {
			list := listingOf(b, instances, func(*aws.Config) {})
			b.ReportAllocs()
			for b.Loop() {
				list()
			}
		})
	}
}
