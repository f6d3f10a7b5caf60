package runner

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"runtime"
	"strings"

	"github.com/asgkit/asgkit/proptest/internal/ambient"
)

// This file keeps a run's requests from any socket but its own. There are three ways to notice one, since a controller
// may drop its context or bring its own transport: the context, Go's default transport, and package ambient.

var errStrayed = errors.New("the controller tried to send a request to something other than its fake, and was stopped. " +
	"Build every client from env.Config: for SDK v1, give its session env.Config.HTTPClient")

// The default transport, which SDK v1 uses, asks for a proxy before each request, and so do its clones. Wrapping that
// any later would race with them.
func init() {
	transport, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return
	}
	proxy := transport.Proxy
	transport.Proxy = func(request *http.Request) (*url.URL, error) {
		if j := currentJob(); j != nil && !j.run.mayReach(request.URL.Host) || ambient.Catches(request) {
			return nil, errStrayed
		}
		if proxy == nil {
			return nil, nil
		}
		return proxy(request)
	}
}

// Fence hides the account that the environment points at, until lift is called. A run that goes looking for it is Misuse.
func (p *Player) Fence() (lift func()) {
	return ambient.Hide(func() { p.strayed.Store(true) })
}

// fenced returns a context whose requests are stopped before they get a connection.
func (r *run) fenced(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(address string) {
		if !r.mayReach(address) {
			runtime.Goexit() // this hook has no way to refuse
		}
	}})
}

// mayReach reports whether the calling goroutine may connect to an address, and ends the run if not. With a manual clock
// the controller has servers of its own on this machine, and a fallback may be a proxy for one.
func (r *run) mayReach(address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = address
	}
	local := strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
	if readStack().inFake || r.config.ManualClock && local && !ambient.Names(address) {
		return true
	}
	r.misuse(fmt.Errorf("%w. The request came from %v", errStrayed, readStack().place))
	return false
}
