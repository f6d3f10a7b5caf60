package search

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// job is a plan that has been handed to the workers. Whoever first asks for its outcome runs it.
type job struct {
	plan
	outcome func() history.Outcome
	took    time.Duration
}

type workers struct {
	play    func(trace.Trace, Mode) history.Outcome
	jobs    chan *job
	stopped atomic.Bool
	running sync.WaitGroup
}

func (s *Search) startWorkers() *workers {
	w := &workers{play: s.Play}
	if s.Workers <= 1 {
		return w
	}
	w.jobs = make(chan *job, lookahead)
	for range s.Workers {
		w.running.Go(func() {
			for j := range w.jobs {
				if !w.stopped.Load() {
					j.outcome()
				}
			}
		})
	}
	return w
}

func (w *workers) submit(p plan, mode Mode) *job {
	j := &job{plan: p}
	j.outcome = sync.OnceValue(func() history.Outcome {
		defer func(began time.Time) { j.took = time.Since(began) }(time.Now())
		return w.play(p.trace, mode)
	})
	if w.jobs != nil {
		w.jobs <- j
	}
	return j
}

func (w *workers) stop() {
	if w.stopped.Store(true); w.jobs != nil {
		close(w.jobs)
	}
	w.running.Wait()
}
