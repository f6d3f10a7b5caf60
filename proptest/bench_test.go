package proptest_test

import (
	"context"
	"testing"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// searchMany searches once for each iteration, on a new seed. A benchmark has no *testing.T for synctest, and an empty
// one serves, since Search reports nothing to it.
func searchMany(b *testing.B, spec proptest.Spec, wantFailure bool) (traces, steps, calls float64) {
	b.Helper()
	for spec.Seed = 1; b.Loop(); spec.Seed++ {
		result := proptest.Search(new(testing.T), spec)
		if (result.Failure != nil) != wantFailure {
			b.Fatalf("seed %d: %v", spec.Seed, result)
		}
		traces, steps, calls = traces+float64(result.Traces+result.Variations), steps+float64(result.Steps), calls+float64(result.Calls)
	}
	return traces, steps, calls
}

// One operation is a whole default Check that passes.
func BenchmarkCheck(b *testing.B) {
	hazardous := clientSpec()
	hazardous.Hazards = proptest.AllHazards()
	parallel := hazardous
	parallel.Parallel = true
	for _, c := range []struct {
		name string
		spec proptest.Spec
	}{{"plain", plainSpec(true)}, {"asgclient-all-hazards", hazardous}, {"asgclient-all-hazards-parallel", parallel}} {
		b.Run(c.name, func(b *testing.B) {
			traces, steps, calls := searchMany(b, c.spec, false)
			b.ReportMetric(traces/b.Elapsed().Seconds(), "runs/s")
			b.ReportMetric(steps/b.Elapsed().Seconds(), "steps/s")
			b.ReportMetric(calls/b.Elapsed().Seconds(), "calls/s")
		})
	}
}

// One operation finds a bug and shrinks it.
func BenchmarkFindAndShrink(b *testing.B) {
	race := providerSpec(true)
	race.Hazards = proptest.Hazards{Races: true, LaunchFailures: true}
	for _, c := range []struct {
		name string
		spec proptest.Spec
	}{{"drift", driftSpec()}, {"race", race}} {
		b.Run(c.name, func(b *testing.B) {
			traces, _, _ := searchMany(b, c.spec, true)
			b.ReportMetric(traces/float64(b.N), "runs/op")
		})
	}
}

// driftSpec is a cache that subtracts one at every terminate.
func driftSpec() proptest.Spec {
	return specOf(func(a api, env proptest.Env) proptest.Controller {
		group, _ := env.Cloud.Group(env.Group)
		size := group.Size().Desired
		return proptest.Controller{
			Remove: func(ctx context.Context, id string) error {
				err := a.terminate(ctx, id)
				if err == nil {
					size--
				}
				return err
			},
			Desired: func() capacity.Range { return capacity.Exactly(size) },
		}
	})
}

// One operation is a default search of a controller that is costly in a way that makes no call.
func BenchmarkAwkwardControllers(b *testing.B) {
	leaking := edited(plainSpec(true), func(*proptest.Controller, api) { go time.Sleep(1000 * time.Hour) })
	leaking.KeepGoing = true
	ticking := plainSpec(true)
	ticking.New = func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
		go func() {
			for ticker := time.NewTicker(10 * time.Millisecond); ctx.Err() == nil; {
				<-ticker.C
			}
		}()
		return plainSpec(true).New(ctx, env)
	}
	b.Run("leaks", func(b *testing.B) { searchMany(b, leaking, true) })
	b.Run("ticks-every-10ms", func(b *testing.B) { searchMany(b, ticking, false) })
}
