package world

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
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

func (p outbox) Subscribe(now time.Time) { p.w.watchMachines(now) }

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
