package main

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"strings"
)

// browserGuard keeps web pages that the user has open from reaching the server, which has no authentication.
type browserGuard struct {
	origins http.CrossOriginProtection
	// checksHost is set on loopback, where a page could point a name of its own at the server and so be of the same
	// origin. Beyond loopback the server is reached by names that it cannot know.
	checksHost bool
	listenHost string // as it was given to -listen
}

func (g *browserGuard) check(r *http.Request) error {
	host := (&url.URL{Host: r.Host}).Hostname()
	if g.checksHost && host != "" && host != g.listenHost && !isThisMachine(host) {
		return fmt.Errorf("the Host %.100q is not this machine's; use localhost or 127.0.0.1, or see -listen", r.Host)
	}
	if r.Method != http.MethodPost { // net/http takes a GET to be safe, but the Query protocol can write with one
		asPost := *r
		asPost.Method, r = http.MethodPost, &asPost
	}
	return g.origins.Check(r)
}

// isThisMachine reports whether a host means this machine whatever DNS says.
func isThisMachine(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsUnspecified()
	}
	return strings.HasSuffix("."+strings.TrimSuffix(strings.ToLower(host), "."), ".localhost")
}

// parseForward takes only an endpoint on this machine, so that a test's calls cannot reach AWS by mistake.
func parseForward(text string) (*url.URL, error) {
	target, err := url.Parse(text)
	if err != nil || target.Scheme != "http" && target.Scheme != "https" || !isThisMachine(target.Hostname()) {
		return nil, fmt.Errorf("-forward must be a URL on this machine, such as http://127.0.0.1:5000, not %q", text)
	}
	return target, nil
}

// forwarder returns a proxy to target, which passes each request on at most once.
func forwarder(target *url.URL, log *slog.Logger) http.Handler {
	const mark = "X-Asgfake-Forwarded"
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Set(mark, "1")
		},
		Transport: &http.Transport{DisableCompression: true}, // unlike the default, it takes no proxy from the environment
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			log.Warn("cannot forward a call", "error", err)
			http.Error(w, "asgfake cannot forward this call: "+err.Error(), http.StatusBadGateway)
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(mark) != "" {
			http.Error(w, "asgfake has forwarded this call already: does -forward lead back to it?", http.StatusLoopDetected)
			return
		}
		proxy.ServeHTTP(w, r)
	})
}
