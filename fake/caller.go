package fake

import (
	"cmp"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// caller is an exchange as its operation sees it: a [query.Caller].
type caller struct{ *exchange }

func (x caller) Endpoint() string {
	r, scheme := x.request, "http"
	if r.TLS != nil {
		scheme = "https"
	}
	return cmp.Or(r.URL.Scheme, scheme) + "://" + cmp.Or(r.Host, r.URL.Host)
}

func (x caller) Path() string { return x.request.URL.Path }

func (x caller) Hit(kind query.MessageFault) (time.Duration, bool) {
	return x.world.hitMessage(x.exchange, FaultKind(kind))
}

func (x caller) Show(name string, state capacity.Group) {
	x.shown = append(x.shown, Shown{name, state, x.call.At.Add(-x.effects.stale)})
}

func (x caller) Offer(output any) { x.output = output }

// deferral is what a call that waits for its answer, a long poll, waits on.
type deferral struct {
	answered chan struct{}
	withdraw func() // nil once it is answered
}

func (x caller) Defer(withdraw func()) func(query.Reply, error) {
	x.deferred = &deferral{make(chan struct{}), withdraw}
	return func(reply query.Reply, err error) {
		x.world.conclude(x.exchange, reply, err)
		x.deferred.withdraw = nil
		close(x.deferred.answered)
	}
}

// await waits, outside the lock, until a deferred call is answered or its caller has gone.
func (c *Cloud) await(x *exchange) {
	defer c.KeepTime()()
	select {
	case <-x.deferred.answered:
	case <-x.request.Context().Done():
		c.visit(func(*world, time.Time) {
			if x.deferred.withdraw != nil {
				x.deferred.withdraw()
			}
		})
	}
}
