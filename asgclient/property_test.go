package asgclient_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/asgclient"
)

func TestMain(m *testing.M) {
	// Runs repeat unless the command line says otherwise. A failure prints its own trace, so it needs no file.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func onEachServer(t *testing.T, test func(*testing.T, newServer)) {
	t.Helper()
	t.Run("scripted", func(t *testing.T) { test(t, func(s setup) server { return newScriptedServer(s) }) })
	t.Run("fake", func(t *testing.T) { test(t, newFakeServer) })
}

// checkTraces runs generated traces. The properties are in run.checkView and run.checkSuccess.
func checkTraces(t *testing.T, start newServer, ops []string, faulty bool) tally {
	t.Helper()
	var total tally
	rapid.Check(t, func(rt *rapid.T) {
		s := drawSetup(rt)
		if err := runTrace(t, start, s, drawSteps(rt, ops, faulty), &total); err != nil {
			rt.Fatal(err)
		}
	})
	t.Log(total)
	return total
}

func TestSizeIsWithinRangeUnderFaults(t *testing.T) {
	onEachServer(t, func(t *testing.T, start newServer) {
		total := checkTraces(t, start, soleWriterOps, true)
		if total.steps > 1000 && (total.doubts == 0 || total.unknown == 0 || total.restarts == 0) {
			t.Error("the traces met no unknown outcome, or no restart")
		}
	})
}

func TestRangeIsTightWithoutFaults(t *testing.T) {
	onEachServer(t, func(t *testing.T, start newServer) { checkTraces(t, start, soleWriterOps, false) })
}

func TestConvergesWithASecondWriter(t *testing.T) {
	onEachServer(t, func(t *testing.T, start newServer) { checkTraces(t, start, secondWriterOps, true) })
}

// caller is one goroutine's work in the concurrent property.
type caller struct {
	Grow   int
	Remove []int
	Pause  time.Duration
	Fault  string
}

func TestConcurrentCallersLoseNoGrowAndCountNoRemovalTwice(t *testing.T) {
	callers := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) caller {
		return caller{
			Grow:   rapid.IntRange(0, 3).Draw(t, "grow"),
			Remove: rapid.SliceOfN(rapid.IntRange(0, 5), 0, 3).Draw(t, "remove"),
			Pause:  rapid.SampledFrom([]time.Duration{0, time.Second, window}).Draw(t, "pause"),
			Fault:  rapid.SampledFrom([]string{"", "lost", "late", "throttled", "contended"}).Draw(t, "fault"),
		}
	}), 2, 8)
	onEachServer(t, func(t *testing.T, start newServer) {
		rapid.Check(t, func(rt *rapid.T) {
			// One zone, since an instance that a rebalance took first would count as done and lower nothing.
			s := setup{Desired: 6, Max: 100, Dialect: drawSetup(rt).Dialect}
			work := callers.Draw(rt, "callers")
			var err error
			synctest.Test(t, func(*testing.T) { err = runCallers(start(s), work) })
			if err != nil {
				rt.Fatal(err)
			}
		})
	})
}

func runCallers(remote server, callers []caller) error {
	ctx := context.Background()
	client := asgclient.New(sdkFor(remote), asgclient.Options{MaxAttempts: 20}) // more than the callers have faults
	first := remote.truth()
	grown := 0
	removed := map[string]bool{}
	errs := make([]error, len(callers))
	var running sync.WaitGroup
	for i, c := range callers {
		var ids []string
		for _, n := range c.Remove {
			ids, removed[first.members[n].id] = append(ids, first.members[n].id), true
		}
		running.Go(func() {
			time.Sleep(c.Pause)
			grew := client.Grow(ctx, groupName, c.Grow)
			remote.arm(faults{Write: c.Fault, Delay: window, Read: "stale", Staleness: window})
			errs[i] = errors.Join(grew, client.TerminateAndDecrement(ctx, groupName, ids...), client.Refresh(ctx))
		})
		grown += c.Grow
	}
	running.Wait()
	time.Sleep(window)

	if got, want := remote.truth().desired, first.desired+grown-len(removed); got != want {
		errs = append(errs, fmt.Errorf("desired is %d, want %d", got, want))
	}
	for id := range removed {
		if n := remote.terminations()[id]; n != 1 {
			errs = append(errs, fmt.Errorf("%s was terminated %d times", id, n))
		}
	}
	return errors.Join(errs...)
}
