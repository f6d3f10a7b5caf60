package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// process is the controller from one call of New to the next.
type process struct {
	number int
	ctx    context.Context
	cancel context.CancelFunc
	dead   atomic.Bool

	// The run's lock guards these.
	refused int  // calls since its death
	stopped bool // one of those will never return
}

func (p *process) kill() {
	p.dead.Store(true)
	if p.cancel != nil {
		p.cancel()
	}
}

// daemon is the state of the controller's Run.
type daemon struct {
	job      *job
	begun    bool // in any process
	over     bool // it has returned nil
	failed   bool // it has returned an error, and is to be restarted
	launched time.Time
	backOff  time.Duration
}

// nextBackOff doubles the wait before a restart, as Kubernetes does, unless Run lasted for a while.
func (d *daemon) nextBackOff(now time.Time) time.Duration {
	const first, longest, healthy = 10 * time.Second, 5 * time.Minute, 10 * time.Minute
	if d.backOff = min(max(2*d.backOff, first), longest); now.Sub(d.launched) >= healthy {
		d.backOff = first
	}
	return d.backOff
}

// restart stops the controller as a crash would, if there is one, and calls New until no fault is in its way.
func (r *run) restart(s *history.Step) {
	const maxTries = 10
	for try := 1; !r.stopped(); try++ {
		s.Method, s.Place = "New", r.config.Place
		r.begin(s)
		r.process.kill()
		r.stopController()
		if r.daemon.failed {
			r.daemon.failed = false
			r.await(r.daemon.nextBackOff(r.cloud.Now()), nil)
		}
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
			r.halt(history.Problem{Invariant: history.NoStart, Message: fmt.Sprint("New returned an error: ", err), Place: s.Place})
		default:
			r.await(10*time.Second, nil)
			s = &history.Step{Step: trace.Step{Verb: trace.Restart}, Label: "start again"}
		}
	}
}

func (r *run) newController(s *history.Step) error {
	p := &process{number: r.process.number + 1}
	p.ctx, p.cancel = context.WithCancel(context.WithValue(r.fenced(context.Background()), processKey{}, p))
	r.locked(func() {
		r.unwound, r.process, r.calls.callers = r.unwound || r.process.stopped, p, [callerCount]*history.Step{}
	})
	env := r.env
	env.Config, env.Drain, env.Call = r.awsConfig(p), r.drainFor(p), r.callFor(p)
	env.Cluster = r.clusterFor(p)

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
	}), "New")
	if len(result) == 0 {
		return err
	}
	c := <-result
	r.controller, r.methods = c.Controller, c.methods
	r.locked(func() {
		h := r.history
		h.Started, h.Able, h.OwnRules = true, c.abilities(c.methods[h.Group()]), slices.Collect(maps.Keys(c.Invariants))
		h.Place = cmp.Or(PlaceOf(c.Run), c.Place, h.Place)
	})
	if c.Misuse != nil {
		r.misuse(c.Misuse)
	}
	return nil
}

// stopController waits for a controller whose context has ended.
func (r *run) stopController() {
	if stop := r.controller.Close; stop != nil {
		_ = r.invoke("Close", noCaller, func() error {
			stop()
			return nil
		})
	}
	if j := r.daemon.job; j != nil {
		_ = r.join(j, "Run, whose context has ended,")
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
	r.locked(func() { r.calls.running = true })
	r.record(history.RunChange{})
	r.daemon.begun, r.daemon.launched = true, r.cloud.Now()
	r.daemon.job = r.spawn("Run", runCaller, nil, func() error { return call(ctx) })
}

// noteRunReturned records the return of Run. Any error restarts it, and nil is final.
func (r *run) noteRunReturned() {
	j := r.daemon.job
	if j == nil || r.daemon.over || r.isDead() {
		return
	}
	now := r.cloud.Now()
	r.locked(func() {
		if j.done && !r.halted && r.calls.running {
			r.daemon.over, r.daemon.failed, r.calls.running = j.err == nil, j.err != nil, false
			r.add(now, history.RunChange{Returned: true, Err: j.err})
		}
	})
}

func (r *run) tearDown() {
	r.locked(func() { r.over = true })
	close(r.ended)
	if r.process.cancel != nil {
		r.process.cancel()
	}
	r.stopController()
	if view := r.view(); view != nil {
		view.Close()
	}
	if !r.config.ManualClock {
		r.yield()
		time.Sleep(shortWait)
		r.bubble.Yield()
	}
}
