package capacity_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

func settledGroup(n int) capacity.Options {
	return capacity.Options{
		Size: capacity.Size{Desired: n, Max: 2 * n}, Settings: capacity.Settings{Zones: zoneNames}, Settled: true,
		Conditions: capacity.Conditions{Quota: 4 * n},
	}
}

// BenchmarkStep compares groups of 100 and 100,000 instances in turns, so that noise falls on both. A round is four
// steps: terminate an instance with decrement, advance, set desired back, and advance until the new one is in service.
func BenchmarkStep(b *testing.B) {
	const rounds = 200
	sizes := [2]int{100, 100_000}
	var groups [2]capacity.Group
	var spent [2]time.Duration
	for i, n := range sizes {
		groups[i] = create(b, settledGroup(n))
	}
	var cursor uint64
	for b.Loop() {
		for i, n := range sizes {
			start := time.Now()
			for range rounds {
				cursor += 0x9e3779b97f4a7c15
				g := apply(b, groups[i], capacity.Terminate{InstanceIDs: []string{idNear(groups[i], cursor)}, Decrement: true})
				g = apply(b, advance(g, time.Minute), capacity.SetDesired{Desired: n})
				groups[i] = advance(g, time.Minute)
			}
			spent[i] += time.Since(start)
		}
	}
	steps := float64(4 * rounds * b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(spent[0])/steps, "ns/step@100")
	b.ReportMetric(float64(spent[1])/steps, "ns/step@100k")
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "ratio")
}

// idNear picks members from all over the group, as a controller would: the first few would stay in the CPU's cache.
func idNear(g capacity.Group, n uint64) string {
	for _, after := range []string{fmt.Sprintf("i-0%016x", n), ""} {
		for i := range g.Members(after) {
			return i.ID
		}
	}
	return ""
}

// BenchmarkWholeGroup times work that touches every instance, at 10,000 and 100,000. A ratio near 10 is linear, and one
// near 100 quadratic.
func BenchmarkWholeGroup(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			var spent [2]time.Duration
			for b.Loop() {
				for i, n := range []int{10_000, 100_000} {
					opts := settledGroup(n)
					commands := w.prepare(n, &opts)
					g := create(b, opts)
					runtime.GC()
					start := time.Now()
					for _, c := range commands {
						g = advance(apply(b, g, c), 10*time.Second)
					}
					g = advance(g, w.lasts)
					spent[i] += time.Since(start)
					if _, busy := g.Next(); busy && g.Settings().MaxLifetime == 0 || g.Counts().InService != g.Size().Desired {
						b.Fatalf("unfinished: size %v, %+v", g.Size(), g.Counts())
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(spent[0].Seconds()*1000/float64(b.N), "ms@10k")
			b.ReportMetric(spent[1].Seconds()*1000/float64(b.N), "ms@100k")
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "ratio")
		})
	}
}

type commands = []capacity.Command

const year = 365 * 24 * time.Hour

var workloads = []struct {
	name    string
	lasts   time.Duration
	prepare func(n int, opts *capacity.Options) commands
}{
	{"launch", year, func(n int, opts *capacity.Options) commands {
		opts.Size.Desired = 0
		return commands{capacity.SetDesired{Desired: n}}
	}},
	{"halve", year, func(n int, _ *capacity.Options) commands { return commands{capacity.SetDesired{Desired: n / 2}} }},
	{"delete", year, func(int, *capacity.Options) commands { return commands{asg.Delete{Force: true}} }},
	{"slow-delete", year, func(_ int, opts *capacity.Options) commands {
		opts.Conditions.DrainInterval = time.Second
		return commands{asg.Delete{Force: true}}
	}},
	{"hooks", year, func(n int, opts *capacity.Options) commands {
		opts.Size.Desired = 0
		opts.Hooks = []capacity.Hook{{Name: "ready", On: capacity.OnLaunch, Default: capacity.Continue}}
		return commands{capacity.SetDesired{Desired: n}}
	}},
	{"refresh", year, func(int, *capacity.Options) commands { return commands{capacity.StartRefresh{}} }},
	{"refresh-singly", year, func(_ int, opts *capacity.Options) commands {
		opts.Timing = &capacity.Timing{}
		return commands{capacity.StartRefresh{MinHealthy: ptr(100)}}
	}},
	{"refresh-with-pool", year, func(_ int, opts *capacity.Options) commands {
		opts.WarmPool = &capacity.WarmPool{}
		return commands{capacity.StartRefresh{}}
	}},
	{"pool-out-and-back", year, func(n int, opts *capacity.Options) commands {
		opts.WarmPool = &capacity.WarmPool{Reuse: true}
		return commands{capacity.SetDesired{Desired: 2 * n}, capacity.Update{}, capacity.SetDesired{Desired: n}}
	}},
	{"rebalance", year, func(_ int, opts *capacity.Options) commands {
		opts.Settings.Zones = zoneNames[:1]
		return commands{capacity.Update{Settings: &capacity.Settings{Zones: zoneNames}}}
	}},
	{"lifetime", 30 * time.Hour, func(_ int, opts *capacity.Options) commands {
		opts.Settings.MaxLifetime = 24 * time.Hour
		return nil
	}},
}

func BenchmarkMemory(b *testing.B) {
	const n = 100_000
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for b.Loop() {
		before := heap()
		g := create(b, settledGroup(n))
		b.ReportMetric((heap()-before)/n, "B/instance")
		runtime.KeepAlive(g)
	}
	b.ReportMetric(0, "ns/op")
}

func BenchmarkIdleAdvance(b *testing.B) {
	g := create(b, settledGroup(100_000))
	for _, skip := range []time.Duration{time.Second, 100 * year} {
		b.Run(skip.String(), func(b *testing.B) {
			b.ReportAllocs()
			for until := g.Now().Add(skip); b.Loop(); {
				g.Advance(until)
			}
		})
	}
}
