package world

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/fake/internal/ec2"
)

// outbox is how the groups and the bus reach the services that they send to.
type outbox struct{ w *World }

func (p outbox) Has(arn string) bool     { return p.w.Queues.Has(arn) }
func (p outbox) Deleted(arn string) bool { return p.w.Queues.Deleted(arn) }
func (p outbox) Listening() bool         { return p.w.Bus.Listening() }

func (p outbox) Deliver(now time.Time, arn, sender, body string) {
	p.w.Queues.Deliver(now, arn, sender, body)
}

func (p outbox) Publish(at time.Time, source, detailType string, resources []string, detail any) {
	p.w.Bus.Publish(at, source, detailType, resources, detail)
}

// Subscribe starts EC2's events, which a cloud with no rule does not pay for.
func (p outbox) Subscribe(now time.Time) {
	feed := &p.w.Machines.Feed
	feed.Start(p.w.Machines, now, func(at time.Time, instanceID string, state ec2.State) {
		p.w.Bus.PublishInstance(at, "EC2 Instance State-change Notification", instanceID, "state", string(state))
	})
	p.w.timers = append(p.w.timers, feed)
}

// PublishSpotNotice raises EC2's event for a command that a group has taken, if it has one.
func (w *World) PublishSpotNotice(now time.Time, command capacity.Command) {
	switch notice, ok := autoscaling.SpotNotice(command); {
	case !ok:
	case notice.Kind == capacity.DisturbSpotWarning:
		w.Bus.PublishInstance(now, "EC2 Instance Rebalance Recommendation", notice.InstanceID, "", "")
	default:
		w.Bus.PublishInstance(now, "EC2 Spot Instance Interruption Warning", notice.InstanceID,
			"instance-action", "terminate")
	}
}
