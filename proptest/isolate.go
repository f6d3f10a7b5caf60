package proptest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// player runs traces one after another, each shut off so that nothing it does can take the test binary down.
type player struct {
	t    *testing.T
	spec *Spec
	mode clockMode
	// hasty shortens the wait before a deadlock is called one, for while a known deadlock is being shrunk.
	hasty bool
}

func newPlayer(t *testing.T, spec *Spec) *player {
	p := &player{t: t, spec: spec}
	if spec.ManualClock {
		p.mode = manual
	}
	return p
}

func (p *player) play(trace Trace) *outcome {
	for {
		r := newRun(p.spec, trace, &clock{mode: p.mode})
		ended := make(chan any, 1)
		go func() {
			defer func() { ended <- recover() }()
			p.enter(r)
		}()
		if p.watch(r, ended) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.over = true
			return r.snapshot()
		}
		p.mode = borrowed
	}
}

func (p *player) enter(r *run) {
	direct := func(*testing.T) {
		r.locked(func() { r.clock.alarm = make(chan struct{}, 1) })
		r.clock.enlist()
		// Should the user's code end the director's goroutine, it must not be the one that package testing is minding.
		done := make(chan struct{})
		go func() {
			defer close(done)
			r.direct()
		}()
		<-done
	}
	if r.clock.mode == manual {
		direct(nil)
	} else {
		synctest.Test(p.t, direct)
	}
}

// watch waits in real time for a run to end or get stuck. It returns false if the run must be made again with borrowed
// time.
func (p *player) watch(r *run, ended <-chan any) bool {
	interval, deadlock := 50*time.Millisecond, min(time.Second, p.spec.Watchdog)
	if p.hasty {
		interval, deadlock = 5*time.Millisecond, 10*time.Millisecond
	}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()

	// Ticks are counted rather than time measured, so that a machine that stalls as a whole accuses nobody.
	var progress int64
	var stalled, locked time.Duration
	for {
		select {
		case value := <-ended:
			r.judgeExit(value)
			return true
		case <-ticker.C:
		}
		if now := r.clock.progress.Load(); now != progress {
			progress, stalled, locked = now, 0, 0
			continue
		}
		goroutines := r.clock.goroutines()
		stalled, locked = stalled+interval, locked+interval
		if r.clock.mode == manual || !slices.ContainsFunc(goroutines, goroutine.wantsMutex) ||
			slices.ContainsFunc(goroutines, goroutine.mayMove) {
			locked = 0
		}
		switch {
		case locked > interval && r.clock.pausing.Load() > 0:
			return false
		case locked >= deadlock || stalled >= p.spec.Watchdog:
			r.abandon(goroutines, locked > 0)
			return true
		}
	}
}

// judgeExit takes in the panic, if any, with which synctest ended a run.
func (r *run) judgeExit(value any) {
	var halted bool
	r.locked(func() { halted = r.halted || r.violation != nil })
	switch text := fmt.Sprint(value); {
	case value == nil || halted:
	case !strings.HasPrefix(text, "deadlock"):
		r.writeOff(&violation{invariant: Misuse, message: "the harness could not start a synctest bubble: " + text})
	case r.spec.accepts(Leak):
		r.writeOff(&violation{invariant: Leak}) // only counted, so the stacks are not worth their cost
	default:
		left := r.clock.goroutines()
		r.writeOff(&violation{invariant: Leak, stacks: describeGoroutines(left), message: fmt.Sprintf(
			"%s outlived the controller; watch the context that New is given, or use Controller.Close",
			plural(len(left), "goroutine"))})
	}
}

// abandon gives up on a run that has stopped getting anywhere.
func (r *run) abandon(goroutines []goroutine, onMutex bool) {
	var who string
	r.locked(func() { who = cmp.Or(r.calling, "the controller") })
	spinning := slices.ContainsFunc(goroutines, goroutine.isRunning)
	var message string
	switch watchdog := brief(r.spec.Watchdog); {
	case onMutex && slices.ContainsFunc(goroutines, goroutine.isUsersSleeper):
		message = who + " is stuck on a mutex. That is a deadlock, unless the holder is only sleeping: virtual time " +
			"stands still while a goroutine waits for a mutex, so gate with a channel or set Spec.ManualClock"
	case onMutex:
		message = who + " is deadlocked on a mutex"
	case spinning:
		message = fmt.Sprintf("%s is in a busy loop: it has run for %s of real time with no API call or sleep", who, watchdog)
	case r.clock.mode == manual:
		message = fmt.Sprintf("%s has not returned after %s of real time; with Spec.ManualClock, its sleeps are real",
			who, watchdog)
	default:
		message = fmt.Sprintf("%s has waited for %s of real time on something outside its synctest bubble, "+
			"such as a socket; if it must, set Spec.ManualClock", who, watchdog)
	}
	r.writeOff(&violation{invariant: Hang, message: message, stacks: describeGoroutines(goroutines)})
	r.locked(func() { r.costly = !onMutex })
}
