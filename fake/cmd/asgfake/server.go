package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/fake/internal/api"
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
	handle func(*request) (any, error)
}

// request is what a route is given.
type request struct {
	cloud *fake.Cloud
	body  []byte
	// These are the query parameters: as they were sent, and those that are not text as they were read.
	url.Values
	after   int
	numbers map[string]float64
}

// noData is the value of a metric that has none.
const noData = "none"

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

func (s *server) reset(r *request) (any, error) {
	old, cloud := r.cloud, fake.New(s.options)
	begins := cloud.Now()
	if err := cloud.Advance(max(old.Now().Sub(begins), 0)); err != nil { // clients must not see time go back
		return nil, err
	}
	if err := s.start(cloud); err != nil {
		return nil, err
	}
	old.Reset() // which ends its long polls
	return health(&request{cloud: cloud})
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := s.guard.check(r); err != nil {
		s.log.Warn("refused a request that may be a web page's", "error", err)
		sendJSON(w, http.StatusForbidden, object{"error": err.Error()})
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
		status, result = refused.status, object{"error": strings.TrimPrefix(err.Error(), "fake: ")}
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
	given := &request{numbers: map[string]float64{}}
	err := given.parseQuery(r.URL.RawQuery, route.params)
	if err != nil {
		return nil, err
	}
	const maxBody = 64 << 10
	if given.body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody)); err != nil {
		return nil, fmt.Errorf("cannot read the body, which may have up to %d bytes: %w", maxBody, err)
	}
	s.controlling.Lock()
	defer s.controlling.Unlock()
	given.cloud = s.cloud.Load()
	return route.handle(given)
}

func (r *request) parseQuery(query string, allowed []string) (err error) {
	if r.Values, err = url.ParseQuery(query); err != nil {
		return fmt.Errorf("the query string is malformed: %w", err)
	}
	for name, values := range api.Sorted(r.Values, nil) {
		switch text := values[0]; {
		case !slices.Contains(allowed, name):
			return fmt.Errorf("unknown parameter %.100q; this route takes %v", name, allowed)
		case len(values) > 1:
			return fmt.Errorf("the parameter %s is given more than once", name)
		case name == "after":
			if r.after, err = strconv.Atoi(text); err != nil || r.after < 0 {
				return fmt.Errorf("after must be a seq, a whole number from 0 up, not %.40q", text)
			}
		case name == "load", name == "value" && text != noData, (name == "breach" || name == "max") && text != "":
			n, err := strconv.ParseFloat(text, 64)
			if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
				return fmt.Errorf("%s must be a finite number, not %.40q", name, text)
			}
			r.numbers[name] = n
		}
	}
	return nil
}

// statusError is an error whose HTTP status is not 400.
type statusError struct {
	status int
	error
}

func sortedKeys[V any](m map[string]V) string {
	return strings.Join(slices.Sorted(maps.Keys(m)), ", ")
}
