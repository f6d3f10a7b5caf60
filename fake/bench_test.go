package fake_test

import (
	"context"
	"fmt"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// alternate runs a and b in turn for the length of the benchmark, so that both meet the same machine. It reports the time
// that each took, and a's as a multiple of b's.
func alternate(bench *testing.B, nameA string, a func(), nameB string, b func()) {
	var took [2]time.Duration
	for bench.Loop() {
		for i, f := range []func(){a, b} {
			began := time.Now()
			f()
			took[i] += time.Since(began)
		}
	}
	bench.ReportMetric(0, "ns/op")
	bench.ReportMetric(took[0].Seconds()*1e6/float64(bench.N), "µs-"+nameA)
	bench.ReportMetric(took[1].Seconds()*1e6/float64(bench.N), "µs-"+nameB)
	bench.ReportMetric(float64(took[0])/float64(took[1]), "ratio")
}

// BenchmarkSDKCall is what a test waits for: a whole call of the SDK's client, under one interceptor as in the harness.
func BenchmarkSDKCall(b *testing.B) {
	list := func(r *rig, _ int) error {
		_, err := r.client.DescribeAutoScalingGroups(r.t.Context(),
			&autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{"pool"}})
		return err
	}
	for _, c := range []struct {
		name      string
		instances int
		send      func(r *rig, n int) error
	}{
		{"list 5", 5, list},
		{"list 100", 100, list},
		// Desired moves at every call, so that no write is a no-op.
		{"write", 5, func(r *rig, n int) error { return setDesired(r.t.Context(), r.client, "pool", 5-n%2) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := manualRig(b)
			r.client = autoscaling.NewFromConfig(r.Config())
			r.seed("pool", c.instances)
			r.Intercept(func(_ context.Context, _ fake.Call, proceed func() fake.Call) { proceed() })
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				check(c.send(r, n))
			}
		})
	}
}

// pageThrough follows a listing's tokens, and counts the records that hold marker.
func (r *rig) pageThrough(form, marker string) (records int) {
	for next := form; ; {
		body := r.call(next)
		records += strings.Count(body, marker)
		_, rest, more := strings.Cut(body, "<NextToken>")
		if !more {
			return records
		}
		token, _, _ := strings.Cut(rest, "<")
		next = form + "&NextToken=" + url.QueryEscape(token)
	}
}

// launchAndDelete launches a group, pages through it, halves it, reads its activities and force-deletes it. It calls pause
// after each stage at which the cloud is large.
func launchAndDelete(t testing.TB, instances int, pause func()) {
	r := &rig{Cloud: fake.New(fake.Options{Now: epoch}), t: t}
	must(t, r.Seed(fake.Group{Name: "web", Size: capacity.Size{Max: instances}}))
	resize := func(desired int) {
		r.call(fmt.Sprint(asgAPI, "SetDesiredCapacity&AutoScalingGroupName=web&DesiredCapacity=", desired))
		r.advance(time.Hour)
		equal(t, "instances", r.web().Counts().Instances, desired)
		pause()
	}
	resize(instances)
	equal(t, "instances listed", r.pageThrough(asgAPI+"DescribeAutoScalingInstances", "<InstanceId>"), instances)
	resize(instances / 2)
	if r.pageThrough(asgAPI+"DescribeScalingActivities&AutoScalingGroupName=web", "<ActivityId>") == 0 {
		t.Error("there are no activities")
	}
	r.call(asgAPI + "DeleteAutoScalingGroup&AutoScalingGroupName=web&ForceDelete=true")
	r.advance(10 * time.Minute)
	pause()
	equal(t, "groups left", len(r.Groups()), 0)
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func BenchmarkNew(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		fake.New(fake.Options{})
	}
}

