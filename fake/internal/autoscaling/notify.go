package autoscaling

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/eventbridge"
	"github.com/asgkit/asgkit/fake/internal/sqs"
	"github.com/asgkit/asgkit/internal/asg"
)

// Notifier sends what the groups have to tell, in AWS's payloads.
type Notifier struct {
	service *Service
	queues  *sqs.Service
	bus     *eventbridge.Service
	tests   int // how many test messages it has sent
	// undelivered are the waits whose queue has gone, which are about to take their default result (HOOK-07).
	undelivered []undelivered
}

// giveUpDelay is how long it takes to find a queue gone. AWS's figure is not known. With none, a group whose launches are
// abandoned in this way could launch for ever at one instant.
const giveUpDelay = 30 * time.Second

type undelivered struct {
	at     time.Time
	group  *group
	answer capacity.CompleteAction
}

// Notify connects the service to the queues and the bus. The caller passes the groups' events to the result, and runs
// its timer.
func (s *Service) Notify(queues *sqs.Service, bus *eventbridge.Service) *Notifier {
	s.notifier = &Notifier{service: s, queues: queues, bus: bus}
	return s.notifier
}

// Observe sends the notifications of an event.
func (n *Notifier) Observe(groupName string, event capacity.Event) {
	switch e := event.(type) {
	case capacity.HookCalled:
		n.hookCalled(n.service.groups[groupName], e)
	case capacity.Activity:
		if !e.End.IsZero() && n.bus.Listening() {
			n.activityEnded(n.service.groups[groupName], e)
		}
	case capacity.Refresh:
		n.refreshChanged(n.service.groups[groupName], e)
	}
}

// Next returns when a hook that could not be notified takes its default result.
func (n *Notifier) Next() (time.Time, bool) {
	if len(n.undelivered) == 0 {
		return time.Time{}, false
	}
	return n.undelivered[0].at, true
}

// CatchUp gives the hooks that could not be notified their default results.
func (n *Notifier) CatchUp(now time.Time) {
	for len(n.undelivered) > 0 && !n.undelivered[0].at.After(now) {
		u := n.undelivered[0]
		n.undelivered = n.undelivered[1:]
		_ = n.service.apply(now, u.group, nil, u.answer) // the wait may have ended in another way
	}
}

func (n *Notifier) send(at time.Time, target string, payload any) {
	n.queues.Deliver(at, target, "autoscaling.amazonaws.com", string(awsjson.Append(nil, payload)))
}

const serviceInPayloads = "AWS Auto Scaling"

func toTheMillisecond(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// sendTest sends the message with which AWS tries a hook's target (NOTE-01).
func (n *Notifier) sendTest(now time.Time, g *group, target *string) {
	if !n.queues.Has(aws.ToString(target)) {
		return
	}
	n.tests++
	n.send(now, *target, map[string]string{
		"Service": serviceInPayloads, "Time": toTheMillisecond(now), "RequestId": n.service.options.Account.UUID("test", n.tests),
		"Event": "autoscaling:TEST_NOTIFICATION", "AccountId": n.service.options.Account.ID,
		"AutoScalingGroupName": g.name, "AutoScalingGroupARN": g.arn,
	})
}

// hookMessage has its members in AWS's order (NOTE-04).
type hookMessage struct {
	Origin, LifecycleHookName, Destination string

	AccountID string `json:"AccountId"`
	RequestID string `json:"RequestId"`

	LifecycleTransition, AutoScalingGroupName, Service, Time string

	InstanceID           string `json:"EC2InstanceId"`
	NotificationMetadata string `json:",omitempty"`
	LifecycleActionToken string
}

// actionDetail is the detail of a lifecycle action's event (NOTE-07).
type actionDetail struct {
	LifecycleActionToken, AutoScalingGroupName, LifecycleHookName string

	InstanceID           string `json:"EC2InstanceId"`
	LifecycleTransition  string
	NotificationMetadata string `json:",omitempty"`
	direction
}

func (n *Notifier) hookCalled(g *group, e capacity.HookCalled) {
	a, hook := e.Action, g.hooks[e.Action.Hook]
	target, metadata := aws.ToString(hook.NotificationTargetARN), aws.ToString(hook.NotificationMetadata)
	if target == "" && !n.bus.Listening() {
		return
	}
	activity, _ := g.core.OpenActivity(a.InstanceID)
	m, detailType := directions[asg.ActivityLaunch], "EC2 Instance-launch Lifecycle Action"
	if a.On == capacity.OnTerminate {
		m, detailType = directions[asg.ActivityTerminate], "EC2 Instance-terminate Lifecycle Action"
	}
	if exact := directions[activity.Kind]; exact.Action == m.Action {
		m = exact
	}
	switch {
	case n.queues.Has(target):
		n.send(e.At, target, hookMessage{
			Origin: m.Origin, LifecycleHookName: a.Hook, Destination: m.Destination,
			AccountID: n.service.options.Account.ID, RequestID: numberedID(g.key, activity.ID),
			LifecycleTransition: string(a.On), AutoScalingGroupName: g.name, Service: serviceInPayloads,
			Time: toTheMillisecond(e.At), InstanceID: a.InstanceID, NotificationMetadata: metadata,
			LifecycleActionToken: a.Token,
		})
	case n.queues.Deleted(target):
		if called, ok := api.Find(g.core.Hooks(), func(h capacity.Hook) bool { return h.Name == a.Hook }); ok {
			answer := capacity.CompleteAction{Hook: a.Hook, Token: a.Token, Result: called.Default}
			n.undelivered = append(n.undelivered, undelivered{e.At.Add(giveUpDelay), g, answer})
		}
	}
	n.bus.Publish(e.At, eventSource, detailType, []string{g.arn}, actionDetail{
		LifecycleActionToken: a.Token, AutoScalingGroupName: g.name, LifecycleHookName: a.Hook, InstanceID: a.InstanceID,
		LifecycleTransition: string(a.On), NotificationMetadata: metadata, direction: m,
	})
}
