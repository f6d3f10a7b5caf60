package fake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/pipeline"
)

type interceptor func(ctx context.Context, call Call, proceed func() Call)

// Intercept wraps every API call in f until remove is called, so that a test can change the world just before or after
// a call: between two calls of one method of a controller, for example.
//
// The call that f is given has no Seq or outcome yet. Proceed serves it, once, and returns it as logged. If f returns
// without calling proceed, the call is served then; to refuse it, use [Cloud.InjectInto] first. The caller gets its
// reply after f returns.
//
// Interceptors run in the caller's goroutine and outside the cloud's lock, the first added outermost. They may block
// and may use the cloud. Their own API calls are intercepted too, so make those as another actor and let them by.
func (c *Cloud) Intercept(f func(ctx context.Context, call Call, proceed func() Call)) (remove func()) {
	if f == nil {
		return func() {}
	}
	added := (*interceptor)(&f)
	c.editInterceptors(func(list []*interceptor) []*interceptor { return append(slices.Clip(list), added) })
	return func() {
		c.editInterceptors(func(list []*interceptor) []*interceptor { return api.Remove(list, added) })
	}
}

func (c *Cloud) editInterceptors(edit func([]*interceptor) []*interceptor) {
	c.editing.Lock()
	defer c.editing.Unlock()
	list := edit(*c.interceptors.Load())
	c.interceptors.Store(&list)
}

// controls is what the test has arranged for one call: a [pipeline.Controls].
type controls struct {
	cloud *Cloud
	*pipeline.Exchange
	chain     []*interceptor
	ownFaults []*activeFault // aimed at this call alone
	shown     []Shown
}

// controlsKey finds a call's controls in the context of its interceptors.
type controlsKey struct{ cloud *Cloud }

func (c *Cloud) intercept(x *pipeline.Exchange) {
	(&controls{cloud: c, Exchange: x, chain: *c.interceptors.Load()}).serveFrom(0)
}

// serveFrom serves the call inside the interceptors from the ith on.
func (x *controls) serveFrom(i int) {
	if i == len(x.chain) {
		x.cloud.pipeline.Serve(x.Exchange, x)
		return
	}
	x.cloud.keeper.Visit(x.Arrive)
	export := func() Call { return exportCall(&x.Record, url.Values(http.Header(x.Params).Clone())) }
	proceed := sync.OnceValue(func() Call {
		x.serveFrom(i + 1)
		call := export()
		if call.Shown = x.shown; i > 0 { // the outermost is the last to need it
			call.Shown = slices.Clone(x.shown)
		}
		return call
	})
	(*x.chain[i])(context.WithValue(x.Request.Context(), controlsKey{x.cloud}, x), export(), proceed)
	proceed()
}

func (x *controls) Show(name string, state capacity.Group) {
	if len(x.chain) > 0 {
		x.shown = append(x.shown, Shown{name, state, x.At.Add(-x.Effects.Stale)})
	}
}

// InjectInto aims a fault at one call, and at no other that is made at the same time. Use it in an interceptor, before
// proceed, with the context that the interceptor was given. A call that goes to [Options.Fallback] can meet a [Refusal],
// a [LostReply] or [Latency] in this way. InjectInto refuses a fault that cannot hit the call.
//
// A [DuplicateMessage] or [LateMessage] hits the first new message that the call finds, if it finds one.
func (c *Cloud) InjectInto(ctx context.Context, f Fault) error {
	x, ok := ctx.Value(controlsKey{c}).(*controls)
	if !ok || x.Seq != 0 {
		return errors.New("fake: InjectInto needs the context of an intercepted call that has yet to proceed")
	}
	if err := f.check(); err != nil {
		return fmt.Errorf("fake: %s fault: %w", cmp.Or(f.Kind, "unnamed"), err)
	}
	own := &activeFault{Fault: f}
	onTheWire := f.Kind == Refusal || f.Kind == LostReply || f.Kind == Latency
	switch {
	case f.Kind == Throttle || !f.Kind.uses("Operation") || f.Skip+f.Every+f.Times > 0:
		return fmt.Errorf("fake: this %s fault is about more than one call: use Inject", f.Kind)
	case !own.aimedAt(x.Exchange) || x.Fallback && !onTheWire:
		return fmt.Errorf("fake: this %s fault cannot hit %s", f.Kind, x.Operation)
	}
	x.ownFaults = append(x.ownFaults, own)
	return nil
}
