package history

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/workload"
)

// DrainCall is the name of the call that drains a node. It returns some time after its reply.
const DrainCall = "Drain"

// Work is something that happened to a node or a job. The instances that are in service at the start have nodes already.
type Work struct {
	workload.Event
	// By is the controller's call to the cluster that did it at once, or nil.
	By *Call
}

func (*Work) fact() {}

// NodeAt returns an instance's node as it is after the entry at a position. Without a workload, every node is ready.
func (h *History) NodeAt(id string, position int) workload.Node {
	for _, at := range slices.Backward(h.nodeChanges[id]) {
		if at <= position {
			return h.Entries[at].Fact.(*Work).Node
		}
	}
	first := h.InstanceAt(id, BeforeStart)
	return workload.Node{Listed: !h.HasWorkload || first.State == capacity.InService || first.State == capacity.PendingWait}
}

func (x *index) indexWork(position int, w *Work) {
	if x.nodeChanges == nil {
		x.nodeChanges = map[string][]int{}
	}
	if id := w.Node.InstanceID; w.Job.ID == 0 {
		x.nodeChanges[id] = append(x.nodeChanges[id], position)
	}
}

// Service is how well a workload was served.
type Service struct {
	// Waits has the time that each job first waited for a node.
	Waits []time.Duration
	// Lost counts the jobs that were lost, and Idle the time that ready nodes spent with none.
	Lost int
	Idle time.Duration
}

// Add counts more in.
func (s *Service) Add(other Service) {
	s.Waits, s.Lost, s.Idle = append(s.Waits, other.Waits...), s.Lost+other.Lost, s.Idle+other.Idle
}
