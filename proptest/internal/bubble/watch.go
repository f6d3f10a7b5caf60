package bubble

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// Options configures [Run].
type Options struct {
	// RealTime does without synctest, for code that uses sockets. Leaks then go unnoticed.
	RealTime bool
	// Watchdog is the real time that may pass with no progress.
	Watchdog time.Duration
	// Deadline, if set, is when to give the run up.
	Deadline time.Time
	// ExpectsDeadlock shortens the wait before a deadlock is called one.
	ExpectsDeadlock bool
	// ExpectsLeak leaves out the stacks of a leak, which cost more with every goroutine that has leaked before.
	ExpectsLeak bool
}

// Ending is the way in which a run ended.
type Ending int

// The endings. From Deadlocked on, the driver has not returned, and its goroutines stay until the binary exits.
const (
	Returned Ending = iota
	// Refused means that synctest would not start a bubble.
	Refused
	// Leaked means that goroutines outlived the driver.
	Leaked
	Deadlocked
	// SleptWithMutex and PausedWithMutex mean that time cannot pass, since a goroutine waits for a mutex whose holder
	// may be waiting for time: in the user's own sleep, or in [Bubble.Pause].
	SleptWithMutex
	PausedWithMutex
	// HeldWithMutex and ParkedWithMutex are the same for a holder that may be in [Bubble.Hold] or [Bubble.Park].
	HeldWithMutex
	ParkedWithMutex
	// Spinning is a busy loop, and Blocked a wait on something outside the bubble.
	Spinning
	Blocked
	// OutOfTime means that the deadline came.
	OutOfTime
)

// Exit says how a run ended.
type Exit struct {
	Ending Ending
	// Reason is why a bubble was refused.
	Reason string
	// Stacks are those of the goroutines that are left.
	Stacks Stacks
}

// Run calls drive in a new bubble, and waits in real time for it to return or get stuck.
func Run(t *testing.T, options Options, drive func(*Bubble)) Exit {
	b := &Bubble{realTime: options.RealTime}
	var unreadable error
	body := func(*testing.T) {
		b.alarm, b.idle = make(chan struct{}, 1), make(chan func())
		if b.enlist(); !b.realTime {
			if unreadable = checkMark(*b.mark.Load()); unreadable != nil {
				return
			}
		}
		// Should the user's code end the driver's goroutine, it must not be the one that package testing is minding.
		done := make(chan struct{})
		go func() {
			defer close(done)
			defer close(b.idle)
			drive(b)
		}()
		<-done
	}
	ended := make(chan any, 1)
	go func() {
		defer func() { ended <- recover() }()
		if b.realTime {
			body(nil)
		} else {
			synctest.Test(t, body)
		}
	}()
	exit := b.watch(options, ended)
	if exit.Ending == Returned && unreadable != nil {
		return Exit{Ending: Refused, Reason: unreadable.Error()}
	}
	return exit
}

func (b *Bubble) watch(options Options, ended <-chan any) Exit {
	interval, deadlock := 50*time.Millisecond, min(time.Second, options.Watchdog)
	if options.ExpectsDeadlock {
		interval, deadlock = 5*time.Millisecond, 10*time.Millisecond
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()

	// Ticks are counted rather than time measured, so that a machine that stalls as a whole blames nobody.
	var progress int64
	var stalled, locked time.Duration
	for {
		select {
		case value := <-ended:
			return b.exitAfter(value, options)
		case now := <-ticker.C:
			if !options.Deadline.IsZero() && now.After(options.Deadline) {
				return Exit{Ending: OutOfTime}
			}
		}
		if now := b.progress.Load(); now != progress {
			progress, stalled, locked = now, 0, 0
			continue
		}
		goroutines := b.goroutines()
		some := func(is func(goroutine) bool) bool { return slices.ContainsFunc(goroutines, is) }
		stalled, locked = stalled+interval, locked+interval
		if b.realTime || !some(goroutine.wantsMutex) || some(goroutine.mayMove) {
			locked = 0
		}
		ending := Blocked
		switch {
		case locked > interval && b.parked.Load() > 0:
			ending = ParkedWithMutex
		case locked > interval && b.pausing.Load() > 0:
			ending = PausedWithMutex
		case locked > interval && b.holding.Load() > 0:
			ending = HeldWithMutex
		case locked < deadlock && stalled < options.Watchdog:
			continue
		case locked > 0 && some(goroutine.isUsersSleeper):
			ending = SleptWithMutex
		case locked > 0:
			ending = Deadlocked
		case some(goroutine.isRunning):
			ending = Spinning
		}
		return Exit{Ending: ending, Stacks: stacksOf(goroutines)}
	}
}

// exitAfter is given the panic, if any, with which synctest ended a run.
func (b *Bubble) exitAfter(value any, options Options) Exit {
	switch text := fmt.Sprint(value); {
	case value == nil:
		return Exit{}
	case !strings.HasPrefix(text, "deadlock"):
		return Exit{Ending: Refused, Reason: text}
	case b.mayLeak.Load():
		return Exit{}
	case options.ExpectsLeak:
		return Exit{Ending: Leaked}
	}
	return Exit{Ending: Leaked, Stacks: stacksOf(b.goroutines())}
}
