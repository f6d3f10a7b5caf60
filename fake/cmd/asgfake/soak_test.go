package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

const (
	soakClients = 32
	soakMax     = 12
)

// soak is a server under mixed calls from many clients. It runs in this process, over loopback, so that its heap can be
// measured. Each client owns a group, and so knows what every reply must say; all of them also fight over one more.
type soak struct {
	t       testing.TB
	cloud   *fake.Cloud
	workers []*worker
	// What the clients have seen.
	calls, throttled, lost atomic.Int64
}

func newSoak(t testing.TB) *soak {
	handler, err := newServer(settings{manual: true}.options(time.Now(), nil), nil, slog.New(slog.DiscardHandler))
	must(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)

	s, admin := &soak{t: t, cloud: handler.cloud.Load()}, newClient(t, server.URL)
	admin.createGroup("shared", 4, soakMax)
	for i := range soakClients {
		w := &worker{
			soak: s, client: newClient(t, server.URL), random: rand.New(rand.NewPCG(1, uint64(i))),
			group: fmt.Sprint("group", i), desired: 4,
		}
		admin.createGroup(w.group, w.desired, soakMax)
		s.workers = append(s.workers, w)
	}
	admin.post("faults", `{"kind": "refusal", "every": 97}`)
	admin.post("faults", `{"kind": "lost-reply", "every": 251, "operation": "SetDesiredCapacity"}`)
	return s
}

// runTo keeps the clients busy until they have made so many API calls in all.
func (s *soak) runTo(calls int) {
	var wg sync.WaitGroup
	for _, w := range s.workers {
		wg.Go(func() {
			for s.calls.Load() < int64(calls) && !s.t.Failed() {
				if err := w.step(); err != nil {
					s.t.Errorf("%s: %v", w.group, err)
				}
			}
		})
	}
	wg.Wait()
}

// finish checks that the errors seen are those asked for, and that every group settles where its owner expects.
func (s *soak) finish() {
	equal(s.t, "calls throttled", s.throttled.Load(), s.calls.Load()/97)
	if s.lost.Load() == 0 {
		s.t.Error("no reply was lost")
	}
	must(s.t, s.cloud.Unmodelled())
	must(s.t, s.cloud.Advance(time.Hour))
	running := map[string]int{}
	for _, instance := range s.cloud.Instances() {
		if instance.Machine != "terminated" {
			running[instance.Group]++
		}
	}
	settled := func(name string, desired int) {
		group, _ := s.cloud.Group(name)
		equal(s.t, name, group.Size(), capacity.Size{Desired: desired, Max: soakMax})
		equal(s.t, name+": in service, listed and alive in EC2",
			[]int{group.Counts().InService, group.Counts().Instances, running[name]}, []int{desired, desired, desired})
	}
	for _, w := range s.workers {
		settled(w.group, w.desired)
	}
	shared, _ := s.cloud.Group("shared")
	must(s.t, shared.Size().Validate())
	settled("shared", shared.Size().Desired)
}

type worker struct {
	soak    *soak
	client  client
	random  *rand.Rand
	group   string
	desired int
}

// call sends a form until it gets past the injected faults, and returns an error unless its code is the one wanted.
func (w *worker) call(form, wantCode string) (string, error) {
	for {
		w.soak.calls.Add(1)
		status, reply, err := w.client.try(http.MethodPost, "/", form)
		var code string
		if status != http.StatusOK {
			code = element(reply, "Code")
		}
		switch {
		case errors.Is(err, io.EOF) && strings.Contains(form, "=SetDesiredCapacity"):
			w.soak.lost.Add(1)
		case code == "Throttling" || code == "RequestLimitExceeded":
			w.soak.throttled.Add(1)
		case err != nil || code != wantCode || (status == http.StatusOK) != (wantCode == ""):
			return "", errors.Join(err, fmt.Errorf("%s: status %d, want the code %q: %.300s", form, status, wantCode, reply))
		default:
			return reply, nil
		}
	}
}

