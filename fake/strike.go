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
	lift   func(now time.Time) // set for a fault on groups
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
		f.lift, err = w.failLaunches(now, f.Fault)
	case SlowDrain:
		f.lift = w.groups.SlowDrain(now, f.Group, f.Delay)
	default:
	}
	return err
}

func (w *world) endFaults(now time.Time, ends func(*activeFault) bool) {
	w.faults = slices.DeleteFunc(w.faults, func(f *activeFault) bool {
		if !ends(f) {
			return false
		}
		if f.lift != nil {
			f.lift(now)
		}
		return true
	})
}

// strike works out what the faults do to a call, and notes in the call which of them hit it.
func (w *world) strike(x *exchange, now time.Time) (e effects) {
	due := append(x.ownFaults, w.faultsDue(&x.call, x.params)...)
	if len(due) == 0 {
		return e
	}
	e = hitWith(due, &x.call, x.params, now)
	w.endFaults(now, func(f *activeFault) bool { return f.Times > 0 && f.hits == f.Times })
	return e
}

// hitWith lets faults hit a call, in their order of precedence.
func hitWith(due []*activeFault, call *Call, params url.Values, now time.Time) (e effects) {
	for _, kind := range []FaultKind{Refusal, Throttle, LateWrite, LostReply, StaleRead, ShortPages, ReverseOrder, Latency} {
		for _, f := range due {
			if f.Kind == kind && f.hit(&e, call, params, now) {
				f.hits, f.pass = f.hits+1, max(f.Every, 1)-1
				call.Faults = append(call.Faults, kind)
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

// faultsDue counts the call against every fault aimed at it, and returns those whose turn has come.
func (w *world) faultsDue(call *Call, params url.Values) (due []*activeFault) {
	for _, f := range w.faults {
		switch {
		case !f.aimedAt(*call, params):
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
	return f.lift == nil && f.Kind.suits(call.Service, call.ReadOnly) &&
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
		code = "Throttling"
		if service == serviceEC2 {
			code = "RequestLimitExceeded"
		}
	}
	status, message := http.StatusBadRequest, "asgkit injected this error"
	switch code {
	case "Throttling":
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
