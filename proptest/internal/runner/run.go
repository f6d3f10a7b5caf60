package runner

import (
	"errors"
	"math/rand/v2"
	"sync"
	"time"
	"unsafe"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/bubble"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// run plays one trace. One goroutine, the driver, takes the steps; the controller's code runs in others, and reaches
// the run through the cloud's interceptor and follower.
type run struct {
	config          *Config
	options         Options
	pausesCloudOnly bool
	ordersCalls     bool
	deadCalls       deadCall
	striker         history.Striker
	ended           chan struct{} // closed once nothing more is recorded
	bubble          *bubble.Bubble
	cloud           *fake.Cloud
	env             Env
	start           capacity.Group

	// These belong to the driver.
	controller Controller
	methods    map[string]GroupMethods
	daemon     daemon
	taken      int // steps of the trace

	// mu guards the rest. It is never held during a call to the cloud or to the user's code, since either may call back.
	mu      sync.Mutex
	history *history.History
	process *process
	target  Target
	calls   callLog
	world   worldState
	cluster *clusterState // nil if there is no workload
	turns   *turns        // set while two methods overlap
	jitter  *rand.PCG
	labels  []unsafe.Pointer // of its jobs

	calling     string          // the user's function that the driver is waiting for
	brokenRules map[string]bool // the user's rules that failed when last checked
	settling    bool            // faults have stopped
	halted      bool            // the controller is to be asked nothing more
	unwound     bool            // a process that was killed has had a goroutine stopped
	// Calls and events are recorded from open until over, and problems until closed.
	open, over, closed bool
}

func newRun(config *Config, t trace.Trace, options Options) *run {
	var striker history.Striker
	if options.Striker != nil {
		striker = options.Striker()
	}
	return &run{
		striker: striker, config: config, options: options, process: &process{}, jitter: rand.NewPCG(uint64(t.Layout.Seed), 0),
		history: &history.History{
			Trace: t, Driven: drivenNames(config.Group, t.Layout), Lag: max(config.Lag, t.Lag()), Place: config.Place,
			Entries: make([]history.Entry, 0, 16+8*len(t.Steps)),
		},
	}
}

// drive plays the trace from set-up to tear-down.
func (r *run) drive(b *bubble.Bubble) {
	const who = "a function that follows or intercepts the cloud"
	r.locked(func() { r.bubble, r.ended = b, make(chan struct{}) })
	(&job{run: r, name: "driver", as: driver}).adopt()
	defer r.guard(who, r.tearDown)
	r.guard(who, func() {
		if !r.setUp() {
			return
		}
		r.restart(&history.Step{Step: trace.Step{Verb: trace.Restart}, Label: "start"})
		for _, s := range r.history.Trace.Steps {
			if r.daemon.over && r.history.Able.OnlyRuns() {
				break
			}
			r.take(s)
		}
		r.settle()
	})
}

// take performs the next step of the trace or, once faults have stopped, one of the harness's own.
func (r *run) take(s trace.Step) *history.Step {
	step := &history.Step{Step: s}
	if !r.settling { // only the driver writes it
		if step.Number, r.taken = r.taken+1, r.taken+1; s.Meanwhile != nil {
			r.taken++
		}
	}
	if !r.stopped() {
		r.perform(step)
	}
	return step
}

// perform takes one step, and then sees to a controller that has died.
func (r *run) perform(s *history.Step) {
	switch {
	case s.Verb == trace.Restart:
		r.restart(s)
		return
	case s.Meanwhile != nil:
		r.overlap(s)
	default:
		r.begin(s)
		r.act(s)
		r.finish(s)
	}
	if r.isDead() || r.daemon.failed {
		r.restart(&history.Step{Step: trace.Step{Verb: trace.Restart}})
	}
}

func (r *run) act(s *history.Step) {
	switch {
	case s.Verb.PassesTime():
		r.launchRun()
		r.passTime(s)
	case s.Verb.IsWorld():
		targets, done := r.disturb(s.Step)
		r.locked(func() { s.Targets, s.Skipped, s.Unfit = targets, !done, s.Verb.NeedsWorkload() && r.cluster == nil })
	case s.Verb == trace.Target:
		size := r.constrain(s.Size)
		r.locked(func() { s.Size, r.target.Size = size, size })
	case s.Verb == trace.Revise:
		r.locked(func() { r.target.Revision++ })
	default:
		if call := r.prepare(s); call != nil {
			_ = r.join(r.spawn(s.Method, firstCaller, s, call), s.Method) // the step has the error
		}
	}
}

func (r *run) begin(s *history.Step) {
	now := r.cloud.Now()
	r.locked(func() {
		s.GroupName, s.Hits = r.history.GroupOf(s.Step), make([]int, len(s.Injections))
		s.Settling, s.Shortage = r.settling, r.world.launches != nil
		r.noteLasting(s)
		r.calls.beginStep()
		r.add(now, history.Begin{Step: s})
	})
}

// finish ends a step, or two that overlap, and asks the controller what it believes.
func (r *run) finish(steps ...*history.Step) {
	r.await(r.config.Patience, func() bool { return r.calls.hold == nil || r.halted })
	r.noteRunReturned()
	r.noteMachines()
	s := steps[len(steps)-1]
	alive := !r.isDead() && r.methods != nil
	if alive {
		r.askBeliefs(s)
	}
	now := r.cloud.Now()
	r.locked(func() {
		for _, s := range steps {
			s.Crashed, s.Skipped = r.process.dead.Load(), s.Skipped || errors.Is(s.Err, ErrSkip)
			r.add(now, history.Finish{Step: s})
		}
	})
	if alive {
		r.checkOwnRules()
	}
}

// follow hears of every event in the cloud.
func (r *run) follow(e fake.Event) {
	var watched, byController bool
	event := &history.Event{Group: e.Group, Event: e.Event}
	r.locked(func() {
		if r.over {
			return
		}
		byController = r.calls.attribute(event, e.Call)
		r.add(e.When(), event)
		r.noteEvent(event)
		watched = e.Group == r.config.Group && len(r.config.Always) > 0 && !r.halted
	})
	if watched {
		state := r.state()
		state.ByController = byController
		r.checkRules(r.config.Always, state, event)
	}
}

// add records a fact. The lock is held.
func (r *run) add(at time.Time, fact history.Fact) {
	if r.over {
		return
	}
	r.advanceCluster(at)
	if r.history.Add(at, fact); r.cluster != nil {
		r.followInstance(fact)
	}
}

func (r *run) record(fact history.Fact) {
	now := r.cloud.Now()
	r.locked(func() { r.add(now, fact) })
}

// halt records a problem after which the controller is of no more use.
func (r *run) halt(problem history.Problem) {
	var now time.Time
	if r.cloud != nil {
		now = r.cloud.Now()
	}
	r.locked(func() {
		if !r.halted && !r.closed {
			problem.Fatal = true
			r.history.Add(now, problem)
		}
		r.halted = true
	})
	r.bubble.AllowLeaks()
	r.bubble.Wake()
}

func (r *run) misuse(err error) {
	r.halt(history.Problem{Invariant: history.Misuse, Message: err.Error()})
}

func (r *run) state() State {
	state := State{Start: r.start, Cloud: r.cloud}
	state.Group, _ = r.cloud.Group(r.config.Group)
	r.locked(func() {
		if state.Target, state.InForce = r.target, r.inForce(state.Group); r.cluster != nil {
			state.Cluster, state.Lost = r.cluster.Cluster, r.cluster.lost
		}
	})
	return state
}

func (r *run) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

func (r *run) stopped() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.halted
}

func (r *run) isDead() bool {
	return r.process.dead.Load()
}
