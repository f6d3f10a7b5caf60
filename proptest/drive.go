package proptest

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// life is the state of the controller from one call of New to the next.
type life struct {
	number   int
	ctx      context.Context
	cancel   context.CancelFunc
	dead     bool // its calls are refused
	troubled bool // a fault has hit it since Run began
	calls    int  // made since Run began
	racing   int  // calls that a twist is holding up
	// freeSince is when Run began, or was last hindered. It is zero until Run begins.
	freeSince time.Time
}

func (l *life) hinder(now time.Time) {
	if !l.freeSince.IsZero() {
		l.freeSince = now
	}
}

// longRun is the state of [Controller.Run].
type longRun struct {
	job   *job
	begun bool // in any life
	over  bool // it has returned for good
}

// job is a call of the user's code in a goroutine of its own. The run's lock guards it.
type job struct {
	done bool
	err  error
}

// guard turns a panic in f, or its call of runtime.Goexit, into a failure.
func (r *run) guard(name string, f func()) {
	returned := false
	defer func() {
		if returned {
			return
		}
		message := name + " called t.Fatal or runtime.Goexit; return an error, or use an invariant of your own"
		if value := recover(); value != nil {
			message = fmt.Sprintf("%s panicked: %v", name, value)
		}
		r.halt(&violation{invariant: Panic, message: message, stacks: usersFrames(string(debug.Stack()))})
	}()
	f()
	returned = true
}

// inline calls the user's code in this goroutine.
func (r *run) inline(name string, f func() error) (err error) {
	r.guard(name, func() { err = f() })
	return err
}

// spawn reuses a goroutine if one is idle: growing a new stack to the SDK's depth is a sixth of the cost of a call.
func (r *run) spawn(name string, f func() error) *job {
	j := &job{}
	task := func() {
		var err error
		defer r.clock.wake()
		defer r.locked(func() { j.done, j.err = true, err })
		r.clock.enlist()
		err = r.inline(name, f)
	}
	select {
	case r.idle <- task:
	default:
		go func() {
			task()
			for next := range r.idle {
				next()
			}
		}()
	}
	return j
}

// invoke calls the user's code, and lets time pass until it returns.
func (r *run) invoke(name string, f func() error) error {
	r.locked(func() { r.calling = name })
	defer r.locked(func() { r.calling = "" })
	return r.join(name, r.spawn(name, f))
}

func (r *run) join(name string, j *job) (err error) {
	// A method may fairly wait for a launch, so one that takes this long has the way cleared for it.
	const relent = 10 * time.Minute
	done := func() bool {
		err = j.err
		return j.done || r.halted
	}
	switch {
	case r.clock.mode == manual:
		for !r.await(0, done) {
			<-r.clock.alarm
		}
	case !r.await(min(relent, r.spec.Patience), done):
		left := r.spec.Patience
		if !r.lift(&r.standing.launches) {
			left -= relent
		}
		if !r.await(left, done) {
			r.halt(&violation{
				invariant: Hang, stacks: r.clock.stacks(),
				message: fmt.Sprintf("%s has not returned after %s of virtual time", name, brief(r.spec.Patience)),
			})
		}
	}
	return err
}

// ask calls one of the controller's functions that only answer.
func ask[T any](r *run, name string, f func() T) (answer T, ok bool) {
	r.locked(func() { ok = f != nil && !r.halted })
	if !ok {
		return answer, false
	}
	answers := make(chan T, 1)
	_ = r.invoke(name, func() error {
		answers <- f()
		return nil
	})
	select {
	case answer = <-answers:
		return answer, true
	default:
		return answer, false
	}
}

func (r *run) believed() *capacity.Range {
	if belief, ok := ask(r, "Desired", r.controller.Desired); ok {
		return &belief
	}
	return nil
}

// request calls the controller's method for a step.
func (r *run) request(s step) error {
	c, ctx := r.controller, r.life.ctx
	switch {
	case s.verb == verbGrow && c.Grow != nil:
		r.locked(func() { r.requests++ })
		return r.invoke("Grow", func() error { return c.Grow(ctx, s.n) })
	case s.verb == verbRemove && r.able.remove:
		return r.remove(ctx, choose(r.removable(), s.picks))
	case s.verb == verbRefresh && c.Refresh != nil:
		return r.invoke("Refresh", func() error { return c.Refresh(ctx) })
	case s.verb == verbReconcile && c.Reconcile != nil:
		target := r.state().Target
		return r.invoke("Reconcile", func() error { return c.Reconcile(ctx, target) })
	case s.verb == verbDo && c.Actions[s.name] != nil:
		return r.invoke("action "+s.name, func() error { return c.Actions[s.name](ctx, s.n) })
	}
	r.locked(func() { r.unfit = cmp.Or(r.unfit, s.String()) })
	return nil
}

func (r *run) remove(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	r.locked(func() {
		r.requests++
		for _, member := range ids {
			id := r.instanceID(member)
			r.scene.targets = append(r.scene.targets, id)
			r.blame.mean(id)
		}
	})
	c := r.controller
	if c.RemoveBatch != nil && (len(ids) > 1 || c.Remove == nil) {
		return r.invoke("RemoveBatch", func() error { return c.RemoveBatch(ctx, ids) })
	}
	return r.invoke("Remove", func() error {
		for _, id := range ids {
			if err := c.Remove(ctx, id); err != nil {
				return err
			}
		}
		return nil
	})
}

