package world

import (
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// PublishSpotNotice raises EC2's event for a command that a group has taken, if it has one.
func (w *World) PublishSpotNotice(now time.Time, command capacity.Command) {
	switch notice, ok := autoscaling.SpotNotice(command); {
	case !ok:
	case notice.Kind == capacity.DisturbSpotWarning:
		w.publishInstance(now, "EC2 Instance Rebalance Recommendation", map[string]string{"instance-id": notice.InstanceID})
	default:
		// This event's resource has a zone for its region, and no account (NOTE-12).
		instance, _ := w.Machines.Instance(now, notice.InstanceID)
		resource := "arn:" + query.Partition(w.account.Region) + ":ec2:" + instance.Zone + ":instance/" + notice.InstanceID
		w.Bus.Publish(now, "aws.ec2", "EC2 Spot Instance Interruption Warning", []string{resource},
			map[string]string{"instance-id": notice.InstanceID, "instance-action": "terminate"})
	}
}

// publishInstance raises one of EC2's events about an instance (NOTE-11, NOTE-13).
func (w *World) publishInstance(at time.Time, detailType string, detail map[string]string) {
	w.Bus.Publish(at, "aws.ec2", detailType, []string{w.account.ARN("ec2", "instance/"+detail["instance-id"])}, detail)
}
