package history

import (
	"time"

	"github.com/asgkit/asgkit/proptest/internal/workload"
)

// Work is something that happened to a node or a job. The instances that are in service at the start have nodes already.
type Work struct {
	workload.Event
	// By is the controller's call to the cluster that did it at once, or nil.
	By *Call
}

func (*Work) fact() {}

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
