package runner

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// awsConfig retries at once. A back-off would sleep with the controller's mutexes held, and a bubble's clock stops
// while another goroutine waits for one.
func (r *run) awsConfig(p *process) aws.Config {
	config := r.cloud.ConfigFor("controller")
	config.HTTPClient = &http.Client{Transport: processTransport{r.cloud.Transport(), p}}
	config.APIOptions = append(config.APIOptions, noteOrigin)
	config.Retryer = func() aws.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) {
			o.RateLimiter = ratelimit.None
			o.Backoff = retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) { return 0, nil })
		})
	}
	return config
}

// processTransport tells the interceptor what only the request shows. It copies the request only if there is news.
type processTransport struct {
	next    http.RoundTripper
	process *process
}

// pathID matches a part of a URL's path that is an id, and so differs from trace to trace.
var pathID = regexp.MustCompile(`/(\d+|[^/]{3,}\d[^/]*|[^/]*\d[^/]{3,})(/|$)`)

func (t processTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if t.process != nil && t.process.dead.Load() && currentJob() == nil && ctx.Value(processKey{}) == nil {
		ctx = context.WithValue(ctx, processKey{}, t.process)
	}
	if attempt := request.Header["Amz-Sdk-Request"]; len(attempt) > 0 && !strings.HasPrefix(attempt[0], "attempt=1;") {
		ctx = context.WithValue(ctx, sdkRetryKey{}, true)
	}
	if ctx.Value(originKey{}) == nil || request.URL.Path != "/" {
		ctx = context.WithValue(ctx, plainKey{}, request)
	}
	if ctx != request.Context() {
		request = request.WithContext(ctx)
	}
	return t.next.RoundTrip(request)
}

var refusalOfTheDead = fake.Fault{Kind: fake.Refusal, Code: "AccessDenied", Message: "the controller has been killed"}

// intercept is on the path of every request to the cloud.
func (r *run) intercept(ctx context.Context, sent fake.Call, proceed func() fake.Call) {
	if sent.Actor == operator {
		return
	}
	call := &history.Call{
		Call:   trace.Call{Service: sent.Service, Operation: sent.Operation, ReadOnly: sent.ReadOnly, Fallback: sent.Fallback},
		Groups: sent.Groups, Instances: instancesIn(sent.Params), Params: sent.Params, Issued: sent.At,
	}
	c := passage{Call: call, ctx: ctx, actor: cmp.Or(sent.Actor, "anonymous"), from: originOfCall(ctx)}
	if sent.Operation == "" { // plain HTTP, which is known by its method and path
		c.actor, call.Operation = "", "HTTP request"
		if request, ok := ctx.Value(plainKey{}).(*http.Request); ok {
			method := cmp.Or(request.Method, http.MethodGet)
			call.Operation = method + " " + pathID.ReplaceAllString(request.URL.Path, "/*$2")
			call.ReadOnly = method == http.MethodGet || method == http.MethodHead
		}
	}
	c.serve = func(faults []trace.Step) {
		for _, s := range faults {
			defer r.aim(c, s)()
		}
		r.noteServed(call, proceed())
	}
	if !r.pass(c) {
		_ = r.cloud.InjectInto(ctx, refusalOfTheDead) // it fails only if the call has been served
	}
}

// aim has a fault hit a call that is about to be served, and returns what to do once it has been.
func (r *run) aim(c passage, s trace.Step) (after func()) {
	fault, standing := s.Fault()
	switch {
	case s.Verb == trace.PartialFleet:
		return r.inject(fault)
	case standing: // most polls are empty, so it waits for the next message
		remove := r.inject(fault)
		r.locked(func() { r.world.messages = append(r.world.messages, remove) })
	case fault.Kind != "":
		if fault.Kind == fake.Refusal && c.actor == "" {
			fault.Status = http.StatusTooManyRequests
		}
		if err := r.cloud.InjectInto(c.ctx, fault); err != nil {
			r.misuse(err)
		}
	}
	return func() {}
}

// noteServed fills in a call's reply, with the faults that the user's own code has injected too.
func (r *run) noteServed(call *history.Call, served fake.Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := &r.calls
	if !r.open {
		l.setupSeq = max(l.setupSeq, served.Seq)
	}
	if r.over || call.During == nil {
		return
	}
	call.Status, call.Code, call.Message = served.Status, served.Code, served.Message
	call.Applied, call.Unmodelled, call.Faults = served.Applied, served.Unmodelled, faultsMet(served)
	for _, shown := range served.Shown {
		if served.Operation == "DescribeAutoScalingGroups" && slices.Contains(r.history.Driven, shown.Name) {
			call.Shown = append(call.Shown, history.Shown{Group: shown.Name, Size: shown.Group.Size(), At: shown.At})
		}
	}
	if !call.ReadOnly {
		l.bySeq = with(l.bySeq, served.Seq, call)
	}
	for _, event := range l.early[served.Seq] {
		event.By = call
	}
	delete(l.early, served.Seq)
}

func faultsMet(served fake.Call) (met []trace.Verb) {
	call := trace.Call{Service: served.Service, Operation: served.Operation, ReadOnly: served.ReadOnly}
	for _, kind := range served.Faults {
		if verb := trace.VerbFor(kind, call); verb != "" && !slices.Contains(met, verb) {
			met = append(met, verb)
		}
	}
	return met
}

// attribute ties an event to the call with a Seq, and reports whether that is one of the controller's.
func (l *callLog) attribute(event *history.Event, seq int) bool {
	if seq <= l.setupSeq {
		return false
	}
	if event.By = l.bySeq[seq]; event.By == nil {
		l.early = with(l.early, seq, append(l.early[seq], event))
	}
	return true
}

// instancesIn returns the instance ids that a call names, in either service's form.
func instancesIn(params url.Values) (ids []string) {
	for key, values := range params {
		if strings.HasPrefix(key, "InstanceId") {
			ids = append(ids, values...)
		}
	}
	slices.Sort(ids)
	return ids
}
