package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

const controlPrefix = "/_asgfake"

// server sends the control routes to their handlers, and everything else to the cloud.
type server struct {
	options  fake.Options
	listings []listing
	log      *slog.Logger
	guard    browserGuard
	routes   map[string]map[string]route // by name, then method

	cloud atomic.Pointer[fake.Cloud]
	// controlling makes control requests take turns, so that a reset does not lose an advance.
	controlling sync.Mutex
}

// route is a control route. What it returns is sent as JSON.
type route struct {
	params []string // the query parameters that it takes
	handle func(cloud *fake.Cloud, params url.Values, body []byte) (any, error)
}

func newServer(options fake.Options, listings []listing, log *slog.Logger) (*server, error) {
	s := &server{options: options, listings: listings, log: log}
	s.routes = map[string]map[string]route{
		"health":  {http.MethodGet: {handle: health}},
		"advance": {http.MethodPost: {params: []string{"by"}, handle: advance}},
		"reset":   {http.MethodPost: {handle: s.reset}},
		"calls":   {http.MethodGet: {params: []string{"after"}, handle: listCalls}},
		"events":  {http.MethodGet: {params: []string{"after"}, handle: listEvents}},
		"disturb": {http.MethodPost: {params: []string{"instance", "kind"}, handle: disturb}},
		"alarm":   {http.MethodPost: {params: []string{"group", "policy", "name", "breach"}, handle: fireAlarm}},
		"metric":  {http.MethodPost: {params: []string{"group", "name", "value", "load", "max"}, handle: setMetric}},
		"faults": {
			http.MethodGet:    {handle: listFaults},
			http.MethodPost:   {handle: addFault},
			http.MethodDelete: {handle: clearFaults},
		},
	}
	return s, s.start(fake.New(options))
}

// start loads a new cloud and then puts it in service, so that no caller sees it half loaded.
func (s *server) start(cloud *fake.Cloud) error {
	for _, l := range s.listings {
		if err := cloud.Load(l.name, bytes.NewReader(l.data)); err != nil {
			return err
		}
		s.log.Info("loaded", "file", l.name, "groups", len(cloud.Groups()))
	}
	s.cloud.Store(cloud)
	return nil
}

func (s *server) reset(old *fake.Cloud, _ url.Values, _ []byte) (any, error) {
	cloud := fake.New(s.options)
	begins := cloud.Now()
	if err := cloud.Advance(max(old.Now().Sub(begins), 0)); err != nil { // clients must not see time go back
		return nil, err
	}
	if err := s.start(cloud); err != nil {
		return nil, err
	}
	old.Reset() // which ends its long polls
	return health(cloud, nil, nil)
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := s.guard.check(r); err != nil {
		s.log.Warn("refused a request that may be a web page's", "error", err)
		sendJSON(w, http.StatusForbidden, map[string]string{"error": err.Error()})
		return
	}
	name, ok := strings.CutPrefix(r.URL.Path, controlPrefix)
	if !ok {
		s.cloud.Load().ServeHTTP(w, r)
		return
	}
	status := http.StatusOK
	result, err := s.control(w, r, strings.Trim(name, "/"))
	if err != nil {
		refused := statusError{http.StatusBadRequest, err}
		if !errors.As(err, &refused) && errors.Is(err, capacity.ErrNotFound) {
			refused.status = http.StatusNotFound
		}
		status, result = refused.status, map[string]string{"error": strings.TrimPrefix(err.Error(), "fake: ")}
	}
	if r.Method != http.MethodGet {
		s.log.Info("control", "method", r.Method, "url", r.URL.String(), "status", status)
	}
	sendJSON(w, status, result)
}

func sendJSON(w http.ResponseWriter, status int, result any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(result) // a client that has gone cannot be told
}

func (s *server) control(w http.ResponseWriter, r *http.Request, name string) (any, error) {
	methods, ok := s.routes[name]
	if !ok {
		return nil, statusError{http.StatusNotFound,
			fmt.Errorf("no route %.100q; there are %s", name, sortedKeys(s.routes))}
	}
	method := r.Method
	if method == http.MethodHead {
		method = http.MethodGet
	}
	route, ok := methods[method]
	if !ok {
		w.Header().Set("Allow", sortedKeys(methods))
		return nil, statusError{http.StatusMethodNotAllowed,
			fmt.Errorf("%s takes %s, not %.20s", name, sortedKeys(methods), r.Method)}
	}
	params, err := route.parseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, err
	}
	const maxBody = 64 << 10
	var body bytes.Buffer
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxBody)); err != nil {
		return nil, fmt.Errorf("cannot read the body, which may have up to %d bytes: %w", maxBody, err)
	}
	s.controlling.Lock()
	defer s.controlling.Unlock()
	return route.handle(s.cloud.Load(), params, body.Bytes())
}

func (r route) parseQuery(query string) (url.Values, error) {
	params, err := url.ParseQuery(query)
	if err != nil {
		return nil, fmt.Errorf("the query string is malformed: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if !slices.Contains(r.params, name) {
			return nil, fmt.Errorf("unknown parameter %.100q; this route takes %v", name, r.params)
		}
		if len(params[name]) > 1 {
			return nil, fmt.Errorf("the parameter %s is given more than once", name)
		}
	}
	return params, nil
}

// statusError is an error whose HTTP status is not 400.
type statusError struct {
	status int
	error
}

func sortedKeys[V any](m map[string]V) string {
	return strings.Join(slices.Sorted(maps.Keys(m)), ", ")
}
