package fake

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/pipeline"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// activeFault is a fault in force.
type activeFault struct {
	Fault
	pass   int // matching calls to let pass before the next hit
	hits   int
	tokens float64 // in a throttle's bucket, when it was last filled
	filled time.Time
	undo   func(now time.Time) // set for a fault on groups
}

// begin checks the fault, and puts it in force if it is one on groups.
func (f *activeFault) begin(w *world.World, now time.Time) error {
	f.tokens, f.filled = float64(f.Burst), now
	err := cmp.Or(f.check(), f.checkAim(w))
	switch {
	case err != nil:
	case f.Kind == LaunchFailure:
		f.undo, err = failLaunches(w, now, f.Fault)
	case f.Kind == SlowDrain:
		f.undo = w.Groups.SlowDrain(now, f.Group, f.Delay)
	}
	return err
}

// failLaunches puts a [LaunchFailure] in force: on one group, on instant fleets, or on all groups and fleets.
func failLaunches(w *world.World, now time.Time, f Fault) (lift func(time.Time), err error) {
	failure := capacity.LaunchFailure{
		Kind: f.Failure, Message: f.Message, Skip: f.Skip, Times: f.Times,
		Zone: f.Zone, InstanceType: f.InstanceType, SpotOnly: f.SpotOnly,
	}
	liftGroups := func(time.Time) {}
	switch {
	case f.Operation == "":
		liftGroups, err = w.Groups.FailLaunches(now, f.Group, failure)
	case f.Operation != "CreateFleet" || f.Group != "":
		err = errors.New("its Operation does not apply unless it is CreateFleet and there is no Group")
	default:
		err = failure.Validate()
	}
	if err != nil || f.Group != "" {
		return liftGroups, err
	}
	liftFleets := w.Machines.FailFleets(failure)
	return func(now time.Time) {
		liftFleets()
		liftGroups(now)
	}, nil
}

// endFault does nothing if the fault is not in force.
func (c *Cloud) endFault(now time.Time, f *activeFault) {
	if slices.Contains(c.faults, f) && f.undo != nil {
		f.undo(now)
	}
	c.faults = api.Remove(c.faults, f)
}

// Strike works out what the faults do to the call, and notes in it which of them hit.
func (x *controls) Strike() (e pipeline.Effects) {
	due := x.faultsDue(func(k FaultKind) bool { return !k.hitsMessagesOf(x.Operation) })
	if len(due) == 0 {
		return e
	}
	for _, kind := range []FaultKind{Refusal, Throttle, LateWrite, LostReply, StaleRead, ShortPages, ReverseOrder, Latency} {
		for _, f := range due {
			if f.Kind == kind && f.hit(&e, x.Exchange) {
				x.countHit(f)
			}
		}
	}
	// A call that one bucket refuses costs nothing in the others.
	for _, f := range due {
		if f.Kind == Throttle && e.Refusal == nil {
			f.tokens -= f.cost(x.Params)
		}
	}
	return e
}

// Hit lets the faults of a kind count a message that the call is handing over, and returns the delay of the one that
// hits it.
func (x *controls) Hit(kind query.MessageFault) (delay time.Duration, hit bool) {
	due := x.faultsDue(func(k FaultKind) bool { return k == FaultKind(kind) })
	if len(due) == 0 {
		return 0, false
	}
	x.countHit(due[0])
	return due[0].Delay, true
}

// hitsMessagesOf reports whether a kind waits until a call has messages to hand over, so that empty polls don't count.
func (k FaultKind) hitsMessagesOf(operation string) bool {
	return operation == receiveMessage && (k == DuplicateMessage || k == LateMessage || k == ReverseOrder)
}

// countHit logs a hit, and ends the fault if that was its last. A fault that is aimed at this call alone hits once.
func (x *controls) countHit(f *activeFault) {
	f.hits, f.pass = f.hits+1, max(f.Every, 1)-1
	x.Faults, x.ownFaults = append(x.Faults, string(f.Kind)), api.Remove(x.ownFaults, f)
	if f.hits == f.Times {
		x.cloud.endFault(x.At, f)
	}
}

// faultsDue counts the call against every fault of the chosen kinds that is aimed at it, and returns those whose turn
// has come.
func (x *controls) faultsDue(chosen func(FaultKind) bool) []*activeFault {
	due := api.Without(x.ownFaults, func(f *activeFault) bool { return !chosen(f.Kind) })
	if x.Fallback {
		return due
	}
	for _, f := range x.cloud.faults {
		switch {
		case !chosen(f.Kind) || !f.aimedAt(x.Exchange):
		case f.pass > 0:
			f.pass--
		default:
			due = append(due, f)
		}
	}
	return due
}

func (f *activeFault) aimedAt(call *pipeline.Exchange) bool {
	return f.undo == nil && f.Kind.suits(call.API, call.Operation, call.ReadOnly) &&
		(f.Service == "" || f.Service == call.Service) &&
		(f.Operation == "" || f.Operation == call.Operation) &&
		(f.Actor == "" || f.Actor == call.Actor) &&
		(f.Group == "" || slices.Contains(call.Groups, f.Group)) &&
		(f.Match == nil || f.Match(exportCall(&call.Record, call.Params)))
}

// hit adds the fault's effect to e. It returns false if the effects so far leave it nothing to do.
func (f *activeFault) hit(e *pipeline.Effects, call *pipeline.Exchange) bool {
	switch {
	case f.Kind == Latency:
		e.Latency += f.Delay
	case e.Refusal != nil || e.Lost:
		return false
	case f.Kind == Throttle && f.holds(f.cost(call.Params), call.At):
		return false
	case f.Kind == Refusal, f.Kind == Throttle:
		e.Refusal = f.refusal(call.Service)
	case f.Kind == LateWrite:
		e.Lost, e.LateBy = true, f.Delay
	case f.Kind == LostReply:
		e.Lost = true
	case f.Kind == StaleRead && e.Stale == 0:
		e.Stale = f.Delay
	case f.Kind == ShortPages && e.PageSize == 0:
		e.PageSize = max(f.PageSize, 1)
	case f.Kind == ReverseOrder && !e.Reverse:
		e.Reverse = true
	default:
		return false
	}
	return true
}

// refusal returns the fault's error, with AWS's own status and text where the fault gives none and they are known.
func (f *activeFault) refusal(service string) *query.Error {
	code := cmp.Or(f.Code, throttlingCodes[service], "Throttling")
	status, message := http.StatusBadRequest, "asgkit injected this error"
	switch code {
	case "Throttling", "ThrottlingException", "RequestThrottled":
		message = "Rate exceeded"
	case "RequestLimitExceeded":
		status, message = http.StatusServiceUnavailable, "Request limit exceeded."
	case "ServiceUnavailable", "Unavailable":
		status = http.StatusServiceUnavailable
	case "ResourceContention", "ServiceLinkedRoleFailure", "IdempotentCallInProgress", "InternalFailure", "InternalError":
		status = http.StatusInternalServerError
	case "AccessDenied", "UnauthorizedOperation":
		status = http.StatusForbidden
	}
	return &query.Error{Status: cmp.Or(f.Status, status), Code: code, Message: cmp.Or(f.Message, message)}
}

// throttlingCodes are those of the services that do not say Throttling.
var throttlingCodes = map[string]string{
	world.EC2: "RequestLimitExceeded", world.SQS: "RequestThrottled",
	world.EventBridge: "ThrottlingException", world.SSM: "ThrottlingException",
}
