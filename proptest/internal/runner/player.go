package runner

import (
	"cmp"
	"fmt"
	"math/bits"
	"sync/atomic"
	"testing"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/bubble"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Player plays traces against one controller. It is safe for concurrent use if the controller's adapter is.
type Player struct {
	// T is needed only to start synctest bubbles.
	T      *testing.T
	Config Config
	// Deadline, if set, is when a run is given up.
	Deadline time.Time

	// holdsMutex is set once the controller has been seen to stop virtual time; see [run.pause].
	holdsMutex atomic.Bool
	// queuesForMutex is set once its goroutines have been seen to queue for a mutex that is held across a call. The mutex
	// then decides their order, and not [run.awaitOrder].
	queuesForMutex atomic.Bool
	deadCalls      atomic.Int32
	// leaks counts the runs that have leaked, and lastLeak is the latest whose stacks were read.
	leaks    atomic.Uint64
	lastLeak atomic.Pointer[history.Problem]
	// strayed is set once a request has gone where only a client that was built from the environment would send it.
	strayed atomic.Bool
}

// Options vary one run.
type Options struct {
	// ExpectsDeadlock shortens the wait for one.
	ExpectsDeadlock bool
	// Pace, if set, is all the time that the controller gets to finish in, where that is less than its due.
	Pace *history.Pace
	// Striker, if set, makes the source of further faults. With a Pace, the trace then goes on for as long as the controller
	// is at work, so that they can strike there too.
	Striker func() history.Striker
	// Delay puts off the start, so that what depends on the time of day comes out differently.
	Delay time.Duration
	// Flip, if set, changes the assumed rules of this run's cloud.
	Flip func(*capacity.Assumptions)
}

// Play runs a trace in a fresh cloud.
func (p *Player) Play(t trace.Trace, options Options) *history.History {
	// The first leak gets a second try: a goroutine that some package starts once for the whole process is not one.
	for mayLeakOnce := p.leaks.Load() == 0; ; {
		r := newRun(&p.Config, t, options)
		if r.history.OutOfTime = p.IsOutOfTime(); r.history.OutOfTime {
			return r.history
		}
		r.pausesCloudOnly = p.Config.ManualClock || p.holdsMutex.Load()
		r.ordersCalls = !r.pausesCloudOnly && !p.queuesForMutex.Load()
		if r.deadCalls = deadCall(p.deadCalls.Load()); p.Config.ManualClock {
			r.deadCalls = fails
		}
		exit := bubble.Run(p.T, bubble.Options{
			RealTime: p.Config.ManualClock, Watchdog: p.Config.Watchdog, Deadline: p.Deadline,
			ExpectsDeadlock: options.ExpectsDeadlock, ExpectsLeak: bits.OnesCount64(p.leaks.Load()) > 1,
		}, r.drive)
		h, unwound := r.conclude(exit)
		switch onMutex := exit.Ending == bubble.Deadlocked || exit.Ending == bubble.SleptWithMutex; {
		case p.strayed.Load():
			return withProblem(h, history.Problem{Invariant: history.Misuse, Message: errStrayed.Error(), Fatal: true})
		case exit.Ending == bubble.ParkedWithMutex, onMutex && unwound && r.deadCalls < fails:
			p.deadCalls.CompareAndSwap(int32(r.deadCalls), int32(r.deadCalls+1))
		case exit.Ending == bubble.PausedWithMutex:
			p.holdsMutex.Store(true)
		case exit.Ending == bubble.HeldWithMutex:
			p.queuesForMutex.Store(true)
		case exit.Ending == bubble.Leaked && mayLeakOnce:
			mayLeakOnce = false
		case exit.Ending == bubble.Leaked:
			return withProblem(h, p.leak(exit.Stacks))
		case exit.Ending == bubble.Returned, exit.Ending == bubble.OutOfTime:
			return h
		default:
			return withProblem(h, r.stuck(exit))
		}
	}
}

// IsOutOfTime reports whether the deadline has come.
func (p *Player) IsOutOfTime() bool {
	return !p.Deadline.IsZero() && time.Now().After(p.Deadline)
}

// leak describes one. Its stacks are read only now and then, and otherwise it is taken for the same as the last.
func (p *Player) leak(stacks bubble.Stacks) history.Problem {
	p.leaks.Add(1)
	if last := p.lastLeak.Load(); last != nil && stacks == nil {
		return *last
	}
	problem := history.Problem{
		Invariant: history.Leak, Stacks: stacks.String(), Place: placeOfTop(stacks.First()),
		Message: "a goroutine outlived the controller; watch the context that New is given, or use Controller.Close",
	}
	p.lastLeak.Store(&problem)
	return problem
}

// conclude closes the history, so that a run that was abandoned cannot touch it should it wake up. It also reports
// whether a killed process had a goroutine stopped.
func (r *run) conclude(exit bubble.Exit) (h *history.History, unwound bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.halted, r.over, r.closed = true, true, true
	r.forgetJobs()
	h, unwound = r.history, r.unwound || r.process.stopped
	if exit.Ending == bubble.Returned || exit.Ending == bubble.Leaked { // goroutines that are left must not hold on to it
		r.history, r.calls = &history.History{Driven: h.Driven}, callLog{}
	}
	if r.striker != nil {
		h.Trace = h.Played(h.Last())
	}
	h.Spinning, h.OutOfTime = exit.Ending == bubble.Spinning || exit.Ending == bubble.Blocked, exit.Ending == bubble.OutOfTime
	return h, unwound
}

// stuck describes a run whose driver did not return.
func (r *run) stuck(exit bubble.Exit) history.Problem {
	var who string
	r.locked(func() { who = cmp.Or(r.calling, "the controller") })
	problem, watchdog := hang(exit.Stacks, ""), trace.Brief(r.config.Watchdog)
	switch {
	case exit.Ending == bubble.Refused:
		problem = history.Problem{Invariant: history.Misuse, Message: "the harness could not start a synctest bubble: " + exit.Reason}
	case exit.Ending == bubble.SleptWithMutex:
		problem.Message = who + " is stuck on a mutex. That is a deadlock, unless the holder is only sleeping: virtual time " +
			"stands still while a goroutine waits for a mutex, so gate with a channel or set Spec.ManualClock"
	case exit.Ending == bubble.Deadlocked:
		problem.Message = who + " is deadlocked on a mutex"
	case exit.Ending == bubble.Spinning:
		problem.Message = fmt.Sprintf("%s is in a busy loop: it has run for %s of real time with no API call or sleep", who, watchdog)
	case r.config.ManualClock:
		problem.Message = fmt.Sprintf("%s has not returned after %s of real time; with Spec.ManualClock, its sleeps are real",
			who, watchdog)
	default:
		problem.Message = fmt.Sprintf("%s has waited for %s of real time on something outside its synctest bubble, such as a "+
			"socket. Check that every client is built from env.Config; if it needs sockets still, set Spec.ManualClock", who, watchdog)
	}
	problem.Fatal = true
	return problem
}

func withProblem(h *history.History, problem history.Problem) *history.History {
	at := h.Began
	if len(h.Entries) > 0 {
		at = h.Entries[h.Last()].At
	}
	h.Add(at, problem)
	return h
}
