package proptest_test

import (
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"testing"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// channelLock is a lock that a bubble counts as a durable block, which a mutex is not.
type channelLock chan struct{}

func (l channelLock) Lock()   { l <- struct{}{} }
func (l channelLock) Unlock() { <-l }

type noLock struct{}

func (noLock) Lock()   {}
func (noLock) Unlock() {}

var locks = map[string]func() sync.Locker{
	"a mutex":   func() sync.Locker { return new(sync.Mutex) },
	"a channel": func() sync.Locker { return make(channelLock, 1) },
}

// twoCallers reads desired capacity and writes it back, under a lock if it is mended.
func twoCallers(newLock func() sync.Locker) func(mended bool) proptest.Spec {
	return func(mended bool) proptest.Spec {
		return judgedBy(proptest.Invariants{AsAsked: true}, specOf(func(a api, _ proptest.Env) proptest.Controller {
			var lock sync.Locker = noLock{}
			if mended {
				lock = newLock()
			}
			return proptest.Controller{Concurrent: true, Grow: func(ctx context.Context, n int) error {
				lock.Lock()
				defer lock.Unlock()
				return a.shift(ctx, n)
			}}
		}))
	}
}

func TestALostUpdateIsFoundShrunkAndReplayed(t *testing.T) {
	for name, newLock := range locks {
		t.Run(name, func(t *testing.T) {
			spec := twoCallers(newLock)
			failure := wantFound(t, spec, proptest.AsAsked, "meanwhile grow 1", "order ").Failure
			if failure.Trace.Len() != 2 {
				t.Errorf("want two steps: %v", failure)
			}
			stored, err := proptest.ParseTrace(failure.Trace.String())
			if err != nil {
				t.Fatal(err)
			}
			for range 10 {
				wantVerdict(t, proptest.Play(t, spec(false), stored), proptest.AsAsked, failure.Story)
			}
		})
	}
}

func TestARaceReplaysWhileGarbageIsCollected(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	for range 100 {
		wantVerdict(t, play(t, twoCallers(nil)(false), "0/0/2; grow 1; meanwhile grow 1; order 2 1 1"), "")
		wantVerdict(t, play(t, twoCallers(nil)(false), "0/0/2; grow 1; meanwhile grow 1; order 1 1 2 2"), proptest.AsAsked)
	}
}

func TestTheOrderDecidesARace(t *testing.T) {
	// A caller takes a turn to start, and one before and after each call.
	const both = "0/1/9; grow 1; meanwhile grow 2"
	const interleaved = both + "; order 1 1 2 2"
	verdicts{both: "", both + "; order 2 2 2 2 2": "", interleaved: proptest.AsAsked}.check(t, "no lock", twoCallers(nil)(false))
	for name, newLock := range locks {
		verdicts{
			interleaved: "", both + "; order 2 1 2 1 2 1": "", interleaved + "; call 2: throttle 3": "",
			interleaved + "; call 2: wait 20s": "", interleaved + "; call 2: crash": "",
		}.check(t, name, twoCallers(newLock)(true))
	}
	verdicts{both: proptest.Misuse}.check(t, "no promise",
		edited(twoCallers(nil)(false), func(c *proptest.Controller, _ api) { c.Concurrent = false }))
}

// The broken cache guards its number, but lets a write come between a refresh's read and its use of the reply.
func TestARefreshThatOverlapsAWrite(t *testing.T) {
	wantFound(t, func(mended bool) proptest.Spec {
		return proptest.Spec{Seed: 1, Hazards: proptest.NoHazards(), New: func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
			p, lock := &plain{api: newAPI(env), leaving: map[string]bool{}}, make(channelLock, 1)
			return proptest.Controller{
				Concurrent: true, Desired: func() capacity.Range { return capacity.Exactly(p.size) },
				Grow: func(ctx context.Context, n int) error {
					lock.Lock()
					defer lock.Unlock()
					return p.grow(ctx, n)
				},
				Refresh: func(ctx context.Context) error {
					group, err := p.describe(ctx)
					lock.Lock()
					defer lock.Unlock()
					if err != nil || mended {
						return errors.Join(err, p.refresh(ctx))
					}
					p.size = int(*group.DesiredCapacity)
					return nil
				},
			}, p.refresh(ctx)
		}}
	}, proptest.SizeAgrees, "meanwhile")
}
