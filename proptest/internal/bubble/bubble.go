// Package bubble runs code in virtual time, shut off so that no panic, hang or leak in it takes the test binary down.
package bubble

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"testing/synctest"
	"time"
)

// Bubble is a testing/synctest bubble, seen from inside. One goroutine, the driver, lets time pass in it.
type Bubble struct {
	realTime bool
	alarm    chan struct{} // made in the bubble, so that waiting on it lets time pass
	idle     chan func()   // to goroutines that have finished a job

	progress atomic.Int64
	pausing  atomic.Int32
	holding  atomic.Int32
	parked   atomic.Int32
	mayLeak  atomic.Bool
	mark     atomic.Pointer[string] // picks its goroutines out of a stack dump
}

// Progress tells the watchdog that the run is getting somewhere.
func (b *Bubble) Progress() {
	b.progress.Add(1)
}

// Wake ends the driver's [Bubble.Sleep], or its next one.
func (b *Bubble) Wake() {
	select {
	case b.alarm <- struct{}{}:
	default:
	}
}

// AwaitWake blocks the driver until it is woken.
func (b *Bubble) AwaitWake() {
	<-b.alarm
}

// Sleep is the driver letting up to d pass.
func (b *Bubble) Sleep(d time.Duration) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-b.alarm:
	}
}

// Yield lets the other goroutines get as far as they can, so that ties in time always break the same way. It drops a
// pending wake, so the driver must look at what it is waiting for afterwards.
func (b *Bubble) Yield() {
	if b.realTime {
		return
	}
	synctest.Wait()
	select {
	case <-b.alarm:
	default:
	}
}

// YieldBesideMutex is Yield for when a goroutine may be waiting for a mutex, which synctest would wait out for ever.
// It is slow unless the goroutines get to where arrived expects them.
func (b *Bubble) YieldBesideMutex(arrived func() bool) {
	defer b.Progress()
	for turns := 64; ; turns = min(2*turns, 1<<14) {
		for range turns {
			if runtime.Gosched(); arrived() {
				return
			}
		}
		if others := b.goroutines()[1:]; !slices.ContainsFunc(others, goroutine.mayMove) { // the caller is listed first
			return
		}
	}
}

// Pause holds up a goroutine other than the driver for d, or until ctx ends.
func (b *Bubble) Pause(ctx context.Context, d time.Duration) {
	b.pausing.Add(1)
	defer b.pausing.Add(-1)
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
}

// Hold holds up a goroutine other than the driver until the driver releases it.
func (b *Bubble) Hold(release <-chan struct{}) {
	b.holding.Add(1)
	defer b.holding.Add(-1)
	<-release
}

// Park is Hold for a goroutine that is to do nothing more until the run is over.
func (b *Bubble) Park(release <-chan struct{}) {
	b.parked.Add(1)
	defer b.parked.Add(-1)
	<-release
}

// AllowLeaks says that goroutines which outlive the driver are not to be reported.
func (b *Bubble) AllowLeaks() {
	b.mayLeak.Store(true)
}

// Go runs f in another goroutine. It reuses an idle one, whose stack has the SDK's depth already.
func (b *Bubble) Go(f func()) {
	select {
	case b.idle <- f:
	default:
		go func() {
			for ; f != nil; f = <-b.idle {
				b.enlist()
				growStack(false)
				f()
			}
		}()
	}
}

// growStack makes room for an API call while the stack is nearly empty. In the midst of one, each doubling moves over
// a hundred frames. The frame is what counts, so the array is never touched.
//
//go:noinline
func growStack(touch bool) {
	if touch {
		var frame [96 << 10]byte
		runtime.KeepAlive(&frame)
	}
}

// Guard calls f, and reports its panic, or its call of runtime.Goexit, with the stack.
func Guard(f func(), report func(what string, stack Stack)) {
	returned := false
	defer func() {
		if returned {
			return
		}
		what := "called t.Fatal or runtime.Goexit; return an error, or use an invariant of your own"
		if value := recover(); value != nil {
			what = fmt.Sprintf("panicked: %v", value)
		}
		report(what, parseStack(string(debug.Stack())))
	}()
	f()
	returned = true
}
