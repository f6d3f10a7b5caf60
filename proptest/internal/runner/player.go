package runner

import (
	"cmp"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/bubble"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Player plays traces against one controller. It is safe for concurrent use if the controller's adapter is.
type Player struct {
	// T is needed only to start synctest bubbles.
	T      *testing.T
	Config Config

	// holdsMutex is set once the controller has been seen to stop virtual time; see [run.pause].
	holdsMutex atomic.Bool
	// queuesForMutex is set once its goroutines have been seen to queue for a mutex that is held across a call. The mutex
	// then decides their order, and not [run.awaitOrder].
	queuesForMutex atomic.Bool
}

// Options vary one run.
type Options struct {
	// Hasty is for when a deadlock is expected.
	Hasty bool
	// Stacks has each call's place in the controller's code recorded, whether or not the trace needs it.
	Stacks bool
	// Delay puts off the start, so that what depends on the time of day comes out differently.
	Delay time.Duration
}

// Play runs a trace in a fresh cloud.
func (p *Player) Play(t trace.Trace, options Options) *history.History {
	// A leak gets a second try: a goroutine that some package starts once for the whole process is not one.
	for leaked := false; ; {
		r := newRun(&p.Config, t, options)
		r.pausesCloudOnly = p.Config.ManualClock || p.holdsMutex.Load()
		r.ordersCalls = !r.pausesCloudOnly && !p.queuesForMutex.Load()
		exit := bubble.Run(p.T, bubble.Options{
			RealTime: p.Config.ManualClock, Watchdog: p.Config.Watchdog, Hasty: options.Hasty, Seed: t.Layout.Seed,
		}, func(b *bubble.Bubble) { driver.call(func() { r.drive(b) }) })
		r.conclude(exit)
		switch {
		case exit.Ending == bubble.PausedWithMutex:
			p.holdsMutex.Store(true)
		case exit.Ending == bubble.HeldWithMutex:
			p.queuesForMutex.Store(true)
		case exit.Ending == bubble.Leaked && !leaked && !r.mayLeak:
			leaked = true
		default:
			return r.history
		}
	}
}

// conclude closes the history, so that a run that was abandoned cannot touch it should it wake up.
func (r *run) conclude(exit bubble.Exit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.over, r.closed = true, true
	r.mayLeak = r.mayLeak || r.halted
	problem := history.Problem{Invariant: history.Hang, Stacks: exit.Detail, Fatal: true}
	who, watchdog := cmp.Or(r.calling, "the controller"), trace.Brief(r.config.Watchdog)
	switch exit.Ending {
	case bubble.Returned, bubble.PausedWithMutex, bubble.HeldWithMutex:
		return
	case bubble.Refused:
		problem = history.Problem{Invariant: history.Misuse, Message: "the harness could not start a synctest bubble: " + exit.Detail}
	case bubble.Leaked:
		if r.mayLeak {
			return
		}
		problem.Invariant, problem.Fatal = history.Leak, false
		problem.Message = history.Plural(exit.Goroutines, "goroutine") +
			" outlived the controller; watch the context that New is given, or use Controller.Close"
	case bubble.SleptWithMutex:
		problem.Message = who + " is stuck on a mutex. That is a deadlock, unless the holder is only sleeping: virtual time " +
			"stands still while a goroutine waits for a mutex, so gate with a channel or set Spec.ManualClock"
	case bubble.Deadlocked:
		problem.Message = who + " is deadlocked on a mutex"
	case bubble.Spinning:
		problem.Message = fmt.Sprintf("%s is in a busy loop: it has run for %s of real time with no API call or sleep", who, watchdog)
	case bubble.Blocked:
		problem.Message = fmt.Sprintf("%s has waited for %s of real time on something outside its synctest bubble, "+
			"such as a socket; if it must, set Spec.ManualClock", who, watchdog)
		if r.config.ManualClock {
			problem.Message = fmt.Sprintf("%s has not returned after %s of real time; with Spec.ManualClock, its sleeps are real",
				who, watchdog)
		}
	}
	h := r.history
	h.Spinning = exit.Ending == bubble.Spinning || exit.Ending == bubble.Blocked
	at := h.Began
	if len(h.Entries) > 0 {
		at = h.Entries[h.Last()].At
	}
	h.Add(at, problem)
}
