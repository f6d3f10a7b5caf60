package runner

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/aws/smithy-go/middleware"

	"github.com/asgkit/asgkit/proptest/internal/history"
)

// Keys of what the contexts given to the controller carry.
type (
	processKey  struct{}
	stepKey     struct{}
	runKey      struct{}
	sdkRetryKey struct{}
	originKey   struct{}
)

// caller is one of the goroutines in which the harness calls the controller. Many controllers drop their contexts, so
// each caller goes through a function of its own, which shows in the stack of the API calls that follow.
type caller int

const (
	noCaller caller = iota
	firstCaller
	secondCaller
	runCaller
	driver
	callerCount
)

func (c caller) call(f func()) {
	[callerCount]func(func()){callPlainly, callAsFirst, callAsSecond, callAsRun, callAsDriver}[c](f)
}

func callPlainly(f func()) { f() }

//go:noinline
func callAsFirst(f func()) { f() }

//go:noinline
func callAsSecond(f func()) { f() }

//go:noinline
func callAsRun(f func()) { f() }

//go:noinline
func callAsDriver(f func()) { f() }

// callerFrames holds the frame by which each caller is known.
var callerFrames = sync.OnceValue(func() (frames [callerCount]uintptr) {
	for c := firstCaller; c < callerCount; c++ {
		c.call(func() { runtime.Callers(2, frames[c:c+1]) })
	}
	return frames
})

// origin is what a goroutine's stack says of a call.
type origin struct {
	caller caller
	// driver is set if the driver made it, by way of a function that follows the cloud.
	driver bool
	// stack is a hash of the frames from the caller to the call.
	stack uint64
}

// needsOrigins reports whether anything turns on the stack of a call that is made now. Reading it is costly.
func (r *run) needsOrigins() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.history.Current()
	return r.options.Stacks || r.calls.running || s != nil && (s.Meanwhile != nil || len(s.Injections) > 0)
}

// noteOrigin has an SDK operation read the stack as it begins, a hundred frames short of the transport.
func (r *run) noteOrigin(stack *middleware.Stack) error {
	if !r.needsOrigins() {
		return nil
	}
	from := readStack()
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("asgkit.Origin", func(
		ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler,
	) (middleware.InitializeOutput, middleware.Metadata, error) {
		return next.HandleInitialize(context.WithValue(ctx, originKey{}, from), in)
	}), middleware.Before)
}

// originOfCall reads the stack itself for a client that was not made from Env.Config.
func (r *run) originOfCall(ctx context.Context) origin {
	if from, noted := ctx.Value(originKey{}).(origin); noted {
		return from
	}
	if r.needsOrigins() {
		return readStack()
	}
	return origin{driver: !r.driverWaits.Load() && readStack().driver}
}

func readStack() (from origin) {
	var buf [256]uintptr
	frames := callerFrames()
	for _, pc := range buf[:runtime.Callers(2, buf[:])] {
		if i := slices.Index(frames[:], pc); i > 0 {
			if from.driver = caller(i) == driver; !from.driver {
				from.caller = caller(i)
			}
			break
		}
		from.stack = (from.stack ^ uint64(pc)) * 1099511628211 // FNV's prime
	}
	return from
}

// callerOf says whose a call is. Neither a context nor a stack survives every hand-over between goroutines, so a call
// that shows neither is put down to the only one that is at work, if there is only one. The lock is held.
func (l *callLog) callerOf(ctx context.Context, byStack caller) caller {
	step, _ := ctx.Value(stepKey{}).(*history.Step)
	first, second := l.callers[firstCaller], l.callers[secondCaller]
	switch {
	case step != nil && step == first:
		return firstCaller
	case step != nil && step == second:
		return secondCaller
	case byStack != noCaller:
		return byStack
	case ctx.Value(runKey{}) != nil, l.running && first == nil && second == nil && step == nil:
		return runCaller
	case step == nil && first != nil && first.Overlaps == nil && (!l.running || first.Method == "New"):
		return firstCaller
	}
	return noCaller
}
