package pipeline

import (
	"cmp"
	"time"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// caller is an exchange as its operation sees it: a [query.Caller].
type caller struct {
	pipeline *Pipeline
	*Exchange
	Controls
}

func (x caller) Endpoint() string {
	r, scheme := x.Request, "http"
	if r.TLS != nil {
		scheme = "https"
	}
	return cmp.Or(r.URL.Scheme, scheme) + "://" + cmp.Or(r.Host, r.URL.Host)
}

func (x caller) Path() string { return x.Request.URL.Path }

func (x caller) Offer(output any) { x.output = output }

// deferral is what a call that waits for its answer, a long poll, waits on.
type deferral struct {
	answered chan struct{}
	withdraw func() // nil once it is answered
}

func (x caller) Defer(withdraw func()) func(query.Reply, error) {
	x.deferred = &deferral{make(chan struct{}), withdraw}
	return func(reply query.Reply, err error) {
		x.pipeline.conclude(x.Exchange, reply, err)
		x.deferred.withdraw = nil
		close(x.deferred.answered)
	}
}

// await waits, outside the lock, until a deferred call is answered or its caller has gone.
func (p *Pipeline) await(x *Exchange) {
	defer p.Keeper.KeepTime()()
	select {
	case <-x.deferred.answered:
	case <-x.Request.Context().Done():
		p.Keeper.Visit(func(*world.World, time.Time) {
			if x.deferred.withdraw != nil {
				x.deferred.withdraw()
			}
		})
	}
}
