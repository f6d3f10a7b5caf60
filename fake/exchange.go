package fake

import (
	"io"
	"net/http"
	"net/url"
	"time"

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

	// ownFaults are aimed at this call alone; see [Cloud.InjectInto].
	ownFaults []*activeFault
	effects   effects
}

// exchange is the path of every call: decode, intercept, then under the lock catch up, apply and log. An error means
// that the caller is to get no reply. Encoding the reply is left to the caller, outside the lock.
func (c *Cloud) exchange(r *http.Request) (*exchange, error) {
	x := c.decode(r)
	c.intercept(x, *c.interceptors.Load())
	if err := clock.Sleep(r.Context(), x.effects.latency); err != nil {
		return nil, err
	}
	if x.effects.lost {
		// This is what an HTTP client gets when the server hangs up.
		return nil, io.EOF
	}
	return x, nil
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
			w.conclude(&x.call, x.refusal)
		case !x.call.Fallback:
			w.apply(x, now)
		}
		w.calls.add(x.loggedCall, x.bytes())
	})
}

// apply runs the exchange's operation, as far as the faults let it.
func (w *world) apply(x *exchange, now time.Time) {
	x.effects = w.strike(x, now)
	switch e := &x.effects; {
	case e.refusal != nil:
		x.refusal = e.refusal
		w.conclude(&x.call, x.refusal)
	case e.lateBy > 0:
		w.postpone(lateWrite{due: now.Add(e.lateBy), operation: x.operation, call: x.call})
	default:
		env := query.Env{Now: now, Stale: e.stale, PageSize: e.pageSize, Reverse: e.reverse}
		x.reply, x.refusal = w.run(x.operation, &x.call, env)
	}
}

// run runs an operation, and writes the outcome in its call.
func (w *world) run(operation query.Operation, call *Call, env query.Env) (query.Reply, *query.Error) {
	env.Actor = call.Actor
	w.causes.current = call.Seq
	reply, err := operation.Run(env)
	w.causes.current = 0
	if err != nil {
		refusal := wireError(err)
		w.conclude(call, refusal)
		return nil, refusal
	}
	call.Status, call.Applied = http.StatusOK, !call.ReadOnly
	return reply, nil
}

// conclude writes a refusal in a call.
func (w *world) conclude(call *Call, refusal *query.Error) {
	call.Status, call.Code, call.Message = refusal.Status, refusal.Code, refusal.Message
	if refusal.Unmodelled {
		call.Unmodelled = true
		w.unmodelled.add(call)
	}
}

// lateWrite is a write that its caller has given up on, but that is still on its way.
type lateWrite struct {
	due       time.Time
	operation query.Operation
	call      Call
}

func (w *world) land(write lateWrite) {
	_, _ = w.run(write.operation, &write.call, query.Env{Now: write.due}) // only the log is left to hear the answer
	if logged := w.calls.at(write.call.Seq); logged != nil {
		logged.call = write.call
	}
}