func (w *worker) step() (err error) {
	own := "&AutoScalingGroupName=" + w.group
	const set = asgAPI + "SetDesiredCapacity&DesiredCapacity="
	switch n := w.random.IntN(soakMax + 1); w.random.IntN(16) {
	case 0, 1:
		w.desired = n
		_, err = w.call(fmt.Sprint(set, n, own), "")
	case 2:
		_, err = w.call(fmt.Sprint(set, soakMax+1+n, own), "ValidationError")
	case 3:
		_, err = w.call(fmt.Sprint(set, n, "&AutoScalingGroupName=shared"), "")
	case 4:
		_, err = w.call(fmt.Sprint(asgAPI, "CreateOrUpdateTags&Tags.member.1.ResourceType=auto-scaling-group",
			"&Tags.member.1.PropagateAtLaunch=true&Tags.member.1.Key=n&Tags.member.1.Value=", n,
			"&Tags.member.1.ResourceId=", w.group), "")
	case 5:
		_, err = w.call(asgAPI+"DescribeScalingActivities&MaxRecords=5"+own, "")
	case 6:
		_, err = w.call(asgAPI+"DescribeAutoScalingInstances&MaxRecords=10", "")
	case 7:
		_, err = w.call("Version=2016-11-15&Action=DescribeInstances&MaxResults=5"+
			"&Filter.1.Name=tag:aws:autoscaling:groupName&Filter.1.Value.1="+w.group, "")
	case 8:
		var status int
		if status, _, err = w.client.try(http.MethodPost, "/_asgfake/advance?by=5s", ""); status != http.StatusOK {
			err = errors.Join(err, fmt.Errorf("advance: status %d", status))
		}
	default:
		err = w.describeAndRemove(n%2 == 0)
	}
	return err
}

// describeAndRemove checks desired capacity. If the group has settled, so that it is choosing no victim of its own, it
// also terminates an instance.
func (w *worker) describeAndRemove(decrement bool) error {
	reply, err := w.call(asgAPI+"DescribeAutoScalingGroups&AutoScalingGroupNames.member.1="+w.group, "")
	if err != nil {
		return err
	}
	if got := element(reply, "DesiredCapacity"); got != strconv.Itoa(w.desired) {
		return fmt.Errorf("desired is %s; want %d", got, w.desired)
	}
	if w.desired == 0 || strings.Count(reply, "<InstanceId>") != w.desired ||
		strings.Count(reply, ">InService<") != w.desired {
		return nil
	}
	if decrement {
		w.desired--
	}
	_, err = w.call(fmt.Sprint(asgAPI, "TerminateInstanceInAutoScalingGroup&InstanceId=", element(reply, "InstanceId"),
		"&ShouldDecrementDesiredCapacity=", decrement), "")
	return err
}

func TestMixedCallsFrom32Clients(t *testing.T) {
	s := newSoak(t)
	s.runTo(10_000)
	s.finish()
}

// BenchmarkMillionMixedCalls reports the live heap after each quarter of the calls, and fails if it has not levelled
// off in the last.
func BenchmarkMillionMixedCalls(b *testing.B) {
	const calls = 1_000_000
	var heap [4]float64
	for b.Loop() {
		s := newSoak(b)
		for i := range heap {
			s.runTo(calls * (i + 1) / len(heap))
			runtime.GC()
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			heap[i] = float64(stats.HeapAlloc) / (1 << 20)
		}
		s.finish()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(calls*float64(b.N)/b.Elapsed().Seconds(), "calls/s")
	for i, mib := range heap {
		b.ReportMetric(mib, fmt.Sprintf("MiB-at-%d%%", 100*(i+1)/len(heap)))
	}
	if heap[3] > 1.1*heap[2] {
		b.Errorf("the live heap is still growing: %.1f MiB", heap)
	}
}
