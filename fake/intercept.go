package fake

import (
	"context"
	"slices"
	"sync"
	"time"
)

type interceptor func(ctx context.Context, call Call, proceed func() Call)

// Intercept wraps every API call in f until remove is called, so that a test can change the world just before or after
// a call: between two calls of one method of a controller, for example.
//
// The call that f is given has no Seq or outcome yet. Proceed serves it, once, and returns it as logged. If f returns
// without calling proceed, the call is served then; to refuse it, [Cloud.Inject] a fault first. The caller gets its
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
	(*chain[0])(x.request.Context(), x.export(), proceed)
	proceed()
}

// arrive notes when the call reaches the world, and which groups it is about at that moment.
func (x *exchange) arrive(w *world, now time.Time) {
	x.call.At, x.call.Groups = now, w.groupsNamed(x.params)
}
