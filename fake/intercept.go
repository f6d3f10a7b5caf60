package fake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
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
		c.editInterceptors(func(list []*interceptor) []*interceptor { return without(list, added) })
	}
}

func (c *Cloud) editInterceptors(edit func([]*interceptor) []*interceptor) {
	c.mu.Lock()
	defer c.mu.Unlock()
	list := edit(*c.interceptors.Load())
	c.interceptors.Store(&list)
}

// intercept serves the exchange inside the given interceptors.
func (c *Cloud) intercept(x *exchange, chain []*interceptor) {
	if len(chain) == 0 {
		c.serve(x)
		return
	}
	c.visit(x.arrive)
	proceed := sync.OnceValue(func() Call {
		c.intercept(x, chain[1:])
		return x.export()
	})
	(*chain[0])(context.WithValue(x.request.Context(), exchangeKey{c}, x), x.export(), proceed)
	proceed()
}

// exchangeKey finds a call's exchange in the context of its interceptors.
type exchangeKey struct{ cloud *Cloud }

// InjectInto aims a fault at one call, and at no other that is made at the same time. Use it in an interceptor, before
// proceed, with the context that the interceptor was given. A call that goes to [Options.Fallback] can meet a [Refusal],
// a [LostReply] or [Latency] in this way. InjectInto refuses a fault that cannot hit the call.
//
// A [DuplicateMessage] or [LateMessage] hits the first new message that the call finds, if it finds one.
func (c *Cloud) InjectInto(ctx context.Context, f Fault) error {
	x, ok := ctx.Value(exchangeKey{c}).(*exchange)
	if !ok || x.call.Seq != 0 {
		return errors.New("fake: InjectInto needs the context of an intercepted call that has yet to proceed")
	}
	if err := checkFault(f); err != nil {
		return fmt.Errorf("fake: %w", err)
	}
	own := &activeFault{Fault: f}
	onTheWire := f.Kind == Refusal || f.Kind == LostReply || f.Kind == Latency
	switch {
	case f.Kind == Throttle || !slices.Contains(f.Kind.fields(), "Operation") || f.Skip+f.Every+f.Times > 0:
		return fmt.Errorf("fake: this %s fault is about more than one call: use Inject", f.Kind)
	case !own.aimedAt(x.call, x.params) || x.call.Fallback && !onTheWire:
		return fmt.Errorf("fake: this %s fault cannot hit %s", f.Kind, x.call.Operation)
	}
	x.ownFaults = append(x.ownFaults, own)
	return nil
}

// arrive notes when the call reaches the world, and which groups it is about at that moment.
func (x *exchange) arrive(w *world, now time.Time) {
	x.call.At, x.call.Groups = now, w.groupsNamed(x.params)
}
