package runner

import (
	"context"
	"runtime"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/bubble"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// caller is the part in which the harness calls the user's code.
type caller int

const (
	noCaller     caller = iota
	firstCaller         // a step's method
	secondCaller        // that of a step that overlaps it
	runCaller
	asker  // a function that only answers, such as Goal
	driver // the run's own goroutine, in which followers of the cloud may run
	callerCount
)

// job is a call of the user's code in a goroutine of its own, with the goroutines that it starts.
type job struct {
	run  *run
	name string
	as   caller
	step *history.Step
	// process is the one that it belongs to, if nothing that it does should count once that has died.
	process *process

	// The run's lock guards these.
	done bool
	err  error
}

// jobless stands for the job of a goroutine that has none.
var jobless = &job{}

func (j *job) orphaned() bool {
	return j.process != nil && j.process.dead.Load()
}

// isOver reports whether there is no point in waiting for a job. The lock is held.
func (j *job) isOver() bool {
	return j.done || j.run.halted || j.process != nil && j.process.stopped
}

// callerOf says whose a call is. Neither a context nor a job survives every hand-over between goroutines, so a call
// that shows neither is put down to the only one that is at work, if there is only one. The lock is held.
func (l *callLog) callerOf(ctx context.Context, from *job) caller {
	step, _ := ctx.Value(stepKey{}).(*history.Step)
	first, second := l.callers[firstCaller], l.callers[secondCaller]
	for _, s := range []*history.Step{step, from.step} {
		if s != nil && s == first {
			return firstCaller
		} else if s != nil && s == second {
			return secondCaller
		}
	}
	switch {
	case from.as == runCaller, ctx.Value(runKey{}) != nil, l.running && first == nil && second == nil && step == nil:
		return runCaller
	case step == nil && first != nil && first.Overlaps == nil && (!l.running || first.Method == "New"):
		return firstCaller
	}
	return noCaller
}

// guard turns a panic in f, or its call of runtime.Goexit, into a problem.
func (r *run) guard(name string, f func()) {
	bubble.Guard(f, func(what string, stack bubble.Stack) { r.panicked(name, what, stack) })
}

func (r *run) panicked(name, what string, stack bubble.Stack) {
	if j := currentJob(); j == nil || !j.orphaned() { // nothing that a process does after its death counts
		r.halt(history.Problem{Invariant: history.Panic, Message: name + " " + what, Stacks: stack.String(), Place: placeOfTop(stack)})
	}
}

// Recovered is for a library's deferred function that has recovered a panic. In a run, it reports that and ends the
// goroutine. Elsewhere it does nothing.
func Recovered(value any) {
	if j := currentJob(); j != nil {
		j.run.guard(j.name, func() { panic(value) }) // the frames of the first panic are still on the stack
		runtime.Goexit()
	}
}

// spawn starts a job. A step, if given, owns the calls that it makes, and gets its error.
func (r *run) spawn(name string, as caller, owner *history.Step, f func() error) *job {
	j := &job{run: r, name: name, as: as, step: owner}
	if r.process.number > 0 {
		j.process = r.process
	}
	r.locked(func() { r.calls.callers[as] = owner })
	r.bubble.Go(func() {
		var err error
		defer r.bubble.Wake()
		defer r.locked(func() {
			if j.done, j.err = true, err; owner != nil && r.calls.callers[as] == owner && !r.closed {
				owner.Err, r.calls.callers[as] = err, nil
			}
		})
		j.adopt()
		r.guard(name, func() { err = f() })
	})
	return j
}

// invoke calls the user's code, and lets time pass until it returns.
func (r *run) invoke(name string, as caller, f func() error) error {
	return r.join(r.spawn(name, as, nil, f), name)
}

// shortWait is how long a method waits for a launch before the way is cleared for it, and how long a dead process or a
// stopped controller's goroutines have to end.
const shortWait = 10 * time.Minute

// join lets time pass until a job is over, and returns its error. A hang is reported under the given name.
func (r *run) join(j *job, name string) (err error) {
	r.locked(func() { r.calling = name })
	defer r.locked(func() { r.calling = "" })
	done := func() bool {
		err = j.err
		return j.isOver()
	}
	if r.config.ManualClock {
		for !r.await(0, done) {
			r.bubble.AwaitWake()
		}
		return err
	}
	r.awaitMethod(j, name, func(limit time.Duration) bool { return r.await(limit, done) })
	return err
}

// awaitMethod gives a method its time, by way of wait, and records a hang if it needs more.
func (r *run) awaitMethod(j *job, name string, wait func(limit time.Duration) (done bool)) {
	patience := r.config.Patience
	if wait(min(shortWait, patience)) {
		return
	}
	if j.orphaned() {
		r.bubble.AllowLeaks()
		return
	}
	var shortageEnds time.Time
	r.locked(func() {
		shortageEnds = r.world.shortageEnds
		for _, l := range r.world.lasting {
			patience += l.D
		}
	})
	switch {
	case !shortageEnds.IsZero():
		patience += shortageEnds.Sub(r.cloud.Now())
	case r.allowLaunches():
		r.record(history.Remark{Text: "launches work again, since " + name + " may be waiting for one"})
	default:
		patience -= shortWait
	}
	if !wait(patience) {
		r.halt(hang(r.bubble.Stacks(), name+" has not returned after "+trace.Brief(r.config.Patience)+" of virtual time. "+
			"If it waits on a rate limiter or a timer, look for state that outlives New: the clock starts afresh for each trace"))
	}
}

func hang(stacks bubble.Stacks, message string) history.Problem {
	return history.Problem{Invariant: history.Hang, Message: message, Stacks: stacks.String(), Place: placeOfTop(stacks.First())}
}
