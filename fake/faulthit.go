package fake

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// activeFault is a fault in force.
type activeFault struct {
	Fault
	pass   int // matching calls to let pass before the next hit
	hits   int
	bucket bucket
	undo   func(now time.Time) // set for a fault on groups
}

// effects is what the faults do to one call.
type effects struct {
	refusal  *query.Error
	lateBy   time.Duration
	lost     bool
	latency  time.Duration
	stale    time.Duration
	pageSize int
	reverse  bool
}

func (f *activeFault) begin(w *world, now time.Time) (err error) {
	switch f.Kind {
	case Throttle:
		f.bucket = bucket{size: float64(f.Burst), perSecond: f.PerSecond, tokens: float64(f.Burst), at: now}
	case LaunchFailure:
		f.undo, err = w.failLaunches(now, f.Fault)
	case SlowDrain:
		f.undo = w.groups.SlowDrain(now, f.Group, f.Delay)
	default:
	}
	return err
}

func (w *world) endFaults(now time.Time, ends func(*activeFault) bool) {
	w.faults = slices.DeleteFunc(w.faults, func(f *activeFault) bool {
		if !ends(f) {
			return false
		}
		if f.undo != nil {
			f.undo(now)
		}
		return true
	})
}

// hitCall works out what the faults do to a call, and notes in the call which of them hit it.
func (w *world) hitCall(x *exchange, now time.Time) (e effects) {
	due := w.faultsDue(x, func(k FaultKind) bool { return !k.hitsMessagesOf(&x.call) })
	if len(due) == 0 {
		return e
	}
	e = hitWith(due, &x.call, x.params, now)
	w.endFaults(now, (*activeFault).spent)
	return e
}

// hitMessage lets the faults of a kind count a message that a call is handing over, and returns the delay of the one
// that hits it. A fault that is aimed at that call alone hits once.
func (w *world) hitMessage(x *exchange, kind FaultKind) (delay time.Duration, hit bool) {
	due := w.faultsDue(x, func(k FaultKind) bool { return k == kind })
	if len(due) == 0 {
		return 0, false
	}
	due[0].countHit(&x.call)
	x.ownFaults = without(x.ownFaults, due[0])
	w.endFaults(w.now, (*activeFault).spent)
	return due[0].Delay, true
}

// hitsMessagesOf reports whether a kind waits until a call has messages to hand over, so that empty polls don't count.
func (k FaultKind) hitsMessagesOf(call *Call) bool {
	return call.Operation == receiveMessage && (k == DuplicateMessage || k == LateMessage || k == ReverseOrder)
}

func (f *activeFault) countHit(call *Call) {
	f.hits, f.pass = f.hits+1, max(f.Every, 1)-1
	call.Faults = append(call.Faults, f.Kind)
}

func (f *activeFault) spent() bool { return f.Times > 0 && f.hits == f.Times }

// hitWith lets faults hit a call, in their order of precedence.
func hitWith(due []*activeFault, call *Call, params url.Values, now time.Time) (e effects) {
	for _, kind := range []FaultKind{Refusal, Throttle, LateWrite, LostReply, StaleRead, ShortPages, ReverseOrder, Latency} {
		for _, f := range due {
			if f.Kind == kind && f.hit(&e, call, params, now) {
				f.countHit(call)
			}
		}
	}
	// A call that one bucket refuses costs nothing in the others.
	for _, f := range due {
		if f.Kind == Throttle && e.refusal == nil {
			f.bucket.take(f.cost(params))
		}
	}
	return e
}

// faultsDue counts the call against every fault of the chosen kinds that is aimed at it, and returns those whose turn
// has come.
func (w *world) faultsDue(x *exchange, chosen func(FaultKind) bool) (due []*activeFault) {
	for _, f := range x.ownFaults {
		if chosen(f.Kind) {
			due = append(due, f)
		}
	}
	for _, f := range w.faults {
		switch {
		case !chosen(f.Kind) || !f.aimedAt(x.call, x.params):
		case f.pass > 0:
			f.pass--
		default:
			due = append(due, f)
		}
	}
	return due
}

func (f *activeFault) aimedAt(call Call, params url.Values) bool {
	call.Params = params
	return f.undo == nil && f.Kind.suits(call.Service, call.Operation, call.ReadOnly) &&
		(f.Service == "" || f.Service == call.Service) &&
		(f.Operation == "" || f.Operation == call.Operation) &&
		(f.Actor == "" || f.Actor == call.Actor) &&
		(f.Group == "" || slices.Contains(call.Groups, f.Group)) &&
		(f.Match == nil || f.Match(call))
}

// hit adds the fault's effect to e. It returns false if the effects so far leave it nothing to do.
func (f *activeFault) hit(e *effects, call *Call, params url.Values, now time.Time) bool {
	switch {
	case f.Kind == Latency:
		e.latency += f.Delay
	case e.refusal != nil || e.lost:
		return false
	case f.Kind == Throttle && f.bucket.holds(f.cost(params), now):
		return false
	case f.Kind == Refusal, f.Kind == Throttle:
		e.refusal = f.refusal(call.Service)
	case f.Kind == LateWrite:
		e.lost, e.lateBy = true, f.Delay
	case f.Kind == LostReply:
		e.lost = true
	case f.Kind == StaleRead && e.stale == 0:
		e.stale = f.Delay
	case f.Kind == ShortPages && e.pageSize == 0:
		e.pageSize = max(f.PageSize, 1)
	case f.Kind == ReverseOrder && !e.reverse:
		e.reverse = true
	default:
		return false
	}
	return true
}

// refusal returns the fault's error, with AWS's own status and text where the fault gives none and they are known.
func (f *activeFault) refusal(service string) *query.Error {
	code := f.Code
	if code == "" {
		code = throttlingCode(service)
	}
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

func throttlingCode(service string) string {
	switch service {
	case serviceEC2:
		return "RequestLimitExceeded"
	case serviceSQS:
		return "RequestThrottled"
	case "events", "ssm":
		return "ThrottlingException"
	}
	return "Throttling"
}
