package proptest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/runner"
	"github.com/asgkit/asgkit/proptest/internal/trace"
	"github.com/asgkit/asgkit/proptest/internal/workload"
)

// Workload gives the instances work to do, so that a controller is judged by the jobs that it serves. The zero value works.
//
// A node joins [Env.Cluster] 45 seconds after its instance comes into service or reaches a launch hook. It works on while
// the instance is detached, in standby or held by a hook. Jobs arrive as steps of the trace, and each runs on the
// emptiest node that is ready and not cordoned. A job is lost if its machine stops.
type Workload struct {
	// Slots is how many jobs a node runs at once. Zero means two.
	Slots int
	// JobTime is the longest that a generated job runs. Zero means ten minutes.
	JobTime time.Duration
	// MaxWait and MaxIdle, if above zero, are the limits of [MaxWait] and [MaxIdle].
	MaxWait, MaxIdle time.Duration

	_ struct{}
}

// The invariants of a [Workload], and one of time.
const (
	// MaxWait holds if no job waits for a node for longer than [Workload.MaxWait]. The wait counts only since the controller
	// was last hindered: by max, a shortage, a fault, a restart or another hazard. A controller with no Run is expected to
	// act only once faults have stopped, when it is called every minute.
	MaxWait Invariant = "MaxWait"

	// MaxIdle holds if no instance that min could spare is in service without a job for longer than [Workload.MaxIdle]. Time
	// counts as for [MaxWait].
	MaxIdle Invariant = "MaxIdle"

	// Cooldown holds if two scale-ins of a group are at least [Invariants.Cooldown] apart. Calls that lower desired capacity
	// are one scale-in until the method returns or, in Run, until the controller pauses and reads again. A fault or a restart
	// between the two excuses the second. It needs no Workload.
	Cooldown Invariant = "Cooldown"
)

// Node is the agent on an instance, as [Cluster.Nodes] shows it.
type Node struct {
	InstanceID string
	// Ready is false if its agent has died, its zone is out, or its machine has just stopped.
	Ready bool
	// Cordoned is true if it takes no new jobs.
	Cordoned bool
	// Jobs counts those that it is running.
	Jobs int

	_ struct{}
}

// ErrNoNode is the error for an instance whose node has not joined the [Cluster], or has left it.
var ErrNoNode = workload.ErrNotFound

// Cluster stands for the scheduler of a [Workload]: a CI service, Nomad or Kubernetes, say. Each method is a call site,
// as with [Env.Call], so any of them can fail.
type Cluster runner.Cluster

func (c *Cluster) live() *runner.Cluster { return (*runner.Cluster)(c) }

// Nodes returns the nodes, oldest first. An instance whose agent never started has none.
func (c *Cluster) Nodes(ctx context.Context) ([]Node, error) {
	state, err := c.live().Read(ctx, "Nodes")
	return publicNodes(state), err
}

// Waiting returns how many jobs have no node.
func (c *Cluster) Waiting(ctx context.Context) (int, error) {
	state, err := c.live().Read(ctx, "Waiting")
	return len(state.Waiting()), err
}

// Cordon stops a node from taking new jobs. Those that it has run on.
func (c *Cluster) Cordon(ctx context.Context, instanceID string) error {
	return c.live().Cordon(ctx, workload.Cordon{InstanceID: instanceID})
}

// Uncordon lets a node take jobs again.
func (c *Cluster) Uncordon(ctx context.Context, instanceID string) error {
	return c.live().Cordon(ctx, workload.Cordon{InstanceID: instanceID, Undo: true})
}

// Drain cordons a node, evicts its jobs, and returns nil once it is empty. A job takes 30 seconds to stop, and then waits for
// another node. After an error the node may be cordoned still, with its jobs.
func (c *Cluster) Drain(ctx context.Context, instanceID string) error {
	return c.live().Drain(ctx, instanceID)
}

func publicNodes(state workload.Cluster) (nodes []Node) {
	for _, n := range state.Nodes() {
		jobs := len(state.JobsOn(n.InstanceID))
		nodes = append(nodes, Node{InstanceID: n.InstanceID, Ready: n.Ready(), Cordoned: n.Cordoned, Jobs: jobs})
	}
	return nodes
}

// orZero returns the workload with its defaults filled in, or the zero value if there is none.
func (w *Workload) orZero() Workload {
	if w == nil {
		return Workload{}
	}
	return Workload{Slots: cmp.Or(w.Slots, 2), JobTime: cmp.Or(w.JobTime, 10*time.Minute), MaxWait: w.MaxWait, MaxIdle: w.MaxIdle}
}

func (s *Spec) validateWorkload() error {
	if s.Workload == nil {
		return unless(s.Hazards.chosen || !s.Hazards.DeadNodes && !s.Hazards.StuckDrains,
			"Hazards.DeadNodes and Hazards.StuckDrains need Spec.Workload")
	}
	w := s.Workload.orZero()
	return errors.Join(
		within("Spec.Workload.Slots", w.Slots, 1, trace.MaxJobs),
		within("Spec.Workload.JobTime", w.JobTime, time.Second, trace.MaxWait),
		within("Spec.Workload.MaxWait", w.MaxWait, 0, trace.MaxWait),
		within("Spec.Workload.MaxIdle", w.MaxIdle, 0, trace.MaxWait),
		unless(s.Patience > max(w.MaxWait, w.MaxIdle), "Spec.Patience must be longer than Workload.MaxWait and Workload.MaxIdle"),
	)
}

// Service is how well the jobs of a [Workload] were served, over the traces that were generated or replayed. Variations
// are left out, since they depend on the controller. With one [Spec.Seed], two scaling policies meet the same jobs.
type Service struct {
	// Jobs counts those that arrived. Lost counts those that did not finish: in a pass, that is not the controller's doing.
	Jobs, Lost int
	// LongestWait and MedianWait are of the time from a job's arrival until it starts.
	LongestWait, MedianWait time.Duration
	// Idle is the time that ready nodes spent with no job, added up.
	Idle time.Duration

	_ struct{}
}

func publicService(s history.Service) Service {
	public := Service{Jobs: len(s.Waits), Lost: s.Lost, Idle: s.Idle}
	if waits := slices.Sorted(slices.Values(s.Waits)); len(waits) > 0 {
		public.LongestWait, public.MedianWait = waits[len(waits)-1], waits[len(waits)/2]
	}
	return public
}

// String gives the figures on one line.
func (s Service) String() string {
	return fmt.Sprintf("%s, %d lost to any cause; longest wait for any cause %s, median %s; %.0f idle node-minutes",
		history.Plural(s.Jobs, "job"), s.Lost,
		trace.Brief(s.LongestWait.Round(time.Second)), trace.Brief(s.MedianWait.Round(time.Second)), s.Idle.Minutes())
}
