package score_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

const (
	deletesOnReceipt   change = "deletes a message before it has dealt with it"
	completesUndrained change = "completes the hook when the drain times out"
	sendsNoHeartbeat   change = "sends no heartbeat"
	retriesEndedHook   change = "takes a hook that has ended for an error"
	needsNode          change = "takes an instance with no node for an error"
	dropsSpotWarnings  change = "drops Spot warnings"

	takesFiveMessages change = "receives five messages at a time"
	auditsMessages    change = "writes each message to an audit log"
	listsNodesFirst   change = "lists the nodes before a drain, for its log"
)

var daemonLoop = loop{
	name: "daemon", spec: daemonSpec,
	regressions: []change{deletesOnReceipt, completesUndrained, sendsNoHeartbeat, retriesEndedHook, needsNode, dropsSpotWarnings},
	harmless:    []change{takesFiveMessages, auditsMessages, listsNodesFirst},
}

func daemonSpec(c change) proptest.Spec {
	return proptest.Spec{
		Groups:     proptest.Groups{Largest: 3, Queue: true, LaunchHooks: true, TerminationHooks: true, Spot: true},
		Workload:   &proptest.Workload{},
		Invariants: proptest.Invariants{NoOrphans: true, Quiet: true},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			d := daemon{poolOf(env), c, sqs.NewFromConfig(env.Config)}
			return proptest.Controller{Run: func(ctx context.Context) error {
				return poll(ctx, 20*time.Second, func(ctx context.Context) (bool, error) { return false, d.pass(ctx) })
			}}, nil
		},
	}
}

// daemon drains the nodes that hooks and Spot warnings name. A message stays on the queue until it has been dealt with.
type daemon struct {
	pool
	change change
	queues *sqs.Client
}

// notice is a hook's notification, or an EventBridge event.
type notice struct {
	EC2InstanceID, LifecycleHookName, LifecycleActionToken string
	LifecycleTransition                                    capacity.Transition

	DetailType string `json:"detail-type"`
	Detail     struct {
		InstanceID string `json:"instance-id"`
	}
}

func (d daemon) pass(ctx context.Context) error {
	input := &sqs.ReceiveMessageInput{QueueUrl: &d.Queue, MaxNumberOfMessages: 10, WaitTimeSeconds: 20}
	if d.change == takesFiveMessages {
		input.MaxNumberOfMessages = 5
	}
	out, err := d.queues.ReceiveMessage(ctx, input)
	if err != nil {
		return err
	}
	for _, message := range out.Messages {
		if d.change == auditsMessages {
			_ = d.Call(ctx, "audit", nothing)
		}
		if d.change == deletesOnReceipt {
			err = errors.Join(err, d.remove(ctx, message), d.handle(ctx, *message.Body))
		} else if failure := d.handle(ctx, *message.Body); failure != nil {
			err = errors.Join(err, failure)
		} else {
			err = errors.Join(err, d.remove(ctx, message))
		}
	}
	return err
}

func (d daemon) remove(ctx context.Context, message types.Message) error {
	_, err := d.queues.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: &d.Queue, ReceiptHandle: message.ReceiptHandle})
	return err
}

func (d daemon) handle(ctx context.Context, body string) error {
	var n notice
	switch err := json.Unmarshal([]byte(body), &n); {
	case err != nil:
		return err
	case n.DetailType == "EC2 Spot Instance Interruption Warning" && d.change != dropsSpotWarnings:
		return d.drain(ctx, n.Detail.InstanceID)
	case n.LifecycleActionToken == "":
		return nil
	}
	err := d.answer(ctx, n)
	if err != nil && strings.Contains(err.Error(), "No active Lifecycle Action") && d.change != retriesEndedHook {
		return nil // the message has come twice, or too late
	}
	if err != nil {
		return err
	}
	return d.Call(ctx, "record event", nothing)
}

func (d daemon) answer(ctx context.Context, n notice) error {
	if n.LifecycleTransition == capacity.OnTerminate {
		if d.change != sendsNoHeartbeat {
			if _, err := d.api.RecordLifecycleActionHeartbeat(ctx, &autoscaling.RecordLifecycleActionHeartbeatInput{
				AutoScalingGroupName: &d.Group, LifecycleHookName: &n.LifecycleHookName, LifecycleActionToken: &n.LifecycleActionToken,
			}); err != nil {
				return err
			}
		}
		err := d.drain(ctx, n.EC2InstanceID)
		if err != nil && (d.change != completesUndrained || !errors.Is(err, context.DeadlineExceeded)) {
			return err
		}
	}
	_, err := d.api.CompleteLifecycleAction(ctx, &autoscaling.CompleteLifecycleActionInput{
		AutoScalingGroupName: &d.Group, LifecycleHookName: &n.LifecycleHookName,
		LifecycleActionToken: &n.LifecycleActionToken, LifecycleActionResult: aws.String("CONTINUE"),
	})
	return err
}

// drain waits only briefly, so that one slow node does not keep the others from their heartbeats.
func (d daemon) drain(ctx context.Context, id string) error {
	if d.change == listsNodesFirst {
		_, _ = d.Cluster.Nodes(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, 8*time.Second)
	defer cancel()
	if err := d.Cluster.Drain(ctx, id); !errors.Is(err, proptest.ErrNoNode) || d.change == needsNode {
		return err
	}
	return nil
}
