package ec2

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
)

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAnInstanceIsSmall(t *testing.T) {
	const count = 50_000
	w, template := newWorld(t, Options{}), &Template{Devices: []BlockDevice{{Name: "/dev/sdb"}}}
	before := liveBytes()
	for i := range count {
		w.member(i, template, api.Tag{Key: "role", Value: "web"}, api.Tag{Key: "team", Value: "a"})
	}
	if each := (liveBytes() - before) / w.Alive(); each > 320 {
		t.Errorf("an instance takes %d bytes, want at most 320", each)
	}
	runtime.KeepAlive(w)
}

func TestMemoryLevelsOffOnAClockThatStandsStill(t *testing.T) {
	keep := false
	leaky := &Template{Devices: []BlockDevice{{Name: "/dev/sdb", DeleteOnTermination: &keep}}}
	for _, tt := range []struct {
		name   string
		rounds int // enough to reach every bound
		churn  func(w *world, n int)
	}{
		{"members", 2 * maxRemembered, func(w *world, n int) { w.Mirror(w.env.Now, w.member(n, nil), Terminated) }},
		{"leaked volumes", 2 * maxLeftBehind, func(w *world, n int) { w.Mirror(w.env.Now, w.member(n, leaky), Terminated) }},
		{"calls with tokens", maxRemembered + 100, func(w *world, n int) {
			_, runErr := w.send(fmt.Sprint("RunInstances ImageId=ami-1 MinCount=1 MaxCount=1 ClientToken=", n))
			_, err := w.send("TerminateInstances InstanceId.1=" + w.instances.at(w.instances.last).id)
			if runErr != nil || err != nil {
				t.Fatal(runErr, err)
			}
		}},
	} {
		w := newWorld(t, Options{Quota: 10})
		heap := []int{liveBytes()}
		for n := range 2 * tt.rounds {
			if tt.churn(w, n); (n+1)%tt.rounds == 0 {
				heap = append(heap, liveBytes())
			}
		}
		if first, second := heap[1]-heap[0], heap[2]-heap[1]; second > first/4 {
			t.Errorf("%s: the heap grew by %d bytes, and then by %d more", tt.name, first, second)
		}
		runtime.KeepAlive(w)
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		New(Options{})
	}
}

func BenchmarkLaunchAndTerminate(b *testing.B) {
	w, template := newWorld(b, Options{}), &Template{}
	for n := 0; b.Loop(); n++ {
		id := w.member(n, template)
		w.wait(time.Second)
		w.Mirror(w.env.Now, id, Terminated)
	}
}

// A page from the middle, or a filter for one node, should cost the same whatever the number of instances.
func BenchmarkRead(b *testing.B) {
	for _, count := range []int{1_000, 100_000} {
		w, template := newWorld(b, Options{}), &Template{}
		for n := range count {
			w.member(n, template)
		}
		token := ""
		for range count / 1000 {
			token = w.call("DescribeInstances MaxResults=500 NextToken=%s", token).text("nextToken")
		}
		node := w.call("DescribeInstances MaxResults=5 NextToken=%s", token)
		id, name := node.all(instances + "instanceId")[0], node.all(instances + "privateDnsName")[0]
		for _, tt := range [][2]string{
			{"page", "DescribeInstances MaxResults=100 NextToken=" + token},
			{"node", "DescribeInstances Filter.1.Name=private-dns-name Filter.1.Value.1=" + name},
			{"volumes", "DescribeVolumes Filter.1.Name=attachment.instance-id Filter.1.Value.1=" + id},
			{"tags", "DescribeTags Filter.1.Name=resource-id Filter.1.Value.1=" + id},
		} {
			b.Run(fmt.Sprint(tt[0], "/", count), func(b *testing.B) {
				for b.Loop() {
					if _, err := w.send(tt[1]); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
