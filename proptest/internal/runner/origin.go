package runner

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/aws/smithy-go/middleware"

	"github.com/asgkit/asgkit/internal/handoff"
	"github.com/asgkit/asgkit/proptest/internal/bubble"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

// Keys of what the contexts given to the controller carry.
type (
	processKey  struct{}
	stepKey     struct{}
	runKey      struct{}
	sdkRetryKey struct{}
	originKey   struct{}
	askerKey    struct{}
	plainKey    struct{}
)

// origin is what a goroutine's stack says of a call.
type origin struct {
	// stack is a hash of all the frames.
	stack uint64
	place history.Place
	// root is the outermost function of the user's, which tells apart the loops of a controller that has several.
	root string
	// inFake is set if the fake is on the stack, and calledBack if it has called the user's code, as it does a follower.
	inFake, calledBack bool
}

// origins holds the origin of each stack that has been seen, since naming its frames is costly.
var origins sync.Map

func readStack() origin {
	var buf [256]uintptr
	pcs := buf[:runtime.Callers(2, buf[:])]
	var from origin
	for _, pc := range pcs {
		from.stack = (from.stack ^ uint64(pc)) * 1099511628211 // FNV's prime
	}
	if known, ok := origins.Load(from.stack); ok {
		return known.(origin)
	}
	var stack bubble.Stack
	for frames, more := runtime.CallersFrames(slices.Clone(pcs)), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if stack = stack.With(frame); strings.HasPrefix(frame.Function, bubble.Module+"/fake") {
			from.inFake, from.calledBack = true, len(stack) > 0
		}
	}
	if from.place = placeOfCall(stack); len(stack) > 0 {
		from.root = stack[len(stack)-1].Function
	}
	origins.Store(from.stack, from)
	return from
}

// placeOfCall returns the line that made a call. That is often in a wrapper around the SDK, so its callers count too:
// the nearest by its line and the rest by name, but not the test's adapter.
func placeOfCall(stack bubble.Stack) history.Place {
	stack, own := stack.Own()
	if !own && len(stack) > 2 {
		stack = stack[:len(stack)-1]
	}
	place := placeOfTop(stack)
	var callers []string
	for i, f := range stack[min(len(stack), 1):] {
		name := f.Function[strings.LastIndex(f.Function, "/")+1:]
		if i == 0 {
			name = fmt.Sprintf("%s (%v)", name, history.Place{File: f.File, Line: f.Line})
		}
		if !slices.Contains(callers, name) { // recursion is no other way there
			callers = append(callers, name)
		}
	}
	place.Via = strings.Join(callers, ", ")
	return place
}

func placeOfTop(stack bubble.Stack) history.Place {
	if len(stack) == 0 {
		return history.Place{}
	}
	if !strings.HasSuffix(stack[0].File, "_test.go") { // a panic in a test's own code is the test's, whatever called it
		stack, _ = stack.Own()
	}
	return history.Place{File: stack[0].File, Line: stack[0].Line, Function: stack[0].Function}
}

// PlaceOf returns where a function of the user's begins. A method value has no place.
func PlaceOf[F any](function F) history.Place {
	f := runtime.FuncForPC(reflect.ValueOf(function).Pointer())
	if f == nil {
		return history.Place{}
	}
	file, line := f.FileLine(f.Entry())
	return placeOfTop(bubble.Stack{}.With(runtime.Frame{Function: f.Name(), File: file, Line: line}))
}

// noteOrigin has an SDK operation read the stack as it begins, a hundred frames short of the transport.
func noteOrigin(stack *middleware.Stack) error {
	return stack.Initialize.Add(originNote{readStack()}, middleware.Before)
}

type originNote struct{ from origin }

func (originNote) ID() string { return "asgkit.Origin" }

func (n originNote) HandleInitialize(
	ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler,
) (middleware.InitializeOutput, middleware.Metadata, error) {
	return next.HandleInitialize(context.WithValue(ctx, originKey{}, n.from), in)
}

func init() {
	handoff.Note = func(ctx context.Context) context.Context { return context.WithValue(ctx, askerKey{}, readStack()) }
}

// originOfCall reads the stack itself for a client that was not made from Env.Config.
func originOfCall(ctx context.Context) origin {
	from, noted := ctx.Value(originKey{}).(origin)
	if !noted {
		from = readStack()
	}
	if asker, ok := ctx.Value(askerKey{}).(origin); ok {
		from.stack, from.place, from.root = from.stack^asker.stack, asker.place, asker.root
	}
	return from
}
