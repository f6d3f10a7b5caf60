// Package pipeline is the path of every request: decode, intercept, then under the lock fault, apply and log, and at last
// encode. Package fake supplies the interceptors and the faults, and reads the log.
package pipeline

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/world"
	"github.com/asgkit/asgkit/internal/clock"
)

// Pipeline serves the requests of one cloud, as an http.Handler and as an http.RoundTripper.
type Pipeline struct {
	Keeper   *world.Keeper
	Fallback http.Handler // may be nil
	Logger   *slog.Logger // may be nil
	// Invalid, if not nil, is why every request is refused.
	Invalid error
	// Intercept is given each request once it is decoded, and must call [Pipeline.Serve] on it, once.
	Intercept func(*Exchange)

	// Log is guarded by the keeper's lock.
	Log     Log
	secrets secrets
}

// Controls is what a test has arranged for one call.
type Controls interface {
	// Strike returns what the faults do to the call. The lock is held, unless the call goes to the fallback.
	Strike() Effects
	// These are the methods of [query.Caller].
	Hit(kind query.MessageFault) (delay time.Duration, hit bool)
	Show(name string, state capacity.Group)
}

// Effects is what the faults do to one call.
type Effects struct {
	Refusal                *query.Error
	LateBy, Latency, Stale time.Duration
	Lost, Reverse          bool
	PageSize               int
}

// Exchange is a call on its way through the cloud.
type Exchange struct {
	Record
	Request *http.Request
	// API is nil if the request is for none of the cloud's services.
	API *world.Service
	// Params holds the parameters with their secrets redacted. It must not be changed.
	Params url.Values
	// Effects is set before the operation runs.
	Effects Effects

	consumed []byte      // what has been read of the request's body
	sent     url.Values  // the parameters, secrets and all
	tree     *query.Node // of a JSON request
	controls Controls

	// What is to be done, unless there is a refusal already or the call goes to the fallback.
	operation query.Operation
	world     *world.World // the one that operation belongs to

	// The answer is one of these three. If the service has offered it, output is what reply encodes.
	reply    query.Reply
	refusal  *query.Error
	recorded *recorder
	output   any
	// deferred is set if the operation has put off its answer.
	deferred *deferral
}

// exchange takes a request up to the encoding of its reply. An error means that the caller is to get none.
func (p *Pipeline) exchange(r *http.Request) (*Exchange, error) {
	x := p.decode(r)
	p.secrets.redact(x)
	p.Intercept(x)
	if x.Unmodelled && p.Logger != nil {
		p.Logger.WarnContext(r.Context(), "unmodelled call", "operation", x.Operation, "message", x.Message)
	}
	if err := clock.Sleep(r.Context(), x.Effects.Latency); err != nil {
		return nil, err
	}
	if x.Effects.Lost {
		return nil, io.EOF // what an HTTP client gets when the server hangs up
	}
	return x, nil
}

// Serve answers a call and logs it.
func (p *Pipeline) Serve(x *Exchange, controls Controls) {
	x.controls = controls
	if x.Fallback {
		x.Effects = controls.Strike()
		if x.refusal = x.Effects.Refusal; x.refusal == nil {
			x.recorded = record(p.Fallback, x.intactRequest())
			x.Status = x.recorded.status
		}
	}
	p.Keeper.Visit(func(w *world.World, now time.Time) {
		x.Arrive(w, now)
		x.Seq = p.Log.records.NextSeq()
		if x.world != nil && x.world != w { // the cloud was reset on the way here
			x.refusal = wireError(x.prepare(w))
		}
		switch {
		case x.refusal != nil:
			p.conclude(x, nil, x.refusal)
		case !x.Fallback:
			p.apply(x, now)
		}
		p.Log.records.Add(x.Record, x.bytes())
	})
	if x.deferred != nil {
		p.await(x)
	}
}

// apply runs the exchange's operation, as far as the faults let it.
func (p *Pipeline) apply(x *Exchange, now time.Time) {
	switch x.Effects = x.controls.Strike(); {
	case x.Effects.Refusal != nil:
		p.conclude(x, nil, x.Effects.Refusal)
	case x.Effects.LateBy > 0:
		late, due := *x, now.Add(x.Effects.LateBy) // its caller has gone by then, and only the log hears the answer
		x.world.Postpone(due, func() { p.run(&late, due) })
	default:
		p.run(x, now)
	}
}

func (p *Pipeline) run(x *Exchange, now time.Time) {
	e := &x.Effects
	var reply query.Reply
	var err error
	x.world.OnBehalfOf(x.Seq, func() {
		reply, err = x.operation(query.Env{
			Now: now, Actor: x.Actor, Stale: e.Stale, PageSize: e.PageSize, Reverse: e.Reverse, Caller: caller{p, x, x.controls},
		})
	})
	if x.deferred == nil {
		p.conclude(x, reply, err)
	}
}

// conclude writes an answer in the exchange, and in the log if the call is there already.
func (p *Pipeline) conclude(x *Exchange, reply query.Reply, err error) {
	if x.refusal = wireError(err); err == nil {
		x.reply, x.Status, x.Applied = reply, http.StatusOK, !x.ReadOnly
	} else {
		x.Applied = errors.Is(err, ec2.ErrPartlyApplied)
		x.refusal = x.withoutSecrets(*x.refusal)
		x.Status, x.Code, x.Message = x.refusal.Status, x.refusal.Code, x.refusal.Message
		if x.Unmodelled = x.refusal.Unmodelled; x.Unmodelled {
			p.Log.noteUnmodelled(&x.Record)
		}
	}
	if logged := p.Log.records.At(x.Seq); logged != nil {
		*logged = x.Record
	}
}

// wireError returns the error that a caller is to see for err, or nil for nil.
func wireError(err error) *query.Error {
	if e := api.RefusalIn(err); e != nil || err == nil {
		return e
	}
	return query.Errorf(http.StatusInternalServerError, "InternalFailure", "asgkit failed: %v", err)
}