// The targets are a ratio of at most 15, and at most 2,048 bytes an instance.
func BenchmarkWholeLife(b *testing.B) {
	// Each run starts from a collected heap. Otherwise the small one fits in what the large one left, and never pays for
	// a collection. It runs ten times, so that both sizes meet as much of the machine's noise.
	took := map[int]float64{}
	for b.Loop() {
		for _, instances := range append(slices.Repeat([]int{10_000}, 10), 100_000) {
			runtime.GC()
			began := time.Now()
			launchAndDelete(b, instances, func() {})
			took[instances] += time.Since(began).Seconds() * 1e3 / float64(100_000/instances)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[10_000]/float64(b.N), "ms-10k")
	b.ReportMetric(took[100_000]/float64(b.N), "ms-100k")
	b.ReportMetric(took[100_000]/took[10_000], "ratio")
	for name, instances := range map[string]int{"10k": 10_000, "100k": 100_000} {
		before, peak := liveHeap(), 0.0
		launchAndDelete(b, instances, func() { peak = max(peak, liveHeap()-before) })
		b.ReportMetric(peak/float64(instances), "B/instance-"+name)
	}
}

// The target is a ratio of about 1.
func BenchmarkCallAmong500Groups(b *testing.B) {
	round := func(others int) func() {
		r := manualRig(b)
		for i := range others {
			r.seed(fmt.Sprint("other", i), 10)
		}
		var n int
		return func() {
			n++
			r.call(fmt.Sprint(asgAPI, "SetDesiredCapacity&AutoScalingGroupName=web&DesiredCapacity=", 3+n%2))
			r.advance(time.Minute)
			r.call(asgAPI + "DescribeAutoScalingGroups&AutoScalingGroupNames.member.1=web")
		}
	}
	alternate(b, "among-500", round(500), "alone", round(0))
}

// The target is a ratio of about 1.
func BenchmarkIdleAdvance(b *testing.B) {
	const skips = 1000 // of a month each, which is 82 years: so each round needs a cloud of its own
	var took [2]time.Duration
	for b.Loop() {
		for i, d := range []time.Duration{30 * 24 * time.Hour, time.Millisecond} {
			r := manualRig(b)
			r.advance(time.Hour)
			began := time.Now()
			for range skips {
				check(r.Advance(d))
			}
			took[i] += time.Since(began)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(took[0])/float64(b.N*skips), "ns-month")
	b.ReportMetric(float64(took[1])/float64(b.N*skips), "ns-millisecond")
	b.ReportMetric(float64(took[0])/float64(took[1]), "ratio")
}

// desireTwoBillion meets the quota, lets the group retry for a day, and reads it back.
func desireTwoBillion(t testing.TB, quota int) {
	r := newRig(t, fake.Options{Now: epoch, InstanceQuota: quota})
	r.call(asgAPI + "UpdateAutoScalingGroup&AutoScalingGroupName=web&MaxSize=2000000000&DesiredCapacity=2000000000")
	r.advance(24 * time.Hour)
	equal(t, "desired and in service", []int{r.desired(), r.web().Counts().InService}, []int{2_000_000_000, quota})
	equal(t, "instances listed", strings.Count(r.call(asgAPI+"DescribeAutoScalingGroups"), "<InstanceId>"), quota)
	contains(t, r.call(asgAPI+"DescribeScalingActivities"), "<StatusCode>Failed</StatusCode>", "VcpuLimitExceeded")
}

func TestGRP06DesiredTwoBillionMeetsTheQuota(t *testing.T) {
	desireTwoBillion(t, 500)
}

// The target is at most 2,048 MiB. The figure is all that the process ever took from the system, so it is lowest when
// this benchmark runs alone.
func BenchmarkDesiredTwoBillion(b *testing.B) {
	for b.Loop() {
		desireTwoBillion(b, capacity.DefaultQuota)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	b.ReportMetric(float64(stats.Sys)/(1<<20), "MiB-peak")
}

// BenchmarkRound is the round that is timed beside moto, without the sockets: the one to profile.
func BenchmarkRound(b *testing.B) {
	r := newRig(b, fake.Options{Timing: &capacity.Timing{}})
	r.seed("pool", 100)
	b.ReportAllocs()
	for b.Loop() {
		_, id, _ := strings.Cut(r.call(asgAPI+"DescribeAutoScalingGroups&AutoScalingGroupNames.member.1=pool"), "<InstanceId>")
		id, _, _ = strings.Cut(id, "<")
		r.call(asgAPI + "TerminateInstanceInAutoScalingGroup&ShouldDecrementDesiredCapacity=true&InstanceId=" + id)
		r.call(asgAPI + "SetDesiredCapacity&AutoScalingGroupName=pool&DesiredCapacity=100")
	}
}

func BenchmarkNewAndSeed(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		check(fake.New(fake.Options{}).Seed(fake.Group{Name: "web", Size: capacity.Size{Desired: 10, Max: 10}}))
	}
}
