package runner

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go/middleware"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// process is the controller from one call of New to the next.
type process struct {
	number int
	ctx    context.Context
	cancel context.CancelFunc
	dead   atomic.Bool // its calls are refused

	// The run's lock guards these.
	faulted bool // a hazard has got in its way since Run began
	refused int  // calls since its death
}

func (p *process) kill() {
	p.dead.Store(true)
	if p.cancel != nil {
		p.cancel()
	}
}

// daemon is the state of the controller's Run.
type daemon struct {
	job   *job
	begun bool // in any process
	over  bool // it has returned for good
}

// awsConfig retries at once. A back-off would sleep with the controller's mutexes held, and a bubble's clock stops
// while another goroutine waits for one.
func (r *run) awsConfig(p *process) aws.Config {
	config := r.cloud.ConfigFor("controller")
	config.HTTPClient = &http.Client{Transport: processTransport{r.cloud.Transport(), p}}
	config.APIOptions = []func(*middleware.Stack) error{r.noteOrigin}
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

func (t processTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.process != nil && t.process.dead.Load() && request.Context().Value(processKey{}) == nil {
		// An adapter may keep a client across restarts, so what a method sends is left to the current process.
		if readStack().caller == noCaller {
			request = request.WithContext(context.WithValue(request.Context(), processKey{}, t.process))
		}
	}
	if attempt := request.Header["Amz-Sdk-Request"]; len(attempt) > 0 && !strings.HasPrefix(attempt[0], "attempt=1;") {
		request = request.WithContext(context.WithValue(request.Context(), sdkRetryKey{}, true))
	}
	return t.next.RoundTrip(request)
}

// restart stops the controller as a crash would, if there is one, and calls New until no fault is in its way.
func (r *run) restart(s *history.Step) {
	const maxTries = 10
	for try := 1; !r.stopped(); try++ {
		s.Method = "New"
		r.begin(s)
		r.process.kill()
		r.stopController()
		err := r.newController(s)
		if err == nil && r.daemon.begun && !r.isDead() {
			r.launchRun()
		}
		r.finish(s)
		var faulted bool
		r.locked(func() { faulted = s.Faulted() })
		switch {
		case err == nil && !r.isDead():
			return
		case !faulted || try == maxTries:
			r.halt(history.NoStart, "", "New returned an error: %v", err)
		default:
			r.await(10*time.Second, nil)
			s = &history.Step{Step: trace.Step{Verb: trace.Restart}, Label: "start again"}
		}
	}
}

func (r *run) newController(s *history.Step) error {
	p := &process{number: r.process.number + 1}
	p.ctx, p.cancel = context.WithCancel(context.WithValue(context.Background(), processKey{}, p))
	r.locked(func() { r.process = p })
	env := r.env
	env.Config, env.Drain = r.awsConfig(p), r.drainFor(p)

	type made struct {
		Controller
		methods map[string]GroupMethods
	}
	result := make(chan made, 1)
	err := r.join(r.spawn("New", firstCaller, s, func() error {
		c, err := r.config.New(p.ctx, env)
		if err != nil {
			return err
		}
		methods := map[string]GroupMethods{}
		for _, name := range r.history.Driven {
			methods[name] = c.ForGroup(name)
		}
		result <- made{c, methods}
		return nil
	}))
	if len(result) == 0 {
		return err
	}
	c := <-result
	r.controller, r.methods = c.Controller, c.methods
	r.locked(func() {
		h := r.history
		h.Started, h.Able, h.OwnRules = true, c.abilities(c.methods[h.Group()]), slices.Collect(maps.Keys(c.Invariants))
	})
	if c.Misuse != nil {
		r.misuse(c.Misuse)
	}
	return nil
}

// stopController waits for a controller whose context has ended.
func (r *run) stopController() {
	if stop := r.controller.Close; stop != nil {
		_ = r.invoke("Close", func() error {
			stop()
			return nil
		})
	}
	if j := r.daemon.job; j != nil {
		r.locked(func() { j.name = "Run, whose context has ended," })
		_ = r.join(j)
	}
	r.locked(func() { r.calls.running = false })
	r.controller, r.methods, r.daemon.job = Controller{}, nil, nil
}

// launchRun starts Run, unless it is going or has finished. That is left until time first passes, so that the steps
// before can prepare the world and the injections of that step can hit its first calls.
func (r *run) launchRun() {
	call := r.controller.Run
	if call == nil || r.daemon.job != nil || r.daemon.over {
		return
	}
	ctx := context.WithValue(r.process.ctx, runKey{}, true)
	r.locked(func() { r.process.faulted, r.calls.running = false, true })
	r.record(history.RunChange{})
	r.daemon.begun, r.daemon.job = true, r.spawn("Run", runCaller, nil, func() error { return call(ctx) })
}

// noteRunReturned records the return of Run, and decides whether that is final.
func (r *run) noteRunReturned() {
	j := r.daemon.job
	if j == nil || r.daemon.over || r.isDead() {
		return
	}
	now := r.cloud.Now()
	r.locked(func() {
		if j.done && !r.halted && r.calls.running {
			r.daemon.over, r.calls.running = j.err == nil || !r.process.faulted, false
			r.add(now, history.RunChange{Returned: true, Err: j.err, Final: r.daemon.over})
		}
	})
}

func (r *run) runFailedByFault() (failed bool) {
	r.locked(func() { failed = r.daemon.job != nil && !r.calls.running && !r.daemon.over })
	return failed
}

func (r *run) tearDown() {
	r.locked(func() { r.over = true })
	if r.process.cancel != nil {
		r.process.cancel()
	}
	r.stopController()
	if !r.config.ManualClock {
		r.yield()
		time.Sleep(shortWait)
		r.bubble.Yield()
	}
}
