package world

import (
	"cmp"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// MachineChange is a change in EC2 of an instance that has been detached.
type MachineChange struct {
	At         time.Time
	InstanceID string
	Machine    capacity.Machine
}

// When returns the time of the change.
func (e MachineChange) When() time.Time { return e.At }

// formerMember is the group that an instance was detached from, and the latest call to change its machine since.
type formerMember struct {
	group string
	call  int
}

// noteMembership keeps track of the instances that live on outside their group.
func (w *World) noteMembership(group string, e capacity.InstanceChanged) {
	switch i := &e.Instance; {
	case e.From == capacity.Gone:
		delete(w.detached, i.ID)
	case e.From == capacity.Detaching && i.State == capacity.Gone && i.Machine != capacity.MachineTerminated:
		api.Put(&w.detached, i.ID, formerMember{group: group})
		w.watchMachines(e.At)
	}
}

// watchMachines starts EC2's reports, which a cloud with no rule and no detached instance does not pay for.
func (w *World) watchMachines(now time.Time) {
	if !w.watching {
		w.watching, w.timers = true, append(w.timers, &w.Machines.Feed)
		w.Machines.Feed.Start(w.Machines, now, w.machineChanged)
	}
}

func (w *World) machineChanged(at time.Time, instanceID string, state ec2.State) {
	if w.Bus.Listening() {
		w.publishInstance(at, "EC2 Instance State-change Notification",
			map[string]string{"instance-id": instanceID, "state": string(state)})
	}
	former, ok := w.detached[instanceID]
	if !ok {
		return
	}
	former.call = cmp.Or(w.causes.current, former.call)
	if w.detached[instanceID] = former; state == ec2.Terminated {
		delete(w.detached, instanceID)
	}
	w.announce(Event{Group: former.group, Call: former.call, Event: MachineChange{at, instanceID, capacity.Machine(state)}})
}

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
