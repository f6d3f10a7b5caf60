package proptest

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// run plays one trace. One goroutine, the director, takes the steps; the controller's code runs in others, and reaches
// the run through the cloud's interceptor and follower.
type run struct {
	spec  *Spec
	clock *clock
	cloud *fake.Cloud
	env   Env

	// These belong to the director.
	controller Controller
	long       longRun
	idle       chan func() // to goroutines that have finished a job

	// mu guards the rest. It is never held during a call to the cloud or to the user's code, since either may call back.
	mu sync.Mutex
	outcome
	scene   *scene
	start   capacity.Group
	target  Target
	known   map[string]capacity.Instance
	gone    string // the instance that last left the group
	changes int    // of instances' states

	life     life
	calling  string // the function of the user's that the director is waiting for
	sent     []*write
	standing standing
	knows    knowledge
	blame    blame
	orphans  orphans

	calmSince time.Time // when faults stopped; zero until then
	halted    bool      // the controller has panicked or hung, and is to be asked nothing more
	over      bool      // nothing more is recorded
	lateCalls int       // made after that
}

func newRun(spec *Spec, trace Trace, clock *clock) *run {
	return &run{
		spec: spec, clock: clock,
		outcome: outcome{trace: trace, group: spec.Groups.Name, tally: newTally()},
		scene:   &scene{},
		target:  Target{Size: trace.group.size},
		known:   map[string]capacity.Instance{},
		blame:   newBlame(),
		orphans: orphans{left: map[string]leftover{}},
	}
}

// direct plays the trace from set-up to tear-down.
func (r *run) direct() {
	r.idle = make(chan func())
	defer close(r.idle)
	defer r.guard("a function that follows or intercepts the cloud", r.tearDown)
	r.guard("a function that follows or intercepts the cloud", func() {
		if !r.setUp() {
			return
		}
		r.startController(step{verb: verbRestart}, 0, "start")
		for i, s := range r.trace.steps {
			if r.stopped() || r.long.over && r.able.onlyRuns() {
				break
			}
			r.perform(s, i+1)
		}
		r.settle()
	})
}

func (r *run) setUp() bool {
	r.cloud = r.clock.newCloud(r.spec.Cloud, r.trace.group)
	groups := r.trace.group.groups(r.spec)
	r.env = Env{
		Config: controllerConfig(r.cloud), Group: r.group, Lag: max(r.spec.Hazards.Lag, r.trace.lag()),
		Cloud: r.cloud, run: r,
	}
	for _, g := range groups {
		r.env.Groups = append(r.env.Groups, g.Name)
	}
	slices.Sort(r.env.Groups)

	if err := r.invoke("Spec.Setup", func() error { return r.create(groups) }); err != nil {
		r.fail(Misuse, "the group could not be set up: %v", err)
	}
	if r.stopped() {
		return false
	}
	// No stale read may reach back to before the group was there.
	r.await(r.env.Lag+time.Minute, nil)
	r.slowTerminations()

	start, now := r.truth(), r.cloud.Now()
	strangers := r.volumesOutside(start)
	r.locked(func() {
		r.orphans.strangers = strangers
		r.start, r.began = start, now
		r.knows.lag, r.knows.leaving = r.env.Lag, map[string]time.Time{}
		for _, instance := range oldestFirst(start.Members("")) {
			r.meet(instance)
		}
	})
	r.cloud.Follow(r.follow)
	r.cloud.Intercept(r.intercept)
	return true
}

