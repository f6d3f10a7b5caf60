package main

import (
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/internal/asg"
)

type object = map[string]any

func listEvents(r *request) (any, error) {
	events := []object{}
	for _, e := range r.cloud.Events() {
		if e.Seq > r.after {
			event := eventJSON(e.Event)
			event["seq"], event["at"], event["group"], event["call"] = e.Seq, e.When(), e.Group, e.Call
			events = append(events, event)
		}
	}
	return events, nil
}

// eventJSON spells out each kind of event, so that a change to a Go type does not change what other languages read.
func eventJSON(event capacity.Event) object {
	switch e := event.(type) {
	case capacity.Resized:
		return object{"type": "resized", "from": sizeJSON(e.From), "to": sizeJSON(e.To), "reason": e.Reason, "actor": e.Actor}
	case capacity.InstanceChanged:
		cause := api.ValueOr(e.Cause, capacity.Cause{})
		return object{
			"type": "instance-changed", "instance": e.Instance.ID, "from": e.From, "to": e.Instance.State,
			"machine": e.Instance.Machine, "zone": e.Instance.Zone, "unhealthy": e.Instance.Unhealthy,
			"protected": e.Instance.Protected, "reason": cause.Reason, "actor": cause.Actor,
		}
	case capacity.Activity:
		return object{"type": "activity-changed", "instance": e.InstanceID, "kind": e.Kind, "status": e.Status}
	case capacity.HookCalled:
		return hookJSON(e.Action, object{"type": "hook-called", "deadline": e.Action.Deadline})
	case capacity.HookEnded:
		return hookJSON(e.Action, object{"type": "hook-ended", "result": e.Result, "timedOut": e.TimedOut})
	case capacity.Refresh:
		return object{"type": "refresh-changed", "status": e.Status, "percent": e.Percent}
	case fake.MachineChanged:
		return object{"type": "machine-changed", "instance": e.InstanceID, "machine": e.Machine}
	case asg.Deleted:
		return object{"type": "deleted"}
	}
	return object{"type": "other"}
}

func sizeJSON(s capacity.Size) object {
	return object{"min": s.Min, "desired": s.Desired, "max": s.Max}
}

func hookJSON(a capacity.LifecycleAction, o object) object {
	o["instance"], o["hook"], o["transition"], o["token"] = a.InstanceID, a.Hook, a.On, a.Token
	return o
}
