package runner

import (
	"time"

	"github.com/asgkit/asgkit/proptest/internal/bubble"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// job is a call of the user's code in a goroutine of its own. The run's lock guards it.
type job struct {
	name string
	// process is the one that it belongs to, if nothing that it does should count once that has died.
	process *process
	done    bool
	err     error
}

func (j *job) orphaned() bool {
	return j.process != nil && j.process.dead.Load()
}

// guard turns a panic in f, or its call of runtime.Goexit, into a problem.
func (r *run) guard(name string, f func()) {
	bubble.Guard(f, func(what, stack string) { r.halt(history.Panic, stack, "%s %s", name, what) })
}

// spawn starts a job. A step, if given, owns the calls that it makes, and gets its error.
func (r *run) spawn(name string, as caller, owner *history.Step, f func() error) *job {
	j := &job{name: name}
	if as != noCaller {
		j.process = r.process
		r.locked(func() { r.calls.callers[as] = owner })
	}
	r.driverWaits.Store(true)
	r.bubble.Go(func() {
		var err error
		defer r.bubble.Wake()
		defer r.locked(func() {
			if j.done, j.err = true, err; owner != nil && r.calls.callers[as] == owner && !r.closed {
				owner.Err, r.calls.callers[as] = err, nil
			}
		})
		bubble.Guard(func() { as.call(func() { err = f() }) }, func(what, stack string) {
			if !j.orphaned() { // nothing that a process does after its death counts
				r.halt(history.Panic, stack, "%s %s", name, what)
			}
		})
	})
	return j
}

// invoke calls the user's code, and lets time pass until it returns.
func (r *run) invoke(name string, f func() error) error {
	return r.join(r.spawn(name, noCaller, nil, f))
}

// shortWait is how long a method waits for a launch before the way is cleared for it, and how long a dead process or a
// stopped controller's goroutines have to end.
const shortWait = 10 * time.Minute

// join lets time pass until a job is done, and returns its error.
func (r *run) join(j *job) (err error) {
	r.locked(func() { r.calling = j.name })
	defer r.locked(func() { r.calling = "" })
	done := func() bool {
		err = j.err
		return j.done || r.halted
	}
	if r.config.ManualClock {
		for !r.await(0, done) {
			r.bubble.AwaitWake()
		}
		return err
	}
	r.awaitMethod(j, func(limit time.Duration) bool { return r.await(limit, done) })
	return err
}

// awaitMethod gives a method its time, by way of wait, and records a hang if it needs more.
func (r *run) awaitMethod(j *job, wait func(limit time.Duration) (done bool)) {
	patience := r.config.Patience
	if wait(min(shortWait, patience)) {
		return
	}
	if j.orphaned() {
		r.locked(func() { r.mayLeak = true })
		return
	}
	var shortageEnds time.Time
	r.locked(func() { shortageEnds = r.world.shortageEnds })
	switch {
	case !shortageEnds.IsZero():
		patience += shortageEnds.Sub(r.cloud.Now())
	case r.allowLaunches():
		r.record(history.Remark{Text: "launches work again, since " + j.name + " may be waiting for one"})
	default:
		patience -= shortWait
	}
	if !wait(patience) {
		r.halt(history.Hang, r.bubble.Stacks(), "%s has not returned after %s of virtual time", j.name, trace.Brief(r.config.Patience))
	}
}