// create makes the group under test, which is the first, and its neighbours.
func (r *run) create(groups []fake.Group) error {
	for _, g := range groups[1:] {
		if err := r.cloud.Seed(g); err != nil {
			return err
		}
	}
	if r.spec.Setup == nil {
		return r.cloud.Seed(groups[0])
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	return r.spec.Setup(ctx, r.env, groups[0])
}

// perform takes one step, numbered as in [scene], and then sees to a controller that has died.
func (r *run) perform(s step, number int) {
	if s.verb == verbRestart {
		r.startController(s, number, "")
		return
	}
	r.begin(s, number, "")
	err := r.act(s)
	if r.end(err).crashed || r.runFailedByFault() {
		r.startController(step{verb: verbRestart}, 0, "")
	}
}

func (r *run) act(s step) error {
	switch {
	case s.verb.passesTime():
		r.launchRun()
		r.passTime(s)
	case forms[s.verb].role == roleWorld:
		targets := r.disturb(s)
		r.locked(func() { r.scene.targets = targets })
	case s.verb == verbTarget:
		r.locked(func() { r.target.Size = s.size })
	case s.verb == verbRevise:
		r.locked(func() { r.target.Revision++ })
	default:
		return r.request(s)
	}
	return nil
}

func (r *run) begin(s step, number int, label string) {
	before, now := r.truth(), r.cloud.Now()
	r.locked(func() {
		r.scene = &scene{
			step: s, number: number, label: label, settling: !r.calmSince.IsZero(),
			began: now, before: before, hits: make([]int, len(s.twists)),
		}
		r.scenes = append(r.scenes, r.scene)
		if number > 0 {
			r.steps++
		}
	})
}

// end closes the scene, judges it, and returns a copy of it.
func (r *run) end(err error) (ended scene) {
	r.await(r.spec.Patience, func() bool { return r.life.racing == 0 || r.violation != nil })
	r.noteRunReturned()
	belief := r.believed()
	after, now := r.truth(), r.cloud.Now()
	r.locked(func() {
		s := r.scene
		s.err, s.belief, s.after, s.ended = err, belief, after, now
		r.judgeRepeat()
		r.knows.conclude(s, r.able)
		r.checkSize(s)
		r.checkAsAsked(s)
		r.checkBudget(s)
		ended = *s
	})
	if ended.crashed || ended.verb == verbRestart && err != nil {
		return ended
	}
	if ended.listed && !ended.troubled && err == nil && (ended.verb == verbRefresh || ended.verb == verbReconcile) {
		r.checkComplete()
	}
	r.checkOwn(r.spec.Invariants.Always, r.invoke)
	r.checkOwn(r.controller.Invariants, r.invoke)
	return ended
}

// follow hears of every event in the cloud.
func (r *run) follow(e fake.Event) {
	if e.Group != r.group {
		return
	}
	watched := false
	r.locked(func() {
		if watched = !r.over && r.violation == nil; watched {
			r.scene.notes = append(r.scene.notes, note{at: e.When(), event: e.Event})
			r.observe(e.Event)
		}
	})
	if watched {
		r.checkOwn(r.spec.Invariants.Always, r.inline)
	}
}

// observe passes an event to the judges. The lock is held.
func (r *run) observe(event capacity.Event) {
	switch e := event.(type) {
	case capacity.Resized:
		w := r.writeBehind(e)
		r.knows.resized(e, w, r.scene)
		r.judgeResize(e, w)
	case capacity.InstanceChanged:
		r.meet(e.Instance)
		if e.From != e.Instance.State {
			r.instanceMoved(e)
		}
	case capacity.ActivityChanged:
		if e.Activity.Problem != nil && e.Activity.Problem.Launch != nil {
			r.life.troubled = true
			if r.standing.launches != nil {
				r.fired[launchFailures]++
			}
		}
		r.noteMove(e.Activity)
	case capacity.HookEnded:
		r.checkHook(e)
	}
}

func (r *run) instanceMoved(e capacity.InstanceChanged) {
	r.changes++
	if e.Instance.State == capacity.Gone {
		r.gone = e.Instance.ID
	}
	if e.Instance.State.IsTerminating() && !e.From.IsTerminating() {
		r.knows.leaving[e.Instance.ID] = e.At
		if r.standing.drain != nil {
			r.fired[slowTerminations]++
			r.life.troubled = true
		}
	}
	r.judgeMove(e)
}

func (r *run) meet(instance capacity.Instance) {
	if _, ok := r.known[instance.ID]; !ok {
		r.known[instance.ID] = instance
		r.instances = append(r.instances, instance)
	}
}

func (r *run) truth() capacity.Group {
	group, _ := r.cloud.Group(r.group)
	return group
}

func (r *run) state() State {
	state := State{Group: r.truth(), Cloud: r.cloud}
	r.locked(func() { state.Start, state.Target = r.start, r.target })
	return state
}

func (r *run) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

// stopped reports whether the trace can go no further.
func (r *run) stopped() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.violation != nil || r.halted
}

func (r *run) fail(name Invariant, format string, args ...any) {
	r.locked(func() { r.accuse(name, format, args...) })
}

// accuse is fail for a caller that holds the lock.
func (r *run) accuse(name Invariant, format string, args ...any) {
	r.record(&violation{invariant: name, message: fmt.Sprintf(format, args...)})
	r.clock.wake()
}

// halt records a failure after which the controller is of no more use, even if the failure is accepted.
func (r *run) halt(v *violation) {
	r.writeOff(v)
	r.clock.wake()
}

// writeOff is halt for a caller outside the bubble, who must not touch the channels in it.
func (r *run) writeOff(v *violation) {
	r.locked(func() {
		r.halted = true
		r.record(v)
	})
}

// record keeps the first violation that is not accepted. The lock is held.
func (r *run) record(v *violation) {
	switch {
	case r.violation != nil:
	case r.spec.accepts(v.invariant):
		r.accepted[v.invariant] = 1
	default:
		r.violation = v
	}
}

func (s *Spec) accepts(name Invariant) bool {
	return name != Misuse && slices.Contains(s.Accept, name)
}

// remark adds a line to the story. The lock is held.
func (r *run) remark(at time.Time, format string, args ...any) {
	if !r.over {
		r.scene.notes = append(r.scene.notes, note{at: at, text: fmt.Sprintf(format, args...)})
	}
}