// removable returns the ids that a remove picks from: real instances from the oldest, and then any others.
func (r *run) removable() []string {
	if !r.able.members {
		ids := r.listed()
		r.locked(func() {
			if r.gone != "" && !slices.Contains(ids, r.gone) {
				ids = slices.Insert(ids, (len(ids)+1)/2, r.gone) // clear of the ends, which are picked most
			}
		})
		return ids
	}
	members, _ := ask(r, "Members", r.controller.Members)
	members = slices.Clone(members)
	age := func(id string) int { return cmp.Or(r.known[r.instanceID(id)].Serial, 1<<30) }
	r.locked(func() {
		slices.SortFunc(members, func(a, b string) int { return cmp.Or(cmp.Compare(age(a), age(b)), cmp.Compare(a, b)) })
	})
	return members
}

// instanceID sees through a Kubernetes provider id, such as aws:///us-east-1a/i-0123. The lock is held.
func (r *run) instanceID(member string) string {
	return cmp.Or(r.known[member[strings.LastIndex(member, "/")+1:]].ID, member)
}

// startController stops the controller, if there is one, and calls New until no fault is in its way.
func (r *run) startController(s step, number int, label string) {
	const mostTries = 10
	for try := 1; !r.stopped(); try++ {
		r.begin(s, number, label)
		if number > 0 {
			r.locked(func() { r.fired[restarts]++ })
		}
		r.kill()
		err := r.newController()
		if err == nil && r.long.begun {
			r.launchRun()
		}
		ended := r.end(err)
		switch {
		case err == nil && !ended.crashed:
			return
		case !ended.troubled || try == mostTries:
			r.halt(&violation{invariant: NoStart, message: fmt.Sprintf("New returned an error: %v", err)})
		default:
			r.await(10*time.Second, nil)
			s, number, label = step{verb: verbRestart}, 0, "start again"
		}
	}
}

func (r *run) newController() error {
	ctx, cancel := context.WithCancel(context.Background())
	r.locked(func() {
		r.life = life{number: r.life.number + 1, ctx: ctx, cancel: cancel, racing: r.life.racing}
		r.knows.forget()
	})
	made := make(chan Controller, 1)
	err := r.invoke("New", func() error {
		c, err := r.spec.New(ctx, r.env)
		made <- c
		return err
	})
	if err != nil || len(made) == 0 {
		return err
	}
	r.controller = <-made
	r.locked(func() { r.started, r.able = true, r.controller.abilities() })
	if err := r.controller.validate(*r.spec); err != nil {
		r.halt(&violation{invariant: Misuse, message: err.Error()})
	}
	return nil
}

// kill stops the controller as a crash would: whatever it tries on the way out is refused.
func (r *run) kill() {
	r.locked(func() { r.life.dead = true })
	r.stopController()
}

func (r *run) stopController() {
	if r.life.cancel != nil {
		r.life.cancel()
	}
	if stop := r.controller.Close; stop != nil {
		_ = r.invoke("Close", func() error {
			stop()
			return nil
		})
	}
	if r.long.job != nil {
		_ = r.join("Run, whose context has ended,", r.long.job)
	}
	r.controller, r.long.job = Controller{}, nil
}

// launchRun starts Run, unless it is going or has finished. That is left until time first passes, so that the steps
// before can set the scene and the twists of that step can hit its first calls.
func (r *run) launchRun() {
	call, ctx := r.controller.Run, r.life.ctx
	if call == nil || r.long.job != nil || r.long.over {
		return
	}
	now := r.cloud.Now()
	r.locked(func() { r.life.troubled, r.life.calls, r.life.freeSince = false, 0, now })
	r.long.begun, r.long.job = true, r.spawn("Run", func() error { return call(ctx) })
}

// noteRunReturned puts the return of Run in the story, and decides whether that is final.
func (r *run) noteRunReturned() {
	now := r.cloud.Now()
	r.locked(func() {
		j := r.long.job
		if j == nil || !j.done || r.long.over || r.life.dead || r.halted {
			return
		}
		if j.err == nil {
			r.remark(now, "Run is done")
		} else {
			r.remark(now, "Run returned an error: %v", j.err)
		}
		r.long.over = j.err == nil || !r.life.troubled
		if !r.life.troubled {
			if r.runs++; j.err != nil {
				r.failedRuns++
			}
			r.overBudget("Run", r.life.calls)
		}
	})
}

func (r *run) runFailedByFault() (failed bool) {
	r.locked(func() { failed = r.long.job != nil && r.long.job.done && !r.long.over })
	return failed
}

// leakGrace is how long goroutines have to end once the controller has been stopped.
const leakGrace = 10 * time.Minute

func (r *run) tearDown() {
	r.locked(func() { r.over = true })
	r.stopController()
	for i := 0; r.clock.mode != manual && i < int(leakGrace/time.Minute); i++ {
		time.Sleep(time.Minute)
		r.clock.yield()
	}
}
