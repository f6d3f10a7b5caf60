package fake

import (
	"errors"
	"fmt"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/eventbridge"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/sqs"
)

const (
	serviceSQS     = "sqs"
	receiveMessage = "ReceiveMessage"
)

// Queue describes a standard SQS queue for [Cloud.SeedQueue]. Only Name is required.
type Queue struct {
	Name string
	// VisibilityTimeout is how long a message is hidden once it is received, in whole seconds. Zero means 30 seconds.
	VisibilityTimeout time.Duration
	// EventPatterns gives the queue an EventBridge rule for each pattern, such as {"source":["aws.ec2"]}.
	EventPatterns []string

	_ struct{}
}

// SeedQueue adds a queue, bypassing the API, and returns its URL. To have a group's hooks notify it, name it in
// [Group.HookQueue].
func (c *Cloud) SeedQueue(q Queue) (url string, err error) {
	err = c.try(func(w *world, now time.Time) error {
		if err := c.seedQueue(w, now, q); err != nil {
			return fmt.Errorf("seed queue %q: %w", q.Name, err)
		}
		url = w.queues.URL(endpoint, q.Name)
		return nil
	})
	return url, err
}

func (c *Cloud) seedQueue(w *world, now time.Time, q Queue) error {
	arn := w.queues.ARN(q.Name)
	switch {
	case !c.options.servesPartOf(serviceSQS):
		return errors.New(`calls to SQS go to Options.Fallback; add "sqs" to Options.Serve`)
	case w.queues.Has(arn):
		return errors.New("it exists already")
	}
	if err := w.bus.CheckSeed(q.EventPatterns); err != nil {
		return err
	}
	if err := w.queues.Seed(now, q.Name, q.VisibilityTimeout); err != nil {
		return err
	}
	w.bus.Seed(now, q.Name, q.EventPatterns, arn)
	return nil
}

// Messages returns the bodies of the messages on a queue, oldest first, or false if there is no such queue. It includes
// those that have been received but not deleted, and receives none.
func (c *Cloud) Messages(queue string) (bodies []string, ok bool) {
	c.visit(func(w *world, now time.Time) { bodies, ok = w.queues.Bodies(now, queue) })
	return bodies, ok
}

func (c *Cloud) account() query.Account {
	return query.Account{ID: c.options.Account, Region: c.options.Region, Seed: c.options.Seed}
}

func openSQS(c *Cloud, w *world) backend {
	w.queues = sqs.New(c.account())
	return backend{query: w.queues, json: w.queues}
}

// openEventBridge also connects the groups to the queues and the bus.
func openEventBridge(c *Cloud, w *world) backend {
	w.bus = eventbridge.New(c.account(), outbox{w})
	notifier := w.groups.Notify(outbox{w})
	return backend{json: w.bus, observer: notifier, timer: notifier}
}

// outbox is how the groups and the bus reach the services that they send to.
type outbox struct{ w *world }

func (p outbox) Has(arn string) bool     { return p.w.queues.Has(arn) }
func (p outbox) Deleted(arn string) bool { return p.w.queues.Deleted(arn) }
func (p outbox) Listening() bool         { return p.w.bus.Listening() }

func (p outbox) Deliver(now time.Time, arn, sender, body string) {
	p.w.queues.Deliver(now, arn, sender, body)
}

func (p outbox) Publish(at time.Time, source, detailType string, resources []string, detail any) {
	p.w.bus.Publish(at, source, detailType, resources, detail)
}

// Subscribe starts EC2's events, which a cloud with no rule does not pay for.
func (p outbox) Subscribe(now time.Time) {
	feed := &p.w.machines.Feed
	feed.Start(p.w.machines, now, func(at time.Time, instanceID string, state ec2.State) {
		p.w.bus.PublishInstance(at, "EC2 Instance State-change Notification", instanceID, "state", string(state))
	})
	p.w.timers = append(p.w.timers, feed)
}

// publishSpotNotice raises EC2's event for a command that a group has taken, if it has one.
func (w *world) publishSpotNotice(now time.Time, command capacity.Command) {
	switch notice, ok := autoscaling.SpotNotice(command); {
	case !ok:
	case notice.Kind == capacity.DisturbSpotWarning:
		w.bus.PublishInstance(now, "EC2 Instance Rebalance Recommendation", notice.InstanceID, "", "")
	default:
		w.bus.PublishInstance(now, "EC2 Spot Instance Interruption Warning", notice.InstanceID,
			"instance-action", "terminate")
	}
}
