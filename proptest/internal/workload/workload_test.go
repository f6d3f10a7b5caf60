package workload

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

func ExampleCluster() {
	c, _, _ := New(epoch, 1).Apply(Submit{Work: time.Minute})
	c, _, _ = c.Apply(Boot{InstanceID: "a", After: JoinTime})
	_, events := c.Advance(epoch.Add(time.Hour))
	for _, e := range events {
		fmt.Println(e.At.Sub(epoch), e.Kind)
	}
	// Output:
	// 45s joined
	// 45s started
	// 1m45s finished
}

func TestTranscripts(t *testing.T) {
	a, b, job := Boot{InstanceID: "a", Zone: "x"}, Boot{InstanceID: "b", Zone: "y"}, Submit{Work: 10 * time.Minute}
	for name, c := range map[string]struct {
		commands []Command
		want     string
	}{
		"a job waits for a slot": {
			[]Command{a, job, job},
			"0s a joined; 0s 1 arrived; 0s a1 started; 0s 2 arrived; 10m0s a1 finished; 10m0s a2 started; 20m0s a2 finished",
		},
		"a cordoned node takes nothing": {
			[]Command{a, Cordon{InstanceID: "a"}, Submit{After: time.Minute}}, "0s a joined; 0s a changed; 1m0s 1 arrived",
		},
		"an evicted job goes on elsewhere": {
			[]Command{a, job, b, Cordon{InstanceID: "a"}, Evict{Job: 1, Grace: Grace}},
			"0s a joined; 0s 1 arrived; 0s a1 started; 0s b joined; 0s a changed; 0s a1 evicted; 30s a1 requeued; 30s b1 started; 10m0s b1 finished",
		},
		"a refused eviction leaves the job": {
			[]Command{a, job, Stick{For: time.Hour, Refuse: true}, Evict{Job: 1}},
			"0s a joined; 0s 1 arrived; 0s a1 started; stuck; 10m0s a1 finished",
		},
		"a slow eviction outlasts its grace": {
			[]Command{a, job, Stick{For: time.Hour}, Evict{Job: 1}}, "0s a joined; 0s 1 arrived; 0s a1 started; 0s a1 evicted; 10m0s a1 finished",
		},
		"a job is lost with its machine": {
			[]Command{a, job, Stop{"a"}}, "0s a joined; 0s 1 arrived; 0s a1 started; 0s a1 lost; 0s a changed; 1m0s a deleted",
		},
		"a deleted node does not come back": {
			[]Command{a, job, Delete{"a"}, a, Cordon{InstanceID: "a"}},
			"0s a joined; 0s 1 arrived; 0s a1 started; 0s a1 lost; 0s a deleted; not found",
		},
		"a restarted machine has a new node": {[]Command{a, Stop{"a"}, a}, "0s a joined; 0s a changed; 0s a deleted; 0s a joined"},
		"one node never joins":               {[]Command{Kill{}, a, b}, "0s a stillborn; 0s b joined"},
		"a dead node takes nothing":          {[]Command{a, Kill{"a"}, job}, "0s a joined; 0s a changed; 0s 1 arrived"},
		"a node joins once its zone is back": {[]Command{Outage{"x"}, a, b, Outage{}}, "0s b joined; 0s a joined"},
	} {
		t.Run(name, func(t *testing.T) {
			var lines []string
			log := func(events []Event) {
				for _, e := range events {
					who := e.Node.InstanceID + strings.TrimPrefix(fmt.Sprint(e.Job.ID), "0")
					lines = append(lines, fmt.Sprint(e.At.Sub(epoch), " ", who, " ", e.Kind))
				}
			}
			cluster := New(epoch, 1)
			for _, command := range c.commands {
				next, events, err := cluster.Apply(command)
				log(events)
				switch cluster = next; {
				case errors.Is(err, ErrStuck):
					lines = append(lines, "stuck")
				case errors.Is(err, ErrNotFound):
					lines = append(lines, "not found")
				}
			}
			_, events := cluster.Advance(epoch.Add(24 * time.Hour))
			log(events)
			if diff := cmp.Diff(strings.Split(c.want, "; "), lines); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func randomCommand(r *rand.Rand) Command {
	id, zone, d := fmt.Sprint("i-", r.IntN(5)), []string{"", "x", "y"}[r.IntN(3)], time.Duration(r.IntN(4))*time.Minute
	boot, submit := Boot{InstanceID: id, Zone: zone, After: d}, Submit{After: d, Work: time.Duration(1+r.IntN(20)) * time.Minute}
	commands := []Command{
		boot, boot, boot, submit, submit, submit, Cordon{id, r.IntN(2) == 0}, Evict{1 + r.IntN(8), d, r.IntN(2) == 0},
		Delete{id}, Stop{id}, Kill{id}, Outage{zone}, Stick{d, r.IntN(2) == 0},
	}
	return commands[r.IntN(len(commands))]
}

// A watcher that sees only events must know all that the state holds.
func TestLaws(t *testing.T) {
	const slots = 2
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		c, nodes, jobs := New(epoch, slots), map[string]Node{}, map[int]Job{}
		for range 60 {
			old, printed := c, fmt.Sprint(c)
			applied, events, _ := c.Apply(randomCommand(r))
			step := time.Duration(r.IntN(90)) * time.Second
			var later []Event
			c, later = applied.Advance(c.Now().Add(2 * step))
			half, first := applied.Advance(applied.Now().Add(step))
			whole, second := half.Advance(c.Now())
			if fmt.Sprint(whole) != fmt.Sprint(c) || !slices.Equal(append(first, second...), later) {
				t.Fatalf("seed %d: advancing in two halves differs", seed)
			}
			if fmt.Sprint(old) != printed {
				t.Fatalf("seed %d: an old value changed", seed)
			}
			for _, e := range append(events, later...) {
				switch e.Kind {
				case NodeJoined, NodeChanged:
					nodes[e.Node.InstanceID] = e.Node
				case NodeStillborn:
				case NodeDeleted:
					delete(nodes, e.Node.InstanceID)
				case JobFinished, JobLost:
					delete(jobs, e.Job.ID)
				default:
					jobs[e.Job.ID] = e.Job
				}
			}
			wantNodes, wantJobs := map[string]Node{}, map[int]Job{}
			for _, n := range c.Nodes() {
				wantNodes[n.InstanceID] = n
				if load := len(c.JobsOn(n.InstanceID)); load > slots || load < slots && n.Ready() && !n.Cordoned && len(c.Waiting()) > 0 {
					t.Fatalf("seed %d: %s runs %d jobs while %d wait", seed, n.InstanceID, load, len(c.Waiting()))
				}
			}
			for _, j := range c.Jobs() {
				if wantJobs[j.ID] = j; j.Node != "" && !nodes[j.Node].Ready() {
					t.Fatalf("seed %d: job %d runs on a node that is not ready", seed, j.ID)
				}
			}
			if !reflect.DeepEqual(nodes, wantNodes) || !reflect.DeepEqual(jobs, wantJobs) {
				t.Fatalf("seed %d: the events give\n%v %v\nbut the state is\n%v %v", seed, nodes, jobs, wantNodes, wantJobs)
			}
		}
	}
}
