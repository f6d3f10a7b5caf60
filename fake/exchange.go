package fake

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/internal/clock"
)

// exchange is a call on its way through the cloud.
type exchange struct {
	loggedCall
	request  *http.Request
	consumed []byte // what has been read of the request's body
	params   url.Values
	service  *service // nil if it is none of the cloud's
	protocol protocol

	// What is to be done, unless there is a refusal already or the call goes to the fallback.
	operation query.Operation
	world     *world // the one that operation belongs to

	// The answer: one of these three.
	reply    query.Reply
	refusal  *query.Error
	recorded *recorder
	// deferred is set if the operation has put off its answer.
	deferred *deferral
	shown    []Shown
	output   any // what reply encodes, if the service has offered it

	// ownFaults are aimed at this call alone; see [Cloud.InjectInto].
	ownFaults []*activeFault
	effects   effects
}

// exchange is the path of every call: decode, intercept, then under the lock catch up, apply and log. An error means
// that the caller is to get no reply. Encoding the reply is left to the caller, outside the lock.
func (c *Cloud) exchange(r *http.Request) (*exchange, error) {
	x := c.decode(r)
	c.intercept(x, *c.interceptors.Load())
	if x.call.Unmodelled && c.options.Logger != nil {
		c.options.Logger.WarnContext(r.Context(), "unmodelled call", "operation", x.call.Operation, "message", x.call.Message)
	}
	if err := clock.Sleep(r.Context(), x.effects.latency); err != nil {
		return nil, err
	}
	if x.effects.lost {
		// This is what an HTTP client gets when the server hangs up.
		return nil, io.EOF
	}
	return x, nil
}

// export is [loggedCall.export] without parsing the parameters again.
func (x *exchange) export() Call {
	if len(x.form) == 0 { // params may hold what was salvaged from a form that would not parse
		return x.loggedCall.export()
	}
	call := x.call.cloneWith(url.Values(http.Header(x.params).Clone()))
	call.Shown = slices.Clone(x.shown)
	return call
}

func (c *Cloud) serve(x *exchange) {
	if x.call.Fallback {
		x.effects = hitWith(x.ownFaults, &x.call, x.params, x.call.At)
		if x.refusal = x.effects.refusal; x.refusal == nil {
			x.recorded = record(c.options.Fallback, x.intactRequest())
			x.call.Status = x.recorded.status
		}
	}
	c.visit(func(w *world, now time.Time) {
		x.arrive(w, now)
		x.call.Seq = w.calls.nextSeq()
		if x.world != nil && x.world != w { // the cloud was reset on the way here
			if err := x.prepare(w); err != nil {
				x.refusal = wireError(err)
			}
		}
		switch {
		case x.refusal != nil:
			w.conclude(x, nil, x.refusal)
		case !x.call.Fallback:
			w.apply(x, now)
		}
		w.calls.add(x.loggedCall, x.bytes())
	})
	if x.deferred != nil {
		c.await(x)
	}
}

// apply runs the exchange's operation, as far as the faults let it.
func (w *world) apply(x *exchange, now time.Time) {
	x.effects = w.hitCall(x, now)
	switch e := &x.effects; {
	case e.refusal != nil:
		w.conclude(x, nil, e.refusal)
	case e.lateBy > 0:
		late := *x // the caller is done with the original long before
		w.postpone(lateWrite{due: now.Add(e.lateBy), exchange: &late})
	default:
		w.run(x, now)
	}
}

func (w *world) run(x *exchange, now time.Time) {
	e := &x.effects
	w.causes.current = x.call.Seq
	reply, err := x.operation.Run(query.Env{
		Now: now, Actor: x.call.Actor, Stale: e.stale, PageSize: e.pageSize, Reverse: e.reverse, Caller: caller{x},
	})
	w.causes.current = 0
	if x.deferred == nil {
		w.conclude(x, reply, err)
	}
}

// conclude writes an answer in the exchange, and in the log if the call is there already.
func (w *world) conclude(x *exchange, reply query.Reply, err error) {
	call := &x.call
	if err == nil {
		x.reply, call.Status, call.Applied = reply, http.StatusOK, !call.ReadOnly
	} else {
		x.refusal, call.Applied = wireError(err), errors.Is(err, ec2.ErrPartlyApplied)
		call.Status, call.Code, call.Message = x.refusal.Status, x.refusal.Code, x.refusal.Message
		if call.Unmodelled = x.refusal.Unmodelled; call.Unmodelled {
			w.unmodelled.add(call)
		}
	}
	if logged := w.calls.at(call.Seq); logged != nil {
		logged.call = *call
	}
}

// lateWrite is a write that its caller has given up on, but that is still on its way. Only the log hears its answer.
type lateWrite struct {
	due      time.Time
	exchange *exchange
}
