package sound_test

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// hookDaemon answers the lifecycle hooks that notify its queue, and drains an instance before it lets it go.
func hookDaemon() proptest.Spec {
	hazards := proptest.AllHazards()
	hazards.StaleReads, hazards.ShortPages, hazards.ReorderedListings = false, false, false // it lists nothing
	return proptest.Spec{
		Groups:     proptest.Groups{Largest: 3, Zones: 2, Queue: true, LaunchHooks: true, TerminationHooks: true},
		Hazards:    hazards,
		Invariants: proptest.Invariants{NoOrphans: true, Quiet: true},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			d := daemon{groupOf(env), sqs.NewFromConfig(env.Config), env.Queue, env.Drain}
			return proptest.Controller{Drains: true, Run: func(ctx context.Context) error {
				return poll(ctx, 10*time.Second, func() (bool, error) { return false, d.receive(ctx) })
			}}, nil
		},
	}
}

type daemon struct {
	group
	queues *sqs.Client
	url    string
	drain  func(instanceID string)
}

// receive deletes a message only once it has been dealt with, so any error leaves it for the next process.
func (d daemon) receive(ctx context.Context) error {
	out, err := d.queues.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
		QueueUrl: &d.url, MaxNumberOfMessages: 10, WaitTimeSeconds: 20,
	})
	if err != nil {
		return err
	}
	for _, message := range out.Messages {
		if err := d.answer(ctx, *message.Body); err != nil {
			return err
		}
		input := &sqs.DeleteMessageInput{QueueUrl: &d.url, ReceiptHandle: message.ReceiptHandle}
		if _, err := d.queues.DeleteMessage(ctx, input); err != nil {
			return err
		}
	}
	return nil
}

func (d daemon) answer(ctx context.Context, body string) error {
	var notice struct {
		EC2InstanceID, LifecycleHookName, LifecycleActionToken string
		LifecycleTransition                                    capacity.Transition
	}
	if err := json.Unmarshal([]byte(body), &notice); err != nil || notice.LifecycleActionToken == "" {
		return err // a test message has no token
	}
	if notice.LifecycleTransition == capacity.OnTerminate {
		d.drain(notice.EC2InstanceID)
	}
	_, err := d.CompleteLifecycleAction(ctx, &autoscaling.CompleteLifecycleActionInput{
		AutoScalingGroupName: &d.name, LifecycleHookName: &notice.LifecycleHookName,
		LifecycleActionToken: &notice.LifecycleActionToken, LifecycleActionResult: aws.String("CONTINUE"),
	})
	if err != nil && strings.Contains(err.Error(), "No active Lifecycle Action") {
		return nil // the message has come twice, or too late
	}
	return err
}
